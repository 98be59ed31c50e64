//! How a page or the loader refers to a file of the site.

use base64::Engine;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha2::{Digest, Sha256};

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

/// A relative URL without its query and its escapes.
pub fn file_path(url: &str) -> String {
    percent_decode_str(url.split(['?', '#']).next().unwrap_or_default()).decode_utf8_lossy().into()
}

/// The file that a relative path in the file `from` leads to, unless it leaves the site.
pub fn join(from: &str, path: &str) -> Option<String> {
    let mut steps = Vec::from_iter(from.split('/'));
    steps.pop();
    for step in path.split('/') {
        match step {
            "." => {}
            ".." => _ = steps.pop()?,
            _ => steps.push(step),
        }
    }
    Some(steps.join("/"))
}
