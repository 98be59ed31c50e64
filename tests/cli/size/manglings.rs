//! A Rust function has one name, however it was mangled and whatever Binaryen made of it.

use super::diff::assert_deltas_sum;
use super::{at, module, names, tree};
use crate::support::{Run, Scratch, hints, tool};
use serde_json::{Value, json};
use std::process::Command;

/// Each function as wasm-bindgen names it under the legacy mangling, and under v0.
const FUNCTIONS: [[&str; 2]; 9] = [
    ["shop::Cart::add", "<shop::Cart>::add"],
    ["shop::tax::<impl shop::Cart>::rate::{{closure}}", "<shop::Cart>::rate::{closure#1}"],
    [
        "shop::_::<impl serde::Serialize for shop::Cart>::run",
        "<shop::Cart as serde::Serialize>::run::<u8>",
    ],
    ["alloc::vec::Vec<T,A>::push", "<alloc::vec::Vec<shop::Cart>>::push"],
    ["core::slice::<impl [T]>::chunks", "<[shop::Cart]>::chunks"],
    ["<&T as core::fmt::Debug>::fmt", "<&shop::Cart as core::fmt::Debug>::fmt"],
    ["core::fmt::Write::write_fmt", "<shop::Cart as core::fmt::Write>::write_fmt"],
    ["core::ptr::drop_in_place<(u8,shop::Cart)>", "core::ptr::drop_glue::<(u8, shop::Cart)>"],
    [
        "core::ops::function::FnOnce::call_once{{vtable.shim}}",
        "<shop::main::{closure#0} as core::ops::function::FnOnce<()>>::call_once::{shim:vtable#0}",
    ],
];

/// A module with those functions and `more`, each of 10 bytes.
fn build(scratch: &Scratch, side: usize, more: &[&str]) -> String {
    let hash = ["::h35d5089f63d0e091", ""][side];
    let all = FUNCTIONS.iter().map(|pair| pair[side]).chain(more.iter().copied());
    let all = Vec::from_iter(all.map(|name| format!("{name}{hash}")));
    scratch.file(&format!("{side}.wasm"), module(&Vec::from_iter(all.iter().map(|it| (&**it, 10)))))
}

fn turnover(diff: &Value, side: &str) -> Vec<Value> {
    diff[side]["names"].as_array().unwrap().iter().map(|one| one["name"].clone()).collect()
}

#[test]
fn a_method_answers_to_one_name_in_every_command() {
    let scratch = Scratch::new();
    for side in [0, 1] {
        let path = build(&scratch, side, &[]);
        for name in ["shop::Cart::add", "shop::Cart::rate::{{closure}}"] {
            for flag in [["list", "--filter"], ["size", "--why"]] {
                let found =
                    hints([flag[0], &path, flag[1], name, "--format=json"]).succeeds().json();
                assert_eq!(found["items"][0]["name"], name);
            }
            assert_eq!(names(&tree(&["size", &path, "--by=function", "--filter", name]))[0], name);
            hints(["inject", &path, "-o-", "--set", &format!("{name}=eager")]).succeeds();
        }
    }
}

#[test]
fn a_diff_across_manglings_has_only_what_changed() {
    let scratch = Scratch::new();
    let legacy = build(&scratch, 0, &["<shop::Cart as core::convert::From<u8>>::from"]);
    let more = ["<shop::Cart as core::convert::From<u16>>::from", "<alloc::vec::Vec<u8>>::push"];
    let v0 = build(&scratch, 1, &more);
    for by in ["--by=owner", "--by=function", "--by=structure"] {
        for (sides, [gone, new]) in
            [([&legacy, &v0], ["u8", "u16"]), ([&v0, &legacy], ["u16", "u8"])]
        {
            let diff = hints(["diff", sides[0], sides[1], by, "--format=json"]).succeeds().json();
            let from = |of| [json!(format!("<shop::Cart as core::convert::From<{of}>>::from"))];
            assert_eq!(turnover(&diff, "removed"), from(gone), "{by}");
            assert_eq!(turnover(&diff, "added"), from(new), "{by}");
            assert_deltas_sum(&diff["tree"]);
        }
    }
    let root = tree(&["diff", &legacy, &v0]);
    assert_eq!(at(&root, &["alloc"])["delta"], 10);
    assert!(!names(&root).contains(&"core"));
}

