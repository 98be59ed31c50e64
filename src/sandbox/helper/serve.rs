//! The life of a helper.

use super::order::{NO_MEMORY, OUT_OF_TIME, OVER_ALLOWANCE, Order};
use crate::model::{Model, Problem};
use crate::sandbox::fault::Fault;
use crate::sandbox::meter::{self, Lack};
use crate::sandbox::source::Source;
use borsh::{BorshDeserialize, BorshSerialize};
use std::io::{self, BufWriter, Read, Write};
use std::process::exit;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

/// Answers each task until the program that has started this one is gone.
pub fn serve<Task: BorshDeserialize + Send + 'static>(
    answer: impl Fn(Task, &[u8]) -> Result<Model, Problem>,
) -> ! {
    meter::end_by(|lack| match lack {
        Lack::Allowance => exit(OVER_ALLOWANCE),
        Lack::System => exit(NO_MEMORY),
    });
    let ((sender, orders), (timer, times)) = (channel(), channel());
    start(move || exit(listen(&sender).is_err().into()));
    start(move || keep_time(&times));
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    for (Order { micros, allowance, .. }, task, source) in orders {
        let _ = timer.send(Duration::from_micros(micros));
        let read = |bytes: &[u8]| meter::allow(allowance, || answer(task, bytes)).0;
        let result = source.and_then(|source| source.with_map(read));
        let result = result.unwrap_or_else(|error| Err(Fault::from(error).explain().1));
        let _ = timer.send(Duration::MAX);
        let weight = result.as_ref().map_or(0, Model::weight);
        if (weight, &result).serialize(&mut out).and_then(|()| out.flush()).is_err() {
            break;
        }
    }
    exit(0)
}

fn start(work: impl FnOnce() + Send + 'static) {
    if thread::Builder::new().stack_size(256 << 10).spawn(work).is_err() {
        exit(NO_MEMORY);
    }
}

/// This has a thread of its own, so that the end of the pipe ends the helper in the middle of a task too.
fn listen<Task: BorshDeserialize>(
    orders: &Sender<(Order, Task, io::Result<Source>)>,
) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let (order, task) = <(Order, Task)>::deserialize_reader(&mut input)?;
        let source = match &order.place {
            Some((path, start)) => Source::open(path.as_ref()).and_then(|file| {
                file.window(*start, order.size).ok_or(io::ErrorKind::UnexpectedEof.into())
            }),
            None => {
                let mut bytes = vec![0; order.size as usize];
                input.read_exact(&mut bytes)?;
                Ok(bytes.into())
            }
        };
        orders.send((order, task, source)).map_err(|_| io::ErrorKind::BrokenPipe)?;
    }
}

/// Ends the process if no message follows one within the time that it gives.
fn keep_time(times: &Receiver<Duration>) {
    let mut left = Duration::MAX;
    loop {
        left = match times.recv_timeout(left) {
            Ok(left) => left,
            Err(RecvTimeoutError::Timeout) => exit(OUT_OF_TIME),
            Err(RecvTimeoutError::Disconnected) => return,
        };
    }
}
