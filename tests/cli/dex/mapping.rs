//! `--symbols` with the mappings of ProGuard and R8. `plain.jar` is the new build before either ran.

use super::{SHOP, all, budget, child, json, text};
use crate::pack::{gzip, zip};
use crate::support::{Ran, Run, Scratch, assert_sums, hints, testdata};
use serde_json::Value;
use std::collections::BTreeSet;

fn sample(name: &str) -> String {
    format!("testdata/mapping/{name}")
}

fn mapping_of(name: &str) -> String {
    String::from_utf8(testdata(&format!("mapping/{name}.txt"))).unwrap()
}

/// Runs a command on a sample, with the sample's own mapping.
fn restored(command: &[&str], name: &str) -> Value {
    json(&[command, &[&sample(name), "--symbols", &sample(&format!("{name}.txt"))]].concat())
}

/// All that obfuscation can change of each item.
pub fn declarations(listing: &Value) -> BTreeSet<String> {
    let declaration = |item: &Value| {
        let types = item["descriptor"].as_str().or(item["extends"].as_str()).unwrap_or_default();
        format!("{} {} {types}", text(item, "kind"), text(item, "name"))
    };
    all(listing, "items").iter().map(declaration).collect()
}

/// The path to each field and method in a tree by owner.
pub fn members(node: &Value) -> BTreeSet<String> {
    let below = |node: &Value| match text(node, "kind") {
        "field" | "method" => vec![text(node, "name").into()],
        _ => Vec::from_iter(
            members(node).iter().map(|rest| format!("{}.{rest}", text(node, "name"))),
        ),
    };
    all(node, "children").iter().flat_map(below).collect()
}

fn with_mapping(args: &[&str], mapping: impl AsRef<[u8]>) -> Ran {
    let scratch = Scratch::new();
    hints(args).args(["--symbols", &scratch.file("mapping.txt", mapping)]).run()
}

#[test]
fn proguards_classes_get_the_names_that_they_had() {
    let (plain, listing) = (json(&["list", &sample("plain.jar")]), restored(&["list"], "new.jar"));
    assert_eq!(declarations(&listing), declarations(&plain));
    assert_eq!(listing["problems"], serde_json::json!([]));
    let stored = json(&["list", &sample("new.jar")]);
    assert!(!declarations(&stored).iter().any(|line| line.contains("Cart")));
    for (item, stored) in all(&listing, "items").iter().zip(all(&stored, "items")) {
        assert_eq!(item.get("obfuscated").unwrap_or(&item["name"]), &stored["name"]);
    }
    let tree = &restored(&["size", "--by=owner"], "new.jar")["tree"];
    assert_sums(tree);
    assert_eq!(
        members(tree),
        members(&json(&["size", "--by=owner", &sample("plain.jar")])["tree"])
    );
}

#[test]
fn each_member_that_r8_left_gets_a_name_from_the_source() {
    let plain = declarations(&json(&["list", &sample("plain.jar")]));
    let listing = restored(&["list"], "new.dex");
    let left = declarations(&listing);
    assert!(left.is_subset(&plain), "{:#?}", left.difference(&plain));
    // R8 has taken a parameter from this method, and its mapping does not say so.
    let name = "shop.Cart.receipt(java.lang.String, shop.Post[][])";
    let receipt = all(&listing, "items").iter().find(|item| item["name"] == name).unwrap();
    assert!(!text(receipt, "obfuscated").contains("[]"), "{receipt}");
    let tree = &restored(&["size", "--by=owner", "--compressed=gzip"], "new.dex")["tree"];
    assert_sums(tree);
    assert_eq!(tree["bytes"], testdata("mapping/new.dex").len());
    let listed = all(&listing, "items").iter().filter(|item| item["kind"] != "class");
    assert_eq!(members(tree), listed.map(|item| text(item, "name").into()).collect());
}

#[test]
fn a_diff_of_two_obfuscated_builds_has_only_what_was_added() {
    for ending in ["jar", "dex"] {
        let [old, new] = ["old", "new"].map(|build| sample(&format!("{build}.{ending}")));
        let symbols = [format!("--old-symbols={old}.txt"), format!("--new-symbols={new}.txt")];
        let ran =
            hints(["diff", &old, &new, "--by=method", "--format=csv"]).args(symbols).succeeds();
        let rows = ran.text();
        let added = Vec::from_iter(rows.lines().filter(|row| row.contains("added")));
        assert!(added.iter().any(|row| row.contains("shop.Bonus.apply(shop.Cart)")), "{rows}");
        assert!(
            added.iter().all(|row| row.contains("shop.Bonus.")) && !rows.contains("removed"),
            "{rows}"
        );
        assert_eq!(ran.stderr, "");
    }
}

