//! Warming up in Chromium, and the example.

use super::*;
use serde_json::json;
use std::process::Command;

fn play(scratch: &Scratch, scenario: &str) -> Value {
    let playwright = tool("js/node_modules/playwright-core");
    Command::new(node(24))
        .args([&here("page.mjs"), &playwright, scratch.root(), scenario])
        .succeeds()
        .json()
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_is_warmed_by_a_worker_or_in_slices_if_its_policy_forbids_one() {
    let scratch = Scratch::new();
    warm(&scratch, MODULE, &["--from", PROFILE]);
    let page = "<script>var done = (async () => {
        let slices = 0;
        const idle = requestIdleCallback;
        requestIdleCallback = (action) => (slices++, idle(action));
        const module = await WebAssembly.compileStreaming(fetch('warm.wasm'));
        const warmed = await (await import('./warm-up.mjs')).warmUp(module);
        const { exports } = await WebAssembly.instantiate(module, {env: {log() {}}});
        const cold = ['report_error', 'invert', 'main'].filter((name) => %IsUncompiledWasmFunction(exports[name]));
        return { warmed, cold, sliced: slices > 0 };
    })()</script>";
    scratch.file("free.html", page);
    let policy = r#"<meta http-equiv="Content-Security-Policy" content="worker-src 'none'">"#;
    scratch.file("no-workers.html", format!("{policy}{page}"));
    let expected =
        |sliced: bool| json!({"warmed": true, "cold": ["report_error"], "sliced": sliced});
    assert_eq!(play(&scratch, "warm"), json!([expected(false), expected(true)]));
}

#[test]
#[cfg(unix)]
#[ignore = "needs Chromium and the workloads"]
fn the_example_works_as_its_readme_says() {
    let (scratch, example) = (Scratch::new(), format!("{ROOT}/examples/faster-page"));
    for name in ["index.html", "job.mjs", "train.mjs"] {
        fs::copy(format!("{example}/{name}"), scratch.path(name)).unwrap();
    }
    // This stands for `npm install`.
    std::os::unix::fs::symlink(tool("workloads/node_modules"), scratch.path("node_modules"))
        .unwrap();
    let installed = json_file(&scratch.path("node_modules/esbuild-wasm/package.json"));
    assert_eq!(
        json_file(&format!("{example}/package.json"))["dependencies"]["esbuild-wasm"],
        installed["version"]
    );

    let (readme, node) = (fs::read_to_string(format!("{example}/README.md")).unwrap(), node(22));
    let mut printed = String::new();
    for line in readme.lines().filter_map(|line| line.strip_prefix("hints ")) {
        let words = line.split(' ').map(|word| if word == "node" { &node } else { word });
        printed += &hints(words).current_dir(scratch.root()).succeeds().text();
    }
    assert!(printed.contains("class Stack{"), "{printed}");
    assert_eq!(play(&scratch, "example").as_str().unwrap().trim(), printed.trim());
}
