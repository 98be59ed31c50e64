//! What an edit does to the things that point into the file.

use super::splice::Edit;
use crate::wasm::{Binary, Section};
use wasm_encoder::SectionId;

/// The section that holds the URL of a source map.
pub const SOURCE_MAP_URL: &str = "sourceMappingURL";

/// A custom section that holds only while some part of its module stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attachment {
    /// The URL of a map whose columns are offsets in the file.
    SourceMap,
    /// DWARF, or what leads a debugger to a file of it. Its addresses count from the code section.
    Dwarf,
    Signature,
}

impl Attachment {
    pub const ALL: [Self; 3] = [Attachment::SourceMap, Attachment::Dwarf, Attachment::Signature];

    pub fn of(section: &Section) -> Option<Self> {
        match section.name? {
            SOURCE_MAP_URL => Some(Attachment::SourceMap),
            "external_debug_info" | "build_id" => Some(Attachment::Dwarf),
            name if name.starts_with(".debug_") => Some(Attachment::Dwarf),
            "signature" => Some(Attachment::Signature),
            _ => None,
        }
    }

    pub fn is_in(self, binary: &Binary) -> bool {
        let mut sections = binary.modules.iter().flat_map(|module| &module.sections);
        sections.any(|section| Attachment::of(section) == Some(self))
    }

    /// Whether one of this kind would no longer hold after the edit.
    pub fn is_broken_by(self, binary: &Binary, edit: &Edit) -> bool {
        let moved = |at: usize| edit.shift(at as u64).wrapping_sub(at as u64);
        let code = binary.modules.iter().filter_map(|module| module.section(SectionId::Code));
        let mut ends = code.map(|code| (moved(code.range.start), moved(code.range.end - 1)));
        match self {
            Attachment::SourceMap => ends.any(|ends| ends != (0, 0)),
            Attachment::Dwarf => ends.any(|(first, last)| first != last),
            Attachment::Signature => edit.changes(binary.bytes),
        }
    }
}

/// The URL of the source map that the file names.
pub fn source_map_url<'a>(binary: &Binary<'a>) -> Option<&'a str> {
    let section = binary.modules.iter().find_map(|module| module.custom(SOURCE_MAP_URL))?;
    section.reader().read_unlimited_string().ok()
}
