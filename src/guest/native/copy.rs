//! Takes the symbols of a stripped file from an unstripped copy, or from its file of debug information.

use super::fat;
use super::image::{Image, Kind, Section};
use super::symbols::Symbols;
use super::window::{Window, hex};
use crate::format::Options;
use crate::model::{Error, Model, Result};
use std::collections::HashMap;

/// What tools add to the name of a file, or to its stem, for the copy that has the symbols.
const MARKS: [&str; 3] = [".debug", ".sym", ".dbg"];
/// A folder has a file of one name for each processor and each kind of build.
const MAX_CANDIDATES: usize = 64;
const BLOCK: usize = 1 << 20;

/// The symbols of the first candidate that is of the same build, by the sections of `image`.
pub fn symbols(
    file: Window,
    image: &Image,
    options: &Options,
    model: &mut Model,
) -> Option<Symbols> {
    let candidates = candidates(file, image, options);
    for path in &candidates {
        let Some(input) = file.input.companion(path) else { continue };
        let read = || -> Result<Option<Symbols>> {
            for (_, slice) in fat::slices(&*input)? {
                if Kind::of(slice) == Some(image.kind)
                    && let copy = Image::read(slice)?
                    && is_same_build((file, image), (slice, &copy))?
                {
                    return Ok(Some(moved(Symbols::read(slice, &copy)?, &copy, image)));
                }
            }
            Ok(None)
        };
        match read() {
            Ok(Some(symbols)) if !symbols.is_stripped => {
                model.fact("named_by_copy", 1_u64);
                return Some(symbols);
            }
            Ok(_) => {}
            // The offset goes into the message, because the host would take it for one in the input.
            Err(Error(problem)) => {
                let (message, at) = (problem.message, problem.offset.unwrap_or(0));
                model.problem(
                    Error::new(format!("cannot use {path}: {message} at {at:#x}")).warning(),
                );
            }
        }
    }
    // One file that the user names is meant for only one of an archive's libraries.
    if let Some(path) = candidates.first().filter(|path| options.get("symbols") != Some(path)) {
        model.problem(
            Error::new(format!("{path} is of another build, or is stripped too")).warning(),
        );
    }
    if image.kind == Kind::Pe && options.get("symbols").is_some() {
        let own = file.input.name();
        let name = format!("{}.pdb", own.rsplit_once('.').map_or(&*own, |(stem, _)| stem));
        for path in in_folder(file, options, &[name]).take(1) {
            model.problem(Error::new(format!("{path} is a PDB, which is not read")).warning());
        }
    }
    None
}

/// The file that the user gave, or the files of a like name in the folder that they gave. The copy
/// of a slice is named after the fat file, which is the option `container`.
fn candidates(file: Window, image: &Image, options: &Options) -> Vec<String> {
    let Some(given) = options.get("symbols") else { return Vec::new() };
    if !given.ends_with('/') {
        return vec![given.into()];
    }
    let own = file.input.name();
    let mut names = Vec::new();
    for name in [&*own].into_iter().chain(options.get("container")) {
        let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        names.push(name.into());
        names.extend(MARKS.map(|mark| format!("{name}{mark}")));
        names.extend(MARKS.map(|mark| format!("{stem}{mark}{ending}")));
    }
    // In a `.build-id` tree, the first byte of the id names a folder and the others the file.
    if let [_, rest @ ..] = &image.id[..] {
        names.extend([format!("{}.debug", hex(rest)), hex(rest)]);
    }
    in_folder(file, options, &names).take(MAX_CANDIDATES).collect()
}

/// The files of these names in the folder that the user gave, if they gave one.
fn in_folder<'a>(
    file: Window,
    options: &'a Options,
    names: &[String],
) -> impl Iterator<Item = String> + use<'a> {
    let folder = options.get("symbols").filter(|given| given.ends_with('/'));
    let paths = file.input.companions(names, 0).into_iter();
    paths.filter(move |path| folder.is_some_and(|folder| path.starts_with(folder)))
}

/// Compares the ids that the linker gave them. If either has none, their code must be the same.
fn is_same_build((file, image): (Window, &Image), (other, copy): (Window, &Image)) -> Result<bool> {
    if !image.id.is_empty() && !copy.id.is_empty() {
        return Ok(image.id == copy.id);
    }
    let (mut theirs, mut compared) = (copy.code(), 0);
    for own in image.code() {
        let is_alike = |one: &&Section| (one.address, one.bytes()) == (own.address, own.bytes());
        // Sections that overlap are not compared without end.
        compared += own.bytes();
        let Some(same) = theirs.next().filter(is_alike).filter(|_| compared <= file.size) else {
            return Ok(false);
        };
        for at in (0..own.bytes()).step_by(BLOCK) {
            let length = (own.bytes() - at).min(BLOCK as u64);
            let block = |start: u64| start + at..start + at + length;
            if file.fetch(&block(own.stored.start))? != other.fetch(&block(same.stored.start))? {
                return Ok(false);
            }
        }
    }
    Ok(compared > 0 && theirs.next().is_none())
}

/// Renumbers the sections of the symbols of `copy`, since stripping removes some.
fn moved(mut symbols: Symbols, copy: &Image, image: &Image) -> Symbols {
    let sections = image.sections.iter().enumerate();
    let own: HashMap<_, _> = sections.map(|(at, one)| ((&one.name, one.address), at)).collect();
    let indices: Vec<_> =
        copy.sections.iter().map(|one| own.get(&(&one.name, one.address)).copied()).collect();
    symbols.list.retain_mut(|one| indices[one.section].map(|at| one.section = at).is_some());
    symbols.bounds.retain_mut(|one| indices[one.0 as usize].map(|at| one.0 = at as u64).is_some());
    symbols.sort();
    symbols
}