#[test]
fn instances_stay_apart_where_both_builds_name_them() {
    let scratch = Scratch::new();
    let [old, new] = ["u8", "u16"]
        .map(|of| scratch.file(of, module(&[(&format!("<alloc::vec::Vec<{of}>>::push"), 9)])));
    let diff = hints(["diff", &old, &new, "--format=json"]).succeeds().json();
    assert_eq!(turnover(&diff, "added"), ["alloc::vec::Vec<u16>::push"]);
}

#[test]
fn a_function_that_binaryen_derived_is_of_the_crate_of_its_original() {
    let (scratch, mut functions) = (Scratch::new(), Vec::new());
    for prefix in ["byn$mgfn-shared", "byn$fpcast-emu", "byn-split-outlined-A", "legalstub", "orig"]
    {
        functions.push(format!("{prefix}$std::io::read::h35d5089f63d0e091"));
        functions.push(format!("{prefix}$_ZN3geo3lenEi"));
    }
    let path = scratch.file("m", module(&Vec::from_iter(functions.iter().map(|it| (&**it, 10)))));
    let root = tree(&["size", &path, "--by=crate"]);
    assert_eq!(names(&root), ["geo", "std", "(everything else)"]);
    assert_eq!([&at(&root, &["std"])["bytes"], &at(&root, &["geo"])["bytes"]], [50, 50]);
}

#[test]
#[ignore = "needs Rust for wasm32"]
fn long_one_source_under_both_manglings_has_the_same_functions() {
    let scratch = Scratch::new();
    let source = scratch.file(
        "shop.rs",
        r#"use std::{collections::BTreeMap, fmt::Write};
#[derive(Debug, Clone, Default)] pub struct Cart<T>(Vec<T>, [u8; 3]);
mod tax { impl<T: Clone> super::Cart<T> { pub fn twice(&self) -> Vec<(T, T)> { self.0.iter().map(|it| (it.clone(), it.clone())).collect() } } }
#[no_mangle] pub fn run(count: u32) -> usize {
    let cart = Cart((0..count).map(|it| it.to_string()).collect(), [0; 3]);
    let prices: BTreeMap<_, _> = cart.twice().into_iter().collect();
    let mut text = String::new();
    let later: Box<dyn FnOnce(&str) -> usize> = Box::new(move |it| it.split('a').count() + prices.len());
    write!(text, "{cart:?} {:?}", Cart::<u8>::default().twice()).unwrap();
    later(&text)
}"#,
    );
    let [old, new] = ["legacy", "v0"].map(|mangling| {
        let path = scratch.path(&format!("{mangling}.wasm"));
        Command::new(tool("rust/bin/rustc"))
            .env("RUSTC_BOOTSTRAP", "1")
            .args([
                &source,
                "-o",
                &path,
                "--edition=2021",
                "--crate-type=cdylib",
                "-Zunstable-options",
            ])
            .args([
                "--target=wasm32-unknown-unknown",
                &format!("-Csymbol-mangling-version={mangling}"),
            ])
            .succeeds();
        path
    });
    let diff = hints(["diff", &old, &new, "--by=function", "--format=json"]).succeeds().json();
    assert!(diff["old"]["facts"]["wasm"]["functions"].as_u64() > Some(300));
    assert_eq!(turnover(&diff, "added"), [""; 0]);
    // The standard library comes in v0, so only a legacy build has its own copies of a few instances there.
    let removed = turnover(&diff, "removed");
    assert!(removed.len() <= 3 && !format!("{removed:?}").contains("shop"), "{removed:?}");
}
