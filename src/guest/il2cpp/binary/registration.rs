//! Finds `Il2CppMetadataRegistration` and `Il2CppCodeRegistration`, the roots of all tables in a binary.
//!
//! Nothing exports them. Each holds counts that the metadata knows, and its content confirms a find.

use super::{Image, Loaded};
use crate::il2cpp::limits::{MAX_CANDIDATES, MAX_TEXT};
use crate::il2cpp::metadata::version::{ALWAYS, Span, Version, before, since};
use crate::il2cpp::metadata::{Field, Metadata, Row, Table};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq)]
enum Member {
    MethodPointers,
    GenericPointers,
    GenericThunks,
    Invokers,
    AttributeGenerators,
    Modules,
    Unread,
}

/// The members of the code registration, with their words. Most are a count and a pointer.
const CODE_REGISTRATION: &[(Member, u64, Span)] = &[
    (Member::MethodPointers, 2, before(24.2)),
    (Member::Unread, 2, ALWAYS), // reverse P/Invoke wrappers
    (Member::GenericPointers, 2, ALWAYS),
    (Member::GenericThunks, 1, Span { since: 24.5, before: 27.0 }),
    (Member::GenericThunks, 1, since(27.1)),
    (Member::Invokers, 2, ALWAYS),
    (Member::AttributeGenerators, 2, before(27.0)),
    (Member::Unread, 2, ALWAYS), // unresolved calls, and then two more kinds of them
    (Member::Unread, 2, Span { since: 29.1, before: 31.0 }),
    (Member::Unread, 2, since(31.1)),
    (Member::Unread, 2, ALWAYS),      // interop data
    (Member::Unread, 2, since(24.3)), // WinRT factories
    (Member::Modules, 2, since(24.2)),
];

/// The words of the metadata registration.
const ARGUMENT_LISTS: u64 = 2;
const GENERIC_METHODS: u64 = 4;
const TYPES: u64 = 6;
const METHOD_SPECS: u64 = 8;
const FIELD_OFFSETS: u64 = 10;
const TYPE_SIZES: u64 = 12;

/// The word at which a version has a member.
fn position(member: Member, version: Version) -> Option<u64> {
    let members = CODE_REGISTRATION.iter().filter(|(_, _, span)| span.has(version));
    let mut placed = members
        .scan(0, |at, &(member, words, _)| Some((member, std::mem::replace(at, *at + words))));
    placed.find(|&(other, _)| other == member).map(|(_, at)| at)
}

#[derive(Clone, Copy, Default)]
pub struct Array {
    pub count: u32,
    pub address: u64,
}

impl Array {
    /// A count and a pointer, from this word of a struct on.
    pub fn at(image: &Image, base: u64, word: u64) -> Self {
        Array { count: image.number(base, word), address: image.pointer(base, word + 1) }
    }

    /// Null past the end.
    pub fn pointer(self, image: &Image, index: u32) -> u64 {
        if index < self.count { image.pointer(self.address, index.into()) } else { 0 }
    }
}

/// `Il2CppCodeGenModule`.
#[derive(Clone, Copy)]
pub struct Module {
    pub pointers: Array,
    /// Pairs of a token and a pointer.
    pub thunks: Array,
}

/// A row of the generic method table: a method spec, and the indices of its pointers.
pub struct GenericMethod {
    pub spec: u32,
    pub pointer: u32,
    invoker: u32,
    pub thunk: Option<u32>,
}

#[derive(Clone, Default)]
pub struct Registrations {
    /// The versions that both files fit. There is at least one.
    pub versions: Vec<Version>,
    pub metadata_address: u64,
    pub code_address: u64,
    pub types: Array,
    pub argument_lists: Array,
    pub method_specs: Array,
    pub field_offsets: Array,
    pub type_sizes: Array,
    generic_methods: Array,
    /// The pointers of all methods, in the versions that have no modules.
    pub method_pointers: Array,
    pub generic_pointers: Array,
    pub generic_thunks: Array,
    pub invokers: Array,
    /// In the order of the images.
    pub modules: Vec<Module>,
}

