//! The HTML reports, in Chromium and Firefox. The scripts in `page` drive them.

use super::globs::{VIEWS, filtered};
use super::{NEW_JAR, NEW_WASM, OLD_JAR, hostile, module};
use crate::pack::{stored_zip, zip};
use crate::support::{Run, Scratch, hints, own, testdata, tool};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::process::Command;

/// A profile of `module` in which its functions ran this many instructions.
fn profile(module: &[u8], functions: usize, heat: &[u64]) -> String {
    let code = wasmparser::Parser::new(0).parse_all(module).find_map(|payload| match payload {
        Ok(wasmparser::Payload::CodeSectionStart { unchecked_range, .. }) => Some(unchecked_range),
        _ => None,
    });
    let code = code.unwrap();
    let sha256 = format!("{:x}", Sha256::digest(&module[code.start as usize..code.end as usize]));
    let called = heat
        .iter()
        .enumerate()
        .map(|(i, heat)| json!({"function": i, "calls": 1, "instructions": heat}));
    let code = json!({"sha256": sha256, "imported_functions": 0, "functions": functions});
    let called: Value = called.collect();
    json!({"format": "hints-profile", "version": 1, "code": code, "instances": 1, "called": called})
        .to_string()
}

#[test]
fn a_profile_of_another_build_is_refused() {
    let scratch = Scratch::new();
    let stale = scratch.file("profile", profile(&module(&[("f", 2)]), 1, &[1]));
    let ran = hints(["size", NEW_WASM, "--format=html", "--profile", &stale]).exits(1);
    assert!(ran.stderr.contains("the profile is stale"), "{}", ran.stderr);
}

#[test]
fn text_and_json_say_how_much_ran() {
    let (scratch, ran) = (Scratch::new(), module(&[("a::f", 90), ("a::g", 80), ("a::h", 30)]));
    let (heat, path) = (scratch.file("profile", profile(&ran, 3, &[7])), scratch.file("m", &ran));
    for by in ["owner", "structure", "retained"] {
        let result = hints(["size", &path, "--profile", &heat, "--format=json", "--by", by])
            .succeeds()
            .json();
        crate::support::assert_sums(&result["tree"]);
        assert_eq!([&result["tree"]["ran"], &result["coverage"]["code_bytes"]], [90, 200]);
    }
    let text = hints(["size", &path, "--profile", &heat]).succeeds().text();
    assert!(text.ends_with("ran: 90 B of 200 B of code (45.0%), in 1 of 3 functions\n"), "{text}");
}

#[test]
fn the_page_of_a_batch_is_not_resumed() {
    let scratch = Scratch::new();
    let page = scratch.file("page.html", "kept");
    hints(["batch", NEW_JAR, "--format=html", "--resume", "-o", &page]).exits(2);
    assert_eq!(std::fs::read(page).unwrap(), b"kept");
}

/// Writes the page of a command, which must end with this status.
#[track_caller]
fn page(scratch: &Scratch, name: &str, code: i32, args: &[&str]) {
    hints(args).args(["--format=html", "-o", &scratch.path(&format!("{name}.html"))]).exits(code);
}

fn size_pages(scratch: &Scratch) {
    page(scratch, "size", 0, &["size", NEW_JAR, "--by=owner"]);
    page(scratch, "earlier", 0, &["size", OLD_JAR, "--by=owner"]);
    page(scratch, "cut", 0, &["size", NEW_JAR, "--by=owner", "--top=1"]);
    page(scratch, "hints", 0, &["size", "testdata/wasm/demo.wasm", "--by=function"]);
    page(scratch, "hostile", 0, &["size", &hostile::inputs(scratch)[1], "--by=function"]);
    scratch.file("hostile.json", json!(hostile::NAMES.map(|(_, shown)| shown)).to_string());

    let ran = module(&[("hot", 90), ("warm", 80), ("cold", 70), ("idle", 60)]);
    let heat = scratch.file("profile", profile(&ran, 4, &[900, 95, 5]));
    page(
        scratch,
        "heat",
        0,
        &["size", &scratch.file("ran.wasm", ran), "--by=function", "--profile", &heat],
    );

    // One function is so large that the 450 others share a tile.
    let names: Vec<_> = (0..450).map(|i| format!("small_{i:03}")).collect();
    let small = names.iter().map(|name| (&**name, 2));
    let many = module(&small.chain([("large", 200_000)]).collect::<Vec<_>>());
    page(scratch, "many", 0, &["size", &scratch.file("many.wasm", many), "--by=function"]);

    let names: Vec<_> = (0..450).map(|i| format!("space{i:03}::f")).collect();
    let spaces = module(&names.iter().map(|name| (&**name, 2)).collect::<Vec<_>>());
    page(scratch, "spaces", 0, &["size", &scratch.file("spaces.wasm", spaces), "--by=owner"]);

    let names: Vec<_> = (0..130_000)
        .map(|i| format!("space{}::Type{}::method_{i}(int)", i % 97, i % 1301))
        .collect();
    let large = module(&names.iter().map(|name| (&**name, 2)).collect::<Vec<_>>());
    page(scratch, "large", 0, &["size", &scratch.file("large.wasm", large), "--by=function"]);
}

