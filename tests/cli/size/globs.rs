//! A glob means the same in every command and in every view.

use super::{NEW_JAR, NEW_WASM, at, children, module, number, tree};
use crate::pack::{gzip, zip};
use crate::support::{Run, Scratch, hints, testdata};
use serde_json::Value;

pub const VIEWS: [&str; 9] = [
    "structure",
    "section",
    "owner",
    "package",
    "type",
    "method",
    "generic",
    "duplicate",
    "retained",
];

/// The bytes that `--filter` keeps.
pub fn filtered(args: &[&str], glob: &str) -> u64 {
    let root = tree(&[args, &["--filter", glob]].concat());
    let kept = children(&root).iter().filter(|node| node["kind"] != "rest");
    kept.map(|node| number(node, "bytes")).sum()
}

/// What a budget finds of each glob.
fn counted(args: &[&str], globs: &[&str]) -> Vec<u64> {
    let scratch = Scratch::new();
    let rule = |glob: &&str| format!("[[budget]]\nname = '{glob}'\nsize = '1 GB'\n");
    let file = scratch.file("budget.toml", globs.iter().map(rule).collect::<String>());
    let result = hints(args).args(["--format=json", "--budget", &file]).succeeds().json();
    result["budgets"].as_array().unwrap().iter().map(|it| number(it, "actual")).collect()
}

fn sum(list: &Value, key: &str) -> u64 {
    list.as_array().unwrap().iter().map(|item| number(item, key)).sum()
}

/// Each function has a size of its own power of two, so a sum says which were selected.
#[test]
fn each_command_selects_the_same_functions() {
    let functions = [
        ("shop::cart::Cart::add", 4),
        ("<shop::cart::Cart as core::fmt::Debug>::fmt", 8),
        ("core::fmt::write", 16),
        ("void till::sort<int>(int*)", 32),
        ("main", 64),
        ("org.example.io.File.add", 128),
    ];
    let scratch = Scratch::new();
    let (path, out) = (scratch.file("m.wasm", module(&functions)), scratch.path("out.wasm"));
    for (glob, bytes) in [
        ("shop", 4 + 8),
        ("shop::*", 4 + 8),
        ("shop::cart::Cart", 4 + 8),
        ("<shop::cart::Cart>::add", 4),
        ("shop::cart", 4 + 8),
        ("{main,till}", 32 + 64),
        ("core", 16),
        ("*fmt*", 8 + 16),
        ("add", 4 + 128),
        ("till", 32),
        ("org.example", 128),
        ("*n*", 32 + 64),
    ] {
        let views = ["--by=owner", "--by=method", "--by=structure", "--by=retained"];
        // A part of the name of a section may match too.
        for by in views.into_iter().filter(|by| glob != "*n*" || *by == "--by=method") {
            assert_eq!(filtered(&["size", &path, by], glob), bytes, "{glob} {by}");
        }
        if glob != "*n*" {
            assert_eq!(counted(&["size", &path], &[glob]), [bytes], "{glob}");
            let excluded = hints(["size", &path, "--format=json", "--exclude", glob]).succeeds();
            assert_eq!(excluded.json()["excluded"]["bytes"], bytes, "{glob}");
        }
        for (command, flag) in [("list", "--filter"), ("size", "--why")] {
            let found = hints([command, &path, "--format=json", flag, glob]).succeeds().json();
            assert_eq!(sum(&found["items"], "bytes"), bytes, "{glob} {flag}");
        }
        hints(["inject", &path, "-o", &out, &format!("--set={glob}=eager")]).succeeds();
        let mut hinted = hints(["list", &out, "--format=json"]).succeeds().json()["items"].take();
        hinted.as_array_mut().unwrap().retain(|item| item["hint"].is_string());
        assert_eq!(sum(&hinted, "bytes"), bytes, "{glob} --set");
    }
}

#[test]
fn a_crate_counts_only_the_functions_that_are_left() {
    let scratch = Scratch::new();
    let path = scratch.file("m.wasm", module(&[("a::f", 2), ("a::g", 2), ("a::h", 2)]));
    for (option, count) in [("--filter=f", 1), ("--exclude=f", 2)] {
        assert_eq!(at(&tree(&["size", &path, "--by=owner", option]), &["a"])["count"], count);
    }
}

