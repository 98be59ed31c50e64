//! The companions of an input: what `--with` gave, and the other entries of the containers around it.

use super::archive::Archive;
use super::claim::{self, Reader};
use super::effects::effects;
use super::reading::Reading;
use crate::disk::INTO;
use crate::model::Problem;
use crate::sandbox::{Companions, Exceeded, Fault, Input, Role};
use std::sync::{Arc, Mutex};

pub struct Scope {
    session: Arc<Reading>,
    given: Arc<[Arc<Archive>]>,
    /// From the innermost out, each with the entry that is the input or holds it.
    around: Vec<(Arc<Archive>, usize)>,
    /// The unpacked size of each companion that was opened.
    opened: Mutex<Vec<(String, u64)>>,
    /// The last companion that was opened as an archive, with its path.
    entered: Mutex<Option<(String, Arc<Archive>)>>,
}

impl Scope {
    pub fn new(session: &Arc<Reading>, given: Vec<Archive>) -> Arc<Self> {
        Arc::new(Scope {
            session: session.clone(),
            given: given.into_iter().map(Arc::new).collect(),
            around: Vec::new(),
            entered: Mutex::default(),
            opened: Mutex::default(),
        })
    }

    /// The scope of an entry of `archive`, whose own scope this is.
    pub fn enter(&self, archive: &Arc<Archive>, index: usize) -> Arc<Self> {
        let around =
            [(archive.clone(), index)].into_iter().chain(self.around.iter().cloned()).collect();
        Arc::new(Scope {
            session: self.session.clone(),
            given: self.given.clone(),
            around,
            entered: Mutex::default(),
            opened: Mutex::default(),
        })
    }

    /// `input`, with these companions.
    pub fn attach(self: &Arc<Self>, input: Input) -> Input {
        Input { companions: Some(self.clone()), ..input }
    }

    /// The options that tell companions apart: `with` for each file that the user named,
    /// `with-folder` if they named a folder, and the input's own path among them as `entry`.
    /// Beside a file in pieces it asks for `ranges` too, by which the pieces get their nodes.
    pub fn options(&self) -> impl Iterator<Item = (String, String)> {
        let named = self.given.iter().filter(|archive| archive.is_single());
        let own = self.around.first().map(|(archive, own)| ("entry".into(), archive.path(*own)));
        let has_folder = !self.given.iter().all(|archive| archive.is_single());
        let folder = has_folder.then(|| ("with-folder".into(), "true".into()));
        let has_pieces = self.around.first().is_some_and(|(archive, _)| !archive.pieces.is_empty());
        let ranges = has_pieces.then(|| ("ranges".into(), "true".into()));
        let with = named.map(|archive| ("with".into(), archive.path(0)));
        with.chain(folder).chain(own).chain(ranges)
    }

    pub fn is_empty(&self) -> bool {
        self.archives().next().is_none()
    }

    /// The archive that the input is an entry of, and its index there.
    pub fn holder(&self) -> Option<(&Archive, usize)> {
        self.around.first().map(|(archive, own)| (&**archive, *own))
    }

    /// A warning for each thing that was not read in the folders that the user named.
    pub fn unread(&self) -> impl Iterator<Item = Problem> {
        self.given
            .iter()
            .filter(|archive| archive.is_folder())
            .flat_map(|it| it.unread_companions())
    }

    pub fn opened_size(&self, path: &str) -> Option<u64> {
        self.opened.lock().unwrap().iter().find(|(opened, _)| opened == path).map(|&(_, size)| size)
    }

    /// The container of a companion, and its index there. An entry of a companion is one too.
    pub fn find(&self, path: &str) -> Option<(Arc<Archive>, usize)> {
        self.find_listed(path).map(|(archive, index)| (archive.clone(), index)).or_else(|| {
            let archive = self.as_archive(path.rsplit_once(INTO)?.0)?;
            archive.find(path).map(|index| (archive, index))
        })
    }

    /// A limit that is reached on the way is kept by the account, and ends the input at its next step.
    fn as_archive(&self, path: &str) -> Option<Arc<Archive>> {
        let mut entered = self.entered.lock().unwrap();
        if entered.as_ref().is_none_or(|(last, _)| last != path) {
            let (around, index) = self.find_listed(path)?;
            let peeled =
                claim::peel(&self.session, around.open(&self.session, index).ok()?).ok()?;
            let format = match peeled.reader? {
                Reader::Guest(format) if format.role == Role::Archive => format,
                _ => return None,
            };
            let prefix = [path, INTO].concat();
            let archive = Archive::packed(&self.session, &format, &peeled.input, prefix).ok()?;
            *entered = Some((path.into(), Arc::new(archive)));
        }
        entered.as_ref().map(|(_, archive)| archive.clone())
    }

    fn find_listed(&self, path: &str) -> Option<(&Arc<Archive>, usize)> {
        self.archives().find_map(|(archive, own)| {
            let index = archive.find(path).filter(|&index| Some(index) != own)?;
            effects().used_companion |= own.is_none();
            Some((archive, index))
        })
    }

    /// Each container, with the entry that is no companion.
    fn archives(&self) -> impl Iterator<Item = (&Arc<Archive>, Option<usize>)> {
        let given = self.given.iter().map(|archive| (archive, None));
        given.chain(self.around.iter().map(|(archive, own)| (archive, Some(*own))))
    }
}

impl Companions for Scope {
    fn paths(&self) -> Vec<String> {
        self.archives()
            .flat_map(|(archive, own)| {
                (0..archive.entries.len())
                    .filter(move |&index| Some(index) != own)
                    .map(|index| archive.path(index))
            })
            .collect()
    }

    /// A pattern that follows the path of a companion and `!/` is for the entries of that.
    fn nearby(&self, patterns: &[String], limit: usize) -> Vec<String> {
        let mut paths = Vec::new();
        if let [pattern] = patterns
            && let Some((path, pattern)) = pattern.rsplit_once(INTO)
        {
            let Some(archive) = self.as_archive(path) else { return paths };
            let found = archive.names().all(&[pattern.into()]);
            return found.into_iter().take(limit).map(|index| archive.path(index)).collect();
        }
        for (archive, own) in self.archives() {
            let found = match own {
                Some(own) => archive.names().nearest(&archive.entries, own, patterns, limit),
                None => archive.names().all(patterns),
            };
            paths.extend(found.into_iter().map(|index| archive.path(index)));
        }
        paths
    }

    fn open(&self, path: &str) -> Result<Option<Input>, Exceeded> {
        let Some((archive, index)) = self.find(path) else { return Ok(None) };
        match archive.open(&self.session, index).and_then(|input| claim::peel(&self.session, input))
        {
            Ok(peeled) => {
                if self.opened_size(path).is_none() {
                    self.opened.lock().unwrap().push((path.into(), peeled.input.source.size()));
                }
                Ok(Some(peeled.input))
            }
            Err(Fault::Limit(exceeded)) => Err(exceeded),
            Err(Fault::Invalid(_) | Fault::Crashed(_)) => Ok(None),
        }
    }
}
