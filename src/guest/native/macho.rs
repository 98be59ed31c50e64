//! Mach-O, for one processor.

use super::image::{self, Image, Kind, Section};
use super::imports::Imports;
use super::symbols::{Binding, Size, Symbol, Symbols};
use super::window::{Window, records, text};
use crate::model::{Error, Result};
use object::macho::{self, CpuSubtype, CpuType, MachHeader32, MachHeader64};
use object::read::macho::{
    DyldChainedFixups, Fixup, LoadCommandData, MachHeader, Nlist, Section as _, Segment,
};
use object::{Endianness, U32};
use std::ops::Range;
use wasmparser::BinaryReader;

/// A library has two or three segments with pointers.
const MAX_CHAINED_SEGMENTS: usize = 256;

const SYMBOLS: &str = "symbol table";
const STRINGS: &str = "string table";
const FUNCTION_STARTS: &str = "function starts";
const CHAINED_FIXUPS: &str = "chained fixups";

/// The commands that give the place of one table in the `__LINKEDIT` segment.
const LINKEDIT: [(macho::LoadCommandType, &str); 7] = [
    (macho::LC_CODE_SIGNATURE, "code signature"),
    (macho::LC_SEGMENT_SPLIT_INFO, "split info"),
    (macho::LC_FUNCTION_STARTS, FUNCTION_STARTS),
    (macho::LC_DATA_IN_CODE, "data in code"),
    (macho::LC_LINKER_OPTIMIZATION_HINT, "optimization hints"),
    (macho::LC_DYLD_EXPORTS_TRIE, "exports"),
    (macho::LC_DYLD_CHAINED_FIXUPS, CHAINED_FIXUPS),
];

struct Tables {
    endian: Endianness,
}

pub(super) fn read(file: Window) -> Result<Image> {
    match file.peek(0, 4)[..] {
        [0xce, ..] | [.., 0xce] => read_as::<MachHeader32<Endianness>>(file),
        _ => read_as::<MachHeader64<Endianness>>(file),
    }
}

fn read_as<Mach: MachHeader<Endian = Endianness>>(file: Window) -> Result<Image> {
    let header: Mach = file.header(0, "the Mach-O header")?;
    let endian = header.endian().map_err(|error| file.error(0, error))?;
    let mut at = size_of::<Mach>() as u64;
    let headers = file.locate(0, at + u64::from(header.sizeofcmds(endian)), "a load command")?;
    let bytes = file.fetch(&headers)?;
    let mut image = Image {
        kind: Kind::MachO,
        tables: Box::new(Tables { endian }),
        is_encrypted: false,
        processor: processor(header.cputype(endian), header.cpusubtype(endian)),
        word: if header.is_type_64() { 8 } else { 4 },
        base: 0,
        id: Vec::new(),
        sections: Vec::new(),
        parts: vec![("(headers)", headers)],
        segments: Vec::new(),
    };
    let damaged = |at| file.error(at, "a load command is damaged");
    for command in header.load_commands(endian, &bytes[..], 0).map_err(|_| damaged(at))? {
        let command = command.map_err(|_| damaged(at))?;
        if let Some((segment, rest)) =
            Mach::Segment::from_command(command).map_err(|_| damaged(at))?
        {
            let sections = segment.sections(endian, rest).map_err(|_| damaged(at))?;
            add_segment(file, endian, segment, sections, &mut image)?;
        }
        let tables = note_command(command, endian, size_of::<Mach::Nlist>() as u64, &mut image);
        for (name, offset, length) in tables.map_err(|_| damaged(at))? {
            image.parts.push((name, file.locate(offset, length, &format!("the {name}"))?));
        }
        at += u64::from(command.cmdsize());
    }
    Ok(image)
}

fn add_segment<S: Segment<Endian = Endianness>>(
    file: Window,
    endian: Endianness,
    segment: &S,
    sections: &[S::Section],
    image: &mut Image,
) -> Result<()> {
    let (address, (offset, length)) = (segment.vmaddr(endian).into(), segment.file_range(endian));
    let name = format!("the segment {}", text(segment.name()));
    image.segments.push((address, file.locate(offset, length, &name)?));
    if segment.name() == macho::SEG_TEXT.as_bytes() {
        image.base = address;
    }
    for section in sections {
        let name = format!("{},{}", text(section.segment_name()), text(section.name()));
        // A dSYM lists the sections of its program, at the offset 0.
        let offset = u64::from(section.offset(endian));
        let bytes = section.file_size(endian).filter(|_| offset != 0 && length != 0);
        let instructions = macho::S_ATTR_PURE_INSTRUCTIONS | macho::S_ATTR_SOME_INSTRUCTIONS;
        image.sections.push(Section {
            address: section.addr(endian).into(),
            size: section.size(endian).into(),
            stored: file.locate(offset, bytes.unwrap_or(0), &name)?,
            is_code: section.flags(endian).intersects(instructions),
            name,
        });
    }
    Ok(())
}

