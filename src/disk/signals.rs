//! Ctrl-C and `kill`, which remove the temporary files before they end the process.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;
use std::{fs, process};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code))]
pub enum Signal {
    /// The terminal has closed.
    HangUp = 1,
    /// Ctrl-C, which the terminal also sends to the children of the process.
    Interrupt = 2,
    /// `kill`, which reaches this process alone.
    Terminate = 15,
}

/// The temporary files and folders. The process does not end while someone holds the lock.
static DOOMED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Those who have taken over the signals. The last one gets them.
static TAKERS: Mutex<BTreeMap<u64, Sender<Signal>>> = Mutex::new(BTreeMap::new());

/// The paths that a signal removes. It waits until the guard is dropped.
pub(super) fn doomed() -> MutexGuard<'static, Vec<PathBuf>> {
    listen();
    DOOMED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn remove(path: &Path) {
    // Nothing more can be done about a path that cannot be removed.
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// While this lives, signals wait in it and do not end the process.
pub struct Signals {
    turn: Turn,
    received: Receiver<Signal>,
}

/// A key of [`TAKERS`].
struct Turn(u64);

/// For a command that must stop its children first. It then ends as usual, or through [`die`].
pub fn take_over() -> Signals {
    listen();
    let (sender, received) = mpsc::channel();
    let mut takers = TAKERS.lock().unwrap();
    let key = takers.last_key_value().map_or(0, |(key, _)| key + 1);
    takers.insert(key, sender);
    Signals { turn: Turn(key), received }
}

impl Signals {
    /// The next signal, if one comes within this time.
    pub fn wait(&self, timeout: Duration) -> Option<Signal> {
        self.received.recv_timeout(timeout).ok()
    }

    /// Lets signals end the process again, and gives one that came before that and still waits.
    pub fn give_back(self) -> Option<Signal> {
        drop(self.turn);
        self.received.try_recv().ok()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        TAKERS.lock().unwrap().remove(&self.0);
    }
}

/// Removes the temporary files, and keeps other threads from making more.
fn clean_up() {
    let doomed = DOOMED.lock().unwrap_or_else(PoisonError::into_inner);
    doomed.iter().for_each(|path| remove(path));
    std::mem::forget(doomed);
}

/// The same for a thread that may have been stopped while it held the lock itself.
pub(super) fn try_to_clean_up() {
    for _ in 0..100 {
        if let Ok(doomed) = DOOMED.try_lock() {
            doomed.iter().for_each(|path| remove(path));
            return std::mem::forget(doomed);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Removes the temporary files and ends the process, from any thread.
pub fn exit(status: i32) -> ! {
    clean_up();
    process::exit(status)
}

/// The same, but ends by the signal, so that a shell's loop stops too.
pub fn die(signal: Signal) -> ! {
    clean_up();
    #[cfg(unix)]
    let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    process::exit(128 + signal as i32)
}

fn deliver(signal: Signal) {
    // It is sent under the lock, so that it cannot reach a taker who has just left.
    let sent = TAKERS.lock().unwrap().last_key_value().map(|(_, taker)| taker.send(signal));
    if !matches!(sent, Some(Ok(()))) {
        die(signal);
    }
}

/// If the handlers cannot be installed, signals end the process as they would any other.
fn listen() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| drop(install()));
}

#[cfg(unix)]
fn install() -> std::io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([0; 0])?;
    let handle = signals.handle();
    let known = [Signal::HangUp, Signal::Interrupt, Signal::Terminate];
    std::thread::Builder::new().name("signals".into()).stack_size(256 << 10).spawn(move || {
        for number in &mut signals {
            known.into_iter().filter(|signal| *signal as i32 == number).for_each(deliver);
        }
    })?;
    // With a handler for SIGXFSZ, a write past `ulimit -f` fails like any other.
    let hang_up = Some(libc::SIGHUP).filter(|&number| !is_ignored(number));
    let mut numbers = [libc::SIGINT, libc::SIGTERM, libc::SIGXFSZ].into_iter().chain(hang_up);
    numbers.try_for_each(|number| handle.add_signal(number))
}

/// Whether the process was started with the signal ignored, as `nohup` does.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(number: i32) -> bool {
    // SAFETY: The call only fills in the action, which is plain data.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(number, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn install() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| deliver(Signal::Interrupt))
}
