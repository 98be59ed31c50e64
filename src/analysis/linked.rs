//! What the host does for a decoder whose names are a linker's: it finds unstripped copies for it, and
//! demangles and groups the names that come back.

use super::archive::Archive;
use super::claim::{self, Reader};
use super::host_formats::Task;
use super::locate;
use super::reading::Reading;
use super::request::Request;
use super::scope::Scope;
use crate::disk::{INTO, shown};
use crate::model::{Model, Problem, Report, Status, Want};
use crate::names::symbols::{Grouping, name_symbols, symbols_of};
use crate::sandbox::{Fault, Format, Input, Options, Role, Trait};
use std::path::Path;
use std::sync::Arc;

/// The unstripped copies that the user gave. Only such a decoder has them as companions, since
/// others would take them for what `--with` gave.
pub struct Copies {
    scope: Arc<Scope>,
    /// The path of the one copy, or what the paths of all start with, which ends in a slash.
    path: String,
}

impl Copies {
    /// Opens one copy, or a folder or an archive of them.
    pub fn open(session: &Arc<Reading>, path: &Path) -> Result<Self, Fault> {
        let name = shown(path).replace(std::path::MAIN_SEPARATOR, "/");
        let (archive, path) = if path.is_dir() {
            let start = format!("{}/", name.trim_end_matches('/'));
            (Archive::folder(session, path, start.clone())?, start)
        } else {
            let file = locate::file(session, path, &Scope::new(session, Vec::new()))?;
            let peeled = claim::peel(session, file)?;
            match peeled.reader {
                Some(Reader::Guest(format))
                    if format.role == Role::Archive && !format.has(Trait::Slices) =>
                {
                    let start = format!("{name}{INTO}");
                    (Archive::packed(session, &format, &peeled.input, start.clone())?, start)
                }
                _ => (Archive::single(name.clone(), peeled.input.source), name),
            }
        };
        Ok(Copies { scope: Scope::new(session, vec![archive]), path })
    }

    /// Fails an input in which no file took its names from a copy, and warns of copies that were not read.
    pub fn check_used(&self, report: &mut Report) {
        report.problems.extend(self.scope.unread());
        let used = report.facts.0.values().find_map(|facts| facts.count("named_by_copy"));
        if used.is_none() && report.status.is_described() {
            let path = self.path.trim_end_matches(INTO);
            report.status = Status::Partial;
            report.problems.push(Problem::error(format!(
                "{path} has no symbols for it: they must be of the same build of a native file"
            )));
        }
    }
}

/// One file that is to be described.
pub struct Linked<'a> {
    pub session: &'a Reading,
    pub request: &'a Request,
    pub copies: Option<&'a Copies>,
    /// Its path, with those of the containers around it.
    pub path: String,
    /// How many entries of the input are read at once.
    pub threads: usize,
}

impl Linked<'_> {
    pub fn describe(
        &self,
        format: &Format,
        input: &Input,
        options: &Options,
    ) -> Result<Model, Fault> {
        let (Request { want, wasm, .. }, mut options) = (self.request, options.clone());
        // Ranges also find identical functions, and the engine's among those of a Unity build.
        options.push(("ranges".into(), "true".into()));
        let mut input = input.clone();
        if let Some(Copies { scope, path }) = self.copies {
            input = scope.attach(input);
            options.push(("symbols".into(), path.clone()));
            // A slice is named after its processor, and its copy after the fat file around it.
            let around = self.path.rsplit_once(INTO).filter(|(_, own)| !own.contains(['/', '.']));
            let name = around.and_then(|(path, _)| path.rsplit(std::path::is_separator).next());
            options.extend(name.map(|name| ("container".into(), name.into())));
        }
        let mut model = self.session.decode(format, &input, *want, &options)?;
        let grouping = match want {
            _ if wasm.generics => Grouping::Generics,
            Want::Owners => Grouping::Owners,
            _ => Grouping::Sections,
        };
        let spellings = self.demangled(&model)?;
        name_symbols(&mut model, spellings.split('\0'), grouping);
        Ok(model)
    }

    /// A demangler cannot be interrupted, so it runs in a helper.
    fn demangled(&self, model: &Model) -> Result<String, Fault> {
        let mut symbols = Vec::new();
        for symbol in symbols_of(model) {
            symbols.extend(if symbol.contains('\0') { "" } else { symbol }.as_bytes());
            symbols.push(0);
        }
        if symbols.is_empty() || self.request.by_source {
            return Ok(String::new());
        }
        let (helpers, account) = (&self.session.sandbox.helpers, &self.session.account);
        let answer = helpers.ask(&Task::Demangle, &symbols.into(), account, self.threads)?;
        Ok(answer.text.unwrap_or_default())
    }
}
