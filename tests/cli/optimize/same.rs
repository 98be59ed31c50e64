//! A module that is split at random points does what the whole one does, in a real V8.

use super::*;
use crate::support::{own, tool};
use std::process::Command;

/// Gives what the modules did, how often a stub waited for a part that came late, and how many
/// modules were handed over to their whole code.
fn behave_the_same(modules: Vec<Vec<u8>>, seed: u64) -> (String, u64, u64) {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(seed));
    let modules: Vec<_> = (0..).map(|number| format!("{number}.wasm")).zip(modules).collect();
    scratch.file("dist/index.html", "<script></script>");
    modules.iter().for_each(|(name, bytes)| _ = scratch.file(&format!("dist/{name}"), bytes));
    scratch.file("app.profile", profile(&modules, &mut |_| rng.u8(..3) == 0));
    let run = |folder: &str, mode: &str| {
        let mut node = Command::new(tool("node26/bin/node"));
        node.args([&own("tests/cli/optimize/same.mjs"), &scratch.path(folder), mode]);
        node.args(modules.iter().map(|(name, _)| name)).succeeds()
    };
    let (expected, mut waits, mut wholes) = (run("dist", "plain").text(), 0, 0);
    for (flag, mode) in
        [("--max-part=200B", "early"), ("--max-part=200B", "late"), ("--no-data-last", "late")]
    {
        let summary = optimized(&scratch, &[flag]).text();
        assert!(!summary.contains("left alone"), "{summary}");
        let ran = run("fast", mode);
        for (number, (found, wanted)) in ran.text().lines().zip(expected.lines()).enumerate() {
            assert_eq!(found, wanted, "line {number}, with {flag}, {mode}");
        }
        assert_eq!(ran.text().len(), expected.len());
        let counts: Value = ran.stderr.parse().unwrap_or_else(|_| panic!("{}", ran.stderr));
        let count = |name: &str| counts[name].as_u64().unwrap();
        // All modules share four lanes, which leaves a browser a connection for the part that a call waits for.
        assert!(mode != "late" || (1..=4).contains(&count("rests")), "{counts}");
        (waits, wholes) = (waits + count("waits"), wholes + count("wholes"));
    }
    (expected, waits, wholes)
}

#[test]
#[ignore = "needs Node 26"]
fn identity_traps_exceptions_and_the_start_function_stay() {
    let module = wat::parse_file(own("tests/cli/optimize/same.wat")).unwrap();
    // A custom section makes each copy a module of its own, with a profile of its own.
    let copies = (0..20).map(|number| [&module[..], &[0, 2, 0, number]].concat());
    let (did, waits, _) = behave_the_same(copies.collect(), 1);
    assert!(
        did.contains("[function 0,function 1,function 2]") && did.contains("divide by zero"),
        "{did}"
    );
    assert!(waits > 40, "{waits}");
}

#[test]
#[ignore = "needs Node 26"]
fn random_modules_behave_the_same() {
    let count = std::env::var("SEEDS").map_or(160, |seeds| seeds.parse().unwrap());
    let generate = |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let noise = Vec::from_iter((0..6000).map(|_| rng.u8(..)));
        let config = wasm_smith::Config {
            min_types: 3,
            min_funcs: 8,
            max_funcs: 20,
            max_imports: 0,
            max_memories: 2,
            max_tables: 2,
            max_memory32_bytes: 1 << 18,
            max_memory64_bytes: 1 << 18,
            max_table_elements: 40,
            memory_max_size_required: true,
            table_max_size_required: true,
            export_everything: true,
            canonicalize_nans: true,
            limit_arrays_in_const_exprs: true,
            // Half of the modules would otherwise trap before they have done anything.
            disallow_traps: seed % 2 == 0,
            gc_enabled: seed % 4 == 1,
            // The code of such a module has no function as a value, and so allows a handover.
            reference_types_enabled: seed % 4 < 2,
            min_tables: u32::from(seed % 4 >= 2),
            // These give results that differ from run to run, or are not in V8.
            relaxed_simd_enabled: false,
            threads_enabled: false,
            wide_arithmetic_enabled: false,
            ..Default::default()
        };
        let mut module =
            wasm_smith::Module::new(config, &mut arbitrary::Unstructured::new(&noise)).unwrap();
        module.ensure_termination(1000).unwrap();
        module.to_bytes()
    };
    let (did, waits, wholes) = behave_the_same((0..count).map(generate).collect(), 2);
    assert!(
        did.matches("calls:").count() as u64 > count && waits > count && wholes > count / 10,
        "{waits} {wholes}\n{did}"
    );
}

#[test]
#[ignore = "needs Binaryen and Node 26"]
fn random_programs_behave_the_same() {
    let scratch = Scratch::new();
    let generate = |seed| crate::pgo::generated::program(&scratch, seed);
    let (did, waits, _) =
        behave_the_same((0..12).map(generate).map(|path| fs::read(path).unwrap()).collect(), 3);
    assert!(did.matches("calls:").count() > 100 && waits > 24, "{waits}\n{did}");
}
