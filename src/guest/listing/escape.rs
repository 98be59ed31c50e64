//! Keeps text from an input on one line and harmless, with the escapes that Java and C# share.

use std::borrow::Cow;

/// Whether a terminal or an editor would act on the character, or show nothing for it.
fn is_hidden(c: char) -> bool {
    // The ranges are the zero-width spaces, the line separators and the marks that change the
    // direction of text.
    c.is_control()
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

fn push(out: &mut String, c: char) {
    match c {
        '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
        _ if is_hidden(c) => push_unit(out, c as u16),
        _ => out.push(c),
    }
}

fn push_unit(out: &mut String, unit: u16) {
    out.push_str(&format!("\\u{unit:04x}"));
}

/// Whether it is printable ASCII with no backslash. With no early exit, this looks at many bytes at once.
pub fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~') & (byte != b'\\'))
}

/// Escapes a name that is shown without quotes, using `\\`, `\n`, `\r`, `\t` and the form `\u001b`.
pub fn name(text: &str) -> Cow<'_, str> {
    if is_plain(text) || !text.contains(|c| c == '\\' || is_hidden(c)) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len() + 8);
    text.chars().for_each(|c| push(&mut out, c));
    out.into()
}

/// UTF-16 between two of `quote`, escaped as a name is. Nothing is lost, not even half a surrogate pair.
///
/// For a `str`, pass `text.encode_utf16()`.
pub fn quoted(units: impl IntoIterator<Item = u16>, quote: char) -> String {
    let mut out = String::from(quote);
    for c in char::decode_utf16(units) {
        match c {
            Ok(c) if c == quote => out.extend(['\\', c]),
            Ok(c) => push(&mut out, c),
            Err(half) => push_unit(&mut out, half.unpaired_surrogate()),
        }
    }
    out.push(quote);
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_on_one_line() {
        assert_eq!(name("Größe<T>"), "Größe<T>");
        assert_eq!(name("a\r\n\x1b[2J\\\u{202e}\""), r#"a\r\n\u001b[2J\\\u202e""#);
    }

    #[test]
    fn literals_lose_nothing() {
        let units = "\"'\0😀".encode_utf16().chain([0xd800]);
        assert_eq!(quoted(units, '"'), r#""\"'\u0000😀\ud800""#);
    }
}
