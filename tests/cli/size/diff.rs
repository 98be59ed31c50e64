//! What changed between two files.

use super::{NEW_JAR, NEW_WASM, OLD_JAR, OLD_WASM, at, children, module, names, tree};
use crate::pack::zip;
use crate::support::{Run, Scratch, hints, snapshot, testdata};
use serde_json::{Value, json};

#[track_caller]
pub(super) fn assert_deltas_sum(node: &Value) {
    let number = |node: &Value, key: &str| node[key].as_i64().unwrap();
    assert_eq!(number(node, "delta"), number(node, "new") - number(node, "old"));
    if !children(node).is_empty() {
        assert_eq!(node["delta"], children(node).iter().map(|n| number(n, "delta")).sum::<i64>());
    }
    children(node).iter().for_each(assert_deltas_sum);
}

#[test]
fn deltas_sum_to_the_change_of_the_whole() {
    for [old, new] in [[OLD_JAR, NEW_JAR], [NEW_WASM, OLD_WASM], [OLD_WASM, NEW_JAR]] {
        let bytes = |path| tree(&["size", path])["bytes"].as_i64().unwrap();
        let change = bytes(new) - bytes(old);
        for view in ["--by=structure", "--by=owner", "--by=method", "--top=1", "--filter=*o*"] {
            let root = tree(&["diff", old, new, view]);
            assert_eq!(root["delta"], change, "{old} {view}");
            assert_deltas_sum(&root);
        }
    }
    assert_eq!(hints(["diff", NEW_WASM, NEW_WASM]).succeeds().text(), "3.1 kB → 3.1 kB, 0 B\n");
}

#[test]
fn the_changes_are_those_of_the_sources() {
    let root = tree(&["diff", OLD_JAR, NEW_JAR]);
    let methods =
        children(at(&root, &["notes", "Notebook"])).iter().filter(|n| n["kind"] == "method");
    let methods: Vec<_> = methods.map(|node| json!([node["name"], node["change"]])).collect();
    // `lambda$count$0` became `lambda$count$1`, and the class with `run` became `Notebook$2`.
    let expected = json!([
        ["tidy()", "added"],
        ["clear()", "removed"],
        ["lambda$tidy$0(java.lang.String)", "added"],
        ["add(java.lang.String)", "grew"],
    ]);
    assert_eq!(json!(methods), expected);
    assert!(!names(at(&root, &["notes", "Notebook$#"])).contains(&"run()"));
    assert_eq!(at(&root, &["notes.export"])["change"], "added");
    // Every Rust symbol has another hash.
    assert_eq!(names(at(&tree(&["diff", OLD_WASM, NEW_WASM]), &["calc"])), ["calc::width::Length"]);
}

#[test]
fn a_new_version_in_a_file_name_is_the_same_file() {
    let scratch = Scratch::new();
    let war = |name, jar| scratch.file(jar, zip(&[(name, &testdata(jar))]));
    let (old, new) =
        (war("lib/notes-1.9.jar", "size/old.jar"), war("lib/notes-1.10.2.jar", "size/new.jar"));
    let root = tree(&["diff", &old, &new, "--by=structure"]);
    assert_eq!(at(&root, &["lib/", "notes-#.jar"])["change"], "grew");
}

#[test]
fn each_side_has_its_own_symbols() {
    let args = ["diff", OLD_WASM, "testdata/size/stripped.wasm", "--by=crate"];
    assert!(!names(&tree(&args)).contains(&"calc"));
    let sides = ["--old-symbols", OLD_WASM, "--new-symbols=testdata/size/stripped.wasm.symbols"];
    assert_eq!(at(&tree(&[&args[..], &sides].concat()), &["calc"])["change"], "grew");
}

