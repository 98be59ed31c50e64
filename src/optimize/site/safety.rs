//! Decides from the evidence whether a module may be served in parts, and where its loader must go.
//!
//! Parts are served only where the recording showed that to be safe. Anything else is a reason to
//! leave the module alone, whatever the settings are.

use super::signs::{
    Reach, captures_members, code, has, is_unitys, may_store, receiver, replaces_fetch,
    service_worker_registrar, service_worker_with, unrecorded_worker,
};
use super::{Original, digests, is_page, is_script, without_packing};
use crate::model::is_named_by_content;
use crate::optimize::profile::evidence::{BlobScript, Hazard, Kept, Use};
use crate::optimize::profile::site::{Fetcher, SiteModule, Thread, ThreadKind, digest};
use std::collections::BTreeMap;

/// Where the loader goes, so that it runs on a thread before the glue.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Carrier<'a> {
    /// The head of a script of the site. The loader then has that script's URL, policy and life in a cache.
    Script { file: &'a str, worker: Option<Worker<'a>> },
    /// A tag in this page, if none of its scripts can be changed.
    Page(&'a str),
    /// The head of a string that a page makes into a worker.
    Blob(&'a BlobScript),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worker<'a> {
    Of(&'a str),
    OfBlob,
}

impl<'a> Carrier<'a> {
    /// `None` in a page.
    pub fn worker(&self) -> Option<Worker<'a>> {
        match self {
            Carrier::Script { worker, .. } => *worker,
            Carrier::Page(_) => None,
            Carrier::Blob(_) => Some(Worker::OfBlob),
        }
    }
}

/// A request that the loader may answer.
pub struct Allowed<'a> {
    pub carrier: Carrier<'a>,
    pub query: &'a str,
    /// How many replies may have a stand-in for a body. It is `None` if the glue reads none.
    pub stand_ins: Option<u32>,
}

impl Allowed<'_> {
    /// Whether it may be answered in this page or its workers. A reply whose body is the original is safe in any
    /// page, and a stand-in only where it was seen to be.
    pub fn holds_in(&self, page: &str) -> bool {
        match self.carrier {
            Carrier::Page(recorded) => recorded == page || self.stand_ins.is_none(),
            _ => true,
        }
    }
}

