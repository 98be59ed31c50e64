//! The generated game, packed in each way that Unity ships one.

use super::{items, json, names, node};
use crate::pack::{gzip, zip};
use crate::support::{Run, Scratch, assert_sums, hints, snapshot, testdata};
use serde_json::{Value, json};
use std::fs;
use std::process::Command;

const BUILD: &str = "testdata/il2cpp/Build";
const DATA: &str = "testdata/il2cpp/Build/Game.data.gz";
const WASM: &str = "testdata/il2cpp/Build/Game.wasm";

fn file(name: &str) -> Vec<u8> {
    testdata(&format!("il2cpp/{name}"))
}

/// The index or the address that the linker gave a function.
fn place(binary: &str, symbol: &str) -> u64 {
    let symbols = String::from_utf8(file("symbols.txt")).unwrap();
    let line = symbols.lines().find(|line| line.split(' ').next() == Some(binary)).unwrap();
    let entry = line.split(' ').find(|entry| entry.split(':').next() == Some(symbol)).unwrap();
    entry.split(':').nth(1).unwrap().parse().unwrap()
}

fn updates(path: &str) -> Vec<Value> {
    let list = json(&["list", path, "--filter", "MyGame.Player.Update"]);
    assert_eq!(list["problems"], json!([]), "{path}");
    items(&list, "method").cloned().collect()
}

#[test]
fn a_webgl_build_is_paired_whatever_its_files_are_called() {
    let (data, wasm) = (file("Build/Game.data.gz"), file("Build/Game.wasm"));
    let script = b"var Module = {};".to_vec();
    for files in [
        [
            ("Build/G.data.gz", &data),
            ("Build/G.wasm.gz", &gzip(&wasm)),
            ("Build/G.framework.js", &script),
        ],
        [
            ("G.data.unityweb", &data),
            ("G.wasm.code.unityweb", &wasm),
            ("G.wasm.framework.unityweb", &script),
        ],
        [
            ("9f3a.unityweb", &data),
            ("c41d.unityweb", &gzip(&wasm)),
            ("07be.unityweb", &gzip(&script)),
        ],
        // As a browser saves what a server sends, and beside another module.
        [("G.data", &data), ("G.WASM", &wasm), ("Another.wasm", &testdata("wasm/plain.wasm"))],
    ] {
        let scratch = Scratch::new();
        for (name, content) in files {
            scratch.file(&format!("site/{name}"), content);
        }
        let zipped =
            scratch.file("site.zip", zip(&files.map(|(name, content)| (name, &content[..]))));
        for path in [scratch.path("site"), zipped] {
            assert_eq!(
                updates(&path)[0]["function"],
                place("31.1.wasm", "Player_Update"),
                "{path}"
            );
        }
    }
}

#[test]
fn an_apk_is_paired_with_its_arm64_library() {
    let scratch = Scratch::new();
    let apk = zip(&[
        ("lib/armeabi-v7a/libil2cpp.so", &file("binaries/31.1-thumb.so")),
        ("lib/arm64-v8a/libil2cpp.so", &file("binaries/31.1-arm64.so")),
        ("assets/bin/Data/Managed/Metadata/global-metadata.dat", &file("metadata/31.1.dat")),
    ]);
    let apk = scratch.file("game.apk", apk);
    assert_eq!(updates(&apk)[0]["address"], place("31.1-arm64.so", "Player_Update"));
    assert_sums(&json(&["size", &apk])["tree"]);
}

#[test]
fn each_of_many_builds_finds_its_own_binary() {
    let scratch = Scratch::new();
    let binaries = ["31.1-x86_64.dll", "31.1-x86.dll"].repeat(5);
    for (index, binary) in binaries.iter().enumerate() {
        scratch.file(&format!("v{index}/GameAssembly.dll"), file(&format!("binaries/{binary}")));
        scratch.file(
            &format!("v{index}/G_Data/il2cpp_data/Metadata/global-metadata.dat"),
            file("metadata/31.1.dat"),
        );
    }
    let found: Vec<_> =
        updates(scratch.root()).iter().map(|item| item["address"].as_u64().unwrap()).collect();
    assert_eq!(
        found,
        binaries.iter().map(|binary| place(binary, "Player_Update")).collect::<Vec<_>>()
    );
}

