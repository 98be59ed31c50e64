//! The encoding of signatures (II.23.2).

use super::schema::TYPE_DEF_OR_REF;
use super::{Column, Row, Table, Token};
use crate::model::{Error, Result};
use crate::reader::Reader;
use std::ops::Range;

// Element types (II.23.1.16).
pub const VOID: u8 = 0x01;
pub const POINTER: u8 = 0x0f;
pub const BY_REF: u8 = 0x10;
pub const VALUE_TYPE: u8 = 0x11;
pub const CLASS: u8 = 0x12;
pub const TYPE_PARAMETER: u8 = 0x13;
pub const ARRAY: u8 = 0x14;
pub const GENERIC_INSTANCE: u8 = 0x15;
pub const FUNCTION_POINTER: u8 = 0x1b;
pub const VECTOR: u8 = 0x1d;
pub const METHOD_PARAMETER: u8 = 0x1e;
pub const REQUIRED_MODIFIER: u8 = 0x1f;
pub const OPTIONAL_MODIFIER: u8 = 0x20;
pub const SENTINEL: u8 = 0x41;
pub const PINNED: u8 = 0x45;

// The first byte of a signature: what it is in the low half, and flags in the high half.
pub const KIND: u8 = 0x0f;
pub const FIELD: u8 = 0x06;
pub const LOCALS: u8 = 0x07;
pub const PROPERTY: u8 = 0x08;
pub const TYPE_ARGUMENTS: u8 = 0x0a;
pub const GENERIC: u8 = 0x10;
pub const HAS_THIS: u8 = 0x20;
pub const EXPLICIT_THIS: u8 = 0x40;

/// The kinds of method signature other than the default, with their keywords.
pub const CONVENTIONS: [(u8, &str); 6] = [
    (1, "unmanaged cdecl"),
    (2, "unmanaged stdcall"),
    (3, "unmanaged thiscall"),
    (4, "unmanaged fastcall"),
    (5, "vararg"),
    (9, "unmanaged"),
];

/// A type that is one byte in a signature.
pub struct Primitive {
    pub code: u8,
    pub keyword: &'static str,
    /// Its name in the namespace `System`.
    pub name: &'static str,
    /// 0 if it depends on the machine.
    pub size: u8,
}

const fn primitive(code: u8, keyword: &'static str, name: &'static str, size: u8) -> Primitive {
    Primitive { code, keyword, name, size }
}

pub const PRIMITIVES: [Primitive; 18] = [
    primitive(VOID, "void", "Void", 0),
    primitive(0x02, "bool", "Boolean", 1),
    primitive(0x03, "char", "Char", 2),
    primitive(0x04, "int8", "SByte", 1),
    primitive(0x05, "uint8", "Byte", 1),
    primitive(0x06, "int16", "Int16", 2),
    primitive(0x07, "uint16", "UInt16", 2),
    primitive(0x08, "int32", "Int32", 4),
    primitive(0x09, "uint32", "UInt32", 4),
    primitive(0x0a, "int64", "Int64", 8),
    primitive(0x0b, "uint64", "UInt64", 8),
    primitive(0x0c, "float32", "Single", 4),
    primitive(0x0d, "float64", "Double", 8),
    primitive(0x0e, "string", "String", 0),
    primitive(0x16, "typedref", "TypedReference", 0),
    primitive(0x18, "native int", "IntPtr", 0),
    primitive(0x19, "native uint", "UIntPtr", 0),
    primitive(0x1c, "object", "Object", 0),
];

impl Primitive {
    pub fn of(code: u8) -> Option<&'static Primitive> {
        PRIMITIVES.iter().find(|primitive| primitive.code == code)
    }
}

impl<'a> Reader<'a> {
    /// A number of one, two or four bytes, big endian.
    #[inline]
    pub fn compressed(&mut self) -> Result<u32> {
        match self.u8()? {
            first @ ..0x80 => Ok(first.into()),
            first @ 0x80..0xc0 => Ok(u32::from_be_bytes([0, 0, first & 0x3f, self.u8()?])),
            first @ 0xc0..0xe0 => {
                self.array().map(|[b, c, d]| u32::from_be_bytes([first & 0x1f, b, c, d]))
            }
            _ => Err(Error::at(self.offset() - 1, "a compressed number is malformed")),
        }
    }

    /// The same with a sign, which is in the lowest bit.
    pub fn compressed_signed(&mut self) -> Result<i32> {
        let start = self.offset();
        let value = self.compressed()? as i32;
        let bits = match self.offset() - start {
            1 => 6,
            2 => 13,
            _ => 28,
        };
        Ok((value >> 1) - ((value & 1) << bits))
    }

