//! What `--warmup` and the twin do to the rest of a file. No engine is needed to see that.

use super::*;
use crate::hints_fixtures::{DEMO, plain_with, refused};
use serde_json::json;
use wasmparser::{Operator, Parser, Payload};

/// The offset in the file, and in its function, of each instruction that is wanted.
fn find(path: &str, wanted: fn(&Operator) -> bool) -> Vec<(u64, u64)> {
    let (bytes, mut found) = (fs::read(path).unwrap(), Vec::new());
    for payload in Parser::new(0).parse_all(&bytes) {
        let Payload::CodeSectionEntry(body) = payload.unwrap() else { continue };
        for item in body.get_operators_reader().unwrap().into_iter_with_offsets() {
            let (operator, at) = item.unwrap();
            found.extend(wanted(&operator).then_some((at, at - body.range().start)));
        }
    }
    found
}

#[test]
fn hints_on_instructions_follow_the_guards() {
    let scratch = Scratch::new();
    let (out, ran) = warm(&scratch, DEMO, &["--set=all=optimize"]);
    says(&ran, "--warmup changed the code: it put a guard in 6 functions");
    assert_eq!(hints(["check", &out, "--format=json"]).succeeds().json()["problems"], json!([]));
    let entry = &hints(["read", &out, "--format=json"]).succeeds().json()["modules"][0]["hints"][2];
    let (at, call) = find(&out, |operator| matches!(operator, Operator::CallIndirect { .. }))[0];
    // The first `br_if` of that function is the guard's own.
    let branches = find(&out, |operator| matches!(operator, Operator::BrIf { .. }));
    let branch = branches.iter().filter(|(place, _)| *place > at - call).nth(1).unwrap().1;
    assert!(call > 21);
    assert_eq!(
        [&entry["call_targets"][0]["offset"], &entry["frequencies"][0]["offset"]],
        [call; 2]
    );
    assert_eq!(entry["branches"][1], json!({"offset": branch, "likely": true}));
}

#[test]
fn metadata_of_an_unknown_kind_follows_too() {
    let scratch = Scratch::new();
    // On function 1 as a whole, on its first instruction, and past its end, where a hint is dropped.
    let hints = [1, 1, 3, 0, 1, 7, 1, 1, 9, 0xff, 0x7f, 1, 5];
    let inline = ("metadata.code.inline", "before code", &hints[..]);
    let module = scratch.file("m.wasm", plain_with(&[inline]));
    let (out, _) = warm(&scratch, &module, &["--set=start=eager"]);
    let moved = find(&out, |operator| matches!(operator, Operator::I32Const { value: 10 }))[0].1;
    let expected = [inline.0.as_bytes(), &[1, 1, 2, 0, 1, 7, moved as u8, 1, 9]].concat();
    assert!(fs::read(out).unwrap().windows(expected.len()).any(|bytes| bytes == expected));
}

#[test]
fn a_source_map_follows_each_guard() {
    let mappings = |module: &str| {
        let digit = |bits: u64| {
            b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[bits as usize]
        };
        let mut last = 0;
        let places = find(module, |operator| matches!(operator, Operator::LocalGet { .. }));
        // The functions that the warm-up adds come after these eight.
        let segments = places[..8].iter().map(|&(at, _)| {
            let (mut bits, mut text) = ((at - std::mem::replace(&mut last, at)) << 1, Vec::new());
            while bits > 31 {
                text.push(digit(bits & 31 | 32));
                bits >>= 5;
            }
            text.push(digit(bits));
            String::from_utf8(text).unwrap() + "AAC"
        });
        segments.collect::<Vec<_>>().join(",")
    };
    let scratch = Scratch::new();
    let map =
        scratch.file("in.map", json!({"version": 3, "mappings": mappings(MODULE)}).to_string());
    let (out, _) = warm(&scratch, MODULE, &["--from", PROFILE, "--source-map", &map]);
    assert_eq!(json_file(&format!("{out}.map"))["mappings"], mappings(&out));
}

