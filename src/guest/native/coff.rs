//! COFF object files, which are the members of a static library for Windows.

use super::image::{Image, Kind, Section};
use super::pe::{Tables, processor, section_name};
use super::window::{Window, records};
use crate::model::Result;
use object::LittleEndian as LE;
use object::pe::{self, AnonObjectHeaderBigobj, ImageFileHeader, ImageSectionHeader};
use object::read::coff::CoffHeader;

const HEADER: &str = "the COFF header";
const MACHINES: [pe::Machine; 5] = [
    pe::IMAGE_FILE_MACHINE_I386,
    pe::IMAGE_FILE_MACHINE_AMD64,
    pe::IMAGE_FILE_MACHINE_ARMNT,
    pe::IMAGE_FILE_MACHINE_ARM64,
    pe::IMAGE_FILE_MACHINE_ARM64EC,
];

/// Whether it has the header with wider numbers that `/bigobj` asks for.
fn is_big(file: Window) -> bool {
    AnonObjectHeaderBigobj::parse(&file.peek(0, 64)[..], &mut 0).is_ok()
}

/// The usual header has no magic number, so its fields and the first section must be plausible.
pub(super) fn is_object(file: Window) -> bool {
    let head = file.peek(0, 24);
    let Some(header) = records::<ImageFileHeader>(&head).first() else { return false };
    let sections = header.number_of_sections() as usize * size_of::<ImageSectionHeader>();
    if !MACHINES.contains(&header.machine()) {
        return head.starts_with(b"\0\0\xff\xff") && is_big(file);
    }
    header.size_of_optional_header.get(LE) == 0
        && sections > 0
        && header.pointer_to_symbol_table() as usize >= size_of::<ImageFileHeader>() + sections
        && head.get(size_of::<ImageFileHeader>()).is_some_and(u8::is_ascii_graphic)
}

pub(super) fn read(file: Window) -> Result<Image> {
    match is_big(file) {
        true => read_as::<AnonObjectHeaderBigobj>(file),
        false => read_as::<ImageFileHeader>(file),
    }
}

fn read_as<Coff: CoffHeader>(file: Window) -> Result<Image> {
    let header: Coff = file.header(0, HEADER)?;
    let mut tables = Tables::default();
    tables.locate_symbols(file, &header)?;
    let length = u64::from(header.number_of_sections()) * size_of::<ImageSectionHeader>() as u64;
    let table = file.locate(size_of::<Coff>() as u64, length, "the section table")?;
    let mut parts = vec![
        ("(headers)", file.start..table.end),
        ("symbol table", tables.symbols.clone()),
        ("string table", tables.strings.clone()),
    ];
    let (mut sections, strings) = (Vec::new(), file.fetch(&tables.strings)?);
    for section in records::<ImageSectionHeader>(&file.fetch(&table)?) {
        let name = section_name(section, &strings);
        let (offset, length) = section.coff_file_range().filter(|at| at.0 != 0).unwrap_or_default();
        let relocations = u64::from(section.number_of_relocations.get(LE));
        let at = section.pointer_to_relocations.get(LE).into();
        let bytes = relocations * size_of::<pe::ImageRelocation>() as u64;
        parts.push(("relocations", file.locate(at, bytes, "a table of relocations")?));
        sections.push(Section {
            address: 0,
            size: section.size_of_raw_data.get(LE).into(),
            stored: file.locate(offset.into(), length.into(), &name)?,
            is_code: section.characteristics.get(LE).intersects(pe::IMAGE_SCN_CNT_CODE),
            name,
        });
    }
    let is_narrow = [MACHINES[0], MACHINES[2]].contains(&header.machine());
    Ok(Image {
        processor: processor(header.machine()),
        word: if is_narrow { 4 } else { 8 },
        base: 0,
        id: Vec::new(),
        parts,
        segments: Vec::new(),
        sections,
        kind: Kind::Coff,
        tables: Box::new(tables),
        is_encrypted: false,
    })
}
