//! The text or the items of an input, which can be written while the rest is still being read.
//!
//! JSON starts with the status and CSV with the columns, which are known only at the end. So the items
//! of those formats wait in a temporary file.

use super::analyzer::Analyzer;
use super::lanes::Chunk;
use super::request::{Analysis, Request};
use crate::sandbox::system;
use std::iter::Flatten;
use std::mem::take;
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::{IntoIter, sync_channel};
use std::thread::{self, ScopedJoinHandle};
use std::{io, panic};

/// Small chunks go to the writer together, since waking it for each class would cost more than writing one.
const BUNDLE_BYTES: usize = 256 << 10;
/// The chunk of one file may be large, so few bundles wait for the writer.
const MAX_WAITING: usize = 1;

/// The chunk of each file, in order. To drop it ends the analysis.
pub struct Stream<'a> {
    chunks: Flatten<IntoIter<Vec<Chunk>>>,
    analysis: ScopedJoinHandle<'a, Analysis>,
}

impl Analyzer {
    /// As [`Self::analyze`], for a view or for items. It fails only if no thread can be started.
    pub fn stream<T>(
        &self,
        path: &Path,
        request: &Request,
        read: impl FnOnce(Stream) -> T,
    ) -> io::Result<T> {
        let (sender, bundles) = sync_channel(MAX_WAITING);
        let analyze = move || {
            let bundle = Mutex::new((Vec::new(), 0));
            let out = |chunk: Chunk| {
                let (chunks, bytes) = &mut *bundle.lock().unwrap();
                *bytes += chunk.weight();
                chunks.push(chunk);
                *bytes < BUNDLE_BYTES || sender.send((take(chunks), take(bytes)).0).is_ok()
            };
            let analysis = self.analyze_into(path, request, Some(&out));
            let _ = sender.send(bundle.into_inner().unwrap().0);
            analysis
        };
        thread::scope(|scope| {
            let analysis = system::thread().spawn_scoped(scope, analyze)?;
            Ok(read(Stream { chunks: bundles.into_iter().flatten(), analysis }))
        })
    }
}

impl Iterator for Stream<'_> {
    type Item = Chunk;

    fn next(&mut self) -> Option<Chunk> {
        self.chunks.next()
    }
}

impl Stream<'_> {
    /// What was found besides the chunks, once all of those have been taken.
    pub fn finish(self) -> Analysis {
        drop(self.chunks);
        self.analysis.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    }
}
