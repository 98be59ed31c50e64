//! What a command can ask for: an analysis of an input, its bytes, or an edit of it.

use super::claim::{self, Detected, Peeled, Reader};
use super::cores::Cores;
use super::effects::effects;
use super::host_formats::HostFormat;
use super::lanes::{Chunk, Lane};
use super::linked::Copies;
use super::locate::{self, Located};
use super::opened::{self, Opened};
use super::reading::{Reading, Streams};
use super::request::{Analysis, Ask, Request};
use super::walk::Walk;
use crate::disk::{self, Links, shown};
use crate::model::{Items, Model, Problem, Report, Status};
use crate::sandbox::{Fault, Input, Limits, MAX_THREADS, Role, Sandbox, Session, Source, system};
use crate::{text, wasm};
use anyhow::{Context, Result, anyhow, bail};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Any further inputs of an edit wait in memory, since a process may have as few as 256 files open.
const MAX_OPEN_FILES: usize = 16;

/// Takes each chunk, and says whether more are wanted. Without it, the items are kept for the analysis.
type Out<'a> = Option<&'a (dyn Fn(Chunk) -> bool + Sync)>;

pub struct Analyzer {
    host: &'static [HostFormat],
    sandbox: Arc<Sandbox>,
    limits: Limits,
    links: Links,
    streams: Streams,
    pub(super) cores: Cores,
}

impl Analyzer {
    /// An analyzer with one thread, which reads the `host` formats itself and all others in the sandbox.
    pub fn new(
        host: &'static [HostFormat],
        plugins: &[PathBuf],
        limits: Limits,
        links: Links,
    ) -> Result<Self> {
        let sandbox = Arc::new(Sandbox::new(plugins, limits)?);
        Ok(Analyzer {
            host,
            sandbox,
            limits,
            links,
            streams: Streams::default(),
            cores: Cores::new(1),
        })
    }

