//! A module that exports something inert for each import of another, of exactly the right type.
//!
//! JavaScript cannot make all of those, such as a tag that carries a typed reference.

use super::BuiltIn;
use super::values::{Values, idle_body};
use crate::model::Problem;
use crate::optimize::Result;
use crate::wasm::encode::at;
use crate::wasm::v8_limits::{MEMORY64_PAGES, TABLE_ENTRIES};
use crate::wasm::{Binary, Edit, Splice};
use crate::wasm::{Extension, Spaces};
use std::collections::BTreeMap;
use wasm_encoder::{
    BlockType, ConstExpr, ExportKind, Function, GlobalType, Section, SectionId, StartSection,
    ValType,
};
use wasmparser::{
    Data, DataKind, Element, ElementItems, ElementKind, MemoryType, Operator, TypeRef,
};

/// The last bytes of a stand-in memory, by which a start function knows to do nothing.
const MARK: i64 = 0x6d8f_31c2_a7e4_5b93;
const MARK_BYTES: u64 = 8;

pub struct StandIns {
    pub bytes: Vec<u8>,
    /// The first memory, if it is imported and has the mark.
    marked: Option<MemoryType>,
}

impl StandIns {
    /// The export for an import is named by the JSON of its position, its module, its name and, if
    /// it is a built-in function, which one. Two more tell the loader how many calls of `functions`
    /// to make, and whether a start function runs.
    pub fn new(
        binary: &Binary,
        real: &Spaces,
        functions: usize,
        built_ins: &[BuiltIn],
    ) -> Result<Self> {
        let types = real.module.section(SectionId::Type).map_or(0..0, |types| types.range.clone());
        let base = [&wasm_encoder::Module::HEADER, &binary.bytes[types]].concat();
        let base = Binary::parse(&base)?;
        let spaces = Spaces::read(&base.modules[0])?;
        let mut builder = Builder {
            extension: Extension::new(&spaces),
            values: Values::default(),
            functions: BTreeMap::new(),
            filled: Filled::read(real)?,
            marked: None,
        };
        let built_ins: BTreeMap<_, _> = built_ins
            .iter()
            .map(|BuiltIn(module, name, which)| ((&**module, &**name), which))
            .collect();
        for (position, import) in real.imports.iter().enumerate() {
            let (module, name) = (import.module, import.name);
            let (kind, index) = builder.add(import.ty).ok_or_else(|| {
                Problem::error(format!("nothing can stand in for the import {module}.{name}"))
            })?;
            let key = match built_ins.get(&(module, name)) {
                Some(which) => serde_json::json!([position, module, name, which]),
                None => serde_json::json!([position, module, name]),
            };
            builder.extension.exports.export(&key.to_string(), kind, index);
        }

        let Builder { mut extension, marked, .. } = builder;
        let runs_start = marked.is_none() && real.module.section(SectionId::Start).is_some();
        for (name, value) in [("functions", functions as i32), ("start", runs_start.into())] {
            let ty = GlobalType { val_type: ValType::I32, mutable: false, shared: false };
            let global = extension.add_global(ty, &ConstExpr::i32_const(value));
            extension.exports.export(name, ExportKind::Global, global);
        }
        let bytes = Edit::new(&base, extension.into_splices()?)?.apply(base.bytes);
        Ok(StandIns { bytes, marked })
    }

    /// Makes the real module call its start function only if its memory lacks the mark.
    ///
    /// With only functions to import, a module cannot tell whose they are without calling one.
    pub fn skip_start(&self, real: &mut Extension) -> Result<Option<Splice>> {
        let start = real.spaces.module.section(SectionId::Start);
        let (Some(start), Some(memory)) = (start, self.marked) else { return Ok(None) };
        let (page, mark) = (page_bytes(&memory), MARK_BYTES);
        let mut body = Function::new([]);
        let mut code = body.instructions();
        code.block(BlockType::Empty).memory_size(0);
        if memory.memory64 {
            code.i64_eqz().br_if(0).memory_size(0);
            code.i64_const(page as i64).i64_mul().i64_const(mark as i64).i64_sub();
        } else {
            code.i32_eqz().br_if(0).memory_size(0);
            code.i32_const(page as i32).i32_mul().i32_const(mark as i32).i32_sub();
        }
        code.i64_load(at(0, 0)).i64_const(MARK).i64_eq().br_if(1).end();
        code.call(start.reader().read_var_u32()?).end();

        let ty = real.add_type(|ty| ty.function([], []));
        let mut bytes = Vec::new();
        StartSection { function_index: real.add_function(ty, &body) }.append_to(&mut bytes);
        Ok(Some(Splice { range: start.range.clone(), bytes }))
    }
}