/// The error is the reason to leave the module alone.
pub fn allowed<'a>(site: &Original, module: &'a SiteModule) -> Result<Vec<Allowed<'a>>, String> {
    let file = check_recording(site, module)?;
    // The recording gave the glue this file unpacked, as the loader will. Unity's is known to take it either way.
    let is_unpacked_by_unity = |seen: &Use| seen.reads_body && is_unitys(site, seen);
    if without_packing(file) != file && !module.uses.iter().all(is_unpacked_by_unity) {
        return Err(
            "a script unpacks it, and only Unity's own loader is known to do without that".into()
        );
    }
    if let Some(worker) = service_worker_with(site, file) {
        return Err(format!("the service worker {worker} gets the original by itself"));
    }
    // A visitor under a service worker gets the original, and their cache never had that of its own glue.
    if let Some(script) = service_worker_registrar(site).filter(|_| !is_named_by_content(file)) {
        return Err(format!(
            "{script} registers a service worker, and since the module's name has no hash, cached glue could then meet a later build"
        ));
    }
    // On the plain site such a worker finds the module in the cache, even after a deploy has removed it.
    if let Some(script) = unrecorded_worker(site).filter(|_| !site.has_other_modules) {
        return Err(format!(
            "{script} is a worker that may ask for it, and the recording never started that; record a visit that does"
        ));
    }
    let mut alike: BTreeMap<_, Vec<&Use>> = BTreeMap::new();
    for seen in &module.uses {
        alike.entry((carrier(site, module, seen)?, &seen.query)).or_default().push(seen);
    }
    let allow = |((carrier, query), uses): ((Carrier<'a>, &'a String), Vec<&Use>)| {
        let collected = Vec::from_iter(uses.iter().filter_map(|seen| seen.kept.as_ref()));
        let may_keep = |what| collected.is_empty() || collected.iter().any(|it| it.contains(&what));
        let reads_body = uses.iter().any(|seen| seen.reads_body);
        let (reach, what) = match (may_keep(Kept::Module), reads_body) {
            (true, _) => (Reach::OwnThreads, "keeps its `Module`, and may hand that"),
            (false, true) => (Reach::OtherWorkers, "reads its bytes, and may hand them"),
            (false, false) => (Reach::FramesAndWorklets, "may hand its `Module`"),
        };
        if let Some(other) = receiver(site, module, reach) {
            return Err(format!("the site {what} to code in {other}"));
        }
        if !reads_body {
            return Ok(Allowed { carrier, query, stand_ins: None });
        }
        let is_known = uses.iter().all(|seen| is_unitys(site, seen));
        let is_same = |(script, recorded): &(&String, &String)| {
            site.texts.get(*script).is_some_and(|bytes| digest(bytes) == **recorded)
        };
        match uses.iter().flat_map(|seen| &seen.scripts).find(|script| !is_same(script)) {
            _ if collected.is_empty() && !is_known => Err("a script reads its bytes, and its thread was gone or busy before the recording could see whether they are kept".into()),
            _ if may_keep(Kept::Bytes) && !is_known => Err("the site keeps its bytes after compiling them, and may store or send them later".into()),
            Some((script, _)) => Err(format!("a script reads its bytes, and {script} has changed since the recording saw what becomes of them; record again")),
            None => {
                if let Some(script) = may_store(site).filter(|_| !is_known) {
                    return Err(format!("a script reads its bytes, and {script} has code that could store or digest them for some visitors"));
                }
                let stand_ins = uses.iter().map(|seen| seen.requests).max();
                Ok(Allowed { carrier, query, stand_ins })
            }
        }
    };
    alike.into_iter().map(allow).collect()
}

/// Gives the module's file, if each reply went to a compile on its own thread and nowhere else.
fn check_recording<'a>(site: &Original, module: &'a SiteModule) -> Result<&'a str, &'static str> {
    let Some(file) = &module.file else {
        return Err(match module.base64_in {
            Some(_) => "it is no file of its own, so its download cannot be changed",
            None => "no file has its bytes: a script makes or unpacks it",
        });
    };
    let requests = site.profile.pages.iter().flat_map(|page| &page.requests);
    let fetchers = Vec::from_iter(requests.filter(|it| it.file == *file).filter_map(|it| it.by));
    let uses = &module.uses;
    let is_fetched_by =
        |thread: &Thread| uses.iter().any(|seen| seen.thread == *thread && seen.compiled);
    let is_short_lived = |thread: &Thread| {
        let mut compiled =
            uses.iter().filter(|seen| seen.thread == *thread && seen.compiled).peekable();
        thread.kind == ThreadKind::Worker
            && compiled.peek().is_some()
            && compiled.all(|seen| seen.kept.is_none())
    };
    let hazards = uses.iter().flat_map(|seen| {
        seen.hazards.iter().filter(|it| **it != Hazard::Measured || !is_unitys(site, seen))
    });
    let hazard = hazards.min();
    Err(match hazard {
        Some(Hazard::Stored) => {
            "the site stores its bytes or makes a Blob of them, and a part would outlive its loader there"
        }
        Some(Hazard::Sent) => {
            "the site posts or sends it, and a part works only on the thread that fetched it"
        }
        Some(Hazard::Read | Hazard::Measured) => {
            "the site measures, digests or reads its bytes, and would see that they differ"
        }
        Some(Hazard::Integrity) => {
            "it is asked for with `integrity`, and a part that a call waits for cannot be checked"
        }
        Some(Hazard::Headers) => {
            "it is asked for with headers or a method that the host may answer in its own way"
        }
        Some(Hazard::Other) => "the recording saw a use that this release does not know",
        None if fetchers.contains(&Fetcher::Xhr) => {
            "it is asked for by XMLHttpRequest, and the loader answers only `fetch`"
        }
        None if uses.is_empty() && fetchers.is_empty() => {
            "no script was seen to ask for it by `fetch`"
        }
        None if uses.is_empty() => {
            "the profile does not say what the site does with its bytes; record again"
        }
        None if !module.posted_to.is_empty()
            || !module.compiles.iter().all(|it| is_fetched_by(&it.thread)) =>
        {
            "it runs on a thread that did not fetch it, where a part would not work"
        }
        None if uses.iter().any(|seen| seen.thread.kind == ThreadKind::SharedWorker) => {
            "it runs in a shared worker, which may outlive its pages and a deploy that removes its parts"
        }
        None if uses.iter().any(|seen| is_short_lived(&seen.thread)) => {
            "its worker had ended or was still busy after the result, and such a one cannot download the rest"
        }
        None if !uses.iter().all(|seen| is_fetched_by(&seen.thread)) => {
            "a thread fetches it and does not compile it"
        }
        None => return Ok(file),
    })
}

