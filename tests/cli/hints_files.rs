//! What `inject` and `strip` do to files, and to the things that point into a module.

use crate::hints_fixtures::*;
use crate::support::{Run, Scratch, hints};
use serde_json::{Value, json};
use std::fs;

#[test]
fn the_input_can_be_replaced_and_a_failure_leaves_it() {
    let scratch = Scratch::new();
    let path = scratch.file("app.wasm", plain());
    hints(["inject", &path, "--set", "nothing=eager", "-o", &path]).exits(1);
    assert_eq!(fs::read(&path).unwrap(), plain());
    hints(["inject", &path, "--set", "all=eager", "-o", &path]).succeeds();
    assert_eq!(fs::read(&path).unwrap(), inject(&plain(), &["--set", "all=eager"]));
    assert_eq!(hints(["strip", &path]).succeeds().stdout, plain());
    hints(["strip", &path, "-o", &path]).succeeds();
    assert_eq!(fs::read(&path).unwrap(), plain());
    assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 1);
}

#[test]
fn no_file_is_overwritten_by_one_of_another_kind() {
    let scratch = Scratch::new();
    let files = [("app.wasm", &plain()[..]), ("map", br#"{"mappings": "wHAAA"}"#)];
    let [app, map] = files.map(|(name, content)| scratch.file(name, content));
    let out = scratch.path("out.wasm");
    for args in [
        &["strip", &app, "--source-map", &map, "-o", &out, "--source-map-output", &out],
        &["strip", &app, "--source-map", &map, "-o", &out, "--source-map-output", &app],
    ] {
        refused(hints(args).run(), 2, "would overwrite");
    }
    for (name, content) in files {
        assert_eq!(fs::read(scratch.path(name)).unwrap(), content);
    }
}

#[test]
fn a_source_map_follows_the_code_there_and_back() {
    // Columns 120 and 125. The legacy section takes 25 bytes, which makes the first 145.
    let map = |mappings| json!({"version": 3, "sources": ["a.c"], "mappings": mappings});
    let load = |path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    let scratch = Scratch::new();
    let source = scratch.file("in.map", map("wHAAA,KACE").to_string());
    let (out, out_map) = (scratch.path("out.wasm"), scratch.path("out.wasm.map"));
    let inject = ["inject", PLAIN, "--set=all=eager", "--for=legacy", "-o", &out, "--source-map"];
    refused(hints(inject).arg(scratch.file("bad", "{}")).run(), 1, "no `mappings`");
    assert!(!fs::exists(&out).unwrap());
    hints(inject).arg(source).succeeds();
    assert_eq!(load(&out_map), map("iJAAA,KACE"));
    hints(["strip", &out, "-o", &out, "--source-map", &out_map]).succeeds();
    assert_eq!(load(&out_map), map("wHAAA,KACE"));
}

#[test]
fn a_module_of_many_blocks_is_copied_whole() {
    let mut rng = fastrand::Rng::with_seed(1);
    let filler: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(300_000).collect();
    let [first, last] = ["before first", "after last"].map(|place| ("filler", place, &filler[..]));
    let expected = plain_with(&[first, (LEGACY, "after func", &[5, 6, 6, 6, 6, 6]), last]);
    let scratch = Scratch::new();
    let path = scratch.file("app.wasm", plain_with(&[first, last]));
    let ran = hints(["inject", &path, "--set=all=eager", "--for=legacy"]).succeeds();
    assert!(ran.stdout == expected);
    assert!(strip(&expected) == fs::read(&path).unwrap());
}
