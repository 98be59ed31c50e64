//! PE32 and PE32+ files that are no .NET assemblies.

use super::image::{self, Addresses, Image, Section};
use super::symbols::{Binding, Size, Symbol, Symbols};
use super::window::{Window, records, string, text};
use crate::model::{Error, Result};
use object::pe::{
    self, ImageDataDirectory, ImageDebugDirectory, ImageDosHeader, ImageFileHeader,
    ImageOptionalHeader32, ImageOptionalHeader64, ImageSectionHeader, ImageSymbol, ImageSymbolEx,
};
use object::read::coff::{CoffHeader, Symbol as CoffSymbol};
use object::read::pe::{ExportTable, ImageOptionalHeader};
use object::{LittleEndian as LE, U32};
use std::ops::Range;

const SIGNATURE: [u8; 4] = pe::IMAGE_NT_SIGNATURE.to_le_bytes();
const OPTIONAL_HEADER: &str = "the optional header";
/// Linkers write up to five.
const MAX_DEBUG_ENTRIES: usize = 16;
/// In the first byte of unwind information for x86-64, this marks a later part of a function.
const CHAINED: u8 = 4 << 3;

#[derive(Default)]
pub struct Tables {
    /// The address and the size of each data directory.
    pub(super) directories: Vec<(u64, u64)>,
    /// Only the GNU and LLVM linkers and Go write these two.
    pub(super) symbols: Range<u64>,
    pub(super) strings: Range<u64>,
    pub(super) is_object: bool,
    /// Whether the symbols are those of `/bigobj`.
    pub(super) is_big: bool,
}

impl Tables {
    pub(super) fn locate_symbols<H: CoffHeader>(&mut self, file: Window, coff: &H) -> Result<()> {
        let symbols = u64::from(coff.pointer_to_symbol_table());
        self.is_big = H::is_type_bigobj();
        if symbols != 0 {
            let length = u64::from(coff.number_of_symbols()) * size_of::<H::Symbol>() as u64;
            self.symbols = file.locate(symbols, length, "the symbol table")?;
            // The strings start with their size, which a table without any may lack.
            let size = file.header::<U32<LE>>(symbols + length, "").map_or(0, |size| size.get(LE));
            self.strings = file.locate(symbols + length, size.into(), "the string table")?;
        }
        Ok(())
    }

    /// The address of a data directory, and where it lies in the file.
    fn directory(&self, index: usize, sections: &[Section]) -> Option<(u64, Range<u64>)> {
        let &(address, size) = self.directories.get(index).filter(|entry| entry.1 > 0)?;
        let rest = Addresses::new(sections).rest(address)?;
        Some((address, rest.start..rest.end.min(rest.start + size)))
    }
}

/// The offset of the COFF header, if the DOS header leads to the signature before it.
pub(super) fn find(file: Window) -> Option<u64> {
    let start = file.header::<ImageDosHeader>(0, "").ok()?.nt_headers_offset().into();
    (file.peek(start, 4) == SIGNATURE).then_some(start + 4)
}

/// The base address, the size of a pointer, and the offset and count of the data directories.
fn optional<H: ImageOptionalHeader>(file: Window, at: u64) -> Result<(u64, u64, u64, u32)> {
    let header: H = file.header(at, OPTIONAL_HEADER)?;
    let word = if header.base_of_data().is_some() { 4 } else { 8 };
    Ok((header.image_base(), word, at + size_of::<H>() as u64, header.number_of_rva_and_sizes()))
}

