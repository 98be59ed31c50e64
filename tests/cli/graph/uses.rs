//! `list --uses` and `batch --uses`.

use super::{APP, LIB, all, json, names};
use crate::pack::{gzip, zip};
use crate::support::{Run, Scratch, hints, testdata, tool};
use serde_json::{Value, json};

fn users(path: &str, kind: &str, glob: &str) -> Vec<String> {
    let listed = json(&["list", path, "--kind", kind, "--uses", glob]);
    names(&listed["items"]).into_iter().map(String::from).collect()
}

fn line(path: &str, glob: &str) -> Value {
    hints(["batch", path, "--uses", glob]).run().json()
}

#[test]
fn a_use_is_a_call_a_supertype_an_annotation_or_a_signature() {
    assert_eq!(
        users(APP, "method", "java.lang.Runtime.exec*"),
        ["app.Named.start(java.util.List)"]
    );
    assert_eq!(users(APP, "method", "Runtime.exec"), ["app.Named.start(java.util.List)"]);
    assert_eq!(users(APP, "class", "lib.*"), ["app.Main", "app.Named"]);
    assert_eq!(users(APP, "class", "app.Marked"), ["app.Main"]);
    assert_eq!(users(LIB, "class", "Shape"), ["lib.shapes.Circle", "lib.shapes.Square"]);
    assert!(users(LIB, "class", "java.util").is_empty());
    let text = hints(["list", APP, "--uses=Circle", "--kind=class"]).succeeds().text();
    assert!(text.contains("uses=lib.shapes.Circle entry=app/Named.class"), "{text}");
}

/// A decoder leaves out the references of a file that lacks a word of the glob, and `*` has no words.
#[test]
fn a_glob_finds_each_name_that_a_search_for_all_has() {
    for path in [APP, "testdata/mapping/new.dex", "testdata/dotnet/Shop.dll"] {
        let everything = line(path, "*")["uses"].take();
        assert!(all(&everything).len() > 20, "{path}");
        for used in all(&everything).iter().step_by(7) {
            let found = line(path, used["name"].as_str().unwrap());
            assert!(all(&found["uses"]).contains(used), "{used} in {path}");
        }
    }
}

/// A decoder follows only the references of types that may use a match. A glob without words makes it follow all.
fn compare_with_a_whole_search(path: &str, globs: usize) {
    let everything = line(path, "*")["uses"].take();
    let (names, mut rng, mut found) = (names(&everything), fastrand::Rng::with_seed(28), 0);
    for round in 0..globs {
        let name = *rng.choice(&names).unwrap();
        let joints = name.match_indices(['.', '(', ' ']).map(|(at, _)| at).chain([0, name.len()]);
        let joints = Vec::from_iter(joints);
        let mut cuts = [0; 2].map(|_| *rng.choice(&joints).unwrap());
        cuts.sort_unstable();
        let glob = match round % 4 {
            0 => format!("--uses={}*{}", &name[..cuts[0]], &name[cuts[1]..]),
            1 => format!("--uses=*{}*", &name[cuts[0]..cuts[1]]),
            2 => format!("--uses={}", &name[..cuts[1].max(1)]),
            _ => format!("--uses={name}"),
        };
        let [narrow, whole] = [&*glob, "--uses=0?0"].map(|other| {
            let listed = hints(["list", path, "--format=csv", &glob, other]).succeeds().text();
            (listed, hints(["batch", path, &glob, other]).succeeds().json()["uses"].take())
        });
        assert_eq!(narrow, whole, "{glob} in {path}");
        found += usize::from(!all(&whole.1).is_empty());
    }
    assert!(found > globs / 2, "{found} in {path}");
}

#[test]
fn the_types_that_a_search_skips_use_no_match() {
    for path in ["testdata/mapping/new.dex", "testdata/dotnet/Shop.dll"] {
        compare_with_a_whole_search(path, 16);
    }
}

#[test]
#[ignore = "needs PowerShell and a real app"]
fn long_nor_do_those_of_real_files() {
    for path in ["android/settings-5.apk", "powershell/powershell/System.Linq.dll"] {
        compare_with_a_whole_search(&tool(path), 40);
    }
}

