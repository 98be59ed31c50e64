//! The graph of a module: its functions, and the tables, segments and globals that can lead to one.

use super::takers::Takers;
use crate::model::Problem;
use crate::model::graph::{Edges, Explain, ROOT};
use crate::wasm::limits::MAX_DESCRIBED;
use crate::wasm::module::Module;
use crate::wasm::references::{self, Holder, Reference};
use crate::wasm::select::{Finder, no_match};
use crate::wasm::{Result, Selector};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use wasm_encoder::SectionId;
use wasmparser::{Import, TypeRef};

/// A word for a thing that passes references on, and its index.
type Relay = (&'static str, u32);

/// Its vertices are [`ROOT`], then all functions, then the relays.
pub struct Graph<'m, 'a> {
    pub module: &'m Module<'a>,
    pub imports: Vec<Import<'a>>,
    pub edges: Edges,
    relays: Vec<Relay>,
    /// Why the outside world has an edge to a vertex: a word, and perhaps a name.
    entries: HashMap<u32, (&'static str, Option<&'a str>)>,
    takers: OnceCell<Option<Takers>>,
}

struct Builder<'a> {
    functions: u32,
    pairs: Vec<(u32, u32)>,
    relays: Vec<Relay>,
    vertices: foldhash::HashMap<Relay, u32>,
    entries: HashMap<u32, (&'static str, Option<&'a str>)>,
}

impl<'a> Builder<'a> {
    fn relay(&mut self, relay: Relay) -> u32 {
        *self.vertices.entry(relay).or_insert_with(|| {
            self.relays.push(relay);
            self.functions + self.relays.len() as u32
        })
    }

    #[inline]
    fn target(&mut self, reference: Reference) -> Option<u32> {
        Some(match reference {
            Reference::Call(index) | Reference::Address(index) if index < self.functions => {
                index + 1
            }
            _ if self.relays.len() > MAX_DESCRIBED => return None,
            Reference::CallThroughTable(index) | Reference::ReadTable(index) => {
                self.relay(("table", index))
            }
            Reference::ReadElements(index) => self.relay(("element", index)),
            Reference::ReadGlobal(index) => self.relay(("global", index)),
            _ => return None,
        })
    }

    #[inline]
    fn link(&mut self, from: u32, reference: Reference) {
        let pair = self.target(reference).map(|to| (from, to));
        self.pairs.extend(pair.filter(|pair| self.pairs.last() != Some(pair)));
    }

    fn enter(&mut self, reference: Reference, word: &'static str, name: Option<&'a str>) {
        if let Some(vertex) = self.target(reference) {
            self.pairs.push((ROOT, vertex));
            self.entries.entry(vertex).or_insert((word, name));
        }
    }
}

/// The imports of functions, by their indices.
pub fn imported_functions<'a>(module: &Module<'a>) -> Result<Vec<Import<'a>>> {
    let mut imports = Vec::new();
    module.each_import(|import| {
        imports.extend(
            matches!(import.ty, TypeRef::Func(_) | TypeRef::FuncExact(_)).then_some(import),
        );
        Ok(())
    })?;
    Ok(imports)
}

impl<'m, 'a> Graph<'m, 'a> {
    /// The functions that `roots` select are entry points too.
    pub fn read(module: &'m Module<'a>, roots: &[String]) -> Result<Self> {
        let (pairs, relays, vertices, entries) = Default::default();
        let mut builder =
            Builder { functions: module.functions.end, pairs, relays, vertices, entries };
        references::outside_code(module, |holder, reference, _| {
            let relay = match holder {
                Holder::Export(name) => return builder.enter(reference, "export", Some(name)),
                Holder::Declaration => return,
                _ if builder.relays.len() > MAX_DESCRIBED => return,
                Holder::Table(index, _) => ("table", index),
                Holder::Global(index) => ("global", index),
                Holder::Elements(index) => ("element", index),
            };
            let from = builder.relay(relay);
            builder.link(from, reference);
        })?;
        if let Some(start) = module.section(SectionId::Start) {
            builder.enter(Reference::Call(start.reader().read_var_u32()?), "start", None);
        }
        let mut tables = 0..;
        module.each_import(|import| {
            if let Some(index) =
                matches!(import.ty, TypeRef::Table(_)).then(|| tables.next()).flatten()
            {
                builder.enter(Reference::ReadTable(index), "import", Some(import.name));
            }
            Ok(())
        })?;
        let finder = Finder::new(module);
        for root in roots {
            let found = finder.find(&root.parse()?);
            found.into_iter().for_each(|it| builder.enter(Reference::Call(it), "--root", None));
        }
        for (function, body) in module.functions.clone().zip(module.bodies()?) {
            references::in_code(body.get_operators_reader()?, |it, _| {
                builder.link(function + 1, it)
            })?;
        }
        let Builder { functions, pairs, relays, entries, .. } = builder;
        if relays.len() > MAX_DESCRIBED {
            let message = format!("it has more than {MAX_DESCRIBED} tables, segments and globals");
            return Err(Problem::error(message));
        }
        let edges = Edges::new(1 + functions as usize + relays.len(), pairs.iter().copied());
        let imports = imported_functions(module)?;
        Ok(Graph { module, imports, edges, relays, entries, takers: OnceCell::new() })
    }

    fn relay(&self, vertex: u32) -> Option<Relay> {
        Some(self.relays[vertex.checked_sub(self.module.functions.end + 1)? as usize])
    }
}

/// A warning for each of these roots that selects nothing.
pub fn missed_roots(modules: &[Module], roots: &[String]) -> Result<Vec<Problem>> {
    let finders = Vec::from_iter(modules.iter().map(Finder::new));
    let roots = roots.iter().map(|root| root.parse()).collect::<Result<Vec<Selector>>>()?;
    let missed = roots.iter().filter(|root| finders.iter().all(|it| it.find(root).is_empty()));
    Ok(missed.map(|root| no_match(root, &finders)).collect())
}

impl Explain for Graph<'_, '_> {
    fn edges(&self) -> &Edges {
        &self.edges
    }

    fn label(&self, vertex: u32) -> String {
        match (self.relay(vertex), self.imports.get(vertex as usize - 1)) {
            (Some((word, index)), _) => format!("{word}[{index}]"),
            (None, Some(import)) => import.name.into(),
            (None, None) => self.module.names().label(vertex - 1),
        }
    }

    fn entry(&self, vertex: u32) -> String {
        match self.entries[&vertex] {
            (word, Some(name)) => format!("{word} \"{name}\""),
            (word, None) => word.into(),
        }
    }

    fn note(&self, from: u32, to: u32) -> Option<String> {
        if let Some(import) = self.imports.get(to as usize - 1) {
            return Some(format!("imported from {}", import.module));
        }
        self.relay(from).filter(|(word, _)| *word == "table")?;
        self.takers
            .get_or_init(|| Takers::read(self.module).ok())
            .as_ref()?
            .tell(self.module, to - 1)
    }

    /// A table keeps all its functions alive.
    fn is_vague(&self, vertex: u32) -> bool {
        self.relay(vertex).is_some()
    }

    fn families(&self, vertex: u32) -> [Cow<'_, str>; 2] {
        let name = self.label(vertex);
        let outer = name.trim_start_matches('<').split([':', '.']).next().unwrap_or_default();
        [outer.to_owned().into(), name.into()]
    }
}