#[test]
fn a_function_answers_to_its_exports_and_one_with_no_name_to_no_letter() {
    let scratch = Scratch::new();
    let text = r#"(module (func $dlmalloc (export "malloc") nop) (func nop nop nop))"#;
    let path = scratch.file("m.wasm", wat::parse_str(text).unwrap());
    for (glob, bytes) in [("malloc", 3), ("f*", 0), ("func[1]", 5)] {
        assert_eq!(filtered(&["size", &path, "--by=function"], glob), bytes, "{glob}");
        let listed =
            hints(["list", &path, "--kind=function", "--format=json", "--filter", glob]).succeeds();
        assert_eq!(sum(&listed.json()["items"], "bytes"), bytes, "{glob}");
        assert!(!listed.text().contains("aliases"));
        let why = hints(["size", &path, "--why", glob]).run();
        assert_eq!(why.code == 0, bytes > 0, "{glob}");
    }
}

#[test]
fn list_and_size_select_the_same_methods() {
    for (input, globs) in [
        (
            NEW_JAR,
            &[
                "notes",
                "notes.export",
                "Notebook",
                "add",
                "*::tidy()",
                "notes.Notebook.add",
                "Notebook.add",
            ][..],
        ),
        (
            "testdata/dotnet/Shop.dll",
            &["Shop.Cart", "Cart", "Tax", "*::Total()", "*.Total()", "Cart::Total"],
        ),
        (
            "testdata/il2cpp/Build",
            &["MyGame.Point", "Hit", "*::Update()", "MyGame.Player.Update", "Player.Inventory"],
        ),
    ] {
        for glob in globs {
            let mut listed =
                hints(["list", input, "--kind=method", "--format=json", "--filter", glob]);
            let listed = listed.succeeds().json()["items"].as_array().unwrap().len();
            let root = tree(&["size", input, "--by=method", "--filter", glob]);
            let kept = children(&root).iter().filter(|node| node["kind"] == "method").count();
            assert_eq!((kept > 0, listed), (true, kept), "{input} {glob}");
        }
    }
}

#[test]
fn a_budget_does_not_depend_on_the_view() {
    let globs = ["calc", "core::fmt::write", "code", "*.rs"];
    let scratch = Scratch::new();
    for (name, from) in [("a.wasm", NEW_WASM), ("b.wasm", "testdata/size/dwarf.wasm")] {
        scratch.file(name, testdata(from.trim_start_matches("testdata/")));
    }
    let size = |by| ["size", scratch.root(), "--by", by];
    let shown = globs.iter().zip(["owner", "owner", "section", "source"]);
    let expected = Vec::from_iter(shown.map(|(glob, by)| filtered(&size(by), glob)));
    assert!(!expected.contains(&0));
    for by in VIEWS.into_iter().chain(["source"]) {
        assert_eq!(counted(&size(by), &globs), expected, "{by}");
    }
}

#[test]
fn an_excluded_package_is_no_part_of_the_whole_in_any_view() {
    let scratch = Scratch::new();
    let budget = scratch.file("budget.toml", "size = '1 MB'");
    let whole = |by| {
        let args =
            ["size", NEW_JAR, "--exclude=notes.export", "--format=json", "--budget", &budget];
        hints(args).arg(by).succeeds().json()["budgets"][0]["actual"].as_u64().unwrap()
    };
    assert_eq!(whole("--by=structure"), whole("--by=owner"));
    assert!(whole("--by=structure") < testdata("size/new.jar").len() as u64);
}

#[test]
fn files_count_whatever_else_matches_and_each_byte_counts_once() {
    let (inner, cart) = (testdata("size/new.jar"), testdata("jvm/Cart.class"));
    let unpacked = number(&tree(&["size", NEW_JAR]), "bytes");
    let code = module(&[("org.jar.Tool.run", 40), ("notes.Pad.run", 7)]);
    let entries = [
        ("lib/notes.jar", &inner[..]),
        ("a.wasm", &code),
        ("a.wasm.gz", &gzip(&code)),
        ("com/shop/Cart.class", &cart),
        ("docs/notes.txt", b"abc"),
    ];
    let scratch = Scratch::new();
    let path = scratch.file("app.jar", zip(&entries));
    let package = filtered(&["size", NEW_JAR, "--by=owner"], "notes");
    assert_eq!(
        counted(&["size", &path], &["*.jar", "notes*", "notes", "docs", "org.jar"]),
        [unpacked, unpacked + 7 + 3, package + 7, 3, 40]
    );
}
