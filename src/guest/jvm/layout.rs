//! The layout of every attribute that the specification or the JDK defines, as data (JVMS 4.7.2 to 4.7.31).

use super::attribute::Place;
use super::pool::{LOADABLE, Tag};

pub enum Field {
    Bytes(usize),
    /// The index of one of these constants.
    Ref(&'static [Tag]),
    /// The same, or 0.
    OptionalRef(&'static [Tag]),
    /// A two-byte count, then that many.
    List(&'static [Field]),
    /// A one-byte count, then that many.
    ShortList(&'static [Field]),
    /// The `element_value` of an annotation.
    ElementValue,
    /// The `target_type` and `target_info` of a type annotation.
    Target,
    /// The attributes of a record component.
    Attributes,
    /// Read elsewhere, or of no fixed form.
    Opaque,
}

use Field::*;

const UTF8: Field = Ref(&[Tag::Utf8]);
const OPTIONAL_UTF8: Field = OptionalRef(&[Tag::Utf8]);
const CLASS: Field = Ref(&[Tag::Class]);
const OPTIONAL_CLASS: Field = OptionalRef(&[Tag::Class]);
const MODULE: Field = Ref(&[Tag::Module]);
const PACKAGE: Field = Ref(&[Tag::Package]);
const FLAGS: Field = Bytes(2);

pub const ANNOTATION: &[Field] = &[UTF8, List(&[UTF8, ElementValue])];
const TYPE_ANNOTATION: &[Field] =
    &[Target, ShortList(&[Bytes(2)]), UTF8, List(&[UTF8, ElementValue])];
const PACKAGE_ACCESS: Field = List(&[PACKAGE, FLAGS, List(&[MODULE])]);

/// The fields of the attribute `name`, if it has a meaning in that place.
pub fn of(name: &[u8], place: Place) -> Option<&'static [Field]> {
    use Place::{Class, Code, Field, Method, RecordComponent};
    Some(match (place, name) {
        (Method, b"Code")
        | (Code, b"StackMapTable" | b"StackMap")
        | (Class, b"SourceDebugExtension") => &[Opaque],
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
        (Method, b"AnnotationDefault") => &[ElementValue],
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
        (Class, b"InnerClasses") => &[List(&[CLASS, OPTIONAL_CLASS, OPTIONAL_UTF8, FLAGS])],
        (Class, b"EnclosingMethod") => &[CLASS, OptionalRef(&[Tag::NameAndType])],
        (Class, b"BootstrapMethods") => {
            &[List(&[Ref(&[Tag::MethodHandle]), List(&[Ref(LOADABLE)])])]
        }
        (Class, b"NestHost" | b"ModuleMainClass") => &[CLASS],
        (Class, b"Record") => &[List(&[UTF8, UTF8, Attributes])],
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
