//! Counts what each thread allocates, so that the memory limit also holds for code on the host.
//!
//! A failed allocation cannot be caught, so going over the allowance ends the process. Where only
//! one input of many may be lost, that is a process of its own: see `helper`.

use super::system::{self, Shortage};
use crate::disk::halt;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What the system's allocator adds to each block, roughly.
const OVERHEAD: i64 = 16;

/// Far from both ends, since a thread may also free what others have allocated.
const UNLIMITED: i64 = i64::MAX / 2;

/// Why there is no more memory.
#[derive(Clone, Copy)]
pub enum Lack {
    Allowance,
    System,
}

/// Ends the process, without allocating much.
pub type Ending = fn(Lack) -> !;

thread_local! {
    static LEFT: Cell<i64> = const { Cell::new(UNLIMITED) };
    static ENDING: Cell<Option<Ending>> = const { Cell::new(None) };
}

/// Says how a lack of memory on this thread ends the process.
pub fn end_by(ending: Ending) {
    ENDING.set(Some(ending));
}

/// Does `work` with this many bytes to allocate on this thread, and also returns how many are left.
pub fn allow<T>(bytes: u64, work: impl FnOnce() -> T) -> (T, u64) {
    LEFT.set(bytes.min(UNLIMITED as u64) as i64);
    let result = work();
    (result, LEFT.replace(UNLIMITED).max(0) as u64)
}

/// Whether this thread is inside [`allow`].
pub fn is_counting() -> bool {
    LEFT.get() < UNLIMITED / 2
}

/// The allocator of the program.
pub struct Allocator;

#[inline]
fn charge(bytes: i64) {
    let left = LEFT.get().saturating_sub(bytes);
    LEFT.set(left);
    if left < 0 {
        end(Lack::Allowance);
    }
}

#[inline]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        end(Lack::System);
    }
    system::prefer_huge_pages(block, size);
    block
}

#[cold]
fn end(lack: Lack) -> ! {
    LEFT.set(UNLIMITED);
    match ENDING.get() {
        Some(ending) => ending(lack),
        None => halt(format_args!("{Shortage}")),
    }
}

// SAFETY: Each call goes to the system's allocator as it is, and nothing here unwinds.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        charge((layout.size() as i64).saturating_add(OVERHEAD));
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        charge((layout.size() as i64).saturating_add(OVERHEAD));
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        charge(size as i64 - layout.size() as i64);
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        charge(-(layout.size() as i64) - OVERHEAD);
        unsafe { System.dealloc(block, layout) }
    }
}
