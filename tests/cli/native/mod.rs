//! ELF, Mach-O and PE files.

mod go;
mod judged;
mod symbols;

use crate::pack::zip;
use crate::support::{Run, Scratch, assert_sums, hints, testdata};
use serde_json::{Value, json};

const FULL: &str = "testdata/native/full";
const STRIPPED: &str = "testdata/native/stripped";

fn file(name: &str) -> Vec<u8> {
    testdata(&format!("native/{name}"))
}

#[track_caller]
fn json(args: &[&str]) -> Value {
    hints(args).arg("--format=json").succeeds().json()
}

#[track_caller]
fn node<'a>(tree: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(tree, |above, name| {
        let found = above["children"].as_array().unwrap().iter().find(|one| one["name"] == *name);
        found.unwrap_or_else(|| panic!("no {name} in {above}"))
    })
}

#[test]
fn every_view_of_every_file_sums_to_its_size() {
    let sizes = std::fs::read_dir(crate::support::own(FULL)).unwrap();
    let size: u64 = sizes.map(|entry| entry.unwrap().metadata().unwrap().len()).sum();
    for by in ["structure", "section", "owner", "function", "generic", "duplicate"] {
        let tree = &json(&["size", FULL, "--deep", "--by", by, "--compressed=gzip"])["tree"];
        assert_sums(tree);
        assert_eq!(tree["bytes"], size, "{by}");
    }
    assert_eq!(json(&["check", FULL, "--deep"])["problems"], json!([]));
}

#[test]
fn symbols_are_demangled_and_grouped_in_each_format() {
    for name in ["libshop.so", "libshop.dylib", "shop-x86_64.dll", "shop-i686.dll", "shop.o"] {
        let path = format!("{FULL}/{name}");
        let tree = &json(&["size", &path, "--by=owner"])["tree"];
        assert_eq!(node(tree, &["shop"])["kind"], "namespace");
        assert_eq!(node(tree, &["shop", "shop::Cart", "shop::Cart::add(int)"])["kind"], "function");
        assert_eq!(node(tree, &["shop", "shop::Cart", "{vtable(shop::Cart)}"])["kind"], "data");
        node(tree, &["shop", "shop::prices"]);
        node(tree, &["tax", "tax::on(int)"]);
    }
    let tree = &json(&["size", &format!("{FULL}/libshop.so"), "--by=generic"])["tree"];
    assert_eq!(node(tree, &["shop::twice"])["count"], 2);
}

#[test]
fn a_compressed_size_is_that_of_the_symbol_itself() {
    let tree = &json(&["size", &format!("{FULL}/libshop.so"), "--compressed=gzip"])["tree"];
    let ratio = |path: &[&str]| {
        let [compressed, bytes] = ["compressed", "bytes"].map(|key| &node(tree, path)[key]);
        compressed.as_f64().unwrap() / bytes.as_f64().unwrap()
    };
    // The prices are nearly all zeros.
    assert!(4.0 * ratio(&[".data", "shop::prices"]) < ratio(&[".text", "pay"]));
}

#[test]
fn libraries_are_found_under_the_names_that_they_ship_with() {
    let (scratch, elf) = (Scratch::new(), file("stripped/libshop.so"));
    let entries: [(&str, &[u8]); 7] = [
        ("lib/arm64-v8a/libshop.so", &elf),
        ("libshop.so.1.2", &elf),
        ("bin/shop", &elf),
        ("shop.node", &file("stripped/shop-x86_64.dll")),
        ("Shop.framework/Shop", &file("stripped/libshop.dylib")),
        ("libc.so", b"GROUP ( libc.so.6 )"),
        ("libassets.so", &testdata("jvm/shop.jar")),
    ];
    let path = scratch.file("all.zip", zip(&entries));
    let report = json(&["inspect", &path]);
    assert_eq!(
        (&report["facts"]["native"]["binaries"], &report["problems"]),
        (&json!(6), &json!([]))
    );
    assert_eq!(report["facts"]["jvm"]["classes"], 3);
    let lines = hints(["batch", &path, "--entries"]).succeeds().json_lines();
    let formats = lines.iter().filter_map(|line| line["format"].as_str());
    let formats = Vec::from_iter(formats.filter(|format| !matches!(*format, "unknown" | "class")));
    assert_eq!(
        formats,
        ["elf", "elf", "elf", "pe", "mach-o", "mach-o", "mach-o-fat", "zip", "zip"]
    );
}

#[test]
fn a_native_file_that_is_something_more_is_read_as_that() {
    let scratch = Scratch::new();
    let launcher = [file("stripped/shop-x86_64.dll"), testdata("jvm/shop.jar")].concat();
    for (name, content, format) in [
        ("shop.exe", launcher, "zip"),
        ("bundle.so", testdata("dotnet/Shop.bundle"), "dotnet-bundle"),
        ("Shop.node", testdata("dotnet/Shop.dll"), "assembly"),
    ] {
        assert_eq!(json(&["inspect", &scratch.file(name, content)])["format"], format);
    }
}

#[test]
fn a_file_that_is_cut_off_is_invalid_at_an_offset() {
    for name in ["libshop.so", "libshop.dylib", "shop-x86_64.dll"] {
        let cut = &file(&format!("full/{name}"))[..2000];
        let ran = hints(["inspect", "-", "--format=json"]).feed(cut);
        let report = ran.json();
        assert_eq!((ran.code, &report["status"]), (1, &json!("invalid")), "{name}");
        assert!(report["problems"][0]["offset"].is_u64(), "{report}");
    }
}

#[test]
fn a_unity_library_is_paired_without_doubt_among_others() {
    let scratch = Scratch::new();
    let metadata = testdata("il2cpp/metadata/31.1.dat");
    for (library, other, binary) in [
        ("lib/libil2cpp.so", "lib/libmain.so", "31.1-arm64.so"),
        ("Frameworks/GameAssembly.dylib", "Frameworks/UnityPlayer.dylib", "31.1-x86_64.dylib"),
        ("Frameworks/UnityFramework", "Frameworks/Other", "31.1-arm64-chained.dylib"),
    ] {
        let game = zip(&[
            (library, &testdata(&format!("il2cpp/binaries/{binary}"))),
            (other, &file("full/libshop.so")),
            ("Data/Managed/Metadata/global-metadata.dat", &metadata),
        ]);
        let result = json(&["size", &scratch.file("game.zip", game), "--by=owner"]);
        assert_eq!(result["problems"], json!([]));
        assert_sums(&result["tree"]);
        node(&result["tree"], &["Assembly-CSharp.dll", "MyGame", "Player", "Update()"]);
        node(&result["tree"], &["tax", "tax::on(int)"]);
    }
}
