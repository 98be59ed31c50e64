//! Runs passes one after another, and keeps track of where the bytes of the input went.

use super::follow::{Numbering, follow};
use crate::model::Problem;
use crate::wasm::{Binary, Edit, Splice, v8_limits};
use std::borrow::Cow;
use std::collections::HashSet;
use wasmparser::WasmFeatures;

/// One step in the rewriting of a module. It sees the module as the passes before it left it.
pub trait Pass {
    /// What the pass has to tell about its work.
    type Summary;

    fn run(self, binary: &Binary) -> Result<(Change, Self::Summary), Refusal>;
}

/// Why a pass could not do its work.
#[derive(Debug)]
pub struct Refusal {
    /// The file that the problem is in, if that is not the module.
    pub file: Option<String>,
    pub problem: Problem,
}

impl<P: Into<Problem>> From<P> for Refusal {
    fn from(problem: P) -> Self {
        Refusal { file: None, problem: problem.into() }
    }
}

/// A module that a pass writes, as changes to the one that it was given.
pub struct Draft {
    pub splices: Vec<Splice>,
    /// A pass that touches code says here what became of the functions, and the pipeline makes the
    /// names and the hints follow.
    pub numbering: Option<Numbering>,
}

impl Draft {
    fn into_edit(self, binary: &Binary) -> Result<Edit, Problem> {
        let mut edit = Edit::new(binary, self.splices)?;
        if let Some(numbering) = &self.numbering {
            edit = follow(binary, edit, numbering)?;
        }
        let size = (binary.bytes.len() as u64).saturating_add_signed(edit.growth());
        let excess = v8_limits::MODULE_BYTES.check(size, 0).filter(|_| !binary.is_component());
        if let Some(excess) = excess.filter(|_| edit.growth() > 0) {
            return Err(refused(excess));
        }
        Ok(edit)
    }
}

fn refused(flaw: impl std::fmt::Display) -> Problem {
    Problem::error(format!("V8 would refuse the result: it would have {flaw}"))
}

/// All that a pass writes.
pub struct Change {
    /// The next pass works on this one.
    pub module: Draft,
    /// Further modules, which later passes leave alone.
    pub parts: Vec<Draft>,
}

impl Change {
    /// A change to custom sections alone.
    pub fn of_sections(splices: Vec<Splice>) -> Self {
        Change { module: Draft { splices, numbering: None }, parts: Vec::new() }
    }

    pub fn of_code(splices: Vec<Splice>, numbering: Numbering) -> Self {
        Change { module: Draft { splices, numbering: Some(numbering) }, parts: Vec::new() }
    }
}

/// A module on its way through the passes.
///
/// Every output is an [`Edit`] of the input, however many passes made it. So one map says how all
/// offsets moved, and the last pass's result is never held in memory.
pub struct Pipeline<'a> {
    input: &'a [u8],
    edit: Edit,
    parts: Vec<Edit>,
    /// A pass leaves a valid module valid, so what one has validated the next need not.
    valid_with: Option<WasmFeatures>,
}

