//! The instructions of a body, and where each can lead.

use crate::model::code::Step;
use crate::wasm::Result;
use wasmparser::{Catch, FunctionBody, Handle, Operator, Operator::*};

/// A block that is open. Instructions are known by their positions.
#[derive(Default)]
struct Block {
    /// The offset of a loop, which is where a branch to it leads.
    top: Option<u32>,
    /// The `if` or `try` that leads to its next arm.
    fork: Option<usize>,
    /// The instructions that jump to its end.
    exits: Vec<usize>,
}

/// The steps have no text yet. A `try` or a `try_table` stands for all that may throw inside it.
pub fn steps(body: &FunctionBody, name: impl Fn(u32) -> Option<String>) -> Result<Vec<Step>> {
    let (mut steps, mut open) = (Vec::<Step>::new(), vec![Block::default()]);
    let mut reader = body.get_operators_reader()?;
    while !reader.eof() {
        let (operator, place) = reader.read_with_offset()?;
        let offset_of = |place: u64| (place - body.range().start) as u32;
        let (at, offset, next) =
            (steps.len(), offset_of(place), offset_of(reader.original_position()));
        let mut step = Step { offset, falls_through: falls_through(&operator), ..Step::default() };
        for label in labels(&operator)? {
            match open.iter_mut().nth_back(label as usize) {
                Some(Block { top: Some(top), .. }) => step.jumps.push(*top),
                Some(block) => block.exits.push(at),
                None => {}
            }
        }
        match (&operator, open.last_mut()) {
            (Operator::Block { .. } | TryTable { .. }, _) => open.push(Block::default()),
            (Loop { .. }, _) => open.push(Block { top: Some(offset), ..Block::default() }),
            (If { .. } | Try { .. }, _) => open.push(Block { fork: Some(at), ..Block::default() }),
            (Else | Operator::Catch { .. } | CatchAll, Some(block)) => {
                block.fork.into_iter().for_each(|fork| steps[fork].jumps.push(next));
                block.exits.push(at);
            }
            (End | Delegate { .. }, Some(Block { fork, exits, .. })) => {
                let has_one_arm = |&fork: &usize| steps[fork].jumps.is_empty();
                let is_if = |&fork: &usize| body.as_bytes()[steps[fork].offset as usize] == IF;
                exits.extend(fork.filter(has_one_arm).filter(is_if));
                exits.iter().for_each(|&exit| steps[exit].jumps.push(offset));
                open.pop();
            }
            (Call { function_index } | ReturnCall { function_index }, _)
            | (RefFunc { function_index }, _) => step.callee = name(*function_index),
            _ => {}
        }
        steps.push(step);
    }
    reader.finish()?;
    for step in &mut steps {
        step.jumps.sort_unstable();
        step.jumps.dedup();
    }
    Ok(steps)
}

/// The opcode.
const IF: u8 = 0x04;

/// An instruction that starts another arm is reached from the arm before it, which ends there.
fn falls_through(operator: &Operator) -> bool {
    let starts_arm = matches!(operator, Else | Operator::Catch { .. } | CatchAll);
    let throws = matches!(operator, Unreachable | Throw { .. } | ThrowRef | Rethrow { .. });
    let returns = matches!(
        operator,
        Return | ReturnCall { .. } | ReturnCallIndirect { .. } | ReturnCallRef { .. }
    );
    !(starts_arm || throws || returns || matches!(operator, Br { .. } | BrTable { .. }))
}

/// The relative depths of the blocks that it can branch to.
fn labels(operator: &Operator) -> Result<Vec<u32>> {
    let of_catch = |catch: &Catch| match *catch {
        Catch::One { label, .. } | Catch::OneRef { label, .. } => label,
        Catch::All { label } | Catch::AllRef { label } => label,
    };
    let of_handler = |handler: &Handle| match *handler {
        Handle::OnLabel { label, .. } => Some(label),
        Handle::OnSwitch { .. } => None,
    };
    Ok(match operator {
        Br { relative_depth }
        | BrIf { relative_depth }
        | BrOnNull { relative_depth }
        | BrOnNonNull { relative_depth }
        | BrOnCast { relative_depth, .. }
        | BrOnCastFail { relative_depth, .. }
        | BrOnCastDescEq { relative_depth, .. }
        | BrOnCastDescEqFail { relative_depth, .. } => vec![*relative_depth],
        BrTable { targets } => {
            targets.targets().chain([Ok(targets.default())]).collect::<wasmparser::Result<_>>()?
        }
        TryTable { try_table } => try_table.catches.iter().map(of_catch).collect(),
        Resume { resume_table, .. }
        | ResumeThrow { resume_table, .. }
        | ResumeThrowRef { resume_table, .. } => {
            resume_table.handlers.iter().filter_map(of_handler).collect()
        }
        _ => Vec::new(),
    })
}
