//! Decides which part each function goes to, and gives out the slots of the table that links them.

use super::handover::{self, Handover};
use super::share::Graph;
use super::uses::{self, Body, Mention, Uses};
use super::{Split, Whole};
use crate::optimize::Result;
use crate::wasm::Spaces;
use std::collections::{BTreeMap, BTreeSet};
use wasm_encoder::SectionId;
use wasmparser::{Data, DataKind};

/// A later part that holds code.
pub struct Part {
    /// What a stub calls it when it asks the loader for it.
    pub number: u32,
    /// Like the other lists, this has the indices of the whole module, in rising order.
    pub functions: Vec<u32>,
    /// What it takes from the first part: functions that it calls there, and every function that
    /// it makes a reference to, since only the first part's references have the right identity.
    pub imports: Vec<u32>,
    /// The functions of other later parts that it calls.
    pub stubs: Vec<u32>,
    /// Its own functions that other parts call. Their slots are in a row.
    pub entries: Vec<u32>,
}

pub struct Layout<'s, 'a> {
    pub spaces: &'s Spaces<'s, 'a>,
    bodies: Vec<Body<'a>>,
    pub outside_code: Vec<Mention>,
    pub start: Option<u32>,
    pub has_data: bool,
    /// How many globals the offsets of the data segments reach.
    pub data_globals: u32,
    pub parts: Vec<Part>,
    pub handover: Option<Handover>,
    /// The number of the later part of each function that has one.
    pub homes: BTreeMap<u32, u32>,
    /// The functions of later parts that the first part can reach.
    pub first_stubs: BTreeSet<u32>,
    /// The functions that later parts import. They have the first slots, in this order.
    pub lent: Vec<u32>,
    /// The slots of all `entries`, which follow, and then those of the functions that are forwarded.
    slots: BTreeMap<u32, u32>,
}

impl<'s, 'a> Layout<'s, 'a> {
    pub fn new(spaces: &'s Spaces<'s, 'a>, split: &Split, has_data: bool) -> Result<Self> {
        let start = spaces.module.section(SectionId::Start);
        let mut offsets = Uses::default();
        for Data { kind, .. } in spaces.entries(SectionId::Data)? {
            if let (DataKind::Active { offset_expr, .. }, true) = (kind, has_data) {
                offsets.add_code(offset_expr.get_operators_reader())?;
            }
        }
        let bodies = Body::read_all(spaces)?;
        let mut layout = Layout {
            spaces,
            bodies,
            outside_code: uses::outside_code(spaces)?,
            start: start.map(|section| section.reader().read_var_u32()).transpose()?,
            has_data,
            data_globals: offsets.globals,
            parts: Vec::new(),
            handover: None,
            homes: BTreeMap::new(),
            first_stubs: BTreeSet::new(),
            lent: Vec::new(),
            slots: BTreeMap::new(),
        };
        if let Some(needed) = split.needed {
            layout.share_out(needed, split);
            let is_wanted = match split.whole {
                Whole::Never => false,
                Whole::IfFaster => handover::is_faster(&layout.bodies),
                Whole::Always => true,
            };
            if is_wanted && !layout.parts.is_empty() {
                let is_first = |function| layout.home(function).is_none();
                layout.handover = Handover::new(spaces, &layout.bodies, is_first)?;
            }
            layout.link();
        }
        Ok(layout)
    }

    pub fn body(&self, function: u32) -> &Body<'a> {
        &self.bodies[(function - self.spaces.module.functions.start) as usize]
    }

    /// `None` for an import and for a function whose code is in the first part.
    pub fn home(&self, function: u32) -> Option<u32> {
        self.homes.get(&function).copied()
    }

    /// The slot that is filled with this function when its part is linked, or at the handover.
    pub fn slot(&self, entry: u32) -> u32 {
        self.slots[&entry]
    }

    /// The functions that have such a slot, in the order of those.
    pub fn filled_later(&self) -> impl Iterator<Item = u32> {
        let entries = self.parts.iter().flat_map(|part| &part.entries);
        entries.chain(self.handover.iter().flat_map(|handover| &handover.forwarded)).copied()
    }

    pub fn lent_slot(&self, function: u32) -> u32 {
        self.lent.partition_point(|lent| *lent < function) as u32
    }

    pub fn slot_count(&self) -> u64 {
        (self.lent.len() + self.slots.len()) as u64
    }

    /// How many globals the later parts need. They import all up to the last that they use, so
    /// that no index of a global changes.
    pub fn globals(&self, functions: impl IntoIterator<Item = u32>) -> u32 {
        functions.into_iter().map(|function| self.body(function).uses.globals).max().unwrap_or(0)
    }

    pub fn users_of_segments(&self) -> impl Iterator<Item = u32> {
        self.spaces.module.functions.clone().filter(|function| self.body(*function).uses.segments)
    }

    fn share_out(&mut self, needed: &BTreeSet<u32>, split: &Split) {
        let graph = Graph::new(self.spaces.module, &self.bodies);
        let roots = Vec::from_iter(self.outside_code.iter().map(|mention| mention.function));
        let parts = graph.parts(needed, split.next, &roots, split.part_bytes);
        for (number, functions) in (0..).zip(parts) {
            self.homes.extend(functions.iter().map(|function| (*function, number)));
            let [imports, stubs, entries] = Default::default();
            self.parts.push(Part { number, functions, imports, stubs, entries });
        }
    }

    fn link(&mut self) {
        let mut parts = std::mem::take(&mut self.parts);
        let mentions = |function| &self.body(function).uses.functions;
        let staying = self.spaces.module.functions.clone().filter(|f| self.home(*f).is_none());
        let reached = staying.flat_map(mentions).chain(&self.outside_code).map(|m| m.function);
        let first_stubs: BTreeSet<u32> =
            reached.chain(self.start).filter(|function| self.home(*function).is_some()).collect();

        let (mut lent, mut entries) = (BTreeSet::new(), first_stubs.clone());
        for part in &mut parts {
            let (mut imports, mut stubs) = (BTreeSet::new(), BTreeSet::new());
            for mention in part.functions.iter().copied().flat_map(mentions) {
                match self.home(mention.function).filter(|_| mention.is_call) {
                    None => imports.insert(mention.function),
                    Some(home) => home != part.number && stubs.insert(mention.function),
                };
            }
            lent.extend(&imports);
            entries.extend(&stubs);
            (part.imports, part.stubs) = (Vec::from_iter(imports), Vec::from_iter(stubs));
        }
        if self.handover.is_some() {
            lent.extend((0..self.spaces.module.functions.start).chain(self.users_of_segments()));
        }
        for part in &mut parts {
            part.entries = part.functions.iter().copied().filter(|f| entries.contains(f)).collect();
        }
        (self.parts, self.first_stubs, self.lent) = (parts, first_stubs, Vec::from_iter(lent));
        self.slots = self.filled_later().zip(self.lent.len() as u32..).collect();
    }
}
