//! `Il2CppType` and the generic instances that are made of it.

use super::binary::Array;
use super::metadata::{Field, Row, Table};
use super::program::Program;

/// The element types of ECMA-335 (II.23.1.16), and the two that IL2CPP adds for attributes.
pub mod kind {
    pub const VOID: u8 = 0x01;
    pub const BOOL: u8 = 0x02;
    pub const CHAR: u8 = 0x03;
    pub const I8: u8 = 0x04;
    pub const U8: u8 = 0x05;
    pub const I16: u8 = 0x06;
    pub const U16: u8 = 0x07;
    pub const I32: u8 = 0x08;
    pub const U32: u8 = 0x09;
    pub const I64: u8 = 0x0a;
    pub const U64: u8 = 0x0b;
    pub const F32: u8 = 0x0c;
    pub const F64: u8 = 0x0d;
    pub const STRING: u8 = 0x0e;
    pub const POINTER: u8 = 0x0f;
    pub const STRUCT: u8 = 0x11;
    pub const CLASS: u8 = 0x12;
    pub const TYPE_PARAMETER: u8 = 0x13;
    pub const ARRAY: u8 = 0x14;
    pub const INSTANCE: u8 = 0x15;
    pub const TYPED_REFERENCE: u8 = 0x16;
    pub const ISIZE: u8 = 0x18;
    pub const USIZE: u8 = 0x19;
    pub const OBJECT: u8 = 0x1c;
    pub const VECTOR: u8 = 0x1d;
    pub const METHOD_PARAMETER: u8 = 0x1e;
    pub const ENUM: u8 = 0x55;
    pub const TYPE_INDEX: u8 = 0xff;
}

/// A type that C# has a keyword for.
pub struct Primitive {
    pub kind: u8,
    pub keyword: &'static str,
    full_name: &'static str,
}

const PRIMITIVES: &[Primitive] = {
    const fn primitive(kind: u8, keyword: &'static str, full_name: &'static str) -> Primitive {
        Primitive { kind, keyword, full_name }
    }
    &[
        primitive(kind::VOID, "void", "System.Void"),
        primitive(kind::BOOL, "bool", "System.Boolean"),
        primitive(kind::CHAR, "char", "System.Char"),
        primitive(kind::I8, "sbyte", "System.SByte"),
        primitive(kind::U8, "byte", "System.Byte"),
        primitive(kind::I16, "short", "System.Int16"),
        primitive(kind::U16, "ushort", "System.UInt16"),
        primitive(kind::I32, "int", "System.Int32"),
        primitive(kind::U32, "uint", "System.UInt32"),
        primitive(kind::I64, "long", "System.Int64"),
        primitive(kind::U64, "ulong", "System.UInt64"),
        primitive(kind::F32, "float", "System.Single"),
        primitive(kind::F64, "double", "System.Double"),
        primitive(kind::STRING, "string", "System.String"),
        primitive(kind::ISIZE, "nint", "System.IntPtr"),
        primitive(kind::USIZE, "nuint", "System.UIntPtr"),
        primitive(kind::OBJECT, "object", "System.Object"),
    ]
};

/// The types that a type is made of are addresses, to be read with [`Program::type_at`].
#[derive(Clone, Copy)]
pub enum Shape<'a> {
    Primitive(&'static Primitive),
    Definition(Row<'a>),
    /// A definition with its type arguments.
    Instance(Row<'a>, Array),
    Parameter(Row<'a>),
    Pointer(u64),
    /// The element and the rank.
    Array(u64, u8),
    /// Only the binary knows it, or not even that.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub shape: Shape<'a>,
    /// Those of the field or the parameter that has this type. Only the binary has them.
    pub flags: Option<u16>,
    pub by_ref: bool,
}

impl Type<'_> {
    const UNKNOWN: Self = Type { shape: Shape::Unknown, flags: None, by_ref: false };
}

/// A generic method, or a method of a generic type, with its type arguments.
#[derive(Clone, Copy)]
pub struct MethodSpec<'a> {
    pub method: Row<'a>,
    pub type_arguments: Array,
    pub method_arguments: Array,
}

impl<'a> From<Row<'a>> for MethodSpec<'a> {
    fn from(method: Row<'a>) -> Self {
        MethodSpec { method, type_arguments: Array::default(), method_arguments: Array::default() }
    }
}

impl<'a> Program<'a> {
    /// The type of a field or a parameter, or the result of a method.
    pub fn type_of(&self, row: Row) -> Type<'a> {
        self.type_with_index(row.get(Field::Type))
    }

    pub fn type_with_index(&self, index: u32) -> Type<'a> {
        if let Some(binary) = &self.binary {
            return self.type_at(binary.registrations.types.pointer(&binary.file.image, index));
        }
        let shape = self.definition_with_type(index).map_or(Shape::Unknown, |definition| {
            let name = self.full_name(definition);
            let primitive = PRIMITIVES.iter().find(|primitive| primitive.full_name == name);
            primitive.map_or(Shape::Definition(definition), Shape::Primitive)
        });
        Type { shape, ..Type::UNKNOWN }
    }

    pub fn type_at(&self, address: u64) -> Type<'a> {
        let Some(binary) = &self.binary else { return Type::UNKNOWN };
        let (image, version) = (&binary.file.image, binary.registrations.version());
        let (data, bits) = (image.pointer(address, 0), image.number(address, 1));
        let definition = |index| self.metadata.row(Table::Types, index);
        let shape = match (bits >> 16) as u8 {
            kind::STRUCT | kind::CLASS | kind::TYPED_REFERENCE => {
                definition(data as u32).map(Shape::Definition)
            }
            kind::TYPE_PARAMETER | kind::METHOD_PARAMETER => {
                self.metadata.row(Table::GenericParameters, data as u32).map(Shape::Parameter)
            }
            kind::POINTER => Some(Shape::Pointer(data)),
            kind::VECTOR => Some(Shape::Array(data, 1)),
            kind::ARRAY => Some(Shape::Array(image.pointer(data, 0), image.number(data, 1) as u8)),
            kind::INSTANCE => {
                let head = image.pointer(data, 0);
                let index = if version >= 27.0 { image.number(head, 0) } else { head as u32 };
                definition(index)
                    .map(|row| Shape::Instance(row, Array::at(image, image.pointer(data, 1), 0)))
            }
            kind => {
                PRIMITIVES.iter().find(|primitive| primitive.kind == kind).map(Shape::Primitive)
            }
        };
        let by_ref = bits >> if version >= 27.2 { 29 } else { 30 } & 1 == 1;
        Type { shape: shape.unwrap_or(Shape::Unknown), flags: Some(bits as u16), by_ref }
    }

    pub fn argument(&self, arguments: Array, position: u32) -> Type<'a> {
        self.type_at(
            self.binary
                .as_ref()
                .map_or(0, |binary| arguments.pointer(&binary.file.image, position)),
        )
    }

    pub fn method_spec(&self, index: u32) -> Option<MethodSpec<'a>> {
        let binary = self
            .binary
            .as_ref()
            .filter(|binary| index < binary.registrations.method_specs.count)?;
        let (image, registrations) = (&binary.file.image, &binary.registrations);
        let column =
            |column| image.u32(registrations.method_specs.address, u64::from(index) * 3 + column);
        let arguments =
            |list| Array::at(image, registrations.argument_lists.pointer(image, list), 0);
        Some(MethodSpec {
            method: self.metadata.row(Table::Methods, column(0))?,
            type_arguments: arguments(column(1)),
            method_arguments: arguments(column(2)),
        })
    }
}
