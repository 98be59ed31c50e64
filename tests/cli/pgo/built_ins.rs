//! V8 inlines some imports. A warm-up must not make it give that up, or else `inject` must warn.

use super::*;
use serde_json::json;
use std::collections::BTreeSet;
use std::process::Command;

const WARNING: &str = "by type that may hold for 8 imports, such as e._1";

fn module(scratch: &Scratch) -> String {
    scratch.file("module.wasm", wat::parse_file(here("built_ins.wat")).unwrap())
}

/// The messages in which V8 says that it inlines an import. Its threads write into each other's
/// lines, so a message is known by its brackets.
fn inlined(version: u32, args: &[&str]) -> BTreeSet<String> {
    let mut node = Command::new(node(version));
    node.args(["--allow-natives-syntax", "--trace-wasm-inlining", &here("built_ins.mjs")]);
    let trace = node.args(args).succeeds().text();
    let messages = trace.split('[').filter_map(|rest| Some(rest.split_once(']')?.0));
    messages
        .filter(|it| it.contains("call to") && it.contains("well-known"))
        .map(String::from)
        .collect()
}

#[test]
#[ignore = "needs Node 24 and 26"]
fn with_a_profile_v8_inlines_the_same_imports_after_a_warm_up() {
    let scratch = Scratch::new();
    let (module, loader) = (module(&scratch), scratch.path("warm-up.mjs"));
    let (profile, _) = record(&scratch, &module, &[&node(26), &here("built_ins.mjs"), "{}"]);
    let noted = profile["built_ins"].as_array().unwrap();
    assert_eq!((noted.len(), &noted[4]), (7, &json!(["e", "_5", "DataView.prototype.byteLength"])));

    // The trace has no such line for `indexOf`, and has one for the import of `wasm:js-string`.
    let plain = [24, 26].map(|version| (version, inlined(version, &[&module])));
    assert_eq!(plain[1].1.len(), 7, "{plain:?}");
    let from = ["--from", &scratch.path("run.profile"), "--optimize-hot"];
    let (warmed, ran) = warm(&scratch, &module, &from);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    for (version, expected) in plain {
        assert_eq!(inlined(version, &[&warmed, &loader]), expected);
        assert_eq!(inlined(version, &[&warmed, &loader, "late"]), expected);
    }

    // Without one, only the import that the engine itself supplies is left.
    warm(&scratch, &module, &["--set=all=eager"]);
    assert_eq!(inlined(26, &[&warmed, &loader]).len(), 1);
}

#[test]
fn without_a_profile_there_is_a_warning_if_an_import_has_such_a_type() {
    let scratch = Scratch::new();
    says(&warm(&scratch, &module(&scratch), &["--set=all=eager"]).1, WARNING);
    let others = r#"(module
        (import "wasm:js-string" "charCodeAt" (func (param externref i32) (result i32)))
        (import "wbg" "__wbg_sin_1" (func (param f64) (result f64)))
        (import "env" "sqrt" (func (param i32) (result i32))) (func))"#;
    let (_, ran) = warm(&scratch, &assemble(&scratch, others), &["--set=all=eager"]);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
}
