//! What the headers of a native file say, in terms that hold for all three formats.

use super::window::Window;
use super::{coff, elf, macho, pe};
use crate::model::Result;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Elf,
    MachO,
    Pe,
    Coff,
}

impl Kind {
    pub fn of(file: Window) -> Option<Self> {
        match file.peek(0, 4)[..] {
            [0x7f, b'E', b'L', b'F'] => Some(Kind::Elf),
            [0xce | 0xcf, 0xfa, 0xed, 0xfe] | [0xfe, 0xed, 0xfa, 0xce | 0xcf] => Some(Kind::MachO),
            [b'M', b'Z', ..] => pe::find(file).map(|_| Kind::Pe),
            _ => coff::is_object(file).then_some(Kind::Coff),
        }
    }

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
    pub tables: Tables,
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

/// Where a format keeps its symbols and the like.
pub enum Tables {
    Elf(elf::Tables),
    MachO(macho::Tables),
    Pe(pe::Tables),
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
    pub fn read(file: Window) -> Result<Self> {
        match Kind::of(file) {
            Some(Kind::Elf) => elf::read(file),
            Some(Kind::MachO) => macho::read(file),
            Some(Kind::Pe) => pe::read(file),
            Some(Kind::Coff) => coff::read(file),
            None => Err(file.error(0, "it is not an ELF, Mach-O or PE file")),
        }
    }

    pub fn kind(&self) -> Kind {
        match &self.tables {
            Tables::Elf(_) => Kind::Elf,
            Tables::MachO(_) => Kind::MachO,
            Tables::Pe(tables) if tables.is_object => Kind::Coff,
            Tables::Pe(_) => Kind::Pe,
        }
    }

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

    /// Whether the App Store has encrypted its code and constants.
    pub fn is_encrypted(&self) -> bool {
        matches!(&self.tables, Tables::MachO(tables) if tables.is_encrypted)
    }

    /// The addresses at which functions start, by a table that stripping leaves. It may miss some.
    pub fn function_starts(&self, file: Window) -> Result<Vec<u64>> {
        match &self.tables {
            Tables::Elf(_) => elf::function_starts(file, self),
            Tables::MachO(_) => macho::function_starts(file, self),
            Tables::Pe(tables) => {
                Ok(pe::functions(file, self, tables)?.iter().map(|function| function.0).collect())
            }
        }
    }

    /// The address and the value of each pointer that the loader must fill in. Pointers whose value
    /// is already in the file are left out.
    pub fn pointers(&self, file: Window) -> Result<Vec<(u64, u64)>> {
        match &self.tables {
            Tables::Elf(tables) => elf::pointers(file, self, tables),
            Tables::MachO(tables) => macho::pointers(file, self, tables),
            Tables::Pe(_) => Ok(Vec::new()),
        }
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
