//! The sections of a file, which map addresses in the loaded image to file offsets.

use crate::input::Input;
use crate::model::{Error, Result};
use crate::pe::DataDirectory;
use std::ops::Range;

/// What the outer header of a file says, whether that is a PE or a Webcil header.
pub struct FileMap {
    /// The bytes before the sections.
    pub headers: Range<u64>,
    pub sections: Sections,
    pub debug: DataDirectory,
    pub cli_rva: u32,
    /// The file offset of the field that holds `cli_rva`, for errors.
    pub cli_rva_offset: u64,
}

pub struct Section {
    pub name: String,
    pub rva: u32,
    pub virtual_size: u32,
    /// Its bytes in the file.
    pub stored: Range<u64>,
}

/// The sections of a file, in the order of their addresses.
pub struct Sections(pub Vec<Section>);

impl Sections {
    pub(super) fn new(sections: Vec<Section>, table: u64, input: &dyn Input) -> Result<Self> {
        if !sections.is_sorted_by_key(|section| section.rva) {
            return Err(Error::at(table, "the sections are not in the order of their addresses"));
        }
        match sections.iter().find(|s| !s.stored.is_empty() && s.stored.end > input.size()) {
            Some(cut) => {
                let message =
                    format!("the file is cut off: {} ends at {:#x}", cut.name, cut.stored.end);
                Err(Error::at(input.size(), message))
            }
            None => Ok(Sections(sections)),
        }
    }

    /// The bytes of the file from `rva` to the end of its section.
    pub fn rest(&self, rva: u32) -> Option<Range<u64>> {
        let section = self.0[..self.0.partition_point(|section| section.rva <= rva)].last()?;
        let rest = section.stored.start + u64::from(rva - section.rva)..section.stored.end;
        (!rest.is_empty()).then_some(rest)
    }

    /// The bytes of the file that hold all of `directory`.
    pub fn locate(&self, directory: DataDirectory) -> Option<Range<u64>> {
        let rest = self.rest(directory.rva).filter(|_| directory.is_present())?;
        let end = rest.start + u64::from(directory.size);
        (end <= rest.end).then_some(rest.start..end)
    }
}
