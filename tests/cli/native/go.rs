//! Stripped programs of Go, beside what `go tool nm` reads before stripping.

use super::json;
use super::judged::{compare_live, rows};
use crate::support::{Run, Scratch, hints, tool};
use std::collections::BTreeSet;
use std::process::Command;

const PLAIN: &str = "package main\nfunc main() { println(1) }\n";
const WITH_C: &str = "package main\n// static int twice(int x) { return 2 * x; }\nimport \"C\"\n\
                      func main() { println(C.twice(4)) }\n";

/// Builds a program with and without its symbols, and returns the path of the first.
fn assert_named(scratch: &Scratch, source: &str, target: &str, mode: &str) -> String {
    let (system, processor) = target.split_once('/').unwrap();
    let (has_c, source) = (source == WITH_C, scratch.file("main.go", source));
    let go = |args: &[&str]| {
        let mut go = Command::new(tool("go/bin/go"));
        go.envs([("GOOS", system), ("GOARCH", processor), ("CC", "gcc")]);
        go.env("CGO_ENABLED", if has_c { "1" } else { "0" }).args(args).succeeds().text()
    };
    let [full, stripped] = [("full", ""), ("stripped", "-s -w")].map(|(name, flags)| {
        go(&["build", "-buildmode", mode, "-ldflags", flags, "-o", &scratch.path(name), &source]);
        assert_eq!(json(&["check", &scratch.path(name)])["problems"], serde_json::json!([]));
        scratch.path(name)
    });
    let listing = go(&["tool", "nm", &full]);
    let theirs = Vec::from_iter(listing.lines().filter_map(|line| {
        let (address, rest) = line.trim_start().split_once(' ')?;
        let name = rest.strip_prefix(['t', 'T'])?.trim_start();
        Some((name, u64::from_str_radix(address, 16).ok()?))
    }));
    let theirs_at = |name: &str| theirs.iter().find(|one| one.0 == name).unwrap().1;
    let list = json(&["list", &stripped]);
    let ours = rows(&list, &["function"]);
    let ours_at = |name: &str| ours.iter().find(|row| row.0 == name).unwrap().1;

    // The addresses of the two may differ by the size of their headers, but not those in a section.
    let text = |list| rows(list, &["section"]).into_iter().find(|row| row.0.ends_with("text"));
    let full_list = json(&["list", &full]);
    let shift = text(&full_list).unwrap().1.wrapping_sub(text(&list).unwrap().1);
    assert_eq!(ours_at("main.main").wrapping_add(shift), theirs_at("main.main"), "{target} {mode}");
    let go_s = theirs_at("runtime.text")..theirs_at("runtime.etext");
    let expected =
        BTreeSet::from_iter(theirs.iter().map(|one| one.1).filter(|at| go_s.contains(at)));
    let found = ours.iter().map(|row| row.1.wrapping_add(shift)).filter(|at| go_s.contains(at));
    assert_eq!(BTreeSet::from_iter(found), expected, "{target} {mode}");
    let stderr = hints(["size", &stripped]).succeeds().stderr;
    assert_eq!(stderr.contains("are not Go's"), has_c, "{target} {mode}: {stderr}");
    full
}

#[test]
#[ignore = "needs Go, binutils and LLVM"]
fn long_a_stripped_go_program_has_the_functions_of_the_unstripped_one() {
    let scratch = Scratch::new();
    for target in ["linux/arm", "linux/amd64", "darwin/arm64"] {
        assert!(compare_live(&[assert_named(&scratch, PLAIN, target, "default")]) > 500);
    }
    for target in ["windows/amd64", "linux/s390x"] {
        assert_named(&scratch, PLAIN, target, "default");
    }
}

#[test]
#[ignore = "needs Go and gcc on x86-64"]
fn long_a_stripped_cgo_program_has_its_go_functions() {
    for mode in ["exe", "pie", "c-shared"] {
        assert_named(&Scratch::new(), WITH_C, "linux/amd64", mode);
    }
}
