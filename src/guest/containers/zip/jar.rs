//! What Java asks of a jar beyond what makes it a zip.

use super::directory::Record;
use super::{DEFLATED, STORED};

pub const MANIFEST: &str = "META-INF/MANIFEST.MF";
/// The most bytes of a line of the manifest, with its end.
const MAX_LINE: usize = 512;
const MAX_NAME: usize = 70;

pub fn is_named(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [".jar", ".war", ".ear"].iter().any(|ending| name.ends_with(ending))
}

/// Why Java refuses to open an archive that has this record.
pub fn refusal(record: &Record) -> Option<String> {
    let cause = match record.method {
        _ if !record.is_utf8 => "its name is not UTF-8".into(),
        _ if record.encrypted => "it is encrypted".into(),
        STORED | DEFLATED => return None,
        method => format!("it is packed by compression method {method}"),
    };
    Some(format!("{cause}, so Java refuses the whole archive"))
}

/// The first line of a manifest that `java.util.jar.Manifest` refuses, and why.
pub fn manifest_fault(mut rest: &[u8]) -> Option<String> {
    let (mut needs_name, mut can_continue) = (false, false);
    let mut number = 0;
    loop {
        number += 1;
        let refused = |cause| Some(format!("Java refuses line {number}: {cause}"));
        let window = &rest[..rest.len().min(MAX_LINE)];
        let Some(end) = memchr::memchr2(b'\r', b'\n', window) else {
            // Java ignores a last line that has no end.
            return refused("it is longer than 511 bytes").filter(|_| window.len() == MAX_LINE);
        };
        let line = &window[..end];
        rest = &rest[end + if window[end..].starts_with(b"\r\n") { 2 } else { 1 }..];
        match line {
            [] => (needs_name, can_continue) = (true, false),
            [b' ', ..] if can_continue => {}
            [b' ', ..] => return refused("it starts with a space, but continues no line"),
            _ => {
                let colon = memchr::memchr(b':', line);
                let Some(colon) = colon.filter(|&at| line.get(at + 1) == Some(&b' ')) else {
                    return refused("it is not of the form `Name: value`");
                };
                let name = &line[..colon];
                let is_legal = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
                if !(1..=MAX_NAME).contains(&name.len()) || !name.iter().all(is_legal) {
                    return refused("a name must be 1 to 70 letters, digits, `-` or `_`");
                }
                if needs_name && !name.eq_ignore_ascii_case(b"name") {
                    return refused("after an empty line, a section must start with `Name: `");
                }
                (needs_name, can_continue) = (false, true);
            }
        }
    }
}
