//! The `code_item` and the `debug_info_item`.

use super::kind::Kind;
use super::visitor::{References, Visitor, sleb, uleb};
use crate::model::Result;
use crate::reader::Reader;

/// Where in a `code_item` the number of units of its instructions is.
pub const LENGTH_OFFSET: usize = 12;
/// The most arguments that a call can pass without their being in a row of registers.
const MAX_LOOSE_ARGUMENTS: u16 = 5;

pub fn code(reader: &mut Reader, visitor: &mut impl Visitor) -> Result<()> {
    let start = reader.offset();
    let (registers, ins, outs, tries) =
        (reader.u16()?, reader.u16()?, reader.u16()?, reader.u16()?);
    let fits = ins <= registers && outs <= registers.max(MAX_LOOSE_ARGUMENTS);
    visitor.require(fits, start, "a method has more arguments than registers");
    visitor.optional(Kind::DebugInfo, 0, reader)?;
    let units = reader.u32()?;
    visitor.instructions(reader.table(units as usize, 2)?)?;
    if tries == 0 {
        return Ok(());
    }
    if units % 2 == 1 {
        let offset = reader.offset();
        visitor.require(reader.u16()? == 0, offset, "padding is not zero");
    }
    let mut tries = reader.table(tries.into(), 8)?;
    let (handlers, mut end) = (handlers(reader, units, visitor)?, 0);
    while !tries.is_empty() {
        let (offset, from) = (tries.offset(), u64::from(tries.u32()?));
        let (to, handler) = (from + u64::from(tries.u16()?), u64::from(tries.u16()?));
        let fits = end <= from && from < units.into() && to <= units.into();
        visitor.require(fits, offset, "a try block is out of order or outside its code");
        let exists = handlers.binary_search(&handler).is_ok();
        visitor.require(exists, offset + 6, "a try block names no handler");
        end = to;
    }
    Ok(())
}

/// Reads an `encoded_catch_handler_list`, and gives the offset of each handler in it.
fn handlers(reader: &mut Reader, units: u32, visitor: &mut impl Visitor) -> Result<Vec<u64>> {
    let (list, mut offsets) = (reader.offset(), Vec::new());
    for _ in 0..uleb(reader)? {
        offsets.push(reader.offset() - list);
        // A count that is not positive means that a catch-all follows the typed catches.
        let count = sleb(reader)?;
        for catch in 0..count.unsigned_abs() + u32::from(count <= 0) {
            if catch < count.unsigned_abs() {
                visitor.leb(Kind::Type, reader)?;
            }
            let offset = reader.offset();
            visitor.require(uleb(reader)? < units, offset, "a handler is outside its code");
        }
    }
    Ok(offsets)
}

pub fn debug_info(reader: &mut Reader, visitor: &mut impl Visitor) -> Result<()> {
    const END: u8 = 0;
    const ADVANCE_PC: u8 = 1;
    const ADVANCE_LINE: u8 = 2;
    const START_LOCAL: u8 = 3;
    const START_GENERIC_LOCAL: u8 = 4;
    const RESTART_LOCAL: u8 = 6;
    const SET_FILE: u8 = 9;

    let (_first_line, parameters) = (uleb(reader)?, uleb(reader)?);
    (0..parameters).try_for_each(|_| visitor.optional_leb(Kind::String, reader))?;
    loop {
        // Most opcodes have no operand, so one test passes over them.
        let opcode = reader.u8()?;
        if opcode > SET_FILE {
            continue;
        }
        match opcode {
            END => return Ok(()),
            ADVANCE_PC | ADVANCE_LINE => _ = uleb(reader)?,
            SET_FILE => visitor.optional_leb(Kind::String, reader)?,
            START_LOCAL..=RESTART_LOCAL => {
                let offset = reader.offset();
                visitor.require(uleb(reader)? <= 0xffff, offset, "there is no such register");
                if opcode <= START_GENERIC_LOCAL {
                    visitor.optional_leb(Kind::String, reader)?;
                    visitor.optional_leb(Kind::Type, reader)?;
                }
                if opcode == START_GENERIC_LOCAL {
                    visitor.optional_leb(Kind::String, reader)?;
                }
            }
            _ => {}
        }
    }
}
