//! Other people's tools, and sections that are written out byte by byte, as a second opinion on the sections.

use crate::hints_fixtures::*;
use crate::support::{Run, Scratch, hints, testdata, tool};
use serde_json::{Value, json};
use std::process::Command;

fn run(name: &str, args: &[&str]) -> String {
    Command::new(tool(&format!("wabt/bin/{name}"))).args(args).succeeds().text()
}

/// The hints of one section as the samples record them: a flat list, each with its function.
fn flatten(module: &Value, section: &str) -> Vec<Value> {
    let entries = module["hints"].as_array().unwrap().iter();
    let pick = |entry: &Value, keys: &[&str]| -> Value {
        ["function"].iter().chain(keys).map(|key| (*key, entry[key].clone())).collect()
    };
    let list = match section {
        LEGACY => {
            let keys = ["byte", "strategy", "baseline_tier", "top_tier"];
            return entries.filter(|e| e["byte"] != 0).map(|e| pick(e, &keys)).collect();
        }
        PRIORITY => {
            let keys = ["compilation_priority", "optimization_priority"];
            return entries.filter(|e| !e[keys[0]].is_null()).map(|e| pick(e, &keys)).collect();
        }
        FREQUENCY => "frequencies",
        TARGETS => "call_targets",
        _ => "branches",
    };
    let mut flat = Vec::new();
    for entry in entries {
        for mut hint in entry[list].as_array().cloned().unwrap_or_default() {
            hint["function"] = entry["function"].clone();
            flat.push(hint);
        }
    }
    flat
}

#[test]
fn the_samples_read_as_recorded() {
    let expected = testdata("sections/expected.json");
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    assert!(expected.as_object().unwrap().len() >= 8);
    for (file, sample) in expected.as_object().unwrap() {
        let module = &read(&testdata(&format!("sections/{file}")))["modules"][0];
        let (sections, recorded) = (module["sections"].as_array().unwrap(), &sample["sections"]);
        assert_eq!(sections.len(), recorded.as_object().unwrap().len(), "{file}");
        for section in sections {
            let name = section["name"].as_str().unwrap();
            assert_eq!(section["layout"], recorded[name]["layout"], "{file}");
            let list = recorded[name].get("hints").unwrap_or(&recorded[name]).as_array().unwrap();
            let hinted: Vec<_> = list.iter().filter(|hint| hint["byte"] != 0).cloned().collect();
            assert_eq!(flatten(module, name), hinted, "{file}");
        }
    }
}

#[test]
#[ignore = "needs wabt"]
fn wabt_decodes_the_proposal_dialect() {
    let scratch = Scratch::new();
    let rule = "--set=parse_xml=compilation_priority=7,optimization_priority=9";
    let path = scratch.file("m.wasm", inject(&plain(), &[rule, "--for=proposal"]));
    let dump = run("wasm-objdump", &["-x", "-j", PRIORITY, &path]);
    assert!(
        dump.contains("func[3]") && dump.contains("meta[0]") && dump.contains("0709"),
        "{dump}"
    );
}

#[test]
#[ignore = "needs Binaryen"]
fn what_wasm_opt_leaves_behind_is_found() {
    let scratch = Scratch::new();
    let path = scratch.file("m.wasm", inject(&plain(), &["--set", "all=eager"]));
    run("wasm-opt", &["-O", &path, "-o", &path]);
    let errors = hints(["read", &path]).exits(1).stderr;
    for name in [LEGACY, PRIORITY] {
        assert!(errors.contains(&format!("{name} comes after the code")), "{errors}");
    }
    hints(["inject", &path, "--set", "all=eager", "-o", &path]).succeeds();
    assert_eq!(hints(["read", &path]).succeeds().stderr, "");
}

#[test]
#[ignore = "needs Binaryen"]
fn binaryen_finds_the_same_lines_through_a_shifted_source_map() {
    let scratch = Scratch::new();
    let text = "(module (func (export \"f\") (result i32)\n;;@ a.c:10:1\n(i32.add\n\
                ;;@ a.c:20:2\n(i32.const 1)\n;;@ b.c:30:3\n(i32.const 2))))";
    let source = scratch.file("m.wat", text);
    let [old, old_map, new, new_map] = ["a", "a.map", "b", "b.map"].map(|name| scratch.path(name));
    run("wasm-as", &[&source, "-o", &old, "--source-map", &old_map]);
    hints(["inject", &old, "--set=all=eager", "-o", &new, "--source-map", &old_map]).succeeds();
    let lines = |module: &str, map: &str| -> Value {
        let text = run("wasm-dis", &[module, "--source-map", map]);
        text.lines().filter_map(|line| line.trim().strip_prefix(";;@ ")).collect()
    };
    let expected = json!(["a.c:10:1", "a.c:20:2", "b.c:30:3"]);
    assert_eq!(lines(&new, &new_map), expected);
    assert_ne!(lines(&new, &old_map), expected);
}
