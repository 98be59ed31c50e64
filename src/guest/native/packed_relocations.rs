//! Android's packed relocations (`APS2`), which the `object` crate does not read.

use super::window::Window;
use crate::model::{Error, Result};
use std::ops::Range;
use wasmparser::BinaryReader;

const MAGIC: &[u8] = b"APS2";
const SAME_INFO: i64 = 1;
const SAME_STEP: i64 = 2;
const SAME_ADDEND: i64 = 4;
const HAS_ADDEND: i64 = 8;

/// The place and value of each relocation that names no symbol. Empty if the section is not packed.
pub fn read(file: Window, section: &Range<u64>) -> Result<Vec<(u64, u64)>> {
    if file.input.read(section.start, MAGIC.len()) != MAGIC {
        return Ok(Vec::new());
    }
    let (bytes, offset) = (file.fetch(section)?, section.start);
    let mut reader = BinaryReader::new(&bytes, offset);
    reader.read_bytes(MAGIC.len())?;
    let mut next = || reader.read_var_i64();
    let (mut left, mut place, mut addend) = (next()? as u64, next()?, 0_i64);
    if left > file.size / 8 {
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
