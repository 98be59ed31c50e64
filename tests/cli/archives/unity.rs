//! Unity builds that come as several APKs, or with files in pieces.

use super::{budgeted, size, unread};
use crate::il2cpp::node;
use crate::pack::{stored_zip, zip};
use crate::support::{Run, Scratch, hints, testdata};

const METADATA: &str = "assets/bin/Data/Managed/Metadata/global-metadata.dat";
const LIBRARY: &str = "lib/arm64-v8a/libil2cpp.so";
const PLAYER: &str = "MyGame.Player";

fn halves() -> (Vec<u8>, Vec<u8>) {
    (testdata("il2cpp/metadata/31.1.dat"), testdata("il2cpp/binaries/31.1-arm64.so"))
}

/// What the type takes in one APK that has both halves.
fn whole() -> Option<u64> {
    let (scratch, (metadata, library)) = (Scratch::new(), halves());
    let apk = scratch.file("whole.apk", zip(&[(METADATA, &metadata), (LIBRARY, &library)]));
    Some(budgeted(&[&apk], PLAYER).unwrap())
}

/// `<manifest android:versionCode="N" package="game">`, as AOSP's `ResourceTypes.h` lays it out.
fn manifest(version_code: u32) -> Vec<u8> {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let strings = b"\x0b\x0bversionCode\0\x07\x07package\0\x04\x04game\0\x08\x08manifest\0\0\0";
    let pool = words(&[0x1c_0001, 88, 4, 0, 1 << 8, 44, 0, 0, 14, 24, 31]);
    let element = words(&[0x10_0102, 76, 1, !0, !0, 3, 0x14_0014, 2, 0]);
    let attributes = words(&[!0, 0, !0, 0x1000_0008, version_code, !0, 1, 2, 0x0300_0008, 2]);
    let ids = words(&[0x8_0180, 12, 0x0101_021b]);
    [&words(&[0x8_0003, 184])[..], &pool, strings, &ids, &element, &attributes].concat()
}

#[test]
fn split_apks_are_one_app() {
    let (scratch, (metadata, library)) = (Scratch::new(), halves());
    let (base, split) = (zip(&[(METADATA, &metadata)]), stored_zip(&[(LIBRARY, &library)]));
    let texts = zip(&[("resources.arsc", b"de")]);
    let mut inputs = Vec::new();
    for (bundle, names) in [
        ("game.xapk", ["com.example.game.apk", "config.arm64_v8a.apk", "config.de.apk"]),
        (
            "game.apks",
            ["splits/base-master.apk", "splits/base-arm64_v8a.apk", "splits/base-de.apk"],
        ),
        ("game.apkm", ["base.apk", "native.apk", "de.apk"]),
    ] {
        let entries = Vec::from_iter(names.into_iter().zip([&base[..], &split, &texts]));
        inputs.push(scratch.file(&format!("{bundle}.zip"), zip(&[(bundle, &zip(&entries))])));
        entries.iter().for_each(|(name, apk)| _ = scratch.file(&format!("{bundle}/{name}"), apk));
        inputs.push(scratch.path(bundle));
    }
    let expected = whole();
    for input in &inputs {
        assert_eq!(budgeted(&[input], PLAYER), expected, "{input}");
    }
    let tree = &size(&scratch.path("game.apkm"), &[])["tree"];
    let path = ["native.apk", "lib/", "arm64-v8a/", "libil2cpp.so"];
    assert_eq!(node(tree, &path)["bytes"], library.len());
    let [base, split] =
        ["base", "native"].map(|name| scratch.path(&format!("game.apkm/{name}.apk")));
    assert_eq!(budgeted(&[&base, "--with", &split], PLAYER), expected);
    assert_eq!(budgeted(&[&base], PLAYER), None);
}

#[test]
fn a_guessed_pairing_decides_no_budget_and_a_manifest_settles_it() {
    let ((metadata, library), expected) = (halves(), whole());
    let apk = |entry, version: Option<u32>| {
        let manifest = version.map(manifest).unwrap_or_default();
        zip(&[entry, ("AndroidManifest.xml", &manifest)])
    };
    for (own, others, is_certain) in [
        (None, &[None][..], true),
        (None, &[None, None], false),
        (Some(2), &[Some(1)], false),
        (Some(2), &[Some(2)], true),
    ] {
        let scratch = Scratch::new();
        scratch.file("base.apk", apk((METADATA, &metadata), own));
        for (number, &version) in others.iter().enumerate() {
            scratch.file(&format!("{number}.arm64.apk"), apk((LIBRARY, &library), version));
        }
        assert_eq!(budgeted(&[scratch.root()], PLAYER), expected.filter(|_| is_certain));
    }
    let scratch = Scratch::new();
    for (name, entry, version) in [
        ("a.apk", (METADATA, &metadata[..]), 1),
        ("b.apk", (METADATA, &metadata), 2),
        ("c.apk", (LIBRARY, &library), 2),
        ("d.apk", (LIBRARY, &library), 1),
    ] {
        scratch.file(name, apk(entry, Some(version)));
    }
    assert_eq!(budgeted(&[scratch.root()], PLAYER), expected.map(|bytes| 2 * bytes));
}

