//! The size trees: metadata by table or by owner, and code by assembly, namespace, type and method.
//!
//! All the bytes of the binary are below one node of the kind `file`, by which the host tells them
//! from those of the metadata.

use super::binary::{Binary, Code};
use super::code_map::{CodeMap, Function};
use super::items::function_name;
use super::metadata::{LAYOUTS, Metadata, Row, Table};
use super::pointers::Purpose;
use super::program::Program;
use crate::model::{Model, Parent};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The tables in which a type owns rows, besides its methods and their parameters.
const OF_TYPE: [Table; 7] = [
    Table::Fields,
    Table::Properties,
    Table::Events,
    Table::NestedTypes,
    Table::Interfaces,
    Table::VtableSlots,
    Table::InterfaceOffsets,
];

/// Builds the tree by structure: the tables of the metadata, and the sections of the binary with
/// its code by owner.
pub fn structure(program: &Program, map: &CodeMap, model: &mut Model) {
    let Some(binary) = &program.binary else {
        return tables(program.metadata, None, &[0; _], model);
    };
    let metadata = model.node(None, "section", "metadata", 0, 1);
    tables(program.metadata, metadata, &[0; _], model);
    let file = cover(binary, model);
    let parent = sections(binary, file, "binary", model);
    let code = model.node(parent, "section", "code", 0, 1);
    Owners::new(program, binary, map, false).add_all(code, 1, model);
}

/// Builds the tree by owner: each assembly with its rows of metadata and its code, and then what
/// belongs to no assembly. With `generics`, a generic method has a child for each of its instances.
pub fn owners(program: &Program, map: &CodeMap, generics: bool, model: &mut Model) {
    let mut rows = Rows { program, charged: [0; _] };
    for image in program.metadata.rows(Table::Images) {
        let mut assembly = Assembly::new(image, None, 1, model);
        for definition in image.list(Table::Types) {
            rows.add(definition, assembly.add_type(program, definition, model), model);
        }
    }
    let metadata = model.node(None, "section", "(other metadata)", 0, 1);
    tables(program.metadata, metadata, &rows.charged, model);
    if let Some(binary) = &program.binary {
        let file = cover(binary, model);
        // The host joins these assemblies and types to those above, which have counted them.
        Owners::new(program, binary, map, generics).add_all(file, 0, model);
        sections(binary, file, "(other sections)", model);
    }
}

/// For each table, how many of its bytes have been charged to an owner.
type Charged = [u64; LAYOUTS.len()];

fn tables(metadata: &Metadata, parent: Parent, charged: &Charged, model: &mut Model) {
    model.section(parent, "header", metadata.header_size(), 1);
    let mut rest = metadata.size() - metadata.header_size();
    for (layout, charged) in LAYOUTS.iter().zip(charged) {
        let rows = metadata.rows(layout.table);
        let count = if layout.columns.is_empty() { 1 } else { rows.len() as u64 };
        model.section(parent, layout.title, rows.size() - charged, count);
        rest -= rows.size();
    }
    model.section(parent, "padding", rest, 1);
}

fn cover(binary: &Binary, model: &mut Model) -> Parent {
    // A native library is found by its whole name, so its neighbours are no rivals.
    let stem = binary.path.rsplit('/').next().and_then(|name| name.split('.').next());
    let is_fixed = |fixed: &&str| stem.is_some_and(|stem| stem.eq_ignore_ascii_case(fixed));
    if ["libil2cpp", "GameAssembly", "UnityFramework"].iter().any(is_fixed) {
        model.fact("hints:surely-paired", true);
    }
    model.covers.push(binary.path.clone());
    model.node(None, "file", &binary.path, 0, 1)
}

