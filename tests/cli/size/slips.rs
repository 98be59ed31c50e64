//! Commands that are typed almost right.

use super::{NEW_JAR, NEW_WASM};
use crate::support::{Run, Scratch, hints, testdata};

#[test]
fn text_in_a_file_that_is_named_for_another_format_gets_a_warning() {
    let scratch = Scratch::new();
    let stderr = |name, format| {
        hints(["size", NEW_WASM, "-o", &scratch.path(name), "--format", format]).succeeds().stderr
    };
    assert!(stderr("size.html", "text").contains("size.html gets plain text: --format"));
    assert_eq!(stderr("size.html", "html") + &stderr("size.txt", "text"), "");
}

#[test]
fn segments_need_a_class() {
    let ran = hints(["size", NEW_WASM, "--format=r8"]).exits(1);
    assert!(ran.stdout.is_empty() && ran.stderr.contains("no class file"), "{}", ran.stderr);
}

#[test]
fn a_filter_that_is_part_of_a_name_is_shown_its_glob() {
    let ran = hints(["size", NEW_WASM, "--filter=pars"]).succeeds();
    assert!(ran.stderr.contains("`*pars*` matches a part"), "{}", ran.stderr);
}

#[test]
fn a_kind_that_no_item_has_is_shown_those_that_there_are() {
    let stderr = |kind| hints(["list", NEW_JAR, "--kind", kind]).succeeds().stderr;
    assert!(stderr("methods").contains("`methods`; it has class, field, method"));
    assert_eq!(stderr("Method"), "");
}

#[test]
fn dotnet_names_match_in_each_spelling() {
    const SHOP: &str = "testdata/dotnet/Shop.dll";
    let scratch = Scratch::new();
    for name in ["Shop.Cart::Tax(int32)", "Shop.Cart.Tax(int32)", "Shop", "Shop.dll"] {
        let budget = scratch.file("b.toml", format!("[[budget]]\nname = '{name}'\nsize = 1"));
        assert!(hints(["size", SHOP, "--budget", &budget]).exits(1).stderr.contains("over"));
    }
    let list = |name| hints(["list", SHOP, "--filter", name]).succeeds();
    assert!(list("Shop.Cart.Tax*").text().contains("Shop.Cart::Tax"));
    assert!(list("Ta").stderr.contains("no whole name matches"));
}

#[test]
fn a_unity_module_that_is_not_paired_says_how_to_pair_it() {
    let [data, wasm] = ["data.gz", "wasm"].map(|end| format!("testdata/il2cpp/Build/Game.{end}"));
    for (words, advice) in [
        (&["list", &wasm, "--with", &data][..], "the module after --with"),
        (&["size", &data, &wasm], "name their folder"),
        (&["size", "testdata/il2cpp/Build", "--by=retained"], "--names-from"),
    ] {
        assert!(hints(words).succeeds().stderr.contains(advice), "{words:?}");
    }
    let files =
        testdata("il2cpp/Build/Game.data.gz").len() + testdata("il2cpp/Build/Game.wasm").len();
    let totals = hints(["diff", &data, &data, "--with", &wasm]).succeeds().text();
    assert!(totals.starts_with(&format!("{:.1} kB →", files as f64 / 1e3)), "{totals}");
}

#[test]
fn changes_that_cancel_between_files_are_pointed_to() {
    let (old, new) = (Scratch::new(), Scratch::new());
    for (folder, [a, b]) in [(&old, ["old", "new"]), (&new, ["new", "old"])] {
        folder.file("a.wasm", testdata(&format!("size/{a}.wasm")));
        folder.file("b.wasm", testdata(&format!("size/{b}.wasm")));
    }
    assert!(hints(["diff", old.root(), new.root()]).succeeds().stderr.contains("--by structure"));
}