/// A page in each view, and the bytes that `--filter` keeps of it for each of some globs.
fn glob_pages(scratch: &Scratch) {
    const UNITY: &str = "testdata/il2cpp/Build";
    page(scratch, "unity", 0, &["size", UNITY, "--by=owner"]);
    let of_unity = [
        "Assembly-CSharp?dll",
        "mscor*",
        "MyGame.*",
        "*.P?int",
        "*::Update()",
        "*Player::Update*",
        "*Coll*List`1",
        "Playe?",
        "*.Lis?",
        "*.List.*",
        "System.Collection?",
        "Updat?",
        "*.wasm",
        "Il2CppDat?",
        "Player.Updat?",
        "Player::*",
        "Player.Inventor?",
        "Inventor?.*",
        "*+Inventory",
        "*(*,*)",
    ];
    let of_wasm = [
        "cal?",
        "calc::*",
        "core::fm?",
        "<core::fmt::Formatter>::*",
        "*::write",
        "su?",
        "*.rs",
        "src/tw?",
        "**/*.{wasm,rs}",
        "/new.was?",
        "src/two/*",
        "f*",
        "*.wasm",
    ];
    for name in ["new.wasm", "dwarf.wasm", "stripped.wasm"] {
        scratch.file(&format!("modules/{name}"), testdata(&format!("size/{name}")));
    }
    let (modules, mut expected) = (scratch.path("modules"), Vec::new());
    let unity = VIEWS.iter().filter(|by| **by != "retained").map(|by| (UNITY, *by, &of_unity[..]));
    let wasm = VIEWS.iter().chain(&["source"]).map(|by| (&*modules, *by, &of_wasm[..]));
    for (input, by, globs) in unity.chain(wasm) {
        let (name, size) = (format!("globs-{}", expected.len()), ["size", input, "--by", by]);
        page(scratch, &name, 0, &size);
        let kept = Vec::from_iter(globs.iter().map(|glob| (glob, filtered(&size, glob))));
        expected.push(json!({"name": name, "view": format!("{input} --by {by}"), "kept": kept}));
    }
    scratch.file("globs.json", json!(expected).to_string());
}

fn diff_pages(scratch: &Scratch) {
    page(scratch, "diff", 0, &["diff", OLD_JAR, NEW_JAR]);
    page(scratch, "same", 0, &["diff", NEW_JAR, NEW_JAR]);
    let budget =
        scratch.file("budget.toml", "size = '1 MB'\n[[budget]]\nname = 'notes'\nsize = 100");
    page(scratch, "size-budget", 1, &["size", NEW_JAR, "--budget", &budget]);
    page(scratch, "diff-budget", 1, &["diff", OLD_JAR, NEW_JAR, "--budget", &budget]);

    let (cart, rare) = (testdata("jvm/Cart.class"), testdata("disasm/Rare.class"));
    let jar =
        |name, cart| scratch.file(name, zip(&[("shop/Cart.class", cart), ("Rare.class", &rare)]));
    let (whole, damaged) = (jar("whole.jar", &cart), jar("damaged.jar", &cart[..900]));
    page(scratch, "size-partial", 1, &["size", &damaged, "--by=type"]);
    page(scratch, "diff-partial", 1, &["diff", &whole, &damaged, "--by=type"]);
    page(scratch, "diff-mended", 1, &["diff", &damaged, &whole, "--by=type"]);

    // Much moves inside `busy`, but `calm` grows more.
    let module = |name, sizes: [usize; 3]| {
        let functions: Vec<_> = ["busy::a", "busy::b", "calm::a"].into_iter().zip(sizes).collect();
        scratch.file(name, module(&functions))
    };
    let (old, new) = (module("a.wasm", [900, 200, 200]), module("b.wasm", [200, 910, 500]));
    page(scratch, "churn", 0, &["diff", &old, &new]);
    let hinted = scratch.path("hinted.wasm");
    hints(["inject", &old, "--set=calm::a=eager", "-o", &hinted]).succeeds();
    page(scratch, "rehinted", 0, &["diff", &old, &hinted]);
}

