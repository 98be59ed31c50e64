//! The server's side of `recorder.js`: it instruments modules, and collects what the pages note.

use super::progress::{Progress, Step};
use crate::optimize::counters::{self, Instrumented};
use crate::optimize::profile::evidence::{BlobScript, Use};
use crate::optimize::profile::site::{Fetcher, Thread, digest};
use crate::optimize::site::{describe_blob, with_head};
use crate::optimize::{HOOKS, Profile};
use crate::run::browser::guard;
use crate::run::browser::watch::Watch;
use crate::run::server::Purpose;
use crate::run::{partly_counted, script};
use crate::wasm::Binary;
use anyhow::{Context, Result};
use hyper::body::Bytes;
use serde::Deserialize;
use serde_json::json;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

/// How long to wait for the next instance's counts, once the recording is over.
const COUNTS_PATIENCE: Duration = Duration::from_secs(5);
/// By then each thread that is neither gone nor busy has heard that it is to say what it keeps.
const HEARING_TIME: Duration = Duration::from_secs(3);
/// A site's scripts may declare these names for things of their own.
const OWN_GLOBALS: &str = "const { Headers, Map, Set, performance } = globalThis;";

/// What `recorder.js` notes. The `script` of a thread is still the path of its URL.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Note {
    /// A worker is about to start.
    Worker {
        url: String,
        module: bool,
    },
    Request {
        url: String,
        by: Fetcher,
        thread: Thread,
    },
    /// A worker is about to start from a Blob that the page has made of strings.
    Blob {
        url: String,
        text: String,
        page: String,
    },
    Use(Box<Followed>),
    Compile(Compiled),
    Instance {
        id: String,
        name: String,
        thread: Thread,
        posted: bool,
    },
    Counts {
        id: String,
        profile: String,
        last: bool,
    },
}

#[derive(Deserialize)]
pub struct Compiled {
    pub sha256: String,
    pub api: String,
    pub thread: Thread,
    /// Why the browser refused the instrumented module, though it took the original.
    pub refusal: Option<String>,
}

/// A [`Use`] as `evidence.js` tells it, with URLs for files.
#[derive(Deserialize)]
pub struct Followed {
    id: String,
    /// The path and the query that were asked for.
    pub url: String,
    /// The address of the thread.
    pub location: String,
    /// The scripts that were on the stack at each of these steps, the innermost first.
    pub fetched_in: Vec<String>,
    pub compiled_in: Vec<String>,
    #[serde(default)]
    is_collecting: bool,
    /// The number of its visit.
    #[serde(skip)]
    pub visit: u32,
    #[serde(flatten)]
    pub seen: Use,
}

pub struct Instance {
    /// Of the export of its counters, which tells the module's code.
    pub name: String,
    pub thread: Thread,
    /// Whether another thread compiled its module.
    pub posted: bool,
    /// Whether it was made after the result.
    pub is_late: bool,
    /// Whether its visit is still going on.
    is_current: bool,
    pub profile: Option<Profile>,
    /// Whether the counts reach to the end of the visit.
    pub is_complete: bool,
}

/// A module that a page was about to compile.
pub struct Offered {
    pub sha256: String,
    pub bytes: Bytes,
    /// The error says why it is left as it is.
    pub instrumented: OnceLock<Result<Instrumented, String>>,
}

#[derive(Default)]
pub struct Collected {
    /// In the order in which they were first offered.
    pub modules: Vec<Arc<Offered>>,
    pub compiles: Vec<Compiled>,
    pub instances: BTreeMap<String, Instance>,
    /// Who first asked for each URL, if a script did.
    pub requests: HashMap<String, (Fetcher, Thread)>,
    pub uses: BTreeMap<String, Followed>,
    /// By the address of the worker, with the address of the page that made it.
    pub blobs: HashMap<String, (BlobScript, String)>,
    /// For the URL of each worker's script, whether it is a module.
    workers: HashMap<String, bool>,
    /// The uses whose threads were gone or busy when they were to say what they keep.
    silent: HashSet<String>,
    visits: u32,
}

pub struct Collector {
    pub watch: Watch,
    /// Whether pages send their counts now and then, since a person may close one at any time.
    snapshots: bool,
    collected: Mutex<Collected>,
    pub progress: Progress,
    is_guarded: AtomicBool,
    /// How many modules or counts are being worked on.
    working: AtomicU32,
}