    /// The same with this many threads, or one for each core.
    pub fn with_threads(&self, threads: Option<NonZeroUsize>) -> Self {
        let threads = threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, |threads| threads.get().min(MAX_THREADS).min(system::max_threads()));
        Analyzer {
            sandbox: self.sandbox.clone(),
            streams: Streams::default(),
            cores: Cores::new(threads),
            ..*self
        }
    }

    pub(super) fn session(&self) -> Arc<Reading> {
        let guests = Session::new(&self.sandbox, self.limits);
        Arc::new(Reading::new(self.host, self.links, self.streams.clone(), guests))
    }

    /// Analyses a file, a folder as one container, an entry such as `app.jar!/A.class`, or `-`.
    pub fn analyze(&self, path: &Path, request: &Request) -> Analysis {
        self.analyze_into(path, request, None)
    }

    pub(super) fn analyze_into(&self, path: &Path, request: &Request, out: Out) -> Analysis {
        request.with.iter().for_each(|path| disk::spare(path));
        let mut analysis = self.analyze_with(path, request, out, |session| {
            locate::named(session, path, &request.with)
        });
        if analysis.report.status == Status::Unknown && analysis.report.problems.is_empty() {
            analysis
                .report
                .problems
                .push(Problem::warning("no decoder knows its format; `hints plugins` lists them"));
        }
        analysis
    }

    pub(super) fn analyze_with(
        &self,
        path: &Path,
        request: &Request,
        out: Out,
        locate: impl FnOnce(&Arc<Reading>) -> Result<Located, Fault>,
    ) -> Analysis {
        let _busy = self.cores.occupy();
        let session = self.session();
        let mut report = Report::new(shown(path), 0);
        let kept = Mutex::new(Items::default());
        let out = Lane::Out(&|chunk| match (chunk, out) {
            (Chunk::References(file, depth), _) => {
                if let Some(Ask::Graph(linker)) = &request.references {
                    linker.lock().unwrap().add(file, depth);
                }
            }
            // A pager may keep the writer waiting for as long as its reader likes.
            (chunk, Some(out)) => {
                if !session.account.excuse(|| out(chunk)) {
                    session.account.exceed_system("its output was closed");
                }
            }
            (chunk, None) => kept.lock().unwrap().append(chunk.into_items().unwrap_or_default()),
        });
        let walked = locate(&session).and_then(|located| {
            let copies = request.unstripped.as_deref().map(|path| Copies::open(&session, path));
            let (copies, cores, root) = (copies.transpose()?, &self.cores, &shown(path));
            let mut analysis =
                Walk { session: &session, request, copies: copies.as_ref(), cores, root, out }
                    .run(located, &mut report)?;
            copies.inspect(|copies| copies.check_used(&mut analysis.report));
            effects().note(&analysis.report);
            Ok(Analysis { items: std::mem::take(&mut kept.lock().unwrap()), ..analysis })
        });
        walked.unwrap_or_else(|fault| {
            let (status, problem) = fault.explain();
            Report { status, problems: vec![problem], ..report }.into()
        })
    }

    /// The whole of a file, of an entry such as `app.zip!/a.wasm` or of `-`, without its compression.
    pub fn open(&self, path: &Path) -> Result<Opened> {
        self.open_with(path, claim::peel_for_host)
    }

    /// Whether it is a file that a decoder or an archive's reader in the sandbox takes as it is.
    pub fn is_for_sandbox(&self, path: &Path) -> bool {
        // Opening a pipe would take its bytes from the reader that it is for.
        let source = path.is_file().then(|| Source::open(path).ok()).flatten();
        let is_binary = |source: &Source| {
            source.read(0, wasm::HEAD_BYTES as u64).is_ok_and(|it| text::decode_head(&it).is_none())
        };
        source.filter(is_binary).is_some_and(|source| {
            let detected = claim::by_bytes(&self.session(), &Input::alone(&shown(path), source));
            matches!(detected, Ok(Detected::Claimed(Reader::Guest(it), _)) if it.role != Role::Compression)
        })
    }

    /// The same bytes as they are, whatever they look like.
    pub fn open_raw(&self, path: &Path) -> Result<Opened> {
        self.open_with(path, |_, input| Ok(Peeled { input, reader: None, compression: None }))
    }

    fn open_with(
        &self,
        path: &Path,
        peel: fn(&Reading, Input) -> Result<Peeled, Fault>,
    ) -> Result<Opened> {
        disk::spare(path);
        if disk::file_path(Some(path)).is_some() && !shown(path).contains(disk::INTO) {
            path.metadata().with_context(|| format!("cannot read {}", shown(path)))?;
        }
        let session = self.session();
        let open = || -> Result<Opened, Fault> {
            let Peeled { input, reader, compression } =
                peel(&session, locate::file(&session, path, &locate::scope(&session, &[])?)?)?;
            let format = match reader {
                Some(Reader::Host(format)) => Some(format.name),
                _ => None,
            };
            Opened::new(path, input.source, format, compression, &session.account)
        };
        open().map_err(|fault| anyhow!(fault.explain().1).context(opened::name(path)))
    }

    /// Has the decoder of the first input make a new file from all of them, and gives that with its
    /// report and the compression that was taken off the first.
    pub fn edit(
        &self,
        operation: &str,
        paths: &[PathBuf],
        request: &Request,
    ) -> Result<(Source, Model, Option<String>)> {
        let session = self.session();
        let first = paths.first().context("there is no file to edit")?;
        let scope =
            locate::scope(&session, &request.with).map_err(|fault| failure(first, fault))?;
        let mut inputs = Vec::new();
        let (mut editor, mut compression) = (None, None);
        for path in paths {
            let peeled =
                locate::file(&session, path, &scope).and_then(|input| claim::peel(&session, input));
            let peeled = peeled.map_err(|fault| failure(path, fault))?;
            match (peeled.reader, &editor) {
                (Some(Reader::Guest(format)), None) if format.edits() => editor = Some(format),
                (Some(Reader::Guest(format)), Some(editor)) if Arc::ptr_eq(&format, editor) => {}
                (_, None) => {
                    let cause =
                        claim::mistake(&peeled.input).map_err(|fault| failure(path, fault))?;
                    let cause =
                        cause.unwrap_or(format!("no decoder can {operation} this kind of file"));
                    bail!("{}: {cause}", shown(path))
                }
                (_, Some(editor)) => {
                    bail!("{}: it is not a {} file, as the first is", shown(path), editor.name)
                }
            }
            compression = compression.or(peeled.compression.filter(|_| inputs.is_empty()));
            let mut input = peeled.input;
            if inputs.len() >= MAX_OPEN_FILES {
                let source = input.source.into_memory(&session.account);
                input.source = source.map_err(|fault| failure(path, fault))?;
            }
            inputs.push(input);
        }
        let editor = editor.context("there is no file to edit")?;
        let edited = session.edit(&editor, operation, inputs, &request.options);
        let (bytes, mut report) = edited.map_err(|fault| failure(first, fault))?;
        report.problems.extend(scope.unread());
        Ok((bytes, report, compression))
    }
}

fn failure(path: &Path, fault: Fault) -> anyhow::Error {
    anyhow!(fault.explain().1).context(shown(path))
}
