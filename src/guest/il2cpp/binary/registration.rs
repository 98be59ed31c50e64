//! Finds `Il2CppMetadataRegistration` and `Il2CppCodeRegistration`, the roots of all tables in a binary.
//!
//! Nothing exports them. Each holds counts that the metadata knows, and its content confirms a find.

use super::address_space::{AddressSpace, Loaded};
use crate::il2cpp::limits::{MAX_CANDIDATES, MAX_TEXT};
use crate::il2cpp::metadata::version::{ALWAYS, Version, VersionRange, before, since};
use crate::il2cpp::metadata::{Column, Metadata, OWN_GENERICS, Row, SPECS, Table};
use std::collections::HashMap;

/// The tables of generic methods, in the versions whose metadata has them.
const INSTANCES: [Table; 2] = [Table::Instances, Table::InstancesWithThunks];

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

/// The members of the code registration, with the words that each takes and the versions that have
/// it. Most are a count and a pointer.
const CODE_REGISTRATION: &[(Member, u64, VersionRange)] = &[
    (Member::MethodPointers, 2, before(24.2)),
    (Member::Unread, 2, ALWAYS), // reverse P/Invoke wrappers
    (Member::GenericPointers, 2, ALWAYS),
    (Member::GenericThunks, 1, VersionRange { since: 24.5, before: 27.0 }),
    (Member::GenericThunks, 1, since(27.1)),
    (Member::Invokers, 2, ALWAYS),
    (Member::AttributeGenerators, 2, before(27.0)),
    (Member::Unread, 2, ALWAYS), // unresolved calls, and then two more kinds of them
    (Member::Unread, 2, VersionRange { since: 29.1, before: 31.0 }),
    (Member::Unread, 2, since(31.1)),
    (Member::Unread, 2, ALWAYS),      // interop data
    (Member::Unread, 2, since(24.3)), // WinRT factories
    (Member::Modules, 2, since(24.2)),
];

/// The position of each member of the metadata registration, in words.
#[derive(Clone, Copy)]
struct Words {
    argument_lists: u64,
    types: u64,
    field_offsets: u64,
    type_sizes: u64,
    /// Those of the generic methods and of the method specs, unless the metadata has these.
    generics: Option<[u64; 2]>,
}

impl Words {
    fn of(metadata: &Metadata) -> Self {
        let (argument_lists, generics) = (2, Some([4, 8]));
        match metadata.version() >= OWN_GENERICS {
            false => {
                Words { argument_lists, types: 6, field_offsets: 10, type_sizes: 12, generics }
            }
            true => {
                Words { argument_lists, types: 4, field_offsets: 6, type_sizes: 8, generics: None }
            }
        }
    }
}

/// The position of a member in the code registration of this version, in words.
fn position(member: Member, version: Version) -> Option<u64> {
    let members = CODE_REGISTRATION.iter().filter(|(_, _, versions)| versions.has(version));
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
    /// Reads a count and a pointer, starting at this word of the struct at `base`.
    pub fn at(memory: &AddressSpace, base: u64, word: u64) -> Self {
        Array { count: memory.number(base, word), address: memory.pointer(base, word + 1) }
    }

    /// The pointer at `index`, or null if that is past the end.
    pub fn pointer(self, memory: &AddressSpace, index: u32) -> u64 {
        if index < self.count { memory.pointer(self.address, index.into()) } else { 0 }
    }
}

/// The code pointers of one assembly, which IL2CPP calls an `Il2CppCodeGenModule`.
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
    method_specs: Array,
    pub field_offsets: Array,
    pub type_sizes: Array,
    generic_methods: Array,
    /// The pointers of all methods, in the versions that have no modules.
    pub method_pointers: Array,
    pub generic_pointers: Array,
    pub generic_thunks: Array,
    pub invokers: Array,
    /// The module of each image of the metadata, in the same order.
    pub modules: Vec<Module>,
}

