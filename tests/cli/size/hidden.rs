//! A diff calls nothing new, gone or smaller that an option, a missing name or an estimate only makes look so.

use super::diff::assert_deltas_sum;
use super::{NEW_JAR, NEW_WASM, OLD_JAR, OLD_WASM, at, children, module, names, tree};
use crate::pack::zip;
use crate::support::{Run, Scratch, hints, testdata};
use serde_json::{Value, json};

const STRIPPED: &str = "testdata/size/stripped.wasm";

fn diff(args: &[&str]) -> Value {
    let result = hints(["diff", "--format=json"]).args(args).succeeds().json();
    assert_deltas_sum(&result["tree"]);
    result
}

#[test]
fn a_type_in_both_builds_is_neither_added_nor_removed_under_a_filter() {
    for view in ["--by=owner", "--by=package", "--by=type", "--by=method", "--nest"] {
        let counts = |filter| {
            let result = diff(&[OLD_JAR, NEW_JAR, view, "--filter", filter]);
            json!([result["added"]["counts"], result["removed"]["counts"]])
        };
        assert_eq!(counts("*.tidy()"), json!([{"method": 1}, {}]), "{view}");
        assert_eq!(counts("*.clear()"), json!([{}, {"method": 1}]), "{view}");
    }
    let root = tree(&["diff", OLD_JAR, NEW_JAR, "--filter=*.tidy()"]);
    assert_eq!(names(at(&root, &["notes"])), ["Notebook"]);
    assert_eq!(at(&root, &["notes", "Notebook"])["change"], "grew");
    let root = tree(&["diff", OLD_JAR, NEW_JAR, "--filter=*Html"]);
    assert_eq!(at(&root, &["notes.export", "Html"])["change"], "added");
}

#[test]
fn nor_is_one_of_which_all_the_rest_is_excluded() {
    let scratch = Scratch::new();
    let old = scratch.file("old", module(&[("a::B::test", 9)]));
    let new = scratch.file("new", module(&[("a::B::test", 9), ("a::B::run", 9), ("c::test", 9)]));
    let result = diff(&[&old, &new, "--exclude=*::test"]);
    assert_eq!(result["added"]["counts"], json!({"function": 1}));
}

#[test]
fn a_build_without_its_names_has_lost_no_code() {
    let [plain, obfuscated, dex] =
        ["plain.jar", "new.jar", "new.dex"].map(|name| format!("testdata/mapping/{name}"));
    for (named, nameless, loss) in [
        (NEW_WASM, STRIPPED, "stripped"),
        ("testdata/native/full/libshop.so", "testdata/native/stripped/libshop.so", "stripped"),
        (&plain, &obfuscated, "obfuscated"),
        (&plain, &dex, "obfuscated"),
    ] {
        for (sides, side) in [([named, nameless], "new"), ([nameless, named], "old")] {
            for by in ["--by=owner", "--by=package", "--by=method"] {
                let result = diff(&[sides[0], sides[1], by]);
                assert_eq!(
                    [&result["added"]["names"], &result["removed"]["names"]],
                    [&json!([]); 2]
                );
                assert_eq!(
                    [&result["nameless"][0]["side"], &result["nameless"][0]["loss"]],
                    [side, loss]
                );
            }
            for format in ["--format=text", "--format=markdown"] {
                let text = hints(["diff", sides[0], sides[1], format]).succeeds().text();
                assert!(text.contains(&format!("the {side} build is {loss}")), "{text}");
                assert!(!text.contains("gone:") && !text.contains("new:"), "{text}");
            }
        }
    }
}

#[test]
fn a_new_file_without_names_hides_no_other_change() {
    let (old, new) = (Scratch::new(), Scratch::new());
    old.file("app.wasm", testdata("size/old.wasm"));
    new.file("app.wasm", testdata("size/new.wasm"));
    new.file("other.wasm", testdata("size/stripped.wasm"));
    let alone = diff(&[OLD_WASM, NEW_WASM, "--filter=calc"]);
    let beside = diff(&[old.root(), new.root(), "--filter=calc"]);
    assert!(beside["nameless"].is_null() && beside["added"]["counts"]["function"].is_u64());
    assert_eq!(alone["added"], beside["added"]);
}

#[test]
fn a_share_of_a_file_that_packs_better_does_not_shrink_for_that() {
    #[track_caller]
    fn assert_follows_the_size(node: &Value) {
        let stored = |node: &Value| node["stored"]["delta"].as_i64().unwrap();
        if ["crate", "type", "function"].contains(&node["kind"].as_str().unwrap()) {
            assert!(stored(node) * node["delta"].as_i64().unwrap() >= 0, "{node}");
        }
        assert!(
            children(node).is_empty()
                || children(node).iter().map(stored).sum::<i64>() == stored(node)
        );
        children(node).iter().for_each(assert_follows_the_size);
    }
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(7));
    for _ in 0..10 {
        let mut build = |name, growth: usize, filler| {
            let sizes = [0; 3].map(|_| 2000 + growth + rng.usize(..50));
            let functions =
                [("a::f", sizes[0]), ("a::g", sizes[1]), ("b::h", sizes[2]), ("c::i", filler)];
            scratch.file(name, zip(&[("app.wasm", &module(&functions))]))
        };
        let (old, new) = (build("old.zip", 0, 100), build("new.zip", 300, 50_000));
        for view in
            ["--by=owner", "--by=function", "--by=structure", "--filter=a", "--compressed=gzip"]
        {
            assert_follows_the_size(&diff(&[&old, &new, view])["tree"]);
        }
        let shares = [&old, &new]
            .map(|path| at(&tree(&["size", path, "--by=owner"]), &["a"])["stored"].as_u64());
        assert!(shares[1] < shares[0]);
    }
}