#[test]
fn a_module_that_may_be_of_another_build_decides_no_budget() {
    let [data, module] =
        ["Game.data.gz", "Game.wasm"].map(|it| testdata(&format!("il2cpp/Build/{it}")));
    let expected = budgeted(&["testdata/il2cpp/Build"], PLAYER);
    for files in [
        &["Game.data.gz", "Game.wasm", "Old.data.gz"][..],
        &["Old.data.gz", "Game.wasm"],
        &["Game.data.gz", "a/Game.wasm", "b/Game.wasm"],
    ] {
        let scratch = Scratch::new();
        let content = |name: &str| if name.ends_with(".gz") { &data } else { &module };
        let paths = Vec::from_iter(files.iter().map(|name| scratch.file(name, content(name))));
        assert_eq!(budgeted(&[scratch.root()], PLAYER), None, "{files:?}");
        assert_eq!(budgeted(&[&paths[0], "--with", &paths[1]], PLAYER), expected);
    }
}

/// The files of `testdata/unity/Data`, each cut into pieces of this size.
fn pieces(size: usize) -> Vec<(String, Vec<u8>)> {
    let mut pieces = Vec::new();
    for ending in ["", ".resS", ".resource"] {
        let name = format!("sharedassets0.assets{ending}");
        let file = testdata(&format!("unity/Data/{name}"));
        let piece = |(number, bytes): (_, &[u8])| (format!("{name}.split{number}"), bytes.into());
        match file.len() > size {
            true => pieces.extend(file.chunks(size).enumerate().map(piece)),
            false => pieces.push((name, file)),
        }
    }
    pieces
}

#[test]
fn pieces_are_read_as_one_file_and_each_keeps_its_bytes() {
    let list = |path: &str| hints(["list", path, "--format=csv"]).succeeds().text();
    let assets = |path: &str| node(&size(path, &["--by=owner"])["tree"], &["(assets)"]).clone();
    for piece_size in [97, 1000] {
        let (scratch, pieces) = (Scratch::new(), pieces(piece_size));
        pieces.iter().for_each(|(name, bytes)| _ = scratch.file(&format!("Data/{name}"), bytes));
        let entries = Vec::from_iter(pieces.iter().rev().map(|(name, it)| (&**name, &it[..])));
        let (folder, apk) = (scratch.path("Data"), scratch.file("game.apk", zip(&entries)));
        assert_eq!(assets(&folder), assets("testdata/unity/Data"));
        for input in [&folder, &apk] {
            assert_eq!(list(input), list("testdata/unity/Data"));
            let answer = size(input, &["--compressed=gzip"]);
            assert!(answer["unread"].is_null(), "{}", answer["unread"]);
            for (name, bytes) in &pieces {
                assert_eq!(node(&answer["tree"], &[name])["bytes"], bytes.len(), "{name}");
            }
            let report = hints(["check", input, "--format=json"]).succeeds().json();
            assert_eq!(report["entries"], pieces.len());
        }
        let one = format!("{apk}!/sharedassets0.assets");
        assert_eq!(assets(&one)["bytes"], assets(&folder)["bytes"]);
        std::fs::remove_file(format!("{folder}/sharedassets0.assets.split2")).unwrap();
        assert!(hints(["size", &folder]).exits(1).stderr.contains("cut off"));
    }
}

#[test]
fn a_bundle_in_pieces_is_one_container() {
    let (scratch, bundle) = (Scratch::new(), testdata("unity/game.bundle"));
    let (first, second) = bundle.split_at(bundle.len() / 2);
    let apk = zip(&[("data.unity3d.split0", first), ("data.unity3d.split1", second)]);
    let apk = scratch.file("game.apk", apk);
    assert_eq!(unread(&apk), [""; 0]);
    assert_eq!(
        budgeted(&[&apk], "Texture2D"),
        budgeted(&["testdata/unity/game.bundle"], "Texture2D")
    );
}

#[test]
fn a_batch_reports_the_whole_file_on_the_line_of_its_first_piece() {
    let (scratch, bundle) = (Scratch::new(), testdata("unity/game.bundle"));
    for (number, piece) in bundle.chunks(bundle.len().div_ceil(4)).enumerate() {
        scratch.file(&format!("data.unity3d.split{number}"), piece);
    }
    let whole = hints(["batch", "testdata/unity/game.bundle"]).succeeds().json();
    let lines = hints(["batch", scratch.root()]).succeeds().json_lines();
    for field in ["status", "format", "size", "facts"] {
        assert_eq!(lines[0][field], whole[field]);
    }
    assert_eq!(Vec::from_iter(lines[1..].iter().map(|line| &line["status"])), ["unknown"; 3]);

    let failure = || hints(["batch", scratch.root()]).exits(1).text();
    let piece = scratch.path("data.unity3d.split2");
    std::fs::remove_file(&piece).unwrap();
    assert!(failure().contains("data.unity3d.split2: it is missing"));
    #[cfg(unix)]
    {
        let outside = Scratch::new();
        std::os::unix::fs::symlink(outside.file("other", "text"), &piece).unwrap();
        assert!(failure().contains("data.unity3d.split2: it is a link"), "{}", failure());
    }
}
