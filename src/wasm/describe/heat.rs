//! Grades the functions of a size tree by what a profile saw of them.

use crate::model::{Grade, Node, Problem, Scale};
use crate::wasm::{Binary, Findings, Result};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt::Debug;

const NOT_RUN: u8 = 3;

/// A record of what a module did.
pub trait Heat: Debug + Send + Sync {
    /// Each function that ran, with the instructions that it ran. It fails if the record is of another program.
    fn of(&self, binary: &Binary, findings: &mut Findings) -> Result<Vec<(u32, u64)>>;
}

/// `functions` has a leaf for each function of `binary`. The hot ones are the fewest that together ran 90% of the
/// instructions, and the warm ones bring that to 99%.
pub fn grade(
    functions: &mut [Node],
    binary: &Binary,
    heat: &dyn Heat,
    findings: &mut Findings,
) -> Result<()> {
    if binary.modules.len() > 1 {
        return Err(Problem::error("a profile colours one module, and this component has several"));
    }
    let mut hottest = heat.of(binary, findings)?;
    hottest.sort_by_key(|&(_, instructions)| Reverse(instructions));
    let total = hottest.iter().map(|&(_, instructions)| u128::from(instructions)).sum::<u128>();
    let mut before = 0;
    let ranks = hottest.into_iter().map(|(function, instructions)| {
        let rank = match before * 100 / total.max(1) {
            ..90 => 0,
            90..99 => 1,
            _ => 2,
        };
        before += u128::from(instructions);
        (function, rank)
    });
    let ranks: HashMap<u32, u8> = ranks.collect();
    for node in functions {
        let rank = node.index.and_then(|function| ranks.get(&function).copied());
        node.ran = Some(if rank.is_some() { node.bytes } else { 0 });
        node.grade = Some(Grade { rank: rank.unwrap_or(NOT_RUN), scale: Scale::Heat });
    }
    Ok(())
}
