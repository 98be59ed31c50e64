//! What can be done with a profile without an engine.

use super::*;
use crate::hints_fixtures::{PLAIN, inject, read, refused};
use crate::support::{assert_sums, snapshot, testdata};
use serde_json::json;

fn module() -> Vec<u8> {
    testdata("pgo/filter.wasm")
}

fn text() -> String {
    String::from_utf8(testdata("pgo/filter.profile")).unwrap()
}

/// One field of each hinted function, beside its name.
fn hinted(args: &[&str], key: &str) -> Value {
    let listing = read(&inject(&module(), args));
    let entries = listing["modules"][0]["hints"].as_array().unwrap().iter();
    let entries = entries.filter(|entry| !entry[key].is_null());
    entries.map(|entry| (entry["name"].as_str().unwrap(), entry[key].clone())).collect()
}

#[test]
fn the_functions_that_ran_become_eager_in_order_and_sure_branches_are_hinted() {
    let order = json!({"main": 0, "threshold": 1, "invert": 2});
    assert_eq!(hinted(&["--from", PROFILE], "compilation_priority"), order);
    assert_eq!(
        hinted(&["--from", PROFILE], "byte"),
        json!({"main": 6, "threshold": 6, "invert": 6})
    );
    // The `if` ran once, which says too little.
    let branches = hinted(&["--from", PROFILE], "branches");
    assert_eq!(branches, json!({"main": [{"offset": 39, "likely": true}]}));
    let listing = read(&inject(&module(), &["--from", PROFILE, "--no-branch-hints"]));
    assert_eq!(listing["modules"][0]["sections"].as_array().unwrap().len(), 2);
    let args = ["--from", PROFILE, "--set", "main=lazy"];
    assert_eq!(
        hinted(&args, "hint"),
        json!({"main": "lazy", "threshold": "eager", "invert": "eager"})
    );
}

#[test]
fn each_option_adds_its_hints() {
    // Of 17,304 instructions, `main` ran 81% and `invert` 16%.
    let hot = hinted(&["--from", PROFILE, "--optimize-hot"], "optimization_priority");
    assert_eq!(hot, json!({"main": 0, "invert": 2}));
    let calls = ["--from", PROFILE, "--call-hints"];
    assert_eq!(hinted(&calls, "frequencies"), json!({"main": [{"offset": 24, "value": 41}]}));
    let targets = json!([{"function": 2, "percent": 90}, {"function": 3, "percent": 10}]);
    assert_eq!(
        hinted(&calls, "call_targets"),
        json!({"main": [{"offset": 24, "targets": targets}]})
    );

    let all = inject(&module(), &["--from", PROFILE, "--call-hints"]);
    assert_eq!(hints(["check", "-", "--format=json"]).feed(&all).json()["problems"], json!([]));
}

#[test]
fn a_compilers_branch_hints_stay_where_the_run_says_nothing() {
    let source = String::from_utf8(testdata("pgo/filter.wat")).unwrap();
    let source = source.replace("(if (", "(@metadata.code.branch_hint \"\\00\") (if (");
    let out = inject(&wat::parse_str(source).unwrap(), &["--from", PROFILE]);
    let expected = json!([{"offset": 6, "likely": false}, {"offset": 39, "likely": true}]);
    assert_eq!(read(&out)["modules"][0]["hints"][2]["branches"], expected);
}

#[test]
fn a_stale_profile_is_refused_with_the_reason() {
    let stale = "the profile is stale: it was recorded from a build with";
    refused(
        hints(["inject", PLAIN, "--from", PROFILE]).run(),
        1,
        &format!("{stale} 4 functions, not 5"),
    );
    let source = String::from_utf8(testdata("pgo/filter.wat")).unwrap();
    let changed = wat::parse_str(source.replace("127", "126")).unwrap();
    let ran = hints(["inject", "--from", PROFILE]).feed(&changed);
    refused(ran, 1, &format!("{stale} the code digest"));

    let hinted = inject(&module(), &["--from", PROFILE]);
    assert_eq!(inject(&hinted, &["--from", PROFILE]), hinted, "hints are no part of the code");
}

#[test]
fn profiles_merge_when_repeated_or_joined() {
    let scratch = Scratch::new();
    let mut other = json_file(PROFILE);
    other["called"] = json!([
        {"function": 4, "calls": 1, "instructions": 6}, {"function": 1, "calls": 1, "instructions": 2},
    ]);
    let joined = scratch.file("joined", format!("{}{other}", text()));
    let merged = hints(["read", &joined, "--format=json"]).succeeds().json();
    assert_eq!(column(&merged, "function"), [4, 1, 3, 2]);
    assert_eq!(column(&merged, "calls"), [2, 1, 100, 900]);
    let second = scratch.file("second", other.to_string());
    let expected = inject(&module(), &["--from", &joined]);
    assert_eq!(inject(&module(), &["--from", PROFILE, "--from", &second]), expected);
    assert_eq!(inject(&module(), &["--from", &scratch.file("read", merged.to_string())]), expected);

    other["code"]["sha256"] = json!("00");
    let mixed = scratch.file("mixed", format!("{}{other}", text()));
    refused(hints(["read", &mixed]).run(), 1, "the profiles are of different builds");
}

