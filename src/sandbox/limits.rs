//! What one input may cost, and the running account of that over all its threads.

use bytesize::ByteSize;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, RwLock};
use std::time::{Duration, Instant};

/// A plugin is compiled outside the limits of any input, at about a second and 50 MB per megabyte.
pub const MAX_PLUGIN_BYTES: u64 = 16 << 20;
/// The formats of a plugin, and the patterns of a format. The built-in decoders need about ten of each.
pub const MAX_CATALOG_ITEMS: usize = 64;
/// The facts of a decoder, or the attributes of an item. They are searched in order.
pub const MAX_PAIRS: usize = 256;
/// A key, a label or a pattern.
pub const MAX_LABEL_BYTES: usize = 4096;
/// The value of a fact may be a list, such as that of an app's permissions.
pub const MAX_FACT_BYTES: usize = 1 << 16;
/// The levels of a decoder's size tree. The host walks trees by recursion.
pub const MAX_TREE_DEPTH: usize = 64;
/// The inputs and outputs that one instance has open, besides those that it is to edit. Each may
/// hold a file descriptor.
pub const MAX_HANDLES: usize = 256;
/// The core instances, memories or tables of one component. Each memory reserves 4 GiB of addresses.
pub const MAX_CORE_ITEMS: usize = 16;
/// The instances that live at once. A thread needs one for each component, and a large archive keeps those of its helpers.
pub const MAX_INSTANCES: u32 = 2048;
pub const MAX_THREADS: usize = MAX_INSTANCES as usize / 8;
/// The elements of a guest's table. The built-in decoders have a few hundred.
pub const MAX_TABLE_ELEMENTS: usize = 100_000;

/// The defaults sit well above a 100 MB Unity module and a 1 GB jar.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub memory: u64,
    pub time: Duration,
    pub output: u64,
    pub unpacked: u64,
    pub entries: u64,
    pub depth: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            memory: 2 << 30,
            time: Duration::from_secs(120),
            output: 2 << 30,
            unpacked: 8 << 30,
            entries: 2_000_000,
            depth: 16,
        }
    }
}

impl Limits {
    /// What to tell the user when this one is reached.
    pub fn reached(self, limit: Limit) -> String {
        let Limits { memory, time, output, unpacked, entries, depth } = self;
        // It is told in the unit that it was most likely typed in.
        let size = |bytes: u64| match bytes.is_multiple_of(1000) {
            true => ByteSize(bytes).display().si().to_string(),
            false => ByteSize(bytes).to_string(),
        };
        let (what, value, flag) = match limit {
            Limit::Memory => ("memory", size(memory), "memory"),
            Limit::Time => ("time", humantime::format_duration(time).to_string(), "time"),
            Limit::Output => ("output size", size(output), "output"),
            Limit::Unpacked => ("unpacked bytes", size(unpacked), "unpacked"),
            Limit::Entries => ("entry count", entries.to_string(), "entries"),
            Limit::Depth => ("nesting depth", depth.to_string(), "depth"),
        };

        format!("the limit on {what}, {value}, was reached; raise it with --max-{flag}")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Memory,
    Time,
    Output,
    Unpacked,
    Entries,
    Depth,
}

/// A limit was reached, which ends the whole input.
#[derive(Clone, Debug)]
pub struct Exceeded(String);

impl fmt::Display for Exceeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Exceeded {}

/// What one input has cost so far, against its limits.
pub struct Account {
    pub limits: Limits,
    started: Instant,
    /// Microseconds that were not the input's doing.
    excused: AtomicU64,
    memory: AtomicU64,
    output: AtomicU64,
    unpacked: AtomicU64,
    entries: AtomicU64,
    exceeded: OnceLock<Exceeded>,
    /// Shared by the helpers that split the memory, and held alone by one that has it all.
    pub(super) helpers: RwLock<()>,
}

impl Account {
    pub fn new(limits: Limits) -> Arc<Self> {
        let [excused, memory, output, unpacked, entries] = Default::default();
        let (started, exceeded) = (Instant::now(), OnceLock::new());
        Arc::new(Account {
            limits,
            started,
            excused,
            memory,
            output,
            unpacked,
            entries,
            exceeded,
            helpers: RwLock::default(),
        })
    }

    /// Ends the input, on every thread. The first limit reached is the one reported.
    pub fn exceed(&self, limit: Limit) -> Exceeded {
        self.exceeded.get_or_init(|| Exceeded(self.limits.reached(limit))).clone()
    }

    /// The same for a limit of the system's, which the message names.
    pub fn exceed_system(&self, message: impl fmt::Display) -> Exceeded {
        self.exceeded.get_or_init(|| Exceeded(message.to_string())).clone()
    }

    pub fn free_memory(&self) -> u64 {
        self.limits.memory - self.memory.load(Relaxed)
    }

    pub fn time_left(&self) -> Duration {
        let excused = Duration::from_micros(self.excused.load(Relaxed));
        self.limits.time.saturating_sub(self.started.elapsed().saturating_sub(excused))
    }

    /// Fails if the time is up, or if any thread has reached a limit.
    pub fn check(&self) -> Result<(), Exceeded> {
        match self.exceeded.get() {
            Some(exceeded) => Err(exceeded.clone()),
            None if self.time_left().is_zero() => Err(self.exceed(Limit::Time)),
            None => Ok(()),
        }
    }

    /// Does `work` without counting its time against the input.
    pub fn excuse<T>(&self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.excused.fetch_add(started.elapsed().as_micros() as u64, Relaxed);
        result
    }

    pub fn spend_output(&self, bytes: usize) -> Result<(), Exceeded> {
        self.spend(Limit::Output, &self.output, self.limits.output, bytes as u64)
    }

    pub fn spend_unpacked(&self, bytes: usize) -> Result<(), Exceeded> {
        self.spend(Limit::Unpacked, &self.unpacked, self.limits.unpacked, bytes as u64)
    }

    pub fn spend_entries(&self, count: usize) -> Result<(), Exceeded> {
        self.spend(Limit::Entries, &self.entries, self.limits.entries, count as u64)
    }

    fn spend(
        &self,
        limit: Limit,
        spent: &AtomicU64,
        max: u64,
        amount: u64,
    ) -> Result<(), Exceeded> {
        if take(spent, max, amount) { Ok(()) } else { Err(self.exceed(limit)) }
    }
}

fn take(spent: &AtomicU64, max: u64, amount: u64) -> bool {
    spent
        .fetch_update(Relaxed, Relaxed, |used| used.checked_add(amount).filter(|&sum| sum <= max))
        .is_ok()
}

/// Memory that counts against an input until this is dropped.
pub struct Held {
    account: Arc<Account>,
    bytes: u64,
}

impl Held {
    pub fn new(account: &Arc<Account>) -> Self {
        Held { account: account.clone(), bytes: 0 }
    }

    /// Holds more, if that leaves the input within `max` bytes in all.
    pub fn grow_within(&mut self, bytes: u64, max: u64) -> bool {
        let granted = take(&self.account.memory, max, bytes);
        self.bytes += if granted { bytes } else { 0 };
        granted
    }

    pub fn grow(&mut self, bytes: u64) -> Result<(), Exceeded> {
        if self.grow_within(bytes, self.account.limits.memory) {
            Ok(())
        } else {
            Err(self.account.exceed(Limit::Memory))
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.account.memory.fetch_sub(self.bytes, Relaxed);
    }
}
