//! An optimized site in a real Chromium.

use super::*;
use crate::support::{own, tool};
use base64::Engine;
use std::process::Command;

/// What `main` and `rare` give, and the number of exports.
const RIGHT: &str = "42,294,3";

/// Visits a site once for each case. Gives the value of `until`, the page's errors and the files that it asked for.
pub fn visit(folder: &str, base: &str, until: &str, cases: &[Value]) -> Vec<Value> {
    let mut node = Command::new(tool("node24/bin/node"));
    node.args([own("tests/cli/optimize/visit.mjs"), tool("js/node_modules/playwright-core")]);
    node.args([folder, base, until, &json!(cases).to_string()]).succeeds().json_lines()
}

#[test]
#[ignore = "needs Chromium, Node 24 and playwright-core"]
fn unchanged_glue_gets_the_parts_in_every_way_and_the_original_if_they_fail() {
    let scratch = app_site("");
    for (name, bytes) in tree(&own("tests/cli/optimize/site")) {
        scratch.file(&format!("dist/{name}"), bytes);
    }
    fs::copy(scratch.path("dist/workers/worker.js"), scratch.path("dist/workers/stranger.js"))
        .unwrap();
    let digest = base64::prelude::BASE64_STANDARD.encode(Sha256::digest(app()));
    scratch.file("dist/app.integrity", format!("sha256-{digest}"));
    let record = [
        "record",
        "dist",
        "--base=/shop/",
        "--until=window.results",
        "--runs=1",
        "-o",
        "app.profile",
    ];
    hints(record).current_dir(scratch.root()).succeeds();
    optimized(&scratch, &[]);

    // A page does not report a worker of the warm-up that cannot be parsed.
    let worker = scratch.path(&format!("fast/{}", named(&scratch, "hints-warm-up", ".js")));
    Command::new(tool("node24/bin/node")).args(["--check", &worker]).succeeds();

    // Each case says whether the visitor is to get the original.
    let cases = [
        (json!({"query": ""}), false),
        (json!({"query": "unseen"}), false),
        (json!({"query": "unseen", "headers": {"cache-control": "no-store"}}), false),
        (json!({"query": "unseen", "failing": ".rest-", "times": 2}), false),
        (json!({"query": "unseen,strangers"}), true),
        (json!({"query": "unseen", "failing": ".first-"}), true),
        (json!({"query": "unseen", "failing": ".first-", "by": "page"}), true),
        (json!({"query": "unseen", "failing": ".first-", "by": "reset"}), true),
        (json!({"query": "unseen", "failing": "hints-loader"}), true),
        (json!({"query": "unseen", "failing": "hints-warm-up"}), false),
    ];
    let mut all = Vec::from_iter(cases.iter().map(|(case, _)| case.clone()));
    all.extend([
        json!({"query": "unseen", "failing": ".data-"}),
        json!({"query": "unseen", "failing": ".rest-"}),
    ]);
    let visits = visit(&scratch.path("fast"), "/shop/", "window.results", &all);
    let results = |visit: &Value| {
        assert_eq!(visit["complaints"], json!([]));
        Vec::from_iter(
            visit["results"]
                .as_object()
                .unwrap()
                .values()
                .map(|it| it.as_str().unwrap().to_owned()),
        )
    };
    let gets_original =
        |visit: &Value| visit["asked"].as_array().unwrap().contains(&json!("app.wasm"));
    for ((case, is_original), visit) in cases.iter().zip(&visits) {
        assert!(results(visit).iter().all(|result| result == RIGHT), "{case}: {visit}");
        assert_eq!(gets_original(visit), *is_original, "{case}: {visit}");
    }
    let [.., no_data, no_rest] = &visits[..] else { panic!("{visits:?}") };
    assert!(
        results(no_data).iter().all(|result| result == RIGHT) && gets_original(no_data),
        "{no_data}"
    );
    let rest = format!("/shop/{}: the server answered 404", named(&scratch, ".rest-", ".wasm"));
    assert!(results(no_rest).iter().all(|result| result.ends_with(&rest)), "{no_rest}");
}

#[test]
#[ignore = "needs Chromium, Node 24 and playwright-core"]
fn data_that_is_too_large_to_link_at_once_is_in_place_before_the_start_function() {
    const BYTES: usize = 9 << 20;
    let module = wat::parse_str(format!(
        r#"(module (memory 145) (data (i32.const 0) "{}z") (start $start)
            (global $seen (export "seen") (mut i32) (i32.const 0))
            (func $start (global.set $seen (i32.load8_u (i32.const {BYTES})))))"#,
        "a".repeat(BYTES)
    ));
    let scratch = app_site(
        r#"<script type=module>const { instance } = await WebAssembly.instantiateStreaming(fetch("app.wasm"));
        window.results = { seen: instance.exports.seen.value }</script>"#,
    );
    let modules = [("app.wasm".into(), module.unwrap())];
    scratch.file("dist/app.wasm", &modules[0].1);
    scratch.file("app.profile", profile(&modules, &mut |_| true));
    optimized(&scratch, &[]);
    let visit = &visit(&scratch.path("fast"), "/", "window.results", &[json!({"query": ""})])[0];
    assert_eq!(visit["results"]["seen"], b'z', "{visit}");
    let asked = visit["asked"].as_array().unwrap();
    assert!(asked.contains(&json!(named(&scratch, ".data-", ".wasm"))), "{visit}");
    assert!(!asked.contains(&json!("app.wasm")), "{visit}");
}

#[test]
#[ignore = "needs Chromium"]
fn with_until_a_lever_that_breaks_the_site_is_dropped() {
    // This glue looks for its data in the file, where only "data last" takes it from.
    let scratch = app_site(
        r#"<script type=module>const bytes = await (await fetch("app.wasm")).bytes();
        if (!bytes.join().includes("42,0,0,0,7")) throw new Error("no data");
        window.ready = (await WebAssembly.instantiate(bytes)).instance.exports.main()</script>"#,
    );
    let command =
        ["optimize", "dist", "-o", "fast", "--until=window.ready", "--always", "--runs=1"];
    let flags = ["--no-split", "--no-warmup", "--link=local"];
    let summary = hints(command).args(flags).current_dir(scratch.root()).succeeds().text();
    assert!(
        summary.contains("dropped data last: the optimized site: the page failed: Error: no data"),
        "{summary}"
    );
    assert!(summary.contains("\nbefore ") && summary.contains("One first visit each"), "{summary}");
    assert!(tree(&scratch.path("fast")).keys().all(|name| !name.contains(".data-")));
}