#[test]
fn changed_code_is_not_changed_again() {
    let scratch = Scratch::new();
    let (out, _) = warm(&scratch, MODULE, &["--from", PROFILE]);
    assert!(fs::read_to_string(scratch.path("warm-up.d.mts")).unwrap().contains("warmUp(module"));
    let (script, twin) = (scratch.path("script.js"), instrumented(&scratch));
    let reason = "--warmup has changed the code of the module";
    refused(hints(["inject", &out, "--from", PROFILE]).run(), 1, reason);
    refused(hints(["inject", &out, "--set=all=eager", "--warmup", &script]).run(), 1, reason);
    refused(hints(["record", &out, "--", "node"]).run(), 1, reason);
    refused(hints(["record", &twin, "--", "node"]).run(), 1, "instrumented already");
}

#[test]
fn read_inspect_and_check_say_how_the_code_was_changed() {
    let scratch = Scratch::new();
    let (warmed, twin) = (warm(&scratch, MODULE, &["--from", PROFILE]).0, instrumented(&scratch));
    let module = |name, text: &str| scratch.file(name, wat::parse_str(text).unwrap());
    let part = module("part.wasm", r#"(module (import "__hints" "load" (func (param i32))))"#);
    let stripped = module("bare.wasm", r#"(module (func (export "__hints_warm_up_1")))"#);
    let cases = [
        (&warmed, "warmed", None),
        (&twin, "instrumented", Some("ship the module that it was made from")),
        (&part, "split", None),
        (&stripped, "warmed", Some("was stripped")),
    ];
    for (path, word, warning) in cases {
        let json =
            |command: &str| hints([command, path.as_str(), "--format=json"]).succeeds().json();
        assert_eq!(json("read")["modules"][0]["rewritten"], json!([word]));
        assert_eq!(json("inspect")["facts"]["wasm"][word], true);
        let (read, check) = (hints(["read", path]).succeeds(), hints(["check", path]).succeeds());
        assert!(read.text().contains(&format!("\n{word}: ")), "{}", read.text());
        assert!(!read.text().contains("needs --"), "{}", read.text());
        let tally = warning.map_or("no problems", |_| "0 errors, 1 warning");
        assert!(check.text().ends_with(&format!(": {tally}; {word}\n")), "{}", check.text());
        assert!(warning.is_none_or(|w| check.text().contains(w) && read.stderr.contains(w)));
    }
    assert!(hints(["check", MODULE]).succeeds().text().ends_with(": no problems\n"));
}

#[test]
fn code_that_cannot_be_changed_is_refused() {
    let scratch = Scratch::new();
    let script = scratch.path("script.js");
    let cases = [
        ("(component (core module (func)))", "this is a component"),
        ("(module (func (result i32)))", "not valid WebAssembly"),
        ("(module (func) (@custom \"linking\" \"\\02\"))", "relocatable object"),
    ];
    for (text, reason) in cases {
        let module = assemble(&scratch, text);
        refused(hints(["record", &module, "--", "node"]).run(), 1, reason);
        refused(
            hints(["inject", &module, "--set=all=eager", "--warmup", &script]).run(),
            1,
            reason,
        );
    }
    refused(
        hints(["inject", MODULE, "--set=all=lazy", "--warmup", &script]).run(),
        1,
        "nothing to warm up",
    );
    assert!(!fs::exists(script).unwrap());
}

#[test]
fn a_damaged_module_is_refused_or_gives_a_valid_one() {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(7));
    let (script, out) = (scratch.path("script.js"), scratch.path("out.wasm"));
    let (whole, mut written) = (wat::parse_file(here("features.wat")).unwrap(), 0);
    for _ in 0..60 {
        let mut bytes = whole.clone();
        bytes[rng.usize(8..whole.len())] ^= 1 << rng.u8(..3);
        let module = scratch.file("m.wasm", bytes);
        hints(["record", &module, "--", "no-such-program"]).exits(1);
        let ran = hints(["inject", "--set=all=eager", "--warmup"])
            .args([&script, &module, "-o", &out])
            .run();
        assert!(ran.code <= 1, "{}", ran.stderr);
        if ran.code == 0 {
            let mut validator =
                wasmparser::Validator::new_with_features(wasmparser::WasmFeatures::all());
            validator.validate_all(&fs::read(&out).unwrap()).unwrap();
            written += 1;
        }
    }
    assert!(written > 10);
}
