//! The instructions of a function, by what stays of them from build to build.
//!
//! The commonest are read here, which halves the time. wasmparser finds the end of any other.

use crate::model::Problem;
use crate::wasm::Result;
use wasmparser::{
    BinaryReader, FrameKind, FrameStack, FunctionBody, VisitOperator, VisitSimdOperator,
};

pub enum Instruction<'a> {
    /// It uses the local of this index.
    Local(u32),
    /// It uses the global of this index.
    Global(u64),
    /// It calls or names this function.
    Function(u32),
    /// An `i32.const`, or the offset of a load or a store.
    Number(i64),
    /// An `i64.const`.
    Wide(i64),
    /// The bytes of a floating-point constant.
    Float(&'a [u8]),
    /// The bytes of a branch's labels.
    Labels(&'a [u8]),
    /// The rest of its opcode, after a prefix.
    Prefixed(u64),
    /// Its immediates, if it has any, are indices that move.
    Plain,
}

/// Gives the offset and the opcode of each instruction too.
#[inline]
pub fn each<'a>(
    body: &FunctionBody<'a>,
    mut visit: impl FnMut(usize, u8, Instruction<'a>),
) -> Result<()> {
    let (all, start) = (body.as_bytes(), body.range().start);
    let mut rest =
        &all[(body.get_binary_reader_for_operators()?.original_position() - start) as usize..];
    while let Some((&opcode, immediates)) = rest.split_first() {
        let offset = all.len() - rest.len();
        let at = start + offset as u64;
        let malformed = |_| Problem::error("an instruction is malformed").at(at);
        let unsigned = |bytes: &mut &[u8]| leb128::read::unsigned(bytes).map_err(malformed);
        let signed = |bytes: &mut &[u8]| leb128::read::signed(bytes).map_err(malformed);
        rest = immediates;
        let instruction = match (opcode, immediates) {
            (0x20..=0x22, _) => Instruction::Local(unsigned(&mut rest)? as u32),
            (0x23 | 0x24, _) => Instruction::Global(unsigned(&mut rest)?),
            // `call`, `return_call` and `ref.func`
            (0x10 | 0x12 | 0xd2, _) => Instruction::Function(unsigned(&mut rest)? as u32),
            (0x41, _) => Instruction::Number(signed(&mut rest)?),
            (0x42, _) => Instruction::Wide(signed(&mut rest)?),
            // A load or a store of the first memory has its alignment first.
            (0x28..=0x3e, [..0x40, after @ ..]) => {
                rest = after;
                Instruction::Number(unsigned(&mut rest)? as i64)
            }
            // `br` and `br_if`
            (0x0c | 0x0d, [..0x80, after @ ..]) => {
                rest = after;
                Instruction::Labels(&immediates[..1])
            }
            // `block`, `loop` and `if` with no type
            (0x02..=0x04, [0x40, after @ ..]) => {
                rest = after;
                Instruction::Plain
            }
            // `else`, `end`, `drop`, `select` and arithmetic
            (0x05 | 0x0b | 0x1a | 0x1b | 0x45..=0xc4, _) => Instruction::Plain,
            _ => {
                let mut reader = BinaryReader::new(&all[offset..], at);
                reader.visit_operator(&mut Skip)?;
                let mut own;
                (own, rest) = immediates.split_at(reader.current_position() - 1);
                match opcode {
                    0x0c..=0x0e => Instruction::Labels(own),
                    0x43 | 0x44 => Instruction::Float(own),
                    0xfb..=0xfe => Instruction::Prefixed(unsigned(&mut own)?),
                    _ => Instruction::Plain,
                }
            }
        };
        visit(offset, opcode, instruction);
    }
    Ok(())
}

/// The offset of each `if`, `br_if` and call, which are the instructions that take a hint.
pub fn sites(body: &FunctionBody) -> Result<Vec<u32>> {
    let mut sites = Vec::new();
    each(body, |offset, opcode, _| {
        sites.extend(matches!(opcode, 0x04 | 0x0d | 0x10..=0x15).then_some(offset as u32))
    })?;
    Ok(sites)
}

/// Makes nothing of an instruction.
struct Skip;

/// Of the instructions that it gets, only the handlers of a `try` must be in a certain block.
impl FrameStack for Skip {
    fn current_frame(&self) -> Option<FrameKind> {
        Some(FrameKind::LegacyTry)
    }
}

macro_rules! skip {
    ($(@$proposal:ident $op:ident $({ $($arg:ident: $ty:ty),* })? => $visit:ident ($($ann:tt)*))*) => {
        $(fn $visit(&mut self $($(, _: $ty)*)?) {})*
    };
}

impl<'a> VisitOperator<'a> for Skip {
    type Output = ();

    fn simd_visitor(&mut self) -> Option<&mut dyn VisitSimdOperator<'a, Output = ()>> {
        Some(self)
    }

    wasmparser::for_each_visit_operator!(skip);
}

impl VisitSimdOperator<'_> for Skip {
    wasmparser::for_each_visit_simd_operator!(skip);
}