impl Registrations {
    /// Searches the binary for the registrations of this metadata. An error says which check
    /// failed.
    pub fn find(file: &Loaded, metadata: &Metadata) -> Result<Self, String> {
        let (memory, mut best) = (&file.memory, None);
        let (types, words) = (metadata.count(Table::Types), Words::of(metadata));
        let places =
            memory.find(types).map(|at| at.wrapping_sub(words.field_offsets * memory.word));
        let likely = |&base: &u64| {
            memory.number(base, words.type_sizes) == types
                && stray_type(memory, (base, words), metadata.rows(Table::Types).take(8)).is_none()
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
        let (memory, words) = (&file.memory, Words::of(metadata));
        if let Some(stray) = stray_type(memory, (base, words), metadata.rows(Table::Types)) {
            return Err(format!("it has another type where {} should be", stray.name()));
        }
        let array = |word| Array::at(memory, base, word);
        let in_metadata = |tables: &[Table]| Array {
            count: tables.iter().map(|&table| metadata.count(table)).fold(0, u32::saturating_add),
            address: 0,
        };
        let [generic_methods, method_specs] = match words.generics {
            Some(words) => words.map(array),
            None => [in_metadata(&INSTANCES), in_metadata(&SPECS)],
        };
        let known = Registrations {
            metadata_address: base,
            argument_lists: array(words.argument_lists),
            generic_methods,
            types: array(words.types),
            method_specs,
            field_offsets: array(words.field_offsets),
            type_sizes: array(words.type_sizes),
            ..Registrations::default()
        };
        // From 27.2 on, the type of a struct has its top bit set.
        let mut structs = metadata.rows(Table::Types).filter(|definition| definition.is_struct());
        let marked = structs.any(|row| {
            memory.number(known.types.pointer(memory, row.get(Column::Type)), 1) >> 31 == 1
        });
        let versions = metadata
            .versions
            .iter()
            .copied()
            .filter(|&version| version as u32 != 27 || marked == (version >= 27.2));

        let (anchor, places) = anchors(memory, metadata)?;
        for (place, modules) in places {
            let fits =
                |version| known.with_code(version, (anchor, place), &modules, file, metadata);
            // Several versions fit only if they have the same layout, so any of them can be used.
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
        let memory = &file.memory;
        let base = place.wrapping_sub(position(anchor, version)? * memory.word);
        let array = |member| position(member, version).map(|word| Array::at(memory, base, word));
        let thunks =
            position(Member::GenericThunks, version).map(|word| memory.pointer(base, word));
        let module = |&address: &u64| Module {
            pointers: Array::at(memory, address, 1),
            thunks: thunks.map(|_| Array::at(memory, address, 3)).unwrap_or_default(),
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
        let sound = (version >= OWN_GENERICS || rows * 12 <= file.size)
            && pointers <= rows + 1
            && u64::from(found.invokers.count) <= rows + u64::from(metadata.count(Table::Methods))
            && array(Member::AttributeGenerators)
                .is_none_or(|generators| generators.count == attributes)
            && found.modules.iter().all(|module| module.thunks.count <= module.pointers.count)
            && found.generic_methods(memory, metadata).all(|row| {
                row.spec < self.method_specs.count
                    && (row.pointer < found.generic_pointers.count || row.pointer == u32::MAX)
                    && (row.invoker < found.invokers.count || row.invoker == u32::MAX)
            });
        sound.then_some(found)
    }

    pub fn version(&self) -> Version {
        self.versions[0]
    }

    pub fn generic_methods(
        &self,
        memory: &AddressSpace,
        metadata: &Metadata,
    ) -> impl Iterator<Item = GenericMethod> {
        let has_thunks = position(Member::GenericThunks, self.version()).is_some();
        let Array { count, address } = self.generic_methods;
        let count = if self.version() >= OWN_GENERICS { 0 } else { count };
        let of_binary = (0..u64::from(count)).map(move |row| {
            let column = |column| memory.u32(address, row * (3 + u64::from(has_thunks)) + column);
            let thunk = has_thunks.then(|| column(3)).filter(|&index| index != u32::MAX);
            GenericMethod { spec: column(0), pointer: column(1), invoker: column(2), thunk }
        });
        of_binary.chain(INSTANCES.into_iter().flat_map(|table| metadata.rows(table)).map(|row| {
            let [spec, pointer, invoker] = [Column::Target, Column::Pointer, Column::Invoker]
                .map(|column| row.index_in(column).unwrap_or(u32::MAX));
            GenericMethod { spec, pointer, invoker, thunk: row.index_in(Column::Thunk) }
        }))
    }

    /// The indices of a spec's method, and of the lists of arguments for its type and for itself.
    /// All ones stand for none.
    pub fn method_spec(
        &self,
        memory: &AddressSpace,
        metadata: &Metadata,
        index: u32,
    ) -> Option<[u32; 3]> {
        if self.version() < OWN_GENERICS {
            let column = |at| memory.u32(self.method_specs.address, u64::from(index) * 3 + at);
            return (index < self.method_specs.count).then(|| [0, 1, 2].map(column));
        }
        let mut rest = index;
        let row = SPECS.into_iter().find_map(|table| {
            metadata.row(table, rest).or_else(|| {
                rest -= metadata.count(table);
                None
            })
        })?;
        let columns = [Column::Owner, Column::TypeArguments, Column::MethodArguments];
        Some(columns.map(|column| row.index_in(column).unwrap_or(u32::MAX)))
    }
}

/// Finds the first definition whose entry in the binary's types does not point back at it, which
/// proves a mismatch.
fn stray_type<'a>(
    memory: &AddressSpace,
    (base, words): (u64, Words),
    mut definitions: impl Iterator<Item = Row<'a>>,
) -> Option<Row<'a>> {
    let types = Array::at(memory, base, words.types);
    definitions.find(|definition| {
        let own = types.pointer(memory, definition.get(Column::Type));
        own == 0 || memory.number(own, 0) != definition.index
    })
}

/// The addresses at which a member may be, each with the address of every image's module.
type Places = Vec<(u64, Vec<u64>)>;

/// Picks a member of the code registration that can be recognized from counts in the metadata, and
/// finds where it may be.
fn anchors(memory: &AddressSpace, metadata: &Metadata) -> Result<(Member, Places), String> {
    if position(Member::Modules, metadata.version()).is_none() {
        let count = metadata.count(Table::AttributeRanges);
        let pointers = metadata
            .rows(Table::Methods)
            .filter_map(|method| method.index_in(Column::Pointer))
            .count();
        let distance =
            position(Member::AttributeGenerators, metadata.version()).unwrap_or(0) * memory.word;
        let places = memory
            .find(pointers as u32)
            .filter(|&at| memory.number(at.wrapping_add(distance), 0) == count);
        let places: Places = places.take(MAX_CANDIDATES).map(|at| (at, Vec::new())).collect();
        return match places.is_empty() {
            true => Err(format!("it has no table of {pointers} methods")),
            false => Ok((Member::MethodPointers, places)),
        };
    }

    let images: HashMap<&[u8], Row> =
        metadata.rows(Table::Images).map(|row| (row.raw_text(Column::Name), row)).collect();
    let owner = |module| images.get(memory.text(memory.pointer(module, 0), MAX_TEXT));
    let count = metadata.count(Table::Images);
    let likely = memory
        .find(count)
        .filter(|&at| owner(Array::at(memory, at, 0).pointer(memory, 0)).is_some());
    let (mut places, mut check) = (Vec::new(), format!("it has no table of {count} modules"));
    for at in likely.take(MAX_CANDIDATES) {
        let mut modules = vec![0; count as usize];
        for module in (0..count).map(|index| Array::at(memory, at, 0).pointer(memory, index)) {
            if let Some(row) = owner(module) {
                modules[row.index as usize] = module;
            }
        }
        let differs = |row: &Row| {
            let methods: usize =
                row.list(Table::Types).map(|row| row.list(Table::Methods).len()).sum();
            let module = modules[row.index as usize];
            module == 0 || memory.number(module, 1) as usize != methods
        };
        match metadata.rows(Table::Images).find(differs) {
            Some(row) => check = format!("it has other methods for {}", row.name()),
            None => places.push((at, modules)),
        }
    }
    if places.is_empty() { Err(check) } else { Ok((Member::Modules, places)) }
}
