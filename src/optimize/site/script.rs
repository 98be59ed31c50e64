//! Puts the loader at the head of a script, and keeps the rest of the script as it ran.

use super::markup::BYTE_ORDER_MARK;
use super::reference::Address;
use crate::optimize::profile::evidence::BlobScript;

const SAMPLE_LENGTH: usize = 32;

/// Puts code before a script, which keeps its mode.
pub fn with_head(script: &[u8], head: &str) -> Vec<u8> {
    let (mark, script) = script.split_at(script.starts_with(BYTE_ORDER_MARK) as usize * 3);
    let directive = directive(is_strict(&String::from_utf8_lossy(script)));
    // `#!` starts a comment only on the first line.
    let comment = if script.starts_with(b"#!") { "//" } else { "" };
    [mark, format!("{directive}{head}{comment}").as_bytes(), script].concat()
}

/// A directive counts only before any other statement, so the loader's line must repeat it.
pub fn directive(is_strict: bool) -> &'static str {
    if is_strict { r#""use strict";"# } else { "" }
}

/// `None` for a script that cannot take the loader, or that has no need of it.
pub fn describe_blob(text: &str) -> Option<BlobScript> {
    let sample = text[text.find("WebAssembly")?..].chars().take_while(char::is_ascii);
    (!text.starts_with("#!")).then(|| BlobScript {
        length: text.encode_utf16().count(),
        sample: sample.take(SAMPLE_LENGTH).collect(),
        strict: is_strict(text),
    })
}

/// The file of the site that is the source map of this script.
pub fn source_map_of(path: &str, script: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(script);
    let (_, url) = text.trim_end().lines().next_back()?.rsplit_once("//# sourceMappingURL=")?;
    Address::of(path).join(url)?.file()
}

/// The same map for a script with one more line at its head.
pub fn shifted(map: &[u8]) -> Option<Vec<u8>> {
    let mut map: serde_json::Value = serde_json::from_slice(map).ok()?;
    let mappings = map.get_mut("mappings")?;
    *mappings = format!(";{}", mappings.as_str()?).into();
    Some(map.to_string().into())
}

/// Whether `"use strict"` is among the strings that stand before the first statement.
fn is_strict(script: &str) -> bool {
    let mut rest = script;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';' || c == '\u{feff}');
        let (opening, closing) = match rest.as_bytes() {
            [b'/', b'/', ..] | [b'#', b'!', ..] => (2, "\n"),
            [b'/', b'*', ..] => (2, "*/"),
            [b'"' | b'\'', ..] => (1, &rest[..1]),
            _ => return false,
        };
        let Some((inside, after)) = rest[opening..].split_once(closing) else { return false };
        if opening == 1 && inside == "use strict" {
            return true;
        }
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_keeps_its_mode_and_its_first_line() {
        for (script, expected) in [
            ("f()", "L;\nf()"),
            ("\u{feff}'use strict'\r\nf()", "\u{feff}\"use strict\";L;\n'use strict'\r\nf()"),
            ("#!/bin/x\n\"use strict\"", "\"use strict\";L;\n//#!/bin/x\n\"use strict\""),
            ("/* a */'b';// c\n'use strict'", "\"use strict\";L;\n/* a */'b';// c\n'use strict'"),
            ("// 'use strict'\nf(); 'use strict'", "L;\n// 'use strict'\nf(); 'use strict'"),
        ] {
            assert_eq!(String::from_utf8(with_head(script.as_bytes(), "L;\n")).unwrap(), expected);
        }
    }
}
