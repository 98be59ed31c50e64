//! Finds the .NET assembly that a Wasm module wraps.
//!
//! The host leaves such a module to the component, which is built with this file too. So they agree on what is one.

use std::ops::Range;
use wasmparser::{BinaryReader, ConstExpr, Result};

pub const MAGIC: &[u8] = b"WbIL";
const WASM_HEADER: &[u8] = b"\0asm\x01\0\0\0";
const CODE_SECTION: u8 = 10;
const DATA_SECTION: u8 = 11;
/// A module has at most 12 standard sections before its data.
const MAX_SECTIONS: usize = 32;
/// The payload starts within this many bytes of the start of the data section.
const MAX_DATA_HEAD: usize = 256;

#[allow(dead_code, reason = "the host asks only whether there is one")]
pub struct Webcil {
    /// The file offset of the Webcil header.
    pub start: u64,
    /// The wrapper's code section, if that holds methods which were compiled ahead of time.
    pub code: Option<Range<u64>>,
}

/// `read` gives up to so many bytes from an offset. This steps from section to section, since the code
/// before the data may take megabytes.
pub fn find(mut read: impl FnMut(u64, usize) -> Vec<u8>) -> Option<Webcil> {
    if read(0, WASM_HEADER.len()) != WASM_HEADER {
        return None;
    }
    let (mut offset, mut code) = (WASM_HEADER.len() as u64, None);
    for _ in 0..MAX_SECTIONS {
        let head = read(offset, MAX_DATA_HEAD);
        let mut section = BinaryReader::new(&head, offset);
        let (id, size) = (section.read_u8().ok()?, section.read_var_u32().ok()?);
        let end = section.original_position() + u64::from(size);
        match id {
            CODE_SECTION => code = Some(offset..end),
            DATA_SECTION => return in_data(section, code).ok()?,
            _ => {}
        }
        offset = end;
    }
    None
}

/// The first segment is passive, and has the size of the payload and then perhaps the number of
/// compiled functions. The second is the payload, which is active from version 2 of the wrapper on.
fn in_data(mut data: BinaryReader, code: Option<Range<u64>>) -> Result<Option<Webcil>> {
    const ACTIVE: u32 = 0;
    const PASSIVE: u32 = 1;
    if data.read_var_u32()? < 2 || data.read_var_u32()? != PASSIVE {
        return Ok(None);
    }
    let mut sizes = data.read_reader()?;
    let has_functions = sizes.read_u32().and(sizes.read_u32()).is_ok_and(|count| count > 0);
    match data.read_var_u32()? {
        ACTIVE => _ = data.read::<ConstExpr>()?,
        PASSIVE => {}
        _ => return Ok(None),
    }
    data.read_var_u32()?;
    let webcil = Webcil { start: data.original_position(), code: code.filter(|_| has_functions) };
    Ok((data.read_bytes(MAGIC.len())? == MAGIC).then_some(webcil))
}
