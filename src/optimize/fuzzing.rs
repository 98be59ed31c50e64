//! What the fuzzers hold the passes to: from a valid module, each writes valid ones or refuses.

use super::counters::Instrumented;
use super::hints::{Inject, Strip};
use super::names::AddNames;
use super::split::{Split, Whole};
use super::warmup::WarmUp;
use super::{Pass, Pipeline, SiteProfile};
use crate::model::{Problem, Want};
use crate::wasm::rewritten::WARM_UP;
use crate::wasm::{self, Binary, Dialect, Extras, Kind, Rule, Rules};
use std::collections::{BTreeMap, BTreeSet};
use wasmparser::{Validator, WasmFeatures};

/// What held for the input, and so must hold for each output.
struct Judge {
    is_valid: bool,
    /// Whether `hints check` finds no error, which also covers the offsets in hint sections.
    is_clean: bool,
    judged: usize,
}

fn flaw(module: &[u8]) -> Option<wasmparser::Error> {
    Validator::new_with_features(WasmFeatures::all()).validate_all(module).err()
}

fn error_of_check(module: &[u8]) -> Option<Problem> {
    let model = wasm::describe(module, Want::Check, &Extras::default());
    model.map_or_else(Some, |model| model.problems.into_iter().find(Problem::is_error))
}

impl Judge {
    fn accept(&mut self, pass: &str, module: &[u8]) {
        if !self.is_valid {
            return;
        }
        self.judged += 1;
        if let Some(flaw) = flaw(module) {
            panic!("{pass} wrote an invalid module: {flaw}");
        }
        if let Some(error) = self.is_clean.then(|| error_of_check(module)).flatten() {
            panic!("{pass} wrote a module that fails its check: {error}");
        }
    }

    fn run<P: Pass>(&mut self, pipeline: &mut Pipeline, pass: P) -> Option<P::Summary> {
        let summary = pipeline.run(pass).ok()?;
        self.accept(std::any::type_name::<P>(), &pipeline.bytes());
        Some(summary)
    }
}

/// Runs the passes in the sequences that the commands use, and gives the number of modules that it judged.
///
/// The bits of `choices` pick the functions and the settings. It panics on a wrong result.
pub fn rewrite_in_every_way(input: &[u8], choices: u64) -> usize {
    let Ok(binary) = Binary::parse(input) else { return 0 };
    let (is_valid, is_clean) = (flaw(input).is_none(), error_of_check(input).is_none());
    let mut judge = Judge { is_valid, is_clean, judged: 0 };
    let bit = |place: u32| (choices >> place) & 1 == 1;
    let declared = binary.modules.first().map_or(0..0, |module| module.functions.clone());
    let called = Vec::from_iter(declared.filter(|index| bit(index % 32)));
    let hot = Vec::from_iter(called.iter().copied().filter(|index| bit(32 + index % 16)));

    if let Ok(counting) = Instrumented::new(&binary) {
        judge.accept("the pass that adds counters", &counting.bytes);
    }

    // Names and hints come first, so that the passes which move code have some to carry along.
    let mut pipeline = Pipeline::new(input);
    if bit(48) {
        let names = BTreeMap::from_iter(called.iter().map(|&index| (index, format!("f{index}"))));
        judge.run(&mut pipeline, AddNames { names: &names, replace: bit(49) });
    }
    if bit(50) {
        judge.run(&mut pipeline, Strip(&Kind::ALL));
    }
    if bit(51) {
        let rule = Rule::new("all", if bit(52) { "eager" } else { "optimize" }).unwrap();
        let sources = vec![Box::new(Rules(vec![rule])) as _];
        judge.run(
            &mut pipeline,
            Inject { sources, module: None, dialect: Some(Dialect::V8), symbols: None },
        );
    }
    let (needed, next) = called.split_at(called.len() >> u8::from(bit(47)));
    let needed = BTreeSet::from_iter(needed.iter().copied());
    let next = [next];
    let split = Split {
        needed: (bit(53) || bit(54)).then_some(&needed),
        next: &next,
        data_last: bit(55),
        part_bytes: 1 << ((choices >> 56) % 16),
        whole: if bit(62) || bit(63) { Whole::Always } else { Whole::Never },
    };
    let parts = (bit(60) || bit(61)).then(|| judge.run(&mut pipeline, split)).flatten();
    pipeline.parts().for_each(|part| judge.accept("the split, in a later part,", &part));

    let moved = |&index: &u32| parts.as_ref().map_or(index, |parts| parts.index(index));
    let is_first = |index: &&u32| parts.as_ref().is_none_or(|it| !it.homes.contains_key(index));
    let [functions, hot] =
        [called, hot].map(|list| Vec::from_iter(list.iter().filter(is_first).map(moved)));
    let warm_up = WarmUp { functions: &functions, hot: &hot, built_ins: None };
    if judge.run(&mut pipeline, warm_up).is_some() {
        let warm = pipeline.bytes();
        let stand_ins = Binary::parse(&warm).unwrap().modules[0].custom(WARM_UP).unwrap().payload;
        judge.accept("the warm-up, in its stand-ins,", stand_ins);
    }
    judge.judged
}

/// Reads text as a profile, as saved sizes, and as a source map that must follow an edit of `module`.
pub fn read_in_every_way(text: &[u8], module: &[u8]) {
    if let Ok(profile) = SiteProfile::parse(text) {
        let mut written = Vec::new();
        profile.write(&mut written).unwrap();
        let again = SiteProfile::parse(&written).expect("a written profile can be read");
        assert_eq!(again.modules.len(), profile.modules.len());
        let _ = super::describe(text, Want::Items);
    }
    let Ok(text) = crate::text::decode(text) else { return };
    let _ = crate::model::saved::Saved::parse(&text);
    let mut pipeline = Pipeline::new(module);
    pipeline.run(Strip(&Kind::ALL)).unwrap();
    let _ = wasm::shift_source_map(&text, pipeline.edit());
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEMO: &[u8] = include_bytes!("../../testdata/wasm/demo.wasm");

    #[test]
    fn each_sequence_of_passes_writes_valid_modules() {
        let (mut rng, mut judged) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..100 {
            let noise = Vec::from_iter((0..2000).map(|_| rng.u8(..)));
            let config = wasm_smith::Config { min_types: 2, min_funcs: 3, ..Default::default() };
            let module = wasm_smith::Module::new(config, &mut arbitrary::Unstructured::new(&noise));
            judged += rewrite_in_every_way(&module.unwrap().to_bytes(), rng.u64(..));
            assert!(rewrite_in_every_way(DEMO, rng.u64(..)) > 0);
        }
        assert!(judged > 300, "{judged}");
    }

    #[test]
    fn segments_at_the_end_of_all_addresses_get_stand_ins_that_an_engine_takes() {
        for state in [
            r#"(import "a" "b" (table 1 funcref)) (elem (i32.const -2) func 0)"#,
            r#"(import "a" "b" (memory 1)) (data (i32.const -1) "x")"#,
            r#"(import "a" "b" (memory i64 1)) (data (i64.const -1) "x")"#,
        ] {
            let module = wat::parse_str(format!("(module {state} (func))")).unwrap();
            // These choices give the module with counters, the warmed one and its stand-ins.
            assert_eq!(rewrite_in_every_way(&module, 1), 3, "{state}");
        }
    }

    #[test]
    fn each_cut_of_a_profile_is_read_or_refused() {
        let profile = include_bytes!("../../testdata/pgo/filter.profile");
        (0..=profile.len()).for_each(|length| read_in_every_way(&profile[..length], DEMO));
    }
}