fn carrier<'a>(site: &Original, module: &SiteModule, seen: &'a Use) -> Result<Carrier<'a>, String> {
    if let Some(blob) = &seen.blob {
        return Ok(Carrier::Blob(blob));
    }
    let is_on_page = matches!(seen.thread.kind, ThreadKind::Page | ThreadKind::Frame);
    let script = seen.thread.script.as_deref();
    // A classic worker's own script runs first. In a module, the imports run before the first line.
    // Otherwise it is the innermost caller, so that the loader sees the request as a wrapper of `fetch` has left it.
    let first = script.filter(|_| !seen.thread.module).or(seen.callers.first().map(String::as_str));
    let first = first.filter(|it| is_script(it) && site.texts.contains_key(*it));
    // A visitor's cache may hold the script as it was, and that must still pass a check of its integrity.
    let holder = |file: &str| digests::integrity_holder(&site.texts, &site.texts[file]);
    let runs_in_time = |file: &str| {
        let mut others = seen.scripts.keys().filter(|other| *other != file);
        let captures = |other| site.texts.get(other).is_some_and(|text| captures_members(text));
        let wraps_fetch = |(other, text)| is_on_page && other != file && replaces_fetch(text);
        script == Some(file) && !seen.thread.module
            || !others.any(captures) && !code(site).any(wraps_fetch)
    };
    let file = first.filter(|file| holder(file).is_none() && runs_in_time(file));

    if !is_on_page {
        let worker = Some(script.map_or(Worker::OfBlob, Worker::Of));
        return file.map(|file| Carrier::Script { file, worker }).ok_or_else(|| {
            match first.and_then(|file| Some((file, holder(file)?))) {
                Some((file, holder)) => format!("its worker needs the loader in {file}, and {holder} checks the integrity of that"),
                None => "its worker runs a script that cannot take the loader".into(),
            }
        });
    }
    // A script gives a stand-in to any page that loads it, and another page may have another use for the bytes.
    let is_recorded = |html: &[u8]| {
        let mut pages = module.uses.iter().filter_map(|it| site.texts.get(it.page.as_ref()?));
        pages.any(|page| page == html)
    };
    let is_unseen = |(path, html): (&str, &[u8])| {
        is_page(path) && has(html, &["<script"]) && !is_recorded(html)
    };
    let reads_body = module.uses.iter().any(|it| it.reads_body);
    let file = file.filter(|_| !reads_body || !code(site).any(is_unseen));
    let page = seen.page.as_deref().filter(|it| is_page(it) && site.texts.contains_key(*it));
    let carrier =
        file.map(|file| Carrier::Script { file, worker: None }).or(page.map(Carrier::Page));
    carrier.ok_or("neither its page nor the script that fetches it can take the loader".into())
}
