//! What the readers of items tell as they go. One reader so serves measuring, charging and checking.

use super::kind::Kind;
use crate::model::Result;
use crate::reader::Reader;

/// An index that names nothing.
pub const NO_INDEX: u32 = u32::MAX;

pub trait Visitor {
    /// The item refers to another, by index or by offset as the kind has it. That was read at `from`.
    fn refer(&mut self, kind: Kind, target: u32, from: u64) -> Result<()>;

    /// The references from here on are on behalf of this field or method.
    fn member(&mut self, kind: Kind, index: u32, from: u64) -> Result<()> {
        self.refer(kind, index, from)
    }

    fn instructions(&mut self, _instructions: Reader) -> Result<()> {
        Ok(())
    }

    /// A rule whose breach does not keep the item from being measured.
    fn require(&mut self, _holds: bool, _offset: u64, _fault: &str) {}
}

/// Ways to read a reference and tell a visitor of it.
pub trait References: Visitor {
    #[inline(always)]
    fn short(&mut self, kind: Kind, reader: &mut Reader) -> Result<()> {
        let from = reader.offset();
        self.refer(kind, reader.u16()?.into(), from)
    }

    #[inline(always)]
    fn word(&mut self, kind: Kind, reader: &mut Reader) -> Result<()> {
        let from = reader.offset();
        self.refer(kind, reader.u32()?, from)
    }

    /// A four-byte reference, which may be `none`.
    #[inline(always)]
    fn optional(&mut self, kind: Kind, none: u32, reader: &mut Reader) -> Result<()> {
        let (from, target) = (reader.offset(), reader.u32()?);
        if target == none { Ok(()) } else { self.refer(kind, target, from) }
    }

    #[inline(always)]
    fn leb(&mut self, kind: Kind, reader: &mut Reader) -> Result<u32> {
        let (from, index) = (reader.offset(), uleb(reader)?);
        self.refer(kind, index, from).map(|()| index)
    }

    /// A `uleb128p1`: an index plus one, or 0 for none.
    #[inline(always)]
    fn optional_leb(&mut self, kind: Kind, reader: &mut Reader) -> Result<()> {
        let from = reader.offset();
        uleb(reader)?.checked_sub(1).map_or(Ok(()), |index| self.refer(kind, index, from))
    }
}

impl<V: Visitor> References for V {}

/// Reads a `uleb128`. Unlike Wasm, Android ends one after five bytes and drops any excess bits.
#[inline(always)]
pub fn uleb(reader: &mut Reader) -> Result<u32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = reader.u8()?;
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Ok(value)
}

pub fn sleb(reader: &mut Reader) -> Result<i32> {
    let (start, value) = (reader.offset(), uleb(reader)?);
    let unused = 32_u64.saturating_sub(7 * (reader.offset() - start));
    Ok((value << unused) as i32 >> unused)
}

/// Sees that each number is larger than the one before.
#[derive(Default)]
pub struct Rising<T>(Option<T>);

impl<T: PartialOrd + Copy> Rising<T> {
    pub fn accepts(&mut self, next: T) -> bool {
        self.0.replace(next) < Some(next)
    }
}