#[test]
fn hints_that_differ_are_listed_though_no_size_does() {
    let scratch = Scratch::new();
    let hinted = |name, likely: &str, rules: [&str; 2]| {
        let branch = format!(r#"(@metadata.code.branch_hint "\{likely}") (br_if 0 (i32.const 1))"#);
        let plain =
            wat::parse_str(format!("(module (func $f) (func $g) (func $h {branch}))")).unwrap();
        scratch.file(
            name,
            hints(["inject", "-", "-o-", "--set", rules[0], "--set", rules[1]]).feed(&plain).stdout,
        )
    };
    let (old, new) =
        (hinted("old", "00", ["f=eager", "h=eager"]), hinted("new", "01", ["g=eager", "h=eager"]));
    let result = hints(["diff", &old, &new, "--format=json"]).succeeds().json();
    assert_eq!(result["tree"]["children"], json!([]));
    let expected = json!([
        {"name": "f", "old": ["eager"], "new": []},
        {"name": "g", "old": [], "new": ["eager"]},
        {"name": "h", "old": ["branch unlikely at 3"], "new": ["branch likely at 3"]},
    ]);
    assert_eq!(result["hints"], expected);
    snapshot("size/hints.txt", &hints(["diff", &old, &new]).succeeds().text());
}

#[test]
fn the_formats_read_as_before() {
    for (format, name) in [("text", "diff.txt"), ("csv", "diff.csv"), ("markdown", "diff.md")] {
        let mut command = hints(["diff", OLD_JAR, NEW_JAR, "--top=3", "--format", format]);
        snapshot(&format!("size/{name}"), &command.env_remove("COLUMNS").succeeds().text());
    }
}

#[test]
fn markdown_fits_a_comment_whatever_is_asked() {
    let names: Vec<_> = (0..3000).map(|i| format!("f{i}_{}", "x".repeat(500))).collect();
    let new = module(&names.iter().map(|name| (&**name, 2)).collect::<Vec<_>>());
    let text = hints(["diff", OLD_WASM, "-", "--format=markdown", "--depth=9"]).feed(&new).text();
    assert!(
        (60_000..65_536).contains(&text.len()) && text.ends_with("does not fit in a comment.\n")
    );
}

#[test]
fn an_input_that_cannot_be_read_gives_no_tree() {
    let result = hints(["diff", OLD_JAR, "missing.jar", "--format=json"]).exits(1).json();
    assert_eq!([&result["old"]["status"], &result["new"]["status"]], ["ok", "invalid"]);
    assert!(result["tree"].is_null());
    hints(["diff", "-", "-"]).exits(2);
}

#[test]
fn two_jit_profiles_differ_by_their_methods() {
    let [old, new, app] =
        ["pack.profile", "weigh.profile", "app"].map(|name| format!("testdata/jit-profile/{name}"));
    let root = tree(&["diff", &old, &new, "--by=method", "--old-with", &app, "--new-with", &app]);
    assert_eq!(at(&root, &["Post.Scale.Round(int32)"])["change"], "added");
    assert_eq!(at(&root, &["Post.Crate`1<Stamp>..ctor(!0)"])["change"], "removed");
    assert_deltas_sum(&root);
}

#[test]
fn a_fingerprint_in_a_file_name_is_the_same_file() {
    let (old, new) = (Scratch::new(), Scratch::new());
    for (before, after) in [
        ("System.Linq.9ffwb85ft1.wasm.txt", "System.Linq.uynhbcgaxd.wasm.txt"),
        ("index-BxQ3k-9z.js", "index-DiwrgTda.js"),
        ("app.production.js", "app.standalone.js"),
    ] {
        old.file(before, "a");
        new.file(after, "abc");
    }
    let root = tree(&["diff", old.root(), new.root(), "--by=structure"]);
    let expected =
        ["app.standalone.js", "System.Linq.#.wasm.txt", "index-#.js", "app.production.js"];
    assert_eq!(names(&root), expected);
}

/// The order of a hash table differs from run to run.
#[test]
fn a_hexadecimal_fingerprint_pairs_with_one_of_letters_every_time() {
    let (old, new) = (Scratch::new(), Scratch::new());
    old.file("chunk-ABCD2345.js", "a");
    new.file("chunk-XYZWQRST.js", "abc");
    for _ in 0..8 {
        let row = &tree(&["diff", old.root(), new.root(), "--by=structure"])["children"][0];
        assert!(row["old"] == 1 && row["new"] == 3, "{row}");
    }
}

#[test]
fn what_is_new_and_what_is_gone_is_counted_and_listed() {
    let result = hints(["diff", OLD_JAR, NEW_JAR, "--format=json", "--depth=0"]).succeeds().json();
    let names = |side: &str| -> Vec<_> {
        result[side]["names"].as_array().unwrap().iter().map(|one| one["name"].clone()).collect()
    };
    assert_eq!(names("removed"), ["notes.Notebook.clear()"]);
    assert_eq!(names("added")[..2], ["notes.export", "notes.Notebook.tidy()"]);
    assert_eq!(result["added"]["counts"], json!({"package": 1, "type": 1, "method": 4}));
    let text = hints(["diff", OLD_JAR, NEW_JAR, "--format=markdown"]).succeeds().text();
    assert!(!text.contains("(constant pool)") && !text.contains("more)"), "{text}");
    snapshot("size/brief.md", &text);
}
