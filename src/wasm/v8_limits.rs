//! The limits past which V8 refuses to compile a module, from its `wasm-limits.h`.
//!
//! Those on parameters, results, locals, fields and subtypes are left to wasmparser, which has the same.

use super::Result;
use super::module::Module;
use crate::model::Problem;
use std::fmt;
use wasm_encoder::SectionId;
use wasmparser::{
    CompositeInnerType, ConstExpr, Element, ElementItems, Global, MemoryType, Operator,
    OperatorsReader, RecGroup, Table, TableInit, TypeRef,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    what: &'static str,
    pub most: u64,
    /// Whether newer versions have raised it.
    pub is_old: bool,
}

const fn limit(most: u64, what: &'static str) -> Limit {
    Limit { what, most, is_old: false }
}

pub const MODULE_BYTES: Limit = limit(1 << 30, "bytes");
pub const BODY_BYTES: Limit = limit(7_654_321, "bytes in one function");
const TYPES: Limit = limit(1_000_000, "types");
const IMPORTS: Limit = limit(1_000_000, "imports");
const EXPORTS: Limit = limit(1_000_000, "exports");
const OLD_IMPORTS: Limit = Limit { most: 100_000, is_old: true, ..IMPORTS };
const OLD_EXPORTS: Limit = Limit { most: 100_000, is_old: true, ..EXPORTS };
const MEMORIES: Limit = limit(100_000, "memories");
pub const TABLE_ENTRIES: Limit = limit(10_000_000, "initial entries in one table");
pub const MEMORY64_PAGES: Limit = limit(262_144, "pages in one memory");
const BRANCH_TARGETS: Limit = limit(65_520, "targets in one br_table");
const FIXED_ELEMENTS: Limit = limit(10_000, "elements in one array.new_fixed");

/// The limits on the entries of a section. Imported things do not count towards those of their kind.
const COUNTS: [(SectionId, Limit); 7] = [
    (SectionId::Export, EXPORTS),
    (SectionId::Export, OLD_EXPORTS),
    (SectionId::Function, limit(1_000_000, "functions")),
    (SectionId::Table, limit(100_000, "tables")),
    (SectionId::Tag, limit(1_000_000, "tags")),
    (SectionId::Global, limit(1_000_000, "globals")),
    (SectionId::Data, limit(100_000, "data segments")),
];

/// A count that is past its limit.
pub struct Excess {
    pub limit: Limit,
    count: u64,
    offset: u64,
}

impl Limit {
    pub fn check(self, count: u64, offset: u64) -> Option<Excess> {
        (count > self.most).then_some(Excess { limit: self, count, offset })
    }
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Excess { limit: Limit { what, most, is_old }, count, .. } = self;
        let engine = if *is_old { "the V8 of Node 22" } else { "V8" };
        write!(f, "{count} {what}, and {engine} takes at most {most}")
    }
}

impl From<Excess> for Problem {
    fn from(excess: Excess) -> Self {
        let problem = if excess.limit.is_old { Problem::warning } else { Problem::error };
        problem(format!("it has {excess}")).at(excess.offset)
    }
}

/// The first excess of each limit that does not need a look at instructions.
pub fn of_structure(module: &Module) -> Result<Vec<Excess>> {
    let mut found: Vec<Excess> = Vec::new();
    let mut check = |limit: Limit, count: u64, offset: u64| {
        let excess = limit.check(count, offset);
        found.extend(excess.filter(|_| found.iter().all(|earlier| earlier.limit != limit)));
    };
    let start = |id| module.section(id).map_or(0, |section| section.offset());
    check(MODULE_BYTES, module.range.len() as u64, module.range.start as u64);
    for (id, limit) in COUNTS {
        let Some(section) = module.section(id) else { continue };
        check(limit, section.reader().read_var_u32()?.into(), section.offset());
    }
    let mut types = 0;
    for group in module.entries::<RecGroup>(SectionId::Type)? {
        types += group?.types().len() as u64;
    }
    check(TYPES, types, start(SectionId::Type));

    let (mut imports, mut memories) = (0, 0);
    let mut check_type = |ty: TypeRef, id: SectionId| match ty {
        TypeRef::Table(table) => check(TABLE_ENTRIES, table.initial, start(id)),
        TypeRef::Memory(memory) => {
            memories += 1;
            if memory.memory64 && memory.page_size_log2.is_none() {
                check(MEMORY64_PAGES, memory.maximum.unwrap_or(memory.initial), start(id));
            }
        }
        _ => {}
    };
    module.each_import(|import| {
        imports += 1;
        check_type(import.ty, SectionId::Import);
        Ok(())
    })?;
    for table in module.entries::<Table>(SectionId::Table)? {
        check_type(TypeRef::Table(table?.ty), SectionId::Table);
    }
    for memory in module.entries::<MemoryType>(SectionId::Memory)? {
        check_type(TypeRef::Memory(memory?), SectionId::Memory);
    }
    check(MEMORIES, memories, start(SectionId::Memory));
    check(IMPORTS, imports, start(SectionId::Import));
    check(OLD_IMPORTS, imports, start(SectionId::Import));
    for body in module.bodies()? {
        check(BODY_BYTES, body.as_bytes().len() as u64, body.range().start);
    }
    Ok(found)
}

/// Fails at the first instruction of a valid module that is past a limit.
///
/// Few functions can hold one, and only those are decoded. No instruction has more than `longest` bytes.
pub fn check_instructions(module: &Module, longest: u64) -> Result<()> {
    let mut has_arrays = false;
    for group in module.entries::<RecGroup>(SectionId::Type)? {
        let is_array = |inner: &_| matches!(inner, CompositeInnerType::Array(_));
        has_arrays |= group?.types().any(|ty| is_array(&ty.composite_type.inner));
    }
    if !has_arrays && longest <= BRANCH_TARGETS.most {
        return Ok(());
    }
    // The opcode is 0xfb and then the number 8, which may be padded.
    let is_new_fixed = |pair: &[u8]| matches!(pair, [0xfb, 0x08 | 0x88]);
    for body in module.bodies()? {
        let bytes = body.as_bytes();
        let is_long = bytes.len() as u64 > BRANCH_TARGETS.most;
        if is_long || (has_arrays && bytes.windows(2).any(is_new_fixed)) {
            check_each(body.get_operators_reader()?)?;
        }
    }
    if has_arrays { check_constants(module) } else { Ok(()) }
}

fn check_constants(module: &Module) -> Result<()> {
    let check = |value: ConstExpr| check_each(value.get_operators_reader());
    for global in module.entries::<Global>(SectionId::Global)? {
        check(global?.init_expr)?;
    }
    for table in module.entries::<Table>(SectionId::Table)? {
        if let TableInit::Expr(value) = table?.init {
            check(value)?;
        }
    }
    for element in module.entries::<Element>(SectionId::Element)? {
        if let ElementItems::Expressions(_, values) = element?.items {
            values.into_iter().try_for_each(|value| check(value?))?;
        }
    }
    Ok(())
}

fn check_each(mut operators: OperatorsReader) -> Result<()> {
    while !operators.eof() {
        let excess = match operators.read_with_offset()? {
            (Operator::BrTable { targets }, at) => BRANCH_TARGETS.check(targets.len().into(), at),
            (Operator::ArrayNewFixed { array_size, .. }, at) => {
                FIXED_ELEMENTS.check(array_size.into(), at)
            }
            _ => None,
        };
        if let Some(excess) = excess {
            return Err(excess.into());
        }
    }
    Ok(())
}
