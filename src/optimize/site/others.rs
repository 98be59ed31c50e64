//! Finds the other files that a result needs. No later part is downloaded beside them.

use super::Original;
use super::reference::url;
use super::safety::Worker;
use crate::optimize::profile::site::{Request, ThreadKind};
use serde::Serialize;
use std::cmp::Reverse;

/// So many bytes would be slowed much by a download beside them.
const LARGE_BYTES: u64 = 200_000;
/// The loader's configuration names no more files.
const MAX_FILES: usize = 6;
/// A visitor may never ask for a file. So the wait ends after this time, and that which the files take at 20 Mbit/s.
const PATIENCE_MS: u64 = 5000;
const BYTES_PER_MS: u64 = 2500;

/// `given.d.mts` describes this type.
#[derive(Serialize)]
pub struct Others {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<String>>,
    ms: u64,
}

impl Others {
    /// What the rest of these modules waits for, on a page or in this worker.
    /// `sent_for` gives the files that the host sends in the place of one.
    pub fn of(
        site: &Original,
        worker: Option<Worker>,
        modules: &[&str],
        sent_for: impl Fn(&str) -> Vec<String>,
    ) -> Option<Self> {
        let size = |request: &Request| site.sizes.get(&request.file).copied().unwrap_or(0);
        let is_module = |request: &Request| modules.contains(&&request.file[..]);
        let pages = site.profile.pages.iter().map(|page| &page.requests);
        let mut pages = pages.filter(|requests| requests.iter().any(is_module));
        let (requests, more_pages) = (pages.next()?, Vec::from_iter(pages));
        let is_always_needed = |request: &Request| {
            more_pages.iter().all(|other| other.iter().any(|it| it.file == request.file))
        };

        let (mut seen, mut unseen_bytes) = (Vec::new(), 0);
        let (mut has_workers, mut has_begun) = (false, false);
        for request in requests {
            has_workers |= request.destination.ends_with("worker");
            has_begun |= is_module(request);
            if is_module(request) && modules.len() == 1 || !is_always_needed(request) {
                continue;
            }
            match is_asked_by(request, worker, has_workers) {
                // The file of an earlier tag has mostly run by the time that the module is asked for.
                Some(true) if has_begun || request.thread.is_some() => seen.push(request),
                Some(false) if has_begun => unseen_bytes += size(request),
                _ => {}
            }
        }
        let ms = PATIENCE_MS
            + (seen.iter().copied().map(size).sum::<u64>() + unseen_bytes) / BYTES_PER_MS;
        if unseen_bytes >= LARGE_BYTES {
            return Some(Others { files: None, ms });
        }

        // Many small files count too. One stands for them, after which only a little is left.
        let (mut left, after_module) = (0, requests.iter().rev().take_while(|it| !is_module(it)));
        let last = after_module.filter(|it| seen.contains(it)).find(|request| {
            left += size(request);
            left >= LARGE_BYTES
        });
        seen.retain(|request| size(request) >= LARGE_BYTES && Some(*request) != last);
        seen.sort_by_key(|request| Reverse(size(request)));
        let named = last.into_iter().chain(seen).take(MAX_FILES);
        let files = Vec::from_iter(named.flat_map(|it| sent_for(&it.file)).map(|it| url(&it)));
        (!files.is_empty()).then_some(Others { files: Some(files), ms })
    }
}

/// Whether the page or this worker asks for a file, and so can see it arrive.
/// It is `None` if that is not known, and for a picture or a film, which a result seldom waits for.
fn is_asked_by(request: &Request, worker: Option<Worker>, has_workers: bool) -> Option<bool> {
    let Some(thread) = &request.thread else {
        let is_of_page = match &request.destination[..] {
            "style" | "font" => true,
            "script" => !has_workers,
            _ => false,
        };
        return is_of_page.then_some(worker.is_none());
    };
    let is_worker = matches!(thread.kind, ThreadKind::Worker | ThreadKind::SharedWorker);
    Some(is_worker.then(|| thread.script.as_deref().map_or(Worker::OfBlob, Worker::Of)) == worker)
}
