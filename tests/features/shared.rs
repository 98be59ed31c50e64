//! `cargo run` and `cargo test` must share what they build. The manifest beside this file says how.

use std::collections::BTreeSet;
use std::process::Command;

/// Every crate that these kinds of dependencies lead to, with its features.
fn crates(edges: &str) -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--frozen", "--prefix=none", "--format={p} {f}", "--edges", edges])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().map(|line| line.trim_end_matches(" (*)").to_owned()).collect()
}

#[test]
fn the_tests_add_no_feature_to_a_crate_of_the_program() {
    let (program, tests) = (crates("normal,build"), crates("normal,build,dev"));
    assert!(program.iter().any(|line| line.starts_with("wasmtime v")));
    assert_eq!(Vec::from_iter(program.difference(&tests)), [] as [&String; 0]);
}
