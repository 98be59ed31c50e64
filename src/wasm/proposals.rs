//! The proposals that some of today's engines refuse unless a flag turns them on.

use super::validate::{Opcodes, Verdict, validate, validate_with};
use super::{Binary, Module, Result, features};
use crate::model::Problem;
use Engine::*;
use wasm_encoder::SectionId;
use wasmparser::{
    AbstractHeapType, FunctionBody, HeapType, Operator, Table, TypeRef, WasmFeatures as Features,
};

#[derive(Clone, Copy, PartialEq)]
enum Engine {
    Node22,
    Node24,
    Node26,
    Chromium,
    Firefox,
    /// It counts only for a component, which the others run only as its core modules.
    Wasmtime,
}

impl Engine {
    fn name(self) -> &'static str {
        match self {
            Node22 => "Node 22",
            Node24 => "Node 24",
            Node26 => "Node 26",
            Chromium => "Chromium 156",
            Firefox => "Firefox 153",
            Wasmtime => "Wasmtime 48",
        }
    }
}

/// The opcode that all the code of legacy exceptions is inside of.
const TRY: u8 = 0x06;
/// Those of `try_table`, `throw_ref` and `ref.null`.
const MAY_BE_NEW: [u8; 3] = [0x1f, 0x0a, 0xd0];

const ALL: &[Engine] = &[Node22, Node24, Node26, Chromium, Firefox, Wasmtime];

/// Each with the engines that refuse it. `tests/cli/proposals.rs` asks them.
const OF_MODULES: [(Features, &[Engine]); 10] = [
    (Features::LEGACY_EXCEPTIONS, &[Wasmtime]),
    (Features::WIDE_ARITHMETIC, ALL),
    (Features::COMPACT_IMPORTS, ALL),
    (Features::CUSTOM_PAGE_SIZES, ALL),
    (Features::CUSTOM_DESCRIPTORS, ALL),
    (Features::MEMORY_CONTROL, ALL),
    (Features::STACK_SWITCHING, ALL),
    (Features::ACQUIRE_RELEASE_ATOMICS, ALL),
    (Features::MULTIBYTE_ARRAY_ACCESS, ALL),
    (Features::SHARED_EVERYTHING_THREADS, ALL),
];

/// The additions to the component model that Wasmtime refuses.
const OF_COMPONENTS: [Features; 14] = [
    Features::CM_VALUES,
    Features::CM_NESTED_NAMES,
    Features::CM_ASYNC_STACKFUL,
    Features::CM_MORE_ASYNC_BUILTINS,
    Features::CM_THREADING,
    Features::CM_ERROR_CONTEXT,
    Features::CM_FIXED_LENGTH_LISTS,
    Features::CM_GC,
    Features::CM_MAP,
    Features::CM64,
    Features::CM_IMPLEMENTS,
    Features::CM_CANON_NAMES,
    Features::CM_FORWARD,
    Features::CM_ACCESSORS,
];

/// Something that a file may have, and the engines that refuse it.
struct Obstacle {
    what: String,
    refused_by: Vec<Engine>,
    /// Whether none of the newest engines for such a file takes it.
    is_fatal: bool,
}

impl Obstacle {
    fn new(what: String, refusers: &[Engine], binary: &Binary) -> Self {
        let counts = |engine: &Engine| *engine != Wasmtime || binary.is_component();
        let mut newest = [Node26, Chromium, Wasmtime].into_iter().filter(counts);
        let is_fatal = newest.all(|engine| refusers.contains(&engine));
        Obstacle { what, refused_by: refusers.iter().copied().filter(counts).collect(), is_fatal }
    }

    fn proposal(feature: Features, binary: &Binary) -> Self {
        let what = format!("needs the proposal {}", features::names(feature).concat());
        match OF_MODULES.iter().find(|(it, _)| *it == feature) {
            Some((_, refusers)) => Obstacle::new(what, refusers, binary),
            None => Obstacle { what, refused_by: vec![Wasmtime], is_fatal: true },
        }
    }

    fn finding(self, offset: Option<u64>) -> Option<Problem> {
        let names = Vec::from_iter(self.refused_by.iter().map(|engine| engine.name()));
        let engines = match names.split_last()? {
            (only, []) => format!("{only} refuses"),
            (last, others) => format!("{} and {last} refuse", others.join(", ")),
        };
        let problem = if self.is_fatal { Problem::error } else { Problem::warning };
        Some(Problem { offset, ..problem(format!("it {}, which {engines} by default", self.what)) })
    }
}

