//! PE32 and PE32+ files that are no .NET assemblies.

mod imports;

use super::image::{self, Addresses, Image, Kind, Section};
use super::imports::Imports;
use super::symbols::{Binding, Size, Symbol, Symbols};
use super::window::{Window, records, text};
use crate::model::{Error, Result};
use crate::pe::Pe;
use crate::reader::string;
use object::pe::{self, ImageDebugDirectory, ImageSectionHeader, ImageSymbol, ImageSymbolEx};
use object::read::coff::{CoffHeader, Symbol as CoffSymbol};
use object::read::pe::ExportTable;
use object::{LittleEndian as LE, U32};
use std::ops::Range;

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

/// Such a file is never a slice of another, so `file` is all of its input.
pub(super) fn read(file: Window) -> Result<Image> {
    let headers = Pe::read(file.input)?;
    let Pe { coff, base, word, directories, .. } = headers;
    let locate = |range: Range<u64>, what| file.locate(range.start, range.end - range.start, what);
    let signature = locate(headers.certificates(), "the signature")?;
    let directories = directories.map(|it| (base.wrapping_add(it.rva.into()), it.size.into()));
    let mut tables = Tables { directories: directories.into(), ..Tables::default() };
    tables.locate_symbols(file, &coff)?;
    let table = locate(headers.section_table, "the section table")?;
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
        kind: Kind::Pe,
        tables: Box::new(tables),
        is_encrypted: false,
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

impl image::Tables for Tables {
    fn symbols(&self, file: Window, image: &Image) -> Result<Symbols> {
        let read =
            if self.is_big { symbols_as::<ImageSymbolEx> } else { symbols_as::<ImageSymbol> };
        read(file, image, self)
    }

    fn imports(&self, file: Window, image: &Image) -> Result<Imports> {
        match (image.kind, self.is_big) {
            (Kind::Pe, _) => imports::of_image(file, image, self),
            (_, true) => imports::of_object::<ImageSymbolEx>(file, image, self),
            (_, false) => imports::of_object::<ImageSymbol>(file, image, self),
        }
    }

    fn function_starts(&self, file: Window, image: &Image) -> Result<Vec<u64>> {
        Ok(functions(file, image, self)?.iter().map(|function| function.0).collect())
    }

    fn pointers(&self, _: Window, _: &Image) -> Result<Vec<(u64, u64)>> {
        Ok(Vec::new())
    }
}

/// Reads the COFF symbols, or else the exports.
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
        let section = image.section_of_symbol(index, at)?;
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
fn functions(file: Window, image: &Image, tables: &Tables) -> Result<Vec<(u64, u64)>> {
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