/// Adds a node for the sections of the binary other than its code.
fn sections(binary: &Binary, file: Parent, name: &str, model: &mut Model) -> Parent {
    let parent = model.node(file, "section", name, 0, 1);
    let mut rest = binary.file.size - binary.file.code_bytes;
    for (name, range) in &binary.file.sections {
        model.section_at(parent, name, vec![range.clone()], 1);
        rest = rest.saturating_sub(range.end - range.start);
    }
    model.section(parent, "headers", rest, 1);
    parent
}

/// The node of an assembly, and those of its namespaces so far.
struct Assembly {
    node: Parent,
    namespaces: HashMap<String, Parent>,
    /// The count of each node that it adds.
    count: u64,
}

impl Assembly {
    fn new(image: Row, parent: Parent, count: u64, model: &mut Model) -> Self {
        let node = model.node(parent, "assembly", image.name(), 0, count);
        Assembly { node, namespaces: HashMap::new(), count }
    }

    fn add_type(&mut self, program: &Program, definition: Row, model: &mut Model) -> Parent {
        let (namespace, name) = program.split_name(definition);
        let namespace = *self.namespaces.entry(namespace.into()).or_insert_with_key(|namespace| {
            let name = if namespace.is_empty() { "(global namespace)" } else { namespace };
            model.node(self.node, "namespace", name, 0, self.count)
        });
        model.node(namespace, "type", name, 0, self.count)
    }
}

/// Charges the rows of the metadata to the types that own them.
struct Rows<'a> {
    program: &'a Program<'a>,
    charged: Charged,
}

impl Rows<'_> {
    /// Without the binary, a method is as large as its rows. With it, all rows are the type's.
    fn add(&mut self, definition: Row, parent: Parent, model: &mut Model) {
        let mut rows = self.charge(Table::Types, definition.size());
        for table in OF_TYPE {
            rows += self.charge(table, definition.list(table).size());
        }
        for method in definition.list(Table::Methods) {
            let own = self.charge(Table::Methods, method.size())
                + self.charge(Table::Parameters, method.list(Table::Parameters).size());
            match self.program.binary {
                Some(_) => rows += own,
                None => _ = model.node(parent, "method", method.name(), own, 1),
            }
        }
        model.section(parent, "(metadata)", rows, 1);
    }

    /// Charges bytes of a table to an owner, and returns how many it got. In a damaged file two
    /// owners may claim the same rows, so the total is capped.
    fn charge(&mut self, table: Table, bytes: u64) -> u64 {
        let charged = &mut self.charged[table as usize];
        let bytes = bytes.min(self.program.metadata.rows(table).size() - *charged);
        *charged += bytes;
        bytes
    }
}

/// The functions of the binary, by whom they belong to.
struct Owners<'a> {
    program: &'a Program<'a>,
    binary: &'a Binary,
    map: &'a CodeMap,
    generics: bool,
    /// The functions of each method alone: its own, those of its instances, and their thunks.
    of_method: Vec<Vec<Function<'a>>>,
    /// The functions that several methods share. The key is the image of those methods, or `None`
    /// if they are in several.
    shared: HashMap<Option<u32>, Vec<Function<'a>>>,
    invokers: Vec<Function<'a>>,
}

impl<'a> Owners<'a> {
    fn new(program: &'a Program<'a>, binary: &'a Binary, map: &'a CodeMap, generics: bool) -> Self {
        let methods = program.metadata.count(Table::Methods) as usize;
        let mut image_of = vec![None; methods];
        for image in program.metadata.rows(Table::Images) {
            let methods =
                image.list(Table::Types).flat_map(|definition| definition.list(Table::Methods));
            methods.for_each(|method| image_of[method.index as usize] = Some(image.index));
        }
        let (mut of_method, mut invokers) = (vec![Vec::new(); methods], Vec::new());
        let mut shared = HashMap::<_, Vec<_>>::new();
        for function in map.functions() {
            let mut images =
                function.uses.iter().filter_map(|one| Some(image_of[one.method? as usize]));
            match (function.uses[0].method, images.next().flatten()) {
                (None, _) => invokers.push(function),
                (Some(method), Some(_)) if function.methods == 1 => {
                    of_method[method as usize].push(function)
                }
                (_, first) => {
                    let image = first.filter(|_| images.all(|other| other == first));
                    shared.entry(image).or_default().push(function);
                }
            }
        }
        Owners { program, binary, map, generics, of_method, shared, invokers }
    }

