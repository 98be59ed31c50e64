//! `hints record` under real Node.

use super::*;
use crate::hints_fixtures::{PLAIN, refused};
use serde_json::json;
use std::process::Command;

/// Worked out from `filter.wat`, with the offsets that `wasm-objdump -d` shows.
#[track_caller]
pub fn assert_one_run(profile: &Value, context: &str) {
    let expected = json!([
        {"function": 4, "calls": 1, "instructions": 3 + 1000 * 14 + 1,
         "branches": [[6, 0, 1], [39, 999, 1]], "call_sites": [[24, 1000, [[2, 900], [3, 100]]]]},
        {"function": 3, "calls": 100, "instructions": 100 * 6},
        {"function": 2, "calls": 900, "instructions": 900 * 3},
    ]);
    assert_eq!(profile["called"], expected, "{context}");
}

#[test]
fn the_profile_in_testdata_has_the_right_counts() {
    assert_one_run(&json_file(PROFILE), PROFILE);
}

#[test]
#[ignore = "needs Node 22, 24 and 26"]
fn the_counts_are_exact_however_a_program_loads_the_module_and_ends() {
    let ways = "compile instantiate compileStreaming instantiateStreaming view exit \
                terminatedWorker abandonedWorker workerWithOwnEnvironment workerWithOwnOptions \
                workerAfterOptionsChanged fork execFile exec helper server service";
    for version in VERSIONS {
        for way in ways.split(' ') {
            let (profile, _) =
                record(&Scratch::new(), MODULE, &[&node(version), &here("ways.mjs"), way, "{}"]);
            assert_one_run(&profile, &format!("{way} on Node {version}"));
        }
    }
}

#[test]
#[ignore = "needs Node 24"]
fn runs_append_and_a_failure_is_reported() {
    let (scratch, node) = (Scratch::new(), node(24));
    let path = scratch.path("run.profile");
    let record = |module: &str, program: &[&str]| {
        hints(["record", module, "--append", "-o", &path, "--", &node]).args(program).run()
    };
    refused(record(PLAIN, &[&here("ways.mjs"), "view", MODULE]), 1, "no Node process of");
    refused(record(MODULE, &["-e", "process.exit(3)"]), 1, "and nothing was recorded");
    assert!(!fs::exists(&path).unwrap());

    let ran = record(MODULE, &[&here("ways.mjs"), "throws", MODULE]);
    assert_eq!(ran.code, 1);
    assert_one_run(&counts(&path), "after an exception");
    assert_eq!(record(MODULE, &[PROGRAM, MODULE, "0"]).text(), "0\n");
    assert_eq!(column(&counts(&path), "function"), [4, 1, 3, 2]);
    assert_eq!(counts(&path)["called"][0]["branches"][0], json!([6, 1, 1]));
    refused(record(PLAIN, &[PROGRAM, PLAIN]), 1, "stale");
}

#[test]
#[ignore = "needs Node 22, 24 and 26"]
fn the_instrumented_and_the_guarded_module_behave_as_the_original_does() {
    let scratch = Scratch::new();
    let module = scratch.file("module.wasm", wat::parse_file(here("features.wat")).unwrap());
    let (guarded, _) = warm(&scratch, &module, &["--set=all=eager"]);
    for node in VERSIONS.map(node) {
        let script = here("features.mjs");
        let run = |module: &str| Command::new(&node).args([&script, module]).succeeds().text();
        let expected = run(&module);
        for line in ["tail_calls 42", "exceptions 5", "gc 8", "simd 117901067", "trap RuntimeError"]
        {
            assert!(expected.contains(line), "{expected}");
        }
        assert_eq!(run(&guarded), expected);
        let (profile, ran) = record(&scratch, &module, &[&node, &script, "{}"]);
        assert_eq!(ran.text(), expected);

        let called = profile["called"].as_array().unwrap();
        let sites = |function: u32| {
            let row = called.iter().find(|row| row["function"] == function).unwrap();
            Value::from_iter(
                row["call_sites"].as_array().unwrap().iter().map(|s| json!([s[1], s[2]])),
            )
        };
        assert_eq!(called.len(), 16);
        assert_eq!(sites(3), json!([[1, []], [200_000, [[3, 200_000]]]]), "tail calls");
        assert_eq!(sites(14), json!([[1, []]]), "a call that left the module has no target in it");
    }
}

