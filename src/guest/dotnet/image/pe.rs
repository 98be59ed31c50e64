//! What .NET makes of the headers of a PE file.

use super::sections::{FileMap, Section, Sections};
use crate::input::Input;
use crate::model::Result;
use crate::pe::Pe;
use crate::reader::Reader;
use object::LittleEndian as LE;
use object::pe::{self, ImageSectionHeader};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Processor {
    X86,
    X64,
    Arm,
    Arm64,
}

impl Pe {
    /// The operating system, unless that is Windows, and the processor that the file is for. For
    /// any other system, a ReadyToRun file XORs the processor's number with a constant.
    pub fn target(&self) -> Option<(Option<&'static str>, Processor)> {
        let systems =
            [(0, None), (0x7b79, Some("linux")), (0x4644, Some("osx")), (0xadc4, Some("freebsd"))];
        systems.into_iter().find_map(|(mask, system)| {
            match pe::Machine(self.coff.machine.get(LE).0 ^ mask) {
                pe::IMAGE_FILE_MACHINE_I386 => Some((system, Processor::X86)),
                pe::IMAGE_FILE_MACHINE_AMD64 => Some((system, Processor::X64)),
                pe::IMAGE_FILE_MACHINE_ARMNT => Some((system, Processor::Arm)),
                pe::IMAGE_FILE_MACHINE_ARM64 => Some((system, Processor::Arm64)),
                _ => None,
            }
        })
    }

    pub(super) fn file_map(&self, input: &dyn Input) -> Result<FileMap> {
        let Range { start, end } = self.section_table;
        let bytes = input.read_exact(start, end - start, "the section table")?;
        let mut table = Reader::new(&bytes, start);
        let sections = std::iter::from_fn(|| table.pod().ok().map(section)).collect();
        Ok(FileMap {
            headers: 0..u64::from(self.headers_size),
            sections: Sections::new(sections, start, input)?,
            debug: self.directories[pe::IMAGE_DIRECTORY_ENTRY_DEBUG],
            cli_rva: self.directories[pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].rva,
            cli_rva_offset: self.directory_offset(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR),
        })
    }
}

fn section(header: &ImageSectionHeader) -> Section {
    let start = u64::from(header.pointer_to_raw_data.get(LE));
    Section {
        name: String::from_utf8_lossy(header.raw_name()).into(),
        rva: header.virtual_address.get(LE),
        virtual_size: header.virtual_size.get(LE),
        stored: start..start + u64::from(header.size_of_raw_data.get(LE)),
    }
}
