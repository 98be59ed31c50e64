//! A text view of an input, which can be written while the rest is still being read.

use super::analyzer::Analyzer;
use super::request::{Analysis, Request};
use crate::sandbox::system;
use std::path::Path;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::{self, ScopedJoinHandle};
use std::{io, panic};

/// The text of one file may be large, so only a few wait for the writer.
const MAX_WAITING: usize = 4;

/// The text of each file, in order. To drop it ends the analysis.
pub struct Stream<'a> {
    texts: Receiver<String>,
    analysis: ScopedJoinHandle<'a, Analysis>,
}

impl Analyzer {
    /// As [`Self::analyze`], for a request that has a view. It fails only if no thread can be started.
    pub fn stream<T>(
        &self,
        path: &Path,
        request: &Request,
        read: impl FnOnce(Stream) -> T,
    ) -> io::Result<T> {
        let (sender, texts) = sync_channel(MAX_WAITING);
        thread::scope(|scope| {
            let analyze =
                move || self.analyze_into(path, request, &|text| sender.send(text).is_ok());
            Ok(read(Stream { texts, analysis: system::thread().spawn_scoped(scope, analyze)? }))
        })
    }
}

impl Iterator for Stream<'_> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        self.texts.recv().ok()
    }
}

impl Stream<'_> {
    /// What was found besides the text, once all of that has been taken.
    pub fn finish(self) -> Analysis {
        drop(self.texts);
        self.analysis.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    }
}
