//! The module and the type that a mangled Swift symbol starts with, as Swift's `Mangling.rst` defines them.

use super::owner::Owner;

/// A symbol can refer back to this many words.
const MAX_WORDS: usize = 26;
/// References can make an identifier far longer than its symbol.
const MAX_IDENTIFIER_BYTES: usize = 1024;

/// The types of the standard library that have a letter of their own, after an `S`.
const STANDARD: [(char, &str); 40] = [
    ('a', "Array"),
    ('B', "BinaryFloatingPoint"),
    ('b', "Bool"),
    ('D', "Dictionary"),
    ('d', "Double"),
    ('E', "Encodable"),
    ('e', "Decodable"),
    ('F', "FloatingPoint"),
    ('f', "Float"),
    ('G', "RandomNumberGenerator"),
    ('H', "Hashable"),
    ('h', "Set"),
    ('i', "Int"),
    ('J', "Character"),
    ('j', "Numeric"),
    ('K', "BidirectionalCollection"),
    ('k', "RandomAccessCollection"),
    ('L', "Comparable"),
    ('l', "Collection"),
    ('M', "MutableCollection"),
    ('m', "RangeReplaceableCollection"),
    ('N', "ClosedRange"),
    ('n', "Range"),
    ('P', "UnsafePointer"),
    ('p', "UnsafeMutablePointer"),
    ('Q', "Equatable"),
    ('q', "Optional"),
    ('R', "UnsafeBufferPointer"),
    ('r', "UnsafeMutableBufferPointer"),
    ('S', "String"),
    ('s', "Substring"),
    ('T', "Sequence"),
    ('t', "IteratorProtocol"),
    ('u', "UInt"),
    ('V', "UnsafeRawPointer"),
    ('v', "UnsafeMutableRawPointer"),
    ('x', "Strideable"),
    ('Y', "RawRepresentable"),
    ('y', "StringProtocol"),
    ('z', "BinaryInteger"),
];

pub fn owner(symbol: &str) -> Option<Owner> {
    // Embedded Swift has `$e`, and Swift 4.2 had `$S`.
    let rest =
        symbol.strip_prefix('$')?.strip_prefix(['s', 'S', 'e']).filter(|rest| rest.is_ascii())?;
    let mut reader = Reader { rest, words: Vec::new() };
    let (mut module, mut inner) = (None, None);
    if reader.skip("So") || reader.skip("SC") {
        module = Some("__C".into());
    } else if reader.skip("S") {
        // The types for concurrency have two letters.
        let letter = reader.rest.chars().next().filter(|_| !reader.skip("c"));
        reader.rest = reader.rest.get(1..)?;
        inner = STANDARD.iter().find(|known| Some(known.0) == letter).map(|known| known.1.into());
    } else if !reader.skip("s") {
        module = Some(reader.identifier()?);
    }
    while let Some(name) = reader.identifier() {
        // A private type is followed by the identifier of its file.
        let before = reader.rest;
        if !(reader.identifier().is_some() && reader.skip("LL")) {
            reader.rest = before;
        }
        if ["C", "V", "O", "P"].iter().any(|kind| reader.skip(kind)) {
            inner.get_or_insert(name);
            continue;
        }
        // The code of an extension belongs to the module that has written it.
        if inner.is_some() && reader.skip("E") {
            module = Some(name);
        }
        break;
    }
    Owner::package(module.as_deref().unwrap_or("Swift"), inner.as_deref())
}

struct Reader<'a> {
    rest: &'a str,
    words: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    fn skip(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// A length and that many characters, or after a `0` a mix of those and of letters for earlier words.
    fn identifier(&mut self) -> Option<String> {
        if !self.skip("0") {
            return self.literal().map(String::from);
        }
        let mut name = String::new();
        while name.len() < MAX_IDENTIFIER_BYTES {
            let Some(letter) = self.rest.bytes().next().filter(u8::is_ascii_alphabetic) else {
                name += self.literal()?;
                continue;
            };
            self.rest = &self.rest[1..];
            name += self.words.get(usize::from(letter.to_ascii_lowercase() - b'a'))?;
            // A capital is the last reference, after which comes one more literal or a `0`.
            if letter.is_ascii_uppercase() {
                return Some(if self.skip("0") { name } else { name + self.literal()? });
            }
        }
        None
    }

    fn literal(&mut self) -> Option<&'a str> {
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let length = self.rest[..digits].parse().ok().filter(|_| !self.rest.starts_with('0'))?;
        let (text, rest) = self.rest[digits..].split_at_checked(length)?;
        self.rest = rest;
        // A word ends at an underscore, or at a capital that follows something else.
        let (bytes, mut start) = (text.as_bytes(), None);
        for at in 0..=bytes.len() {
            let next = bytes.get(at).copied().unwrap_or(b'_');
            let is_end = |_: &mut usize| {
                next == b'_' || next.is_ascii_uppercase() && !bytes[at - 1].is_ascii_uppercase()
            };
            if let Some(from) = start.take_if(is_end)
                && at - from >= 2
                && self.words.len() < MAX_WORDS
            {
                self.words.push(&text[from..at]);
            }
            start = start.or((next != b'_' && !next.is_ascii_digit()).then_some(at));
        }
        Some(text)
    }
}
