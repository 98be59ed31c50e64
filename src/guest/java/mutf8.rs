//! Modified UTF-8, in which class files and dex files store all their text (JVMS 4.4.7).
//!
//! The crates for this encoding, `cesu8` and `simd_cesu8`, decode to a Rust string, which cannot hold
//! half of a surrogate pair. Java strings can, and the tables that lexer generators and obfuscators
//! pack into string constants are full of them. A listing must show those exactly, so this decodes
//! to UTF-16.

use std::borrow::Cow;

/// Decodes to the units that a Java string holds. A malformed byte becomes U+FFFD.
pub fn utf16(mut bytes: &[u8]) -> impl Iterator<Item = u16> {
    std::iter::from_fn(move || {
        let (unit, length) = first_unit(bytes).unwrap_or((0xfffd, 1));
        bytes = bytes.get(length..)?;
        Some(unit)
    })
}

/// The unit that `bytes` begin with, and its length.
#[inline]
fn first_unit(bytes: &[u8]) -> Option<(u16, usize)> {
    let low = |byte: u8| u16::from(byte & 0x3f);
    match *bytes {
        [a @ ..0x80, ..] => Some((a.into(), 1)),
        [a @ 0xc0..0xe0, b @ 0x80..0xc0, ..] => Some((low(a) << 6 | low(b), 2)),
        [a @ 0xe0..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => {
            Some((low(a) << 12 | low(b) << 6 | low(c), 3))
        }
        _ => None,
    }
}

/// The position of the first malformed unit. Old classes may spend more bytes on one than it needs.
pub fn first_fault(bytes: &[u8], may_be_overlong: bool) -> Option<usize> {
    let mut at = 0;
    while at < bytes.len() {
        at += match first_unit(&bytes[at..]) {
            Some((1.., 1)) => 1,
            Some((0 | 0x80.., 2)) => 2,
            Some((0x800.., 3)) => 3,
            Some((_, length @ 2..)) if may_be_overlong => length,
            _ => return Some(at),
        };
    }
    None
}

/// Decodes a name for display. Half of a surrogate pair becomes U+FFFD.
pub fn text(bytes: &[u8]) -> String {
    borrowed(bytes).into_owned()
}

/// The same, without a copy if the name is ASCII, as nearly all are.
#[inline]
pub fn borrowed(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) if text.is_ascii() => text.into(),
        _ => char::decode_utf16(utf16(bytes))
            .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nul_and_surrogates_have_forms_of_their_own() {
        let bytes = b"a\xc0\x80\xed\xa0\xbd\xed\xb8\x80\xed\xa0\xbd";
        assert_eq!(Vec::from_iter(utf16(bytes)), [0x61, 0, 0xd83d, 0xde00, 0xd83d]);
        assert_eq!(text(bytes), "a\0😀\u{fffd}");
    }
}