#[test]
#[ignore = "needs Node 24 and 26"]
fn so_do_they_with_64_bit_memory_and_the_older_exceptions() {
    let text = r#"(module (import "env" "log" (func (param i32))) (memory i64 1) (table i64 1 funcref) (tag $e)
        (elem (i64.const 0) $throws) (func $throws (throw $e))
        (func (export "main") (param i32) (result i32)
          try try (call_indirect (i64.const 0)) delegate 0
          catch $e (i32.store (i64.const 8) (local.get 0)) catch_all rethrow 0 end
          (i32.load (i64.const 8))))"#;
    let scratch = Scratch::new();
    let module = assemble(&scratch, text);
    let (guarded, _) = warm(&scratch, &module, &["--set=all=eager"]);
    for node in [24, 26].map(node) {
        assert_eq!(Command::new(&node).args([PROGRAM, &guarded]).succeeds().text(), "1000\n");
        let (profile, ran) = record(&scratch, &module, &[&node, PROGRAM, "{}"]);
        assert_eq!((ran.text().as_str(), column(&profile, "instructions")), ("1000\n", vec![7, 1]));
    }
}

#[test]
#[ignore = "needs Node 24"]
fn a_function_near_the_engines_limit_still_runs_and_is_counted() {
    let body = "local.get 0 br_if 0 ".repeat(400_000);
    let text = format!(
        r#"(module (func (param i32) {body})
           (func (export "main") (param i32) (result i32) (call 0 (local.get 0)) (i32.const 5)))"#
    );
    let scratch = Scratch::new();
    let (profile, ran) = record(&scratch, &assemble(&scratch, &text), &[&node(24), PROGRAM, "{}"]);
    says(&ran, "only calls are counted in 1 function");
    assert_eq!(
        (column(&profile, "calls"), column(&profile, "instructions")),
        (vec![1, 1], vec![3, 0])
    );
}

#[test]
#[cfg(unix)]
#[ignore = "needs Node 22 and 26"]
fn a_program_keeps_its_own_options_and_is_still_recorded() {
    let scratch = Scratch::new();
    let (profile, run) = (scratch.path("run.profile"), format!("{ROOT}/{PROGRAM} {ROOT}/{MODULE}"));
    let check = scratch.file("check.js", "console.log(process.title)");
    let scripts = json!({"scripts": {
        "plain": format!("node -r {check} {run}"),
        "replacing": format!("NODE_OPTIONS=--title=own node -r {check} {run}"),
        "confined": format!("NODE_OPTIONS= node --permission --allow-fs-read={ROOT} {run}"),
    }});
    scratch.file("package.json", scripts.to_string());
    scratch.file(".npmrc", "node-options=--title=npmrc\nupdate-notifier=false");
    let cases = [
        ("npm run -s plain".to_string(), "npmrc\n477268\n"),
        ("npm run -s replacing".into(), "own\n477268\n"),
        ("npm run -s confined".into(), "477268\n"),
        (format!("node --permission --allow-fs-read={ROOT} {run}"), "477268\n"),
        (format!("node --no-experimental-fetch {run}"), "477268\n"),
    ];
    for version in [22, 26] {
        let path = format!("{}:/usr/bin:/bin", tool(&format!("node{version}/bin")));
        let record = |line: &str| {
            let mut command = hints(["record", &format!("{ROOT}/{MODULE}"), "-o", &profile, "--"]);
            command.args(line.split(' ')).env("PATH", &path).current_dir(scratch.root()).run()
        };
        // Node 26 no longer has the last flag.
        for (line, printed) in &cases[..if version == 22 { 5 } else { 4 }] {
            let ran = record(line);
            assert_eq!(
                (ran.code, &*ran.text()),
                (0, *printed),
                "{version}: {line}: {}",
                ran.stderr
            );
            assert_one_run(&counts(&profile), line);
        }
        let ran = record("node --jitless -p 6*7");
        assert_eq!(ran.text(), "42\n");
        says(&ran, "started no Node process that has WebAssembly");
    }
}

#[test]
#[ignore = "needs Node 20"]
fn long_an_old_node_is_named() {
    let output = Scratch::new();
    let mut command = hints(["record", MODULE, "-o", &output.path("run.profile"), "--"]);
    let ran = command.args([&node(20), PROGRAM, "{}"]).exits(1);
    says(&ran, "recording needs Node 22 or later");
    assert!(ran.text() == "477268\n" && !ran.stderr.contains("CompileError"), "{}", ran.stderr);
}
