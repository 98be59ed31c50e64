//! Whether a file is valid WebAssembly that V8 will compile.

use super::edit::encode::{custom_section, encoded, section_head};
use super::{Binary, Edit, Module, Result, Splice, v8_limits, within};
use crate::model::Problem;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Mutex;
use std::thread;
use wasm_encoder::SectionId;
use wasmparser::{
    FuncValidator, FunctionBody, Parser, ValidPayload, Validator, ValidatorResources, WasmFeatures,
};

/// wasmparser reads no longer name. V8 does, and a string constant is the name of an import.
const MAX_NAME_BYTES: usize = 100_000;

/// Less code than this is not worth a thread of its own.
const THREAD_BYTES: usize = 1 << 20;

/// How wasmparser's messages start for those of its limits that are lower than V8's.
const VALIDATOR_LIMITS: [&str; 8] = [
    "catches size is out of bounds",
    "effective type size exceeds",
    "element segments count exceeds",
    "functions count exceeds",
    "globals count exceeds",
    "memories count exceeds",
    "tables count exceeds",
    "tags count exceeds",
];

/// Fails at the first reason why it is not. Else it gives a warning for each limit of an older V8.
/// The functions are shared out among so many threads.
pub fn validate(binary: &Binary, features: WasmFeatures, threads: usize) -> Result<Vec<Problem>> {
    match validate_with(binary, features, threads)? {
        Verdict::Valid(warnings, _) => Ok(warnings),
        Verdict::Invalid(problem, _) => Err(problem),
    }
}

/// What validation has seen of the code, which spares a second pass over it.
pub struct Opcodes {
    /// Where each first byte of an instruction is first found.
    first: [u64; 256],
    /// The bytes of the longest instruction.
    longest: u64,
}

impl Opcodes {
    const NONE: Opcodes = Opcodes { first: [u64::MAX; 256], longest: 0 };

    pub fn first(&self, opcode: u8) -> Option<u64> {
        Some(self.first[usize::from(opcode)]).filter(|&offset| offset != u64::MAX)
    }

    fn note(&mut self, opcode: u8, offset: u64, length: u64) {
        let first = &mut self.first[usize::from(opcode)];
        (*first, self.longest) = (offset.min(*first), length.max(self.longest));
    }
}

pub enum Verdict {
    Valid(Vec<Problem>, Box<Opcodes>),
    /// With the proposal that it lacks there, if the validator can tell.
    Invalid(Problem, Option<WasmFeatures>),
}

/// The same, but it fails only where no proposal could help.
pub fn validate_with(binary: &Binary, features: WasmFeatures, threads: usize) -> Result<Verdict> {
    let mut warnings = Vec::new();
    for module in &binary.modules {
        for excess in v8_limits::of_structure(module).map_err(invalid)? {
            match Problem::from(excess) {
                error if error.is_error() => return Err(error),
                warning => warnings.push(warning),
            }
        }
    }
    let (mut result, mut splices) = (validate_all(binary.bytes, features, threads), Vec::new());
    for module in binary.modules.iter().filter(|_| result.is_err()) {
        shorten_names(binary.bytes, module, &mut splices).map_err(invalid)?;
    }
    let edit = Edit::new(binary, splices)?;
    if !edit.is_empty() {
        result = validate_all(&edit.apply(binary.bytes), features, threads);
    }
    let mut opcodes = match result {
        Ok(opcodes) => Box::new(opcodes),
        Err(error) => {
            let problem = Problem::error(error.message()).at(edit.shift_back(error.offset()));
            return match VALIDATOR_LIMITS.iter().any(|start| problem.message.starts_with(start)) {
                true => Err(within("V8 may take it, but it is too large to validate", problem)),
                false => Ok(Verdict::Invalid(invalid(problem), error.missing_wasm_feature())),
            };
        }
    };
    opcodes
        .first
        .iter_mut()
        .filter(|at| **at != u64::MAX)
        .for_each(|at| *at = edit.shift_back(*at));
    binary.modules.iter().try_for_each(|it| v8_limits::check_instructions(it, opcodes.longest))?;
    Ok(Verdict::Valid(warnings, opcodes))
}

