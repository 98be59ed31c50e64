//! The files that `hints inject` takes hints from: rules, JSON and raw bytes.

use crate::hints_fixtures::*;
use crate::support::{Ran, Run, Scratch, hints};
use serde_json::json;

const RULES: &str = r#"version = 1

[[rule]]
select = "all"
hint = "eager"

[[rule]]
select = ["parse_*", 5]
hint = "optimize"
"#;

fn from(module: &[u8], content: impl AsRef<[u8]>, more: &[&str]) -> Ran {
    let scratch = Scratch::new();
    pipe("inject", module, &[&["--from", &scratch.file("hints", content)], more].concat())
}

#[test]
fn rules_do_what_set_does_however_they_are_saved() {
    let expected = inject(&plain(), &["--set=all=eager", "--set=2-3=optimize", "--set=5=optimize"]);
    let utf16 = format!("\u{feff}{RULES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [
        RULES.into(),
        format!("\u{feff}\r\n{}\r\n", RULES.replace('\n', " \r\n")).into_bytes(),
        RULES.to_uppercase().replace("PARSE", "parse").into_bytes(),
        utf16,
    ] {
        let ran = from(&plain(), file, &[]);
        assert_eq!(ran.stdout, expected, "{}", ran.stderr);
    }
    let overridden = from(&plain(), RULES, &["--set", "all=lazy"]).stdout;
    assert_eq!(overridden, inject(&plain(), &["--set", "all=lazy"]));
}

#[test]
fn a_flaw_in_the_rules_is_given_with_its_line() {
    for (old, new, message) in [
        ("parse_*", "prase_*", "line 8: `prase_*` matches no function; did you mean `parse_"),
        ("optimize", "quick", "line 9: `quick` is not a hint"),
        ("hint = \"eager", "hnt = \"eager", "line 5: unknown field `hnt`"),
        ("\"all\"", "all", "line 4: "),
        ("version = 1", "version = 2\nnew = 1", "version 2"),
        (RULES, "version = 1", "no [[rule]]"),
        (RULES, "[rule]", "each rule is a [[rule]]"),
        (RULES, "[[rules]]", "line 1: unknown field `rules`; each rule"),
        ("\"all\"", "[]", "line 4: `select` is an empty list"),
    ] {
        refused(from(&plain(), RULES.replace(old, new), &[]), 1, message);
    }
}

#[test]
fn another_kind_of_file_is_named() {
    let csv = done("read", &demo(), &["--format", "csv"]).stdout;
    for (content, message) in [
        (&demo()[..], "is a module"),
        (&csv, "not a profile, the JSON of `hints read` or TOML rules"),
        (b"", "it is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\x1f\x8b\x08", "gzip"),
    ] {
        refused(from(&plain(), content, &[]), 1, message);
    }
    refused(from(&demo(), read(&demo()).to_string(), &["--module", "1"]), 1, "no module 1");
}

#[test]
fn the_json_of_read_restores_the_module() {
    let json = format!("\u{feff}{:#}", read(&demo())).replace('\n', "\r\n");
    let restored = from(&strip(&demo()), json, &[]);
    assert_eq!(restored.stdout, demo(), "{}", restored.stderr);
}

#[test]
fn json_converts_between_dialects() {
    let written =
        |dialect| inject(&plain(), &["--set=1=eager", "--set=2=optimize", "--for", dialect]);
    for source in ["legacy", "priority", "proposal"] {
        let json = read(&written(source)).to_string();
        assert_eq!(from(&plain(), &json, &[]).stdout, written(source));
        assert_eq!(from(&plain(), &json, &["--for", "v8"]).stdout, written("v8"));
    }
}

#[test]
fn json_can_be_written_by_hand() {
    let entries = json!([
        {"function": 5, "branches": [{"offset": 3, "likely": true}]},
        {"function": 1, "hint": "eager"},
    ]);
    let file = json!({"schema": 1, "modules": [{"hints": entries}]}).to_string();
    let expected = plain_with(&[
        (LEGACY, "after func", &[5, 6, 0, 0, 0, 0]),
        (PRIORITY, "before code", &[1, 1, 0, 1, 0]),
        (BRANCH, "before code", &[1, 5, 1, 3, 1, 1]),
    ]);
    assert_eq!(from(&plain(), file, &[]).stdout, expected);
}

#[test]
fn json_that_does_not_fit_is_refused() {
    for (pointer, value, message) in [
        ("/schema", json!(2), "schema 2"),
        ("/modules/0/hints/0/function", json!(0), "declares functions 1-6"),
        ("/modules/0/hints/0/function", json!(2), "listed twice"),
        ("/modules/0/hints/0/hint", json!("lazy"), "the other fields make it eager"),
        ("/modules/0/hints/0/byte", json!(0x26), "the other fields make it 6"),
        ("/modules/0/hints/2/branches/0/offset", json!(1), "not an `if`"),
        ("/modules/0/hints/2/frequencies/0/value", json!(100), "not 100"),
        ("/modules/0/hints/2/call_targets/0/targets/0/percent", json!(91), "101%"),
    ] {
        let mut listing = read(&demo());
        *listing.pointer_mut(pointer).unwrap() = value;
        refused(from(&demo(), listing.to_string(), &[]), 1, message);
    }
}

#[test]
fn the_command_line_of_the_v8_script_works() {
    let scratch = Scratch::new();
    let (raw, out) = (scratch.file("raw", [0, 0x02, 0x26, 0x2a, 0xc0]), scratch.path("out"));
    let expected = plain_with(&[(LEGACY, "after func", &[5, 0, 0x02, 0x26, 0x2a, 0xc0])]);
    assert_eq!(hints(["inject", "-x", &raw]).feed(&plain()).stdout, expected);
    for [i, o, x] in [["-i", "-o", "-x"], ["--in-wasm-file", "--out-wasm-file", "--hints-file"]] {
        hints(["inject", i, PLAIN, o, &out, x, &raw]).succeeds();
        assert_eq!(std::fs::read(&out).unwrap(), expected);
        std::fs::remove_file(&out).unwrap();
    }
    for (bytes, message) in [(&b"\0\0\0\0\0\n"[..], "line break"), (b"\0\0\x30\0\0", "offset 0x2")]
    {
        refused(hints(["inject", PLAIN, "-x", "-"]).feed(bytes), 1, message);
    }
}

#[test]
fn the_keys_of_json_hints_take_any_letter_case() {
    let text = serde_json::to_string_pretty(&read(&demo())).unwrap();
    let upper = |line: &str| {
        line.split_once(':')
            .map_or(line.into(), |(key, value)| format!("{}:{value}", key.to_uppercase()))
    };
    let scratch = Scratch::new();
    let typed = scratch.file("typed.json", text.lines().map(upper).collect::<String>());
    let clean = scratch.file("clean.json", text);
    let bare = strip(&demo());
    assert_eq!(inject(&bare, &["--from", &typed]), inject(&bare, &["--from", &clean]));
}
