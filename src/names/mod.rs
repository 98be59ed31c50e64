//! What a name means, in every command and for every format: how it is demangled or restored, whom it
//! belongs to, and the one matcher of globs.

pub mod brackets;
pub mod demangle;
pub mod generics;
mod glob;
#[cfg(feature = "cli")]
mod instances;
mod items;
#[cfg(feature = "cli")]
pub mod mapping;
pub mod owners;
pub mod rust_name;
mod search;
#[cfg(feature = "cli")]
mod sieve;
mod spellings;
#[cfg(feature = "cli")]
pub mod symbols;
pub mod tags;
#[cfg(feature = "cli")]
mod tally;
#[cfg(feature = "cli")]
mod variant;

pub use demangle::Demangler;
pub use glob::Glob;
#[cfg(feature = "cli")]
pub use instances::pair_instances;
#[cfg(feature = "cli")]
pub use items::keep_selected;
pub use owners::{Owners, alias_owners};
pub use search::Search;
pub use spellings::{any_spelling, is_made_up, outer_of};
#[cfg(feature = "cli")]
pub use tally::tally;
#[cfg(feature = "cli")]
pub use variant::variant;
