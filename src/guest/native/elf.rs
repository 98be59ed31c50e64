//! ELF, in both widths and byte orders.

use super::image::{self, Addresses, Image, Kind, Section};
use super::imports::Imports;
use super::packed_relocations;
use super::symbols::{Binding, Size, Symbol, Symbols};
use super::window::{Window, records, text};
use crate::model::{Error, Result};
use crate::reader::string;
use object::elf::{self, FileHeader32, FileHeader64, Ident, SectionType};
use object::read::elf::{FileHeader, NoteIterator, ProgramHeader, Rela, SectionHeader, Sym};
use object::{Endianness, U32, U64};
use std::mem::offset_of;
use std::ops::Range;

/// The note with the build id is some dozens of bytes, and a file has only a few notes.
const MAX_NOTE_BYTES: u64 = 4096;
const MAX_NOTES: usize = 16;

struct Tables {
    endian: Endianness,
    /// In an object file, the value of a symbol is an offset in its section.
    is_linked: bool,
    /// The type of each section, and the index of the section that it links to.
    links: Vec<(SectionType, usize)>,
    /// The address from which thread-local symbols count.
    thread_locals: Option<u64>,
}

impl Tables {
    fn find(&self, kind: SectionType) -> Option<usize> {
        self.links.iter().position(|link| link.0 == kind)
    }
}

pub(super) fn read(file: Window) -> Result<Image> {
    let class = offset_of!(Ident, class) as u64;
    match elf::FileClass(file.header(class, "the ELF header")?) {
        elf::ELFCLASS32 => read_as::<FileHeader32<Endianness>>(file),
        elf::ELFCLASS64 => read_as::<FileHeader64<Endianness>>(file),
        _ => Err(file.error(class, "it is neither a 32-bit nor a 64-bit ELF file")),
    }
}

/// Where a table of `count` headers lies, for which the file declares records of `declared` bytes.
fn table(
    file: Window,
    (offset, count): (u64, u64),
    (declared, size): (u16, usize),
    what: &str,
) -> Result<Range<u64>> {
    let count = if offset == 0 { 0 } else { count };
    if count > 0 && usize::from(declared) != size {
        return Err(file.error(offset, format!("{what} has entries of {declared} bytes")));
    }
    file.locate(offset, count.saturating_mul(size as u64), what)
}