#[test]
fn a_profile_means_the_same_however_it_was_saved() {
    let scratch = Scratch::new();
    let expected = inject(&module(), &["--from", PROFILE]);
    let utf16 = format!("\u{feff}{}", text()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 4] = [
        format!("\u{feff}\r\n{}\r\n", text().replace('\n', "\r\n")).into(),
        format!("\u{feff}{0}\u{feff}{0}", text()).into(),
        format!("{:#}", json_file(PROFILE)).into(),
        utf16,
    ];
    for variant in variants {
        let path = scratch.file("saved", variant);
        assert_eq!(inject(&module(), &["--from", &path]), expected);
        assert_eq!(
            hints(["inspect", &path, "--format=json"]).succeeds().json()["format"],
            "wasm-profile"
        );
    }
}

#[test]
fn a_damaged_profile_is_invalid() {
    let cases = [
        (text()[..300].to_owned(), "the profile is cut short"),
        (text().replace("\"calls\":900", "\"calls\":-1"), "the profile is malformed"),
        (text().replace("\"version\":1", "\"version\":3"), "it is version 3 of hints-profile"),
        (text().replace("\"function\":2", "\"function\":0"), "no body for function 0"),
    ];
    for (damaged, reason) in cases {
        refused(hints(["inject", MODULE, "--from", "-"]).feed(damaged.as_bytes()), 1, reason);
        let report = hints(["check", "-", "--format=json"]).feed(damaged.as_bytes()).json();
        assert_eq!(report["status"], "invalid");
    }
}

#[test]
fn the_other_commands_show_a_profile() {
    let shown = |args: &[&str]| hints(args).succeeds();
    snapshot("pgo/read.txt", &shown(&["read", PROFILE, "--with", MODULE]).text());
    snapshot("pgo/read.csv", &shown(&["read", PROFILE, "--format=csv"]).text());
    let facts = &shown(&["inspect", PROFILE, "--format=json"]).json()["facts"]["wasm-profile"];
    assert_eq!(
        [&facts["called_functions"], &facts["calls"], &facts["instructions"]],
        [3, 1001, 17304]
    );
    assert_eq!(
        shown(&["list", PROFILE, "--format=json"]).json()["items"].as_array().unwrap().len(),
        3
    );
    assert_sums(&shown(&["size", PROFILE, "--format=json"]).json()["tree"]);
    refused(hints(["read", PROFILE, "--with", PLAIN]).run(), 1, "stale");
}

#[test]
fn wrong_usage_is_named_before_anything_is_written() {
    let scratch = Scratch::new();
    let rules = scratch.file("rules.toml", "[[rule]]\nselect = 'all'\nhint = 'eager'");
    let copy = scratch.file("copy.wasm", module());
    let cases: [(&[&str], &str); 6] = [
        (&["inject", MODULE, "--from", &rules, "--optimize-hot"], "is not a profile"),
        (&["inject", MODULE, "--from", PROFILE, "--from", &rules], "is not a profile"),
        (&["inject", MODULE, "--from", PROFILE, "--warmup", &copy], "must end in .mjs or .js"),
        (&["record", &copy, "-o", &copy, "--", "node"], "both an input and the output"),
        (&["record", MODULE], "required"),
        (&["bench", MODULE, MODULE, "--runs=3", "--", "node"], "8..=1000"),
    ];
    for (args, reason) in cases {
        refused(hints(args).run(), 2, reason);
    }
    assert_eq!(fs::read(copy).unwrap(), module());
}

#[test]
fn a_module_that_was_made_from_the_recorded_one_is_not_called_stale() {
    let scratch = Scratch::new();
    let (warmed, _) = warm(&scratch, MODULE, &["--from", PROFILE]);
    let twin = instrumented(&scratch);
    for (module, cause) in [(warmed, "--warmup has changed"), (twin, "is instrumented")] {
        says(&hints(["read", PROFILE, "--with", &module]).exits(1), cause);
    }
}

/// Its script joined the documents of one module, and put those of several into a list.
#[test]
fn the_profiles_that_record_page_saved_still_open() {
    let (scratch, one) = (Scratch::new(), fs::read_to_string(PROFILE).unwrap());
    let several =
        format!(r#"{{"format":"hints-profile","version":2,"pages":[],"modules":[{one},{one}]}}"#);
    for text in [one.repeat(2), several] {
        let path = scratch.file("page.profile", text);
        let read = hints(["read", &path, "--with", MODULE, "--format=csv"]).succeeds().text();
        assert!(
            read.lines().any(|line| line.contains("invert") && line.contains(",1800,")),
            "{read}"
        );
    }
}