#[test]
fn the_mapping_of_another_build_is_told() {
    let ran = with_mapping(&["list", &sample("new.dex")], mapping_of("old.dex"));
    assert!(ran.code == 1 && ran.stderr.contains("its names stay obfuscated"), "{ran:?}");
    assert!(!ran.text().contains("Cart"));
    // Without an id, only the members tell.
    let ran = with_mapping(&["list", &sample("new.jar")], mapping_of("old.jar"));
    assert!(ran.code == 0 && ran.stderr.contains("may be of another build"), "{ran:?}");
    for input in ["testdata/size/old.wasm", "testdata/dex/till.dex"] {
        for command in [&["list"][..], &["size", "--by=owner"]] {
            let ran = with_mapping(&[command, &[input]].concat(), mapping_of("old.jar"));
            assert!(
                ran.code == 1 && ran.stderr.contains("none of the obfuscated classes"),
                "{ran:?}"
            );
        }
    }
    assert_eq!(with_mapping(&["size", &sample("old.jar")], mapping_of("old.jar")).code, 0);
}

#[test]
fn a_bundle_has_its_own_mapping_which_is_not_for_its_assets() {
    const INSIDE: &str = "BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map";
    let scratch = Scratch::new();
    let bundle = zip(&[
        ("base/dex/classes.dex", &testdata("mapping/new.dex")),
        ("base/assets/ads.dex", &testdata("mapping/old.dex")),
        (INSIDE, mapping_of("new.dex").as_bytes()),
    ]);
    let bundle = scratch.file("app.aab", bundle);
    let listing = json(&["list", &bundle, "--symbols", &format!("{bundle}!/{INSIDE}")]);
    let carts = all(&listing, "items").iter().filter(|item| item["name"] == "shop.Cart");
    assert_eq!(Vec::from_iter(carts.map(|item| &item["entry"])), ["base/dex/classes.dex"]);
    assert_eq!(listing["problems"][0]["entry"], "base/assets/ads.dex");
}

#[test]
fn a_budget_on_obfuscated_names_needs_the_mapping() {
    let scratch = Scratch::new();
    let dex = testdata("mapping/new.dex");
    let apk = scratch
        .file("a.apk", zip(&[("classes.dex", &dex), ("A.class", &testdata("jvm/Cart.class"))]));
    let check = ["size", &apk, "--budget", &budget(&scratch, "shop.Bonus", 0)];
    let ran = hints(check).exits(1);
    assert!(ran.stderr.contains("cannot be checked: `classes.dex has obfuscated names"), "{ran:?}");
    let ran = with_mapping(&check, mapping_of("new.dex"));
    assert!(ran.code == 1 && ran.stderr.contains("over its budget"), "{ran:?}");
    budget(&scratch, "shop.Bonus", 1000);
    assert_eq!(with_mapping(&check, mapping_of("new.dex")).code, 0);
}

#[test]
fn a_mapping_that_is_cut_off_passes_no_budget() {
    let (scratch, mapping) = (Scratch::new(), mapping_of("new.dex"));
    let check = ["size", &sample("new.dex"), "--budget", &budget(&scratch, "shop.Post", 0)];
    let ran = with_mapping(&check, mapping.split("shop.Cart$Line ->").next().unwrap());
    assert!(ran.code == 1 && ran.stderr.contains("cannot be checked"), "{ran:?}");
    let ran = with_mapping(&check, mapping.split("shop.Post ->").next().unwrap());
    assert!(ran.stderr.contains("the mapping is cut off"), "{ran:?}");
}

#[test]
fn an_app_takes_a_mapping_and_native_symbols_together() {
    let scratch = Scratch::new();
    let library = testdata("native/stripped/libshop.so");
    let app = zip(&[("classes.dex", &testdata("mapping/new.dex")), ("lib/libshop.so", &library)]);
    let (app, mapping) = (scratch.file("app.apk", app), sample("new.dex.txt"));
    let list = |other| hints(["list", &app, "--symbols", &mapping, "--symbols", other]);
    let text = list("testdata/native/debug").succeeds().text();
    assert!(text.contains("shop.Bonus.apply") && text.contains("tax::on(int)"), "{text}");
    assert!(list(&mapping).exits(2).stderr.contains("one of each"));
}