pub(super) fn read(file: Window) -> Result<Image> {
    let at = find(file).ok_or_else(|| file.error(0, "there is no PE header"))?;
    let coff: ImageFileHeader = file.header(at, "the COFF header")?;
    let at = at + size_of::<ImageFileHeader>() as u64;
    let (base, word, directories, count) = match u16::from_le(file.header(at, OPTIONAL_HEADER)?) {
        pe::IMAGE_NT_OPTIONAL_HDR32_MAGIC => optional::<ImageOptionalHeader32>(file, at)?,
        pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC => optional::<ImageOptionalHeader64>(file, at)?,
        _ => return Err(file.error(at, "it is neither PE32 nor PE32+")),
    };
    let count = pe::IMAGE_NUMBEROF_DIRECTORY_ENTRIES.min(count as usize);
    let length = (count * size_of::<ImageDataDirectory>()) as u64;
    let (mut tables, mut signature) = (Tables::default(), 0..0);
    for directory in
        records::<ImageDataDirectory>(&file.read(directories, length, OPTIONAL_HEADER)?)
    {
        let (start, size) = directory.address_range();
        // This is the only directory that holds a file offset in place of an address.
        if tables.directories.len() == pe::IMAGE_DIRECTORY_ENTRY_SECURITY {
            signature = file.locate(start.into(), size.into(), "the signature")?;
        }
        tables.directories.push((base.wrapping_add(start.into()), size.into()));
    }

    tables.locate_symbols(file, &coff)?;
    let at = at + u64::from(coff.size_of_optional_header.get(LE));
    let length = usize::from(coff.number_of_sections.get(LE)) * size_of::<ImageSectionHeader>();
    let table = file.locate(at, length as u64, "the section table")?;
    let (mut sections, strings) = (Vec::new(), file.fetch(&tables.strings)?);
    for header in records::<ImageSectionHeader>(&file.fetch(&table)?) {
        let name = section_name(header, &strings);
        let (offset, length) = header.pe_file_range();
        sections.push(Section {
            address: base.wrapping_add(header.virtual_address.get(LE).into()),
            size: header.virtual_size.get(LE).into(),
            stored: file.locate(offset.into(), length.into(), &name)?,
            is_code: (header.characteristics.get(LE))
                .intersects(pe::IMAGE_SCN_CNT_CODE | pe::IMAGE_SCN_MEM_EXECUTE),
            name,
        });
    }
    let mut parts = vec![("(headers)", file.start..table.end), ("code signature", signature)];
    // Go's linker wraps these two in a section.
    for (name, part) in [("symbol table", &tables.symbols), ("string table", &tables.strings)] {
        let holds_it = |one: &Section| one.stored.start <= part.start && part.end <= one.stored.end;
        if !sections.iter().any(|one| one.name == ".symtab" && holds_it(one)) {
            parts.push((name, part.clone()));
        }
    }
    Ok(Image {
        processor: processor(coff.machine.get(LE)),
        word,
        base,
        id: id(file, &tables, &sections).unwrap_or_default(),
        parts,
        segments: sections.iter().map(|one| (one.address, one.stored.clone())).collect(),
        sections,
        tables: image::Tables::Pe(tables),
    })
}

pub(super) fn section_name(header: &ImageSectionHeader, strings: &[u8]) -> String {
    let long = header.name_offset().ok().flatten().and_then(|at| string(strings, at));
    text(long.map_or(header.raw_name(), |name| &strings[name]))
}

pub(super) fn processor(machine: pe::Machine) -> String {
    match machine {
        pe::IMAGE_FILE_MACHINE_I386 => "x86",
        pe::IMAGE_FILE_MACHINE_AMD64 => "x86_64",
        pe::IMAGE_FILE_MACHINE_ARMNT => "arm",
        pe::IMAGE_FILE_MACHINE_ARM64 => "arm64",
        other => return format!("machine {}", other.0),
    }
    .into()
}

/// The GUID and the age by which a debugger finds the PDB file.
fn id(file: Window, tables: &Tables, sections: &[Section]) -> Option<Vec<u8>> {
    let bytes = file.fetch(&tables.directory(pe::IMAGE_DIRECTORY_ENTRY_DEBUG, sections)?.1).ok()?;
    let mut entries = records::<ImageDebugDirectory>(&bytes).iter().take(MAX_DEBUG_ENTRIES);
    let entry = entries.find(|entry| entry.typ.get(LE) == pe::IMAGE_DEBUG_TYPE_CODEVIEW)?;
    Some(file.peek(entry.pointer_to_raw_data.get(LE).into(), 24).strip_prefix(b"RSDS")?.into())
}

/// Reads the COFF symbols, or else the exports.
pub(super) fn symbols(file: Window, image: &Image, tables: &Tables) -> Result<Symbols> {
    let read = if tables.is_big { symbols_as::<ImageSymbolEx> } else { symbols_as::<ImageSymbol> };
    read(file, image, tables)
}

