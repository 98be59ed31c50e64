//! `Il2CppType` and the generic instances that are made of it.

use super::binary::Array;
use super::metadata::{Column, Row, Table};
use super::program::Program;

/// The element types of ECMA-335 (II.23.1.16), and the two that IL2CPP adds for attributes.
pub mod element {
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
        primitive(element::VOID, "void", "System.Void"),
        primitive(element::BOOL, "bool", "System.Boolean"),
        primitive(element::CHAR, "char", "System.Char"),
        primitive(element::I8, "sbyte", "System.SByte"),
        primitive(element::U8, "byte", "System.Byte"),
        primitive(element::I16, "short", "System.Int16"),
        primitive(element::U16, "ushort", "System.UInt16"),
        primitive(element::I32, "int", "System.Int32"),
        primitive(element::U32, "uint", "System.UInt32"),
        primitive(element::I64, "long", "System.Int64"),
        primitive(element::U64, "ulong", "System.UInt64"),
        primitive(element::F32, "float", "System.Single"),
        primitive(element::F64, "double", "System.Double"),
        primitive(element::STRING, "string", "System.String"),
        primitive(element::ISIZE, "nint", "System.IntPtr"),
        primitive(element::USIZE, "nuint", "System.UIntPtr"),
        primitive(element::OBJECT, "object", "System.Object"),
    ]
};

/// What kind of type this is. Pointers and arrays hold the address of their element type, to be
/// read with [`Program::type_at`].
#[derive(Clone, Copy)]
pub enum TypeKind<'a> {
    Primitive(&'static Primitive),
    Definition(Row<'a>),
    /// A definition with its type arguments.
    Instance(Row<'a>, Array),
    Parameter(Row<'a>),
    Pointer(u64),
    /// The element and the rank.
    Array(u64, u8),
    /// The binary is missing, or its entry for the type is damaged.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub kind: TypeKind<'a>,
    /// The flags of the field or the parameter that has this type. They are stored only in the
    /// binary.
    pub flags: Option<u16>,
    pub by_ref: bool,
}

impl Type<'_> {
    const UNKNOWN: Self = Type { kind: TypeKind::Unknown, flags: None, by_ref: false };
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
        self.type_with_index(row.get(Column::Type))
    }

    pub fn type_with_index(&self, index: u32) -> Type<'a> {
        if let Some(binary) = &self.binary {
            return self.type_at(binary.registrations.types.pointer(&binary.file.memory, index));
        }
        let type_kind = self.definition_with_type(index).map_or(TypeKind::Unknown, |definition| {
            let name = self.full_name(definition);
            let primitive = PRIMITIVES.iter().find(|primitive| primitive.full_name == name);
            primitive.map_or(TypeKind::Definition(definition), TypeKind::Primitive)
        });
        Type { kind: type_kind, ..Type::UNKNOWN }
    }

    pub fn type_at(&self, address: u64) -> Type<'a> {
        let Some(binary) = &self.binary else { return Type::UNKNOWN };
        let (memory, version) = (&binary.file.memory, binary.registrations.version());
        let (data, bits) = (memory.pointer(address, 0), memory.number(address, 1));
        let definition = |index| self.metadata.row(Table::Types, index);
        let type_kind = match (bits >> 16) as u8 {
            element::STRUCT | element::CLASS | element::TYPED_REFERENCE => {
                definition(data as u32).map(TypeKind::Definition)
            }
            element::TYPE_PARAMETER | element::METHOD_PARAMETER => {
                self.metadata.row(Table::GenericParameters, data as u32).map(TypeKind::Parameter)
            }
            element::POINTER => Some(TypeKind::Pointer(data)),
            element::VECTOR => Some(TypeKind::Array(data, 1)),
            element::ARRAY => {
                Some(TypeKind::Array(memory.pointer(data, 0), memory.number(data, 1) as u8))
            }
            element::INSTANCE => {
                let head = memory.pointer(data, 0);
                let index = if version >= 27.0 { memory.number(head, 0) } else { head as u32 };
                definition(index).map(|row| {
                    TypeKind::Instance(row, Array::at(memory, memory.pointer(data, 1), 0))
                })
            }
            kind => {
                PRIMITIVES.iter().find(|primitive| primitive.kind == kind).map(TypeKind::Primitive)
            }
        };
        let by_ref = bits >> if version >= 27.2 { 29 } else { 30 } & 1 == 1;
        Type { kind: type_kind.unwrap_or(TypeKind::Unknown), flags: Some(bits as u16), by_ref }
    }

    pub fn argument(&self, arguments: Array, position: u32) -> Type<'a> {
        self.type_at(
            self.binary
                .as_ref()
                .map_or(0, |binary| arguments.pointer(&binary.file.memory, position)),
        )
    }

    pub fn method_spec(&self, index: u32) -> Option<MethodSpec<'a>> {
        let binary = self.binary.as_ref()?;
        let (memory, registrations) = (&binary.file.memory, &binary.registrations);
        let [method, of_type, of_method] =
            registrations.method_spec(memory, self.metadata, index)?;
        let arguments =
            |list| Array::at(memory, registrations.argument_lists.pointer(memory, list), 0);
        Some(MethodSpec {
            method: self.metadata.row(Table::Methods, method)?,
            type_arguments: arguments(of_type),
            method_arguments: arguments(of_method),
        })
    }
}
