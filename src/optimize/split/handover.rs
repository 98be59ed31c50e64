//! Plans how the whole code takes over from the parts, and finds whether it safely can.
//!
//! Calls between parts are slow, so an instance that stays busy gets one more module with all the
//! code. That shares the first part's state, so any mix of old and new code is right, and neither
//! needs to be idle at the change. Three ways lead into it: the slots of the stubs, a test at the
//! start of exported functions, and the entries of the module's table, which it replaces.
//!
//! The loader keeps showing the old entries to JavaScript. So the table must be the module's own,
//! and its code may only call through it. Compilers put every function pointer into the first
//! table, so no other is looked at.

use super::uses::Body;
use crate::optimize::Result;
use crate::wasm::Spaces;
use crate::wasm::encode::MAX_BODY_BYTES;
use std::collections::{BTreeMap, BTreeSet};
use wasm_encoder::SectionId;
use wasmparser::{
    ConstExpr, Element, ElementItems, ElementKind, Export, ExternalKind, Operator, RefType, Table,
};

/// More than the test at the start of a function takes, with a thousand parameters.
const FORWARD_BYTES: usize = 4000;

pub struct Handover {
    /// The size that the table starts with.
    pub table_size: u32,
    /// The functions in it, as rows with no gap. Each row has the index of its first entry.
    pub rows: Vec<(u32, Vec<u32>)>,
    /// The exported functions of the first part that pass a call on, in rising order.
    pub forwarded: Vec<u32>,
}

impl Handover {
    /// `None` if a program could tell the new code from the old. `is_first` says which part has a function.
    pub fn new(
        spaces: &Spaces,
        bodies: &[Body],
        is_first: impl Fn(u32) -> bool,
    ) -> Result<Option<Self>> {
        let own = spaces.entries::<Table>(SectionId::Table)?;
        let table = own.first().filter(|_| own.len() == spaces.tables.len()).map(|table| table.ty);
        let Some(table) = table.filter(|ty| ty.element_type == RefType::FUNCREF && !ty.table64)
        else {
            return Ok(None);
        };
        if bodies.iter().any(|body| body.uses.references) {
            return Ok(None);
        }
        let Some(entries) = first_entries(spaces)? else { return Ok(None) };
        let mut rows: Vec<(u32, Vec<u32>)> = Vec::new();
        for (place, function) in entries {
            match rows.last_mut().filter(|(start, row)| place - start == row.len() as u32) {
                Some((_, row)) => row.push(function),
                None => rows.push((place, vec![function])),
            }
        }

        // A function that calls no other is as fast in the first part.
        let first = spaces.module.functions.start;
        let gains = |function: &u32| {
            let Body { bytes, uses, .. } = &bodies[(function - first) as usize];
            let calls = uses.functions.iter().any(|call| call.function >= first);
            calls && !uses.segments && bytes.len() + FORWARD_BYTES <= MAX_BODY_BYTES
        };
        let exports = spaces.entries::<Export>(SectionId::Export)?.into_iter();
        let functions = exports.filter(|it| it.kind == ExternalKind::Func).map(|it| it.index);
        let forwarded: BTreeSet<u32> =
            functions.filter(|f| *f >= first && is_first(*f)).filter(gains).collect();
        let forwarded = Vec::from_iter(forwarded);
        Ok(Some(Handover { table_size: table.initial as u32, rows, forwarded }))
    }
}

/// The whole code makes calls faster, but it imports the globals, and each use of one then takes a
/// load more. Go keeps its registers in globals, and has over two uses for each call. C, C++ and
/// Rust have only their stack pointer there, and under half a use.
pub fn is_faster(bodies: &[Body]) -> bool {
    let calls: usize = bodies.iter().map(|body| body.uses.functions.len()).sum();
    bodies.iter().map(|body| body.uses.global_uses).sum::<usize>() <= calls
}

/// The functions that the segments put into the first table, or `None` if their places are unknown.
fn first_entries(spaces: &Spaces) -> Result<Option<impl Iterator<Item = (u32, u32)> + use<>>> {
    let mut entries = BTreeMap::new();
    for Element { kind, items, .. } in spaces.entries(SectionId::Element)? {
        let ElementKind::Active { table_index: None | Some(0), offset_expr } = kind else {
            continue;
        };
        let Some(Operator::I32Const { value: offset }) = alone_in(&offset_expr) else {
            return Ok(None);
        };
        let function = |item: ConstExpr| match alone_in(&item) {
            Some(Operator::RefFunc { function_index }) => Some(function_index),
            _ => None,
        };
        let functions: wasmparser::Result<Vec<_>> = match items {
            ElementItems::Functions(list) => list.into_iter().map(|it| it.map(Some)).collect(),
            ElementItems::Expressions(_, list) => {
                list.into_iter().map(|it| it.map(function)).collect()
            }
        };
        entries.extend((offset as u32..=u32::MAX).zip(functions?));
    }
    Ok(Some(entries.into_iter().filter_map(|(place, function)| Some((place, function?)))))
}

fn alone_in<'a>(expression: &ConstExpr<'a>) -> Option<Operator<'a>> {
    let mut reader = expression.get_operators_reader();
    reader.read().ok().filter(|_| reader.is_end_then_eof())
}
