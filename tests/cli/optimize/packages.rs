//! Real packages, optimized and then given a task that their profile never saw. Each page checks its own result.

use super::browser::visit;
use super::*;
use crate::support::{own, tool};
use flate2::read::GzEncoder;
use std::io::Read;
use std::process::Command;

/// The loader's promised size, with gzip.
const MAX_LOADER_BYTES: usize = 5000;

/// Optimizes a site into `fast`, and expects each of these queries to reach the result with the parts of `module`.
/// With `busy`, the other task is then repeated until the whole code has taken over.
#[track_caller]
fn works_in_parts(site: &str, module: &str, until: &str, queries: &[&str], busy: bool) {
    let scratch = Scratch::new();
    let record =
        ["record", site, "--until", until, "--runs=1", "--timeout=5m", "-o", "app.profile"];
    hints(record).current_dir(scratch.root()).succeeds();
    let optimize = ["optimize", site, "--from", "app.profile", "-o", "fast", "--always"];
    hints(optimize).current_dir(scratch.root()).succeeds();

    let headers = json!({"cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "credentialless"});
    let cases = queries.iter().map(
        |query| json!({"query": query, "headers": headers, "busy": busy && *query == "other"}),
    );
    let visits = visit(&scratch.path("fast"), "/", until, &Vec::from_iter(cases));
    assert_eq!(visits.len(), queries.len());
    for (query, visit) in queries.iter().zip(visits) {
        assert!(!visit["results"].is_null() && visit["complaints"] == json!([]), "{site}: {visit}");
        let asked = visit["asked"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
        let of_module =
            Vec::from_iter(asked.filter(|it| it.contains(module) && it.ends_with(".wasm")));
        let is_part = |name: &&str| {
            [".first-", ".data-", ".rest-", ".whole-"].iter().any(|it| name.contains(it))
        };
        assert!(!of_module.is_empty() && of_module.iter().all(is_part), "{site}: {visit}");
        let has_whole = of_module.iter().any(|name| name.contains(".whole-"));
        assert!(has_whole || !busy || *query != "other", "{site}: {visit}");
    }

    let loader =
        fs::read(scratch.path(&format!("fast/{}", named(&scratch, "hints-loader", ".js"))));
    let mut packed = Vec::new();
    GzEncoder::new(&loader.unwrap()[..], Default::default()).read_to_end(&mut packed).unwrap();
    assert!(packed.len() <= MAX_LOADER_BYTES, "{site}: the loader has {} bytes", packed.len());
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
fn long_packages_on_the_page_thread() {
    package_is_handed_over("swc", "wasm_bg");
    package_is_handed_over("biome", "biome_wasm_bg");
    package_is_handed_over("canvaskit", "canvaskit");
    package_is_handed_over("sqljs", "sql-wasm");
    package_works("automerge", "automerge");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_packages_in_workers_and_threads() {
    package_works("ffmpeg", "ffmpeg-core");
    package_is_handed_over("esbuild", "esbuild");
    package_works("onnxruntime", "ort-wasm");
}

#[test]
#[ignore = "needs Chromium, Node 24, playwright-core and the sites"]
fn long_packages_with_side_modules() {
    package_works("tree-sitter", "tree-sitter");
    package_works("pyodide", "pyodide");
    package_works("pglite", "pglite");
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
