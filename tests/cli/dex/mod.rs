//! Dex files, alone and in apps.

mod mapping;
mod peers;
mod unseen;

use crate::pack::{stored_zip, zip};
use crate::support::{Run, Scratch, assert_sums, hints, snapshot, testdata};
use serde_json::{Value, json};

const SHOP: &str = "testdata/dex/shop.dex";

#[track_caller]
fn json(args: &[&str]) -> Value {
    hints(args).arg("--format=json").succeeds().json()
}

fn all<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().unwrap()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_else(|| panic!("no {key} in {value}"))
}

#[track_caller]
fn child<'a>(node: &'a Value, name: &str) -> &'a Value {
    let found = all(node, "children").iter().find(|child| child["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {node}"))
}

fn budget(scratch: &Scratch, name: &str, size: u64) -> String {
    scratch.file("budget.toml", format!("[[budget]]\nname = '{name}'\nsize = {size}"))
}

#[test]
fn the_commands_print_what_they_did_before() {
    snapshot("dex/list.txt", &hints(["list", SHOP]).succeeds().text());
    snapshot("dex/size.txt", &hints(["size", SHOP]).succeeds().text());
    assert_eq!(hints(["check", SHOP]).succeeds().text(), format!("{SHOP}: no problems\n"));
}

/// `dexdump -f` counts 3 classes and 10 method ids in one file, and 1 and 2 in the other. `dexlist` has 4 lines and 1.
#[test]
fn the_files_of_an_app_are_summed() {
    let (scratch, shop, till) =
        (Scratch::new(), testdata("dex/shop.dex"), testdata("dex/till.dex"));
    let apk = stored_zip(&[("classes.dex", &shop), ("classes2.dex", &till), ("res/a.png", b"png")]);
    let bundle = zip(&[("base/dex/classes.dex", &shop), ("till/dex/classes.dex", &till)]);
    scratch.file("folder/classes.dex", &shop);
    scratch.file("folder/classes2.dex", &till);
    for path in [scratch.file("a.apk", apk), scratch.file("a.aab", bundle), scratch.path("folder")]
    {
        let report = json(&["inspect", &path]);
        let keys = ["files", "classes", "methods_with_code", "method_references", "bytes"];
        assert_eq!(
            keys.map(|key| &report["facts"]["dex"][key]),
            [2, 4, 5, 12, shop.len() + till.len()].map(|n| json!(n)).each_ref()
        );
        assert_eq!(
            (&report["facts"]["dex"]["highest_version"], &report["problems"]),
            (&json!("039"), &json!([]))
        );
        for by in ["structure", "section", "owner", "package", "type", "method"] {
            assert_sums(&json(&["size", &path, "--by", by, "--compressed=gzip"])["tree"]);
        }
        let sections = json(&["size", &path, "--by=section"]);
        assert_eq!(child(&sections["tree"], "method ids")["bytes"], 12 * 8);
    }
    let lines = hints(["batch", &scratch.path("folder")]).succeeds().json_lines();
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| &line["facts"]["dex"]["method_references"])),
        [10, 2]
    );
}

#[test]
fn a_diff_and_a_budget_name_the_package_that_was_added() {
    let (scratch, shop, till) =
        (Scratch::new(), testdata("dex/shop.dex"), testdata("dex/till.dex"));
    let old = scratch.file("old.apk", zip(&[("classes.dex", &shop)]));
    // The classes that both have are in another file now, which is no change.
    let new = scratch.file("new.apk", zip(&[("classes.dex", &till), ("classes2.dex", &shop)]));
    let diff = hints(["diff", &old, &new]).succeeds().text();
    assert!(diff.contains("shop.till") && !diff.contains("Shipping"), "{diff}");
    let size =
        child(&json(&["size", &new, "--by=owner"])["tree"], "shop.till")["bytes"].as_u64().unwrap();
    hints(["diff", &old, &new, "--budget", &budget(&scratch, "shop.till", size)]).succeeds();
    hints(["diff", &old, &new, "--budget", &budget(&scratch, "shop.till", size - 1)]).exits(1);
}

#[test]
fn a_cut_file_is_invalid_with_an_offset_and_spoils_only_itself() {
    let shop = testdata("dex/shop.dex");
    let ran = hints(["inspect", "-", "--format=json"]).feed(&shop[..300]);
    assert_eq!((ran.code, &ran.json()["status"]), (1, &json!("invalid")));
    assert_eq!(ran.json()["problems"][0]["offset"], 300);
    let apk = zip(&[("classes.dex", &shop), ("classes2.dex", &shop[..300])]);
    let report = hints(["inspect", "-", "--format=json"]).feed(&apk).json();
    assert_eq!(
        (&report["status"], &report["facts"]["dex"]["classes"]),
        (&json!("partial"), &json!(3))
    );
    assert_eq!(report["problems"][0]["entry"], "classes2.dex");
}

#[test]
fn asking_for_a_kind_changes_none_of_its_items() {
    let every = json(&["list", SHOP]);
    for kind in ["class", "field", "method"] {
        let expected =
            Vec::from_iter(all(&every, "items").iter().filter(|item| item["kind"] == kind));
        assert_eq!(
            Vec::from_iter(all(&json(&["list", SHOP, "--kind", &kind.to_uppercase()]), "items")),
            expected
        );
    }
    let ran = hints(["list", SHOP, "--kind=function"]).succeeds();
    assert!(ran.stderr.contains("it has class, field, method"), "{}", ran.stderr);
}
