//! The URL by which a module names its source map.

use crate::optimize::site::reference::{Address, decoded, split_name};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::path::{Component, Path, PathBuf};

/// What would mean something else in the path of a URL.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b':').add(b'?').add(b'\\');

#[derive(Clone, Copy)]
pub struct Url<'a>(pub &'a str);

impl<'a> Url<'a> {
    /// A URL that holds this map.
    pub fn holding(map: &str) -> String {
        format!("data:application/json;base64,{}", STANDARD.encode(map))
    }

    /// The map, if the URL holds it.
    pub fn content(self) -> Option<Vec<u8>> {
        let url = url::Url::parse(self.0).ok().filter(|url| url.scheme() == "data")?;
        let (media_type, data) = url[url::Position::BeforePath..].split_once(',')?;
        let data = Vec::from_iter(percent_decode_str(data));
        let is_base64 = media_type.to_ascii_lowercase().ends_with(";base64");
        if is_base64 { STANDARD.decode(data).ok() } else { Some(data) }
    }

    /// Where the map may be, from the module's folder. A module cannot lead out of that.
    pub fn files(self) -> Vec<PathBuf> {
        let Some(address) = self.address() else { return Vec::new() };
        // An escaped slash is one again in the name of a file.
        let goes_down = |it: &PathBuf| it.components().all(|it| matches!(it, Component::Normal(_)));
        let whole = address.file().map(PathBuf::from).filter(goes_down);
        let name = Path::new(&decoded(address.0.path())).file_name().map(PathBuf::from);
        whole.into_iter().chain(name).collect()
    }

    /// The URL for a map at this path from the module's folder, unless this one will do.
    pub fn moved_to(self, file: &Path) -> Option<String> {
        let encoded = |path: &Path| {
            let path = crate::disk::name_in("".as_ref(), path);
            utf8_percent_encode(&path, RESERVED).to_string()
        };
        let files = self.files();
        if let Some(absolute) = self.address().as_ref().and_then(Address::absolute) {
            // The folder is one of a host's, to which the user deploys the map.
            let (folder, name) = (split_name(absolute).0, Path::new(file.file_name()?));
            return files.iter().all(|it| it != name).then(|| format!("{folder}{}", encoded(name)));
        }
        let leads_there = files.len() == 2 && files[0] == file;
        (!leads_there).then(|| encoded(file))
    }

    fn address(self) -> Option<Address> {
        Address::of("").join(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_changes_only_if_it_would_not_lead_to_the_map() {
        for (old, file, new) in [
            ("a.map", "a.map", None),
            ("./maps/a%20b.map?v=1", "maps/a b.map", None),
            ("https://host/x/a.map#top", "a.map", None),
            (" x\\..\\maps\\a.map\n", "maps/a.map", None),
            ("//host", "b.map", Some("//host/b.map")),
            ("DATA:application/json,{}", "b.map", Some("b.map")),
            ("maps/a.map", "a.map", Some("a.map")),
            ("../a.map", "a.map", Some("a.map")),
            ("a.map", "b #1.map", Some("b%20%231.map")),
            ("https://host/x/a.map?v=1", "b.map", Some("https://host/x/b.map")),
            ("/a.map", "b.map", Some("/b.map")),
            ("data:application/json,{}", "b.map", Some("b.map")),
        ] {
            assert_eq!(Url(old).moved_to(file.as_ref()).as_deref(), new, "{old}");
        }
    }

    #[test]
    fn a_url_holds_a_map_in_any_case() {
        for url in ["data:application/json,%7B}", " DATA:application/json;BASE64,e3\n0="] {
            assert_eq!(Url(url).content().unwrap(), b"{}", "{url}");
        }
    }

    #[test]
    fn no_url_leads_out_of_the_folder() {
        for url in [
            "../a.map",
            "%2e%2e/a.map",
            "/tmp/a.map",
            "%2ftmp/a.map",
            "file:///tmp/a.map",
            "..\\a.map",
            "..%2fa.map",
        ] {
            assert_eq!(Url(url).files(), [Path::new("a.map")], "{url}");
        }
    }
}