struct Builder<'o, 'a> {
    extension: Extension<'o, 'a>,
    values: Values,
    /// By type.
    functions: BTreeMap<u32, u32>,
    filled: Filled,
    marked: Option<MemoryType>,
}

impl Builder<'_, '_> {
    fn add(&mut self, import: TypeRef) -> Option<(ExportKind, u32)> {
        let extension = &mut self.extension;
        Some(match import {
            TypeRef::Func(ty) | TypeRef::FuncExact(ty) => {
                let results = extension.spaces.types[ty as usize].unwrap_func().results();
                let add = || extension.add_function(ty, &idle_body(results));
                (ExportKind::Func, *self.functions.entry(ty).or_insert_with(add))
            }
            TypeRef::Global(ty) => {
                let value = ConstExpr::raw(self.values.make(extension, &[ty.content_type])?);
                (ExportKind::Global, extension.add_global(ty.try_into().ok()?, &value))
            }
            TypeRef::Tag(ty) => {
                (ExportKind::Tag, extension.tags.tag(ty.try_into().ok()?).len() - 1)
            }
            TypeRef::Table(mut ty) => {
                let index = extension.tables.len();
                let needed = *self.filled.tables.entry(index).or_default();
                ty.initial = grown(ty.initial, needed.min(TABLE_ENTRIES.most), ty.maximum);
                if ty.element_type.is_nullable() {
                    extension.tables.table(ty.try_into().ok()?);
                } else {
                    let value =
                        ConstExpr::raw(self.values.make(extension, &[ty.element_type.into()])?);
                    extension.tables.table_with_init(ty.try_into().ok()?, &value);
                }
                (ExportKind::Table, index)
            }
            TypeRef::Memory(ty) => (ExportKind::Memory, self.add_memory(ty)),
        })
    }

    fn add_memory(&mut self, mut ty: MemoryType) -> u32 {
        let (index, page) = (self.extension.next_memory(), page_bytes(&ty));
        let needed = self.filled.memories.get(&index).unwrap_or(&0).saturating_add(MARK_BYTES);
        let most_pages =
            if ty.memory64 { MEMORY64_PAGES.most } else { u64::from(u32::MAX).div_ceil(page) };
        ty.initial = grown(ty.initial, needed.div_ceil(page).min(most_pages), ty.maximum);
        let size = ty.initial.saturating_mul(page);
        if index == 0 && size >= needed && page >= MARK_BYTES {
            let offset = match ty.memory64 {
                true => ConstExpr::i64_const((size - MARK_BYTES) as i64),
                false => ConstExpr::i32_const((size - MARK_BYTES) as i32),
            };
            self.extension.data.active(index, &offset, MARK.to_le_bytes());
            self.marked = Some(ty);
        }
        self.extension.add_memory(ty.into())
    }
}

fn page_bytes(memory: &MemoryType) -> u64 {
    1 << memory.page_size_log2.unwrap_or(16)
}

fn grown(minimum: u64, needed: u64, maximum: Option<u64>) -> u64 {
    minimum.max(needed).min(maximum.unwrap_or(u64::MAX))
}

/// How far the active segments reach into each table and memory, which may be past its minimum,
/// or even past the most that an engine allows.
#[derive(Default)]
struct Filled {
    tables: BTreeMap<u32, u64>,
    memories: BTreeMap<u32, u64>,
}

impl Filled {
    fn read(spaces: &Spaces) -> Result<Self> {
        let mut filled = Filled::default();
        for Element { kind, items, .. } in spaces.entries(SectionId::Element)? {
            let ElementKind::Active { table_index, offset_expr } = kind else { continue };
            let count = match items {
                ElementItems::Functions(items) => items.count(),
                ElementItems::Expressions(_, items) => items.count(),
            };
            reach(
                filled.tables.entry(table_index.unwrap_or(0)).or_default(),
                &offset_expr,
                count.into(),
            )?;
        }
        for Data { kind, data, .. } in spaces.entries(SectionId::Data)? {
            let DataKind::Active { memory_index, offset_expr } = kind else { continue };
            reach(
                filled.memories.entry(memory_index).or_default(),
                &offset_expr,
                data.len() as u64,
            )?;
        }
        Ok(filled)
    }
}

/// Linkers write an offset as a constant, an imported base, or their sum. Stand-in bases are 0.
fn reach(furthest: &mut u64, offset: &wasmparser::ConstExpr, length: u64) -> Result<()> {
    let mut end = length;
    for operator in offset.get_operators_reader() {
        end = end.saturating_add(match operator? {
            Operator::I32Const { value } => (value as u32).into(),
            Operator::I64Const { value } => value as u64,
            _ => 0,
        });
    }
    *furthest = end.max(*furthest);
    Ok(())
}