/// Notes what a command says of the image. Returns the name, offset and length of each table that it points at.
fn note_command(
    command: LoadCommandData<Endianness>,
    endian: Endianness,
    symbol_size: u64,
    image: &mut Image,
) -> object::Result<Vec<(&'static str, u64, u64)>> {
    let mut tables = Vec::new();
    let mut add = |name, offset: U32<_>, count: U32<_>, size: u64| {
        tables.push((name, offset.get(endian).into(), u64::from(count.get(endian)) * size));
    };
    if let Some(table) = command.symtab()? {
        add(SYMBOLS, table.symoff, table.nsyms, symbol_size);
        add(STRINGS, table.stroff, table.strsize, 1);
    } else if let Some(table) = command.dysymtab()? {
        add("indirect symbols", table.indirectsymoff, table.nindirectsyms, 4);
    } else if let Some(info) = command.dyld_info()? {
        add("rebases", info.rebase_off, info.rebase_size, 1);
        add("bindings", info.bind_off, info.bind_size, 1);
        add("bindings", info.weak_bind_off, info.weak_bind_size, 1);
        add("bindings", info.lazy_bind_off, info.lazy_bind_size, 1);
        add("exports", info.export_off, info.export_size, 1);
    } else if let Some(&(_, name)) = LINKEDIT.iter().find(|known| known.0 == command.cmd()) {
        let table: &macho::LinkeditDataCommand<_> = command.data()?;
        add(name, table.dataoff, table.datasize, 1);
    } else if let Some(id) = command.uuid()? {
        image.id = id.uuid.into();
    } else if matches!(command.cmd(), macho::LC_ENCRYPTION_INFO | macho::LC_ENCRYPTION_INFO_64) {
        // The longer command starts as the shorter does.
        let info: &macho::EncryptionInfoCommand32<Endianness> = command.data()?;
        image.is_encrypted = info.cryptid.get(endian) != 0;
    }
    Ok(tables)
}

/// The name that `lipo` has for it, but for `x86`.
pub(super) fn processor(kind: CpuType, subtype: CpuSubtype) -> String {
    match (kind, subtype.id()) {
        (macho::CPU_TYPE_X86, _) => "x86",
        (macho::CPU_TYPE_X86_64, macho::CPU_SUBTYPE_X86_64_H) => "x86_64h",
        (macho::CPU_TYPE_X86_64, _) => "x86_64",
        (macho::CPU_TYPE_ARM, macho::CPU_SUBTYPE_ARM_V7) => "armv7",
        (macho::CPU_TYPE_ARM, macho::CPU_SUBTYPE_ARM_V7S) => "armv7s",
        (macho::CPU_TYPE_ARM, macho::CPU_SUBTYPE_ARM_V7K) => "armv7k",
        (macho::CPU_TYPE_ARM, _) => "arm",
        (macho::CPU_TYPE_ARM64, macho::CPU_SUBTYPE_ARM64E) => "arm64e",
        (macho::CPU_TYPE_ARM64, _) => "arm64",
        (macho::CPU_TYPE_ARM64_32, _) => "arm64_32",
        (macho::CPU_TYPE_POWERPC, _) => "ppc",
        (macho::CPU_TYPE_POWERPC64, _) => "ppc64",
        (other, _) => return format!("machine {}", other.0),
    }
    .into()
}

fn part(image: &Image, name: &str) -> Range<u64> {
    image.parts.iter().find(|part| part.0 == name).map_or(0..0, |part| part.1.clone())
}

impl image::Tables for Tables {
    fn symbols(&self, file: Window, image: &Image) -> Result<Symbols> {
        match image.word {
            4 => symbols_as::<macho::Nlist32<Endianness>>(file, image, self.endian),
            _ => symbols_as::<macho::Nlist64<Endianness>>(file, image, self.endian),
        }
    }

    fn imports(&self, file: Window, image: &Image) -> Result<Imports> {
        match image.word {
            4 => imports_as::<macho::Nlist32<Endianness>>(file, image, self.endian),
            _ => imports_as::<macho::Nlist64<Endianness>>(file, image, self.endian),
        }
    }

    fn function_starts(&self, file: Window, image: &Image) -> Result<Vec<u64>> {
        function_starts(file, image)
    }

    fn pointers(&self, file: Window, image: &Image) -> Result<Vec<(u64, u64)>> {
        pointers(file, image, self)
    }
}

