//! Real packages, optimized and then given a task that their profile never saw. Each page checks its own result.

use super::browser::visit;
use super::*;
use crate::support::{own, tool};
use flate2::read::GzEncoder;
use std::process::Command;

/// This is just above the largest loader of these sites, with its configuration and with gzip, so that growth is noticed.
const MAX_LOADER_BYTES: usize = 5100;

/// Records a site with these flags and optimizes it into `fast`. Gives the summary too.
#[track_caller]
fn recorded_and_optimized(site: &str, until: &str, flags: &[&str]) -> (Scratch, String) {
    let scratch = Scratch::new();
    let record =
        ["record", site, "--until", until, "--runs=1", "--timeout=5m", "-o", "app.profile"];
    hints(record).args(flags).current_dir(scratch.root()).succeeds();
    let optimize = ["optimize", site, "--from", "app.profile", "-o", "fast", "--always"];
    let summary = hints(optimize).current_dir(scratch.root()).succeeds().text();
    (scratch, summary)
}

/// The size with gzip of each loader, which is the file of a tag or the first line of a script.
fn loader_sizes(scratch: &Scratch) -> Vec<(String, usize)> {
    let size = |(name, bytes): (String, Vec<u8>)| {
        let text = str::from_utf8(&bytes).ok()?;
        let first_line = text.lines().next().filter(|line| line.contains(LOADER_COMMENT));
        let loader = first_line.or(name.starts_with("hints-loader.").then_some(text))?;
        let mut gzip = GzEncoder::new(loader.as_bytes(), flate2::Compression::best());
        Some((name, gzip.read_to_end(&mut Vec::new()).unwrap()))
    };
    tree(&scratch.path("fast")).into_iter().filter_map(size).collect()
}

/// Optimizes a site into `fast`, and expects each of these queries to reach the result with the parts of `module`.
/// With `busy`, the other task is then repeated until the whole code has taken over.
#[track_caller]
fn works_in_parts(site: &str, module: &str, until: &str, queries: &[&str], busy: bool) {
    let (scratch, summary) = recorded_and_optimized(site, until, &[]);
    let cases =
        queries.iter().map(|query| json!({"query": query, "busy": busy && *query == "other"}));
    let visits = visit(&scratch.path("fast"), "/", until, &Vec::from_iter(cases));
    assert_eq!(visits.len(), queries.len());
    for (query, visit) in queries.iter().zip(visits) {
        assert!(!visit["results"].is_null() && visit["complaints"] == json!([]), "{site}: {visit}");
        let asked = visit["asked"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
        let of_module =
            Vec::from_iter(asked.filter(|it| it.contains(module) && it.ends_with(".wasm")));
        let is_part = |name: &&str| {
            [".hints.", ".first-", ".data-", ".rest-", ".whole-"].iter().any(|it| name.contains(it))
        };
        let has_first = of_module.iter().any(|name| name.contains(".first-"));
        assert!(has_first && of_module.iter().all(is_part), "{site}: {summary}{visit}");
        let has_whole = of_module.iter().any(|name| name.contains(".whole-"));
        assert!(has_whole || !busy || *query != "other", "{site}: {visit}");
    }

    let sizes = loader_sizes(&scratch);
    println!("{site}: {sizes:?}");
    let largest = sizes.iter().map(|(_, bytes)| *bytes).max().expect("there is no loader");
    assert!(largest <= MAX_LOADER_BYTES, "{site}: a loader is too large: {sizes:?}");
}

#[track_caller]
fn package_works(name: &str, module: &str) {
    works_in_parts(&tool(&format!("sites/{name}")), module, "window.ready", &["", "other"], false);
}

#[track_caller]
fn package_is_handed_over(name: &str, module: &str) {
    works_in_parts(&tool(&format!("sites/{name}")), module, "window.ready", &["", "other"], true);
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_swc_on_the_page_thread() {
    package_is_handed_over("swc", "wasm_bg");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_biome_on_the_page_thread() {
    package_is_handed_over("biome", "biome_wasm_bg");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_canvaskit_on_the_page_thread() {
    package_is_handed_over("canvaskit", "canvaskit");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_sqljs_on_the_page_thread() {
    package_is_handed_over("sqljs", "sql-wasm");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_automerge_in_a_bundle() {
    package_works("automerge", "automerge");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_ffmpeg_in_a_module_worker() {
    package_works("ffmpeg", "ffmpeg-core");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_esbuild_in_a_worker_from_a_string() {
    package_is_handed_over("esbuild", "esbuild");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_tree_sitter_with_a_side_module() {
    package_works("tree-sitter", "tree-sitter");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_pyodide_with_dynamic_linking() {
    package_works("pyodide", "pyodide");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_pglite_with_several_modules() {
    package_works("pglite", "pglite");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_onnx_runtime_with_one_thread_is_left_alone_since_a_visitor_may_have_more() {
    let site = tool("sites/onnxruntime");
    let (scratch, summary) = recorded_and_optimized(&site, "window.ready", &[]);
    assert!(
        summary.contains("threaded.wasm: left alone, since the site keeps its `Module`"),
        "{summary}"
    );
    assert!(is_copy_of(&scratch, &site));
}

#[test]
#[ignore = "needs Chromium and the sites"]
fn long_onnx_runtime_with_threads_is_left_alone() {
    let site = tool("sites/onnxruntime");
    let (scratch, summary) = recorded_and_optimized(&site, "window.ready", &crate::site::ISOLATED);
    assert!(summary.contains("threaded.wasm: left alone, since the site posts"), "{summary}");
    assert!(is_copy_of(&scratch, &site));
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and npm"]
fn long_the_vite_example_builds_and_works() {
    let project = Scratch::new();
    for name in ["index.html", "package.json"] {
        project.file(name, fs::read(own(&format!("examples/vite-site/{name}"))).unwrap());
    }
    for arguments in [&["install"][..], &["run", "build"]] {
        Command::new("npm").args(arguments).current_dir(project.root()).succeeds();
    }
    let until = r#"document.querySelector("pre").textContent"#;
    works_in_parts(&project.path("dist"), "wasm_bg", until, &[""], false);
}
