//! Sections and symbols beside those of readelf, nm and LLVM's tools.

use super::json;
use crate::support::{Run, assert_sums, own, testdata, tool};
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

pub type Row = (String, u64, Option<u64>);
/// What `tests/oracles/native.py` prints: the sections and the symbols of each file.
type Listings = BTreeMap<String, (BTreeSet<Row>, BTreeSet<Row>)>;

/// The items of these kinds, under the names that the linker wrote.
pub fn rows(list: &serde_json::Value, kinds: &[&str]) -> BTreeSet<Row> {
    let items = list["items"].as_array().unwrap().iter();
    let rows = items.filter(|item| kinds.iter().any(|kind| item["kind"] == *kind)).map(|item| {
        let name = item.get("symbol").unwrap_or(&item["name"]).as_str().unwrap();
        (name.into(), item["address"].as_u64().unwrap(), item["bytes"].as_u64())
    });
    rows.collect()
}

/// Returns how many sizes it has compared.
fn compare(folder: &str, listings: Listings) -> usize {
    let mut compared = 0;
    for (name, (sections, symbols)) in listings {
        let path = format!("{folder}{name}");
        let list = json(&["list", &path]);
        assert_eq!(rows(&list, &["section"]), sections, "{path}");
        let places = |rows: &BTreeSet<Row>| {
            BTreeSet::from_iter(rows.iter().map(|(name, address, _)| (name.clone(), *address)))
        };
        let (ours, theirs) =
            (places(&rows(&list, &["function", "data", "alias"])), places(&symbols));
        let different = Vec::from_iter(ours.symmetric_difference(&theirs).take(10));
        assert!(different.is_empty(), "{path}: {different:?}");
        let sizes: BTreeMap<_, _> = symbols.iter().map(|row| ((&row.0, row.1), row.2)).collect();
        for (name, address, bytes) in rows(&list, &["function", "data"]) {
            if let Some(expected) = sizes[&(&name, address)] {
                assert_eq!(bytes, Some(expected), "{name} in {path}");
                compared += 1;
            }
        }
        assert_sums(&json(&["size", &path, "--by=owner"])["tree"]);
    }
    compared
}

#[test]
fn the_test_files_are_as_the_tools_read_them() {
    let listings = serde_json::from_slice(&testdata("native/expected.json")).unwrap();
    assert_eq!(compare("testdata/native/", listings), 77);
}

pub fn compare_live(paths: &[String]) -> usize {
    let ran = Command::new("python3").arg(own("tests/oracles/native.py")).args(paths).succeeds();
    compare("", serde_json::from_slice(&ran.stdout).unwrap())
}

#[test]
#[ignore = "needs real packages, binutils and LLVM"]
fn long_real_files_are_as_the_tools_read_them() {
    let (mut paths, folder) = (Vec::new(), tool("native"));
    for name in ["react-native/jni/arm64-v8a", "react-native/jni/armeabi-v7a", "hermes/jni/x86"] {
        let files = std::fs::read_dir(format!("{folder}/{name}")).unwrap();
        paths.extend(files.map(|file| file.unwrap().path().display().to_string()));
    }
    let others = [
        "hermes/linux64-bin/hermesc",
        "hermes/osx-bin/hermesc",
        "hermes/win64-bin/msvcp140.dll",
        "react-native/sdks/hermesc/osx-bin/hermesc",
        "fsevents/fsevents.node",
    ];
    paths.extend(others.map(|name| format!("{folder}/{name}")));
    assert!(compare_live(&paths) > 10_000);
}
