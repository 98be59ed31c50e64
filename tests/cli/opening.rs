//! Every command opens an input in the same way, with the same limits.

use crate::hints_fixtures::{plain, refused};
use crate::pack::{gzip, zip};
use crate::support::{Run, Scratch, hints, testdata};
use serde_json::Value;
use std::collections::BTreeMap;

const FILTER: &str = "testdata/pgo/filter.wasm";

#[test]
fn each_command_takes_the_flag_that_its_message_names() {
    let scratch = Scratch::new();
    let deep = scratch.file("deep.gz", (0..18).fold(plain(), |bytes, _| gzip(&bytes)));
    let run = |words: &str, more: &[&str]| {
        let words =
            words.split(' ').map(|word| word.replace('@', &deep).replace('%', scratch.root()));
        let mut words: Vec<_> = words.collect();
        words.splice(1..1, more.iter().map(ToString::to_string));
        let ran = hints(words).run();
        (ran.code, ran.text() + &ran.stderr)
    };
    for words in [
        "read @",
        "strip @ -o %/out",
        "inject @ --set all=eager -o %/out",
        "record @ -o %/profile -- no-such-program",
        "check @",
        "size @",
        "batch @",
        "bench @ @ -- node",
    ] {
        for (flags, flag) in [
            (&[][..], "--max-depth"),
            (&["--max-depth=18", "--max-unpacked=1kB"], "--max-unpacked"),
        ] {
            let (code, said) = run(words, flags);
            assert!(
                code == 1 && said.contains(&format!("raise it with {flag}")),
                "{words}: {said}"
            );
        }
        let (code, said) = run(words, &["--max-depth=18"]);
        let is_opened =
            ["is not a plain core module", "no-such-program"].map(|it| said.contains(it));
        assert!(code == 0 || is_opened.contains(&true), "{words}: {said}");
    }
}

#[test]
fn a_module_counts_against_the_memory_limit_in_each_command() {
    for command in ["read", "strip", "list"] {
        refused(hints([command, FILTER, "--max-memory=100B"]).run(), 1, "--max-memory");
    }
}

#[test]
fn a_profile_is_known_whatever_its_order_of_keys_and_its_packing() {
    let original = testdata("pgo/filter.profile");
    let keys: BTreeMap<String, Value> = serde_json::from_slice(&original).unwrap();
    let sorted = serde_json::to_string_pretty(&keys).unwrap();
    assert!(sorted.find("hints-profile").unwrap() > 256);
    let utf16: Vec<_> =
        format!("\u{feff}{sorted}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let scratch = Scratch::new();
    let results = |path: &str| {
        hints(["check", path]).succeeds();
        let facts = hints(["inspect", path, "--format=json"]).succeeds().json()["facts"].take();
        let read = hints(["read", path]).succeeds().text();
        (facts, read, hints(["inject", FILTER, "--from", path]).succeeds().stdout)
    };
    let expected = results(&scratch.file("plain", original));
    assert!(expected.0["wasm-profile"].is_object());
    for path in [
        scratch.file("sorted", &sorted),
        scratch.file("utf16", utf16),
        scratch.file("sorted.gz", gzip(sorted.as_bytes())),
        scratch.file("a.zip", zip(&[("p", sorted.as_bytes())])) + "!/p",
    ] {
        assert_eq!(results(&path), expected, "{path}");
    }
}

#[test]
fn the_users_own_text_never_starts_the_sandbox() {
    let scratch = Scratch::new();
    let rules =
        scratch.file("rules.toml", "# gr\u{f6}\u{df}e\n[[rule]]\nselect = 'all'\nhint = 'eager'\n");
    for source in [&*rules, "testdata/pgo/filter.profile"] {
        hints(["inject", FILTER, "--from", source])
            .env("HINTS_CACHE_DIR", scratch.path("cache"))
            .succeeds();
    }
    assert!(!std::fs::exists(scratch.path("cache")).unwrap());
}
