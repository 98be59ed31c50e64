//! What a name means, in every command: the one matcher of globs, and the spellings that it tries.

mod glob;
#[cfg(feature = "cli")]
mod items;
mod spellings;
#[cfg(feature = "cli")]
mod tally;

pub use glob::Glob;
#[cfg(feature = "cli")]
pub use items::selects_item;
pub use spellings::{any_spelling, is_made_up, outer_of};
#[cfg(feature = "cli")]
pub use tally::tally;