fn read_as<Elf: FileHeader<Endian = Endianness>>(file: Window) -> Result<Image> {
    const SECTIONS: &str = "the section table";
    let header: Elf = file.header(0, "the ELF header")?;
    let endian = header.endian().ok().filter(|_| header.is_supported()).ok_or_else(|| {
        file.error(offset_of!(Ident, data) as u64, "its byte order or version is unknown")
    })?;
    // A number that is too large for the file header is in the first section header.
    let at = header.e_shoff(endian).into();
    let first = (at != 0).then(|| file.header::<Elf::SectionHeader>(at, SECTIONS)).transpose()?;
    let count = match (header.e_shnum(endian), first) {
        (0, Some(first)) => first.sh_size(endian).into(),
        (count, _) => count.into(),
    };
    let names = match (header.e_shstrndx(endian), first) {
        (elf::SHN_XINDEX, Some(first)) => first.sh_link(endian),
        (index, _) => index.0.into(),
    };
    let size = (header.e_shentsize(endian), size_of::<Elf::SectionHeader>());
    let section_table = table(file, (at, count), size, SECTIONS)?;
    let place = (header.e_phoff(endian).into(), header.e_phnum(endian).into());
    let size = (header.e_phentsize(endian), size_of::<Elf::ProgramHeader>());
    let program_table = table(file, place, size, "the program header table")?;

    let bytes = file.fetch(&section_table)?;
    let headers = records::<Elf::SectionHeader>(&bytes);
    let names = match headers.get(names as usize).and_then(|names| names.file_range(endian)) {
        Some((offset, size)) if names != 0 => {
            file.read(offset, size, "the table of section names")?
        }
        _ => Vec::new(),
    };
    let is_linked = header.e_type(endian) != elf::ET_REL;
    let mut tables = Tables { endian, is_linked, links: Vec::new(), thread_locals: None };
    let (mut sections, mut notes) = (Vec::new(), Vec::new());
    for (index, section) in headers.iter().enumerate() {
        let (kind, flags) = (section.sh_type(endian), section.sh_flags(endian));
        let name = match string(&names, section.sh_name(endian)) {
            Some(name) if !name.is_empty() => text(&names[name]),
            _ => format!("section {index}"),
        };
        let place = section.file_range(endian).filter(|_| kind != elf::SHT_NULL);
        let (offset, length) = place.unwrap_or_default();
        let stored = file.locate(offset, length, &name)?;
        let address = section.sh_addr(endian).into();
        if kind == elf::SHT_NOTE {
            notes.push((stored.clone(), section.sh_addralign(endian)));
        }
        if flags.contains(elf::SHF_TLS) && is_linked {
            tables.thread_locals.get_or_insert(address);
        }
        tables.links.push((kind, section.sh_link(endian) as usize));
        let (size, is_code) = (section.sh_size(endian).into(), flags.contains(elf::SHF_EXECINSTR));
        sections.push(Section { name, address, size, stored, is_code });
    }

    // A file of debug information may keep the program headers of the file that it was taken from.
    let is_hollow = sections.iter().any(|one| one.is_code && one.size > 0 && one.bytes() == 0);
    let mut segments = Vec::new();
    for segment in records::<Elf::ProgramHeader>(&file.fetch(&program_table)?) {
        let (kind, (offset, size)) = (segment.p_type(endian), segment.file_range(endian));
        if kind == elf::PT_NOTE && headers.is_empty() {
            notes.push((file.locate(offset, size, "a note")?, segment.p_align(endian)));
        } else if kind == elf::PT_LOAD && !is_hollow {
            let name = format!("segment {}", segments.len());
            let (address, stored) =
                (segment.p_vaddr(endian).into(), file.locate(offset, size, &name)?);
            segments.push((address, stored.clone()));
            if headers.is_empty() {
                let is_code = segment.p_flags(endian).contains(elf::PF_X);
                sections.push(Section { name, address, size, stored, is_code });
            }
        }
    }

    let id = notes.into_iter().take(MAX_NOTES).find_map(|(range, align)| {
        let bytes = file.fetch(&(range.start..range.end.min(range.start + MAX_NOTE_BYTES))).ok()?;
        let mut notes = NoteIterator::<Elf>::new(endian, align, &bytes).ok()?.map_while(|n| n.ok());
        let id = notes.find(|note| {
            note.name() == elf::ELF_NOTE_GNU && note.n_type(endian) == elf::NT_GNU_BUILD_ID
        });
        Some(id?.desc().to_vec())
    });
    Ok(Image {
        kind: Kind::Elf,
        tables: Box::new(tables),
        is_encrypted: false,
        processor: processor(header.e_machine(endian), header.is_type_64()),
        word: if header.is_type_64() { 8 } else { 4 },
        base: 0,
        id: id.unwrap_or_default(),
        sections,
        parts: vec![
            ("(headers)", file.start..file.start + size_of::<Elf>() as u64),
            ("(headers)", program_table),
            ("(headers)", section_table),
        ],
        segments,
    })
}

fn processor(machine: elf::Machine, is_64: bool) -> String {
    match machine {
        elf::EM_386 => "x86",
        elf::EM_X86_64 => "x86_64",
        elf::EM_ARM => "arm",
        elf::EM_AARCH64 => "arm64",
        elf::EM_RISCV if is_64 => "riscv64",
        elf::EM_RISCV => "riscv32",
        elf::EM_PPC => "ppc",
        elf::EM_PPC64 => "ppc64",
        elf::EM_S390 => "s390",
        elf::EM_MIPS => "mips",
        elf::EM_LOONGARCH => "loongarch",
        other => return format!("machine {}", other.0),
    }
    .into()
}

impl image::Tables for Tables {
    fn symbols(&self, file: Window, image: &Image) -> Result<Symbols> {
        match image.word {
            4 => symbols_as::<FileHeader32<Endianness>>(file, image, self),
            _ => symbols_as::<FileHeader64<Endianness>>(file, image, self),
        }
    }

    fn imports(&self, file: Window, image: &Image) -> Result<Imports> {
        match image.word {
            4 => imports_as::<FileHeader32<Endianness>>(file, image, self),
            _ => imports_as::<FileHeader64<Endianness>>(file, image, self),
        }
    }

    fn function_starts(&self, file: Window, image: &Image) -> Result<Vec<u64>> {
        function_starts(file, image)
    }

