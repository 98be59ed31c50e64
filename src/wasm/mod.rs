//! Hint sections of a Wasm module: read, write, check, and select functions.
//!
//! A [`Binary`] is a file cut into sections. [`decode`] gives the [`Hints`] of each of its modules;
//! [`Rules`] and a [`Listing`] make new ones. [`inject`] and [`strip`] return an [`Edit`], which says
//! what to change and leaves the copying to the caller.

mod binary;
mod demangle;
mod describe;
mod edit;
mod findings;
mod graph;
mod hint;
mod hints;
mod instructions;
mod legacy;
mod limits;
mod listing;
mod module;
mod name_section;
mod names;
mod owners;
mod rewrite;
mod rules;
mod sections;
mod select;
mod size;
mod sniff;
mod source_map;
mod symbols;
#[cfg(test)]
mod tests;

pub use binary::Binary;
pub use describe::{Extras, describe};
pub use edit::{Edit, Piece, Splice};
pub use findings::Findings;
pub use hint::{Hint, Priority};
pub use hints::{Dialect, Hints, Site, Target};
pub use legacy::Effect;
pub use listing::{Entry, Listing, ModuleListing};
pub use module::Module;
pub use name_section::add_names;
pub use rewrite::{SideEffects, inject, removals, side_effects, strip};
pub use rules::{Rule, Rules};
pub use sections::{Kind, Layout, decode, move_hints};
pub use select::Selector;
pub use sniff::{HEAD_BYTES, is_named_like_wasm, is_wasm, mistake, stand_in};
pub use source_map::shift_source_map;
pub use symbols::Symbols;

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
