//! How much of an earlier build was found.

use super::Earlier;
use serde::Serialize;
use std::fmt;

/// How much of a profile or of saved hints was found in another build.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Found {
    /// How many functions were found.
    pub functions: usize,
    /// How many were looked for.
    pub of: usize,
    /// How many of the found are surely unchanged, so that hints on their instructions carry over.
    pub unchanged: usize,
    /// For how many of the others there is a guess. Only a profile has any.
    pub guessed: usize,
    /// The share of the functions' bytes that was found, from 0 to 1.
    pub share: f64,
    /// How many saved hints on instructions were left out.
    #[serde(skip)]
    pub left_out: usize,
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Found { functions, of, unchanged, guessed, left_out, share } = *self;
        let percent = (share * 100.0).floor();
        write!(
            f,
            "found {percent}% of its code: {functions} of {of} functions, {unchanged} of them unchanged"
        )?;
        if guessed > 0 {
            write!(f, "; guessed {guessed} more")?;
        }
        if left_out > 0 {
            write!(f, "; left out {left_out} of its hints on instructions")?;
        }
        Ok(())
    }
}

/// By bytes, where those are known.
pub fn share<'a>(part: impl Iterator<Item = &'a Earlier<'a>>, all: &[Earlier]) -> f64 {
    let weight = |it: &Earlier| {
        it.likeness.map(|it| it.bytes().into()).or(it.bytes).unwrap_or(0).max(1) as f64
    };
    match all.is_empty() {
        true => 1.0,
        false => {
            part.map(weight).fold(0.0, |sum, it| sum + it) / all.iter().map(weight).sum::<f64>()
        }
    }
}