impl Offered {
    /// The name of the export of its counters, if it has any.
    pub fn name(&self) -> Option<&str> {
        self.instrumented.get()?.as_ref().ok()?.config["name"].as_str()
    }

    /// What its profile leaves out.
    pub fn shortfall(&self) -> Option<String> {
        match self.instrumented.get()? {
            Ok(instrumented) => partly_counted(instrumented),
            Err(reason) => Some(format!("not recorded: {reason}")),
        }
    }
}

impl Collector {
    pub fn new(watch: Watch, snapshots: bool) -> Self {
        let (collected, progress, is_guarded, working) = Default::default();
        Collector { watch, snapshots, collected, progress, is_guarded, working }
    }

    pub fn script(&self, endpoint: &str) -> String {
        let config =
            json!({"endpoint": endpoint, "prefix": counters::NAME, "snapshots": self.snapshots});
        let shared = [OWN_GLOBALS, HOOKS, script::COUNTERS, script::HAND_OVER];
        let own = [
            include_str!("garbage.js"),
            include_str!("evidence.js"),
            include_str!("phases.js"),
            guard::SCRIPT,
            include_str!("recorder.js"),
        ];
        // By this name the recorder knows its own frames on a stack, however the browser was given it.
        script::join(&config, &[&shared[..], &own].concat())
            + &format!("//# sourceURL={endpoint}recorder.js\n")
    }

    pub fn is_busy(&self) -> bool {
        self.working.load(Ordering::SeqCst) > 0
    }

    /// Call this before each visit.
    pub fn begin(&self) {
        self.progress.set(Step::Start);
        self.is_guarded.store(false, Ordering::SeqCst);
        let mut collected = self.collected.lock().unwrap();
        collected.instances.values_mut().for_each(|it| it.is_current = false);
        collected.visits += 1;
    }

    /// Each worker learns of this before it sends anything.
    pub fn raise_guard(&self) {
        self.is_guarded.store(true, Ordering::SeqCst);
    }

    /// Drops the instances of a visit that is to be made again.
    pub fn forget_visit(&self) {
        self.collected.lock().unwrap().instances.retain(|_, it| !it.is_current);
    }

    /// Waits until the threads have said what they keep.
    pub fn await_evidence(&self, pause: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.await_threads(|_| 0, pause)
    }

    /// Tells the pages that the visit is over, and waits for their counts and for what they keep.
    pub fn finish(&self, pause: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.progress.set(Step::Over);
        let is_awaited = |it: &&Instance| it.is_current && !it.is_complete;
        self.await_threads(|all| all.instances.values().filter(is_awaited).count(), pause)
    }

    fn await_threads(
        &self,
        others: impl Fn(&Collected) -> usize,
        pause: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        let (mut awaited, mut since) = (usize::MAX, Instant::now());
        let began = Instant::now();
        let is_silent = |it: &Followed| it.seen.compiled && it.seen.kept.is_none();
        while awaited > 0 && since.elapsed() < COUNTS_PATIENCE {
            pause()?;
            let collected = self.collected.lock().unwrap();
            let uses = collected.uses.values().filter(|it| !collected.silent.contains(&it.id));
            let is_early = began.elapsed() < HEARING_TIME;
            let count = others(&collected)
                + uses.filter(|it| it.is_collecting || is_silent(it) && is_early).count();
            if count != awaited || self.is_busy() {
                (awaited, since) = (count, Instant::now());
            }
        }
        let Collected { uses, silent, .. } = &mut *self.collected.lock().unwrap();
        silent.extend(uses.values().filter(|it| is_silent(it)).map(|it| it.id.clone()));
        Ok(())
    }

    pub fn take(&self) -> Collected {
        std::mem::take(&mut self.collected.lock().unwrap())
    }

