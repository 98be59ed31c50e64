//! A container whose entries are listed: an archive, or a folder.
//!
//! A stored entry is a window on its archive, and is not copied. A packed entry is unpacked only if
//! something reads it, and then whole, because decoders seek.

use super::cores::Cores;
use super::name_index::NameIndex;
use super::pieces::Pieces;
use super::reading::Reading;
use crate::disk::{Files, Obstacle, name_in};
use crate::model::Problem;
use crate::sandbox::{Entry, Exceeded, Fault, Format, Input, Session, Source, Spool};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// An archive is verified in one share for each so many bytes, and threads take the shares.
const SHARE_BYTES: u64 = 4 << 20;
const MAX_SHARES: u64 = 16;

enum Origin {
    Packed(Arc<Format>, Input),
    /// A folder in an archive. The names of its entries lack this start of their paths.
    Inside(Arc<Format>, Input, String),
    /// The path of each entry.
    Folder(Vec<PathBuf>),
    /// One file that is open already.
    Single(Source),
}

pub struct Archive {
    /// What comes before the path of an entry to make it whole: `lib/a.jar!/`, or nothing in the outermost.
    prefix: String,
    origin: Origin,
    /// Its own, and then one for each file that it has in pieces.
    pub entries: Vec<Entry>,
    pub pieces: Box<Pieces>,
    /// What is wrong with the list.
    pub problems: Vec<Problem>,
    names: OnceLock<NameIndex>,
}

impl Archive {
    fn new(
        prefix: String,
        origin: Origin,
        mut entries: Vec<Entry>,
        problems: Vec<Problem>,
    ) -> Self {
        let pieces = Box::new(Pieces::join(&mut entries));
        Archive { prefix, origin, entries, pieces, problems, names: OnceLock::new() }
    }

    pub fn packed(
        session: &Session,
        format: &Arc<Format>,
        input: &Input,
        prefix: String,
    ) -> Result<Self, Fault> {
        // A container is not given the files around it, since its entries depend on its own bytes alone.
        let input = Input { companions: None, ..input.clone() };
        let (entries, problems) = session.entries(format, &input)?;
        Ok(Archive::new(prefix, Origin::Packed(format.clone(), input), entries, problems))
    }

    /// The regular files under a folder, and those behind the links that may be followed.
    pub fn folder(session: &Reading, folder: &Path, prefix: String) -> Result<Self, Fault> {
        let (mut paths, mut entries, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for (path, listed) in Files::under(folder, session.links)? {
            session.account.spend_entries(1)?;
            let name = name_in(folder, &path);
            let problem = match listed.map(|()| path.metadata()) {
                Ok(Ok(metadata)) if metadata.is_file() => {
                    entries.push(whole(name, metadata.len()));
                    paths.push(path);
                    continue;
                }
                // Its files are counted under their own names.
                Err(Obstacle::Alias) => continue,
                Err(cause) if cause.hides_files() => {
                    Problem::error(format!("it is left out: {cause}"))
                }
                Err(cause) => Problem::warning(format!("it is left out: {cause}")),
                Ok(Err(error)) => Problem::error(format!("it is left out: {error}")),
                Ok(Ok(_)) => Problem::warning("it is left out: it is not a regular file"),
            };
            problems.push(Problem { entry: Some(name), ..problem });
        }
        Ok(Archive::new(prefix, Origin::Folder(paths), entries, problems))
    }

    pub fn single(path: String, source: Source) -> Self {
        let entries = vec![whole(path, source.size())];
        Archive::new(String::new(), Origin::Single(source), entries, Vec::new())
    }

    /// The entries under one of its folders, as a folder of their own. `start` ends in a slash.
    pub fn into_folder(mut self, start: &str) -> Self {
        self.entries.truncate(self.pieces.own_entries());
        self.entries.retain_mut(|entry| {
            let is_inside = entry.path.starts_with(start);
            entry.path.drain(..if is_inside { start.len() } else { 0 });
            is_inside
        });
        if let Origin::Packed(format, input) = self.origin {
            self.origin = Origin::Inside(format, input, start.into());
        }
        Archive::new(String::new(), self.origin, self.entries, self.problems)
    }

    fn own_entries(&self) -> &[Entry] {
        &self.entries[..self.pieces.own_entries()]
    }

    pub fn is_piece(&self, index: usize) -> bool {
        self.pieces.contains(index)
    }

    /// Whether an entry stands for content that is not in the archive, as a link that leads out does.
    pub fn is_elsewhere(&self, index: usize) -> bool {
        matches!(self.entries[index], Entry { stored: 0, size: None, packing: 0, .. })
    }

    /// Its own bytes, if it is one file in which no entry is packed.
    pub fn plain_source(&self) -> Option<&Source> {
        let Origin::Packed(_, input) = &self.origin else { return None };
        self.own_entries().iter().all(|entry| entry.packing == 0).then_some(&input.source)
    }

    /// Whether its entries are files of their own, and not parts of one.
    pub fn is_folder(&self) -> bool {
        !matches!(self.origin, Origin::Packed(..))
    }

    /// Whether an entry may be an object file or a program, which outside Windows has no ending to tell.
    pub fn may_be_program(&self, index: usize) -> bool {
        let entry = &self.entries[index];
        let name = entry.path.rsplit('/').next().unwrap_or_default();
        // What follows the ending of `libz.so.1.3` is a version.
        let is_versioned =
            name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()).ends_with(".so");
        let has_ending =
            name.contains('.') && !is_versioned && !name.ends_with(".o") && !name.ends_with(".obj");
        match &self.origin {
            #[cfg(unix)]
            Origin::Folder(paths) if has_ending => {
                use std::os::unix::fs::PermissionsExt;
                let file = paths.get(index).and_then(|path| path.metadata().ok());
                file.is_some_and(|file| file.permissions().mode() & 0o111 != 0)
            }
            _ => !has_ending,
        }
    }

