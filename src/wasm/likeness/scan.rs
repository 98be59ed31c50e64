//! Takes the traits of functions from their code. Files hold the results, so what goes into them may never change.

use super::instructions::{self, Instruction};
use super::sketch::Sketching;
use super::strings::Strings;
use super::{Traits, mix, mix_bytes};
use crate::wasm::{Module, Result, Spaces};
use std::ops::Range;
use wasmparser::{CompositeInnerType, FunctionBody, SubType, TypeRef, ValType};

/// Linkers put no data below this address, so a smaller constant means the same in each build.
const SMALL: i64 = 1024;
const PAGE_BYTES: u64 = 1 << 16;
/// A mark then takes two bytes in a file.
const MARK_BITS: u32 = 14;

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
    fn traits(&self, body: &FunctionBody, signature: u16) -> Result<Traits> {
        let (mut shape, mut sketch, mut callees) = (0, Sketching::new(), Vec::new());
        let (mut last, mut last_two, mut operands, mut last_address) = (0, 0, 0, 0);
        let fixed = |digest: u64| digest << 9 | 1 << 8;
        instructions::each(body, |_, opcode, instruction| {
            let mut moving = |address: i64| {
                let text = self.strings.at(address as u64).map(|text| mix_bytes(0, text));
                text.into_iter().for_each(|text| sketch.add(text));
                let order = address.cmp(&std::mem::replace(&mut last_address, address));
                operands = mix(operands, text.unwrap_or(order as u64));
                1 << 63
            };
            let operand = match instruction {
                Instruction::Local(index) => {
                    shape = mix(shape, u64::from(index) << 8 | u64::from(opcode));
                    return;
                }
                Instruction::Global(index) => {
                    operands = mix(operands, index);
                    0
                }
                Instruction::Function(function) => {
                    callees.push(function);
                    self.imports.get(function as usize).into_iter().for_each(|it| sketch.add(*it));
                    0
                }
                Instruction::Number(value) if self.addresses.contains(&value) => moving(value),
                // A large one is often a place in Go's code, or the hash of a type.
                Instruction::Wide(value) if !(-SMALL..SMALL).contains(&value) => moving(value),
                Instruction::Number(value) | Instruction::Wide(value) => fixed(value as u64),
                Instruction::Float(bytes) => fixed(mix_bytes(0, bytes)),
                Instruction::Prefixed(rest) => fixed(rest),
                Instruction::Labels(bytes) => {
                    shape = mix_bytes(shape, bytes);
                    0
                }
                Instruction::Plain => 0,
            };
            let token = operand | u64::from(opcode);
            shape = mix(shape, token);
            sketch.add(mix(last_two, token));
            (last, last_two) = (token, mix(last, token.rotate_left(32)));
        })?;
        let bytes = body.as_bytes().len() as u32;
        Ok(Traits {
            shape: mix(shape, signature.into()),
            operands: operands as u32,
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

/// All the functions of a module.
pub struct Scanned {
    /// Of the declared ones.
    pub traits: Vec<Traits>,
    imports: Vec<u64>,
}

impl Scanned {
    /// A few bits that tell a callee from others, for when a file knows nothing else of it.
    pub fn mark(&self, function: u32) -> u16 {
        let declared = || self.traits.get(function as usize - self.imports.len());
        let of_code = || declared().map(|it| mix(it.shape, it.operands.into()));
        let digest = self.imports.get(function as usize).copied().or_else(of_code);
        (digest.unwrap_or(0) >> (64 - MARK_BITS)) as u16
    }
}

pub fn scan(module: &Module) -> Result<Scanned> {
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
    let signature = |ty: &u32| signatures.get(*ty as usize).copied().unwrap_or_default();
    let traits =
        bodies.iter().zip(types).map(|(body, ty)| surroundings.traits(body, signature(ty)));
    Ok(Scanned { traits: traits.collect::<Result<_>>()?, imports: surroundings.imports })
}
