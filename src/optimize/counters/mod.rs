//! The pass that instruments a module: the same program, which counts what it does in a memory of its own.
//!
//! That memory holds a clock, the time of each function's first call, the counters, and a hash
//! table from an indirect call and its callee to a count.

mod probes;

use super::derived::refuse_derived;
use super::follow::Numbering;
use super::pipeline::{Change, Pass, Pipeline, Refusal};
use crate::optimize::profile::Code;
use crate::optimize::{Result, attachments, warmup};
use crate::wasm::encode::{self, at};
use crate::wasm::{self, Attachment, Binary, Splice};
use crate::wasm::{Extension, Spaces};
use probes::Prober;
use serde_json::{Value, json};
use wasm_encoder::{BlockType, ExportKind, Function, MemoryType, ValType};

pub use crate::wasm::rewritten::COUNTERS as NAME;

const CLOCK: u64 = 0;
const RANKS: u64 = 8;
/// A site and a callee of 4 bytes each, and a count.
const SLOT_BYTES: u64 = 16;
/// A pair that finds no slot in so many tries goes uncounted.
const MAX_TRIES: i32 = 64;
const PAGE_BYTES: u64 = 1 << 16;

pub struct Instrumented {
    pub bytes: Vec<u8>,
    /// How many functions are too large for more than a count of their calls.
    pub too_large: u64,
    /// What the scripts need to know about it.
    pub config: Value,
}

impl Instrumented {
    pub fn new(binary: &Binary) -> Result<Self> {
        let mut pipeline = Pipeline::new(binary.bytes);
        let (too_large, config) = pipeline.run(AddCounters).map_err(|refusal| refusal.problem)?;
        Ok(Instrumented { bytes: pipeline.bytes().into_owned(), too_large, config })
    }
}

struct AddCounters;

impl Pass for AddCounters {
    /// The fields of [`Instrumented`] beside its bytes.
    type Summary = (u64, Value);

    fn run(self, binary: &Binary) -> std::result::Result<(Change, Self::Summary), Refusal> {
        let module = crate::wasm::core_module(binary)?;
        refuse_derived(module)?;
        let spaces = Spaces::read(module)?;
        let mut extension = Extension::new(&spaces);
        let counters = (RANKS + 4 * module.functions.len() as u64).next_multiple_of(8);
        let mut prober = Prober {
            memory: extension.next_memory(),
            site: extension.add_variable(),
            enter: module.functions.end,
            next: counters,
            words: Vec::new(),
            indirect_calls: 0,
            too_large: 0,
        };
        for (position, (start, body)) in (0..).zip(encode::sized_bodies(module)?) {
            let bytes = encode::encoded(&prober.instrument(position, &body)?[..]);
            extension.changes.push(Splice { range: start..body.range().end as usize, bytes });
        }

        let slots = (prober.indirect_calls * 4).next_power_of_two().clamp(1 << 16, 1 << 20);
        let (targets, end) = (prober.next, prober.next + slots * SLOT_BYTES);
        let ty = extension.add_type(|ty| ty.function([ValType::I32], []));
        extension.add_function(ty, &enter(&prober, targets, slots));
        let pages = end.div_ceil(PAGE_BYTES);
        // It is shared so that it can be read after its worker has gone.
        let memory = extension.add_memory(MemoryType {
            minimum: pages,
            maximum: Some(pages),
            memory64: false,
            shared: true,
            page_size_log2: None,
        });
        let code = Code::of(module);
        let name = format!("{NAME}{:.16}", code.sha256);
        extension.exports.export(&name, ExportKind::Memory, memory);

        let numbering = Numbering::appending(module, extension.added_functions() as u32);
        let mut splices = extension.into_splices()?;
        splices.extend(wasm::removals(module, |_| true)?);
        splices.extend(attachments::removals(module, &Attachment::ALL));
        let probes: Vec<u8> = prober.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        splices.push(encode::custom_section(module.range.end..module.range.end, &name, &probes));
        let mut config = json!({
            "name": name, "code": code,
            "ranks": RANKS, "counters": counters, "targets": targets, "end": end,
        });
        let built_ins =
            Vec::from_iter(warmup::possible_built_ins(&spaces).map(|i| [i.module, i.name]));
        if !built_ins.is_empty() {
            config["built_ins"] = json!(built_ins);
        }
        Ok((Change::of_code(splices, numbering), (prober.too_large, config)))
    }
}

/// Notes the first call of a function, and the indirect call that led to it, if one did.
fn enter(prober: &Prober, table: u64, slots: u64) -> Function {
    let (position, slot, tries, key) = (0, 1, 2, 3);
    let (clock, rank) = (at(prober.memory, CLOCK), at(prober.memory, RANKS));
    let (slot_key, slot_count) = (at(prober.memory, table), at(prober.memory, table + 8));
    let mut function = Function::new([(2, ValType::I32), (1, ValType::I64)]);
    let mut code = function.instructions();

    code.local_get(position).i32_const(2).i32_shl().i32_load(rank).i32_eqz().if_(BlockType::Empty);
    code.i32_const(0).i32_const(0).i32_load(clock).i32_const(1).i32_add().i32_store(clock);
    code.local_get(position).i32_const(2).i32_shl().i32_const(0).i32_load(clock).i32_store(rank);
    code.end();

    code.global_get(prober.site).i32_eqz().br_if(0);
    code.local_get(position).i64_extend_i32_u().i64_const(32).i64_shl();
    code.global_get(prober.site).i64_extend_i32_u().i64_or().local_tee(key);
    code.i32_const(0).global_set(prober.site);
    // Fibonacci hashing: the top bits of the product are the best mixed.
    code.i64_const(0x9e37_79b9_7f4a_7c15_u64 as i64).i64_mul();
    code.i64_const((64 - slots.ilog2()).into()).i64_shr_u().i32_wrap_i64();
    code.i32_const(SLOT_BYTES as i32).i32_mul().local_set(slot);

    code.loop_(BlockType::Empty);
    code.local_get(slot).i64_load(slot_key).i64_eqz().if_(BlockType::Empty);
    code.local_get(slot).local_get(key).i64_store(slot_key).end();
    code.local_get(slot).i64_load(slot_key).local_get(key).i64_eq().if_(BlockType::Empty);
    code.local_get(slot).local_get(slot).i64_load(slot_count);
    code.i64_const(1).i64_add().i64_store(slot_count).return_().end();
    code.local_get(slot).i32_const(SLOT_BYTES as i32).i32_add();
    code.i32_const((slots * SLOT_BYTES - 1) as i32).i32_and().local_set(slot);
    code.local_get(tries).i32_const(1).i32_add().local_tee(tries);
    code.i32_const(MAX_TRIES).i32_lt_u().br_if(0);
    code.end().end();
    function
}
