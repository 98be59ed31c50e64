//! An optimized site in a real Chromium.

use super::*;
use crate::site::UNTIL_SOONER_IN_PARTS;
use crate::support::{own, tool};
use std::process::Command;

/// What `main` and `rare` give, and the number of exports.
const RIGHT: &str = "42,294,3";
/// The ways in which `site/page.mjs` loads the module.
const WAYS: &str = "streamed buffered atOnce classicWorker moduleWorker blobWorker";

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
    let summary = optimized(&scratch, &[]).text();
    assert!(!summary.contains("left alone"), "{summary}");

    // A page does not report a worker of the warm-up that cannot be parsed.
    let worker = scratch.path(&format!("fast/{}", named(&scratch, "hints-warm-up", ".js")));
    Command::new(tool("node24/bin/node")).args(["--check", &worker]).succeeds();

    // Each case says whether the visitor is to get the original.
    let cases = [
        (json!({"query": ""}), false),
        (json!({"query": "unseen"}), false),
        (json!({"query": "unseen", "headers": {"cache-control": "no-store"}}), false),
        (json!({"query": "unseen", "failing": ".hints."}), true),
        (json!({"query": "unseen", "failing": ".hints.", "by": "page"}), true),
        (json!({"query": "unseen", "failing": ".first-"}), true),
        (json!({"query": "unseen", "failing": ".first-", "by": "page"}), true),
        (json!({"query": "unseen", "failing": ".first-", "by": "reset"}), true),
        (json!({"query": "unseen", "failing": ".data-"}), true),
        // The worker that is made from a string has its loader from the tag.
        (json!({"query": "unseen", "failing": "hints-loader"}), true),
        (json!({"query": "unseen", "failing": "hints-warm-up"}), false),
    ];
    let all = Vec::from_iter(cases.iter().map(|(case, _)| case.clone()));
    let visits = visit(&scratch.path("fast"), "/shop/", "window.results", &all);
    assert_eq!(visits.len(), cases.len());
    let right = Value::from_iter(WAYS.split(' ').map(|way| (way, RIGHT)));
    for ((case, is_original), visit) in cases.iter().zip(&visits) {
        assert_eq!([&visit["results"], &visit["complaints"]], [&right, &json!([])], "{case}");
        let gets_original = visit["asked"].as_array().unwrap().contains(&json!("app.wasm"));
        assert_eq!(gets_original, *is_original, "{case}: {visit}");
    }
}

#[test]
#[ignore = "needs Chromium, Node 24 and playwright-core"]
fn a_call_whose_part_fails_a_few_times_gets_it_in_the_end() {
    let scratch = app_site(&format!(
        "<script type=module>window.results = (await {GLUE}).instance.exports.rare()</script>"
    ));
    optimized(&scratch, &[]);
    let case = json!({"query": "", "failing": ".rest-", "times": 3});
    let visit = &visit(&scratch.path("fast"), "/", "window.results", &[case])[0];
    assert_eq!([&visit["results"], &visit["complaints"]], [&json!(294), &json!([])], "{visit}");
    let asked = visit["asked"].as_array().unwrap();
    let rest = json!(named(&scratch, ".rest-", ".wasm"));
    assert!(asked.iter().filter(|name| **name == rest).count() > 3, "{visit}");
    assert!(!asked.contains(&json!("app.wasm")), "{visit}");
}

#[test]
#[ignore = "needs Chromium, Node 24 and playwright-core"]
fn long_a_call_whose_part_never_comes_tries_for_twenty_seconds_and_then_traps() {
    let scratch = app_site(
        r#"<script type=module>const { main, rare } = (await WebAssembly.instantiateStreaming(fetch("app.wasm"))).instance.exports;
        const start = Date.now();
        try {
            window.results = { rare: rare() };
        } catch ({ name, message }) {
            window.results = { name, message, ms: Date.now() - start, main: main() };
        }</script>"#,
    );
    optimized(&scratch, &[]);
    let case = json!({"query": "", "failing": ".rest-"});
    let results = &visit(&scratch.path("fast"), "/", "window.results", &[case])[0]["results"];
    assert_eq!(
        [&results["name"], &results["main"]],
        [&json!("RuntimeError"), &json!(42)],
        "{results}"
    );
    let cause = format!("/{}: status 404", named(&scratch, ".rest-", ".wasm"));
    assert!(results["message"].as_str().unwrap().ends_with(&cause), "{results}");
    assert!((20_000..30_000).contains(&results["ms"].as_u64().unwrap()), "{results}");
}

#[test]
#[ignore = "needs Chromium, Node 24 and playwright-core"]
fn no_link_of_the_page_downloads_the_original() {
    for relation in ["preload", "prefetch"] {
        // A prefetch waits until the page has loaded.
        let scratch = app_site(&format!(
            r#"<link rel={relation} href=app.wasm as=fetch crossorigin>
            <script type=module>const {{ instance }} = await {GLUE};
            setTimeout(() => (window.results = instance.exports.main()), 500)</script>"#
        ));
        optimized(&scratch, &[]);
        let visit =
            &visit(&scratch.path("fast"), "/", "window.results", &[json!({"query": ""})])[0];
        assert_eq!(visit["results"], 42, "{visit}");
        assert!(
            !visit["asked"].as_array().unwrap().contains(&json!("app.wasm")),
            "{relation}: {visit}"
        );
    }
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
    // This page watches its own downloads, which no recording can know.
    let scratch = app_site(
        r#"<script type=module>const { instance } = await WebAssembly.instantiateStreaming(fetch("app.wasm"));
        if (performance.getEntries().some(({ name }) => name.includes(".data-"))) throw new Error("a strange file");
        window.ready = instance.exports.main()</script>"#,
    );
    let command = ["optimize", "dist", "-o", "fast", UNTIL_SOONER_IN_PARTS, "--always", "--runs=1"];
    let flags = ["--no-split", "--no-warmup", "--link=local"];
    let summary = hints(command).args(flags).current_dir(scratch.root()).succeeds().text();
    assert!(
        summary.contains(
            "dropped data last: the optimized site: the page failed: Error: a strange file"
        ),
        "{summary}"
    );
    assert!(summary.contains("\nbefore ") && summary.contains("One first visit each"), "{summary}");
    assert!(tree(&scratch.path("fast")).keys().all(|name| !name.contains(".data-")));
}
