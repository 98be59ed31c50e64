//! Keeps names from an input harmless and legible wherever they go.

use std::borrow::Cow;
use unicode_width::UnicodeWidthChar;

/// Whether a terminal or an editor would act on the character rather than show it.
fn is_active(c: char) -> bool {
    // After the controls: line separators, and the marks that change the direction of text.
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn replace(text: &str, bad: impl Fn(char) -> bool, with: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(&bad) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if bad(c) {
            out.push_str(&with(c));
        } else {
            out.push(c);
        }
    }
    out.into()
}

/// It looks at 16 bytes at once.
#[inline]
fn is_printable_ascii(bytes: &[u8]) -> bool {
    let all = |bytes: &[u8]| bytes.iter().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    match bytes.last_chunk::<16>() {
        Some(last) => bytes.as_chunks::<16>().0.iter().all(|chunk| all(chunk)) & all(last),
        None => all(bytes),
    }
}

/// For one line of a terminal: `\n`, `\u{1b}`.
#[inline]
pub fn line(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text.as_bytes()) {
        return text.into();
    }
    replace(text, is_active, |c| c.escape_default().to_string())
}

/// For text of many lines: the same, but line feeds and tabs stay.
pub fn lines(text: &str) -> Cow<'_, str> {
    // With no early exit, this looks at many bytes at once.
    if text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return text.into();
    }
    replace(text, |c| is_active(c) && c != '\n' && c != '\t', |c| c.escape_default().to_string())
}

/// For finished JSON, which allows some active characters in its strings as they are.
pub fn json(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains('\x7f') {
        return text.into();
    }
    replace(text, |c| c > '~' && is_active(c), |c| format!("\\u{:04x}", u32::from(c)))
}

/// For a CSV cell: one line, with an apostrophe before what a spreadsheet would take for a formula.
#[inline]
pub fn cell(text: &str) -> Cow<'_, str> {
    let text = line(text);
    let is_word = text.as_bytes().first().is_none_or(u8::is_ascii_alphanumeric);
    if !is_word
        && text.trim_start().starts_with(['=', '+', '-', '@'])
        && text.parse::<i64>().is_err()
    {
        return format!("'{text}").into();
    }
    text
}

/// For a cell of a Markdown table: a code span, in which nothing is markup, a link or a mention.
pub fn markdown(text: &str) -> String {
    // Renderers disagree on whether a backslash before `\|` undoes it.
    let text = line(text).replace("\\|", "\\\\u{7c}").replace('|', "\\|");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let space = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

/// For the text of an element of HTML, or an attribute in double quotes.
pub fn html(text: &str) -> String {
    line(text).replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

/// For finished JSON inside a `<script>`, which `</script>` or `<!--` in a string would break out of.
pub fn script(text: &str) -> String {
    text.replace('<', "\\u003c")
}

/// Takes the middle out of a line that is wider than `columns`.
pub fn fit(text: &str, columns: usize) -> Cow<'_, str> {
    fn bytes(chars: impl Iterator<Item = char>, columns: usize) -> usize {
        let mut used = 0;
        let fitting = chars.take_while(|c| {
            // A mark without width counts too, so that the result is short in bytes as well.
            used += c.width().unwrap_or(0).max(1);
            used <= columns
        });
        fitting.map(char::len_utf8).sum()
    }
    if bytes(text.chars(), columns) == text.len() {
        return text.into();
    }
    let (head, tail) = (
        bytes(text.chars(), columns / 2),
        bytes(text.chars().rev(), columns.saturating_sub(1) / 2),
    );
    format!("{}…{}", &text[..head], &text[text.len() - tail..]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn active_characters_become_visible() {
        assert_eq!(line("a\x1b[2J\n\u{9b}\u{202e}é"), r"a\u{1b}[2J\n\u{9b}\u{202e}é");
        assert_eq!(lines("a\r\n\tb"), "a\\r\n\tb");
    }

    #[test]
    fn json_keeps_its_meaning() {
        let name = "a\u{7f}\u{9b}\u{2028}é";
        let text = json(&serde_json::to_string(name).unwrap()).into_owned();
        assert_eq!(text, r#""a\u007f\u009b\u2028é""#);
        assert_eq!(serde_json::from_str::<String>(&text).unwrap(), name);
    }

    #[test]
    fn a_long_line_loses_its_middle() {
        assert_eq!(
            [fit("abcdef", 6), fit("abcdefg", 6), fit("日本語の名前", 9)],
            ["abcdef", "abc…fg", "日本…名前"]
        );
    }

    #[test]
    fn formulas_are_defused_and_numbers_are_not() {
        assert_eq!(cell("=cmd()"), "'=cmd()");
        assert_eq!(cell("-2+3"), "'-2+3");
        assert_eq!(cell("-23"), "-23");
    }
}
