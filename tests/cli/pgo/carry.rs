//! Profiles and saved hints on a later build.

use super::{MODULE, PROFILE, PROGRAM, node, record};
use crate::support::{Ran, Run, Scratch, hints, tool};
use serde_json::{Value, json};
use std::process::Command;

const PARSE: &str = "(func $parse (param i32) (result i32)
    (if (result i32) (i32.gt_u (call $next (local.get 0)) (i32.const 57)) (then (i32.const 1)) (else (i32.const 2))))";
const NEXT: &str = "(func $next (param i32) (result i32)
    (i32.add (i32.mul (i32.load8_u offset=3 (local.get 0)) (i32.const 31)) (i32.load offset=8 (local.get 0))))";
const REPORT: &str = "(func $report (param i32) (i32.store offset=12 (local.get 0) (i32.rotl (i32.const 5) (i32.const 77))))";

/// The offset of the `if` in `parse`, while the index of `next` has one byte: the locals, and then four instructions.
const BRANCH: u32 = 1 + 2 + 2 + 2 + 1;

fn build(scratch: &Scratch, name: &str, functions: &[&str], named: bool) -> String {
    let mut bytes = wat::parse_str(format!("(module (memory 1) {})", functions.concat())).unwrap();
    if !named {
        let at = bytes.windows(5).position(|it| it == b"\x04name").unwrap();
        bytes[at + 1] = b'N';
    }
    scratch.file(name, bytes)
}

/// 200 functions come first, so `next` is 200, `report` 201 and `parse` 202, whose `if` moves by a byte.
fn later(scratch: &Scratch, parse: &str, named: bool) -> String {
    build(scratch, "new.wasm", &[&"(func)".repeat(200), NEXT, REPORT, parse], named)
}

/// What `record` would have written, had `parse` and `next` run.
fn profile_of(scratch: &Scratch, module: &str) -> String {
    let listed = hints(["read", module, "--format=json"]).succeeds().json();
    let code = json!({"sha256": listed["modules"][0]["code_sha256"], "imported_functions": 0, "functions": 3});
    let called = json!([{"function": 0, "calls": 500, "instructions": 4000, "branches": [[BRANCH, 0, 500]]},
        {"function": 1, "calls": 500, "instructions": 3500}]);
    let counts = json!({"format": "hints-profile", "version": 1, "code": code, "instances": 1, "called": called});
    let counts = scratch.file("counts.profile", counts.to_string());
    scratch.file(
        "old.profile",
        hints(["read", &counts, "--with", module, "--format=json"]).succeeds().text(),
    )
}

/// Each hinted function, with the offsets of its branch hints.
fn injected(scratch: &Scratch, module: &str, args: &[&str]) -> (Vec<(u64, Vec<u64>)>, Ran) {
    let out = scratch.path("out.wasm");
    let ran = hints(["inject", module, "-o", &out]).args(args).succeeds();
    hints(["check", &out]).succeeds();
    let listed = hints(["read", &out, "--format=json"]).succeeds().json();
    let entry = |it: &Value| {
        let branches = it["branches"].as_array().into_iter().flatten();
        (
            it["function"].as_u64().unwrap(),
            branches.map(|it| it["offset"].as_u64().unwrap()).collect(),
        )
    };
    (listed["modules"][0]["hints"].as_array().unwrap().iter().map(entry).collect(), ran)
}

fn saved(scratch: &Scratch, module: &str, args: &[&str]) -> String {
    injected(scratch, module, args);
    scratch.file(
        "saved.json",
        hints(["read", &scratch.path("out.wasm"), "--format=json"]).succeeds().text(),
    )
}

#[test]
fn a_profile_and_saved_hints_follow_their_functions_with_names_or_without() {
    for (old_named, new_named) in [(true, true), (true, false), (false, true), (false, false)] {
        let scratch = Scratch::new();
        let old = build(&scratch, "old.wasm", &[PARSE, NEXT, REPORT], old_named);
        let profile = profile_of(&scratch, &old);
        for file in [saved(&scratch, &old, &["--from", &profile]), profile] {
            let (found, ran) =
                injected(&scratch, &later(&scratch, PARSE, new_named), &["--from", &file]);
            assert_eq!(found, [(200, vec![]), (202, vec![u64::from(BRANCH) + 1])]);
            assert!(
                ran.stderr
                    .contains("found 100% of its code: 2 of 2 functions, 2 of them unchanged"),
                "{}",
                ran.stderr
            );

            // The branch is where it was, and means the opposite.
            let changed = later(&scratch, &PARSE.replace("gt_u", "le_u"), new_named);
            let (found, ran) = injected(&scratch, &changed, &["--from", &file]);
            assert_eq!(found, [(200, vec![]), (202, vec![])]);
            assert!(ran.stderr.contains("1 of them unchanged"), "{}", ran.stderr);
        }
    }
}

