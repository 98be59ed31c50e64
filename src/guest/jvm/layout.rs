//! The layout of every attribute that the specification or the JDK defines, as data (JVMS 4.7.2 to 4.7.31).

use super::attribute::Holder;
use super::pool::{LOADABLE, Tag};
use crate::model::Result;
use crate::reader::Reader;

/// Nested annotations are read by recursion, so their depth is limited to protect the stack.
pub const MAX_NESTING: u32 = 200;

/// One step in the layout of an attribute.
pub enum Element {
    Bytes(usize),
    /// The index of one of these constants.
    Ref(&'static [Tag]),
    /// The index of one of these constants, or 0.
    OptionalRef(&'static [Tag]),
    /// The index of a string that names a type in an annotation, and that a JVM does not check.
    Type,
    /// The index of a string that is a legal name for a field.
    FieldName,
    /// The index of a string that is a field descriptor.
    FieldDescriptor,
    /// A two-byte count, followed by that many items of this layout.
    List(&'static [Element]),
    /// A one-byte count, followed by that many items of this layout.
    ShortList(&'static [Element]),
    /// The `element_value` of an annotation.
    AnnotationValue,
    /// The `target_type` and `target_info` of a type annotation.
    Target,
    /// The attributes of a record component.
    Attributes,
    /// The rest of the attribute, which is checked elsewhere or has no fixed form.
    Opaque,
}

use Element::*;

const UTF8: Element = Ref(&[Tag::Utf8]);
const OPTIONAL_UTF8: Element = OptionalRef(&[Tag::Utf8]);
const CLASS: Element = Ref(&[Tag::Class]);
const MODULE: Element = Ref(&[Tag::Module]);
const PACKAGE: Element = Ref(&[Tag::Package]);
const FLAGS: Element = Bytes(2);

const ANNOTATION: &[Element] = &[Type, List(&[UTF8, AnnotationValue])];
const TYPE_ANNOTATION: &[Element] =
    &[Target, ShortList(&[Bytes(2)]), Type, List(&[UTF8, AnnotationValue])];
const PACKAGE_ACCESS: Element = List(&[PACKAGE, FLAGS, List(&[MODULE])]);

/// The layout of the attribute `name`, if it has a meaning in that place.
pub fn of(name: &[u8], holder: Holder) -> Option<&'static [Element]> {
    use Holder::{Class, Code, Field, Method, RecordComponent};
    Some(match (holder, name) {
        (Method, b"Code")
        | (Code, b"StackMapTable" | b"StackMap")
        | (Class, b"SourceDebugExtension" | b"InnerClasses") => &[Opaque],
        (Code, b"LineNumberTable") => &[List(&[Bytes(4)])],
        (Code, b"LocalVariableTable" | b"LocalVariableTypeTable") => {
            &[List(&[Bytes(4), UTF8, UTF8, Bytes(2)])]
        }
        (Field, b"ConstantValue") => {
            &[Ref(&[Tag::Integer, Tag::Float, Tag::Long, Tag::Double, Tag::String])]
        }
        (Method, b"Exceptions") | (Class, b"NestMembers" | b"PermittedSubclasses") => {
            &[List(&[CLASS])]
        }
        (Method, b"MethodParameters") => &[ShortList(&[OPTIONAL_UTF8, FLAGS])],
        (Method, b"AnnotationDefault") => &[AnnotationValue],
        (
            Method,
            b"RuntimeVisibleParameterAnnotations" | b"RuntimeInvisibleParameterAnnotations",
        ) => &[ShortList(&[List(ANNOTATION)])],
        (Class | Field | Method, b"Synthetic" | b"Deprecated") => &[],
        (Class | Field | Method | RecordComponent, b"Signature") | (Class, b"SourceFile") => {
            &[UTF8]
        }
        (
            Class | Field | Method | RecordComponent,
            b"RuntimeVisibleAnnotations" | b"RuntimeInvisibleAnnotations",
        ) => &[List(ANNOTATION)],
        (_, b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations") => {
            &[List(TYPE_ANNOTATION)]
        }
        (Class, b"EnclosingMethod") => &[CLASS, OptionalRef(&[Tag::NameAndType])],
        (Class, b"BootstrapMethods") => {
            &[List(&[Ref(&[Tag::MethodHandle]), List(&[Ref(LOADABLE)])])]
        }
        (Class, b"NestHost" | b"ModuleMainClass") => &[CLASS],
        (Class, b"Record") => &[List(&[FieldName, FieldDescriptor, Attributes])],
        (Class, b"Module") => &[
            MODULE,
            FLAGS,
            OPTIONAL_UTF8,
            List(&[MODULE, FLAGS, OPTIONAL_UTF8]),
            PACKAGE_ACCESS,
            PACKAGE_ACCESS,
            List(&[CLASS]),
            List(&[CLASS, List(&[CLASS])]),
        ],
        (Class, b"ModulePackages") => &[List(&[PACKAGE])],
        // The JDK's own tools write these three.
        (Class, b"ModuleTarget") => &[OPTIONAL_UTF8],
        (Class, b"ModuleResolution") => &[FLAGS],
        (Class, b"ModuleHashes") => &[UTF8, List(&[MODULE, List(&[Bytes(1)])])],
        _ => return None,
    })
}

/// Reads the tag of an `element_value`, and gives the layout of the rest.
pub fn element_value(body: &mut Reader) -> Result<&'static [Element]> {
    let start = *body;
    Ok(match body.u8()? {
        b'B' | b'C' | b'I' | b'S' | b'Z' => &[Ref(&[Tag::Integer])],
        b'D' => &[Ref(&[Tag::Double])],
        b'F' => &[Ref(&[Tag::Float])],
        b'J' => &[Ref(&[Tag::Long])],
        b's' => &[UTF8],
        b'c' => &[Type],
        b'e' => &[Type, UTF8],
        b'@' => ANNOTATION,
        b'[' => &[List(&[AnnotationValue])],
        tag => return Err(start.error(format!("unknown kind of annotation value {tag}"))),
    })
}

/// Reads a `target_type`, and gives the layout of its `target_info`.
pub fn target(body: &mut Reader) -> Result<&'static [Element]> {
    let start = *body;
    Ok(match body.u8()? {
        0x13..=0x15 => &[],
        0x00 | 0x01 | 0x16 => &[Bytes(1)],
        0x10..=0x12 | 0x17 | 0x42..=0x46 => &[Bytes(2)],
        0x47..=0x4b => &[Bytes(3)],
        0x40 | 0x41 => &[List(&[Bytes(6)])],
        kind => return Err(start.error(format!("unknown target of a type annotation {kind}"))),
    })
}