fn symbols_as<S: CoffSymbol>(file: Window, image: &Image, tables: &Tables) -> Result<Symbols> {
    let mut symbols = Symbols::new(file.fetch(&tables.strings)?);
    let (bytes, mut number) = (file.fetch(&tables.symbols)?, 0);
    // A short name lies in its symbol, so the symbols count as strings too.
    let inline = symbols.strings.len();
    symbols.strings.extend(&bytes);
    while let Some(symbol) = records::<S>(&bytes).get(number) {
        let start = number * size_of::<S>();
        let at = tables.symbols.start + start as u64;
        number += 1 + usize::from(symbol.number_of_aux_symbols());
        let binding = match symbol.storage_class() {
            pe::IMAGE_SYM_CLASS_EXTERNAL => Binding::Global,
            pe::IMAGE_SYM_CLASS_STATIC => Binding::Local,
            _ => continue,
        };
        let Some(index) = symbol.section_number().index() else { continue };
        let (index, offset) = (index as usize - 1, symbol.value().into());
        let section = Symbols::section(image, index, at)?;
        let mut name = match *symbol.raw_name() {
            [0, 0, 0, 0, offset @ ..] => symbols.string(u32::from_le_bytes(offset), at)?,
            short => inline + start..inline + start + short.iter().take_while(|&&c| c != 0).count(),
        };
        // The symbol of a section marks where the share of an object file starts.
        if symbols.strings[name.clone()].starts_with(b".") {
            symbols.bounds.push((index as u64, offset));
            continue;
        }
        if image.processor == "x86" {
            name = symbols.without_underscore(name);
        }
        let (size, is_function) = (Size::ToNext, section.is_code);
        symbols.list.push(Symbol { section: index, offset, size, binding, is_function, name });
    }
    symbols.is_stripped = symbols.list.is_empty();
    if symbols.is_stripped { exports(file, image, tables) } else { Ok(symbols) }
}

fn exports(file: Window, image: &Image, tables: &Tables) -> Result<Symbols> {
    let directory = tables.directory(pe::IMAGE_DIRECTORY_ENTRY_EXPORT, &image.sections);
    let Some((address, stored)) = directory else { return Ok(Symbols::default()) };
    // The size in the directory need not include the names, so the rest of the section is read.
    let addresses = Addresses::new(&image.sections);
    let bytes = file.fetch(&addresses.rest(address).unwrap_or(0..0))?;
    let damaged = |_| Error::at(stored.start, "the table of exports is damaged");
    let start = address.wrapping_sub(image.base) as u32;
    let table = ExportTable::parse(&bytes, start).map_err(damaged)?;
    let (functions, mut list) = (functions(file, image, tables)?, Vec::new());
    for (name, index) in table.name_iter() {
        let target = table.address_by_index(index).map_err(damaged)?;
        // An export that forwards to another library points into the directory.
        let is_own = u64::from(target.wrapping_sub(start)) >= stored.end - stored.start;
        let target = image.base.wrapping_add(target.into());
        let place = addresses.find(target).filter(|_| is_own);
        if let Some(((section, offset), name)) = place.zip(string(&bytes, name.wrapping_sub(start)))
        {
            let size = match functions.get(functions.partition_point(|one| one.0 < target)) {
                Some(&(start, end)) if start == target => Size::Declared(end.saturating_sub(start)),
                _ => Size::Unknown,
            };
            let (binding, is_function) = (Binding::Global, image.sections[section].is_code);
            list.push(Symbol { section, offset, size, binding, is_function, name });
        }
    }
    Ok(Symbols { list, ..Symbols::new(bytes) })
}

/// The start and the end of each function in the table for unwinding exceptions, sorted. It lacks
/// the functions that call no other, and is read only for x86-64.
pub(super) fn functions(file: Window, image: &Image, tables: &Tables) -> Result<Vec<(u64, u64)>> {
    let table = tables.directory(pe::IMAGE_DIRECTORY_ENTRY_EXCEPTION, &image.sections);
    let table = table.filter(|_| image.processor == "x86_64").map_or(0..0, |table| table.1);
    let bytes = file.fetch(&table)?;
    // Each entry has a start, an end and the address of its unwind information. Linkers put all of
    // that information into one section.
    let entries = records::<U32<LE>>(&bytes).as_chunks::<3>().0.iter();
    let entries = entries.map(|entry| entry.map(|at| image.base.wrapping_add(at.get(LE).into())));
    let first = entries.clone().next().and_then(|one| Addresses::new(&image.sections).find(one[2]));
    let Some(section) = first.map(|(index, _)| &image.sections[index]) else {
        return Ok(Vec::new());
    };
    let (unwind, mut functions) = (file.fetch(&section.stored)?, Vec::<(u64, u64)>::new());
    for [start, end, information] in entries {
        let offset = usize::try_from(information.wrapping_sub(section.address)).ok();
        if offset.and_then(|at| unwind.get(at)).is_none_or(|flags| flags & CHAINED == 0) {
            functions.push((start, end));
        } else if let Some(last) = functions.last_mut().filter(|last| last.1 == start) {
            last.1 = end;
        }
    }
    functions.sort_unstable();
    Ok(functions)
}