impl Registrations {
    /// An error says which check failed.
    pub fn find(file: &Loaded, metadata: &Metadata) -> Result<Self, String> {
        let (image, mut best) = (&file.image, None);
        let types = metadata.count(Table::Types);
        let places = image.find(types).map(|at| at.wrapping_sub(FIELD_OFFSETS * image.word));
        let likely = |&base: &u64| {
            image.number(base, TYPE_SIZES) == types
                && stray_type(image, base, metadata.rows(Table::Types).take(8)).is_none()
        };
        for base in places.filter(likely).take(MAX_CANDIDATES) {
            match Self::with_metadata_at(base, file, metadata) {
                Ok(found) => return Ok(found),
                Err(check) => best = best.or(Some(check)),
            }
        }
        Err(best.unwrap_or_else(|| format!("it has no table of {types} types")))
    }

    fn with_metadata_at(base: u64, file: &Loaded, metadata: &Metadata) -> Result<Self, String> {
        let image = &file.image;
        if let Some(stray) = stray_type(image, base, metadata.rows(Table::Types)) {
            return Err(format!("it has another type where {} should be", stray.name()));
        }
        let array = |word| Array::at(image, base, word);
        let known = Registrations {
            metadata_address: base,
            argument_lists: array(ARGUMENT_LISTS),
            generic_methods: array(GENERIC_METHODS),
            types: array(TYPES),
            method_specs: array(METHOD_SPECS),
            field_offsets: array(FIELD_OFFSETS),
            type_sizes: array(TYPE_SIZES),
            ..Registrations::default()
        };
        // From 27.2 on, the type of a struct has its top bit set.
        let mut structs = metadata.rows(Table::Types).filter(|definition| definition.is_struct());
        let marked = structs.any(|row| {
            image.number(known.types.pointer(image, row.get(Field::Type)), 1) >> 31 == 1
        });
        let versions = metadata
            .versions
            .iter()
            .copied()
            .filter(|&version| version as u32 != 27 || marked == (version >= 27.2));

        let (anchor, places) = anchors(image, metadata)?;
        for (place, modules) in places {
            let fits =
                |version| known.with_code(version, (anchor, place), &modules, file, metadata);
            // Versions that both fit have the same layout.
            let fitting: Vec<_> = versions.clone().filter_map(fits).collect();
            let versions = fitting.iter().map(|found| found.versions[0]).collect();
            if let Some(found) = fitting.into_iter().next() {
                return Ok(Registrations { versions, ..found });
            }
        }
        Err("no code registration fits its generic methods".into())
    }

    /// Reads the code registration as `version` has it, given where one member is.
    fn with_code(
        &self,
        version: Version,
        (anchor, place): (Member, u64),
        modules: &[u64],
        file: &Loaded,
        metadata: &Metadata,
    ) -> Option<Self> {
        let image = &file.image;
        let base = place.wrapping_sub(position(anchor, version)? * image.word);
        let array = |member| position(member, version).map(|word| Array::at(image, base, word));
        let thunks = position(Member::GenericThunks, version).map(|word| image.pointer(base, word));
        let module = |&address: &u64| Module {
            pointers: Array::at(image, address, 1),
            thunks: thunks.map(|_| Array::at(image, address, 3)).unwrap_or_default(),
        };
        let found = Registrations {
            versions: vec![version],
            code_address: base,
            method_pointers: array(Member::MethodPointers).unwrap_or_default(),
            generic_pointers: array(Member::GenericPointers)?,
            generic_thunks: Array {
                count: self.generic_methods.count,
                address: thunks.unwrap_or(0),
            },
            invokers: array(Member::Invokers)?,
            modules: modules.iter().map(module).collect(),
            ..self.clone()
        };
        let (rows, pointers) =
            (u64::from(self.generic_methods.count), u64::from(found.generic_pointers.count));
        let attributes = metadata.count(Table::AttributeRanges);
        let sound = rows * 12 <= file.size
            && pointers <= rows + 1
            && u64::from(found.invokers.count) <= rows + u64::from(metadata.count(Table::Methods))
            && array(Member::AttributeGenerators)
                .is_none_or(|generators| generators.count == attributes)
            && found.modules.iter().all(|module| module.thunks.count <= module.pointers.count)
            && found.generic_methods(image).all(|row| {
                row.spec < self.method_specs.count
                    && (row.pointer < found.generic_pointers.count || row.pointer == u32::MAX)
                    && (row.invoker < found.invokers.count || row.invoker == u32::MAX)
            });
        sound.then_some(found)
    }