#[test]
fn a_branch_on_another_callee_global_or_address_is_another_branch() {
    let others = "(global $a (mut i32) (i32.const 0)) (global $b (mut i32) (i32.const 0))
        (func $a (result i32) (i32.const 0)) (func $b (result i32) (i32.const 1))";
    let conditions = [
        ["(call $a)", "(call $b)"],
        ["(global.get $a)", "(global.get $b)"],
        ["(i32.load (i32.const 2000))", "(i32.load (i32.const 3000))"],
    ];
    for ([a, b], named) in conditions.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let step = |first, second| {
            format!(
                r#"(func $step (@metadata.code.branch_hint "\00") (if {first} (then nop)) (if {second} (then nop)))"#
            )
        };
        let scratch = Scratch::new();
        let old = build(&scratch, "old.wasm", &[&step(a, b), others], named);
        let saved = saved(&scratch, &old, &["--set", "0=eager"]);
        for (step, is_same) in [(step(a, b), true), (step(b, a), false)] {
            let plain = step.replace(r#"(@metadata.code.branch_hint "\00")"#, "");
            let (found, ran) = injected(
                &scratch,
                &build(&scratch, "new.wasm", &[others, &plain], named),
                &["--from", &saved],
            );
            assert_eq!((found[0].0, found[0].1.len()), (2, usize::from(is_same)), "{step}");
            assert_eq!(ran.stderr.contains("left out 1 of its hints on instructions"), !is_same);
        }
    }
}

