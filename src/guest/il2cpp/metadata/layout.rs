//! The tables of `global-metadata.dat` and their columns, in every version.
//!
//! To add a version, list it in [`super::version::KNOWN`] and mark here what it changed. Mark the
//! members that it changed in `binary/registration.rs` too.
//!
//! Where no real file was at hand, the layouts come from Unity's headers as Il2CppVersions collects
//! them, and from Cpp2IL, Il2CppInspectorRedux and other open readers. `testdata/il2cpp` generates
//! a game in every version.

use super::version::{ALWAYS, Version, VersionRange, before, since};
use Column::*;
use Table::*;

/// From this version on, the header has the count of each table, and some indices are only as wide
/// as they must be.
pub const COUNTED: Version = 38.0;
/// From this version on, the tables of generic methods are in the metadata and not in the binary.
pub const OWN_GENERICS: Version = 108.0;
/// From this version on, a token follows from the place of its row, and the methods that IL2CPP adds
/// to types come after all others.
pub const IMPLIED_TOKENS: Version = 110.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Name,
    Namespace,
    Token,
    Flags,
    Owner,
    /// An index into the binary's types: that of a field, a parameter or a result, or a definition's own.
    Type,
    Parent,
    /// The integer type that an enum is stored as.
    Underlying,
    /// Bit flags, of which only two are read: 1 marks a struct and 2 an enum.
    Traits,
    /// The one value of a plain list, or what a row points at.
    Target,
    Slot,
    Position,
    IsMethod,
    Container,
    /// The index of a method's code pointer, in the old versions that keep all pointers in one
    /// array, or of a generic instance's.
    Pointer,
    /// The row of the attribute ranges, in the old versions that do not look those up by token.
    Attributes,
    /// Indices into the binary's lists of type arguments.
    TypeArguments,
    MethodArguments,
    /// Indices into the binary's arrays of code pointers.
    Invoker,
    Thunk,
    /// The rows from which the tokens of an image count.
    FirstField,
    FirstProperty,
    FirstEvent,
    FirstMethod,
    Getter,
    Setter,
    Major,
    Minor,
    Build,
    Revision,
    /// The start of a list that the row owns. A row may have several, which [`Link::List`] tells
    /// apart. The next columns hold their lengths.
    First,
    Count,
    CountOfTypes,
    CountOfMethods,
    CountOfProperties,
    CountOfFields,
    CountOfEvents,
    CountOfNested,
    CountOfSlots,
    CountOfInterfaces,
    CountOfOffsets,
    /// A column that is skipped. This must stay the last variant, because it sizes an array.
    Unread,
}

#[derive(Clone, Copy)]
pub enum Width {
    Bytes(u8),
    /// The width of an index into this table.
    Of(Table),
    /// The width of an index into the binary's types.
    OfType,
    /// The width of an index into the method specs of all three tables.
    OfSpec,
    /// That of a row of this table, which is a plain list of the same indices.
    Like(Table),
    /// What the other columns leave of the row, shared among those of this width. They are indices
    /// into a table of the binary, which the header does not count.
    Rest,
}

/// How a column refers to another table. [`super::links`] checks these references in every file.
#[derive(Clone, Copy)]
pub enum Link {
    None,
    /// The index of a row, or all ones for none.
    Row(Table),
    /// The first of the rows that this row owns, with the column that counts them.
    List(Table, Column),
    /// The first of the rows that this row owns, which end where those of the next row start.
    Run(Table),
}

#[derive(Clone, Copy)]
pub struct ColumnLayout {
    pub column: Column,
    pub width: Width,
    pub link: Link,
    pub versions: VersionRange,
}

const fn number(column: Column, bytes: u8) -> ColumnLayout {
    ColumnLayout { column, width: Width::Bytes(bytes), link: Link::None, versions: ALWAYS }
}

const fn unread(bytes: u8) -> ColumnLayout {
    number(Unread, bytes)
}

const fn a_type(column: Column) -> ColumnLayout {
    number(column, 4).width(Width::OfType)
}

const fn index(column: Column, table: Table) -> ColumnLayout {
    ColumnLayout { column, width: Width::Of(table), link: Link::Row(table), versions: ALWAYS }
}

const fn list(table: Table, count: Column) -> ColumnLayout {
    ColumnLayout { link: Link::List(table, count), ..index(First, table) }
}

const fn run(table: Table) -> ColumnLayout {
    ColumnLayout { link: Link::Run(table), ..number(First, 4) }
}

/// A column that holds the index of a method, counted from the first method of its type.
const fn accessor(column: Column) -> ColumnLayout {
    number(column, 4).width(Width::Of(Methods))
}

impl ColumnLayout {
    const fn width(self, width: Width) -> Self {
        ColumnLayout { width, ..self }
    }

    const fn only(self, versions: VersionRange) -> Self {
        ColumnLayout { versions, ..self }
    }
}

const NAME: ColumnLayout = index(Name, Names);
const TOKEN: ColumnLayout = number(Token, 4);
const OWN_TOKEN: ColumnLayout = TOKEN.only(before(IMPLIED_TOKENS));
const ATTRIBUTES: ColumnLayout = index(Attributes, AttributeRanges).only(before(24.1));
const CONTAINER: ColumnLayout = index(Container, GenericContainers);

