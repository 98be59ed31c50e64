//! The URL by which a module names its source map.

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
        let (media_type, data) = self.0.strip_prefix("data:")?.split_once(',')?;
        let data = Vec::from_iter(percent_decode_str(data));
        if media_type.ends_with(";base64") { STANDARD.decode(data).ok() } else { Some(data) }
    }

    /// Where the map may be, from the module's folder. A module cannot lead out of that.
    pub fn files(self) -> Vec<PathBuf> {
        let path = PathBuf::from(&*percent_decode_str(self.path()).decode_utf8_lossy());
        let parts = path.components().filter(|part| *part != Component::CurDir);
        let goes_down = parts.clone().all(|part| matches!(part, Component::Normal(_)));
        let whole = (goes_down && !self.is_absolute()).then(|| parts.collect());
        whole.into_iter().chain(path.file_name().map(PathBuf::from)).collect()
    }

    /// The URL for a map at this path from the module's folder, unless this one will do.
    pub fn moved_to(self, file: &Path) -> Option<String> {
        let encoded = |path: &Path| {
            let path = crate::disk::name_in("".as_ref(), path);
            utf8_percent_encode(&path, RESERVED).to_string()
        };
        let files = self.files();
        if self.is_absolute() && !self.0.starts_with("data:") {
            // The folder is one of a host's, to which the user deploys the map.
            let name = Path::new(file.file_name()?);
            let folder = self.path().rsplit_once('/').map_or("", |(folder, _)| folder);
            return files
                .iter()
                .all(|it| it != name)
                .then(|| format!("{folder}/{}", encoded(name)));
        }
        let leads_there = files.len() == 2 && files[0] == file;
        (!leads_there).then(|| encoded(file))
    }

    /// Without a query or a fragment.
    fn path(self) -> &'a str {
        self.0.split(['?', '#']).next().unwrap_or_default()
    }

    fn is_absolute(self) -> bool {
        self.path().split('/').next().is_some_and(|first| first.is_empty() || first.contains(':'))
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
    fn no_url_leads_out_of_the_folder() {
        for url in ["../a.map", "%2e%2e/a.map", "/tmp/a.map", "%2ftmp/a.map", "file:///tmp/a.map"] {
            assert_eq!(Url(url).files(), [Path::new("a.map")], "{url}");
        }
    }
}
