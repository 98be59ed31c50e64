//! Runs the host's own readers in other processes, which the limits on time and memory can end alone.
//!
//! wasmparser and the demanglers cannot be interrupted, and a thread can be neither killed nor
//! refused memory. A helper is this program once more. Each thread that needs one at the same time has its
//! own, and a helper serves one file after another.
//!
//! A fork for each file would cost more and more as the parent grows.

mod order;
mod serve;

pub use order::ARGUMENT;
pub use serve::serve;

use super::fault::Fault;
use super::limits::{Account, Limit};
use super::source::Source;
use super::system::Shortage;
use crate::model::{Model, Problem};
use borsh::{BorshDeserialize, BorshSerialize};
use order::{NO_MEMORY, OUT_OF_TIME, OVER_ALLOWANCE, Order};
use std::io::{self, BufReader, BufWriter, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Mutex;

/// After a larger input or result a helper is ended, which gives its memory back at once.
const MAX_KEPT_BYTES: u64 = 32 << 20;
const BUFFER_BYTES: usize = 1 << 16;

/// The helpers that are idle.
#[derive(Default)]
pub struct Helpers(Mutex<Vec<Helper>>);

impl Helpers {
    /// Has a helper do a task on `source`. Up to `threads` helpers work for one input at once, each with its share of
    /// the memory. A task that needs more is done again alone, so the result does not depend on the number of threads.
    pub fn ask(
        &self,
        task: &impl BorshSerialize,
        source: &Source,
        account: &Account,
        threads: usize,
    ) -> Result<Model, Fault> {
        if threads > 1 {
            let _sharing = account.helpers.read().unwrap();
            if let Some(model) = self.attempt(task, source, account, threads as u64)? {
                return Ok(model);
            }
        }
        let _alone = account.helpers.write().unwrap();
        self.attempt(task, source, account, 1)?.ok_or_else(|| account.exceed(Limit::Memory).into())
    }

    /// `None` if it needs more than one of so many `shares` of the free memory.
    fn attempt(
        &self,
        task: &impl BorshSerialize,
        source: &Source,
        account: &Account,
        shares: u64,
    ) -> Result<Option<Model>, Fault> {
        account.check()?;
        let size = source.size();
        let Some(allowance) = (account.free_memory() / shares).checked_sub(size) else {
            return Ok(None);
        };
        let idle = self.0.lock().unwrap().pop();
        let mut helper = idle
            .map_or_else(Helper::start, Ok)
            .map_err(|error| account.exceed_system(format!("cannot start a process: {error}")))?;
        let micros = account.time_left().as_micros().try_into().unwrap_or(u64::MAX);
        let order = Order { micros, allowance, size, place: source.place() };
        let sent = helper.send(&order, task, source);
        // The weight comes first, so that no memory is taken for a result that is over the limit.
        let weight = match sent.and_then(|()| usize::deserialize_reader(&mut helper.answers)) {
            Ok(weight) => weight,
            Err(error) => return helper.why_not(error, account),
        };
        account.spend_output(weight)?;
        match Result::<Model, Problem>::deserialize_reader(&mut helper.answers) {
            Ok(result) => {
                if size.max(weight as u64) <= MAX_KEPT_BYTES {
                    self.0.lock().unwrap().push(helper);
                }
                result.map(Some).map_err(Fault::Invalid)
            }
            Err(error) => helper.why_not(error, account),
        }
    }
}

struct Helper {
    process: Child,
    orders: BufWriter<ChildStdin>,
    answers: BufReader<ChildStdout>,
}

impl Helper {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped());
        // In a group of its own it gets no Ctrl-C, for which a batch would write that its input has crashed.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(
                &mut command,
                CREATE_NEW_PROCESS_GROUP,
            );
        }
        let mut process = command.spawn()?;
        let (orders, answers) = process.stdin.take().zip(process.stdout.take()).expect("piped");
        Ok(Helper {
            process,
            orders: BufWriter::with_capacity(BUFFER_BYTES, orders),
            answers: BufReader::with_capacity(BUFFER_BYTES, answers),
        })
    }

    fn send(
        &mut self,
        order: &Order,
        task: &impl BorshSerialize,
        source: &Source,
    ) -> io::Result<()> {
        (order, task).serialize(&mut self.orders)?;
        if order.place.is_none() {
            source.copy_to(&mut self.orders)?;
        }
        self.orders.flush()
    }

    /// Explains the error that a pipe or the input gave. It is none if the task needs more memory than it had.
    fn why_not(mut self, error: io::Error, account: &Account) -> Result<Option<Model>, Fault> {
        // This changes nothing if the helper is ending already, as it is once its pipes are closed.
        let _ = self.process.kill();
        let status = self.process.wait()?;
        Err(match status.code() {
            Some(OVER_ALLOWANCE) => return Ok(None),
            Some(NO_MEMORY) => account.exceed_system(Shortage).into(),
            Some(OUT_OF_TIME) => account.exceed(Limit::Time).into(),
            _ if has_lost_its_file(status) => io::Error::from(io::ErrorKind::UnexpectedEof).into(),
            _ => Fault::Crashed(format!("its process ended with {status}: {error}")),
        })
    }
}

/// Whether it has looked at a page of a mapped file that someone has cut off.
#[cfg_attr(not(unix), allow(unused_variables))]
fn has_lost_its_file(status: ExitStatus) -> bool {
    #[cfg(unix)]
    return std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGBUS);
    #[cfg(not(unix))]
    false
}

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
