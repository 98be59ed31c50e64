//! `hints bench SITE`. No time is asserted but the least that the link or the page must take.

use super::*;
use crate::support::{own, tool};
use std::process::Command;

const POLICY: &str = "Content-Security-Policy: default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
                      connect-src 'self'";

/// Bytes that do not compress.
fn noise(length: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(length as u64);
    (0..length).map(|_| rng.u8(..)).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
#[ignore = "needs Chromium, and Python's jsonschema"]
fn long_a_page_and_its_worker_share_the_link_and_a_slower_site_fails() {
    let scratch = Scratch::new();
    let [a, b] = ["a", "b"].map(|name| site(&scratch, name, "<script src=main.js></script>"));
    scratch.file("a/main.js", format!("{RUN} /* {} */", "This compresses well. ".repeat(50_000)));
    let download = |name: &str| format!("fetch('{name}').then((reply) => reply.arrayBuffer())");
    let (one, two) = (download("one.bin"), download("two.bin"));
    let worker = "new Promise((resolve) => (new Worker('worker.js').onmessage = resolve))";
    scratch.file("b/main.js", format!("Promise.all([{one}, {worker}]).then(() => {RUN})"));
    scratch.file("b/worker.js", format!("{two}.then(() => postMessage(0))"));
    scratch.file("b/one.bin", noise(1_000_000));
    scratch.file("b/two.bin", noise(1_000_000));

    let flags = ["--mbit=8", "--latency=10", "--no-repeat", "--runs=8", "--fail-if-slower"];
    let ran =
        hints(["bench", &a, &b, UNTIL, "--format=json", "--header", POLICY]).args(flags).exits(1);
    let bench = ran.json();
    crate::schemas::assert_fits("bench", &ran.stdout);
    assert_eq!(bench["first_visit"]["verdict"], "slower");
    assert!(number(&bench["a"]["first_visit"]["bytes"]) < 5000.0);
    assert!((2e6..2.005e6).contains(&number(&bench["b"]["first_visit"]["bytes"])));
    assert!(number(&bench["b"]["first_visit"]["ms"]["low"]) > 2000.0);
    let timeline = &bench["b"]["timeline"];
    let sum: f64 = timeline["phases"].as_object().unwrap().values().map(number).sum();
    assert!((sum - number(&timeline["ms"])).abs() < 0.01, "{timeline}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_policy_holds_in_a_timed_visit() {
    let scratch = Scratch::new();
    let site = site(&scratch, "site", &format!("<script>{RUN}</script>"));
    let ran = hints(["bench", &site, UNTIL, "--header", POLICY]).exits(1);
    says(&ran, "its policy's script-src-elem blocked inline");
}

#[test]
#[ignore = "needs Chromium, and Python's jsonschema"]
fn a_small_site_is_timed_and_cannot_be_helped() {
    let scratch = Scratch::new();
    let site = site(&scratch, "site", &format!("<script>{RUN}</script>"));
    let flags = ["--runs=8", "--no-repeat", "--latency=100", "--format=json"];
    let ran = hints(["bench", &site, UNTIL]).args(flags).succeeds();
    crate::schemas::assert_fits("bench", &ran.stdout);
    let bench = ran.json();
    assert!(
        number(&bench["a"]["first_visit"]["ms"]["low"]) > 200.0,
        "the page and then the module"
    );
    assert_eq!(bench["a"]["timeline"]["lazy_compiles"], 2, "`main` and `next` run");
    assert_eq!(bench["advice"]["modules"][0]["called_functions"], 2);
    assert_eq!(bench["advice"]["can_help"], false, "{bench}");
}

#[test]
#[ignore = "needs Chromium"]
fn long_one_site_gets_advice_and_a_repeat_visit_downloads_nothing() {
    let scratch = Scratch::new();
    let site = site(&scratch, "site", &format!("<script>{RUN}</script>"));
    let unused: String = noise(8 << 17)
        .chunks(8)
        .map(|it| format!("i64.const {} drop ", i64::from_le_bytes(it.try_into().unwrap())))
        .collect();
    let text =
        format!(r#"(module (func (export "main") (result i32) i32.const 1) (func {unused}))"#);
    scratch.file("site/app.wasm", wat::parse_str(text).unwrap());
    let bench = hints(["bench", &site, UNTIL, "--runs=8", "--format=json"]).succeeds().json();
    let (advice, sent) = (&bench["advice"], number(&bench["a"]["first_visit"]["bytes"]));
    assert_eq!(
        [&advice["can_help"], &bench["a"]["repeat_visit"]["bytes"]],
        [&json!(true), &json!(0)]
    );
    let unused = number(&advice["modules"][0]["unused_bytes"]);
    assert!(unused > 1e6 && (sent - unused) < 5000.0, "{advice}");
    assert!((number(&advice["download_ms"]) - unused / 2500.0).abs() < 0.01);
}

/// Its page calls 3,000 small functions with some work after each. One download outlasts that, and one is cancelled.
fn busy_site(scratch: &Scratch) -> String {
    let script = "fetch('late.bin').then((reply) => reply.arrayBuffer());
        await fetch('dropped.bin').then((reply) => reply.body.cancel());
        const { instance } = await WebAssembly.instantiateStreaming(fetch('app.wasm'));
        for (const call of Object.values(instance.exports)) for (let at = call(); at < 2e4; at++) window.last = at;
        window.ready = true;";
    let site = site(scratch, "busy", &format!("<script type=module>{script}</script>"));
    let function = |at| format!(r#"(func (export "f{at}") (result i32) i32.const {at})"#);
    let module = format!("(module {})", String::from_iter((0..3000).map(function)));
    scratch.file("busy/app.wasm", wat::parse_str(module).unwrap());
    scratch.file("busy/late.bin", noise(4_000_000));
    scratch.file("busy/dropped.bin", noise(1_000_000));
    site
}

/// Has `timeline.mjs` read the page of these sites, which must open with `headline`.
fn read_timeline(scratch: &Scratch, sites: &[&str], headline: &str) {
    let page = scratch.path("bench.html");
    let flags = ["--runs=8", "--no-repeat", "--mbit=4", "--latency=0", "--format=html"];
    hints(["bench", UNTIL, "-o", &page]).args(sites).args(flags).succeeds();
    let mut node = Command::new(tool("node24/bin/node"));
    node.args([&own("tests/cli/site/timeline.mjs"), &page, headline]).succeeds();
}

#[test]
#[ignore = "needs Node, Chromium and Firefox"]
fn the_timeline_shows_what_the_trace_says() {
    let scratch = Scratch::new();
    read_timeline(&scratch, &[&busy_site(&scratch)], "^A first visit takes \\d+ ms$");
}

#[test]
#[ignore = "needs Node, Chromium and Firefox"]
fn long_the_page_of_two_sites_opens_with_how_much_faster_b_is() {
    let scratch = Scratch::new();
    let script = format!("<script>setTimeout(() => {RUN}, 6000)</script>");
    let sites = [&*site(&scratch, "slow", &script), &busy_site(&scratch)];
    read_timeline(&scratch, &sites, "^B is [\\d.]+ times as fast as A$");
}

#[test]
#[ignore = "needs Firefox"]
fn long_firefox_is_timed_too_and_gets_a_precompressed_file() {
    use std::io::Write;
    let scratch = Scratch::new();
    let site = site(&scratch, "<site>", "<script src=main.js></script>");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(RUN.as_bytes()).unwrap();
    scratch.file("<site>/main.js", "throw new Error('the sibling was not sent')");
    scratch.file("<site>/main.js.gz", gzip.finish().unwrap());
    let flags = ["--runs=8", "--browser=firefox-esr", "--format=html"];
    let page = hints(["bench", &site, UNTIL]).args(flags).succeeds().text();
    assert!(page.contains(">Firefox ") && page.contains(">/app.wasm<"), "{page}");
    assert!(page.contains(", 0 B in a repeat visit"), "{page}");
    assert!(page.contains("&lt;site>") && !page.contains("<site>"));
}

#[test]
#[ignore = "needs Chromium and Firefox"]
fn a_timed_visit_is_over_http_2() {
    let page = "<script type=module>const reply = await fetch('app.wasm', { method: 'HEAD' });
        const [{ nextHopProtocol }] = performance.getEntriesByType('navigation');
        const { byteLength } = await reply.arrayBuffer();
        throw new Error([nextHopProtocol, reply.headers.get('content-length') > 0, byteLength])</script>";
    let scratch = Scratch::new();
    let site = site(&scratch, "site", page);
    for browser in ["chromium", "firefox-esr"] {
        says(&hints(["bench", &site, UNTIL, "--browser", browser]).exits(1), "h2,true,0");
    }
}
