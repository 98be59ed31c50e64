//! The code by which one part calls another, and the names by which the loader links them.

use super::layout::Layout;
use serde::Serialize;
use std::collections::BTreeMap;
use wasm_encoder::{
    BlockType, ExportKind, Function, GlobalType, InstructionSink, RefType, TableType, ValType,
};

/// Starts every name that the pass adds. The loader hides such imports and exports from the program.
pub const PREFIX: &str = "__hints";

/// What the loader must know of the first part. It reads these names from the manifest.
#[derive(Serialize)]
pub struct Names {
    pub prefix: &'static str,
    /// Every part with code imports this from the module [`PREFIX`]. It takes the number of a part,
    /// and returns when that is linked. All the others are exports.
    pub load: &'static str,
    /// The added table.
    pub slots: &'static str,
    /// A function that traps.
    pub trap: &'static str,
    /// The start function, which must wait for the data.
    pub start: &'static str,
    /// The module's own table, whose entries the whole code replaces.
    pub table: &'static str,
    /// After a call of this, the next stub calls the loader again, which so learns how busy the instance is.
    pub watch: &'static str,
    /// The global that has the first part's exports pass their calls on.
    pub forwards: &'static str,
}

pub const NAMES: Names = Names {
    prefix: PREFIX,
    load: "load",
    slots: "__hints_slots",
    trap: "__hints_trap",
    start: "__hints_start",
    table: "__hints_table",
    watch: "__hints_watch",
    forwards: "__hints_forwards",
};

/// The type of a global that says whether a part is linked, or whether the whole code has taken over.
pub const FLAG: GlobalType = GlobalType { val_type: ValType::I32, mutable: true, shared: false };

/// The name under which the first part exports one of its memories, tables, globals or tags.
pub fn shared_name(kind: ExportKind, index: u32) -> String {
    format!("{PREFIX}{}.{index}", kind as u8)
}

pub fn table_type(size: u64) -> TableType {
    TableType {
        element_type: RefType::FUNCREF,
        table64: false,
        minimum: size,
        maximum: Some(size),
        shared: false,
    }
}

/// A function that has a part loaded, unless its `flag` says that it did so before.
pub fn await_part(number: u32, flag: u32, load: u32) -> Function {
    let mut body = Function::new([]);
    let mut code = body.instructions();
    code.global_get(flag).br_if(0).i32_const(number as i32).call(load);
    code.i32_const(1).global_set(flag).end();
    body
}

/// Passes the arguments of a function on to what is in this slot.
pub fn call_slot(code: &mut InstructionSink, layout: &Layout, function: u32, slot: u32) {
    let spaces = layout.spaces;
    (0..spaces.signature(function).params().len() as u32).for_each(|i| _ = code.local_get(i));
    code.i32_const(slot as i32);
    let (table, ty) = (spaces.tables.len() as u32, spaces.function_types[function as usize]);
    // A stub leaves no frame behind, so a recursion that crosses parts goes as deep as it did.
    code.return_call_indirect(table, ty);
}

/// The start of a function that leaves its work to the whole code while the global `forwards` is set.
pub fn forward(layout: &Layout, function: u32, forwards: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut code = InstructionSink::new(&mut bytes);
    code.global_get(forwards).if_(BlockType::Empty);
    call_slot(&mut code, layout, function, layout.slot(function));
    code.end();
    bytes
}

/// Writes the stubs of one part.
pub struct Stubs<'l, 'a> {
    layout: &'l Layout<'l, 'a>,
    /// The index of [`await_part`] for each part, by its number.
    awaiting: BTreeMap<u32, u32>,
}

impl<'l, 'a> Stubs<'l, 'a> {
    pub fn new(layout: &'l Layout<'l, 'a>, awaiting: BTreeMap<u32, u32>) -> Self {
        Stubs { layout, awaiting }
    }

    /// The body that stands for a function of a later part.
    pub fn body(&self, function: u32) -> Function {
        let home = self.layout.home(function).expect("only a function of a later part has a stub");
        let mut body = Function::new([]);
        let mut code = body.instructions();
        code.call(self.awaiting[&home]);
        call_slot(&mut code, self.layout, function, self.layout.slot(function));
        code.end();
        body
    }
}
