//! The public face of the crate. Its types are opaque, so that the inside can change.

mod check;
mod code;
mod edited;
mod injection;
mod instruction;
mod profile;
mod read;
mod rules;

pub use check::{Finding, check};
pub use code::{disassemble, features};
pub use edited::{Edited, strip, strip_only};
pub use injection::{Injection, Symbols, WARM_UP_SCRIPT, WARM_UP_TYPES, inject};
pub use instruction::InstructionHint;
pub use profile::{Called, Profile};
pub use read::{Function, read, read_json};
pub use rules::Rules;

use crate::model::Problem;
use std::fmt;

/// Why a module, a profile or a hint was refused.
#[derive(Debug)]
pub struct Error(Problem);

impl Error {
    /// Where the flaw is, if it is at one place in the module or the profile that was read.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

/// The JSON that `write` gives.
fn written(write: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).expect("a Vec takes every write");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}