/// Fails unless the file is valid with some proposals. Else it gives a finding for each one that it
/// needs and an engine refuses, and for each limit of an older V8. It starts no thread.
pub fn judge(binary: &Binary) -> Result<Vec<Problem>> {
    let mut doubted = Vec::from_iter(OF_MODULES.map(|(feature, _)| feature));
    doubted.extend(OF_COMPONENTS.iter().filter(|_| binary.is_component()));
    let mut findings = Vec::new();
    // Most files need none, or only this one, which its opcode shows. So they are read once.
    doubted.retain(|it| *it != Features::LEGACY_EXCEPTIONS);
    let opcodes = loop {
        let allowed = doubted.iter().fold(Features::all(), |all, it| all - *it);
        let (problem, missing) = match validate_with(binary, allowed, 1)? {
            Verdict::Valid(warnings, opcodes) => {
                if let Some(offset) = opcodes.first(TRY) {
                    let legacy = Obstacle::proposal(Features::LEGACY_EXCEPTIONS, binary);
                    findings.extend(legacy.finding(Some(offset)));
                }
                findings.extend(warnings);
                break opcodes;
            }
            Verdict::Invalid(problem, missing) => (problem, missing),
        };
        let (needed, offset) = match missing.filter(|it| doubted.contains(it)) {
            Some(needed) => (needed, problem.offset),
            // Some proposals give a meaning to bytes that are otherwise just malformed.
            None => {
                validate(binary, Features::all(), 1)?;
                let without = |it: Features| validate(binary, Features::all() - it, 1).err();
                doubted.iter().find_map(|&it| Some((it, without(it)?.offset))).ok_or(problem)?
            }
        };
        doubted.retain(|it| *it != needed);
        findings.extend(Obstacle::proposal(needed, binary).finding(offset));
    };
    for module in &binary.modules {
        let mut found = |what: &str, refusers, offset: Option<u64>| {
            let obstacle = |_| Obstacle::new(what.into(), refusers, binary).finding(offset);
            findings.extend(offset.and_then(obstacle));
        };
        found("needs the 64-bit tables of memory64", &[Node22], wide_table(module)?);
        if opcodes.first(TRY).is_some() {
            let what = "mixes exceptions with legacy-exceptions";
            found(what, &[Node26, Chromium, Wasmtime], mixed_exceptions(module, &opcodes)?);
        }
    }
    Ok(findings)
}

/// The offset of a section that has a table with 64-bit indices.
fn wide_table(module: &Module) -> Result<Option<u64>> {
    let mut found = None;
    module.each_import(|import| {
        if matches!(import.ty, TypeRef::Table(table) if table.table64) {
            found = Some(SectionId::Import);
        }
        Ok(())
    })?;
    for table in module.entries::<Table>(SectionId::Table)? {
        found = found.or(table?.ty.table64.then_some(SectionId::Table));
    }
    Ok(found.and_then(|id| module.section(id)).map(|section| section.offset()))
}

/// The offset of the first function by which the code has used both kinds of exceptions.
fn mixed_exceptions(module: &Module, opcodes: &Opcodes) -> Result<Option<u64>> {
    use AbstractHeapType::{Exn, NoExn};
    let is_exception = |ty| matches!(ty, HeapType::Abstract { ty: Exn | NoExn, .. });
    let (mut has_old, mut has_new) = (false, false);
    let has_local = |body: &FunctionBody| {
        let locals = body.get_locals_reader().into_iter().flatten().flatten();
        locals.filter_map(|(_, ty)| ty.as_reference_type()).any(|it| is_exception(it.heap_type()))
    };
    let bodies = module.bodies()?;
    if MAY_BE_NEW.iter().all(|&it| opcodes.first(it).is_none()) && !bodies.iter().any(has_local) {
        return Ok(None);
    }
    for body in bodies {
        has_new |= has_local(&body);
        let mut operators = body.get_operators_reader()?;
        while !operators.eof() {
            match operators.read()? {
                Operator::Try { .. } => has_old = true,
                Operator::TryTable { .. } | Operator::ThrowRef => has_new = true,
                Operator::RefNull { hty } => has_new |= is_exception(hty),
                _ => {}
            }
        }
        if has_old && has_new {
            return Ok(Some(body.range().start));
        }
    }
    Ok(None)
}