#[test]
fn a_line_says_what_it_uses_and_whether_it_was_searched_whole() {
    let scratch = Scratch::new();
    let (app, exec) = (testdata("graph/app.jar"), "java.lang.Runtime.exec*");
    let found = line(&scratch.file("a.zip", zip(&[("a.dat", &gzip(&app)), ("b.jar", &app)])), exec);
    let expected = json!([{"name": "java.lang.Runtime.exec(java.lang.String[])", "count": 2,
        "first": "app.Named.start(java.util.List)", "entry": "a.dat!/app/Named.class"}]);
    assert_eq!([&found["uses"], &found["uses_partial"]], [&expected, &json!(false)]);

    let zstd = b"\x28\xb5\x2f\xfd\0\0\0\0";
    for (name, content, is_partial) in [
        ("none.jar", testdata("graph/lib.jar"), false),
        ("text.txt", b"words".into(), false),
        ("cut.jar", zip(&[("A.class", &testdata("jvm/Cart.class")[..200])]), true),
        ("closed.zip", zip(&[("a.zst", zstd)]), true),
        ("a.zst", zstd.into(), true),
        ("empty.jar", Vec::new(), true),
        ("unity.data.gz", testdata("il2cpp/Build/Game.data.gz"), true),
    ] {
        let found = line(&scratch.file(name, content), exec);
        assert_eq!(
            [&found["uses"], &found["uses_partial"]],
            [&json!([]), &json!(is_partial)],
            "{name}"
        );
    }
    let csv = hints(["batch", APP, "--uses", exec, "--format=csv", "--sha256"]).succeeds().text();
    assert!(
        csv.lines().next().unwrap().ends_with(",uses,uses_partial,sha256")
            && csv.contains("app.Named.start")
    );
}

#[test]
fn a_batch_says_when_no_file_has_a_match() {
    for (glob, is_told) in [("--uses=Runtime.exe", true), ("--uses=Runtime.exec", false)] {
        let ran = hints(["batch", LIB, APP, glob]).succeeds();
        assert_eq!(ran.stderr.contains("no file refers to"), is_told, "{glob}");
    }
}

#[test]
fn the_imports_of_a_module_are_uses() {
    let module = r#"(module (import "wasi" "write" (func $write)) (import "wasi" "exit" (func))
        (func $log (call $write)) (func $main (export "main") (call $log)))"#;
    let scratch = Scratch::new();
    let path = scratch.file("a.wasm", wat::parse_str(module).unwrap());
    assert_eq!(users(&path, "function,import", "write"), ["log", "write"]);
    assert_eq!(users(&path, "function", "log"), ["main"]);
    let expected = json!([{"name": "exit", "from": "wasi", "count": 1},
        {"name": "write", "from": "wasi", "count": 1, "first": "log"}]);
    assert_eq!(line(&path, "wasi")["uses"], expected);
    assert_eq!(
        names(&json(&["size", &path, "--why=write"])["why"][0]["ways"][0]["steps"]),
        ["main", "log", "write"]
    );
}

#[test]
fn references_count_against_the_limits() {
    let ran = hints(["batch", APP, "--max-output=4kB"]).succeeds();
    assert_eq!(ran.json()["status"], "ok");
    let limited = hints(["batch", APP, "--max-output=4kB", "--uses=*"]).exits(1).json();
    assert_eq!([&limited["status"], &limited["uses_partial"]], [&json!("limit"), &json!(true)]);
}

#[test]
fn a_mapping_restores_the_name_of_an_inherited_method_in_a_call() {
    let scratch = Scratch::new();
    let mapping = "old.Base -> lib.shapes.Base:\n    int corners() -> sides\nold.Square -> lib.shapes.Square:\n";
    let mapping = scratch.file("mapping.txt", mapping);
    let listed = json(&[
        "list",
        "testdata/graph",
        "--symbols",
        &mapping,
        "--kind=method",
        "--uses=*.corners",
    ]);
    assert_eq!(names(&listed["items"]), ["app.Main.main(java.lang.String[])"]);
    assert_eq!(listed["items"][0]["uses"], "old.Square.corners()");
}