    pub fn version(&self) -> Version {
        self.versions[0]
    }

    pub fn generic_methods(&self, image: &Image) -> impl Iterator<Item = GenericMethod> {
        let has_thunks = position(Member::GenericThunks, self.version()).is_some();
        let Array { count, address } = self.generic_methods;
        (0..u64::from(count)).map(move |row| {
            let column = |column| image.u32(address, row * (3 + u64::from(has_thunks)) + column);
            let thunk = has_thunks.then(|| column(3)).filter(|&index| index != u32::MAX);
            GenericMethod { spec: column(0), pointer: column(1), invoker: column(2), thunk }
        })
    }
}

/// The first definition whose own type does not lead back to it.
fn stray_type<'a>(
    image: &Image,
    base: u64,
    mut definitions: impl Iterator<Item = Row<'a>>,
) -> Option<Row<'a>> {
    let types = Array::at(image, base, TYPES);
    definitions.find(|definition| {
        let own = types.pointer(image, definition.get(Field::Type));
        own == 0 || image.number(own, 0) != definition.index
    })
}

/// Where a member may be, with the module of each image.
type Places = Vec<(u64, Vec<u64>)>;

/// The member of the code registration that the metadata can vouch for, and where it may be.
fn anchors(image: &Image, metadata: &Metadata) -> Result<(Member, Places), String> {
    if position(Member::Modules, metadata.version()).is_none() {
        let count = metadata.count(Table::AttributeRanges);
        let pointers = metadata
            .rows(Table::Methods)
            .filter_map(|method| method.index_in(Field::Pointer))
            .count();
        let distance =
            position(Member::AttributeGenerators, metadata.version()).unwrap_or(0) * image.word;
        let places = image
            .find(pointers as u32)
            .filter(|&at| image.number(at.wrapping_add(distance), 0) == count);
        let places: Places = places.take(MAX_CANDIDATES).map(|at| (at, Vec::new())).collect();
        return match places.is_empty() {
            true => Err(format!("it has no table of {pointers} methods")),
            false => Ok((Member::MethodPointers, places)),
        };
    }

    let images: HashMap<&[u8], Row> =
        metadata.rows(Table::Images).map(|row| (row.raw_text(Field::Name), row)).collect();
    let owner = |module| images.get(image.text(image.pointer(module, 0), MAX_TEXT));
    let count = metadata.count(Table::Images);
    let likely =
        image.find(count).filter(|&at| owner(Array::at(image, at, 0).pointer(image, 0)).is_some());
    let (mut places, mut check) = (Vec::new(), format!("it has no table of {count} modules"));
    for at in likely.take(MAX_CANDIDATES) {
        let mut modules = vec![0; count as usize];
        for module in (0..count).map(|index| Array::at(image, at, 0).pointer(image, index)) {
            if let Some(row) = owner(module) {
                modules[row.index as usize] = module;
            }
        }
        let differs = |row: &Row| {
            let methods: usize =
                row.list(Table::Types).map(|row| row.list(Table::Methods).len()).sum();
            let module = modules[row.index as usize];
            module == 0 || image.number(module, 1) as usize != methods
        };
        match metadata.rows(Table::Images).find(differs) {
            Some(row) => check = format!("it has other methods for {}", row.name()),
            None => places.push((at, modules)),
        }
    }
    if places.is_empty() { Err(check) } else { Ok((Member::Modules, places)) }
}