/// Gives the same error as `Validator::validate_all`, whatever the number of threads.
fn validate_all(
    bytes: &[u8],
    features: WasmFeatures,
    threads: usize,
) -> wasmparser::Result<Opcodes> {
    let (mut validator, mut parser) = (Validator::new_with_features(features), Parser::new(0));
    parser.set_features(features);
    let mut functions = Vec::new();
    for payload in parser.parse_all(bytes) {
        if let ValidPayload::Func(function, body) = validator.payload(&payload?)? {
            functions.push((function, body));
        }
    }
    let queue = Mutex::new(functions.into_iter());
    let work = || -> wasmparser::Result<Opcodes> {
        let mut opcodes = Opcodes::NONE;
        let (mut allocations, next) = (Default::default(), || queue.lock().unwrap().next());
        while let Some((function, body)) = next() {
            let mut validator = function.into_validator(allocations);
            validate_body(&mut validator, &body, &mut opcodes)?;
            allocations = validator.into_allocations();
        }
        Ok(opcodes)
    };
    thread::scope(|scope| {
        let threads = threads.min(bytes.len() / THREAD_BYTES);
        // If the system gives fewer threads, it only takes longer.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let helpers = Vec::from_iter((1..threads).map_while(spawn));
        let results = [work()].into_iter().chain(helpers.into_iter().map(|h| h.join().unwrap()));
        let (mut all, mut errors) = (Opcodes::NONE, Vec::new());
        for result in results {
            match result {
                Ok(found) => (0..=u8::MAX)
                    .zip(found.first)
                    .for_each(|(code, at)| all.note(code, at, found.longest)),
                Err(error) => errors.push(error),
            }
        }
        errors.into_iter().min_by_key(|error| error.offset()).map_or(Ok(all), Err)
    })
}

/// As `FuncValidator::validate`, with a look at each opcode.
fn validate_body(
    validator: &mut FuncValidator<ValidatorResources>,
    body: &FunctionBody,
    opcodes: &mut Opcodes,
) -> wasmparser::Result<()> {
    let (bytes, mut reader) = (body.as_bytes(), body.get_binary_reader());
    validator.read_locals(&mut reader)?;
    reader.set_features(*validator.features());
    while let Some(&opcode) = bytes.get(reader.current_position()) {
        let offset = reader.original_position();
        reader.visit_operator(&mut validator.visitor(offset))??;
        opcodes.note(opcode, offset, reader.original_position() - offset);
    }
    reader.finish_expression(&validator.visitor(reader.original_position()))
}

fn invalid(problem: Problem) -> Problem {
    within("not valid WebAssembly", problem)
}

/// Puts a digest in the place of each name that is too long for wasmparser.
pub fn shorten_names(file: &[u8], module: &Module, splices: &mut Vec<Splice>) -> Result<()> {
    for section in module.sections.iter().filter(|section| section.range.len() > MAX_NAME_BYTES) {
        if section.name.is_some_and(|name| name.len() > MAX_NAME_BYTES) {
            splices.push(custom_section(section.range.clone(), "", &[]));
        }
        let mut changes: Vec<Splice> = Vec::new();
        let mut shorten = |name: &str| {
            if name.len() <= MAX_NAME_BYTES {
                return;
            }
            let at = name.as_ptr().addr() - file.as_ptr().addr();
            // A compact import section gives one module name to many imports.
            if changes.iter().rev().all(|change| change.range.end != at + name.len()) {
                let digest =
                    BuildHasherDefault::<DefaultHasher>::default().hash_one(name).to_string();
                let range = start_of_length(file, at, name.len())..at + name.len();
                changes.push(Splice { range, bytes: encoded(&*digest) });
            }
        };
        if section.id == SectionId::Import as u8 {
            module.each_import(|import| {
                [import.module, import.name].into_iter().for_each(&mut shorten);
                Ok(())
            })?;
        } else if section.id == SectionId::Export as u8 {
            module.export_names()?.into_iter().for_each(shorten);
        }
        if !changes.is_empty() {
            let growth = changes.iter().map(Splice::growth).sum();
            splices.push(section_head(section, section.reader().read_var_u32()?, growth)?);
            splices.extend(changes);
        }
    }
    Ok(())
}

/// Where the number starts that ends at `end` and has this value. It may be padded.
fn start_of_length(file: &[u8], end: usize, length: usize) -> usize {
    let reads_so = |&start: &usize| {
        leb128::read::unsigned(&mut &file[start..end]).is_ok_and(|value| value == length as u64)
    };
    (end.saturating_sub(5)..end).rev().find(reads_so).unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_encoder::{CodeSection, Function, FunctionSection, TypeSection};

    #[test]
    fn threads_find_the_error_that_wasmparser_finds_alone() {
        let mut rng = fastrand::Rng::with_seed(5);
        for faults in 0..4 {
            let bad = Vec::from_iter((0..faults).map(|_| rng.usize(..64)));
            let (mut types, mut functions, mut code) =
                (TypeSection::new(), FunctionSection::new(), CodeSection::new());
            types.ty().function([], []);
            for index in 0..64 {
                let mut body = Function::new([]);
                body.raw(vec![0x01; 3 * THREAD_BYTES / 64]);
                if bad.contains(&index) {
                    body.instructions().drop();
                }
                body.instructions().end();
                functions.function(0);
                code.function(&body);
            }
            let mut module = wasm_encoder::Module::new();
            module.section(&types).section(&functions).section(&code);
            let (bytes, features) = (module.finish(), WasmFeatures::all());
            let alone = Validator::new_with_features(features).validate_all(&bytes).err();
            let shared = validate_all(&bytes, features, 3).err();
            assert_eq!(alone.is_some(), faults > 0);
            assert_eq!(shared.map(|e| e.to_string()), alone.map(|e| e.to_string()));
        }
    }
}
