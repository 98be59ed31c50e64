//! Many inputs on many threads, with the results in the order of the inputs.

use super::analyzer::Analyzer;
use super::locate;
use super::request::{Analysis, Request};
use crate::disk::{Obstacle, shown};
use crate::model::{Problem, Report, Status};
use crate::sandbox::system;
use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Condvar, Mutex};
use std::thread;

/// How many finished inputs may wait for a slow one before them. This keeps memory flat.
const MAX_WAITING: usize = 4096;

/// A file to analyse, or something in a folder that cannot be read.
pub type Job = (PathBuf, Result<(), Obstacle>);

/// Holds each result until all those before it have gone to `emit`.
struct Queue<T, E> {
    next: usize,
    waiting: BTreeMap<usize, T>,
    emit: E,
    error: Option<io::Error>,
}

impl Analyzer {
    /// Analyses each job, has `prepare` turn it into output on the same thread, and passes that to `emit` in order.
    ///
    /// A result does not wait for the next job, so `jobs` may come from a slow pipe.
    pub fn batch<T: Send>(
        &self,
        jobs: impl Iterator<Item = Job> + Send,
        request: &Request,
        prepare: impl Fn(Analysis) -> T + Sync,
        emit: impl FnMut(T) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        let jobs = Mutex::new(jobs.enumerate().fuse());
        let queue = Mutex::new(Queue { next: 0, waiting: BTreeMap::new(), emit, error: None });
        let moved = Condvar::new();
        let take = || jobs.lock().unwrap().next();
        let work = || {
            while let Some((index, job)) = take() {
                let result = prepare(complete(self.job(job, request), request));
                let mut queue = queue.lock().unwrap();
                let was_full = queue.waiting.len() >= MAX_WAITING;
                queue.push(index, result);
                if was_full {
                    moved.notify_all();
                }
                let queue = moved
                    .wait_while(queue, |q| q.waiting.len() >= MAX_WAITING && q.error.is_none());
                if queue.unwrap().error.is_some() {
                    break;
                }
            }
        };
        thread::scope(|scope| {
            // If the system gives fewer threads, the batch only takes longer.
            let _ = (1..self.cores.total)
                .try_for_each(|_| system::thread().spawn_scoped(scope, work).map(drop));
            work();
        });
        queue.into_inner().unwrap().error.map_or(Ok(()), Err)
    }

    fn job(&self, (path, listed): Job, request: &Request) -> Analysis {
        let unread = |status, problem| {
            Report { status, problems: vec![problem], ..Report::new(shown(&path), 0) }.into()
        };
        match listed {
            Err(cause @ Obstacle::Alias) => {
                unread(Status::Unknown, Problem::warning(format!("it is not read: {cause}")))
            }
            Err(cause) => unread(Status::Invalid, Problem::error(cause.to_string())),
            // A device is not even opened, since that alone can have effects.
            Ok(()) if path.metadata().is_ok_and(|metadata| !metadata.is_file()) => unread(
                Status::Unknown,
                Problem::warning("it is not read: it is not a regular file"),
            ),
            Ok(()) => self.analyze_with(&path, request, None, |session| {
                locate::listed(session, &path, &request.with)
            }),
        }
    }
}

/// In a search, every line has its uses, and says whether it may have more. A file that nothing reads has a warning if it may hold code.
fn complete(mut analysis: Analysis, request: &Request) -> Analysis {
    if !request.searches_uses() {
        return analysis;
    }
    for report in analysis.entries.iter_mut().chain([&mut analysis.report]) {
        let is_harmless = report.status == Status::Unknown && report.problems.is_empty();
        report.uses.get_or_insert_default().is_partial |=
            report.status != Status::Ok && !is_harmless;
    }
    analysis
}

impl<T, E: FnMut(T) -> io::Result<()>> Queue<T, E> {
    fn push(&mut self, index: usize, result: T) {
        self.waiting.insert(index, result);
        while self.error.is_none()
            && let Some(result) = self.waiting.remove(&self.next)
        {
            self.next += 1;
            self.error = (self.emit)(result).err();
        }
    }
}
