//! A split module does in wasmtime what the original does there.

use super::host::{Program, custom_section, manifest};
use super::*;
use crate::support::{own, snapshot};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use wasmtime::{Engine, Trap};

/// The indices of three functions in `linked.wat`.
const DOUBLE: u32 = 1;
const START: u32 = 2;
const DISPATCH: u32 = 3;

/// Optimizes a site with this module, of which these functions ran.
fn split(module: &[u8], ran: &mut dyn FnMut(u32) -> bool, flags: &[&str]) -> Scratch {
    let scratch = app_site(PAGE);
    scratch.file("dist/app.wasm", module);
    scratch.file("app.profile", profile(&[("app.wasm".into(), module.into())], ran));
    optimized(&scratch, flags);
    scratch
}

/// Both forms of `linked.wat`, which get the same calls.
struct Pair {
    plain: Program,
    parts: Program,
    /// The role of the part that made each entry of the log, in the last call or at the start.
    loggers: Vec<String>,
}

impl Pair {
    #[track_caller]
    fn new(ran: &mut dyn FnMut(u32) -> bool, flags: &[&str]) -> Self {
        let module = wat::parse_file(own("tests/cli/optimize/linked.wat")).unwrap();
        let (scratch, engine) = (split(&module, ran, flags), Engine::default());
        let plain = Program::plain(&engine, &module);
        let parts = Program::in_parts(&engine, &scratch.path("fast"));
        let mut pair = Pair { plain, parts, loggers: Vec::new() };
        assert_eq!(pair.parts.exports(), pair.plain.exports());
        pair.compare("the start");
        pair
    }

    #[track_caller]
    fn call(&mut self, name: &str, argument: i32) -> Result<Vec<i32>, Trap> {
        let outcome = self.plain.call(name, argument);
        assert_eq!(self.parts.call(name, argument), outcome, "{name}({argument})");
        self.compare(&format!("{name}({argument})"));
        outcome
    }

    #[track_caller]
    fn compare(&mut self, after: &str) {
        let (values, loggers) = self.parts.take_log();
        assert_eq!(values, self.plain.take_log().0, "the log after {after}");
        assert_eq!(self.parts.global("started"), self.plain.global("started"), "after {after}");
        assert!(self.parts.memory() == self.plain.memory(), "the memory after {after}");
        self.loggers = loggers;
    }
}

fn usual() -> Pair {
    Pair::new(&mut |function| [DOUBLE, START, DISPATCH].contains(&function), &[])
}

#[test]
fn the_start_function_sees_the_data_wherever_its_code_is() {
    for (ran, role) in [(true, "first"), (false, "rest")] {
        for flags in [&[][..], &["--no-data-last"]] {
            let mut pair =
                Pair::new(&mut |function| [DOUBLE, START].contains(&function) == ran, flags);
            assert_eq!(pair.parts.global("started"), 2 * 0x15);
            assert_eq!(pair.loggers, [role]);
        }
    }
}

#[test]
fn a_later_part_is_linked_by_the_first_call_that_needs_it() {
    let mut pair = usual();
    assert_eq!(pair.call("dispatch", 0), Ok(vec![8]));
    assert_eq!(pair.parts.linked_parts(), 0);
    assert_eq!(pair.call("dispatch", 1), Ok(vec![24]));
    assert_eq!((pair.parts.linked_parts(), &pair.loggers[..]), (1, &["rest".into()][..]));
    assert_eq!(pair.call("count", 4), Ok(vec![50]));
    assert_eq!(pair.loggers, ["first"]);
    assert_eq!(pair.call("even", 1_000_001), Ok(vec![0]));
}

#[test]
fn a_trap_is_the_same_and_leaves_the_same_memory() {
    let mut pair = usual();
    assert_eq!(pair.call("divide", 0), Err(Trap::IntegerDivisionByZero));
    assert_eq!(pair.parts.memory()[64], 100);
    assert_eq!(pair.call("divide", 5), Ok(vec![8, 2]));
    assert_eq!(pair.call("dispatch", 3), Err(Trap::BadSignature));
    assert_eq!(pair.call("dispatch", 4), Err(Trap::IndirectCallToNull));
    assert_eq!(pair.call("dispatch", 5), Err(Trap::TableOutOfBounds));
    assert_eq!(pair.call("copy", 5), Err(Trap::MemoryOutOfBounds));
    assert_eq!(pair.call("copy", 4), Ok(vec![0x0807_0605]));
    assert_eq!(pair.call("grow", 2), Err(Trap::MemoryOutOfBounds));
    assert_eq!(pair.call("grow", 3), Ok(vec![2]));
}

