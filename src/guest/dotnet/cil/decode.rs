//! From the bytes of a body to its instructions.

use super::body::{Body, Fault, Instruction, Label, Operand, Place};
use super::opcode::{ESCAPE, Op, SIZES, Shape};
use super::stored::Stored;
use crate::dotnet::metadata::Token;
use crate::model::{Error, Result};
use crate::reader::Reader;

impl Stored<'_> {
    /// Counts the instructions without keeping them. A prefix counts as one, and so does a whole
    /// `switch`.
    pub fn count(&self) -> Result<u64> {
        let (mut at, mut count) = (0, 0);
        while at < self.code.rest().len() {
            at += self.size_at(at)?;
            count += 1;
        }
        Ok(count)
    }

    /// Calls `each` with the token of every instruction that has one, and with the instruction's offset in the file.
    #[inline]
    pub fn tokens(&self, mut each: impl FnMut(Token, u64) -> Result<()>) -> Result<()> {
        let (code, mut at) = (self.code.rest(), 0);
        while at < code.len() {
            let bytes = &code[at..at + self.size_at(at)?];
            // A token is the four bytes after an opcode of one byte or of two.
            if let Some((opcode, &operand)) = bytes.split_last_chunk()
                && let Some(op) = match *opcode {
                    [only] => Op::of(only.into()),
                    [ESCAPE, second] => Op::of(u16::from_be_bytes([ESCAPE, second])),
                    _ => None,
                }
                && op.shape.is_token()
            {
                each(Token(u32::from_le_bytes(operand)), self.code.offset() + at as u64)?;
            }
            at += bytes.len();
        }
        Ok(())
    }

    /// The size of the instruction at this offset. Only one whose first byte does not tell is decoded.
    #[inline(always)]
    fn size_at(&self, at: usize) -> Result<usize> {
        let code = self.code.rest();
        match usize::from(SIZES[usize::from(code[at])]) {
            size if size > 0 && at + size <= code.len() => Ok(size),
            _ => Ok(self.instruction(at as u32)?.size() as usize),
        }
    }

    /// Yields each instruction with its offset. Branch targets are still offsets, and have not been
    /// checked.
    pub fn instructions(&self) -> impl Iterator<Item = Result<(u32, Instruction)>> {
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let offset = next.filter(|&offset| offset < self.code_size())?;
            let instruction = self.instruction(offset);
            next = instruction.as_ref().ok().map(|instruction| offset + instruction.size());
            Some(instruction.map(|instruction| (offset, instruction)))
        })
    }

    fn instruction(&self, offset: u32) -> Result<Instruction> {
        let start = self.code.offset() + u64::from(offset);
        let bytes = Reader::new(&self.code.rest()[offset as usize..], start);
        decode(bytes, offset).map_err(|error| error.within(Label(offset)))
    }

    /// Decodes it, and turns each offset into the index of an instruction.
    pub fn link(&self) -> Result<Body> {
        let (mut offsets, code): (Vec<_>, _) = self.instructions().collect::<Result<_>>()?;
        offsets.push(self.code_size());
        let mut body = Body { header: self.header, code, regions: self.regions.clone() };
        match link(&mut body, &offsets) {
            Ok(()) => Ok(body),
            Err(fault) => Err(self.locate(&body, fault)),
        }
    }

    /// Turns a fault in `body`, which [`Self::link`] returned, into an error with a file offset.
    pub fn locate(&self, body: &Body, Fault { place, message }: Fault) -> Error {
        match place {
            Place::Header => Error::at(self.extent.start, message),
            Place::Instruction(index) => {
                let offset = body.code[index].origin.unwrap_or_default();
                Error::at(self.code.offset() + u64::from(offset), message).within(Label(offset))
            }
            Place::Region(index) => {
                let clauses = self.code.offset() + u64::from(self.code_size());
                Error::at(clauses, message).within(format_args!("exception region {index}"))
            }
        }
    }
}

fn link(body: &mut Body, offsets: &[u32]) -> std::result::Result<(), Fault> {
    let resolve = |position: &mut u32, place: Place, what: &str| {
        let label = Label(*position);
        *position = match offsets.binary_search(position) {
            Ok(index) => index as u32,
            Err(index) if index == offsets.len() => {
                return place.fault(format!("{what} {label}, outside the code"));
            }
            Err(_) => return place.fault(format!("{what} {label}, inside an instruction")),
        };
        Ok(())
    };
    for (index, instruction) in body.code.iter_mut().enumerate() {
        for target in instruction.targets_mut() {
            resolve(target, Place::Instruction(index), "a branch goes to")?;
        }
    }
    for (index, region) in body.regions.iter_mut().enumerate() {
        for bound in region.bounds_mut() {
            resolve(bound, Place::Region(index), "it has a bound at")?;
        }
    }
    Ok(())
}

fn decode(mut bytes: Reader, offset: u32) -> Result<Instruction> {
    let start = bytes.offset();
    let code = match bytes.u8()? {
        ESCAPE => u16::from_be_bytes([ESCAPE, bytes.u8()?]),
        byte => byte.into(),
    };
    let op =
        Op::of(code).ok_or_else(|| Error::at(start, format!("there is no opcode {code:#04x}")))?;
    let end = offset + u32::from(op.size());
    let operand = match op.shape {
        Shape::Nothing => Operand::None,
        Shape::U8 | Shape::ShortVariable => Operand::Number(bytes.u8()?.into()),
        Shape::I8 => Operand::Number(bytes.u8()?.cast_signed().into()),
        Shape::Variable => Operand::Number(bytes.u16()?.into()),
        Shape::I32 | Shape::F32 => Operand::Number(bytes.u32()?.cast_signed().into()),
        Shape::I64 | Shape::F64 => Operand::Number(bytes.u64()?.cast_signed()),
        Shape::ShortTarget => {
            Operand::Target(end.wrapping_add_signed(bytes.u8()?.cast_signed().into()))
        }
        Shape::Target => Operand::Target(end.wrapping_add(bytes.u32()?)),
        Shape::Targets => {
            let count = bytes.u32()?;
            let mut table = bytes.table(count as usize, 4)?;
            let targets = (0..count).map(|_| Ok((end + 4 * count).wrapping_add(table.u32()?)));
            Operand::Targets(targets.collect::<Result<_>>()?)
        }
        Shape::Method
        | Shape::Field
        | Shape::Type
        | Shape::Signature
        | Shape::Text
        | Shape::Member => Operand::Token(Token(bytes.u32()?)),
    };
    Ok(Instruction { op, operand, origin: Some(offset) })
}
