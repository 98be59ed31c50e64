//! `hints disasm` on Wasm modules and components.

use crate::hints_fixtures::{demo, done, inject, pipe, read, refused, strip};
use crate::support::{Run, Scratch, hints, snapshot, testdata, tool};
use serde_json::json;
use std::process::Command;

const FILTER: &str = "testdata/pgo/filter.wasm";
const PROFILE: &str = "testdata/pgo/filter.profile";

fn disasm(module: &[u8], args: &[&str]) -> String {
    done("disasm", module, args).text()
}

fn titles(listing: &str) -> Vec<&str> {
    listing.lines().filter(|line| line.starts_with(char::is_alphabetic)).collect()
}

/// The function, the offset and the rest of the line of each instruction.
fn instructions(listing: &str) -> Vec<(u32, u32, &str)> {
    let (mut function, mut all) = (0, Vec::new());
    for (first, rest) in listing.lines().filter_map(|line| line.trim_start().split_once(' ')) {
        match first.parse() {
            Ok(offset) => all.push((function, offset, rest.trim_start())),
            _ if first == "function" => function = rest.split(' ').next().unwrap().parse().unwrap(),
            _ => {}
        }
    }
    all
}

#[test]
fn hints_and_counts_stand_beside_their_instructions() {
    snapshot("disasm/demo.txt", &disasm(&demo(), &[]));
    let graph = disasm(&demo(), &["--method=apply_filter", "--format=dot", "--stack"]);
    snapshot("disasm/apply_filter.dot", &graph);
    let listing = hints(["disasm", FILTER, "--profile", PROFILE]).succeeds().text();
    snapshot("disasm/filter.txt", &listing);
    refused(pipe("disasm", &demo(), &["--profile", PROFILE]), 1, "profile");
    hints(["disasm", "testdata/jvm/shop.jar", "--profile", PROFILE]).exits(1);
}

#[test]
fn an_offset_that_is_copied_into_the_json_makes_a_valid_hint() {
    let (scratch, module) = (Scratch::new(), strip(&testdata("pgo/filter.wasm")));
    let listing = disasm(&module, &[]);
    let mut branches = instructions(&listing);
    branches.retain(|it| it.2.starts_with("if") || it.2.starts_with("br_if"));
    assert!(branches.len() >= 2, "{listing}");
    for (function, offset, text) in branches {
        let mut saved = read(&module);
        let hint = json!({"function": function, "branches": [{"offset": offset, "likely": true}]});
        saved["modules"][0]["hints"] = json!([hint]);
        let hinted = inject(&module, &["--from", &scratch.file("hints.json", saved.to_string())]);
        assert_eq!(done("check", &hinted, &["--format=json"]).json()["problems"], json!([]));
        let expected = format!("{text}  ;; hint: branch likely");
        assert!(instructions(&disasm(&hinted, &[])).contains(&(function, offset, &expected)));
        // wasmprinter reads the section by itself, and puts the hint on the line before.
        let printed = wasmprinter::print_bytes(&hinted).unwrap();
        let mut lines = printed.lines().skip_while(|line| !line.contains("(@metadata.code.branch"));
        assert_eq!(lines.nth(1).map(str::trim), Some(text));
    }
}

#[test]
fn functions_are_chosen_by_name_index_or_owner() {
    let (invert, threshold) =
        ("4 filters::invert(unsigned char)", "5 filters::threshold(unsigned char)");
    for (args, expected) in [
        (&["--method=read_header"][..], &["2 image::png::read_header"][..]),
        (&["--method=3"], &["3 apply_filter"]),
        (&["--method=4-5"], &[invert, threshold]),
        (&["--type=filters"], &[invert, threshold]),
        (&["--type=filters", "--method=inv*"], &[invert]),
    ] {
        let expected = Vec::from_iter(expected.iter().map(|it| format!("function {it}")));
        assert_eq!(titles(&disasm(&demo(), args)), expected, "{args:?}");
    }
    for absent in ["--method=0", "--method=absent", "--type=absent"] {
        refused(pipe("disasm", &demo(), &[absent]), 1, "nothing matches");
    }
}