fn imports_as<N: Nlist<Endian = Endianness>>(
    file: Window,
    image: &Image,
    endian: Endianness,
) -> Result<Imports> {
    let (table, symbols) = (part(image, SYMBOLS), Symbols::new(file.fetch(&part(image, STRINGS))?));
    let name = |symbol: &N| {
        let name = symbols.without_underscore(symbols.string(symbol.n_strx(endian), table.start)?);
        Ok(text(&symbols.strings[name]))
    };
    let bytes = file.fetch(&table)?;
    let undefined = records::<N>(&bytes).iter().filter(|symbol| symbol.is_undefined());
    Ok(vec![(None, undefined.map(name).collect::<Result<_>>()?)])
}

fn symbols_as<N: Nlist<Endian = Endianness>>(
    file: Window,
    image: &Image,
    endian: Endianness,
) -> Result<Symbols> {
    let (table, mut symbols) =
        (part(image, SYMBOLS), Symbols::new(file.fetch(&part(image, STRINGS))?));
    for (number, symbol) in records::<N>(&file.fetch(&table)?).iter().enumerate() {
        if !symbol.is_definition() {
            continue;
        }
        let at = table.start + (number * size_of::<N>()) as u64;
        let index = usize::from(symbol.n_sect()).wrapping_sub(1);
        let section = image.section_of_symbol(index, at)?;
        let name = symbols.without_underscore(symbols.string(symbol.n_strx(endian), at)?);
        // The symbol of the header is given the first section, and the assembler labels each section.
        let offset = u64::checked_sub(symbol.n_value(endian).into(), section.address);
        let Some(offset) = offset.filter(|_| !symbols.strings[name.clone()].starts_with(b"ltmp"))
        else {
            continue;
        };
        let binding = if symbol.n_type().is_ext() { Binding::Global } else { Binding::Local };
        symbols.is_stripped &= binding == Binding::Global;
        let (size, is_function) = (Size::ToNext, section.is_code);
        symbols.list.push(Symbol { section: index, offset, size, binding, is_function, name });
    }
    // An object file is not stripped for having only global symbols.
    symbols.is_stripped &= image.segments.len() > 1;
    Ok(symbols)
}

/// The table holds the distance from each function to the next, and ends at a 0.
fn function_starts(file: Window, image: &Image) -> Result<Vec<u64>> {
    let table = part(image, FUNCTION_STARTS);
    let bytes = file.fetch(&table)?;
    let (mut reader, mut address) = (BinaryReader::new(&bytes, table.start), image.base);
    let mut starts = Vec::new();
    while !reader.eof()
        && let distance @ 1.. = reader.read_var_u64()?
    {
        address = address.wrapping_add(distance);
        starts.push(address);
    }
    Ok(starts)
}

/// Before chained fixups came with iOS 13.4 and macOS 11, pointers were stored as they are.
fn pointers(file: Window, image: &Image, tables: &Tables) -> Result<Vec<(u64, u64)>> {
    let (table, endian) = (part(image, CHAINED_FIXUPS), tables.endian);
    if table.is_empty() {
        return Ok(Vec::new());
    }
    let (bytes, mut left) = (file.fetch(&table)?, file.size);
    if let Some(version @ 1..) = records::<U32<_>>(&bytes).first().map(|word| word.get(endian)) {
        let message = format!("chained fixups of version {version} are newer than this reader");
        return Err(Error::at(table.start, message));
    }
    let damaged = || Error::at(table.start, "the chained fixups are damaged");
    let fixups = DyldChainedFixups::parse(endian, &bytes).map_err(|_| damaged())?;
    let mut pointers = Vec::new();
    for (number, chains) in fixups.segments(endian).map_err(|_| damaged())?.enumerate() {
        let chains = chains.ok().filter(|_| number < MAX_CHAINED_SEGMENTS).ok_or_else(damaged)?;
        let (address, stored) = image.segments.get(chains.index() as usize).ok_or_else(damaged)?;
        left = left.checked_sub(stored.end - stored.start).ok_or_else(damaged)?;
        for fixup in chains.fixups(endian, image.base, &file.fetch(stored)?) {
            // Chains that run into each other would give more pointers than the file has words.
            let (offset, fixup) = fixup
                .ok()
                .filter(|_| (pointers.len() as u64) < file.size / 4)
                .ok_or_else(damaged)?;
            let value = match fixup {
                Fixup::Rebase(rebase) => image.base.wrapping_add(rebase.target_offset),
                _ => 0,
            };
            pointers.push((address.wrapping_add(offset), value));
        }
    }
    Ok(pointers)
}
