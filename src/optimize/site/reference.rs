//! How a page or the loader refers to a file of the site, and where a browser takes an address.

use base64::Engine;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha2::{Digest, Sha256};
use url::{Position, Url};

/// So many hexadecimal digits of a digest go into a name.
pub const NAME_DIGITS: usize = 16;

/// What is left of a path is safe in an HTML attribute and in a JavaScript string too.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The URL of a file from the root of the site.
pub fn url(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// The value of an `integrity` attribute.
pub fn integrity(bytes: &[u8]) -> String {
    format!("sha256-{}", base64::prelude::BASE64_STANDARD.encode(Sha256::digest(bytes)))
}

/// The folder of a path or a URL, with its `/`, and the name in it.
pub fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |at| at + 1))
}

/// The path without the ending by which Unity's Decompression Fallback marks a file that its loader unpacks.
pub fn without_packing(path: &str) -> &str {
    path.strip_suffix(".unityweb").unwrap_or(path)
}

/// The path of a URL without its escapes.
pub fn decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into()
}

/// The path that a browser asks for when this follows the origin in its address.
pub fn requested_path(target: &str) -> String {
    let url = Url::parse(&format!("{ORIGIN}/{}", target.strip_prefix('/').unwrap_or(target)));
    url.expect("any text is a path").path().into()
}

/// The same for the folder of a site on its host, with one `/` at each end.
pub fn base_path(folder: &str) -> String {
    let path = requested_path(folder);
    path.split('/').filter(|it| !it.is_empty()).fold("/".into(), |base, name| base + name + "/")
}

/// Where a site will be is not known, so these stand in for that. No page has this scheme, but it is parsed as
/// HTTP is. The folder is deep, so that a path which leaves it differs from one which starts at the host's root.
const SCHEME: &str = "ftp:";
const ORIGIN: &str = "ftp://host.invalid";
const FOLDER: &str = "/~~/~~/~~/~~/~~/~~/~~/~~/site/";

/// Where an address in a file of a site leads.
pub struct Address(pub Url);

impl Address {
    pub fn of(file: &str) -> Self {
        Address(Url::parse(&format!("{ORIGIN}{FOLDER}{}", url(file))).expect("any text is a path"))
    }

    pub fn join(&self, address: &str) -> Option<Self> {
        self.0.join(address).ok().map(Address)
    }

    /// The file that a relative address leads to, unless it leaves the site.
    pub fn file(&self) -> Option<String> {
        self.0[..Position::AfterPath].strip_prefix(ORIGIN)?.strip_prefix(FOLDER).map(decoded)
    }

    /// The address without its query, if it is the same wherever the site is. It has a scheme and a host only
    /// if it was given them.
    pub fn absolute(&self) -> Option<&str> {
        let url = &self.0[..Position::AfterPath];
        match url.strip_prefix(ORIGIN) {
            // A path that starts with two slashes would be taken for a host.
            Some(path) => (!path.starts_with("/~~/") && !path.starts_with("//")).then_some(path),
            None => (!self.0.cannot_be_a_base()).then(|| url.strip_prefix(SCHEME).unwrap_or(url)),
        }
    }
}

/// Whether an absolute address is on the host of its page.
pub fn is_on_own_host(absolute: &str) -> bool {
    absolute.starts_with('/') && !absolute.starts_with("//")
}

/// Each way to cut an address into a folder and the rest, from the shortest folder on.
pub fn cuts(address: &str) -> impl Iterator<Item = (&str, &str)> {
    address.match_indices('/').map(|(at, _)| address.split_at(at + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_leads_where_a_browser_takes_it() {
        for (address, file, absolute) in [
            ("a%20b.js?c/d#e", Some("50% #1/a b.js"), None),
            (" x\\%2E%2e/.\\a\n.js\t", Some("50% #1/a.js"), None),
            ("../a.js?from=https://host/", Some("a.js"), None),
            ("?v=1", Some("50% #1/index.html"), None),
            ("../../a.js", None, None),
            ("\\x/../é/a.js#b", None, Some("/%C3%A9/a.js")),
            ("/\\Host/a.js", None, Some("//host/a.js")),
            ("/.//host/a.js", None, None),
            ("HTTPS://Host:443", None, Some("https://host/")),
            ("data:text/plain,https://host/a.js", None, None),
        ] {
            let found = Address::of("50% #1/index.html").join(address).unwrap();
            assert_eq!((found.file().as_deref(), found.absolute()), (file, absolute), "{address}");
        }
    }

    #[test]
    fn a_base_is_the_path_that_a_browser_asks_for() {
        for (folder, base) in [
            ("./", "/"),
            ("//a//b", "/a/b/"),
            ("a\\b/../c?d", "/a/c/"),
            ("/é b/c%20d/", "/%C3%A9%20b/c%20d/"),
        ] {
            assert_eq!(base_path(folder), base, "{folder}");
        }
    }

    #[test]
    fn what_follows_an_origin_is_never_a_host_or_a_scheme() {
        for (target, path) in [("", "/"), ("//a/b?c", "//a/b"), ("a:b#c", "/a:b"), ("@a", "/@a")] {
            assert_eq!(requested_path(target), path);
        }
    }
}
