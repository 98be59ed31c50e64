//! `check` and today's engines agree on each proposal that wasmparser knows.

use crate::support::{Run, Scratch, hints, tool};
use serde_json::{Value, json};
use std::process::Command;
use wasmparser::{Validator, WasmFeatures};

const NODES: [&str; 3] = ["Node 22", "Node 24", "Node 26"];
const CHROMIUM: &str = "Chromium 156";
const FIREFOX: &str = "Firefox 153";
const WASMTIME: &str = "Wasmtime 48";
const ALL: &[&str] = &[NODES[0], NODES[1], NODES[2], CHROMIUM, FIREFOX];
const NEWEST_V8: &[&str] = &[NODES[2], CHROMIUM];

/// A proposal, the inside of a module that needs it, and the JavaScript engines that refuse that.
#[rustfmt::skip]
const MODULES: &[(&str, &str, &[&str])] = &[
    ("mutable-global", r#"(global (export "g") (mut i32) i32.const 0)"#, &[]),
    ("saturating-float-to-int", "(func f32.const 0 i32.trunc_sat_f32_s drop)", &[]),
    ("sign-extension", "(func i32.const 0 i32.extend8_s drop)", &[]),
    ("reference-types", "(table 1 externref)", &[]),
    ("call-indirect-overlong", "(table 1 funcref) (table 1 funcref) (func i32.const 0 call_indirect 1)", &[]),
    ("multi-value", "(func (result i32 i32) i32.const 0 i32.const 0)", &[]),
    ("bulk-memory", r#"(memory 1) (data "") (func data.drop 0)"#, &[]),
    ("bulk-memory-opt", "(memory 1) (func i32.const 0 i32.const 0 i32.const 0 memory.fill)", &[]),
    ("simd", "(func v128.const i64x2 0 0 drop)", &[]),
    ("relaxed-simd", "(func v128.const i64x2 0 0 i32x4.relaxed_trunc_f32x4_s drop)", &[]),
    ("threads", "(memory 1 1 shared) (func i32.const 0 i32.atomic.load drop)", &[]),
    ("tail-call", "(func return_call 0)", &[]),
    ("floats", "(func f32.const 0 drop)", &[]),
    ("multi-memory", "(memory 1) (memory 1)", &[]),
    ("extended-const", "(global i32 i32.const 1 i32.const 2 i32.add)", &[]),
    ("function-references", "(type (func)) (func (param (ref 0)) local.get 0 call_ref 0)", &[]),
    ("gc", "(type (struct)) (func struct.new 0 drop)", &[]),
    ("gc-types", "(func (param anyref))", &[]),
    ("exceptions", "(tag) (func (param exnref) try_table throw 0 end)", &[]),
    ("legacy-exceptions", "(tag) (func try throw 0 catch_all end)", &[]),
    ("legacy-exceptions", "(tag) (func try throw 0 catch_all end try_table end)", NEWEST_V8),
    ("legacy-exceptions", "(tag) (func (param exnref) try throw 0 catch_all end)", &[]),
    ("legacy-exceptions", "(tag) (func (local exnref) try throw 0 catch_all end)", NEWEST_V8),
    ("legacy-exceptions", "(func try catch_all end ref.null exn drop)", NEWEST_V8),
    ("legacy-exceptions", "(func (param exnref) try catch_all end local.get 0 throw_ref)", NEWEST_V8),
    ("memory64", "(memory i64 1) (func i64.const 0 i32.load drop)", &[]),
    ("memory64", r#"(import "m" "t" (table i64 1 funcref))"#, &[NODES[0]]),
    ("memory64", "(table i64 1 funcref)", &[NODES[0]]),
    ("wide-arithmetic", "(func i64.const 0 i64.const 0 i64.mul_wide_u drop drop)", ALL),
    ("compact-imports", r#"(import "m" (item "a" (func)) (item "b" (func)))"#, ALL),
    ("compact-imports", r#"(import "m" (item "a") (item "b") (func))"#, ALL),
    ("custom-page-sizes", "(memory 1 (pagesize 1))", ALL),
    ("custom-descriptors", "(type (struct)) (func (param (ref (exact 0))))", ALL),
    ("custom-descriptors", "(rec (type (descriptor 1) (struct)) (type (describes 0) (struct)))", ALL),
    ("memory-control", "(memory 1) (func i32.const 0 i32.const 0 memory.discard)", ALL),
    ("stack-switching", "(type (func)) (type (cont 0))", ALL),
    ("acquire-release-atomics", "(func pause)", ALL),
    ("acquire-release-atomics", "(memory 1 1 shared) (func i32.const 0 i32.atomic.load acqrel drop)", ALL),
    ("multibyte-array-access", "(type (array i8)) (func (param (ref 0)) local.get 0 i32.const 0 i32.load (type 0) drop)", ALL),
    ("shared-everything-threads", "(global (shared i32) i32.const 0)", ALL),
];

/// The same for a component, and whether Wasmtime refuses it.
#[rustfmt::skip]
const COMPONENTS: &[(&str, &str, bool)] = &[
    ("component-model", "(core module)", false),
    ("cm-async", "(type (future))", false),
    ("cm-values", r#"(import "v" (value $v u8)) (export "w" (value $v))"#, true),
    ("cm-nested-names", r#"(import "a:b:c/d" (instance))"#, true),
    ("cm-async-stackful", r#"(core module $m (func (export "f"))) (core instance $i (instantiate $m))
        (func async (canon lift (core func $i "f") async))"#, true),
    ("cm-more-async-builtins", "(core func (canon subtask.cancel async))", true),
    ("cm-threading", "(core func (canon thread.index))", true),
    ("cm-error-context", "(type (list error-context))", true),
    ("cm-fixed-length-lists", "(type (list u8 4))", true),
    ("cm-gc", r#"(import "f" (func $f)) (core type $t (func)) (core func (canon lower (func $f) gc (core-type $t)))"#, true),
    ("cm-map", "(type (map u8 u8))", true),
    ("cm64", "(type (resource (rep i64)))", true),
    ("cm-implements", r#"(import "x" (implements "a:b/c") (instance))"#, true),
    ("cm-canon-names", r#"(import "a:b/c@1" (version-suffix ".2.3") (instance))"#, true),
    ("cm-forward", "(type $s (stream u8)) (core func (canon stream.forward $s))", true),
    ("cm-accessors", r#"(import "[get]x" (func (result u8)))"#, true),
];

fn module(inside: &str) -> Vec<u8> {
    wat::parse_str(format!("(module {inside})")).unwrap()
}

fn component(inside: &str) -> Vec<u8> {
    wat::parse_str(format!("(component {inside})")).unwrap()
}

/// The exit status of `check`, and its messages.
fn check(file: &[u8]) -> (i32, Vec<String>) {
    let ran = hints(["check", "-", "--format=json"]).feed(file);
    let problems = ran.json()["problems"].as_array().unwrap().clone();
    assert!(problems.iter().all(|it| it["offset"].as_u64() < Some(file.len() as u64)));
    (ran.code, problems.iter().map(|it| it["message"].as_str().unwrap().into()).collect())
}

#[track_caller]
fn assert_finds(file: &[u8], proposal: &str, refusers: &[&str], is_error: bool) {
    let (code, messages) = check(file);
    assert_eq!(messages.len(), usize::from(!refusers.is_empty()), "{proposal}: {messages:?}");
    for message in &messages {
        let named = ALL.iter().chain([&WASMTIME]).filter(|it| message.contains(**it));
        assert!(message.contains(&format!(" {proposal},")) && named.eq(refusers), "{message}");
    }
    assert_eq!(code, i32::from(is_error), "{proposal}");
}

#[test]
fn each_proposal_has_a_sample_that_needs_it() {
    let modules = MODULES.iter().map(|(name, inside, _)| (*name, module(inside)));
    let components = COMPONENTS.iter().map(|(name, inside, _)| (*name, component(inside)));
    let mut untried = WasmFeatures::all();
    for (name, file) in modules.chain(components) {
        let feature = WasmFeatures::from_name(&name.to_uppercase().replace('-', "_")).unwrap();
        let flaw = |features| Validator::new_with_features(features).validate_all(&file).err();
        assert_eq!(flaw(WasmFeatures::all()).map(|it| it.to_string()), None, "{name}");
        assert!(flaw(WasmFeatures::all() - feature).is_some(), "{name}");
        untried -= feature;
    }
    assert_eq!(untried, WasmFeatures::empty());
}

/// What `inspect` says that a file uses.
fn features(path: &str, file: &[u8]) -> Vec<String> {
    let report = hints(["inspect", path, "--format=json"]).feed(file).json();
    let names = report["facts"]["wasm"]["features"].as_str().unwrap_or_else(|| panic!("{report}"));
    names.split(',').filter(|name| *name != "none").map(String::from).collect()
}

#[test]
fn inspect_names_the_features_that_each_sample_needs() {
    let modules = MODULES.iter().map(|(name, inside, _)| (*name, module(inside)));
    let components = COMPONENTS.iter().map(|(name, inside, _)| (*name, component(inside)));
    let feature = |name: &str| WasmFeatures::from_name(&name.to_uppercase().replace('-', "_"));
    for (name, file) in modules.chain(components) {
        let found = features("-", &file);
        let all = found.iter().fold(WasmFeatures::MVP, |all, it| all | feature(it).unwrap());
        let takes = |it| Validator::new_with_features(it).validate_all(&file).is_ok();
        assert!(all.contains(feature(name).unwrap()) && takes(all), "{name}: {found:?}");
        assert!(found.iter().all(|it| !takes(all - feature(it).unwrap())), "{name}: {found:?}");
    }
}

#[test]
fn a_folder_needs_what_its_modules_do_and_an_invalid_one_says_so() {
    let scratch = Scratch::new();
    scratch.file("a.wasm", module("(func return_call 0)"));
    scratch.file("b.wasm", module(""));
    scratch.file("c.wasm", module("(func (param v128))"));
    assert_eq!(features(scratch.root(), &[]), ["simd", "tail-call"]);
    let report = hints(["inspect", "-", "--format=json"]).feed(&module("(func drop)")).json();
    assert_eq!(report["facts"]["wasm"]["features"], Value::Null);
    assert!(report["problems"][0]["message"].as_str().unwrap().contains("features are unknown"));
}

/// Binaryen has a validator of its own, and so is a second opinion.
#[test]
#[ignore = "needs Binaryen and the real packages"]
fn binaryen_takes_real_modules_with_their_features_and_not_with_fewer() {
    let paths = ["sql.js/dist/sql-wasm", "@electric-sql/pglite/dist/initdb"];
    for path in paths.map(|path| tool(&format!("workloads/node_modules/{path}.wasm"))) {
        let flag = |name: &String| match &**name {
            "mutable-global" => "--enable-mutable-globals".into(),
            "saturating-float-to-int" => "--enable-nontrapping-float-to-int".into(),
            "sign-extension" => "--enable-sign-ext".into(),
            name => format!("--enable-{name}"),
        };
        let flags = Vec::from_iter(features(&path, &[]).iter().map(flag));
        let takes = |without: Option<&String>| {
            let mut command = Command::new(tool("wabt/bin/wasm-opt"));
            command.args([&path, "--mvp-features"]);
            command.args(flags.iter().filter(|flag| Some(*flag) != without));
            command.output().unwrap().status.success()
        };
        assert!(!flags.is_empty() && takes(None), "{path}: {flags:?}");
        assert_eq!(flags.iter().find(|flag| takes(Some(flag))), None, "{path}");
    }
}

#[test]
fn check_names_the_proposal_and_the_engines_that_refuse_it() {
    for (name, inside, refusers) in MODULES {
        let is_error = refusers.contains(&NODES[2]) && refusers.contains(&CHROMIUM);
        assert_finds(&module(inside), name, refusers, is_error);
    }
    for (name, inside, is_refused) in COMPONENTS {
        assert_finds(
            &component(inside),
            name,
            &[WASMTIME][..usize::from(*is_refused)],
            *is_refused,
        );
    }
}

/// Chromium refuses this in some runs and takes it in others, so the engines are not asked.
#[test]
fn two_functions_may_not_mix_the_kinds_of_exceptions_either() {
    let mixed = module("(func try catch_all end) (func try_table end)");
    assert_finds(&mixed, "legacy-exceptions", NEWEST_V8, true);
}

#[test]
fn a_module_in_a_component_is_judged_by_wasmtime_too() {
    let inside = |text| component(&format!("(core module {text})"));
    assert_finds(&inside("(func try catch_all end)"), "legacy-exceptions", &[WASMTIME], false);
    assert_finds(
        &inside("(memory 1 (pagesize 1))"),
        "custom-page-sizes",
        &[ALL, &[WASMTIME]].concat(),
        true,
    );
}

#[test]
fn each_of_several_proposals_is_named_and_hides_no_flaw() {
    let several = "(table i64 1 funcref) (memory 1 1 shared) (type (func)) (type (cont 0)) (func i32.const 0 i32.atomic.load acqrel drop)";
    let (code, messages) = check(&module(several));
    assert_eq!((code, messages.len()), (1, 3), "{messages:?}");
    let (code, messages) = check(&module(&format!("{several} (func (result i32))")));
    assert!(code == 1 && messages[0].contains("type mismatch"), "{messages:?}");
}

/// A script that gives the list of the samples that its engine refuses.
fn refusals() -> String {
    let samples = MODULES.iter().map(|(_, inside, _)| json!([inside, module(inside)]));
    let refuses = "([, bytes]) => !WebAssembly.validate(new Uint8Array(bytes))";
    format!("{}.filter({refuses}).map(([inside]) => inside)", Value::from_iter(samples))
}

#[track_caller]
fn assert_refuses(engine: &str, list: &str) {
    let expected = MODULES.iter().filter(|it| it.2.contains(&engine)).map(|it| it.1);
    let mut found = serde_json::Deserializer::from_str(list).into_iter::<Vec<String>>();
    assert_eq!(found.next().unwrap().unwrap(), Vec::from_iter(expected), "{engine}");
}

#[test]
#[ignore = "needs Node 22, 24 and 26"]
fn node_refuses_what_is_listed() {
    for engine in NODES {
        let node = tool(&format!("{}/bin/node", engine.to_lowercase().replace(' ', "")));
        let script = format!("JSON.stringify({})", refusals());
        assert_refuses(engine, &Command::new(node).args(["-p", &script]).succeeds().text());
    }
}

/// An error of the page ends the command with its message.
fn browser_refuses_what_is_listed(engine: &str, program: &str) {
    let scratch = Scratch::new();
    let page =
        format!("<script>throw new Error('refused ' + JSON.stringify({}))</script>", refusals());
    scratch.file("site/index.html", page);
    let flags = ["--until=false", "--browser", program, "-o", &scratch.path("profile")];
    let said = hints(["record", &scratch.path("site")]).args(flags).exits(1).stderr;
    assert_refuses(engine, said.split_once("refused ").unwrap_or_else(|| panic!("{said}")).1);
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_refuses_what_is_listed() {
    browser_refuses_what_is_listed(CHROMIUM, "chromium");
}

#[test]
#[ignore = "needs Firefox"]
fn long_firefox_refuses_what_is_listed() {
    browser_refuses_what_is_listed(FIREFOX, "firefox-esr");
}

/// This Wasmtime is built without async, which its own program has on.
#[test]
fn wasmtime_refuses_what_is_listed() {
    let engine = wasmtime::Engine::default();
    let refuses =
        |inside: &str| wasmtime::component::Component::new(&engine, component(inside)).is_err();
    for (name, inside, is_refused) in COMPONENTS.iter().filter(|it| it.0 != "cm-async") {
        assert_eq!(refuses(inside), *is_refused, "{name}");
    }
}
