//! The lengths of Dalvik's instructions, and the rows that they name.

use super::kind::Kind;
use super::visitor::{References, Visitor};
use crate::model::Result;
use crate::reader::Reader;

const CONST_STRING_JUMBO: u8 = 0x1b;
const INVOKE_POLYMORPHIC: [u8; 2] = [0xfa, 0xfb];

/// The length of an instruction in two-byte units, and the table that its second unit indexes.
const fn form(opcode: u8) -> Option<(u8, Option<Kind>)> {
    Some(match opcode {
        0x1a => (2, Some(Kind::String)),
        CONST_STRING_JUMBO => (3, Some(Kind::String)),
        0x1c | 0x1f | 0x20 | 0x22 | 0x23 => (2, Some(Kind::Type)),
        0x24 | 0x25 => (3, Some(Kind::Type)),
        0x52..=0x6d => (2, Some(Kind::Field)),
        0x6e..=0x72 | 0x74..=0x78 => (3, Some(Kind::Method)),
        0xfa | 0xfb => (4, Some(Kind::Method)),
        0xfc | 0xfd => (3, Some(Kind::CallSite)),
        0xfe => (2, Some(Kind::Handle)),
        0xff => (2, Some(Kind::Prototype)),
        0x00 | 0x01 | 0x04 | 0x07 | 0x0a..=0x12 | 0x1d | 0x1e | 0x21 | 0x27 | 0x28 => (1, None),
        0x7b..=0x8f | 0xb0..=0xcf => (1, None),
        0x02 | 0x05 | 0x08 | 0x13 | 0x15 | 0x16 | 0x19 | 0x29 | 0x2d..=0x3d => (2, None),
        0x44..=0x51 | 0x90..=0xaf | 0xd0..=0xe2 => (2, None),
        0x03 | 0x06 | 0x09 | 0x14 | 0x17 | 0x26 | 0x2a..=0x2c => (3, None),
        0x18 => (5, None),
        0x3e..=0x43 | 0x73 | 0x79 | 0x7a | 0xe3..=0xf9 => return None,
    })
}

/// For each opcode, its length in units and its table. The length is 0 unless these two say all about it.
static PLAIN: [(u8, Option<Kind>); 256] = {
    let (mut forms, mut opcode) = ([(0, None); 256], 1);
    while opcode < 256 {
        if let Some(form) = form(opcode as u8) {
            forms[opcode] = form;
        }
        opcode += 1;
    }
    forms[CONST_STRING_JUMBO as usize].0 = 0;
    forms[INVOKE_POLYMORPHIC[0] as usize].0 = 0;
    forms[INVOKE_POLYMORPHIC[1] as usize].0 = 0;
    forms
};

/// Tells the visitor of every row that the instructions name.
pub fn walk(mut code: Reader, visitor: &mut impl Visitor) -> Result<()> {
    while !code.is_empty() {
        match plain_instructions(code, visitor)? {
            0 => instruction(&mut code, visitor)?,
            units => code.skip(2 * units)?,
        }
    }
    Ok(())
}

/// Reads some plain instructions, and gives their length in units. It first collects those that name
/// a row, which takes no jump that the processor could guess wrong.
#[inline(always)]
fn plain_instructions(code: Reader, visitor: &mut impl Visitor) -> Result<usize> {
    let units = code.rest().as_chunks::<2>().0;
    let (mut naming, mut count, mut at) = ([0; 16], 0, 0);
    while let (Some(&[opcode, _]), Some(next)) = (units.get(at), naming.get_mut(count)) {
        let (length, table) = PLAIN[usize::from(opcode)];
        if length == 0 || usize::from(length) > units.len() - at {
            break;
        }
        *next = at;
        count += usize::from(table.is_some());
        at += usize::from(length);
    }
    for &at in &naming[..count] {
        if let (_, Some(kind)) = PLAIN[usize::from(units[at][0])] {
            let row = u16::from_le_bytes(units[at + 1]);
            visitor.refer(kind, row.into(), code.offset() + 2 * (at as u64 + 1))?;
        }
    }
    Ok(at)
}

/// Reads one instruction of any form.
#[cold]
fn instruction(code: &mut Reader, visitor: &mut impl Visitor) -> Result<()> {
    let mut operands = *code;
    let [opcode, high] = operands.array()?;
    // The tables of switches and of arrays pose as a `nop`.
    let (units, table) = match (opcode, high) {
        (0, 1) => (4 + 2 * u64::from(operands.u16()?), None),
        (0, 2) => (2 + 4 * u64::from(operands.u16()?), None),
        (0, 3) => {
            let bytes = u64::from(operands.u16()?) * u64::from(operands.u32()?);
            (4 + bytes.div_ceil(2), None)
        }
        _ => match form(opcode) {
            Some((units, table)) => (units.into(), table),
            None => return Err(code.error(format!("unknown opcode {opcode:#04x}"))),
        },
    };
    code.table(usize::try_from(units).unwrap_or(usize::MAX), 2)?;
    match table {
        Some(kind) if opcode == CONST_STRING_JUMBO => visitor.word(kind, &mut operands)?,
        Some(kind) => visitor.short(kind, &mut operands)?,
        None => {}
    }
    if INVOKE_POLYMORPHIC.contains(&opcode) {
        let _registers = operands.u16()?;
        visitor.short(Kind::Prototype, &mut operands)?;
    }
    Ok(())
}
