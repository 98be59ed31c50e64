//! Visits with no `--until`.

use super::*;

/// What each toolchain's runtime does, by its name, the page and `runtime.js`. There `run` runs the module.
const RUNTIMES: [(&str, &str, &str); 6] = [
    (
        "Unity",
        "<script>document.head.append(Object.assign(document.createElement('script'),
            { src: 'runtime.js', onload: () => createUnityInstance() }))</script>",
        "function createUnityInstance() { return run() }",
    ),
    (
        "Godot",
        "<script src=runtime.js></script><script>new Engine().start()</script>",
        "var Godot = async () => ({ callMain() {}, _godot_js_os_finish_async() {} });
         const Engine = class { async start() { const it = await Godot(); await run(); it.callMain() } }",
    ),
    (
        "Flutter",
        "<script src=runtime.js async></script>",
        "window._flutter = 'main.dart.js'; run().then(() => dispatchEvent(new Event('flutter-first-frame')))",
    ),
    (
        "Blazor",
        "<script src=runtime.js></script>",
        "window.Blazor = { _internal: {} };
         run().then(() => { Blazor._internal.renderBatch = () => {}; Blazor._internal.renderBatch() })",
    ),
    (
        "trunk",
        "<script type=module>await run(); dispatchEvent(new CustomEvent('TrunkApplicationStarted'))</script>",
        "",
    ),
    (
        "Emscripten",
        "<script>var Module = {}</script><script async src=runtime.js></script>",
        "function callMain() {} run().then(() => { Module['calledRun'] = true; callMain() })",
    ),
];

#[test]
#[ignore = "needs Chromium"]
fn a_visit_ends_when_the_toolchain_has_started_the_app() {
    for (name, page, runtime) in RUNTIMES {
        let scratch = Scratch::new();
        let run = format!("<base href=/shop/><script>const run = () => {RUN}</script>");
        let site = site(&scratch, "site", &(run + page));
        scratch.file("site/runtime.js", runtime);
        let (profile, ran) = record(&scratch, &site, &["--runs=1"]);
        says(&ran, &format!("recognised {name}: "));
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
        assert_eq!(calls(&profile["modules"][0]), 5, "{name}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn another_site_is_recorded_until_it_is_quiet() {
    let scratch = Scratch::new();
    let page = format!(
        "<script>setInterval(() => fetch('index.html?' + Math.random()), 500);
        setTimeout(() => {RUN}, 2500)</script>"
    );
    let site = site(&scratch, "site", &page);
    let (profile, ran) = record(&scratch, &site, &["--runs=1"]);
    says(&ran, "To time the site, say with --until");
    assert_eq!(calls(&profile["modules"][0]), 5);
}

#[test]
#[ignore = "needs Chromium"]
fn long_a_site_that_cannot_be_timed_loses_the_levers_that_give_it_new_errors() {
    let objects = "fetch('index.html').then((reply) => reply.text()).then((page) => {
        if (page.includes('hints' + '-loader')) throw new Error('changed');
    });";
    for (check, is_changed) in [("", true), (objects, false)] {
        let (scratch, page) = (Scratch::new(), format!("<script>{check} {RUN}</script>"));
        let (site, fast) = (site(&scratch, "site", &page), scratch.path("fast"));
        let ran = hints(["optimize", &site, "-o", &fast, "--always", "--format=json"]).succeeds();
        let summary: Value = serde_json::from_slice(&ran.stdout).unwrap();
        assert_eq!(summary["trial"], json!(null));
        assert_eq!(summary["modules"][0]["levers"].is_array(), is_changed, "{summary}");
        assert_eq!(ran.stderr.contains("Error: changed"), !is_changed, "{}", ran.stderr);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn long_a_wrong_guess_is_recorded_but_never_timed() {
    let scratch = Scratch::new();
    let site = site(&scratch, "site", &format!("<p>On createUnityInstance<script>{RUN}</script>"));
    let (profile, ran) = record(&scratch, &site, &["--runs=1"]);
    says(&ran, "warning: Unity did not start the app");
    assert_eq!(calls(&profile["modules"][0]), 5);
    let ran = hints(["bench", &site]).exits(1);
    says(&ran, "the page has gone quiet, and Unity has not started the app; say with --until");
    take_screenshot(&ran);
}
