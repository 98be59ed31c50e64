//! The companions of an input: what `--with` gave, and the other entries of the containers around it.

use super::archive::Archive;
use super::claim;
use super::reading::Reading;
use crate::model::Problem;
use crate::sandbox::{Companions, Exceeded, Fault, Input};
use std::sync::{Arc, Mutex};

pub struct Scope {
    session: Arc<Reading>,
    given: Arc<[Archive]>,
    /// From the innermost out, each with the entry that is the input or holds it.
    around: Vec<(Arc<Archive>, usize)>,
    /// The unpacked size of each companion that was opened.
    opened: Mutex<Vec<(String, u64)>>,
}

impl Scope {
    pub fn new(session: &Arc<Reading>, given: Vec<Archive>) -> Arc<Self> {
        Arc::new(Scope {
            session: session.clone(),
            given: given.into(),
            around: Vec::new(),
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
            opened: Mutex::default(),
        })
    }

    /// `input`, with these companions.
    pub fn attach(self: &Arc<Self>, input: Input) -> Input {
        Input { companions: Some(self.clone()), ..input }
    }

    /// The options that tell companions apart: `with` for each file that the user named,
    /// `with-folder` if they named a folder, and the input's own path among them as `entry`.
    pub fn options(&self) -> impl Iterator<Item = (String, String)> {
        let named = self.given.iter().filter(|archive| archive.is_single());
        let own = self.around.first().map(|(archive, own)| ("entry".into(), archive.path(*own)));
        let has_folder = !self.given.iter().all(Archive::is_single);
        let folder = has_folder.then(|| ("with-folder".into(), "true".into()));
        named.map(|archive| ("with".into(), archive.path(0))).chain(folder).chain(own)
    }

    /// A warning for each thing that was not read in the folders that the user named.
    pub fn unread(&self) -> impl Iterator<Item = Problem> {
        self.given.iter().filter(|archive| archive.is_folder()).flat_map(Archive::unread_companions)
    }

    pub fn opened_size(&self, path: &str) -> Option<u64> {
        self.opened.lock().unwrap().iter().find(|(opened, _)| opened == path).map(|&(_, size)| size)
    }

    /// The container of a companion, and its index there.
    pub fn find(&self, path: &str) -> Option<(&Archive, usize)> {
        self.archives().find_map(|(archive, own)| {
            archive.find(path).filter(|&index| Some(index) != own).map(|index| (archive, index))
        })
    }

    /// Each container, with the entry that is no companion.
    fn archives(&self) -> impl Iterator<Item = (&Archive, Option<usize>)> {
        let given = self.given.iter().map(|archive| (archive, None));
        given.chain(self.around.iter().map(|(archive, own)| (&**archive, Some(*own))))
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

    fn nearby(&self, patterns: &[String], limit: usize) -> Vec<String> {
        let mut paths = Vec::new();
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