#[test]
fn only_a_named_binary_must_fit() {
    let ran = hints(["inspect", DATA, "--with", "testdata/wasm/plain.wasm", "--format", "json"])
        .exits(1)
        .json();
    assert_eq!((&ran["status"], &ran["facts"]["il2cpp"]["types"]), (&json!("partial"), &json!(23)));
    assert!(ran["problems"][0]["message"].as_str().unwrap().contains("from another build"));

    let scratch = Scratch::new();
    scratch.file("Data/Managed/Metadata/global-metadata.dat", file("metadata/31.1.dat"));
    scratch.file("Frameworks/UnityFramework", b"\xcf\xfa\xed\xfe\x0c\0\0\x01");
    let problem =
        &hints(["inspect", scratch.root(), "--format=json"]).exits(1).json()["problems"][0];
    assert_eq!(
        problem["message"],
        "cannot use Frameworks/UnityFramework: the Mach-O header runs past the end of the file at 0x0"
    );

    let renamed = scratch.file("any name", file("Build/Game.wasm"));
    assert_eq!(json(&["inspect", DATA, "--with", &renamed])["facts"]["il2cpp"]["version"], "31.1");
}

#[test]
fn encrypted_metadata_is_called_so() {
    let scratch = Scratch::new();
    let encrypted: Vec<u8> = file("metadata/31.1.dat").iter().map(|byte| byte ^ 0x5a).collect();
    let apk = scratch.file("game.apk", zip(&[("Metadata/global-metadata.dat", &encrypted)]));
    for path in [scratch.file("global-metadata.dat", &encrypted), apk] {
        assert!(hints(["list", &path]).exits(1).stderr.contains("or it is encrypted"), "{path}");
    }
}

#[test]
fn another_kind_of_data_file_is_no_problem() {
    let scratch = Scratch::new();
    let jar = scratch.file("base.jar", zip(&[("java/util/currency.data", b"CurD\0\0\0\x03")]));
    assert_eq!(json(&["inspect", &jar])["problems"], json!([]));
}

#[test]
fn the_root_of_a_size_tree_is_both_files() {
    let (metadata, binary) = ("metadata/24.4.dat", "binaries/24.4.wasm");
    let [path, with] = [metadata, binary].map(|name| format!("testdata/il2cpp/{name}"));
    for (by, above) in [("structure", &[&*with, "binary", "code"][..]), ("owner", &[])] {
        let tree = &json(&["size", &path, "--with", &with, "--by", by])["tree"];
        assert_sums(tree);
        assert_eq!(tree["bytes"], file(metadata).len() + file(binary).len());
        assert_eq!(
            node(node(tree, above), &["Assembly-CSharp.dll", "MyGame", "Player", "Update()"])["kind"],
            "method"
        );
    }
    // In a folder, the module is counted once.
    let whole = |args: &[&str]| json(args)["tree"]["bytes"].clone();
    assert_eq!(whole(&["size", BUILD]), whole(&["size", DATA, "--with", WASM]));
}

#[test]
fn listings_are_as_recorded() {
    let text = |args: &[&str]| hints(args).succeeds().text();
    snapshot("il2cpp/list.txt", &text(&["list", DATA, "--with", WASM]));
    snapshot("il2cpp/disasm.txt", &text(&["disasm", BUILD]));
    snapshot("il2cpp/disasm-alone.txt", &text(&["disasm", DATA, "--type", "MyGame.*"]));
    snapshot("il2cpp/disasm-method.txt", &text(&["disasm", BUILD, "--method", "Hit(long)"]));
}