/// The forms are those of version 2.2 of R8's mappings, and the classes are those of `shop.dex`.
const NEWER_R8: &str = r#"# compiler: R8
app.Basket -> shop.Cart:
# {"id":"sourceFile","fileName":"Basket.kt"}
    app.Size size -> count
      # {"id":"com.android.tools.r8.residualsignature","signature":"I"}
    long Basket.$r8$classId -> MAX_CENTS
      # {"id":"com.android.tools.r8.synthesized"}
    1:2:int java.lang.Math.abs(int):0:0 -> add
    1:2:void put it in(app.Rates,int):7 -> add
      # {"id":"com.android.tools.r8.residualsignature","signature":"(Ljava/lang/String;[J)V"}
    3:3:void app.Other.merged():9:9 -> add
    4:4:void put it in(app.Rates,int):8:8 -> add
    0:9:int app.util.Zones.zone():3:3 -> zone
app.Rates -> shop.Shipping:
app.Size -> R8$$REMOVED$$CLASS$$0:
"#;

#[test]
fn changed_moved_and_merged_members_are_found() {
    let listing = with_mapping(&["list", SHOP, "--format=json"], NEWER_R8).json();
    let found = declarations(&listing);
    for expected in [
        "field app.Basket.size Lapp/Size;",
        "field app.Basket.$r8$classId J",
        "field app.Basket.CURRENCY Ljava/lang/String;",
        "method app.Basket.put it in(app.Rates, int) (Lapp/Rates;I)V",
        "method app.util.Zones.zone() ()I",
        "method app.Rates.cents(int) (I)I",
        "class shop.Cart$Line java.lang.Object",
    ] {
        assert!(found.contains(expected), "{expected}: {found:#?}");
    }
    assert_eq!(listing["problems"], serde_json::json!([]));
    let tree =
        &with_mapping(&["size", SHOP, "--by=owner", "--format=json"], NEWER_R8).json()["tree"];
    assert_sums(tree);
    let zone = all(&listing, "items").iter().find(|item| item["name"] == "app.util.Zones.zone()");
    assert_eq!(child(tree, "app.util")["bytes"], zone.unwrap()["bytes"]);

    let unlisted = "app.Basket -> shop.Cart:\napp.Desk -> shop.till.Till:";
    let listing =
        with_mapping(&["list", "testdata/dex/till.dex", "--format=json"], unlisted).json();
    assert!(declarations(&listing).contains("method app.Desk.open(app.Basket) (Lapp/Basket;)I"));
}

#[test]
fn a_mapping_reads_the_same_however_it_was_saved() {
    let (args, mapping) = (["list", &sample("new.dex")], mapping_of("new.dex"));
    let utf16 = "\u{feff}".encode_utf16().chain(mapping.encode_utf16()).flat_map(u16::to_le_bytes);
    let expected = with_mapping(&args, &mapping).text();
    for variant in [
        utf16.collect(),
        gzip(mapping.as_bytes()),
        format!("\u{feff}\n{}", mapping.replace('\n', " \r\n\r\n")).into_bytes(),
        mapping.replace('\n', "\r").into_bytes(),
        mapping.replace("    ", "").replace(' ', "\t").into_bytes(),
    ] {
        assert_eq!(with_mapping(&args, variant).text(), expected);
    }
}

#[test]
fn a_wrong_line_is_named() {
    for (mapping, expected) in [
        ("a.B -> a:\r\n\r\n    int count\r\n", "line 3: expected a class or a member"),
        ("a.B -> a:\n    void f(int -> a", "line 2: expected a class or a member"),
        ("int count -> a\na.B -> a:", "line 1: a member comes before any class"),
        ("a.B -> a:\na.C -> a:", "line 2: `a` is the name of `a.B` already"),
        ("# compiler: R8\n", "it lists no class"),
    ] {
        let ran = with_mapping(&["list", SHOP], mapping);
        assert!(ran.code == 1 && ran.stderr.contains(expected), "{mapping}: {ran:?}");
    }
}

#[test]
fn no_damage_to_a_mapping_changes_a_sum() {
    let size = testdata("dex/shop.dex").len();
    for seed in 0..30 {
        let (mut rng, mut mapping) = (fastrand::Rng::with_seed(seed), NEWER_R8.as_bytes().to_vec());
        for _ in 0..3 {
            let at = rng.usize(..mapping.len());
            mapping[at] = *rng.choice(b"(),.:[]/;# \n\xc3").unwrap();
        }
        let ran = with_mapping(&["size", SHOP, "--by=owner", "--format=json"], mapping);
        if ran.code == 0 {
            assert_sums(&ran.json()["tree"]);
            assert_eq!(ran.json()["tree"]["bytes"], size);
        } else {
            assert!(ran.code == 1 && ran.stderr.starts_with("error: "), "seed {seed}: {ran:?}");
        }
    }
}
