//! No budget passes because its bytes were counted elsewhere, or were not read.

use super::{at, names, number, tree};
use crate::pack::{gzip, zip};
use crate::support::{Ran, Run, Scratch, assert_sums, hints, testdata};
use std::io::Read;

const BUILD: &str = "testdata/il2cpp/Build";

fn check(args: &[&str], name: &str, size: usize) -> Ran {
    let scratch = Scratch::new();
    let budget = scratch.file("b.toml", format!("[[budget]]\nname = '{name}'\nsize = {size}"));
    hints(args).args(["--budget", &budget]).run()
}

/// The data file and the module of the Unity build, unpacked.
fn game() -> (Vec<u8>, Vec<u8>) {
    let mut data = Vec::new();
    flate2::read::GzDecoder::new(&testdata("il2cpp/Build/Game.data.gz")[..])
        .read_to_end(&mut data)
        .unwrap();
    (data, testdata("il2cpp/Build/Game.wasm"))
}

#[test]
fn a_unity_module_has_its_own_bytes() {
    let (data, module) = game();
    let root = tree(&["size", BUILD]);
    assert_eq!(
        [&at(&root, &["Game.data.gz"])["bytes"], &at(&root, &["Game.wasm"])["bytes"]],
        [data.len(), module.len()]
    );
    for by in ["--by=structure", "--by=owner"] {
        assert_eq!(check(&["size", BUILD, by], "Game.wasm*", module.len()).code, 0);
        assert_eq!(check(&["size", BUILD, by], "Game.wasm*", module.len() - 1).code, 1);
    }
}

#[test]
fn each_file_of_several_builds_counts_once_and_a_guess_is_told() {
    let (data, module) = game();
    let (packed_data, packed_module) = (gzip(&data), gzip(&module));
    for (files, is_guess) in [
        (&["Game.data", "Game.data.gz", "Game.wasm", "Game.wasm.gz"][..], false),
        (&["Game.data", "Game.wasm", "Old.data", "Old.wasm"], false),
        (&["0a.data", "1b.wasm"], false),
        (&["Game.data", "Game.wasm", "Old.data"], true),
        (&["Game.wasm", "Old.data"], true),
        (&["0a.data", "1b.wasm", "2c.wasm"], true),
    ] {
        let (scratch, mut bytes) = (Scratch::new(), 0);
        for name in files {
            let (plain, packed) = if name.contains(".data") {
                (&data, &packed_data)
            } else {
                (&module, &packed_module)
            };
            scratch.file(name, if name.ends_with(".gz") { packed } else { plain });
            bytes += plain.len();
        }
        for by in ["--by=structure", "--by=owner"] {
            let ran = hints(["size", scratch.root(), "--format=json", by]).succeeds();
            assert_sums(&ran.json()["tree"]);
            assert_eq!(ran.json()["tree"]["bytes"], bytes, "{files:?}");
            assert_eq!(ran.stderr.contains("is a guess"), is_guess, "{files:?}: {}", ran.stderr);
        }
    }
}

#[test]
fn the_engine_of_a_unity_build_opens_by_the_names_of_its_module() {
    let scratch = Scratch::new();
    let functions =
        hints(["list", "testdata/il2cpp/Build/Game.wasm", "--kind=function", "--format=json"])
            .succeeds()
            .json();
    let line = |item: &serde_json::Value| format!("{}:__ZN5physx2Sc4stepEv\n", item["function"]);
    let symbols: String = functions["items"].as_array().unwrap().iter().map(line).collect();
    let symbols = scratch.file("symbols", symbols);
    let closed =
        number(at(&tree(&["size", BUILD, "--by=owner"]), &["(engine and runtime)"]), "bytes");
    let (data, module) = (format!("{BUILD}/Game.data.gz"), format!("{BUILD}/Game.wasm"));
    for input in [&[BUILD][..], &[&data, "--with", &module]] {
        let root = tree(&[&["size", "--by=owner", "--symbols", &symbols], input].concat());
        assert_sums(&root);
        let physx = at(&root, &["(engine and runtime)", "physx"]);
        assert_eq!((number(physx, "bytes"), names(physx)), (closed, vec!["physx::Sc"]));
    }
}

