//! What a name means, in every command: the one matcher of globs, and the spellings that it tries.

pub mod brackets;
mod glob;
#[cfg(feature = "cli")]
mod items;
pub mod rust_name;
#[cfg(feature = "cli")]
mod sieve;
mod spellings;
#[cfg(feature = "cli")]
mod tally;

pub use glob::Glob;
#[cfg(feature = "cli")]
pub use items::selects_item;
pub use spellings::{any_spelling, is_made_up, outer_of};
#[cfg(feature = "cli")]
pub use tally::tally;