#[test]
fn the_same_code_with_its_imports_swapped_is_another_build() {
    let scratch = Scratch::new();
    let module = |name: &str, imports: [&str; 2], hint: &str| {
        let imports =
            imports.map(|it| format!("(import \"env\" \"{it}\" (func (result i32)))")).concat();
        let text = format!("(module {imports} (func $step call 0 {hint} if end call 1 if end))");
        scratch.file(name, wat::parse_str(text).unwrap())
    };
    let old = module("old.wasm", ["is_error", "is_valid"], r#"(@metadata.code.branch_hint "\00")"#);
    let saved = saved(&scratch, &old, &["--set", "step=eager"]);
    for (imports, branches) in
        [(["is_error", "is_valid"], vec![3]), (["is_valid", "is_error"], vec![])]
    {
        assert_eq!(
            injected(&scratch, &module("new.wasm", imports, ""), &["--from", &saved]).0,
            [(2, branches)]
        );
    }
}

#[test]
fn a_saved_hint_never_goes_to_a_function_of_another_name() {
    let scratch = Scratch::new();
    let saved = saved(
        &scratch,
        &build(&scratch, "old.wasm", &[PARSE, NEXT, REPORT], true),
        &["--set", "all=eager"],
    );
    let renamed = later(&scratch, &PARSE.replace("$parse", "$shut_down"), true);
    assert_eq!(injected(&scratch, &renamed, &["--from", &saved]).0, [(200, vec![]), (201, vec![])]);
}

#[test]
fn read_and_size_take_the_profile_of_an_earlier_build_and_say_so() {
    let scratch = Scratch::new();
    let profile = profile_of(&scratch, &build(&scratch, "old.wasm", &[PARSE, NEXT, REPORT], false));
    let new = later(&scratch, PARSE, true);
    let read = hints(["read", &profile, "--with", &new, "--format=json"]).succeeds().json();
    assert_eq!(
        read["found"],
        json!({"functions": 2, "of": 2, "unchanged": 2, "guessed": 0, "share": 1.0})
    );
    assert_eq!(
        (&read["called"][0]["function"], &read["called"][0]["name"]),
        (&json!(202), &json!("parse"))
    );
    let size = hints(["size", &new, "--profile", &profile, "--filter", "parse"]).succeeds();
    assert!(
        size.text().contains("18 B      18 B") && size.stderr.contains("found 100%"),
        "{}{}",
        size.text(),
        size.stderr
    );
}

#[test]
fn another_program_is_refused_and_so_is_another_build_by_a_profile_with_only_counts() {
    let scratch = Scratch::new();
    let old = build(&scratch, "old.wasm", &[PARSE, NEXT, REPORT], false);
    let profile = profile_of(&scratch, &old);
    let saved = saved(&scratch, &old, &["--from", &profile]);
    for args in [
        ["inject", MODULE, "--from", &profile],
        ["inject", MODULE, "--from", &saved],
        ["read", &profile, "--with", MODULE],
        ["size", MODULE, "--profile", &profile],
    ] {
        let ran = hints(args).exits(1);
        assert!(
            ran.stderr.contains("found 0% of its code") && ran.stderr.contains("% must be found"),
            "{}",
            ran.stderr
        );
    }
    let ran = hints([
        "inject",
        &later(&scratch, PARSE, false),
        "--from",
        &scratch.path("counts.profile"),
    ])
    .exits(1);
    assert!(ran.stderr.contains("the profile is stale"), "{}", ran.stderr);
}

#[test]
fn hints_that_are_written_by_hand_select_by_name() {
    let scratch = Scratch::new();
    let file = |hints: Value| {
        scratch.file("hand.json", json!({"schema": 1, "modules": [{"hints": hints}]}).to_string())
    };
    let (new, branches) =
        (later(&scratch, PARSE, true), json!([{"offset": BRANCH + 1, "likely": true}]));
    let by_name =
        file(json!([{"name": "*r*", "hint": "eager"}, {"name": "parse", "branches": branches}]));
    assert_eq!(
        injected(&scratch, &new, &["--from", &by_name]).0,
        [(201, vec![]), (202, vec![u64::from(BRANCH) + 1])]
    );
    let moved = file(json!([{"function": 1, "name": "next", "hint": "eager"}]));
    assert_eq!(injected(&scratch, &new, &["--from", &moved]).0, [(200, vec![])]);
    for (entry, complaint) in [
        (json!({"name": "*r*", "branches": branches}), "matches 2 functions"),
        (json!({"name": "prase", "hint": "eager"}), "did you mean `parse`"),
        (json!({"function": 200, "name": "gone", "hint": "eager"}), "as `gone`, not `next`"),
        (
            json!({"function": 0, "name": "parse", "branches": branches}),
            "give that entry only a `name`",
        ),
        (json!({"hint": "eager"}), "needs a `function` or a `name`"),
    ] {
        let ran = hints(["inject", &new, "--from", &file(json!([entry]))]).exits(1);
        assert!(ran.stderr.contains(complaint), "{}", ran.stderr);
    }
}

#[test]
fn symbols_name_a_stripped_module_unless_they_are_of_another_build() {
    let scratch = Scratch::new();
    let stripped = build(&scratch, "stripped.wasm", &[PARSE, NEXT, REPORT], false);
    let unstripped = build(&scratch, "named.wasm", &[PARSE, NEXT, REPORT], true);
    for symbols in [unstripped, scratch.file("map", "0:parse\r\n1:next\r\n2:report\r\n")] {
        assert_eq!(
            injected(&scratch, &stripped, &["--symbols", &symbols, "--set", "report=eager"]).0,
            [(2, vec![])]
        );
    }
    let other = build(&scratch, "other.wasm", &[REPORT, NEXT, PARSE], true);
    let ran = hints(["inject", &stripped, "--symbols", &other, "--set", "report=eager"]).exits(1);
    assert!(ran.stderr.contains("the symbols may be stale"), "{}", ran.stderr);
}

#[test]
#[ignore = "needs Node"]
fn a_recording_carries_over_as_it_is() {
    let scratch = Scratch::new();
    record(&scratch, MODULE, &[&node(24), PROGRAM, "{}"]);
    let text = wasmprinter::print_file(MODULE).unwrap();
    let end = text.rfind(')').unwrap();
    let later =
        scratch.file("later.wasm", wat::parse_str(format!("{}(func))", &text[..end])).unwrap());
    let expected = injected(&scratch, MODULE, &["--from", PROFILE]).0;
    assert_eq!(injected(&scratch, &later, &["--from", &scratch.path("run.profile")]).0, expected);
}

#[test]
#[ignore = "needs binaryen"]
fn hints_come_through_wasm_opt() {
    let scratch = Scratch::new();
    // `next` has many callers, so wasm-opt keeps it, and puts it first. It drops `unused`.
    let many = "(func $sum (param i32) (result i32) (call $next (call $next (call $next (call $parse (local.get 0))))))";
    let exports = ["parse", "report", "sum"]
        .map(|it| format!("(export \"{it}_export\" (func ${it}))"))
        .concat();
    let next = NEXT.replace(
        "(i32.add",
        &format!(
            "{} (i32.add",
            "(i32.store (local.get 0) (i32.load offset=4 (local.get 0)))".repeat(12)
        ),
    );
    let old = build(
        &scratch,
        "old.wasm",
        &["(func $unused)", PARSE, REPORT, many, &next, &exports],
        true,
    );
    let saved = saved(&scratch, &old, &["--set", "next=optimize", "--set", "report=eager"]);
    let (new, map) = (scratch.path("new.wasm"), scratch.path("new.symbols"));
    let mut optimize = Command::new(tool("wabt/bin/wasm-opt"));
    optimize
        .args([&old, "-O3", "--reorder-functions", &format!("--symbolmap={map}"), "-o", &new])
        .succeeds();
    let lines = std::fs::read_to_string(&map).unwrap();
    let index = |name: &str| {
        lines.lines().find_map(|it| it.strip_suffix(name)?.parse::<u64>().ok()).unwrap()
    };
    let mut expected = [(index(":next"), vec![]), (index(":report"), vec![])];
    expected.sort();
    assert_ne!(index(":next"), 4);
    assert_eq!(injected(&scratch, &new, &["--from", &saved, "--symbols", &map]).0, expected);
    // The code of both has changed, and saved hints take no guess.
    let ran = hints(["inject", &new, "--from", &saved, "-o", &scratch.path("out.wasm")]).exits(1);
    assert!(ran.stderr.contains("0 of 2 functions"), "{}", ran.stderr);
}
