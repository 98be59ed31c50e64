//! Wasm modules and components, from bytes to bytes.
//!
//! A [`Binary`] is a file cut into sections. [`hints`] reads and writes the hint sections of its
//! modules, [`describe`] sizes and names their parts, and [`edit`] holds a change as splices, which
//! leaves the copying to the caller.

mod binary;
mod changeable;
mod describe;
mod edit;
pub mod features;
mod findings;
mod hints;
pub mod likeness;
mod limits;
mod module;
mod names;
mod proposals;
pub mod references;
pub mod rewritten;
mod section;
mod select;
mod sniff;
#[cfg(test)]
mod tests;
pub mod v8_limits;
mod validate;
pub mod webcil;

pub use binary::Binary;
pub use changeable::{core_module, core_module_with};
pub use describe::{Choice, Counted, Counts, render};
pub use describe::{Extras, FORMAT, Heat, Symbols, describe};
#[cfg(feature = "cli")]
pub use describe::{overview, summarize};
pub use edit::encode;
pub use edit::extension::Extension;
pub use edit::side_effects::{Attachment, SOURCE_MAP_URL, source_map_url};
pub use edit::source_map::shift_source_map;
pub use edit::spaces::Spaces;
pub use edit::splice::{Edit, Piece, Splice};
pub use findings::Findings;
pub use hints::function_hint::{Hint, Priority};
pub use hints::instructions::{valid_frequency, valid_targets};
pub use hints::legacy::Effect;
pub use hints::listing::{Entry, Listing, ModuleListing};
pub use hints::module_hints::{Dialect, Hints, Site, Target, inside};
pub use hints::rules::{Rule, Rules};
pub use hints::sections::{Kind, Layout, decode, move_hints};
pub use hints::write::{insertions, removals};
pub use module::Module;
pub use rewritten::Rewritten;
pub use section::Section;
pub use select::Selector;
pub use sniff::{HEAD_BYTES, is_named_like_wasm, is_wasm, mistake, stand_in};

use crate::model::Problem;

type Result<T> = std::result::Result<T, Problem>;

impl From<wasmparser::Error> for Problem {
    fn from(error: wasmparser::Error) -> Self {
        Problem::error(error.message()).at(error.offset())
    }
}

/// Says where a problem arose, before its message.
fn within(place: impl std::fmt::Display, problem: Problem) -> Problem {
    Problem { message: format!("{place}: {}", problem.message), ..problem }
}