#[test]
fn modules_are_found_in_components_and_folders() {
    let text = "(component (core module (func $a)) (core module (func $b) (func $a nop)))";
    let listing = disasm(&wat::parse_str(text).unwrap(), &["--method=a", "--stack"]);
    assert_eq!(titles(&listing), ["module 0, function 0 a", "module 1, function 1 a"]);
    assert!(listing.contains("  (type 0)\n      1  [0] end\n"), "{listing}");
    let scratch = Scratch::new();
    scratch.file("app.wasm", demo());
    let listing = hints(["disasm", scratch.root(), "--method=main"]).succeeds().text();
    assert_eq!(titles(&listing), ["function 1 main"]);
    assert!(hints(["disasm", scratch.root()]).exits(1).stderr.contains("needs --method"));
}

#[test]
fn symbols_name_the_functions_and_stay_text() {
    let (scratch, module) =
        (Scratch::new(), wat::parse_str("(module (func call 1) (func))").unwrap());
    let map = scratch.file("app.symbols", "0:_ZN1a1bEv\n1:x\\0a\\1b[2J\"\n");
    let listing = disasm(&module, &["--symbols", &map, "--method=a::b"]);
    assert_eq!(titles(&listing), ["function 0 a::b()"]);
    assert_eq!(instructions(&listing)[0].2, r#"call 1  ;; x\n\u{1b}[2J""#);
    let graph = disasm(&module, &["--symbols", &map, "--method=1", "--format=dot"]);
    assert!(graph.starts_with(r#"digraph "function 1 x\\n\\u{1b}[2J\"" {"#), "{graph}");
}

#[test]
fn a_graph_follows_arms_tables_and_handlers() {
    for (code, expected) in [
        ("i32.const 0 if nop else nop end", "1-5 1-7 5-8 7-8"),
        ("block loop i32.const 0 br_table 0 1 end end", "1-3 3-3 3-12 11-12"),
        ("try nop catch_all nop end", "1-3 1-5 3-6 5-6"),
        ("block try_table (catch_all 0) unreachable end end", "1-8 1-10 9-10"),
    ] {
        let module = wat::parse_str(format!("(module (func {code}))")).unwrap();
        let graph = disasm(&module, &["--format=dot"]);
        let edges = graph.lines().filter_map(|line| line.strip_prefix("  b")?.split_once(" -> b"));
        let edges =
            edges.map(|(from, to)| format!("{from}-{}", to.split([' ', ';']).next().unwrap()));
        assert_eq!(Vec::from_iter(edges).join(" "), expected, "{graph}");
    }
}

#[test]
fn a_malformed_function_costs_no_other() {
    let mut module = wat::parse_str("(module (func nop) (func nop))").unwrap();
    let at = module.len() - 2;
    module[at] = 0xff;
    assert_eq!(titles(&disasm(&module, &["--method=0"])), ["function 0"]);
    let ran = pipe("disasm", &module, &[]);
    assert_eq!((ran.code, titles(&ran.text())), (1, vec!["function 0"]));
    assert!(ran.stderr.contains("function 1") && ran.stderr.contains(&format!("{at:#x}")));
}

#[test]
#[ignore = "needs wabt and the real packages"]
fn the_offsets_are_those_of_wasm_objdump() {
    let paths = ["sql.js/dist/sql-wasm", "@electric-sql/pglite/dist/initdb"];
    for path in paths.map(|path| tool(&format!("workloads/node_modules/{path}.wasm"))) {
        let dump =
            Command::new(tool("wabt/bin/wasm-objdump")).args(["-d", &path]).succeeds().text();
        let (mut function, mut start, mut expected) = (0, 0, Vec::new());
        let hex = |digits: &str| u32::from_str_radix(digits.trim(), 16).unwrap();
        for line in dump.lines() {
            if let Some((place, rest)) = line.split_once(": ").filter(|_| line.starts_with(' ')) {
                let word = rest.split_once('|').unwrap().1.split_whitespace().next();
                let word = word.filter(|word| !word.starts_with("local["));
                expected.extend(word.map(|word| (function, hex(place) - start, word)));
            } else if let Some((place, rest)) = line.split_once(" func[") {
                (function, start) = (rest.split_once(']').unwrap().0.parse().unwrap(), hex(place));
            }
        }
        let listing = hints(["disasm", &path]).succeeds().text();
        let found = instructions(&listing);
        assert!(found.len() == expected.len() && found.len() > 50_000, "{}", found.len());
        for ((function, offset, text), expected) in found.into_iter().zip(expected) {
            assert_eq!((function, offset, text.split(' ').next().unwrap()), expected);
        }
    }
}
