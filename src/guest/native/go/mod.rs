//! The functions of a Go program, from the tables of its runtime, which stripping leaves.
//!
//! The table of functions counts from the start of Go's code. A linker for C puts other code
//! around that, so its place is taken from the record that points at the table (`moduledata`).

#[cfg(test)]
mod tests;

use super::image::{Addresses, Image, Kind, Section};
use super::symbols::{Binding, Size, Symbol, Symbols};
use super::window::Window;
use crate::go_table::{Form, MAX_HEADER_BYTES, Table, unknown_version};
use crate::model::{Error, Result};
use std::ops::Range;

/// The sections that only Go's programs have end in one of these.
const MARKS: [&str; 4] = ["gopclntab", ".go.buildinfo", "__go_buildinfo", ".note.go.buildid"];
/// Where Go's sections have no names of their own, this lies in the writable data.
const BUILD_INFO: &[u8] = b"\xff Go buildinf:";
/// A program may embed others, each with a table.
const MAX_CANDIDATES: usize = 64;
/// A linker aligns the ends of Go's code by less than this.
const MAX_PADDING: u64 = 128;

/// The indices of words in the record of a module.
const HEADER: usize = 0;
const NAMES: usize = 1;
const ROW_COUNT: usize = 17;
const CODE_END: usize = 21;
const CODE_START: usize = 22;
const RECORD_WORDS: usize = 23;

/// Adds the functions of a Go program whose symbols lack them, and notes what is still nameless.
pub fn add(file: Window, image: &Image, symbols: &mut Symbols) -> Result<()> {
    let is_go_s = |one: &Symbol| symbols.strings[one.name.clone()] == *b"runtime.main";
    if !is_go(file, image) || !symbols.is_stripped && symbols.list.iter().any(is_go_s) {
        return Ok(());
    }
    symbols.is_stripped = true;
    symbols.gap = match find(file, image)? {
        Ok(module) => module.add(file, image, symbols)?,
        Err(reason) => Some(format!("{reason}, so its Go code has no names")),
    };
    Ok(())
}

fn is_go(file: Window, image: &Image) -> bool {
    let has_mark = |one: &Section| match image.kind {
        Kind::Pe if one.name == ".data" => file.search(&one.stored, BUILD_INFO).next().is_some(),
        _ => one.bytes() > 0 && MARKS.iter().any(|mark| one.name.ends_with(mark)),
    };
    !image.is_encrypted && image.sections.iter().any(has_mark)
}

/// The sections that may hold the table or the record. Those that overlap are not searched without end.
fn data<'a>(file: Window, image: &'a Image) -> impl Iterator<Item = &'a Section> {
    let mut left = file.size;
    let loaded = image.sections.iter().filter(|one| one.address != 0 && !one.is_code);
    loaded.filter(|one| !one.is_debug()).map_while(move |one| {
        left = left.checked_sub(one.bytes())?;
        Some(one)
    })
}

struct Module {
    form: Form,
    /// From the header of the table to the end of its section.
    table: Range<u64>,
    /// The addresses of Go's code.
    code: Range<u64>,
}

