//! Finds the files that a container has only in pieces: `a.split0`, `a.split1` and so on for `a`.

use super::reading::Reading;
use crate::disk::{Links, Obstacle, shown};
use crate::model::Problem;
use crate::sandbox::{Entry, Fault, Input, Source, Spool};
use std::collections::{HashMap, HashSet};
use std::path::Path;

const FIRST: &str = ".split0";
const ENDING: &str = ".split";

/// The name of the first piece, if `path` is a later one and lies beside that.
pub fn first_beside(path: &Path) -> Option<String> {
    let (whole, number) = path.file_name()?.to_str()?.rsplit_once(ENDING)?;
    let first = [whole, FIRST].concat();
    let is_later = number.parse::<usize>().is_ok_and(|number| number > 0);
    (is_later && path.with_file_name(&first).is_file()).then_some(first)
}

/// The whole file, if `path` is its first piece and others lie beside it.
pub fn join_beside(session: &Reading, path: &Path) -> Result<Option<Input>, Fault> {
    let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(FIRST));
    let Some(name) = name else { return Ok(None) };
    let piece = |number: usize| path.with_file_name(format!("{name}{ENDING}{number}"));
    let count = (0..).take_while(|&number| piece(number).is_file()).count();
    let fault = |number, cause: &str| {
        Fault::Invalid(Problem::error(format!("its piece {}: {cause}", shown(&piece(number)))))
    };
    if count > 0 && piece(count + 1).is_file() {
        return Err(fault(count, "it is missing"));
    } else if count < 2 {
        return Ok(None);
    }
    let (folder, mut whole) = (Path::new(".").join(path), Spool::new(&session.account));
    let folder = folder.with_file_name("").canonicalize()?;
    for number in 0..count {
        // The first piece was given, and the others are only found.
        let is_free = number == 0 || session.links == Links::Anywhere;
        if !is_free && !piece(number).canonicalize()?.starts_with(&folder) {
            return Err(fault(number, &Obstacle::LeadsOut.to_string()));
        }
        let source = Source::open(&piece(number));
        whole.append(&source.map_err(|error| fault(number, &error.to_string()))?)?;
    }
    Ok(Some(Input::alone(name, whole.finish())))
}

/// The entries of a container that are pieces of other files.
#[derive(Default)]
pub struct Pieces {
    /// The index of the first entry that stands for a whole file. They follow the container's own.
    first_whole: usize,
    wholes: Vec<Vec<usize>>,
    all: HashSet<usize>,
}

impl Pieces {
    /// Adds an entry for each file that has several pieces, and is not there itself.
    pub fn join(entries: &mut Vec<Entry>) -> Self {
        let mut pieces = Pieces { first_whole: entries.len(), ..Pieces::default() };
        if !entries.iter().any(|entry| entry.path.ends_with(FIRST)) {
            return pieces;
        }
        let by_path: HashMap<&str, usize> = entries.iter().map(|e| &*e.path).zip(0..).collect();
        let mut wholes = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let path = entry.path.strip_suffix(FIRST);
            let is_new =
                |path: &&str| !by_path.contains_key(path) && by_path[&*entry.path] == index;
            let Some(path) = path.filter(is_new) else { continue };
            let piece = |number| by_path.get(&*format!("{path}{ENDING}{number}")).copied();
            let own = Vec::from_iter((0_usize..).map_while(piece));
            if own.len() > 1 {
                let sum = |of: fn(&Entry) -> u64| {
                    own.iter().map(|&piece| of(&entries[piece])).fold(0, u64::saturating_add)
                };
                let (stored, size) = (sum(|e| e.stored), sum(|e| e.size.unwrap_or(e.stored)));
                wholes.push(Entry {
                    path: path.into(),
                    offset: 0,
                    stored,
                    size: Some(size),
                    packing: 1,
                });
                pieces.all.extend(&own);
                pieces.wholes.push(own);
            }
        }
        entries.extend(wholes);
        pieces
    }

    /// How many entries are the container's own.
    pub fn own_entries(&self) -> usize {
        self.first_whole
    }

    /// The pieces of an entry in their order, which only a whole file has.
    pub fn of(&self, index: usize) -> &[usize] {
        index.checked_sub(self.first_whole).map_or(&[], |whole| &self.wholes[whole])
    }

    pub fn contains(&self, index: usize) -> bool {
        self.all.contains(&index)
    }

    pub fn is_empty(&self) -> bool {
        self.wholes.is_empty()
    }
}
