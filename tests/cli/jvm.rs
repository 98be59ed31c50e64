//! Class files, against the JDK's tools and the oracle.

use crate::pack::zip;
use crate::support::{Run, Scratch, assert_sums, hints, jdk, own, snapshot, testdata};
use serde_json::{Value, json};
use std::fs;
use std::process::Command;

const JAR: &str = "testdata/jvm/shop.jar";

#[test]
fn the_commands_print_what_they_did_before() {
    snapshot("jvm/inspect.txt", &hints(["inspect", JAR]).succeeds().text());
    snapshot("jvm/inspect.json", &hints(["inspect", JAR, "--format=json"]).succeeds().text());
    snapshot("jvm/list.txt", &hints(["list", JAR]).succeeds().text());
    snapshot(
        "jvm/list.csv",
        &hints(["list", JAR, "--format=csv", "--kind=class,field"]).succeeds().text(),
    );
    snapshot("jvm/segments.txt", &hints(["size", JAR, "--format=r8"]).succeeds().text());
    assert_eq!(hints(["check", JAR]).succeeds().text(), format!("{JAR}: no problems\n"));
}

#[test]
fn sizes_sum_to_the_file() {
    let class = hints(["size", "testdata/jvm/Cart.class", "--format=json"]).succeeds().json();
    assert_eq!(class["tree"]["bytes"], testdata("jvm/Cart.class").len());
    assert_sums(&class["tree"]);
    let jar = hints(["size", JAR, "--format=json"]).succeeds().json();
    assert_eq!(jar["tree"]["stored"], testdata("jvm/shop.jar").len());
    assert_sums(&jar["tree"]);
}

#[test]
fn a_cut_class_is_invalid_with_an_offset() {
    let ran = hints(["inspect", "-", "--format=json"]).feed(&testdata("jvm/Cart.class")[..11]);
    let problem = json!({"severity": "error", "offset": 11, "message": "the constant pool: unexpected end of data"});
    assert_eq!(
        (ran.code, &ran.json()["status"], &ran.json()["problems"]),
        (1, &json!("invalid"), &json!([problem]))
    );
}

#[test]
fn what_has_broken_other_readers_is_measured() {
    // A lone surrogate, a dynamic constant, longs, doubles and an empty `lookupswitch`, beside macOS's litter.
    let rare = testdata("disasm/Rare.class");
    let jar = zip(&[("__MACOSX/._Rare.class", b"\0\x05\x16\x07\0\x02\0\0"), ("Rare.class", &rare)]);
    let report = hints(["inspect", "-", "--format=json"]).feed(&jar).json();
    assert_eq!(
        (&report["status"], &report["facts"]["jvm"]["bytes"]),
        (&json!("ok"), &json!(rare.len()))
    );
    let entries: Vec<_> =
        report["problems"].as_array().unwrap().iter().map(|p| &p["entry"]).collect();
    assert_eq!(entries, ["__MACOSX/._Rare.class"]);
}

/// Our counts and segments of `path` equal the oracle's.
fn agrees_with_the_oracle(path: &str) {
    let oracle =
        Command::new("python3").args([&own("tests/oracles/segments.py"), path]).run().json();
    let facts = &hints(["inspect", path, "--format=json"]).run().json()["facts"]["jvm"];
    for key in ["classes", "fields", "methods", "instructions", "bytes"] {
        assert_eq!(facts[key].as_u64().unwrap_or(0), oracle[key], "{key} of {path}");
    }
    let rows = oracle["segments"].as_object().unwrap().iter();
    let rows: String =
        rows.map(|(name, row)| format!("- {name}: {} / {}\n", row["size"], row["count"])).collect();
    assert_eq!(hints(["size", path, "--format=r8"]).run().text(), rows + "\n", "{path}");
}

#[test]
#[ignore = "needs Python"]
fn the_samples_agree_with_the_oracle() {
    agrees_with_the_oracle(&own(JAR));
    agrees_with_the_oracle(&own("testdata/disasm/Rare.class"));
    agrees_with_the_oracle(&own("testdata/jvm-sample/sample.jar"));
    hints(["check", &own("testdata/jvm-sample/sample.jar")]).succeeds();
}

#[test]
#[ignore = "needs a JDK and Python"]
fn long_every_jmod_of_the_jdk_agrees_with_the_oracle_and_has_no_problem() {
    let jmods: Vec<_> =
        fs::read_dir(jdk("jmods")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(jmods.len() > 50);
    // The oracle is slow, and has one thread.
    std::thread::scope(|scope| {
        for some in jmods.chunks(jmods.len().div_ceil(4)) {
            scope.spawn(|| {
                some.iter().for_each(|jmod| agrees_with_the_oracle(jmod.to_str().unwrap()))
            });
        }
    });
    let checked = hints(["check", &jdk("jmods"), "--format=json"]).succeeds().json();
    assert_eq!(checked["problems"], json!([]));
    assert_eq!(checked["facts"]["jvm"]["unknown_attributes"], 0);
}

#[test]
#[ignore = "needs Python"]
fn each_awkward_archive_gives_its_classes() {
    let scratch = Scratch::new();
    Command::new("python3")
        .args([&own("testdata/jvm-sample/archives.py"), scratch.root()])
        .succeeds();
    let expected: Value =
        serde_json::from_slice(&fs::read(scratch.path("expected.json")).unwrap()).unwrap();
    assert_eq!(expected.as_object().unwrap().len(), 18);
    for (name, expected) in expected.as_object().unwrap() {
        let report = hints(["inspect", &scratch.path(name), "--format=json"]).run().json();
        let errors = report["problems"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|p| p["severity"] == "error")
            .count();
        assert_eq!(errors, expected["errors"], "{name}");
        assert_eq!(report["status"], if errors > 0 { "partial" } else { "ok" }, "{name}");
        for key in ["classes", "bytes"] {
            assert_eq!(
                report["facts"]["jvm"][key].as_u64().unwrap_or(0),
                expected[key],
                "{key} of {name}"
            );
        }
        assert_sums(&hints(["size", &scratch.path(name), "--format=json"]).run().json()["tree"]);
    }
}

#[test]
fn the_signatures_of_the_compiler_are_not_held_to_the_rules_of_a_jvm() {
    // Without its `Code` attributes, a class is as those in the JDK's `ct.sym` are.
    let mut class = testdata("jvm/Cart.class");
    let at = class.windows(6).position(|bytes| bytes == b"\0\x04Code").unwrap();
    class[at + 2] = b'N';
    for (name, code) in [("Cart.sig", 0), ("Cart.class", 1)] {
        assert_eq!(hints(["check", "-"]).feed(&zip(&[(name, &class)])).code, code, "{name}");
    }
}
