//! The limits that the system sets on the process, as `ulimit` shows them.

use std::fmt;
use std::sync::LazyLock;
use std::thread;

/// Room for a guest, for another that unpacks its companion, and for the host's recursion into archives.
const STACK_BYTES: usize = 8 << 20;

/// The addresses to allow for each thread: its stack, its heap, and the memories of its guests.
const ADDRESSES_PER_THREAD: u64 = 512 << 20;

#[cfg(unix)]
macro_rules! limit {
    ($resource:ident) => {{
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: The call only fills in `limit`.
        #[allow(unsafe_code)]
        let _ = unsafe { libc::getrlimit(libc::$resource, &mut limit) };
        (limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur as u64)
    }};
}

#[cfg(not(unix))]
macro_rules! limit {
    ($resource:ident) => {
        None::<u64>
    };
}

/// The bytes of address space that the process may have, if that is limited.
pub fn address_space() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| limit!(RLIMIT_AS));
    *LIMIT
}

/// How many threads the address space has room for.
pub fn max_threads() -> usize {
    address_space().map_or(usize::MAX, |bytes| (bytes / ADDRESSES_PER_THREAD).max(1) as usize)
}

/// A thread whose stack has room for guests.
pub fn thread() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_BYTES)
}

/// Runs the program's `main` in a way that suits the limits: on another thread, if this one's stack is small.
pub fn adapt<T: Send + 'static>(main: fn() -> T) -> T {
    // glibc reserves 64 MiB of addresses for the heap of each thread, unless they share heaps.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if address_space().is_some() {
        // SAFETY: It takes only numbers.
        #[allow(unsafe_code)]
        let _ = unsafe { libc::mallopt(libc::M_ARENA_MAX, max_threads().min(256) as i32) };
    }
    if cfg!(unix) && limit!(RLIMIT_STACK).is_none_or(|bytes| bytes >= STACK_BYTES as u64) {
        return main();
    }
    match thread().spawn(main) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => crate::disk::halt(format_args!("cannot start a thread: {error}")),
    }
}

/// Says that the system gave no more memory, and names its limit. Showing this allocates nothing.
pub struct Shortage;

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, flag, bytes) = match (address_space(), limit!(RLIMIT_DATA)) {
            (Some(bytes), _) => ("address space", 'v', bytes),
            (None, Some(bytes)) => ("data", 'd', bytes),
            (None, None) => return f.write_str("the system has no more memory to give"),
        };
        let megabytes = bytes >> 20;
        write!(
            f,
            "the system's limit on {what}, {megabytes} MiB, is too low; raise it with `ulimit -{flag}`"
        )
    }
}

/// Whether the system limits memory at all, and so is the likely cause when a mapping fails.
pub fn limits_memory() -> bool {
    address_space().or(limit!(RLIMIT_DATA)).is_some()
}

pub const HUGE_PAGE: usize = 2 << 20;

/// Asks Linux to back a large block with large pages, since a fault for each small one costs more
/// than filling it does.
#[inline]
#[allow(unsafe_code)]
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn prefer_huge_pages(block: *mut u8, size: usize) {
    #[cfg(target_os = "linux")]
    if size >= HUGE_PAGE {
        // With the whole of its first page, the block stays one mapping, which can grow without a copy.
        let lead = block.addr() % 4096;
        // SAFETY: The advice changes no content, and a failure changes nothing.
        unsafe { libc::madvise(block.wrapping_sub(lead).cast(), lead + size, libc::MADV_HUGEPAGE) };
    }
}
