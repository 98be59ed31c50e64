//! The symbols of a file, and the bytes that each of them takes.

use crate::model::{Error, Result};
use crate::reader::string;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Unknown,
    /// It reaches to whatever is known to start next.
    ToNext,
    Declared(u64),
}

/// Of several names for one place, the first in this order is shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Global,
    Weak,
    Local,
}

pub struct Symbol {
    /// An index into the sections of the image.
    pub section: usize,
    /// From the start of the section. In a damaged file it may lie outside.
    pub offset: u64,
    pub size: Size,
    pub binding: Binding,
    pub is_function: bool,
    /// A range of [`Symbols::strings`].
    pub name: Range<usize>,
}

pub struct Symbols {
    pub list: Vec<Symbol>,
    pub strings: Vec<u8>,
    /// The section and the offset of places where something without a name starts.
    pub bounds: Vec<(u64, u64)>,
    /// Whether only the symbols that other files need are left.
    pub is_stripped: bool,
    /// Which code has no names and why, where `is_stripped` does not tell.
    pub gap: Option<String>,
}

impl Default for Symbols {
    fn default() -> Self {
        Symbols::new(Vec::new())
    }
}

impl Symbols {
    pub(super) fn new(strings: Vec<u8>) -> Self {
        Symbols { list: Vec::new(), strings, bounds: Vec::new(), is_stripped: true, gap: None }
    }

    /// Sorts by place. At one place, the symbol that is to get the bytes comes first.
    pub(super) fn sort(&mut self) {
        let strings = &self.strings;
        let name = |symbol: &Symbol| &strings[symbol.name.clone()];
        let rank = |one: &Symbol| (Reverse(one.size), one.binding, one.name.len());
        self.list.sort_unstable_by(|a, b| {
            let by_name = || rank(a).cmp(&rank(b)).then_with(|| name(a).cmp(name(b)));
            (a.section, a.offset).cmp(&(b.section, b.offset)).then_with(by_name)
        });
        self.bounds.sort_unstable();
    }

    /// The name of the symbol that lies at `at` in the file.
    pub(super) fn string(&self, offset: u32, at: u64) -> Result<Range<usize>> {
        string(&self.strings, offset)
            .ok_or_else(|| Error::at(at, "the name of a symbol is outside the string table"))
    }

    /// Leaves out the underscore that some systems put before every name of C.
    pub(super) fn without_underscore(&self, name: Range<usize>) -> Range<usize> {
        name.start + usize::from(self.strings[name.clone()].starts_with(b"_"))..name.end
    }

    pub fn name(&self, symbol: &Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.strings[symbol.name.clone()])
    }

    pub fn in_section(&self, index: usize) -> &[Symbol] {
        let start = self.list.partition_point(|symbol| symbol.section < index);
        &self.list[start..self.list.partition_point(|symbol| symbol.section <= index)]
    }

    /// Each symbol that starts in the first `size` bytes of a section, with its share of them. No
    /// byte is given twice, so the share of a second name for the same bytes is empty.
    pub fn shares(&self, index: usize, size: u64) -> Vec<(&Symbol, Range<u64>)> {
        let (symbols, mut given) = (self.in_section(index), 0);
        let inside = symbols.iter().take_while(|symbol| symbol.offset < size);
        let shares = inside.map(|symbol| {
            let end = match symbol.size {
                Size::Declared(size) => symbol.offset.saturating_add(size),
                Size::ToNext if symbol.offset >= given => self.next(symbols, symbol),
                Size::ToNext | Size::Unknown => symbol.offset,
            };
            let start = symbol.offset.max(given);
            let end = end.clamp(start, size);
            given = if end > start { end } else { given };
            (symbol, start..end)
        });
        shares.collect()
    }

    /// The offset of whatever starts next in the section of `symbol`, which has these `symbols`.
    fn next(&self, symbols: &[Symbol], symbol: &Symbol) -> u64 {
        let named = symbols.get(symbols.partition_point(|other| other.offset <= symbol.offset));
        let place = (symbol.section as u64, symbol.offset);
        let bound = self.bounds.get(self.bounds.partition_point(|&bound| bound <= place));
        let bound = bound.filter(|bound| bound.0 == place.0).map_or(u64::MAX, |bound| bound.1);
        named.map_or(bound, |named| named.offset.min(bound))
    }
}
