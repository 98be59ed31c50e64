//! Takes the lines of a batch, and deals with a signal or a closed pipe between them.

use crate::disk::Stream;
use crate::disk::signals::{self, Signal};
use anyhow::Result;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const INTERRUPTED: i32 = 130;

/// How long a signal waits for a line that a full pipe holds up, and how long a batch goes on
/// after its pipe has closed. A short batch thus still gets its true exit status.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Sink {
    stream: Arc<Mutex<Stream>>,
    closed_at: Option<Instant>,
}

impl Sink {
    pub fn new(stream: Stream) -> Self {
        let stream = Arc::new(Mutex::new(stream));
        let (signals, watched) = (signals::take_over(), Arc::downgrade(&stream));
        // If this thread cannot start, a signal ends the process at once.
        let _ = thread::Builder::new().spawn(move || {
            let Some(signal) = signals.wait(Duration::MAX) else { return };
            let (between_lines, reached) = mpsc::channel();
            let _ = thread::Builder::new().spawn(move || {
                // The lock is never given back, so no other line begins.
                if let Some(Ok(stream)) = watched.upgrade().as_deref().map(Mutex::lock) {
                    stream.interrupt();
                    std::mem::forget(stream);
                }
                between_lines.send(())
            });
            let _ = reached.recv_timeout(PATIENCE);
            match signal {
                Signal::Interrupt => signals::exit(INTERRUPTED),
                _ => signals::die(signal),
            }
        });
        Sink { stream, closed_at: None }
    }

    /// Fails for a closed pipe only once [`PATIENCE`] has passed.
    pub fn write(&mut self, lines: &[u8]) -> io::Result<()> {
        let out = &mut self.stream.lock().unwrap().out;
        match out.write_all(lines).and_then(|()| out.flush()) {
            Err(error)
                if error.kind() == ErrorKind::BrokenPipe
                    && self.closed_at.get_or_insert_with(Instant::now).elapsed() < PATIENCE =>
            {
                Ok(())
            }
            written => written,
        }
    }

    pub fn finish(self) -> Result<()> {
        self.stream.lock().unwrap().finish()
    }
}