    /// `count` is that of each assembly, namespace and type.
    fn add_all(mut self, parent: Parent, count: u64, model: &mut Model) {
        for image in self.program.metadata.rows(Table::Images) {
            let mut assembly = Assembly::new(image, parent, count, model);
            for definition in image.list(Table::Types) {
                let mut node = None;
                for method in definition.list(Table::Methods) {
                    let functions = std::mem::take(&mut self.of_method[method.index as usize]);
                    if !functions.is_empty() {
                        node = node.or_else(|| assembly.add_type(self.program, definition, model));
                        self.add_method(method, &functions, node, model);
                    }
                }
            }
            self.add_shared(Some(image.index), assembly.node, model);
        }
        self.add_shared(None, parent, model);
        if self.invokers.iter().any(|function| function.bytes > 0) {
            let node = model.node(parent, "section", "(invokers)", 0, self.invokers.len() as u64);
            self.fill(node, &self.invokers, model);
        }
        self.add_engine(parent, model);
    }

    fn add_method(&self, method: Row, functions: &[Function], parent: Parent, model: &mut Model) {
        let name = [&*method.name(), &self.program.parameter_types(method)].concat();
        let purposes = || functions.iter().map(|function| function.uses[0].purpose);
        let count = purposes().filter(|&purpose| purpose != Purpose::Thunk).count().max(1) as u64;
        if self.generics && purposes().any(|purpose| purpose == Purpose::Instance) {
            let node = model.node(parent, "generic", name, 0, count);
            return self.add_each(functions, node, model);
        }
        let node = model.node(parent, "method", name, 0, count);
        self.fill(node, functions, model);
    }

    fn add_shared(&mut self, image: Option<u32>, parent: Parent, model: &mut Model) {
        let Some(functions) = self.shared.remove(&image) else { return };
        let parent = model.node(parent, "section", "(shared code)", 0, functions.len() as u64);
        self.add_each(&functions, parent, model);
    }

    fn add_each(&self, functions: &[Function], parent: Parent, model: &mut Model) {
        for function in functions {
            let node = model.node(parent, "function", function_name(self.program, function), 0, 1);
            self.fill(node, &[*function], model);
        }
    }

    /// Adds the code that no table of IL2CPP points at. The host may have names for it.
    fn add_engine(&self, parent: Parent, model: &mut Model) {
        let managed = self.map.functions().map(|function| function.bytes).sum::<u64>();
        let bytes = self.binary.file.code_bytes - managed;
        if bytes == 0 {
            return;
        }
        let node = model.node(parent, "remainder", "(engine and runtime)", bytes, 1);
        let taken = self.map.functions().filter_map(|function| self.body(&function));
        match &self.binary.code {
            Code::Wasm(code) => {
                let taken: HashSet<_> = taken.collect();
                model.place(node, code.bodies.iter().filter(|body| !taken.contains(body)).cloned());
            }
            Code::Native(code) => model.place(node, code.without(taken)),
        }
    }

    /// Gives a node the bytes of these functions.
    fn fill(&self, node: Parent, functions: &[Function], model: &mut Model) {
        let Some(index) = node else { return };
        model.nodes[index as usize].bytes = functions.iter().map(|function| function.bytes).sum();
        model.place(node, functions.iter().filter_map(|function| self.body(function)));
    }

    fn body(&self, function: &Function) -> Option<Range<u64>> {
        match &self.binary.code {
            Code::Wasm(code) => code.body(function.id as u32),
            Code::Native(code) => {
                code.rest(function.id).map(|rest| rest.start..rest.start + function.bytes)
            }
        }
    }
}
