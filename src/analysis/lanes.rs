//! Hands on the text, the items or the references of an input's entries in their order, while several threads read them.

use crate::model::Items;
use crate::model::graph::References;
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};

/// A job whose turn has not come stops once the jobs of its container hold so much.
const MAX_WAITING_BYTES: usize = 4 << 20;

/// All that one file gives of a view, of a list or of a graph.
pub enum Chunk {
    Text(String),
    Items(Items),
    /// With the number of containers around the file.
    References(References, u32),
}

impl Chunk {
    pub(super) fn weight(&self) -> usize {
        match self {
            Chunk::Text(text) => text.len(),
            Chunk::Items(items) => items.weight(),
            Chunk::References(file, _) => file.weight(),
        }
    }

    pub fn into_text(self) -> Option<String> {
        if let Chunk::Text(text) = self { Some(text) } else { None }
    }

    pub fn into_items(self) -> Option<Items> {
        if let Chunk::Items(items) = self { Some(items) } else { None }
    }
}

/// Where the chunk of a file goes.
#[derive(Clone, Copy)]
pub enum Lane<'a> {
    Out(&'a (dyn Fn(Chunk) + Sync)),
    Job(&'a Junction<'a>, usize),
}

/// Joins the lanes of a container's jobs into that of the container. The jobs must begin in their order.
pub struct Junction<'a> {
    outer: Lane<'a>,
    queue: Mutex<Queue>,
    moved: Condvar,
}

#[derive(Default)]
struct Queue {
    /// The first job that is not done. Its chunks pass at once, so it never waits for a later one.
    turn: usize,
    waiting: BTreeMap<usize, Waiting>,
    bytes: usize,
}

#[derive(Default)]
struct Waiting {
    chunks: Vec<Chunk>,
    is_done: bool,
}

impl Lane<'_> {
    pub fn send(self, chunk: Chunk) {
        let (junction, job) = match self {
            Lane::Out(out) => return out(chunk),
            Lane::Job(junction, job) => (junction, job),
        };
        let is_full = |queue: &mut Queue| queue.turn != job && queue.bytes > MAX_WAITING_BYTES;
        let mut queue = junction.moved.wait_while(junction.queue.lock().unwrap(), is_full).unwrap();
        if queue.turn == job {
            return junction.outer.send(chunk);
        }
        queue.bytes += chunk.weight();
        queue.waiting.entry(job).or_default().chunks.push(chunk);
    }
}

impl<'a> Junction<'a> {
    pub fn new(outer: Lane<'a>) -> Self {
        Junction { outer, queue: Mutex::default(), moved: Condvar::new() }
    }

    /// Does a job, which gets its lane.
    pub fn run<T>(&self, job: usize, work: impl FnOnce(Lane) -> T) -> T {
        let _until_done = Running(self, job);
        work(Lane::Job(self, job))
    }
}

/// A job is done when this is dropped, so that the others do not wait for ever after a panic.
struct Running<'a>(&'a Junction<'a>, usize);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let Running(junction, job) = *self;
        let Queue { turn, waiting, bytes } = &mut *junction.queue.lock().unwrap();
        waiting.entry(job).or_default().is_done = true;
        while let Some(Waiting { chunks, is_done }) = waiting.remove(turn) {
            for chunk in chunks {
                *bytes -= chunk.weight();
                junction.outer.send(chunk);
            }
            if !is_done {
                break;
            }
            *turn += 1;
        }
        junction.moved.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::cores::Cores;

    /// Sends each name below `name`, as the start of a text of any size.
    fn container(cores: &Cores, lane: Lane, name: &str, seed: u64) {
        let junction = Junction::new(lane);
        cores.map(5, |job| {
            let mut rng = fastrand::Rng::with_seed(seed + job as u64);
            let name = format!("{name}{job}");
            junction.run(job, |lane| match name.len() < 3 {
                true => container(cores, lane, &name, rng.u64(..1 << 60)),
                false => {
                    lane.send(Chunk::Text(name + &" ".repeat(rng.usize(..MAX_WAITING_BYTES / 2))))
                }
            })
        });
    }

    #[test]
    fn texts_come_in_order_on_any_number_of_threads() {
        let expected =
            Vec::from_iter((0..125).map(|n| format!("{}{}{}", n / 25, n / 5 % 5, n % 5)));
        for threads in 1..=6 {
            let (cores, names) = (Cores::new(threads), Mutex::new(Vec::new()));
            let _busy = cores.occupy();
            let out =
                |it: Chunk| names.lock().unwrap().push(it.into_text().unwrap()[..3].to_string());
            container(&cores, Lane::Out(&out), "", 27);
            assert_eq!(names.into_inner().unwrap(), expected);
        }
    }
}