#[test]
fn names_are_written_and_then_select() {
    let scratch = Scratch::new();
    let out = scratch.path("out.wasm");
    let index = |symbol| place("31.1.wasm", symbol);
    for data in [DATA, BUILD, "testdata/il2cpp/metadata/31.1.dat"] {
        hints(["inject", WASM, "--names-from", data, "--set", "MyGame.Point.*=eager", "-o", &out])
            .succeeds();
        let names = names(&fs::read(&out).unwrap());
        for (symbol, name) in [
            ("Player_Update", Some("MyGame.Player.Update")),
            ("List_float_Add", Some("System.Collections.Generic.List<float>.Add")),
            ("Point_Length_thunk", Some("MyGame.Point.Length (thunk)")),
            ("Object_ctor", Some("System.Object..ctor (or 1 more)")),
            ("engine_main", None),
        ] {
            assert_eq!(names.get(&index(symbol)).map(String::as_str), name);
        }
        assert_eq!(json(&["inspect", &out])["facts"]["wasm"]["hinted_functions"], 2);
    }
    let wrong = hints([
        "inject",
        "testdata/wasm/plain.wasm",
        "--names-from",
        DATA,
        "-o",
        &scratch.path("no.wasm"),
    ])
    .exits(1);
    assert!(
        wrong.stderr.contains("from another build")
            && !fs::exists(scratch.path("no.wasm")).unwrap()
    );
}

#[test]
fn old_names_stay_unless_asked() {
    let update = place("31.1.wasm", "Player_Update");
    let (mut section, mut map, mut module) =
        (wasm_encoder::NameSection::new(), wasm_encoder::NameMap::new(), file("Build/Game.wasm"));
    map.append(update as u32, "old");
    section.functions(&map);
    wasm_encoder::Section::append_to(&section, &mut module);
    let scratch = Scratch::new();
    let (named, out) = (scratch.file("named.wasm", module), scratch.path("out.wasm"));
    for (flags, expected) in [(&[][..], "old"), (&["--replace-names"], "MyGame.Player.Update")] {
        hints(["inject", &named, "--names-from", DATA, "-o", &out]).args(flags).succeeds();
        assert_eq!(names(&fs::read(&out).unwrap())[&update], expected);
    }
}

#[test]
fn a_source_map_follows_names_that_grow_before_the_code() {
    let plain = fs::read(WASM).unwrap();
    let module = [&plain[..8], b"\0\x05\x04name", &plain[8..]].concat();
    let code = |bytes: &[u8]| {
        let mut payloads = wasmparser::Parser::new(0).parse_all(bytes).map(Result::unwrap);
        let start = payloads.find_map(|payload| match payload {
            wasmparser::Payload::CodeSectionEntry(body) => Some(body.range().start as i64),
            _ => None,
        });
        let mut column = Vec::new();
        vlq::encode(start.unwrap(), &mut column).unwrap();
        format!(r#"{{"mappings":"{}AAA"}}"#, String::from_utf8(column).unwrap())
    };
    let scratch = Scratch::new();
    let (input, map) = (scratch.file("in.wasm", &module), scratch.file("in.map", code(&module)));
    let out = scratch.path("out.wasm");
    hints([
        "inject",
        &input,
        "--names-from",
        DATA,
        "--set=all=eager",
        "--source-map",
        &map,
        "-o",
        &out,
    ])
    .succeeds();
    assert_eq!(fs::read_to_string(format!("{out}.map")).unwrap(), code(&fs::read(out).unwrap()));
}

#[test]
#[ignore = "needs Python"]
fn indices_of_every_width_are_read() {
    let declared = |path: &str| hints(["disasm", path, "--type", "MyGame.Team"]).succeeds().text();
    let scratch = Scratch::new();
    // Each step of padding adds two types and one row to the other tables, so these mix the widths too.
    let counts = ["38", "39", "104", "105", "107", "108", "110"]
        .into_iter()
        .flat_map(|version| [(version, 150), (version, 300)]);
    for (version, padding) in counts.chain([("110", 33_000)]) {
        let mut make = Command::new("python3");
        make.args(["-B", "testdata/il2cpp/src/make.py", version, &padding.to_string()]);
        let path = scratch.file("padded.dat", make.succeeds().stdout);
        hints(["check", &path]).succeeds();
        let facts = &json(&["inspect", &path])["facts"]["il2cpp"];
        assert_eq!(
            (&facts["types"], &facts["methods"]),
            (&json!(23 + 2 * padding), &json!(20 + padding))
        );
        assert_eq!(declared(&path), declared(&format!("testdata/il2cpp/metadata/{version}.dat")));
    }
}
