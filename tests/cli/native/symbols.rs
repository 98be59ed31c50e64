//! `--symbols`, with unstripped copies.

use super::{FULL, STRIPPED, file, json, node};
use crate::pack::zip;
use crate::support::{Run, Scratch, hints};
use serde_json::Value;

fn symbols(args: &[&str]) -> Vec<Value> {
    let list = json(&[&["list", "--kind=function,data"], args].concat());
    list["items"].as_array().unwrap().clone()
}

#[test]
fn a_stripped_file_gets_all_the_symbols_of_its_copy() {
    const DEBUG: &str = "testdata/native/debug";
    for (name, copy) in [
        ("libshop.so", format!("{FULL}/libshop.so")),
        ("libshop.so", format!("{DEBUG}/libshop.so.debug")),
        ("libshop.so", DEBUG.into()),
        ("libshop-thumb.so", format!("{FULL}/libshop-thumb.so")),
        ("libshop.dylib", format!("{FULL}/libshop.dylib")),
        ("libshop.dylib", DEBUG.into()),
        ("shop-x86_64.dll", format!("{FULL}/shop-x86_64.dll")),
        ("shop-i686.dll", FULL.into()),
    ] {
        let (stripped, full) =
            (format!("{STRIPPED}/{name}"), symbols(&[&format!("{FULL}/{name}")]));
        assert!(symbols(&[&stripped]).len() < full.len());
        assert_eq!(symbols(&[&stripped, "--symbols", &copy]), full, "{name} by {copy}");
    }
}

#[test]
fn a_copy_of_another_build_is_refused() {
    let library = format!("{STRIPPED}/libshop.so");
    for (input, copy) in [
        (&*library, format!("{FULL}/libshop-new.so")),
        (&library, library.clone()),
        ("testdata/size/stripped.wasm", format!("{FULL}/libshop.so")),
    ] {
        for command in ["size", "list"] {
            let ran = hints([command, input, "--symbols", &copy]).exits(1);
            assert!(ran.stderr.contains("has no symbols for it"), "{}", ran.stderr);
        }
    }
}

#[test]
fn a_copy_is_found_by_its_build_id() {
    let (scratch, library) = (Scratch::new(), format!("{STRIPPED}/libshop.so"));
    // By `readelf -n`, its id is 71c8d382759a6b4e.
    let (path, copy) = (".build-id/71/c8d382759a6b4e.debug", file("debug/libshop.so.debug"));
    scratch.file(&format!("debug/{path}"), &copy);
    scratch.file("debug.zip", zip(&[(path, &copy)]));
    for given in ["debug", "debug/.build-id", "debug.zip"] {
        let found = symbols(&[&library, "--symbols", &scratch.path(given)]);
        assert_eq!(found, symbols(&[&format!("{FULL}/libshop.so")]), "{given}");
    }
}

#[test]
fn a_pdb_is_refused_as_a_pdb() {
    let (scratch, library) = (Scratch::new(), format!("{STRIPPED}/shop-x86_64.dll"));
    let native = scratch.file("shop-x86_64.pdb", b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0");
    let portable = scratch.file("Shop.pdb", b"BSJB\x01\0\x01\0\0\0\0\0\x0c\0\0\0PDB v1.0");
    for given in [&native, &portable, scratch.root()] {
        let stderr = hints(["size", &library, "--symbols", given]).exits(1).stderr;
        assert!(stderr.contains("is a PDB, which is not read"), "{stderr}");
    }
}

#[test]
fn each_library_of_an_apk_finds_its_copy_in_a_zip() {
    let scratch = Scratch::new();
    let apk = zip(&[
        ("lib/arm64-v8a/libshop.so", &file("stripped/libshop.so")),
        ("lib/armeabi-v7a/libshop.so", &file("stripped/libshop-thumb.so")),
        ("lib/x86/libold.so", &file("stripped/libshop-new.so")),
    ]);
    let copies = zip(&[
        ("arm64-v8a/libshop.so.sym", &file("debug/libshop.so.debug")),
        ("armeabi-v7a/libshop.sym.so", &file("full/libshop-thumb.so")),
        ("x86/libold.so", &file("full/libshop.so")),
    ]);
    let (apk, copies) = (scratch.file("a.apk", apk), scratch.file("symbols.zip", copies));
    let result = json(&["size", &apk, "--by=owner", "--symbols", &copies]);
    assert_eq!(node(&result["tree"], &["tax", "tax::on(int)"])["count"], 2);
    assert_eq!(result["problems"].as_array().unwrap().len(), 1);
    assert_eq!(result["problems"][0]["entry"], "lib/x86/libold.so");
}

#[test]
fn a_diff_and_its_budget_see_the_function_that_grew() {
    let scratch = Scratch::new();
    let budget =
        scratch.file("budget.toml", "version = 1\n[[budget]]\nname = \"tax::*\"\ngrowth = 10\n");
    let [old, new] = ["libshop.so", "libshop-new.so"].map(|name| format!("{STRIPPED}/{name}"));
    let diff = ["diff", &old, &new, "--budget", &budget, "--format=json"];
    let named = hints(diff).args(["--old-symbols", FULL, "--new-symbols", FULL]).exits(1).json();
    // `nm` gives it 16 bytes, and then 52.
    assert_eq!(node(&named["tree"], &["tax", "tax::on(int)"])["delta"], 36);
    assert!(named["budgets"][0]["unchecked"].is_null());
}

#[test]
fn a_budget_on_names_that_were_stripped_fails() {
    let scratch = Scratch::new();
    let budget =
        scratch.file("budget.toml", "version = 1\n[[budget]]\nname = \"tax::*\"\nsize = 1000\n");
    let size = ["size", &format!("{STRIPPED}/libshop.so"), "--budget", &budget];
    assert!(hints(size).exits(1).stderr.contains("cannot be checked"));
    hints(size).args(["--symbols", FULL]).succeeds();
}