/// The program's own module, or else why it cannot be read.
fn find(file: Window, image: &Image) -> Result<std::result::Result<Module, String>> {
    // The table has no section of its own in PE, nor in an older ELF library.
    let own = image.sections.iter().find(|one| one.name.ends_with(MARKS[0]));
    let places: Box<dyn Iterator<Item = (&Section, u64)>> = match own {
        Some(section) => Box::new([(section, section.stored.start)].into_iter()),
        None => Box::new(data(file, image).flat_map(|section| {
            // These bytes follow the version, which is the first byte in the usual order.
            let found = file.search(&section.stored, b"\xff\xff\xff\0\0");
            found.filter(|&at| at > section.stored.start).map(move |at| (section, at - 1))
        })),
    };
    let headers = places.filter_map(|(section, at)| {
        let header = file.input.read(at, MAX_HEADER_BYTES as usize);
        let form = Form::of(&header).filter(|form| form.word as u64 == image.word)?;
        (own.is_some() || (0xf0..0xff).contains(&form.version))
            .then_some((section, at, form, header))
    });
    let (mut reason, mut pointers) = (None, None);
    for (section, at, form, header) in headers.take(MAX_CANDIDATES) {
        if let Some(unknown) = unknown_version(form.version) {
            reason = reason.or(Some(unknown));
            continue;
        }
        let pointers = match &mut pointers {
            Some(pointers) => pointers,
            none => none.insert(sorted(image.tables.pointers(file, image)?)),
        };
        let address = section.address.wrapping_add(at - section.stored.start);
        if let Some(code) = code_of(file, image, pointers, (form, &header, address)) {
            return Ok(Ok(Module { form, table: at..section.stored.end, code }));
        }
        reason = Some("the record that says where Go's functions lie was not found".into());
    }
    Ok(Err(reason.unwrap_or_else(|| "Go's table of functions is in no known format".into())))
}

fn sorted(mut pointers: Vec<(u64, u64)>) -> Vec<(u64, u64)> {
    pointers.sort_unstable();
    pointers
}

/// The addresses of the code, by the record that points at this header. A pointer may be left to
/// the loader, so the search is for the count of rows.
fn code_of(
    file: Window,
    image: &Image,
    pointers: &[(u64, u64)],
    (form, header, address): (Form, &[u8], u64),
) -> Option<Range<u64>> {
    let (rows, word) = (form.encode(form.function_count(header)?.checked_add(1)?), image.word);
    // A slice has its length and then its capacity.
    let length_and_capacity = rows.repeat(2);
    let record = |section: &Section, found: u64| {
        let offset = (found - section.stored.start).checked_sub(ROW_COUNT as u64 * word)?;
        let bytes = file.input.read(section.stored.start + offset, RECORD_WORDS * form.word);
        let pointer = |index: usize| {
            let place = section.address.wrapping_add(offset + index as u64 * word);
            match pointers.binary_search_by_key(&place, |pointer| pointer.0) {
                Ok(at) => Some(pointers[at].1),
                Err(_) => form.word_at(&bytes, index),
            }
        };
        (pointer(HEADER)? == address && pointer(NAMES)? > address)
            .then_some(pointer(CODE_START)?..pointer(CODE_END)?)
    };
    // The record is writable, and such data comes last.
    let sections = Vec::from_iter(data(file, image));
    sections.into_iter().rev().find_map(|section| {
        let found = file.search(&section.stored, &length_and_capacity);
        found.take(MAX_CANDIDATES).find_map(|at| record(section, at))
    })
}

impl Module {
    /// Says which code is left without names, if any.
    fn add(&self, file: Window, image: &Image, symbols: &mut Symbols) -> Result<Option<String>> {
        let bytes = file.fetch(&self.table)?;
        let Table { names, functions, .. } = Table::read(self.form, &bytes)
            .ok_or_else(|| Error::at(self.table.start, "Go's table of functions is damaged"))?;
        let length = functions.last().map_or(0, |last| last.code.end);
        // For some processors, the linker for C puts jumps between the parts of a large program.
        let is_whole = self.code.start.wrapping_add(length) == self.code.end;
        let place = Addresses::new(&image.sections).find(self.code.start);
        let Some((section, start)) = place.filter(|_| is_whole) else {
            return Ok(Some("its Go code is not where Go's table says, so it has no names".into()));
        };
        let shift = symbols.strings.len();
        symbols.strings.extend(names);
        symbols.list.extend(functions.into_iter().map(|function| Symbol {
            section,
            offset: start + function.code.start,
            size: Size::Declared(function.code.end - function.code.start),
            binding: Binding::Local,
            is_function: true,
            name: shift + function.name.start..shift + function.name.end,
        }));
        let other = image.sections[section].bytes().saturating_sub(length);
        Ok((other > MAX_PADDING).then(|| {
            format!("{other} bytes of its code are not Go's, and only their exports have names")
        }))
    }
}
