//! Loading a plugin, and refusing one.

use super::guest::Toy;
use crate::pack::zip;
use crate::support::{Run, Scratch, assert_sums, hints, testdata};
use serde_json::json;

#[test]
fn what_cannot_be_loaded_gets_one_clear_error() {
    let wasi =
        r#"(component (import "wasi:filesystem/preopens@0.2.0" (instance (export "get" (func)))))"#;
    let mut oversized = Toy::default().build();
    oversized.resize(17 << 20, 0);
    for (plugin, cause) in [
        (wat::parse_str(wasi).unwrap(), "it imports wasi:filesystem/preopens@0.2.0"),
        (wat::parse_str("(component)").unwrap(), "does not implement the world"),
        (testdata("wasm/plain.wasm"), "wasm-tools component new"),
        (b"<html>".to_vec(), "not a WebAssembly component"),
        (oversized, "larger than 16 MiB"),
        (Toy { formats: "(unreachable)", ..Toy::default() }.build(), "crashed while listing"),
        (Toy { formats: "(loop $again (br $again))", ..Toy::default() }.build(), "--max-time"),
    ] {
        let scratch = Scratch::new();
        let plugin = scratch.file("p.wasm", plugin);
        let ran = hints(["batch", "testdata", "--max-time=2s", "--plugin", &plugin]).exits(1);
        let names_it = ran.stderr.contains(&plugin) && ran.stderr.contains(cause);
        assert!(names_it && ran.stderr.lines().count() == 1 && ran.stdout.is_empty(), "{ran:?}");
    }
}

#[test]
fn plugins_lists_each_format_with_its_origin() {
    let listed =
        hints(["plugins", "--format=json", "--plugin=testdata/plugin/png.wasm"]).succeeds().json();
    let origin = |name: &str| {
        let format =
            listed["formats"].as_array().unwrap().iter().find(|format| format["name"] == name);
        format.unwrap()["origin"].clone()
    };
    assert_eq!(
        ["png", "jvm", "wasm"].map(origin),
        ["testdata/plugin/png.wasm", "built-in", "host"]
    );
}

#[test]
fn a_container_plugin_hands_its_entries_to_the_other_decoders() {
    let scratch = Scratch::new();
    let plugin = scratch.file("toy.wasm", Toy::container("").build());
    let wrapped = [b"T", &testdata("jvm/shop.jar")[..]].concat();
    let archive = scratch.file("a.zip", zip(&[("a.toy", &wrapped)]));
    let run = |command: &str, path: &str| {
        hints([command, path, "--format=json", "--plugin", &plugin]).succeeds().json()
    };
    assert_eq!(run("inspect", &archive)["facts"]["jvm"]["classes"], 3);
    assert_sums(&run("size", &archive)["tree"]);
    let class = run("inspect", &format!("{archive}!/a.toy!/x.toy!/shop/Cart.class"));
    assert_eq!(class["size"], json!(testdata("jvm/Cart.class").len()));
}

#[test]
fn a_plugin_has_its_names_demangled_only_if_it_declares_them_a_linkers() {
    let data = r#"(data (i32.const 800) "function") (data (i32.const 816) "_ZN4shop5totalEi")"#;
    let one_item = "(call $pair (i32.const 1056) (i32.const $list) (i32.const 1))
        (call $pair (i32.const $list) (i32.const 800) (i32.const 8))
        (call $pair (i32.add (i32.const $list) (i32.const 8)) (i32.const 816) (i32.const 16))";
    for (declares, name) in [
        (Some("linker-symbols"), "shop::total(int)"),
        (Some("from-a-later-release"), "_ZN4shop5totalEi"),
        (None, "_ZN4shop5totalEi"),
    ] {
        let scratch = Scratch::new();
        let plugin =
            scratch.file("p.wasm", Toy { declares, data, ..Toy::decoder(one_item) }.build());
        let file = scratch.file("a.toy", "Toy");
        let listed = hints(["list", &file, "--format=json", "--plugin", &plugin]).succeeds().json();
        assert_eq!(listed["items"][0]["name"], name, "{declares:?}");
    }
}
