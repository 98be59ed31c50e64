//! Android's packed relocations (`APS2`), which the `object` crate does not read.

use crate::model::{Error, Result};
use wasmparser::BinaryReader;

const SAME_INFO: i64 = 1;
const SAME_STEP: i64 = 2;
const SAME_ADDEND: i64 = 4;
const HAS_ADDEND: i64 = 8;

/// The place and value of each relocation that names no symbol. Empty if the section is not packed.
pub fn read(section: &[u8], offset: u64, max: u64) -> Result<Vec<(u64, u64)>> {
    let Some(numbers) = section.strip_prefix(b"APS2") else { return Ok(Vec::new()) };
    let mut reader = BinaryReader::new(numbers, offset + 4);
    let mut next = || reader.read_var_i64();
    let (mut left, mut place, mut addend) = (next()? as u64, next()?, 0_i64);
    if left > max {
        return Err(Error::at(offset, "it has more relocations than words"));
    }
    let mut pointers = Vec::new();
    while left > 0 {
        let (count, flags) = (left.min(next()? as u64), next()?);
        let step = (flags & SAME_STEP != 0).then(&mut next).transpose()?;
        let info = (flags & SAME_INFO != 0).then(&mut next).transpose()?;
        if flags & HAS_ADDEND == 0 {
            addend = 0;
        } else if flags & SAME_ADDEND != 0 {
            addend = addend.wrapping_add(next()?);
        }
        for _ in 0..count {
            place = place.wrapping_add(step.map_or_else(&mut next, Ok)?);
            let symbol = info.map_or_else(&mut next, Ok)? >> 32;
            if flags & (HAS_ADDEND | SAME_ADDEND) == HAS_ADDEND {
                addend = addend.wrapping_add(next()?);
            }
            if symbol == 0 {
                pointers.push((place as u64, addend as u64));
            }
        }
        left -= count;
    }
    Ok(pointers)
}
