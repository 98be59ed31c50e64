//! `record`, profiles, `inject --from PROFILE`, `--warmup` and `bench`.

mod bench;
mod built_ins;
mod carry;
pub mod generated;
mod guards;
mod limits;
mod page;
mod profiles;
mod record;
mod warmup;
mod workloads;

use crate::support::{ROOT, Ran, Run, Scratch, hints, tool};
use serde_json::Value;
use std::fs;

const MODULE: &str = "testdata/pgo/filter.wasm";
const PROFILE: &str = "testdata/pgo/filter.profile";
const PROGRAM: &str = "testdata/pgo/filter.mjs";
const VERSIONS: [u32; 3] = [22, 24, 26];

fn node(version: u32) -> String {
    tool(&format!("node{version}/bin/node"))
}

/// A file beside this one.
fn here(name: &str) -> String {
    format!("{ROOT}/tests/cli/pgo/{name}")
}

fn assemble(scratch: &Scratch, text: &str) -> String {
    scratch.file("module.wasm", wat::parse_str(text).unwrap())
}

/// A module with the mark of one that has counters, such as earlier releases wrote to a file.
fn instrumented(scratch: &Scratch) -> String {
    let text = r#"(module (func) (memory (export "hints.twin.0") 1))"#;
    scratch.file("twin.wasm", wat::parse_str(text).unwrap())
}

fn json_file(path: &str) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The counts in the profile of a program.
fn counts(path: &str) -> Value {
    let mut counts = json_file(path)["modules"][0].take();
    for called in counts["called"].as_array_mut().unwrap() {
        called.as_object_mut().unwrap().retain(|key, _| key != "name" && key != "likeness");
    }
    counts
}

/// Records a command, which must succeed, into `run.profile`.
#[track_caller]
fn record(scratch: &Scratch, module: &str, command: &[&str]) -> (Value, Ran) {
    let path = scratch.path("run.profile");
    let ran = hints(["record", module, "-o", &path, "--"]).args(command).succeeds();
    (counts(&path), ran)
}

/// Writes `warm.wasm`, whose path it gives, and `warm-up.mjs`.
#[track_caller]
fn warm(scratch: &Scratch, module: &str, args: &[&str]) -> (String, Ran) {
    let (out, loader) = (scratch.path("warm.wasm"), scratch.path("warm-up.mjs"));
    let ran = hints(["inject", module, "--warmup", &loader, "-o", &out]).args(args).succeeds();
    (out, ran)
}

/// One field of each called function, in order.
fn column(profile: &Value, key: &str) -> Vec<u64> {
    profile["called"].as_array().unwrap().iter().map(|row| row[key].as_u64().unwrap()).collect()
}

#[track_caller]
fn says(ran: &Ran, text: &str) {
    assert!(ran.stderr.contains(text), "no `{text}` in: {}", ran.stderr);
}