    /// Bytes after their compressed length.
    pub fn blob(&mut self) -> Result<Reader<'a>> {
        let length = self.compressed()?;
        self.take(length as usize)
    }

    /// Where the bytes that are left lie in the file.
    pub fn span(&self) -> Range<u64> {
        self.offset()..self.offset() + self.rest().len() as u64
    }

    /// The same for a whole blob, with its length before it.
    pub fn blob_span(&self) -> Range<u64> {
        let length = match self.rest().len() {
            ..0x80 => 1,
            0x80..0x4000 => 2,
            _ => 4,
        };
        self.offset().saturating_sub(length)..self.span().end
    }

    /// A TypeDef, TypeRef or TypeSpec as a signature holds it.
    pub fn type_token(&mut self) -> Result<Token> {
        let start = self.offset();
        TYPE_DEF_OR_REF
            .decode(self.compressed()?)
            .ok_or_else(|| Error::at(start, "a type has an unknown tag"))
    }

    /// Moves past the custom modifiers that may come before a type.
    pub fn skip_modifiers(&mut self) -> Result<()> {
        while let [REQUIRED_MODIFIER | OPTIONAL_MODIFIER, ..] = self.rest() {
            self.skip(1)?;
            self.compressed()?;
        }
        Ok(())
    }
}

/// The largest number that has a compressed form.
pub const MAX_COMPRESSED: u32 = 0x1fff_ffff;

pub fn push_compressed(out: &mut Vec<u8>, value: u32) {
    match value {
        ..0x80 => out.push(value as u8),
        0x80..0x4000 => out.extend((value as u16 | 0x8000).to_be_bytes()),
        _ => out.extend((value | 0xc000_0000).to_be_bytes()),
    }
}

pub fn push_compressed_signed(out: &mut Vec<u8>, value: i32) {
    let rotated = value.cast_unsigned().rotate_left(1);
    match value {
        -0x40..0x40 => out.push(rotated as u8 & 0x7f),
        -0x2000..0x2000 => out.extend((rotated as u16 & 0x3fff | 0x8000).to_be_bytes()),
        _ => out.extend((rotated & MAX_COMPRESSED | 0xc000_0000).to_be_bytes()),
    }
}

/// The start of the signature of a method or a property.
#[derive(Clone, Copy)]
pub struct MethodHeader {
    pub flags: u8,
    pub type_parameters: u32,
    pub parameters: u32,
}

impl MethodHeader {
    /// Leaves the reader at the return type.
    pub fn read(signature: &mut Reader) -> Result<Self> {
        let flags = signature.u8()?;
        if !matches!(flags & KIND, 0..=5 | PROPERTY | 9) {
            return Err(Error::at(signature.offset() - 1, "the signature is not that of a method"));
        }
        let type_parameters = if flags & GENERIC != 0 { signature.compressed()? } else { 0 };
        Ok(MethodHeader { flags, type_parameters, parameters: signature.compressed()? })
    }

    /// With `this`, unless that is among the parameters already.
    pub fn arguments(self) -> u32 {
        self.parameters + u32::from(self.flags & (HAS_THIS | EXPLICIT_THIS) == HAS_THIS)
    }
}

impl Row<'_> {
    /// The header of a MethodDef, MemberRef, MethodSpec or StandAloneSig, and whether it returns a value.
    pub fn method_header(self) -> Result<(MethodHeader, bool)> {
        // The blob of a MethodSpec only lists type arguments.
        let method =
            if self.table == Table::MethodSpec { self.follow(Column::Parent)? } else { self };
        let mut signature = method.blob(Column::Signature)?;
        let header = MethodHeader::read(&mut signature)?;
        signature.skip_modifiers()?;
        Ok((header, signature.u8()? != VOID))
    }

    /// Which argument of this method a Param is, unless it is the return value.
    pub fn argument_index(self, parameter: Row) -> Option<u32> {
        let this =
            self.method_header().map_or(0, |(header, _)| header.arguments() - header.parameters);
        Some(parameter.get(Column::Number).checked_sub(1)? + this)
    }

    /// Whether it is a Field, or a MemberRef to one.
    pub fn is_field(self) -> bool {
        let has_field_signature =
            || self.blob(Column::Signature).is_ok_and(|blob| blob.rest().first() == Some(&FIELD));
        self.table == Table::Field || self.table == Table::MemberRef && has_field_signature()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The examples of II.23.2.
    #[test]
    fn numbers_are_compressed_as_in_the_specification() {
        let unsigned: [(u32, &[u8]); 5] = [
            (0x7f, &[0x7f]),
            (0x80, &[0x80, 0x80]),
            (0x2e57, &[0xae, 0x57]),
            (0x4000, &[0xc0, 0, 0x40, 0]),
            (0x1fff_ffff, &[0xdf, 0xff, 0xff, 0xff]),
        ];
        for (value, bytes) in unsigned {
            let mut out = Vec::new();
            push_compressed(&mut out, value);
            assert_eq!((&out[..], Reader::new(bytes, 0).compressed()), (bytes, Ok(value)));
        }
        let signed: [(i32, &[u8]); 7] = [
            (3, &[0x06]),
            (-3, &[0x7b]),
            (64, &[0x80, 0x80]),
            (-64, &[0x01]),
            (8192, &[0xc0, 0, 0x40, 0]),
            (-8192, &[0x80, 0x01]),
            (-268_435_456, &[0xc0, 0, 0, 0x01]),
        ];
        for (value, bytes) in signed {
            let mut out = Vec::new();
            push_compressed_signed(&mut out, value);
            assert_eq!((&out[..], Reader::new(bytes, 0).compressed_signed()), (bytes, Ok(value)));
        }
    }
}
