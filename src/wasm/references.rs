//! The one scanner of what a module's code and its other sections refer to.

use super::Result;
use super::module::Module;
use std::ops::Range;
use wasm_encoder::SectionId;
use wasmparser::{
    ConstExpr, Element, ElementItems, ElementKind, ExternalKind, Global, Operator, OperatorsReader,
    Table, TableInit, TypeRef,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Reference {
    Call(u32),
    /// It hands out a reference to this function.
    Address(u32),
    /// It calls a reference that is on the stack.
    CallValue,
    CallThroughTable(u32),
    ReadTable(u32),
    WriteTable(u32),
    ReadGlobal(u32),
    WriteGlobal(u32),
    ReadElements(u32),
    /// It reads a data segment, or drops a segment of either kind.
    OtherSegment,
    /// An `i32.const`, which may be the slot of a function.
    Constant(i32),
}

/// What has a reference outside the code.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Export(&'a str),
    /// A table, and the place in it if that is a constant.
    Table(u32, Option<u32>),
    Global(u32),
    /// A passive element segment.
    Elements(u32),
    /// A segment that only declares functions.
    Declaration,
}

/// Calls `visit` with each reference, and with where in the file its instruction goes on after the first byte.
/// For a function and a constant, that is where its number is written.
#[inline]
pub fn in_code(
    mut code: OperatorsReader,
    mut visit: impl FnMut(Reference, Range<usize>),
) -> Result<()> {
    use Operator::*;
    use Reference::*;
    while !code.eof() {
        let start = code.original_position() as usize;
        let (first, second) = match code.read()? {
            I32Const { value } => (Constant(value), None),
            Operator::Call { function_index } | ReturnCall { function_index } => {
                (Reference::Call(function_index), None)
            }
            RefFunc { function_index } => (Address(function_index), None),
            CallRef { .. } | ReturnCallRef { .. } => (CallValue, None),
            CallIndirect { table_index, .. } | ReturnCallIndirect { table_index, .. } => {
                (CallThroughTable(table_index), None)
            }
            TableGet { table } | TableAtomicGet { table_index: table, .. } => {
                (ReadTable(table), None)
            }
            TableSet { table }
            | TableFill { table }
            | TableAtomicSet { table_index: table, .. } => (WriteTable(table), None),
            TableAtomicRmwXchg { table_index, .. } | TableAtomicRmwCmpxchg { table_index, .. } => {
                (ReadTable(table_index), Some(WriteTable(table_index)))
            }
            TableCopy { src_table, dst_table } => {
                (ReadTable(src_table), Some(WriteTable(dst_table)))
            }
            TableInit { elem_index, table } => (ReadElements(elem_index), Some(WriteTable(table))),
            ArrayNewElem { array_elem_index, .. } | ArrayInitElem { array_elem_index, .. } => {
                (ReadElements(array_elem_index), None)
            }
            MemoryInit { .. }
            | DataDrop { .. }
            | ElemDrop { .. }
            | ArrayNewData { .. }
            | ArrayInitData { .. } => (OtherSegment, None),
            GlobalGet { global_index }
            | GlobalAtomicGet { global_index, .. }
            | GlobalAtomicRmwXchg { global_index, .. }
            | GlobalAtomicRmwCmpxchg { global_index, .. } => (ReadGlobal(global_index), None),
            GlobalSet { global_index } => (WriteGlobal(global_index), None),
            _ => continue,
        };
        let range = start + 1..code.original_position() as usize;
        [first].into_iter().chain(second).for_each(|reference| visit(reference, range.clone()));
    }
    Ok(())
}

/// The value of an expression that is one `i32.const`.
pub fn constant(expression: &ConstExpr) -> Option<u32> {
    let mut code = expression.get_operators_reader();
    match (code.read().ok()?, code.read().ok()?) {
        (Operator::I32Const { value }, Operator::End) => Some(value as u32),
        _ => None,
    }
}

/// The same for the first values of tables and globals, for exports and for element segments.
pub fn outside_code<'a>(
    module: &Module<'a>,
    mut visit: impl FnMut(Holder<'a>, Reference, Range<usize>),
) -> Result<()> {
    let (mut tables, mut globals) = (0, 0);
    module.each_import(|import| {
        tables += u32::from(matches!(import.ty, TypeRef::Table(_)));
        globals += u32::from(matches!(import.ty, TypeRef::Global(_)));
        Ok(())
    })?;
    for (index, table) in (tables..).zip(module.entries::<Table>(SectionId::Table)?) {
        if let TableInit::Expr(value) = table?.init {
            in_code(value.get_operators_reader(), |it, at| {
                visit(Holder::Table(index, None), it, at)
            })?;
        }
    }
    for (index, global) in (globals..).zip(module.entries::<Global>(SectionId::Global)?) {
        in_code(global?.init_expr.get_operators_reader(), |it, at| {
            visit(Holder::Global(index), it, at)
        })?;
    }
    if let Some(mut reader) = module.section(SectionId::Export).map(|section| section.reader()) {
        for _ in 0..reader.read_var_u32()? {
            let (name, kind) = (reader.read_unlimited_string()?, reader.read()?);
            let (start, index) = (reader.original_position() as usize, reader.read_var_u32()?);
            let reference = match kind {
                ExternalKind::Func | ExternalKind::FuncExact => Reference::Address(index),
                ExternalKind::Table => Reference::ReadTable(index),
                ExternalKind::Global => Reference::ReadGlobal(index),
                ExternalKind::Memory | ExternalKind::Tag => continue,
            };
            visit(Holder::Export(name), reference, start..reader.original_position() as usize);
        }
    }
    for (index, element) in (0..).zip(module.entries(SectionId::Element)?) {
        in_elements(index, element?, &mut visit)?;
    }
    Ok(())
}

fn in_elements<'a>(
    index: u32,
    Element { kind, items, .. }: Element,
    visit: &mut impl FnMut(Holder<'a>, Reference, Range<usize>),
) -> Result<()> {
    let first = if let ElementKind::Active { offset_expr, .. } = &kind {
        constant(offset_expr)
    } else {
        None
    };
    let holders = (0..).map(|place| match kind {
        ElementKind::Active { table_index, .. } => Holder::Table(
            table_index.unwrap_or(0),
            first.and_then(|first| first.checked_add(place)),
        ),
        ElementKind::Passive => Holder::Elements(index),
        ElementKind::Declared => Holder::Declaration,
    });
    match items {
        ElementItems::Functions(list) => {
            let mut items = list.into_iter();
            for holder in holders {
                let start = items.original_position() as usize;
                let Some(function) = items.next() else { break };
                visit(
                    holder,
                    Reference::Address(function?),
                    start..items.original_position() as usize,
                );
            }
        }
        ElementItems::Expressions(_, items) => {
            for (holder, item) in holders.zip(items) {
                in_code(item?.get_operators_reader(), |reference, at| {
                    visit(holder, reference, at)
                })?;
            }
        }
    }
    Ok(())
}
