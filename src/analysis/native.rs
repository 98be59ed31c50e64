//! The host's share of reading a native file: it finds unstripped copies for the decoder, and
//! demangles and groups the names that come back.

use super::archive::Archive;
use super::claim::{self, Reader};
use super::locate;
use super::reading::Reading;
use super::request::Request;
use super::scope::Scope;
use crate::disk::{INTO, shown};
use crate::model::{Model, Problem, Report, Status};
use crate::sandbox::{Fault, Format, Input, Options, Role, isolate};
use crate::wasm;
use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

pub const DECODER: &str = "native";
const FAT: &str = "mach-o-fat";

/// Whether a file that starts so may be an unstripped copy of a native file, or a zip of such copies.
pub fn may_be_unstripped(head: &[u8]) -> bool {
    matches!(
        head,
        [0x7f, b'E', b'L', b'F', ..]
            | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
            | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..]
            | [0xca, 0xfe, 0xba, 0xbe | 0xbf, ..]
            | [b'M', b'Z', ..]
            | [b'P', b'K', 3, 4, ..]
    )
}

/// The unstripped copies that the user gave. Only the native decoder has them as companions, since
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
                    if format.role == Role::Archive && format.name != FAT =>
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
        let used = report.facts.0.get(DECODER).and_then(|facts| facts.count("named_by_copy"));
        if used.is_none() && report.status.is_described() {
            let path = self.path.trim_end_matches(INTO);
            report.status = Status::Partial;
            report.problems.push(Problem::error(format!(
                "{path} has no symbols for it: they must be of the same build of a native file"
            )));
        }
    }
}

/// One native file that is to be described.
pub struct Native<'a> {
    pub session: &'a Reading,
    pub request: &'a Request,
    pub copies: Option<&'a Copies>,
    /// Its path, with those of the containers around it.
    pub path: String,
    /// How many entries of the input are read at once.
    pub threads: usize,
}

impl Native<'_> {
    pub fn describe(
        &self,
        format: &Format,
        input: &Input,
        options: &Options,
    ) -> Result<Model, Fault> {
        let (Request { want, wasm, by_source, .. }, mut options) = (self.request, options.clone());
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
        let model = self.session.decode(format, &input, *want, &options)?;
        if self.request.plan.is_flat {
            return Ok(model);
        }
        let has_symbols = model.nodes.iter().any(|node| !node.children.is_empty())
            || model.items.iter().any(|item| item.kind != "section");
        match has_symbols && !by_source {
            true => self.name_in_child(model, &input),
            false => Ok(wasm::name_symbols(model, *want, wasm.generics)),
        }
    }

    /// A demangler cannot be interrupted, so it runs where the limits can end it.
    fn name_in_child(&self, model: Model, input: &Input) -> Result<Model, Fault> {
        let (want, generics) = (self.request.want, self.request.wasm.generics);
        // A child takes its own copy, so the model is still there if a second one has to try.
        let model = Cell::new(model);
        let name = |_: &[u8]| Ok(wasm::name_symbols(model.take(), want, generics));
        let nothing = input.source.window(0, 0).unwrap_or_else(|| input.source.clone());
        isolate::in_child(&nothing, &self.session.account, self.threads, &name)
    }
}
