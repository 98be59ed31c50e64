//! What a budget's glob selects in one input, and where more of it could be.

use crate::model::stem::stem;
use crate::model::{Hides, Unread};
use std::collections::{BTreeMap, BTreeSet};

/// Files are named by their paths inside the input, and the input itself has an empty one.
#[derive(Clone, Debug, Default)]
pub struct Sighting {
    /// The bytes and the compressed bytes that it selects in each file.
    pub by_file: BTreeMap<String, [u64; 2]>,
    /// The files and folders that count whole, whatever is in them.
    pub whole: BTreeSet<String>,
    /// The files in which the glob is the very name of a function.
    pub has_it_by_name: BTreeSet<String>,
    pub meant: Meant,
    /// What all that it selects starts with, if it names a package.
    pub start: Option<String>,
    /// The same for the paths that it selects, if it starts at the top of the input.
    pub path_start: Option<String>,
}

/// What a glob is for, as its shape and its matches show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Meant {
    /// Files or sections, which need no name from the code.
    Files,
    /// Files, or a package with slashes in its name.
    Path,
    /// Classes, in an input that has some.
    Classes,
    #[default]
    Anything,
}

impl Sighting {
    pub fn is_matched(&self) -> bool {
        !self.by_file.is_empty()
    }

    /// The bytes and the compressed bytes in all files but those that are `left_out`.
    pub fn sum(&self, left_out: impl Fn(&str) -> bool) -> [u64; 2] {
        let kept = self.by_file.iter().filter(|(file, _)| !left_out(file));
        kept.fold([0, 0], |sum, (_, more)| [0, 1].map(|at| sum[at].saturating_add(more[at])))
    }

    /// Whether the glob might select more if this file, which is at `path`, had been read.
    pub fn may_miss(&self, meant: Meant, unread: &Unread, path: &str) -> bool {
        let is_off_the_way = |start: &String| {
            let inside = |joint| start.starts_with(&[path, joint].concat());
            !path.is_empty() && !path.starts_with(start) && !inside("/") && !inside("!")
        };
        if self.path_start.as_ref().is_some_and(is_off_the_way) {
            return false;
        }
        let has_place = match (unread.hides, meant) {
            (Hides::Size, _) => return true,
            (Hides::Anything, _) if unread.reason == Unread::DAMAGED => return true,
            (Hides::Anything, _) => true,
            (_, Meant::Files) => false,
            (Hides::Code | Hides::Names, meant) => meant != Meant::Path,
            (Hides::Symbols, Meant::Path | Meant::Classes) => false,
            // A function that kept its name is all there, but a namespace may have lost most of its own.
            (Hides::Functions | Hides::Symbols, _) => !self.has_it_by_name.contains(path),
        };
        let is_apart = |(start, package): (&String, &String)| {
            let package = format!("{package}.");
            !start.starts_with(&package) && !package.starts_with(start)
        };
        has_place
            && !self.start.as_ref().zip(unread.within.as_ref()).is_some_and(is_apart)
            && !around(path).any(|outer| self.whole.contains(outer))
    }
}

/// The folders and the archives that a file is in, and the file itself.
fn around(path: &str) -> impl Iterator<Item = &str> {
    let outer = path.match_indices('/').map(|(at, _)| &path[..=at]);
    outer.map(|outer| outer.strip_suffix("!/").unwrap_or(outer)).chain([path])
}

/// Some files of one build, which are found again in the next one under other versions and hashes.
pub(super) struct Files(BTreeSet<String>);

impl Files {
    pub fn new<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        Files(paths.map(|path| stem("file", path.trim_end_matches('/')).into()).collect())
    }

    /// Whether this file is one of them, or is inside one.
    pub fn hold(&self, path: &str) -> bool {
        let is_listed = |outer: &str| self.0.contains(&*stem("file", outer.trim_end_matches('/')));
        !self.0.is_empty() && around(path).chain([""]).any(is_listed)
    }
}