    /// For a folder of companions, a warning of each part that could not be read. The input may not need it.
    pub fn unread_companions(&self) -> impl Iterator<Item = Problem> {
        self.problems.iter().filter(|problem| problem.is_error()).map(|problem| {
            let entry = problem.entry.as_deref().unwrap_or_default();
            Problem::warning(format!("the companion {}{entry}: {}", self.prefix, problem.message))
        })
    }

    pub fn is_single(&self) -> bool {
        matches!(self.origin, Origin::Single(_))
    }

    /// The bytes that it takes itself.
    pub fn size(&self) -> u64 {
        match &self.origin {
            Origin::Packed(_, input) => input.source.size(),
            _ => self.own_entries().iter().map(|entry| entry.stored).sum(),
        }
    }

    /// What a size tree calls the bytes that are in no entry. A format may have its own name for them.
    pub fn rest(&self, session: &Session) -> Result<String, Exceeded> {
        if self.problems.iter().any(Problem::is_error) {
            return Ok("(headers and unread entries)".into());
        }
        if let Origin::Packed(format, input) = &self.origin
            && format.renders()
        {
            match session.render(format, input, "rest", &Vec::new()) {
                Ok(Some((name, _))) if !name.is_empty() => return Ok(name),
                Err(Fault::Limit(exceeded)) => return Err(exceeded),
                // A plugin need not expect this question about an archive.
                _ => {}
            }
        }
        Ok("(archive headers)".into())
    }

    /// What is wrong with the checksums of all its entries, or of `only` that one.
    pub fn verify(
        &self,
        session: &Session,
        cores: &Cores,
        only: Option<usize>,
    ) -> Result<Vec<Problem>, Fault> {
        let (format, input, start) = match &self.origin {
            Origin::Packed(format, input) => (format, input, ""),
            Origin::Inside(format, input, start) => (format, input, &**start),
            Origin::Folder(_) | Origin::Single(_) => return Ok(Vec::new()),
        };
        if !session.is_builtin(format) {
            return Ok(Vec::new());
        }
        let path = [start, only.map_or("", |index| &self.entries[index].path)].concat();
        let shares =
            if only.is_some() { 1 } else { (self.size() / SHARE_BYTES).clamp(1, MAX_SHARES) };
        let verify = |share: usize| {
            let mut options =
                vec![("share".into(), share.to_string()), ("shares".into(), shares.to_string())];
            options.extend((!path.is_empty()).then(|| ("only".into(), path.clone())));
            session.render(format, input, "verify", &options)
        };
        let mut problems = Vec::new();
        for verified in cores.map(shares as usize, verify) {
            problems.extend(verified?.into_iter().flat_map(|(_, problems)| problems));
        }
        problems.sort_by_key(|problem| problem.offset);
        Ok(problems)
    }

    /// The path of an entry inside the input that the user named.
    pub fn path(&self, index: usize) -> String {
        [&*self.prefix, &self.entries[index].path].concat()
    }

    /// The entry that [`Self::path`] calls `path`. If several have that path, it is the last, as for the JDK.
    pub fn find(&self, path: &str) -> Option<usize> {
        let path = path.strip_prefix(&self.prefix)?;
        self.entries.iter().rposition(|entry| entry.path == path)
    }

    /// The index of the entries by name, which is built when a decoder first asks for a companion.
    pub fn names(&self) -> &NameIndex {
        self.names.get_or_init(|| NameIndex::of(&self.entries))
    }

    /// An entry, without companions.
    pub fn open(&self, session: &Session, index: usize) -> Result<Input, Fault> {
        let source = match self.pieces.of(index) {
            [] => self.source(session, index, Session::unpack)?,
            pieces => {
                let mut whole = Spool::new(&session.account);
                for &piece in pieces {
                    whole.append(&self.source(session, piece, Session::unpack)?)?;
                }
                whole.finish()
            }
        };
        Ok(Input::alone(&self.entries[index].path, source))
    }

    /// The same, but only enough of it to tell what it may be.
    pub fn head(&self, session: &Session, index: usize) -> Result<Input, Fault> {
        let first = self.pieces.of(index).first().copied().unwrap_or(index);
        let source = self.source(session, first, Session::unpack_head)?;
        Ok(Input::alone(&self.entries[index].path, source))
    }

    fn source(&self, session: &Session, index: usize, unpack: Unpack) -> Result<Source, Fault> {
        let entry = &self.entries[index];
        let unpack = |format, input, entry: &Entry| match unpack(session, format, input, entry)? {
            (_, Some(problem)) => Err(Fault::Invalid(problem)),
            (source, None) => Ok(source),
        };
        match &self.origin {
            _ if self.is_elsewhere(index) => {
                Err(Fault::Invalid(Problem::error("it is a link that leads out of its archive")))
            }
            Origin::Single(source) => Ok(source.clone()),
            Origin::Folder(paths) => Ok(Source::open(&paths[index])?),
            Origin::Packed(format, input) => unpack(format, input, entry),
            Origin::Inside(format, input, start) => {
                unpack(format, input, &Entry { path: format!("{start}{}", entry.path), ..*entry })
            }
        }
    }
}

type Unpack = fn(&Session, &Format, &Input, &Entry) -> Result<(Source, Option<Problem>), Fault>;

fn whole(path: String, size: u64) -> Entry {
    Entry { path, offset: 0, stored: size, size: Some(size), packing: 0 }
}