const METHOD: ColumnLayout = index(Owner, Methods);
const TYPE_ARGUMENTS: ColumnLayout = number(TypeArguments, 4).width(Width::Rest);
const METHOD_ARGUMENTS: ColumnLayout = number(MethodArguments, 4).width(Width::Rest);
const SPEC: ColumnLayout = number(Target, 4).width(Width::OfSpec);
const POINTER: ColumnLayout = number(Pointer, 4).width(Width::Rest);
const INVOKER: ColumnLayout = number(Invoker, 4).width(Width::Like(InvokerIndices));

/// The tables of method specs, in the order in which those are numbered.
pub const SPECS: [Table; 3] = [SpecsOfTypes, SpecsOfMethods, SpecsOfBoth];

pub struct Layout {
    pub table: Table,
    pub title: &'static str,
    pub versions: VersionRange,
    /// A table without columns is a run of bytes.
    pub columns: &'static [ColumnLayout],
}

macro_rules! tables {
    ($($table:ident $title:literal $versions:expr => $columns:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Table { $($table),* }

        /// The layout of each table, in the order of the header and of [`Table`].
        pub const LAYOUTS: &[Layout] =
            &[$(Layout { table: $table, title: $title, versions: $versions, columns: &$columns }),*];
    };
}

tables! {
    Literals "string literals" ALWAYS => [
        number(Count, 4).only(before(35.0)),
        list(LiteralBytes, Count).only(before(35.0)),
        run(LiteralBytes).only(since(35.0)),
    ];
    LiteralBytes "string literal bytes" ALWAYS => [];
    Names "names" ALWAYS => [];
    Events "events" ALWAYS =>
        [NAME, a_type(Type), accessor(Unread), accessor(Unread), accessor(Unread), ATTRIBUTES, OWN_TOKEN];
    Properties "properties" ALWAYS =>
        [NAME, accessor(Getter), accessor(Setter), unread(4), ATTRIBUTES, OWN_TOKEN];
    Methods "methods" ALWAYS => [
        NAME, index(Owner, Types), a_type(Type),
        unread(4).only(since(31.0)), // the token of the result
        list(Parameters, Count), ATTRIBUTES, CONTAINER,
        number(Pointer, 4).only(before(24.2)),
        unread(16).only(before(24.2)), // invoker, reverse P/Invoke wrapper, generic context
        OWN_TOKEN, number(Flags, 2), unread(2), number(Slot, 2), number(Count, 2),
    ];
    ParameterDefaults "parameter defaults" ALWAYS =>
        [index(Owner, Parameters), a_type(Type), index(Target, Constants)];
    FieldDefaults "field defaults" ALWAYS =>
        [index(Owner, Fields), a_type(Type), index(Target, Constants)];
    Constants "constant bytes" ALWAYS => [];
    MarshalledSizes "marshalled field sizes" ALWAYS => [];
    Parameters "parameters" ALWAYS => [NAME, TOKEN, ATTRIBUTES, a_type(Type)];
    Fields "fields" ALWAYS => [NAME, a_type(Type), ATTRIBUTES, OWN_TOKEN];
    GenericParameters "generic parameters" ALWAYS => [
        index(Owner, GenericContainers), NAME,
        list(Constraints, Count).width(Width::Bytes(2)), number(Count, 2),
        number(Position, 2), number(Flags, 2),
    ];
    Constraints "generic constraints" ALWAYS => [a_type(Type)];
    GenericContainers "generic containers" ALWAYS => [
        unread(4), // a type or a method
        number(Count, 4).only(before(106.0)), number(IsMethod, 4).only(before(106.0)),
        number(Count, 2).only(since(106.0)), number(IsMethod, 1).only(since(106.0)),
        list(GenericParameters, Count),
    ];
    NestedTypes "nested types" ALWAYS => [index(Target, Types).width(Width::Bytes(4))];
    Interfaces "interfaces" ALWAYS => [a_type(Type)];
    VtableSlots "vtable slots" ALWAYS => [number(Target, 4)];
    InterfaceOffsets "interface offsets" ALWAYS => [a_type(Type), number(Slot, 4)];
    Types "types" ALWAYS => [
        NAME, index(Namespace, Names), ATTRIBUTES, a_type(Type),
        unread(4).only(before(27.0)), // the type by reference
        a_type(Unread), // the outer type, which the nested types give without the binary
        a_type(Parent), a_type(Underlying).only(before(35.0)),
        unread(8).only(before(24.2)), // generic context
        CONTAINER, number(Flags, 4),
        list(Fields, CountOfFields), list(Methods, CountOfMethods), list(Events, CountOfEvents),
        list(Properties, CountOfProperties), list(NestedTypes, CountOfNested),
        list(Interfaces, CountOfInterfaces).width(Width::Of(InterfaceOffsets)),
        list(VtableSlots, CountOfSlots), list(InterfaceOffsets, CountOfOffsets),
        number(CountOfMethods, 2), number(CountOfProperties, 2), number(CountOfFields, 2),
        number(CountOfEvents, 2), number(CountOfNested, 2), number(CountOfSlots, 2),
        number(CountOfInterfaces, 2), number(CountOfOffsets, 2),
        number(Traits, 4), OWN_TOKEN,
    ];
    InlineArrays "inline arrays" since(104.0) => [];
    GenericContexts "generic contexts" before(24.2) => [];
    Images "images" ALWAYS => [
        NAME, index(Target, Assemblies), list(Types, CountOfTypes), number(CountOfTypes, 4),
        unread(4).width(Width::Of(Types)), unread(4), // exported types
        accessor(Unread), // the entry point
        TOKEN,
        list(AttributeRanges, Count).only(since(24.1)), number(Count, 4).only(since(24.1)),
        unread(12).only(since(OWN_GENERICS)), // invokers, generic contexts
        unread(4).width(Width::Of(Types)).only(since(OWN_GENERICS)), unread(4).only(since(OWN_GENERICS)), // static constructors
        number(FirstField, 4).only(since(IMPLIED_TOKENS)), number(FirstProperty, 4).only(since(IMPLIED_TOKENS)),
        number(FirstEvent, 4).only(since(IMPLIED_TOKENS)), accessor(FirstMethod).only(since(IMPLIED_TOKENS)),
    ];
    Assemblies "assemblies" ALWAYS => [
        index(Owner, Images), ATTRIBUTES, TOKEN.only(since(24.1)),
        unread(4).only(since(38.0)), // the token of the module
        list(References, Count), number(Count, 4), NAME,
        unread(4), // culture
        unread(4).only(before(24.15)), unread(4).only(VersionRange { since: 24.2, before: 24.4 }), // hash
        unread(16), // public key, hash algorithm, hash length, flags
        number(Major, 4), number(Minor, 4), number(Build, 4), number(Revision, 4),
        unread(8), // the token of the public key
    ];
    UsageLists "usage lists" before(27.0) => [];
    UsagePairs "usage pairs" before(27.0) => [];
    FieldReferences "field references" ALWAYS => [];
    References "assembly references" ALWAYS => [index(Target, Assemblies)];
    AttributeBytes "attribute bytes" since(29.0) => [];
    AttributeRanges "attribute ranges" ALWAYS => [
        TOKEN.only(since(24.1)),
        list(AttributeTypes, Count).only(before(29.0)), number(Count, 4).only(before(29.0)),
        run(AttributeBytes).only(since(29.0)),
    ];
    AttributeTypes "attribute types" before(29.0) => [a_type(Type)];
    UnresolvedCallTypes "unresolved call types" ALWAYS => [];
    UnresolvedCallRanges "unresolved call ranges" ALWAYS => [];
    WinRtNames "WinRT names" ALWAYS => [];
    WinRtStrings "WinRT strings" since(27.0) => [];
    ExportedTypes "exported types" ALWAYS => [];
    SpecsOfTypes "methods of generic types" since(OWN_GENERICS) => [METHOD, TYPE_ARGUMENTS];
    SpecsOfMethods "generic methods" since(OWN_GENERICS) => [METHOD, METHOD_ARGUMENTS];
    SpecsOfBoth "generic methods of generic types" since(OWN_GENERICS) =>
        [METHOD, TYPE_ARGUMENTS, METHOD_ARGUMENTS];
    Instances "generic instances" since(OWN_GENERICS) => [SPEC, POINTER, INVOKER];
    InstancesWithThunks "generic instances with thunks" since(OWN_GENERICS) =>
        [SPEC, POINTER, INVOKER, number(Thunk, 4).width(Width::Of(InstancesWithThunks))];
    InvokerIndices "invoker indices" since(OWN_GENERICS) => [];
    ContextRanges "generic context ranges" since(OWN_GENERICS) => [];
    ContextValues "generic context values" since(OWN_GENERICS) => [];
    StaticConstructors "static constructors" since(OWN_GENERICS) => [];
    GeneratedMethods "generated methods" since(IMPLIED_TOKENS) => [
        index(Owner, Types).width(Width::Bytes(4)), list(Methods, Count).width(Width::Bytes(4)), number(Count, 4),
    ];
    GeneratedTokens "tokens of generated methods" since(IMPLIED_TOKENS) => [TOKEN];
}

impl Table {
    pub fn title(self) -> &'static str {
        LAYOUTS[self as usize].title
    }

    /// The width in bytes of an index into this table, when it has `rows` rows.
    pub fn index_width(self, version: Version, rows: u32) -> u8 {
        let narrow_since = match self {
            Types | GenericContainers => COUNTED,
            Parameters => 39.0,
            Events | Properties | NestedTypes | InterfaceOffsets => 104.0,
            Methods => 105.0,
            GenericParameters | Fields | Constants => 106.0,
            SpecsOfBoth | InstancesWithThunks => OWN_GENERICS,
            _ => return 4,
        };
        match rows {
            ..=0xff if version >= narrow_since => 1,
            ..=0xffff if version >= narrow_since => 2,
            _ => 4,
        }
    }
}
