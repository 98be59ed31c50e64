//! From a path to bytes: a file, a folder, a stream, or an entry such as `app.war!/WEB-INF/lib/a.jar!/A.class`.

use super::archive::Archive;
use super::claim::{self, Reader};
use super::pieces;
use super::reading::Reading;
use super::scope::Scope;
use crate::disk::{INTO, shown, splits};
use crate::model::Problem;
use crate::sandbox::{Fault, Input, Role, Source, Spool};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub enum Located {
    File(Input, Arc<Scope>),
    Folder(Archive, Arc<Scope>),
}

/// Opens a path that the user named. Unlike a file that a walk met, it may be a folder or a pipe.
pub fn named(session: &Arc<Reading>, path: &Path, with: &[PathBuf]) -> Result<Located, Fault> {
    whole_or(named_in, session, path, scope(session, with)?)
}

/// The first piece of a file stands for all of it. Any other path goes to `open`.
fn whole_or(
    open: impl Fn(&Arc<Reading>, &Path, Arc<Scope>) -> Result<Located, Fault>,
    session: &Arc<Reading>,
    path: &Path,
    scope: Arc<Scope>,
) -> Result<Located, Fault> {
    match pieces::join_beside(session, path)? {
        Some(whole) => Ok(Located::File(whole, scope)),
        None => open(session, path, scope),
    }
}

fn named_in(session: &Arc<Reading>, path: &Path, scope: Arc<Scope>) -> Result<Located, Fault> {
    let is_stdin = path == Path::new("-");
    match path.metadata() {
        _ if is_stdin => {}
        Ok(metadata) if metadata.is_dir() => {
            return Ok(Located::Folder(Archive::folder(session, path, String::new())?, scope));
        }
        Ok(metadata) if !metadata.is_file() => {}
        _ => return regular(session, path, scope),
    }
    let (account, mut streams) = (&session.account, session.streams.lock().unwrap());
    let source = match streams.get(path) {
        Some(source) => source.clone(),
        // The wait for a slow writer is not the input's time.
        None if is_stdin => account.excuse(|| Spool::new(account).fill(io::stdin().lock()))?,
        None => account.excuse(|| Spool::new(account).fill(File::open(path)?))?,
    };
    streams.insert(path.into(), source.clone());
    Ok(Located::File(Input::alone("", source), scope))
}

/// Opens a path of a batch: a regular file or an entry of one. A pipe is refused, since it could stall the batch.
pub fn listed(session: &Arc<Reading>, path: &Path, with: &[PathBuf]) -> Result<Located, Fault> {
    whole_or(regular, session, path, scope(session, with)?)
}

/// As [`named`], but refuses a folder and attaches the companions.
pub fn file(session: &Arc<Reading>, path: &Path, scope: &Arc<Scope>) -> Result<Input, Fault> {
    match named_in(session, path, scope.clone())? {
        Located::File(input, scope) => Ok(scope.attach(input)),
        Located::Folder(..) => {
            Err(Fault::Invalid(Problem::error("it is a folder, and a file is needed")))
        }
    }
}

/// The companions that `--with` gave.
pub fn scope(session: &Arc<Reading>, with: &[PathBuf]) -> Result<Arc<Scope>, Fault> {
    let open = |path: &PathBuf| {
        let name = shown(path).replace(std::path::MAIN_SEPARATOR, "/");
        let opened = match path.is_dir() {
            true => Archive::folder(session, path, format!("{}/", name.trim_end_matches('/'))),
            false => file(session, path, &Scope::new(session, Vec::new()))
                .map(|input| Archive::single(name.clone(), input.source)),
        };
        opened.map_err(|fault| match fault {
            Fault::Invalid(problem) => {
                Fault::Invalid(Problem::error(format!("the companion {name}: {problem}")))
            }
            fault => fault,
        })
    };
    Ok(Scope::new(session, with.iter().map(open).collect::<Result<_, _>>()?))
}

fn regular(session: &Arc<Reading>, path: &Path, scope: Arc<Scope>) -> Result<Located, Fault> {
    let text = shown(path);
    let error = match Source::open(path) {
        Ok(source) => return Ok(Located::File(Input::alone(&text, source), scope)),
        Err(error) => error,
    };
    let (outer, inner) =
        splits(&text).find(|(outer, _)| Path::new(outer).is_file()).ok_or(error)?;
    descend(session, Input::alone(outer, Source::open(Path::new(outer))?), inner, scope)
}

fn descend(
    session: &Arc<Reading>,
    input: Input,
    path: &str,
    scope: Arc<Scope>,
) -> Result<Located, Fault> {
    let name = input.name.clone();
    let peeled = claim::peel(session, input)?;
    let archive = match peeled.reader {
        Some(Reader::Guest(format)) if format.role == Role::Archive => {
            // The prefix keeps these companions apart from the entries of the input, should it be an archive.
            Arc::new(Archive::packed(session, &format, &peeled.input, format!("{name}{INTO}"))?)
        }
        _ => return Err(Fault::Invalid(Problem::error(format!("{name} is not an archive")))),
    };
    let mut ways =
        [(path, None)].into_iter().chain(splits(path).map(|(entry, rest)| (entry, Some(rest))));
    // `tar` lists `./a`, and some Windows tools store `a\b`.
    let find = |entry: &str| {
        let entry = entry.strip_prefix("./").unwrap_or(entry);
        archive.entries.iter().rposition(|stored| stored.path.replace('\\', "/") == entry)
    };
    let found = ways.find_map(|(entry, rest)| {
        Some((archive.find(&format!("{name}{INTO}{entry}")).or_else(|| find(entry))?, rest))
    });
    let Some((index, rest)) = found else {
        let folder = format!("{}/", path.trim_end_matches('/'));
        // `tar` may list `./a/b`, and `a.zip!/` is the folder of all entries.
        let folder = folder.trim_start_matches("./").trim_start_matches('/');
        let has =
            |start: &String| archive.entries.iter().any(|entry| entry.path.starts_with(start));
        let start = [folder.into(), format!("./{folder}")].into_iter().find(has);
        return match start.zip(Arc::into_inner(archive)) {
            Some((start, archive)) => Ok(Located::Folder(archive.into_folder(&start), scope)),
            None => Err(Fault::Invalid(Problem::error(format!("{name} has no entry {path}")))),
        };
    };
    let (entry, scope) = (archive.open(session, index)?, scope.enter(&archive, index));
    match rest {
        Some(rest) => descend(session, entry, rest, scope),
        None => Ok(Located::File(entry, scope)),
    }
}
