//! The table from which Go's runtime prints stack traces, as Go 1.18 and later lay it out
//! (`pcHeader` and `_func` in its runtime). Stripping leaves it, in a native file and in a Wasm module.

use crate::reader::{Reader, string};
use std::ops::Range;

/// The header has eight bytes and then words, of which these are the indices.
const FUNCTION_COUNT: usize = 0;
const NAMES: usize = 3;
const UNITS: usize = 4;
const PATHS: usize = 5;
const VALUES: usize = 6;
const FUNCTIONS: usize = 7;
pub const MAX_HEADER_BYTES: u64 = 8 + 8 * 8;

/// The offsets of fields in the record of a function.
const NAME: u64 = 4;
const FILE: u64 = 20;
const UNIT: u64 = 32;

/// Why a table whose magic number ends in this byte is not read, if it is not.
pub fn unknown_version(version: u8) -> Option<String> {
    let age = match version {
        0xf0 | 0xf1 => return None,
        0xfa | 0xfb => "from before Go 1.18",
        _ => "newer than this reader, which knows Go 1.18 to 1.26",
    };
    Some(format!("Go's table of functions has the format 0xffffff{version:02x}, which is {age}"))
}

/// What the first eight bytes say.
#[derive(Clone, Copy)]
pub struct Form {
    pub version: u8,
    pub word: usize,
    is_big_endian: bool,
}

impl Form {
    pub fn of(header: &[u8]) -> Option<Form> {
        let &[a, b, c, d, 0, 0, 1 | 2 | 4, word @ (4 | 8), ..] = header else { return None };
        let (version, is_big_endian) = match [a, b, c, d] {
            [version, 0xff, 0xff, 0xff] => (version, false),
            [0xff, 0xff, 0xff, version] => (version, true),
            _ => return None,
        };
        Some(Form { version, word: word.into(), is_big_endian })
    }

    fn number(self, bytes: &[u8], at: usize, width: usize) -> Option<u64> {
        let (bytes, push) = (bytes.get(at..)?.get(..width)?.iter(), |n, &b| n << 8 | u64::from(b));
        Some(if self.is_big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) })
    }

    pub fn word_at(self, bytes: &[u8], index: usize) -> Option<u64> {
        self.number(bytes, index * self.word, self.word)
    }

    /// A word as the file stores it.
    pub fn encode(self, value: u64) -> Vec<u8> {
        match self.is_big_endian {
            true => value.to_be_bytes()[8 - self.word..].into(),
            false => value.to_le_bytes()[..self.word].into(),
        }
    }

    fn field(self, header: &[u8], index: usize) -> Option<u64> {
        self.word_at(header.get(8..)?, index)
    }

    pub fn function_count(self, header: &[u8]) -> Option<u64> {
        self.field(header, FUNCTION_COUNT)
    }
}

pub struct Table<'a> {
    form: Form,
    bytes: &'a [u8],
    pub names: &'a [u8],
    pub functions: Vec<Function>,
}

pub struct Function {
    /// From the start of Go's code.
    pub code: Range<u64>,
    /// A range of [`Table::names`].
    pub name: Range<usize>,
    record: u64,
}

impl<'a> Table<'a> {
    /// `None` if it is damaged. `bytes` may go on after it.
    pub fn read(form: Form, bytes: &'a [u8]) -> Option<Self> {
        let place = |field| usize::try_from(form.field(bytes, field)?).ok();
        let names = bytes.get(place(NAMES)?..place(UNITS)?)?;
        let table = Table { form, bytes, names, functions: Vec::new() };
        // Each function has the offsets of its code and of its record, and the end of the code follows.
        let number = |at| table.number(FUNCTIONS, at);
        let function = |at: u64| {
            let (code, record) = (number(at)?..number(at + 8)?, number(at + 4)?);
            let name = string(names, number(record + NAME)? as u32)?;
            (code.start <= code.end).then_some(Function { code, name, record })
        };
        let functions = (0..form.function_count(bytes)?).map(|index| function(index * 8));
        Some(Table { functions: functions.collect::<Option<_>>()?, ..table })
    }

    /// The path of the file that a function starts in. Its number is the first of a list of zigzag distances, from -1.
    pub fn file(&self, function: &Function) -> Option<&'a [u8]> {
        let field = |offset| self.number(FUNCTIONS, function.record + offset);
        let values = self.part(VALUES, field(FILE).filter(|&offset| offset != 0)?)?;
        let distance = u64::from(Reader::new(values, 0).leb128().ok()?);
        let number = (distance / 2).checked_sub(1)? + field(UNIT)?;
        let path = self.part(PATHS, self.number(UNITS, number * 4)?)?;
        Some(&path[string(path, 0)?])
    }

    /// The bytes from an offset in the part that a word of the header points at.
    fn part(&self, word: usize, offset: u64) -> Option<&'a [u8]> {
        let start = self.form.field(self.bytes, word)?.checked_add(offset)?;
        self.bytes.get(usize::try_from(start).ok()?..)
    }

    fn number(&self, word: usize, offset: u64) -> Option<u64> {
        self.form.number(self.part(word, offset)?, 0, 4)
    }
}
