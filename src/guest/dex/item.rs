//! Reads one item of any kind, and tells a visitor what it refers to.

use super::container::File;
use super::kind::Kind;
use super::visitor::{NO_INDEX, References, Rising, Visitor, uleb};
use super::{class, code, header, value};
use crate::model::{Error, Result};
use crate::reader::Reader;

/// A class leads through its data and code to a call site, that to an array, that to a handle and that to a method.
/// Annotations lie no deeper.
const MAX_DEPTH: u32 = 8;

/// Fails if a visitor that is inside `depth` items may not follow the reference at `from` into one more.
pub fn expect_depth(depth: u32, from: u64) -> Result<()> {
    if depth < MAX_DEPTH { Ok(()) } else { Err(Error::at(from, "items refer to each other")) }
}

#[inline(always)]
pub fn read(
    file: &File,
    kind: Kind,
    reader: &mut Reader,
    visitor: &mut impl Visitor,
) -> Result<()> {
    match kind {
        Kind::Header => reader.skip(header::size(file.header.version)),
        Kind::Map => reader.u32().and_then(|count| reader.table(count as usize, 12)).map(drop),
        Kind::HiddenApi => {
            // The size counts its own four bytes.
            let size = reader.u32()?;
            reader.skip((size as usize).saturating_sub(4))
        }
        Kind::Class => {
            visitor.word(Kind::Type, reader)?;
            let _access = reader.u32()?;
            visitor.optional(Kind::Type, NO_INDEX, reader)?;
            visitor.optional(Kind::TypeList, 0, reader)?;
            visitor.optional(Kind::String, NO_INDEX, reader)?;
            visitor.optional(Kind::Directory, 0, reader)?;
            visitor.optional(Kind::ClassData, 0, reader)?;
            visitor.optional(Kind::Array, 0, reader)
        }
        Kind::ClassData => class::class_data(reader, |member| {
            visitor.member(member.kind(), member.id, member.offset)?;
            if member.code == 0 {
                Ok(())
            } else {
                visitor.refer(Kind::Code, member.code, member.offset)
            }
        }),
        Kind::Code => code::code(reader, visitor),
        Kind::DebugInfo => code::debug_info(reader, visitor),
        Kind::Directory => directory(reader, visitor),
        Kind::SetList => {
            (0..reader.u32()?).try_for_each(|_| visitor.optional(Kind::Set, 0, reader))
        }
        Kind::Set => {
            (0..reader.u32()?).try_for_each(|_| visitor.optional(Kind::Annotation, 0, reader))
        }
        Kind::Annotation => {
            let offset = reader.offset();
            visitor.require(reader.u8()? <= 2, offset, "unknown visibility");
            value::annotation(reader, visitor, 0)
        }
        Kind::CallSite => visitor.word(Kind::Array, reader),
        Kind::Array => value::array(reader, visitor, 0),
        Kind::Handle => {
            let (start, sort, _unused) = (*reader, reader.u16()?, reader.u16()?);
            let target = match sort {
                0..=3 => Kind::Field,
                4..=8 => Kind::Method,
                _ => return Err(start.error(format!("unknown kind of method handle {sort}"))),
            };
            visitor.short(target, reader)?;
            reader.skip(2)
        }
        Kind::Method | Kind::Field => {
            visitor.short(Kind::Type, reader)?;
            visitor
                .short(if kind == Kind::Method { Kind::Prototype } else { Kind::Type }, reader)?;
            visitor.word(Kind::String, reader)
        }
        Kind::Prototype => {
            visitor.word(Kind::String, reader)?;
            visitor.word(Kind::Type, reader)?;
            visitor.optional(Kind::TypeList, 0, reader)
        }
        Kind::TypeList => (0..reader.u32()?).try_for_each(|_| visitor.short(Kind::Type, reader)),
        Kind::Type => visitor.word(Kind::String, reader),
        Kind::String => visitor.word(Kind::StringData, reader),
        Kind::StringData => string_data(reader).map(drop),
    }
}

/// Reads a string, and gives the number of UTF-16 units that it claims to have, and its bytes.
#[inline(always)]
pub fn string_data<'a>(reader: &mut Reader<'a>) -> Result<(u32, &'a [u8])> {
    let units = uleb(reader)?;
    let text = reader.bytes(memchr::memchr(0, reader.rest()).unwrap_or(usize::MAX))?;
    reader.skip(1).map(|()| (units, text))
}

fn directory(reader: &mut Reader, visitor: &mut impl Visitor) -> Result<()> {
    visitor.optional(Kind::Set, 0, reader)?;
    let lists = [
        (reader.u32()?, Kind::Field, Kind::Set),
        (reader.u32()?, Kind::Method, Kind::Set),
        (reader.u32()?, Kind::Method, Kind::SetList),
    ];
    for (count, member, annotations) in lists {
        let mut ids = Rising::default();
        for _ in 0..count {
            let (offset, id) = (reader.offset(), reader.u32()?);
            visitor.require(ids.accepts(id), offset, "the members are not sorted");
            visitor.member(member, id, offset)?;
            visitor.word(annotations, reader)?;
        }
    }
    Ok(())
}
