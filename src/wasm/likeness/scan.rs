//! Takes the traits of functions from their code. Files hold the results, so what goes into them may never change.

use super::sketch::Sketching;
use super::strings::Strings;
use super::{Traits, mix, mix_bytes};
use crate::wasm::{Module, Result, Spaces};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::thread;
use wasmparser::{
    CompositeInnerType, FunctionBody, SubType, TypeRef, ValType, VisitOperator, VisitSimdOperator,
};

/// Less code than this is not worth a thread of its own.
const THREAD_BYTES: usize = 1 << 19;

/// Linkers put no data below this address, so a smaller constant means the same in each build.
const SMALL: i64 = 1024;
const PAGE_BYTES: u64 = 1 << 16;

/// An instruction, by what stays of it from build to build.
enum Instruction {
    /// It uses the local of this index.
    Local(u32),
    /// It calls or names this function.
    Function(u32),
    /// It has a constant or an offset that may be an address.
    Large(i64),
    /// Its immediates, if it has any, are indices that move or labels.
    Plain,
    /// All of it stays, and this is a digest of its immediates.
    Fixed(u64),
}

impl Instruction {
    /// The immediates are well formed, since wasmparser has read them.
    #[inline]
    fn read(opcode: u8, mut immediates: &[u8], addresses: &Range<i64>) -> Self {
        let unsigned = |bytes: &mut &[u8]| leb128::read::unsigned(bytes).unwrap_or(0);
        let signed = |mut bytes: &[u8]| leb128::read::signed(&mut bytes).unwrap_or(0);
        let number = |value: i64| match addresses.contains(&value) {
            true => Instruction::Large(value),
            false => Instruction::Fixed(value as u64),
        };
        match opcode {
            0x20..=0x22 => Instruction::Local(unsigned(&mut immediates) as u32),
            // `call`, `return_call` and `ref.func`
            0x10 | 0x12 | 0xd2 => Instruction::Function(unsigned(&mut immediates) as u32),
            // `i32.const`
            0x41 => number(signed(immediates)),
            // A large `i64.const` is often a place in Go's code, or the hash of a type.
            0x42 => match signed(immediates) {
                value if (-SMALL..SMALL).contains(&value) => number(value),
                value => Instruction::Large(value),
            },
            // Loads and stores have an alignment first.
            0x28..=0x3e => {
                unsigned(&mut immediates);
                number(unsigned(&mut immediates) as i64)
            }
            // `f32.const` and `f64.const`
            0x43 | 0x44 => Instruction::Fixed(mix_bytes(0, immediates)),
            // After a prefix comes the rest of the opcode.
            0xfb..=0xfe => Instruction::Fixed(unsigned(&mut immediates)),
            _ => Instruction::Plain,
        }
    }
}

/// `br`, `br_if` and `br_table`.
fn has_labels(opcode: u8) -> bool {
    matches!(opcode, 0x0c..=0x0e)
}

/// `if`, `br_if` and the calls, which are the instructions that take a hint.
fn is_site(opcode: u8) -> bool {
    matches!(opcode, 0x04 | 0x0d | 0x10..=0x15)
}

/// Has wasmparser find the end of an instruction, and makes nothing of it.
struct Skip;

macro_rules! skip {
    ($(@$proposal:ident $op:ident $({ $($arg:ident: $ty:ty),* })? => $visit:ident ($($ann:tt)*))*) => {
        $(fn $visit(&mut self $($(, _: $ty)*)?) {})*
    };
}

impl<'a> VisitOperator<'a> for Skip {
    type Output = ();

    fn simd_visitor(&mut self) -> Option<&mut dyn VisitSimdOperator<'a, Output = ()>> {
        Some(self)
    }

    wasmparser::for_each_visit_operator!(skip);
}

impl VisitSimdOperator<'_> for Skip {
    wasmparser::for_each_visit_simd_operator!(skip);
}

/// Gives the offset, the opcode and the immediates of each instruction.
fn each_instruction(
    body: &FunctionBody,
    mut visit: impl FnMut(usize, u8, &[u8]),
) -> wasmparser::Result<()> {
    let (bytes, start, mut reader) =
        (body.as_bytes(), body.range().start, body.get_operators_reader()?);
    while !reader.eof() {
        let from = (reader.original_position() - start) as usize;
        reader.visit_operator(&mut Skip)?;
        visit(from, bytes[from], &bytes[from + 1..(reader.original_position() - start) as usize]);
    }
    Ok(())
}

pub fn sites(body: &FunctionBody) -> Result<Vec<u32>> {
    let mut sites = Vec::new();
    each_instruction(body, |offset, opcode, _| {
        sites.extend(is_site(opcode).then_some(offset as u32));
    })?;
    Ok(sites)
}