#[test]
fn the_whole_code_takes_over_with_the_state_of_the_parts_and_gives_the_work_back() {
    let mut pair = usual();
    let loggers = |pair: &mut Pair| {
        [0, 1].map(|entry| {
            pair.call("dispatch", entry).unwrap();
            pair.loggers.concat()
        })
    };
    assert_eq!(loggers(&mut pair), ["first", "rest"]);
    assert_eq!(pair.call("count", 1), Ok(vec![44]));
    let give_back = pair.parts.hand_over();
    assert_eq!(loggers(&mut pair), ["whole", "whole"]);
    assert_eq!(pair.call("count", 1), Ok(vec![46]));
    assert_eq!(pair.loggers, ["whole"]);
    give_back(&mut pair.parts);
    // The slots keep the whole code, so only a function of the first part is seen to return.
    assert_eq!(loggers(&mut pair)[0], "first");
}

#[test]
fn any_choice_of_the_functions_that_ran_gives_the_same_program() {
    const CALLS: usize = 40;
    let functions = ["double", "dispatch", "factorial", "even", "divide", "count", "copy", "grow"];
    let (mut roles, mut most_parts) = (std::collections::BTreeSet::new(), 0);
    for seed in 0..32 {
        // The harness shows this if the test fails.
        println!("seed {seed}");
        let mut rng = fastrand::Rng::with_seed(seed);
        let choices = ["--max-part=40B", "--no-data-last", "--no-warmup"];
        let flags = Vec::from_iter(choices.into_iter().filter(|_| rng.bool()));
        // One function that is larger than a stub must come later, or there would be no whole code.
        let (later, share) = (rng.u32(4..=8), rng.f32());
        let mut pair = Pair::new(&mut |function| function != later && rng.f32() < share, &flags);
        let handover = rng.usize(..CALLS);
        for call in 0..CALLS {
            if call == handover {
                _ = pair.parts.hand_over();
            }
            _ = pair.call(rng.choice(functions).unwrap(), rng.i32(0..6));
            roles.extend(pair.loggers.clone());
        }
        most_parts = most_parts.max(pair.parts.linked_parts());
    }
    assert_eq!(Vec::from_iter(roles), ["first", "rest", "whole"]);
    assert!(most_parts >= 3, "{most_parts}");
}

#[test]
fn the_manifest_and_the_parts_of_a_small_module_are_as_in_the_snapshot() {
    let module = wat::parse_str(
        r#"(module
            (import "env" "log" (func $log (param i32)))
            (memory (export "memory") 1) (data (i32.const 8) "\2a")
            (table 1 funcref) (elem (i32.const 0) $rare) (start $start)
            (func $start (call $log (i32.load (i32.const 8))))
            (func $main (export "main") (param i32) (if (local.get 0) (then (call_indirect (i32.const 0)))))
            (func $rare (call $main (i32.const 0)) (call $log (i32.const 7))))"#,
    )
    .unwrap();
    let scratch = split(&module, &mut |function| function < 3, &["--no-warmup"]);
    let (manifest, files) = (manifest(&scratch.path("fast")), tree(&scratch.path("fast")));
    let integrity = format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(&module)));
    assert_eq!(manifest["original"], json!({"bytes": module.len(), "integrity": integrity}));

    let text = |bytes: &[u8]| wasmprinter::print_bytes(bytes).unwrap();
    snapshot("split/original.wat", &text(&module));
    snapshot("split/manifest.json", &format!("{manifest:#}\n"));
    for part in manifest["parts"].as_array().unwrap() {
        let (role, bytes) =
            (part["role"].as_str().unwrap(), &files[part["file"].as_str().unwrap()]);
        if role == "first" {
            assert_eq!(
                manifest["mark"],
                str::from_utf8(custom_section(bytes, "hints.mark")).unwrap()
            );
        }
        snapshot(&format!("split/{role}.wat"), &text(bytes));
    }
}
