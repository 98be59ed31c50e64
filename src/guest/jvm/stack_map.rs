//! The frames of a `StackMapTable` attribute (JVMS 4.7.4).

use crate::model::{Error, Result};
use crate::reader::Reader;

pub const FULL_FRAME: u8 = 255;

/// Calls `each` with the type and the size of every frame.
pub fn walk(mut body: Reader, mut each: impl FnMut(u8, u64)) -> Result<()> {
    for _ in 0..body.u16_be()? {
        let start = body.offset();
        let kind = body.u8()?;
        if kind >= 247 {
            body.skip(2)?;
        }
        match kind {
            0..=63 | 248..=251 => {}
            64..=127 | 247 => types(&mut body, 1)?,
            128..=246 => {
                return Err(Error::at(start, format!("reserved stack map frame type {kind}")));
            }
            252..=254 => types(&mut body, u16::from(kind) - 251)?,
            FULL_FRAME => {
                for _locals_then_stack in 0..2 {
                    let count = body.u16_be()?;
                    types(&mut body, count)?;
                }
            }
        }
        each(kind, body.offset() - start);
    }
    body.finish("the StackMapTable attribute")
}

fn types(reader: &mut Reader, count: u16) -> Result<()> {
    for _ in 0..count {
        match reader.u8()? {
            0..=6 => {}
            7 | 8 => reader.skip(2)?,
            tag => {
                return Err(Error::at(
                    reader.offset() - 1,
                    format!("unknown verification type {tag}"),
                ));
            }
        }
    }
    Ok(())
}