    fn pointers(&self, file: Window, image: &Image) -> Result<Vec<(u64, u64)>> {
        pointers(file, image, self)
    }
}

fn imports_as<Elf: FileHeader<Endian = Endianness>>(
    file: Window,
    image: &Image,
    tables: &Tables,
) -> Result<Imports> {
    let kind = if tables.is_linked { elf::SHT_DYNSYM } else { elf::SHT_SYMTAB };
    if tables.links.is_empty() {
        return Err(file.error(0, "it has no section table, so its imports are not known"));
    }
    let Some(index) = tables.find(kind) else { return Ok(Imports::new()) };
    let stored = &image.sections[index].stored;
    let strings = image.sections.get(tables.links[index].1);
    let strings = strings.ok_or_else(|| Error::at(stored.start, "the symbols have no names"))?;
    let (strings, table) = (file.fetch(&strings.stored)?, file.fetch(stored)?);
    let undefined = records::<Elf::Sym>(&table).iter().filter(|it| it.is_undefined(tables.endian));
    let names = undefined.filter_map(|it| string(&strings, it.st_name(tables.endian)));
    Ok(vec![(None, names.filter(|it| !it.is_empty()).map(|it| text(&strings[it])).collect())])
}

fn symbols_as<Elf: FileHeader<Endian = Endianness>>(
    file: Window,
    image: &Image,
    tables: &Tables,
) -> Result<Symbols> {
    let (endian, sections) = (tables.endian, &image.sections);
    let both = [elf::SHT_DYNSYM, elf::SHT_SYMTAB].into_iter().filter_map(|kind| tables.find(kind));
    let Some(index) = both.max_by_key(|&index| sections[index].bytes()) else {
        return Ok(Symbols::default());
    };
    let ((kind, link), stored) = (tables.links[index], &sections[index].stored);
    let strings = sections.get(link);
    let strings = strings.ok_or_else(|| Error::at(stored.start, "the symbols have no names"))?;
    let mut symbols = Symbols::new(file.fetch(&strings.stored)?);
    symbols.is_stripped = kind == elf::SHT_DYNSYM;
    let far = match tables.links.iter().position(|link| *link == (elf::SHT_SYMTAB_SHNDX, index)) {
        Some(far) => file.fetch(&sections[far].stored)?,
        None => Vec::new(),
    };
    let (code_mask, addresses) = (image.code_mask(), Addresses::new(sections));
    // On big-endian PowerPC, the symbol of a function leads to a record that starts with its address.
    let records_of_functions = image.section(".opd").filter(|_| image.processor == "ppc64");
    let entries = records_of_functions.map(|one| file.fetch(&one.stored)).transpose()?;
    let entry = |address: u64| {
        let offset = usize::try_from(address.checked_sub(records_of_functions?.address)?).ok()?;
        Some(records::<U64<_>>(entries.as_ref()?.get(offset..)?).first()?.get(endian))
    };
    for (number, symbol) in records::<Elf::Sym>(&file.fetch(stored)?).iter().enumerate() {
        let at = stored.start + (number * size_of::<Elf::Sym>()) as u64;
        let index = match symbol.st_shndx(endian) {
            elf::SHN_XINDEX => records::<U32<Endianness>>(&far).get(number).map(|i| i.get(endian)),
            index => index.index().map(u32::from),
        };
        let Some(index) = index.map(|index| index as usize) else { continue };
        let (value, size): (u64, u64) =
            (symbol.st_value(endian).into(), symbol.st_size(endian).into());
        let (is_function, value) = match symbol.st_type() {
            elf::STT_FUNC | elf::STT_GNU_IFUNC => {
                (true, entry(value).filter(|&code| code != 0).unwrap_or(value & code_mask))
            }
            // Without a size, any other symbol is only a label.
            _ if size == 0 => continue,
            elf::STT_OBJECT => (false, value),
            elf::STT_TLS => (false, value.wrapping_add(tables.thread_locals.unwrap_or(0))),
            elf::STT_NOTYPE => (sections.get(index).is_some_and(|one| one.is_code), value),
            _ => continue,
        };
        // The loader goes by the address, and Android's tools leave stale numbers of sections.
        let holds = |one: &Section| value.checked_sub(one.address).is_some_and(|at| at <= one.size);
        let index = match sections.get(index) {
            named if !tables.is_linked || named.is_some_and(holds) => index,
            named => match addresses.find(value) {
                Some((found, _)) if sections[found].address != 0 => found,
                _ if named.is_some() => index,
                _ => continue,
            },
        };
        let section = image.section_of_symbol(index, at)?;
        let mut name = symbols.string(symbol.st_name(endian), at)?;
        // The version of a symbol follows an `@`, which Go also has in the paths of its packages.
        let written = &symbols.strings[name.clone()];
        if let Some(end) = memchr::memchr(b'@', written).filter(|_| !written.contains(&b'/')) {
            name.end = name.start + end;
        }
        symbols.list.push(Symbol {
            section: index,
            offset: value.wrapping_sub(if tables.is_linked { section.address } else { 0 }),
            size: match size {
                0 if symbols.is_stripped => Size::Unknown,
                0 => Size::ToNext,
                size => Size::Declared(size),
            },
            binding: match symbol.st_bind() {
                elf::STB_LOCAL => Binding::Local,
                elf::STB_WEAK => Binding::Weak,
                _ => Binding::Global,
            },
            is_function,
            name,
        });
    }
    Ok(symbols)
}

