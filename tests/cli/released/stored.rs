//! The files that the release wrote or read still open, and mean the same.

use super::released;
use crate::support::{Run, Scratch, hints, own, tool};
use serde_json::json;
use std::fs;
use std::process::Command;

fn stored(name: &str) -> String {
    released(&format!("stored/{name}"))
}

/// The program, started among the stored files.
fn command(line: &str) -> Command {
    let mut command = hints(line.split(' '));
    command.current_dir(stored(""));
    command
}

fn inject(source: &str) -> Vec<u8> {
    command(&format!("inject filter.wasm -o - --from {source}")).succeeds().stdout
}

#[test]
fn rules_and_a_listing_give_the_same_bytes() {
    assert_eq!(inject("rules.toml"), fs::read(stored("from-rules.wasm")).unwrap());
    assert_eq!(inject("listing.json"), fs::read(stored("from-profile.wasm")).unwrap());
}

/// The other hints that a profile leads to are free to get better.
#[test]
fn a_profile_has_the_same_functions_compiled_early() {
    let hinted =
        |module: &[u8]| Vec::from_iter(hints::read(module).unwrap().iter().map(|f| f.index));
    assert_eq!(
        hinted(&inject("filter.profile")),
        hinted(&fs::read(stored("from-profile.wasm")).unwrap())
    );
}

#[test]
fn its_modules_and_its_profile_have_no_problem() {
    for name in ["from-rules.wasm", "from-profile.wasm", "warm.wasm", "filter.profile"] {
        let report = command(&format!("check {name} --format=json")).succeeds().json();
        assert_eq!((&report["status"], &report["problems"]), (&json!("ok"), &json!([])), "{name}");
    }
}

#[test]
fn a_budget_has_the_same_limits() {
    let diff =
        command("diff filter.wasm filter.wasm --budget budget.toml --format=json").succeeds();
    let budgets = diff.json()["budgets"].take();
    let limits =
        budgets.as_array().unwrap().iter().map(|b| json!([b["name"], b["measure"], b["limit"]]));
    let twentieth = fs::metadata(stored("filter.wasm")).unwrap().len() / 20;
    assert_eq!(
        limits.collect::<serde_json::Value>(),
        json!([
            [null, "size", 4000],
            [null, "growth", 100],
            ["invert", "size", 1024],
            ["*", "growth", twentieth]
        ])
    );
}

#[test]
fn a_batch_is_resumed() {
    for (name, format) in [("batch.jsonl", "json"), ("batch.csv", "csv")] {
        let (scratch, before) = (Scratch::new(), fs::read_to_string(stored(name)).unwrap());
        let path = scratch.file(name, &before);
        command("batch filter.wasm warm.wasm --resume")
            .args(["--format", format, "-o", &path])
            .succeeds();
        let after = fs::read_to_string(path).unwrap();
        let added: Vec<_> = after.strip_prefix(&before).unwrap().lines().collect();
        assert!(matches!(added[..], [line] if line.contains("warm.wasm")), "{added:?}");
        if format == "csv" {
            // The reader fails on a row of another width. The tenth column is `wasm.functions`.
            let rows = csv::Reader::from_reader(after.as_bytes()).into_records();
            let functions =
                Vec::from_iter(rows.map(|row| row.unwrap()[9].parse::<usize>().unwrap()));
            let payloads = fs::read(stored("warm.wasm")).unwrap();
            let bodies = wasmparser::Parser::new(0).parse_all(&payloads).flatten();
            let is_body = |it: &_| matches!(it, wasmparser::Payload::CodeSectionEntry(_));
            assert_eq!(functions, [4, bodies.filter(is_body).count()]);
        }
    }
}

/// `site.profile` is from a later release than the other files: the last one that recorded no `uses`.
#[test]
fn the_profile_of_a_site_without_uses_opens_and_gives_a_plain_copy() {
    let listed = command("read site.profile").succeeds().text();
    assert!(listed.contains("app.wasm: 1 of 2 functions ran, in 1 instance"), "{listed}");
    for flags in [&[][..], &["--always"]] {
        let scratch = Scratch::new();
        let mut optimize = command("optimize site --from site.profile -o");
        let ran = optimize.arg(scratch.path("fast")).args(flags).succeeds();
        let reason = "the profile does not say what the site does with its bytes; record again";
        assert_eq!(ran.text(), format!("app.wasm: left alone, since {reason}\n"));
        assert!(ran.stderr.contains("is a plain copy"), "{}", ran.stderr);
        assert!(crate::optimize::is_copy_of(&scratch, &stored("site")));
    }
}

#[test]
#[ignore = "needs Node 22, 24 and 26"]
fn its_loader_warms_a_new_module_and_a_new_loader_warms_its_module() {
    for old in ["warm-up.mjs", "warm.wasm"] {
        let scratch = Scratch::new();
        command("inject filter.wasm --from filter.profile")
            .args(["--warmup", &scratch.path("warm-up.mjs"), "-o", &scratch.path("warm.wasm")])
            .succeeds();
        fs::copy(stored(old), scratch.path(old)).unwrap();
        for version in [22, 24, 26] {
            for way in [&[][..], &["no-worker"]] {
                // V8 itself says which functions are still not compiled.
                let seen = Command::new(tool(&format!("node{version}/bin/node")))
                    .args(["--allow-natives-syntax", &own("tests/cli/pgo/warm.mjs")])
                    .args([scratch.root(), "{env: {log() {}}}"])
                    .args(way)
                    .succeeds();
                let expected = json!({"warmed": true, "cold": ["report_error"]});
                assert_eq!(seen.json(), expected, "the old {old} on Node {version} {way:?}");
            }
        }
    }
}
