//! The `Code` attribute and its instructions (JVMS 4.7.3).

use super::attribute::Attributes;
use super::opcode::{self, Operand};
use crate::model::Result;
use crate::reader::Reader;

pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytecode: Reader<'a>,
    /// Eight bytes each.
    pub handlers: Reader<'a>,
    pub attributes: Attributes<'a>,
}

impl<'a> Code<'a> {
    pub fn read(mut body: Reader<'a>) -> Result<Self> {
        let code = Code {
            max_stack: body.u16_be()?,
            max_locals: body.u16_be()?,
            bytecode: body.u32_be().and_then(|length| body.take(length as usize))?,
            handlers: body.u16_be().and_then(|count| body.table(count.into(), 8))?,
            attributes: Attributes::read(&mut body)?,
        };
        body.finish("the Code attribute")?;
        Ok(code)
    }

    /// Calls `each` with the instructions in order.
    #[inline]
    pub fn walk(&self, mut each: impl FnMut(Instruction<'a>)) -> Result<()> {
        let mut reader = self.bytecode;
        let size = reader.rest().len();
        while let Some(&first) = reader.rest().first() {
            let pc = size - reader.rest().len();
            let (opcode, length) = match opcode::LENGTHS[usize::from(first)] {
                0 => measure(reader, pc)?,
                length => (first, length.into()),
            };
            each(Instruction { pc, opcode, bytes: reader.bytes(length)? });
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    /// From the start of the method's bytecode.
    pub pc: usize,
    /// After `wide`, the opcode that it widens.
    pub opcode: u8,
    pub bytes: &'a [u8],
}

impl Instruction<'_> {
    pub fn operand(&self) -> Operand {
        opcode::operand(self.opcode).unwrap_or(Operand::None)
    }

    /// The index of the constant that it names.
    pub fn constant(&self) -> Option<u16> {
        use Operand::*;
        match (self.operand(), self.bytes) {
            (NarrowConstant, &[_, index]) => Some(index.into()),
            (
                Constant | Field | Method | InterfaceMethod | CallSite | Class | ArrayClass,
                &[_, high, low, ..],
            ) => Some(u16::from_be_bytes([high, low])),
            _ => Option::None,
        }
    }

    /// Where it may jump to, which may be outside the code. The default of a switch comes first.
    pub fn targets(&self) -> Vec<i64> {
        let steps = match (self.operand(), self.bytes) {
            (Operand::Branch, &[_, high, low]) => vec![i16::from_be_bytes([high, low]).into()],
            (Operand::WideBranch, &[_, a, b, c, d]) => vec![i32::from_be_bytes([a, b, c, d])],
            (Operand::TableSwitch, _) => {
                self.switch_words().take(1).chain(self.switch_words().skip(3)).collect()
            }
            (Operand::LookupSwitch, _) => {
                self.switch_words().take(1).chain(self.switch_words().skip(3).step_by(2)).collect()
            }
            _ => Vec::new(),
        };
        steps.into_iter().map(|step| self.pc as i64 + i64::from(step)).collect()
    }

    fn switch_words(&self) -> impl Iterator<Item = i32> {
        let words = self.bytes[1 + padding(self.pc)..].as_chunks().0;
        words.iter().map(|&word| i32::from_be_bytes(word))
    }
}

/// The operands of a switch align to 4 from the start of the bytecode, not of the file.
fn padding(pc: usize) -> usize {
    3 - pc % 4
}

/// The opcode and length of an instruction whose first byte does not tell them.
fn measure(start: Reader, pc: usize) -> Result<(u8, usize)> {
    let mut reader = start;
    let opcode = reader.u8()?;
    let (cases, case_size) = match opcode::operand(opcode) {
        Some(Operand::Wide) => {
            let widened = reader.u8()?;
            return match opcode::operand(widened) {
                Some(Operand::Local) => Ok((widened, 4)),
                Some(Operand::Increment) => Ok((widened, 6)),
                _ => Err(start.error(format!("opcode {widened} cannot follow wide"))),
            };
        }
        Some(Operand::TableSwitch) => {
            reader.skip(padding(pc) + 4)?;
            let (low, high) = (reader.i32_be()?, reader.i32_be()?);
            (i64::from(high) - i64::from(low) + 1, 4)
        }
        Some(Operand::LookupSwitch) => {
            reader.skip(padding(pc) + 4)?;
            (reader.i32_be()?.into(), 8)
        }
        _ => return Err(start.error(format!("unknown opcode {opcode}"))),
    };
    let cases =
        usize::try_from(cases).map_err(|_| start.error(format!("a switch has {cases} cases")))?;
    reader.table(cases, case_size)?;
    Ok((opcode, start.rest().len() - reader.rest().len()))
}
