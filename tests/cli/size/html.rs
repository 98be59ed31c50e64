//! The HTML reports, in Chromium. `page.mjs` drives it.

use super::{NEW_JAR, NEW_WASM, OLD_JAR, hostile, module};
use crate::support::{Run, Scratch, hints, testdata, tool};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::process::Command;

/// A profile of `module` in which its functions ran this many instructions.
fn profile(module: &[u8], functions: usize, heat: &[u64]) -> String {
    let code = wasmparser::Parser::new(0).parse_all(module).find_map(|payload| match payload {
        Ok(wasmparser::Payload::CodeSectionStart { unchecked_range, .. }) => Some(unchecked_range),
        _ => None,
    });
    let code = code.unwrap();
    let sha256 = format!("{:x}", Sha256::digest(&module[code.start as usize..code.end as usize]));
    let called = heat
        .iter()
        .enumerate()
        .map(|(i, heat)| json!({"function": i, "calls": 1, "instructions": heat}));
    let code = json!({"sha256": sha256, "imported_functions": 0, "functions": functions});
    let called: Value = called.collect();
    json!({"format": "hints-profile", "version": 1, "code": code, "instances": 1, "called": called})
        .to_string()
}

#[test]
fn a_profile_of_another_build_is_refused() {
    let scratch = Scratch::new();
    let stale = scratch.file("profile", profile(&module(&[("f", 2)]), 1, &[1]));
    let ran = hints(["size", NEW_WASM, "--format=html", "--profile", &stale]).exits(1);
    assert!(ran.stderr.contains("the profile is stale"), "{}", ran.stderr);
}

#[test]
fn the_page_of_a_batch_is_not_resumed() {
    let scratch = Scratch::new();
    let page = scratch.file("page.html", "kept");
    hints(["batch", NEW_JAR, "--format=html", "--resume", "-o", &page]).exits(2);
    assert_eq!(std::fs::read(page).unwrap(), b"kept");
}

#[test]
#[ignore = "needs Node, Playwright and Chromium"]
fn the_pages_work_in_a_browser() {
    let scratch = Scratch::new();
    let page = |name: &str, code, args: &[&str]| {
        hints(args)
            .args(["--format=html", "-o", &scratch.path(&format!("{name}.html"))])
            .exits(code);
    };
    page("size", 0, &["size", NEW_JAR, "--by=owner"]);
    page("diff", 0, &["diff", OLD_JAR, NEW_JAR]);
    page("hints", 0, &["size", "testdata/wasm/demo.wasm", "--by=function"]);
    page("hostile", 0, &["size", &hostile::inputs(&scratch)[1], "--by=function"]);
    scratch.file("hostile.json", json!(hostile::NAMES.map(|(_, shown)| shown)).to_string());

    let ran = module(&[("hot", 90), ("warm", 80), ("cold", 70), ("idle", 60)]);
    let heat = scratch.file("profile", profile(&ran, 4, &[900, 95, 5]));
    page("heat", 0, &["size", &scratch.file("ran.wasm", ran), "--by=function", "--profile", &heat]);

    scratch.file("files/a/good.jar", testdata("size/new.jar"));
    scratch.file("files/b/cut.class", &testdata("jvm/Cart.class")[..900]);
    page("batch", 1, &["batch", &scratch.path("files")]);

    let names: Vec<_> = (0..130_000)
        .map(|i| format!("space{}::Type{}::method_{i}(int)", i % 97, i % 13_001))
        .collect();
    let large = module(
        &names
            .iter()
            .zip((2..60).cycle())
            .map(|(name, bytes)| (&**name, bytes))
            .collect::<Vec<_>>(),
    );
    page("large", 0, &["size", &scratch.file("large.wasm", large), "--by=owner"]);

    let mut node = Command::new(tool("node24/bin/node"));
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/size/page.mjs"));
    node.args([&tool("js/package.json"), scratch.root()]).succeeds();
}
