//! The pass that cuts a module into a first part and later ones.
//!
//! The first part keeps all the state of the module (memories, tables, globals and tags), its
//! imports and exports, and the code that start-up needs. Each other function that something there
//! can reach is a stub, which has its part loaded and then calls it through an added table. So a
//! function is the same object in every table and export, before and after its code has arrived.
//!
//! A later part holds either code or the active data segments, and imports what it needs from the
//! first. The loader links them, and calls the start function once the data is in place.
//! The last may hold the whole code again, to take over in an instance that stays busy.

mod first;
mod handover;
mod later;
mod layout;
mod share;
mod stubs;
mod uses;
mod whole;

pub use first::is_for_debugging;
pub use stubs::{NAMES, Names, PREFIX};
pub use uses::active_data_bytes;
pub use whole::built_ins_of_whole;

use super::derived::refuse_derived;
use super::pipeline::{Change, Pass, Refusal};
use crate::model::Problem;
use crate::wasm::{Binary, Spaces};
use layout::Layout;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use wasm_encoder::SectionId;
use wasmparser::{Export, WasmFeatures};

/// On a page's own thread, Chromium links no larger module at once, as a stub must.
pub const MAX_PART_BYTES: usize = 8 << 20;
/// This much code and names leave room for the imports and the stubs of a part.
pub const PART_BYTES: usize = 6_500_000;

/// These proposals name functions and globals in ways that the pass does not follow.
const UNFINISHED: WasmFeatures = WasmFeatures::SHARED_EVERYTHING_THREADS
    .union(WasmFeatures::STACK_SWITCHING)
    .union(WasmFeatures::CUSTOM_DESCRIPTORS);

pub struct Split<'a> {
    /// The functions that stay in the first part. With `None`, all do.
    pub needed: Option<&'a BTreeSet<u32>>,
    /// Lists of functions that are needed soon after, the soonest first. Each list gets parts of its own.
    pub next: &'a [&'a [u32]],
    /// Whether the active data segments become a part.
    pub data_last: bool,
    /// How much code a later part may hold.
    pub part_bytes: usize,
    pub whole: Whole,
}

/// When to write the whole code too, for a module that has a later part and allows a handover.
#[derive(Clone, Copy)]
pub enum Whole {
    Never,
    IfFaster,
    Always,
}

/// What a part is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub enum Role {
    First,
    Data,
    /// A share of the code that comes later. A stub asks the loader for it by its number.
    /// The lower that is, the likelier a visitor is to need the part.
    Rest {
        number: u32,
    },
    Whole,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Role::First => "first",
            Role::Data => "data",
            Role::Rest { .. } => "rest",
            Role::Whole => "whole",
        })
    }
}

pub struct Parts {
    /// Of each later part, in the order in which the pipeline gives them. The whole code is the last, if it is there.
    pub roles: Vec<Role>,
    /// Whether the code of a later part makes a reference to a function.
    pub refers_across: bool,
    /// The one function that has another index in the first part: its old one and its new one.
    moved: (u32, u32),
    /// The number of the later part of each function that has one.
    pub homes: BTreeMap<u32, u32>,
}

impl Parts {
    /// The index that a function has in the first part.
    pub fn index(&self, function: u32) -> u32 {
        if function == self.moved.0 { self.moved.1 } else { function }
    }
}

impl Pass for Split<'_> {
    type Summary = Parts;

    fn run(self, binary: &Binary) -> Result<(Change, Parts), Refusal> {
        let module = crate::wasm::core_module_with(binary, WasmFeatures::all() - UNFINISHED)?;
        refuse_derived(module)?;
        let spaces = Spaces::read(module)?;
        let exports = spaces.entries::<Export>(SectionId::Export)?;
        let mut names =
            exports.iter().map(|e| e.name).chain(spaces.imports.iter().map(|i| i.module));
        if let Some(name) = names.find(|name| name.starts_with(PREFIX)) {
            return Err(
                Problem::error(format!("it uses the name {name}, as a split module does")).into()
            );
        }

        let has_data = self.data_last && uses::active_data_bytes(&spaces)? > 0;
        let layout = Layout::new(&spaces, &self, has_data)?;
        let mut parts = Vec::new();
        if has_data {
            parts.push((Role::Data, later::data(&layout)?));
        }
        for part in &layout.parts {
            parts.push((Role::Rest { number: part.number }, later::code(&layout, part)?));
        }
        if let Some(handover) = &layout.handover {
            parts.push((Role::Whole, whole::write(&layout, handover)?));
        }
        let (roles, parts) = parts.into_iter().unzip();
        let moved = (module.functions.start, module.functions.end);
        let later = layout.parts.iter().flat_map(|part| &part.functions);
        let refers_across =
            later.flat_map(|function| &layout.body(*function).uses.functions).any(|it| !it.is_call);
        Ok((
            Change { module: first::write(&layout)?, parts },
            Parts { roles, refers_across, moved, homes: layout.homes },
        ))
    }
}