#[test]
fn a_budget_on_names_that_were_not_read_fails() {
    let (scratch, class) = (Scratch::new(), testdata("jvm/Cart.class"));
    let archive = |name, entry: (&str, &[u8])| {
        scratch.file(name, zip(&[entry, ("assets/a.png", b"png"), ("shop/Cart.class", &class)]))
    };
    // Android keeps the dex code of a system app in a file of its own kind, which no decoder reads.
    let apk = archive("app.apk", ("base.vdex", b"vdex027\0"));
    let dex = archive("dex.apk", ("classes.dex", &testdata("dex/shop.dex")));
    let cut_dex = archive("cut.apk", ("classes.dex", b"dex\n035\0"));
    let obfuscated = archive("release.apk", ("classes.dex", &testdata("mapping/new.dex")));
    let broken = archive("broken.jar", ("shop/Till.class", &class[..100]));
    let native = archive("native.jar", ("libshop.so", &testdata("native/stripped/libshop.so")));
    let (stripped, library) =
        ("testdata/size/stripped.wasm", "testdata/native/stripped/libshop.so");
    let modules =
        ["stripped.wasm", "new.wasm"].map(|name| (name, testdata(&format!("size/{name}"))));
    let modules =
        scratch.file("site.zip", zip(&modules.each_ref().map(|(name, bytes)| (*name, &bytes[..]))));
    let assets =
        archive("game.apk", ("sharedassets0.assets", &testdata("unity/Data/sharedassets0.assets")));
    const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd\0\0\0\0";
    let [packed, copy] = [("packed.jar", "more.zst"), ("copy.jar", "assets/a.png.zst")]
        .map(|(name, entry)| archive(name, (entry, ZSTD)));
    let hermes = archive("rn.apk", ("index.android.bundle", b"\xc6\x1f\xbc\x03\xc1\x03\x19\x1f\0"));
    let beside = archive("beside.jar", ("a.wasm", &testdata("size/stripped.wasm")));
    let pieces = archive("split.apk", ("level0.split0", b"piece"));
    for (input, name, is_checked) in [
        (&*apk, "com.example.*", false),
        (&apk, "shop", false),
        (&apk, "assets/*", true),
        (&apk, "*.vdex", true),
        (&apk, "*.pdb", true),
        (&dex, "com.example.*", true),
        (&cut_dex, "com.example.*", false),
        (&obfuscated, "shop", false),
        (&obfuscated, "*.dex", true),
        (&broken, "shop", false),
        (&native, "com.example.*", true),
        (&native, "shop::*", false),
        // `nm` finds three symbols of this class in the full library, and one in the stripped one.
        (&native, "shop::Cart", false),
        (library, "shop::Cart", false),
        (library, "shop", false),
        (library, "shop::Cart::add(int)", true),
        (library, "pay", true),
        (&modules, "core", false),
        ("testdata/native/stripped/libshop.dylib", "tax*", false),
        (&modules, "core*", false),
        // Kotlin, Go and Zig put dots and slashes into the names of a module's functions.
        (&modules, "com.example.*", false),
        (&modules, "debug/*", false),
        (&modules, "./debug/*", true),
        (&modules, "core::fmt::write", false),
        (&packed, "shop", false),
        (&packed, "assets/*", false),
        (&packed, "./assets/*", true),
        (&copy, "shop", true),
        (&hermes, "com.example.*", true),
        (BUILD, "okio", false),
        (BUILD, "com.example.*", true),
        (BUILD, "MyGame", true),
        (&beside, "calc", false),
        (&beside, "shop", false),
        (&native, "debug/*", true),
        (&native, "okio", false),
        (&native, "shop.*", true),
        // The folder `assets/` matches, and so might a package in the file that was not read.
        (&apk, "asset*", false),
        (stripped, "type*", false),
        (stripped, "code", true),
        (&assets, "Texture2D.Hero", false),
        (&pieces, "Texture2D", false),
        (stripped, "core::*", false),
        (stripped, "evaluate", true),
    ] {
        // Only a ban may match nothing.
        let is_ban =
            ["com.example.*", "*.pdb", "debug/*", "./debug/*", "okio", "calc"].contains(&name);
        let limit = if is_ban { 0 } else { 9000 };
        let ran = check(&["diff", input, input, "--format=markdown"], name, limit);
        let text = ran.text();
        assert_eq!(
            (ran.code == 0, text.contains('✅')),
            (is_checked, is_checked),
            "{input} {name}: {text}"
        );
        assert_eq!(text.contains(&format!("❌ `{name}` cannot be checked")), !is_checked, "{text}");
        assert!(!text.contains("checked: it matches nothing"), "{input} {name}: {text}");
    }
    let result = check(&["size", &apk, "--format=json"], "com.*", 1).json();
    assert_eq!(result["unread"][0]["path"], "base.vdex");
    assert!(result["budgets"][0]["unchecked"].is_string());
}