    /// Gives the digest of the module, and after it the instrumented module if there is one.
    fn instrument(&self, bytes: Bytes) -> Bytes {
        let sha256 = digest(&bytes);
        let offered = {
            let modules = &mut self.collected.lock().unwrap().modules;
            let known = modules.iter().find(|module| module.sha256 == sha256).cloned();
            // What our own input happens to run of a further module says too little about it.
            if known.is_none() && self.is_guarded.load(Ordering::SeqCst) {
                return sha256.into();
            }
            known.unwrap_or_else(|| {
                let offered = Arc::new(Offered { sha256, bytes, instrumented: OnceLock::new() });
                modules.push(offered.clone());
                offered
            })
        };
        let instrumented = offered.instrumented.get_or_init(|| {
            let result =
                Binary::parse(&offered.bytes).and_then(|binary| Instrumented::new(&binary));
            result.map_err(|problem| problem.to_string())
        });
        let module = instrumented.as_ref().map_or(&[][..], |instrumented| &instrumented.bytes);
        [offered.sha256.as_bytes(), module].concat().into()
    }

    /// Where the counters are in the module that has this export, as JSON.
    fn layout(&self, name: &[u8]) -> Bytes {
        let collected = self.collected.lock().unwrap();
        let module = collected.modules.iter().find(|it| it.name().map(str::as_bytes) == Some(name));
        let layout = module.and_then(|it| Some(&it.instrumented.get()?.as_ref().ok()?.config));
        json!(layout).to_string().into()
    }

    fn note(&self, note: Note) -> Result<()> {
        let collected = || self.collected.lock().unwrap();
        match note {
            Note::Worker { url, module } => drop(collected().workers.insert(url, module)),
            Note::Request { url, by, thread } => {
                collected().requests.entry(url).or_insert((by, thread));
            }
            Note::Blob { url, text, page } => {
                collected().blobs.extend(describe_blob(&text).map(|script| (url, (script, page))));
            }
            Note::Use(mut followed) => {
                let mut collected = collected();
                followed.seen.kept.take_if(|_| collected.silent.contains(&followed.id));
                let followed = Followed { visit: collected.visits, ..*followed };
                collected.uses.insert(followed.id.clone(), followed);
            }
            Note::Compile(compiled) => collected().compiles.push(compiled),
            // What starts after the end of the visit is no part of it.
            Note::Instance { .. } if self.progress.step() == Step::Over => {}
            Note::Instance { id, name, thread, posted } => {
                let instance = Instance {
                    name,
                    thread,
                    posted,
                    is_late: self.progress.step() > Step::Start,
                    is_current: true,
                    profile: None,
                    is_complete: false,
                };
                collected().instances.insert(id, instance);
            }
            Note::Counts { id, profile, last } => {
                let profile = Profile::parse(profile.as_bytes())?;
                if let Some(instance) = collected().instances.get_mut(&id) {
                    (instance.profile, instance.is_complete) = (Some(profile), last);
                }
            }
        }
        Ok(())
    }

    fn working<T>(&self, work: impl FnOnce() -> T) -> T {
        self.working.fetch_add(1, Ordering::SeqCst);
        let result = work();
        self.working.fetch_sub(1, Ordering::SeqCst);
        result
    }
}

impl Purpose for Collector {
    fn page_scripts(&self, endpoint: &str) -> String {
        format!(r#"<script src="{endpoint}recorder.js"></script>"#)
            + &self.watch.page_scripts(endpoint)
    }

    fn worker_script(&self, url: &str, script: &[u8], endpoint: &str) -> Option<Vec<u8>> {
        let is_module = *self.collected.lock().unwrap().workers.get(url)?;
        let recorder = format!("{endpoint}recorder.js");
        if !is_module {
            // The script is asked for again, and so keeps its line numbers and its strict mode.
            return Some(format!("importScripts({recorder:?}, location.href);").into());
        }
        Some(with_head(script, &format!("import {recorder:?};")))
    }

    fn answer(&self, name: &str, body: Bytes, endpoint: &str) -> Result<Bytes> {
        Ok(match name {
            "recorder.js" => self.script(endpoint).into(),
            "instrument" => self.working(|| self.instrument(body)),
            "layout" => self.layout(&body),
            "note" => {
                self.working(|| self.note(serde_json::from_slice(&body).context("a bad note")?))?;
                Bytes::new()
            }
            "step" => {
                let (thread, done) = serde_json::from_slice(&body)?;
                serde_json::to_vec(&self.progress.after(thread, done))?.into()
            }
            "is-guarded" => self.is_guarded.load(Ordering::SeqCst).to_string().into(),
            _ => self.watch.answer(name, body, endpoint)?,
        })
    }
}
