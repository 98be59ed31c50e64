//! Real packages, in the sites that `benches/sites.mjs` makes. Each page checks its own result.

use super::*;
use crate::support::tool;

/// Records a site, and expects these modules to have run: the end of a file's name, how it was
/// compiled, and where.
#[track_caller]
fn recorded(name: &str, expected: &[(&str, &str, &str)]) -> Vec<Value> {
    let site = tool(&format!("sites/{name}"));
    // Without the headers, ONNX Runtime makes do with one thread.
    let mut flags = vec![UNTIL, "--runs=1", "--timeout=5m"];
    flags.extend(ISOLATED.into_iter().filter(|_| name == "onnxruntime"));
    let (profile, ran) = record(&Scratch::new(), &site, &flags);
    assert!(!ran.stderr.contains("warning"), "{name}: {}", ran.stderr);
    let find = |&(ending, api, kind): &(&str, &str, &str)| {
        let key = if ending.ends_with(".js") { "base64_in" } else { "file" };
        let mut modules = profile["modules"].as_array().unwrap().iter();
        let module = modules.find(|it| it[key].as_str().is_some_and(|file| file.ends_with(ending)));
        let module = module.unwrap_or_else(|| panic!("no {ending} in {name}: {}", ran.stderr));
        let compile = &module["compiles"][0];
        assert_eq!([&compile["api"], &compile["thread"]["kind"]], [api, kind], "{name}: {ending}");
        assert!(module["called"].as_array().unwrap().len() > 2, "{name}: {}", ran.stderr);
        module.clone()
    };
    expected.iter().map(find).collect()
}

#[test]
#[ignore = "needs Chromium and the sites"]
fn long_packages_that_stream_their_own_url() {
    recorded("swc", &[("wasm_bg.wasm", "instantiateStreaming", "page")]);
    recorded("biome", &[("biome_wasm_bg.wasm", "instantiateStreaming", "page")]);
    recorded("sqljs", &[("sql-wasm.wasm", "instantiateStreaming", "page")]);
    recorded("pyodide", &[("pyodide.asm.wasm", "instantiateStreaming", "page")]);
}

#[test]
#[ignore = "needs Chromium and the sites"]
fn long_packages_that_take_no_module() {
    recorded("canvaskit", &[("canvaskit.wasm", "instantiateStreaming", "page")]);
    recorded("automerge", &[(".wasm", "instantiateStreaming", "page")]);
}

#[test]
#[ignore = "needs Chromium and the sites"]
fn long_packages_with_workers_and_threads() {
    let ffmpeg = recorded("ffmpeg", &[("ffmpeg-core.wasm", "instantiateStreaming", "worker")]);
    assert_eq!(ffmpeg[0]["compiles"][0]["thread"]["script"], "ffmpeg/worker.js");
    recorded("esbuild", &[("esbuild.wasm", "instantiateStreaming", "worker")]);
    let onnx = recorded("onnxruntime", &[("threaded.wasm", "instantiateStreaming", "page")]);
    assert_eq!(onnx[0]["posted_to"][0]["script"], "ort-wasm-simd-threaded.mjs");
    assert_eq!(onnx[0]["instances"], 2);
}

#[test]
#[ignore = "needs Chromium and the sites"]
fn long_packages_with_several_modules() {
    let main = ("web-tree-sitter.wasm", "instantiateStreaming", "page");
    recorded("tree-sitter", &[main, ("javascript.wasm", "compileStreaming", "page")]);
    let compiled = |file| (file, "instantiateStreaming", "page");
    recorded("pglite", &[compiled("pglite.wasm"), compiled("initdb.wasm")]);
}

#[test]
#[ignore = "needs Chromium and the sites"]
fn long_packages_in_base64() {
    recorded("opencv", &[("opencv.js", "instantiate", "page")]);
    // Shiki compresses its module first, so no file is seen to hold it.
    let (profile, _) = record(&Scratch::new(), &tool("sites/shiki"), &[UNTIL, "--runs=1"]);
    let module = &profile["modules"][0];
    assert!(module["file"].is_null() && module["called"].as_array().unwrap().len() > 20);
}

/// V8 compiles each function at its first call, so its own trace counts the functions that ran.
#[test]
#[ignore = "needs Chromium and the sites"]
fn long_a_profile_has_as_many_functions_as_chromium_compiles() {
    let flags = [UNTIL, "--runs=8", "--no-repeat", "--link=local", "--format=json"];
    let bench = hints(["bench", &tool("sites/canvaskit")]).args(flags).succeeds().json();
    let called = &bench["advice"]["modules"][0]["called_functions"];
    assert_eq!(&bench["a"]["timeline"]["lazy_compiles"], called);
}
