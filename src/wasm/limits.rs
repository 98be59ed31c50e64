//! Caps that keep the work and the memory in proportion to the input.

/// Toolchains write a few dozen sections per module. This counts over the whole file.
pub const MAX_SECTIONS: usize = 100_000;

/// Modules and components inside a component; wasmparser's validator allows as many of each.
pub const MAX_NESTED: usize = 1_000;

/// Each `wac plug` adds one level, and the reader recurses once for each.
pub const MAX_DEPTH: usize = 32;

/// The JavaScript API's limit on imported functions, and on declared ones.
pub const MAX_FUNCTIONS: u32 = 1_000_000;

/// Stale hints are wrong by the thousand, and the first few tell the story.
pub const MAX_PROBLEMS: usize = 100;

/// The JavaScript API's limit on data segments. Any further ones are sized together.
pub const MAX_SEGMENTS: usize = 100_000;

/// The functions and segments of a whole file that each get a node or an item, of some 300 bytes.
pub const MAX_DESCRIBED: usize = 2_000_000;

/// The levels of retained sizes. Trees are walked by recursion, so a longer chain is laid flat.
pub const MAX_RETAINED_DEPTH: usize = 32;

/// The functions that get an item of their own from one `--why`.
pub const MAX_EXPLAINED: usize = 100;