/// Reads the index of the tables for unwinding exceptions.
fn function_starts(file: Window, image: &Image) -> Result<Vec<u64>> {
    let is_arm = image.processor == "arm";
    let Some(section) = image.section(if is_arm { ".ARM.exidx" } else { ".eh_frame_hdr" }) else {
        return Ok(Vec::new());
    };
    let bytes = file.fetch(&section.stored)?;
    let words = (0..).zip(bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)));
    let near = |distance: i64| section.address.wrapping_add_signed(distance);
    Ok(if is_arm {
        // Each entry has two words. The first is a signed 31-bit distance from itself to the function.
        words.step_by(2).map(|(at, word)| near(at * 4 + i64::from(word << 1 >> 1))).collect()
    } else if bytes.starts_with(&[0x01, 0x1b, 0x03, 0x3b]) {
        // Linkers write only this encoding: a header of three words, followed by pairs of distances
        // from the start of the table.
        words.skip(3).step_by(2).map(|(_, word)| near(word.into())).collect()
    } else {
        Vec::new()
    })
}

fn pointers(file: Window, image: &Image, tables: &Tables) -> Result<Vec<(u64, u64)>> {
    let mut pointers = match image.word {
        4 => pointers_as::<FileHeader32<_>>(file, image, tables)?,
        _ => pointers_as::<FileHeader64<_>>(file, image, tables)?,
    };
    if let Some(section) = image.section(".rela.dyn") {
        pointers.extend(packed_relocations::read(file, &section.stored)?);
    }
    Ok(pointers)
}

fn pointers_as<Elf: FileHeader<Endian = Endianness>>(
    file: Window,
    image: &Image,
    tables: &Tables,
) -> Result<Vec<(u64, u64)>> {
    let Some(dynamic) = tables.find(elf::SHT_DYNSYM) else { return Ok(Vec::new()) };
    let (symbols, endian) = (file.fetch(&image.sections[dynamic].stored)?, tables.endian);
    let (mut pointers, mut left) = (Vec::new(), file.size);
    for (section, &(kind, link)) in image.sections.iter().zip(&tables.links) {
        if link != dynamic || !matches!(kind, elf::SHT_REL | elf::SHT_RELA) {
            continue;
        }
        let overlap = || Error::at(section.stored.start, "the tables of relocations overlap");
        left = left.checked_sub(section.bytes()).ok_or_else(overlap)?;
        let mut add = |relocation: &Elf::Rela| {
            let base = match relocation.r_sym(endian, false) as usize {
                0 if kind == elf::SHT_REL => return,
                index => records::<Elf::Sym>(&symbols).get(index),
            };
            let base: u64 = base.map_or(0, |symbol| symbol.st_value(endian).into());
            let value = base.wrapping_add_signed(relocation.r_addend(endian).into());
            pointers.push((relocation.r_offset(endian).into(), value));
        };
        let bytes = file.fetch(&section.stored)?;
        match kind {
            elf::SHT_REL => records::<Elf::Rel>(&bytes).iter().for_each(|&rel| add(&rel.into())),
            _ => records(&bytes).iter().for_each(add),
        }
    }
    Ok(pointers)
}