/// What a function's traits depend on besides its code.
struct Surroundings<'a> {
    strings: Strings<'a>,
    /// The values that may be addresses, or indices in a table.
    addresses: Range<i64>,
    /// A digest of the name of each imported function.
    imports: Vec<u64>,
}

impl Surroundings<'_> {
    /// The sketch is of each run of three instructions, leaving out those on locals, which a compiler numbers anew
    /// after any change. It also has each string that the code points to, and each import that it calls.
    fn traits(&self, body: &FunctionBody, signature: u16) -> wasmparser::Result<Traits> {
        let (mut shape, mut sketch, mut callees) = (0, Sketching::new(), Vec::new());
        let (mut last, mut last_two) = (0, 0);
        each_instruction(body, |_, opcode, immediates| {
            let mut token = u64::from(opcode);
            match Instruction::read(opcode, immediates, &self.addresses) {
                Instruction::Local(index) => {
                    shape = mix(shape, u64::from(index) << 8 | token);
                    return;
                }
                Instruction::Function(function) => {
                    callees.push(function);
                    self.imports.get(function as usize).into_iter().for_each(|it| sketch.add(*it));
                }
                Instruction::Large(value) => {
                    token |= 1 << 63;
                    self.strings
                        .at(value as u64)
                        .into_iter()
                        .for_each(|it| sketch.add(mix_bytes(0, it)));
                }
                Instruction::Plain if has_labels(opcode) => shape = mix_bytes(shape, immediates),
                Instruction::Plain => {}
                Instruction::Fixed(digest) => token |= (digest << 9) | 1 << 8,
            }
            shape = mix(shape, token);
            sketch.add(mix(last_two, token));
            (last, last_two) = (token, mix(last, token.rotate_left(32)));
        })?;
        let bytes = body.as_bytes().len() as u32;
        Ok(Traits {
            shape: mix(shape, signature.into()),
            signature,
            bytes,
            sketch: sketch.finish(),
            callees,
        })
    }
}

fn signature(ty: &SubType) -> u16 {
    let CompositeInnerType::Func(ty) = &ty.composite_type.inner else { return 0 };
    let code = |ty: &ValType| match ty {
        ValType::I32 => 1,
        ValType::I64 => 2,
        ValType::F32 => 3,
        ValType::F64 => 4,
        ValType::V128 => 5,
        ValType::Ref(_) => 6,
    };
    ty.params().iter().map(code).chain([0]).chain(ty.results().iter().map(code)).fold(0, mix) as u16
}

/// Those of each declared function.
pub fn traits(module: &Module) -> Result<Vec<Traits>> {
    let (spaces, bodies) = (Spaces::read(module)?, module.bodies()?);
    let is_function = |import: &&wasmparser::Import| {
        matches!(import.ty, TypeRef::Func(_) | TypeRef::FuncExact(_))
    };
    let imports =
        spaces.imports.iter().filter(is_function).map(|it| mix_bytes(1, it.name.as_bytes()));
    let strings = Strings::read(module)?;
    let initial = match spaces.memories.first() {
        Some(TypeRef::Memory(memory)) => memory.initial.saturating_mul(PAGE_BYTES),
        _ => 0,
    };
    let addresses = SMALL..initial.max(strings.end()).try_into().unwrap_or(i64::MAX);
    let surroundings = Surroundings { strings, addresses, imports: imports.collect() };
    let signatures = Vec::from_iter(spaces.types.iter().map(signature));
    let types = &spaces.function_types[module.functions.start as usize..];
    let typed = Vec::from_iter(bodies.iter().zip(types));
    let of_share = |share: &[(&FunctionBody, &u32)]| -> wasmparser::Result<Vec<Traits>> {
        let signature = |ty: u32| signatures.get(ty as usize).copied().unwrap_or_default();
        share.iter().map(|(body, ty)| surroundings.traits(body, signature(**ty))).collect()
    };

    let bytes: usize = bodies.iter().map(|body| body.as_bytes().len()).sum();
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let share_bytes = bytes.div_ceil(cores).max(THREAD_BYTES);
    let start = bodies.first().map_or(0, |body| body.range().start);
    let share_of = |body: &FunctionBody| (body.range().start - start) as usize / share_bytes;
    let mut shares = typed.chunk_by(|a, b| share_of(a.0) == share_of(b.0));
    thread::scope(|scope| {
        let own = shares.next().unwrap_or_default();
        let spawn =
            |share| (share, thread::Builder::new().spawn_scoped(scope, move || of_share(share)));
        let others = Vec::from_iter(shares.map(spawn));
        let mut all = of_share(own)?;
        for (share, helper) in others {
            // If the system gives no thread, it only takes longer.
            all.extend(helper.map_or_else(|_| of_share(share), |it| it.join().unwrap())?);
        }
        Ok(all)
    })
}
