//! Finds the functions of an earlier build in a later one, by their names and by their code.
//!
//! The earlier build is gone by then. So a profile or a file of saved hints keeps a [`Likeness`] of each of its functions,
//! and [`Later::find`] pairs those with the functions of a module.

mod found;
mod instructions;
mod matches;
mod names;
mod pairing;
mod rounds;
mod scan;
mod side;
mod sketch;
mod strings;
#[cfg(test)]
mod tests;
mod text;

pub use found::Found;
pub use matches::{Later, Matches};

use super::{Module, Result};
use sketch::{Index, Sketch};
use std::collections::HashMap;

/// A name, a shape, a key or a callee that more functions share points to none of them.
const MAX_SHARING: usize = 24;
const TWIN: u8 = 101;

/// What the code of a function is like. `docs/profile-format.md` describes each field, since files hold them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Likeness {
    traits: Traits,
    /// In percent, the overlap of its sketch with the most alike of its own build. It is [`TWIN`] if another has its shape.
    rival: u8,
    /// The [mark](scan::Scanned::mark) of each of its callees.
    marks: Vec<u16>,
    /// The offset of each `if`, `br_if` and call.
    sites: Vec<u32>,
}

/// The part of a likeness that is taken of every function of a module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Traits {
    /// A digest of its instructions, without the indices and addresses that move in each build.
    shape: u64,
    /// A digest of what the shape leaves out, as far as that stays: the globals that it uses, the strings that it points to,
    /// and whether each other address is above the one before.
    operands: u32,
    /// A digest of its parameters and results.
    signature: u16,
    bytes: u32,
    sketch: Sketch,
    /// The function of each direct call and each `ref.func`, in the order of the code.
    callees: Vec<u32>,
}

/// What a file knows of a function of an earlier build.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub function: u32,
    pub name: Option<&'a str>,
    pub likeness: Option<&'a Likeness>,
    /// The size of its body.
    pub bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// It is the most alike that is left. That does not count as found.
    Guess,
    /// It is much alike, though another may be nearly so.
    Likely,
    /// It is also far more alike than any other in the module.
    Clear,
    /// It alone has the name or the shape, or it is called in the same place of unchanged code.
    Sure,
}

impl Likeness {
    /// One for each of these functions. All must be declared.
    pub fn of(module: &Module, functions: impl IntoIterator<Item = u32>) -> Result<Vec<Likeness>> {
        let position = |function: u32| (function - module.functions.start) as usize;
        let wanted = Vec::from_iter(functions.into_iter().map(position));
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let (scanned, bodies) = (scan::scan(module)?, module.bodies()?);
        let all = &scanned.traits;
        let mut shapes: HashMap<u64, u32> = HashMap::new();
        all.iter().for_each(|traits| *shapes.entry(traits.shape).or_default() += 1);
        let sketches = all.iter().map(|traits| &traits.sketch).enumerate();
        let index = Index::new(wanted.iter().map(|it| &all[*it].sketch), sketches);
        let likeness = |&own: &usize| {
            let traits = all[own].clone();
            let percent =
                |other: usize| (traits.sketch.overlap(&all[other].sketch) * 100.0).ceil() as u8;
            let rival = match shapes[&traits.shape] {
                1 => index
                    .like(&traits.sketch)
                    .into_iter()
                    .filter(|it| *it != own)
                    .map(percent)
                    .max(),
                _ => Some(TWIN),
            };
            Ok(Likeness {
                rival: rival.unwrap_or(0),
                marks: traits.callees.iter().map(|it| scanned.mark(*it)).collect(),
                sites: instructions::sites(&bodies[own])?,
                traits,
            })
        };
        wanted.iter().map(likeness).collect()
    }

    /// The size of its body.
    pub fn bytes(&self) -> u32 {
        self.traits.bytes
    }
}

impl Traits {
    /// Whether the code is the same, but perhaps for its callees.
    fn has_code_of(&self, other: &Traits) -> bool {
        (self.shape, self.operands) == (other.shape, other.operands)
    }
}

/// Folds a value into a digest. Files hold the results, so this may never change.
fn mix(digest: u64, value: u64) -> u64 {
    let product = u128::from(digest ^ value ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

fn mix_bytes(digest: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(digest, |digest, byte| mix(digest, u64::from(*byte)))
}