impl<'a> Pipeline<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Pipeline { input, edit: Edit::none(input), parts: Vec::new(), valid_with: None }
    }

    /// After a refusal, the pipeline is as it was.
    pub fn run<P: Pass>(&mut self, pass: P) -> Result<P::Summary, Refusal> {
        let bytes = self.bytes();
        let binary = Binary::parse(&bytes)?;
        binary.valid_with.set(self.valid_with);
        let outcome = pass.run(&binary);
        self.valid_with = binary.valid_with.get();
        let (change, summary) = outcome.map_err(|refusal| self.in_input(refusal))?;
        let of_input = |draft: Draft| match draft.into_edit(&binary) {
            Ok(edit) => Ok(self.edit.then(edit)),
            Err(problem) => Err(self.in_input(problem.into())),
        };
        let changes_code = change.module.numbering.is_some();
        let parts = change.parts.into_iter().map(of_input).collect::<Result<Vec<_>, _>>()?;
        let module = of_input(change.module)?;
        // A change to custom sections alone can pass no limit but that on size, and so needs no copy.
        let checked = Vec::from_iter(parts.iter().chain(changes_code.then_some(&module)));
        if !checked.is_empty() {
            drop(binary);
            // Fresh pages would cost more than the copy does.
            let mut buffer = if let Cow::Owned(bytes) = bytes { bytes } else { Vec::new() };
            for edit in checked {
                edit.apply_into(self.input, &mut buffer);
                self.check_limits(&buffer)?;
            }
        }
        self.edit = module;
        self.parts.extend(parts);
        Ok(summary)
    }

    /// The module as it is now.
    pub fn bytes(&self) -> Cow<'a, [u8]> {
        if self.edit.is_empty() { self.input.into() } else { self.edit.apply(self.input).into() }
    }

    /// What makes the module as it is now out of the input.
    pub fn edit(&self) -> &Edit {
        &self.edit
    }

    /// The further modules that the passes have written, in their order.
    pub fn parts(&self) -> impl Iterator<Item = Vec<u8>> {
        self.parts.iter().map(|edit| edit.apply(self.input))
    }

    /// Takes the last of them away, for passes of its own.
    pub fn take_last_part(&mut self) -> Option<Self> {
        let (input, valid_with) = (self.input, self.valid_with);
        Some(Pipeline { input, edit: self.parts.pop()?, parts: Vec::new(), valid_with })
    }

    /// Fails if some V8 that takes the module as it is now would refuse the new one.
    ///
    /// The old one was validated, and the passes write no long instructions, so those are not read again.
    fn check_limits(&self, new: &[u8]) -> Result<(), Problem> {
        // An offset in the new module would mean nothing to the user.
        let unreadable = |problem: Problem| {
            Problem::error(format!("V8 would refuse the result: {}", problem.message))
        };
        let new = &Binary::parse(new).map_err(unreadable)?.modules[0];
        for excess in v8_limits::of_structure(new).map_err(unreadable)? {
            let old = v8_limits::of_structure(&Binary::parse(&self.bytes())?.modules[0])?;
            if old.iter().all(|earlier| earlier.limit != excess.limit) {
                return Err(refused(excess));
            }
        }
        let mut names = HashSet::new();
        match new.export_names().map_err(unreadable)?.into_iter().find(|name| !names.insert(*name))
        {
            Some(name) => Err(refused(format_args!("two exports named {name}"))),
            None => Ok(()),
        }
    }

    /// The user has only the input, so an offset in a message must count from that.
    fn in_input(&self, mut refusal: Refusal) -> Refusal {
        if refusal.file.is_none() {
            refusal.problem.offset = refusal.problem.offset.map(|at| self.edit.shift_back(at));
        }
        refusal
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::optimize::warmup::WarmUp;

    /// Writes the module twice: as it is, and as a part in which its two functions have changed places.
    struct Swap;

    impl Pass for Swap {
        type Summary = ();

        fn run(self, binary: &Binary) -> Result<(Change, ()), Refusal> {
            let bodies = crate::wasm::encode::sized_bodies(&binary.modules[0])?;
            let (first, second) = (bodies[0].0..bodies[1].0, bodies[1].1.range().end as usize);
            let moved = Splice { range: second..second, bytes: binary.bytes[first.clone()].into() };
            let indices = vec![Some(1), Some(0)];
            let numbering = Numbering { indices, ..Numbering::appending(&binary.modules[0], 0) };
            let part =
                Draft { splices: vec![Splice::removal(first), moved], numbering: Some(numbering) };
            Ok((Change { parts: vec![part], ..Change::of_sections(Vec::new()) }, ()))
        }
    }

    /// Writes a part that exports the first function under these names.
    struct Export(Vec<String>);

    impl Pass for Export {
        type Summary = ();

        fn run(self, binary: &Binary) -> Result<(Change, ()), Refusal> {
            let spaces = crate::wasm::Spaces::read(&binary.modules[0])?;
            let mut extension = crate::wasm::Extension::new(&spaces);
            for name in &self.0 {
                extension.exports.export(name, wasm_encoder::ExportKind::Func, 0);
            }
            let part = Draft { splices: extension.into_splices()?, numbering: None };
            Ok((Change { parts: vec![part], ..Change::of_sections(Vec::new()) }, ()))
        }
    }

    #[test]
    fn a_part_that_v8_would_refuse_is_not_kept() {
        let input = wat::parse_str(r#"(module (func (export "0")))"#).unwrap();
        let mut pipeline = Pipeline::new(&input);
        for (names, flaw) in [(0..1, "two exports named 0"), (1..100_001, "100001 exports")] {
            let refusal = pipeline.run(Export(names.map(|n| n.to_string()).collect())).unwrap_err();
            assert!(refusal.problem.message.contains(flaw), "{}", refusal.problem);
        }
        assert_eq!(pipeline.parts().count(), 0);
    }

    const BRANCHING: &str = r#"(func $b (local $x i32)
        block $out local.get $x (@metadata.code.branch_hint "\01") br_if $out end)"#;

    #[test]
    fn names_and_hints_follow_into_a_part_as_an_assembler_would_write_them() {
        let module = |a, b| wat::parse_str(format!("(module {a} {b})")).unwrap();
        let input = module("(func $a nop)", BRANCHING);
        let mut pipeline = Pipeline::new(&input);
        pipeline.run(Swap).unwrap();
        assert_eq!(pipeline.bytes(), &input[..]);
        assert_eq!(Vec::from_iter(pipeline.parts()), [module(BRANCHING, "(func $a nop)")]);
    }

    #[test]
    fn a_guard_moves_label_names_and_branch_hints_along() {
        let module = |text: String| {
            wat::parse_str(format!("(module (global (mut i32) i32.const 0) {text})")).unwrap()
        };
        let input = module(BRANCHING.into());
        let pairs = "f32.convert_i64_u i64.trunc_f32_u ".repeat(6);
        let turns = format!(
            "loop i32.const 0 if i64.const 0 {pairs} drop end
             global.get 0 i32.const 1 i32.sub global.set 0 global.get 0 br_if 0 end"
        );
        for (hot, inside) in [(&[][..], ""), (&[0], &turns)] {
            let guard = format!("(local $x i32) global.get 0 if {inside} return end");
            let by_hand = module(BRANCHING.replace("(local $x i32)", &guard));
            let mut pipeline = Pipeline::new(&input);
            pipeline.run(WarmUp { functions: &[0], hot, built_ins: None }).unwrap();
            for name in ["name", "metadata.code.branch_hint"] {
                let section = |bytes: &[u8]| {
                    Binary::parse(bytes).unwrap().modules[0].custom(name).unwrap().payload.to_vec()
                };
                assert_eq!(section(&pipeline.bytes()), section(&by_hand), "{name}");
            }
        }
    }
}
