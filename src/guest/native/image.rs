//! What the headers of a native file say, in terms that hold for all three formats.

use super::imports::Imports;
use super::symbols::Symbols;
use super::window::Window;
use crate::model::{Error, Result};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Elf,
    MachO,
    Pe,
    Coff,
}

impl Kind {
    pub fn label(self) -> &'static str {
        match self {
            Kind::Elf => "elf",
            Kind::MachO => "mach-o",
            Kind::Pe => "pe",
            Kind::Coff => "coff",
        }
    }
}

/// All ranges are offsets in the input, and lie inside it.
pub struct Image {
    pub kind: Kind,
    pub tables: Box<dyn Tables>,
    /// Whether the App Store has encrypted its code and constants.
    pub is_encrypted: bool,
    pub processor: String,
    /// The size of a pointer in bytes.
    pub word: u64,
    /// The address of the header once it is loaded, where a format counts from that.
    pub base: u64,
    /// What the linker has marked this build with.
    pub id: Vec<u8>,
    /// In the order of the section table.
    pub sections: Vec<Section>,
    /// The headers, and the tables that are in no section.
    pub parts: Vec<(&'static str, Range<u64>)>,
    /// What the loader maps into memory, each with its address.
    pub segments: Vec<(u64, Range<u64>)>,
}

/// What a format keeps besides its headers, which is read only when it is needed.
pub trait Tables {
    /// As the file has them, in any order.
    fn symbols(&self, file: Window, image: &Image) -> Result<Symbols>;
    fn imports(&self, file: Window, image: &Image) -> Result<Imports>;
    /// The addresses at which functions start, by a table that stripping leaves. It may miss some.
    fn function_starts(&self, file: Window, image: &Image) -> Result<Vec<u64>>;
    /// The address and the value of each pointer that the loader must fill in. Pointers whose value
    /// is already in the file are left out.
    fn pointers(&self, file: Window, image: &Image) -> Result<Vec<(u64, u64)>>;
}

#[derive(Clone, Default)]
pub struct Section {
    pub name: String,
    pub address: u64,
    /// Its size in memory.
    pub size: u64,
    /// Its bytes in the file. Zeroed data has none, and neither has code in a file of debug information.
    pub stored: Range<u64>,
    pub is_code: bool,
}

impl Section {
    pub fn bytes(&self) -> u64 {
        self.stored.end - self.stored.start
    }

    pub fn is_debug(&self) -> bool {
        [".debug", ".zdebug", "__DWARF,"].iter().any(|start| self.name.starts_with(start))
    }
}

impl Image {
    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name == name)
    }

    pub fn code(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.is_code)
    }

    /// Clears the low bit of a pointer to a function, which marks Thumb code on 32-bit Arm.
    pub fn code_mask(&self) -> u64 {
        if self.word == 4 && self.processor.starts_with("arm") { !1 } else { !0 }
    }

    /// The section of the symbol that lies at `at` in the file.
    pub(super) fn section_of_symbol(&self, index: usize, at: u64) -> Result<&Section> {
        self.sections.get(index).ok_or_else(|| Error::at(at, "a symbol is in no known section"))
    }
}

/// Finds the section of an address in a linked file.
pub struct Addresses<'a> {
    sections: &'a [Section],
    /// The address and the index of each section that is loaded, sorted.
    starts: Vec<(u64, u64)>,
}

impl<'a> Addresses<'a> {
    pub fn new(sections: &'a [Section]) -> Self {
        let loaded = (0..).zip(sections).filter(|(_, section)| section.bytes() > 0);
        let mut starts: Vec<_> = loaded.map(|(index, section)| (section.address, index)).collect();
        starts.sort_unstable();
        Addresses { sections, starts }
    }

    /// The index of the section whose stored bytes hold the address, and its offset in them.
    pub fn find(&self, address: u64) -> Option<(usize, u64)> {
        let before = &self.starts[..self.starts.partition_point(|&(start, _)| start <= address)];
        let &(start, index) = before.last()?;
        Some((index as usize, address - start))
            .filter(|&(index, offset)| offset < self.sections[index].bytes())
    }

    /// The bytes of the file from an address to the end of its section.
    pub fn rest(&self, address: u64) -> Option<Range<u64>> {
        let (index, offset) = self.find(address)?;
        let stored = &self.sections[index].stored;
        Some(stored.start + offset..stored.end)
    }
}