/// Pages of diffs, and the lines in which the text of each counts what is new and gone.
fn count_pages(scratch: &Scratch) {
    let old = [("most::a", 900), ("most::b", 10), ("little::a", 50), ("grown::less", 90)];
    let new = [("most::b", 20), ("little::a", 40), ("grown::less", 20), ("grown::more", 500)];
    let [old, new] = [("old.wasm", old), ("new.wasm", new)]
        .map(|(name, functions)| scratch.file(name, module(&functions)));
    // It has a class in the default package, and a jar inside the jar.
    let (class, inner) = (testdata("disasm/Rare.class"), testdata("size/new.jar"));
    let outer = scratch.file("outer.jar", zip(&[("Rare.class", &class), ("lib/in.jar", &inner)]));
    let diffs: [(&str, &[&str]); 6] = [
        ("shrunk", &[&old, &new]),
        ("diff-owners", &[OLD_JAR, &outer]),
        ("diff-nested", &[&old, &outer, "--nest"]),
        ("diff-files", &[OLD_JAR, &outer, "--by=structure"]),
        ("diff-members", &[OLD_JAR, NEW_JAR, "--filter=*Notebook*"]),
        ("diff-cut", &[OLD_JAR, NEW_JAR]),
    ];
    let counts = diffs.map(|(name, args)| {
        let args = [&["diff"], args].concat();
        let cut: &[&str] = if name == "diff-cut" { &["--depth=1"] } else { &[] };
        page(scratch, name, 0, &[&args, cut].concat());
        let text = hints(args).succeeds().text();
        let is_count = |line: &&str| line.starts_with("new: ") || line.starts_with("gone: ");
        (name, Vec::from_iter(text.lines().filter(is_count).map(String::from)))
    });
    scratch.file("counts.json", json!(counts).to_string());
}

fn filter_pages(scratch: &Scratch) {
    let (size, diff) = (["size", NEW_JAR, "--by=owner"], ["diff", OLD_JAR, NEW_JAR]);
    for command in [size, diff] {
        let (name, flags) = (command[0], ["--filter=*.tidy()", "--exclude=notes.export"]);
        page(scratch, &format!("{name}-filter"), 0, &[&command[..], &flags].concat());
        let none = [&command[..], &["--filter=<i>"]].concat();
        page(scratch, &format!("{name}-filter-none"), 0, &none);
    }
    page(scratch, "size-filter-flat", 0, &["size", NEW_JAR, "--by=function", "--filter=*.tidy()"]);
}

fn batch_page(scratch: &Scratch) {
    let cart = testdata("jvm/Cart.class");
    for index in 0..12 {
        scratch.file(&format!("files/a/good{index}.jar"), testdata("size/new.jar"));
    }
    let names: Vec<_> = (0..300).map(|index| format!("{index}.class")).collect();
    let entries: Vec<_> = names.iter().map(|name| (&**name, &*cart)).collect();
    scratch.file("files/large.jar", stored_zip(&entries));
    scratch.file("files/a/cut.class", &cart[..9]);
    scratch.file("files/b/some.jar", zip(&[("A.class", &cart), ("B.class", &cart[..900])]));
    page(scratch, "batch", 1, &["batch", &scratch.path("files")]);
}

/// It is one test, so that all cases share the browsers.
#[test]
#[ignore = "needs Node, Playwright, Chromium and Firefox"]
fn the_pages_work_in_a_browser() {
    let scratch = Scratch::new();
    size_pages(&scratch);
    glob_pages(&scratch);
    diff_pages(&scratch);
    count_pages(&scratch);
    filter_pages(&scratch);
    batch_page(&scratch);
    let mut node = Command::new(tool("node24/bin/node"));
    node.args([&own("tests/cli/size/page/main.mjs"), &tool("js/package.json"), scratch.root()])
        .succeeds();
}
