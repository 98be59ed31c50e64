//! The import tables of a PE file, and the undefined symbols of an object file.

use super::Tables;
use crate::model::{Error, Result};
use crate::native::image::{Addresses, Image};
use crate::native::imports::Imports;
use crate::native::window::{Window, records, text};
use crate::reader::{Reader, string};
use object::pe;
use object::read::coff::Symbol;

/// For each directory, the four-byte words in an entry, which of them names the library, and which may lead to its functions.
const DIRECTORIES: [(usize, usize, usize, [usize; 2]); 2] = [
    (pe::IMAGE_DIRECTORY_ENTRY_IMPORT, 5, 3, [0, 4]),
    (pe::IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, 8, 1, [4, 4]),
];
const MAX_NAME_BYTES: u64 = 1024;

/// A function that is imported by its number is called `#12`.
pub fn of_image(file: Window, image: &Image, tables: &Tables) -> Result<Imports> {
    let addresses = Addresses::new(&image.sections);
    let read = |address: u64, length: u64, from: u64| {
        let rest = addresses.rest(image.base.wrapping_add(address));
        let rest = rest.ok_or_else(|| Error::at(from, "an import is in no section"))?;
        Ok::<_, Error>((file.fetch(&(rest.start..rest.end.min(rest.start + length)))?, rest.start))
    };
    let name = |address: u64, from: u64| {
        let (bytes, _) = read(address, MAX_NAME_BYTES, from)?;
        Ok::<_, Error>(string(&bytes, 0).map(|name| text(&bytes[name])).unwrap_or_default())
    };
    // Lists that overlap would give more imports than the file has words.
    let (mut imports, mut left) = (Imports::new(), file.size / 4);
    for (directory, words, library, lists) in DIRECTORIES {
        let Some((address, stored)) = tables.directory(directory, &image.sections) else {
            continue;
        };
        for entry in (address.wrapping_sub(image.base)..).step_by(4 * words) {
            let (bytes, at) = read(entry, 4 * words as u64, stored.start)?;
            let mut reader = Reader::new(&bytes, at);
            let entry = (0..words).map(|_| reader.u32()).collect::<Result<Vec<_>>>()?;
            let list = lists.into_iter().map(|word| entry[word]).find(|&list| list != 0);
            let Some(list) = list.filter(|_| entry[library] != 0) else { break };
            let mut names = Vec::new();
            for slot in (u64::from(list)..).step_by(image.word as usize) {
                left = left.checked_sub(1).ok_or_else(|| Error::at(at, "the imports overlap"))?;
                let (bytes, at) = read(slot, image.word, at)?;
                names.push(match bytes.iter().rev().fold(0, |sum, &it| sum << 8 | u64::from(it)) {
                    0 => break,
                    value if value >> (8 * image.word - 1) != 0 => format!("#{}", value as u16),
                    // A hint of two bytes comes before the name.
                    value => name(value + 2, at)?,
                });
            }
            imports.push((Some(name(entry[library].into(), at)?), names));
        }
    }
    Ok(imports)
}

pub fn of_object<S: Symbol>(file: Window, image: &Image, tables: &Tables) -> Result<Imports> {
    let (strings, bytes) = (file.fetch(&tables.strings)?, file.fetch(&tables.symbols)?);
    let (mut names, mut number) = (Vec::new(), 0);
    while let Some(symbol) = records::<S>(&bytes).get(number) {
        number += 1 + usize::from(symbol.number_of_aux_symbols());
        let is_external = symbol.storage_class() == pe::IMAGE_SYM_CLASS_EXTERNAL;
        if !is_external || symbol.section_number() != pe::IMAGE_SYM_UNDEFINED || symbol.value() != 0
        {
            continue;
        }
        let (table, offset) = match symbol.raw_name() {
            &[0, 0, 0, 0, a, b, c, d] => (&strings[..], u32::from_le_bytes([a, b, c, d])),
            short => (&short[..], 0),
        };
        let name = string(table, offset).map(|name| text(&table[name])).unwrap_or_default();
        let name = name.strip_prefix("__imp_").unwrap_or(&name);
        names.push(
            name.strip_prefix('_').filter(|_| image.processor == "x86").unwrap_or(name).into(),
        );
    }
    Ok(vec![(None, names)])
}
