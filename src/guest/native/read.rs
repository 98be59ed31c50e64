//! Tells the formats apart, and has each file read by its own.

use super::image::{Addresses, Image, Kind};
use super::symbols::{Size, Symbols};
use super::window::Window;
use super::{coff, elf, go, macho, pe};
use crate::model::Result;
use crate::pe::Pe;

impl Kind {
    pub fn of(file: Window) -> Option<Self> {
        match file.peek(0, 4)[..] {
            [0x7f, b'E', b'L', b'F'] => Some(Kind::Elf),
            [0xce | 0xcf, 0xfa, 0xed, 0xfe] | [0xfe, 0xed, 0xfa, 0xce | 0xcf] => Some(Kind::MachO),
            [b'M', b'Z', ..] => Pe::find(file.input).map(|_| Kind::Pe),
            _ => coff::is_object(file).then_some(Kind::Coff),
        }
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
}

impl Symbols {
    pub fn read(file: Window, image: &Image) -> Result<Self> {
        let mut symbols = image.tables.symbols(file, image)?;
        go::add(file, image, &mut symbols)?;
        symbols.add_bounds(file, image)?;
        symbols.sort();
        Ok(symbols)
    }

    /// Makes sure that a symbol without a size does not take the bytes of those that were stripped.
    fn add_bounds(&mut self, file: Window, image: &Image) -> Result<()> {
        if !self.list.iter().any(|symbol| symbol.size == Size::ToNext) {
            return Ok(());
        }
        let (starts, mask) = (image.tables.function_starts(file, image)?, image.code_mask());
        let addresses = Addresses::new(&image.sections);
        let places = starts.iter().filter_map(|start| addresses.find(start & mask));
        self.bounds.extend(places.map(|(section, offset)| (section as u64, offset)));
        for symbol in self.list.iter_mut().filter(|symbol| symbol.size == Size::ToNext) {
            if self.is_stripped && (starts.is_empty() || !symbol.is_function) {
                symbol.size = Size::Unknown;
            }
        }
        Ok(())
    }
}
