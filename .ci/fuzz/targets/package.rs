//! The entries by which a jar, an APK or an app bundle describes itself. Each is tried with the same bytes.

#![no_main]

use hints_fuzz::{Request, ask, options};
use hints_guest::format::Want;
use hints_guest::input::Memory;

const PATHS: [&str; 5] = [
    "AndroidManifest.xml",
    "base/manifest/AndroidManifest.xml",
    "META-INF/MANIFEST.MF",
    "META-INF/services/a",
    "META-INF/maven/a/b/pom.properties",
];

/// A zip of one stored entry, with zeros in all the fields that its reader does not need.
fn zip(path: &str, content: &[u8]) -> Vec<u8> {
    let (size, name) = ((content.len() as u32).to_le_bytes(), (path.len() as u16).to_le_bytes());
    let entry = [&b"PK\x03\x04"[..], &[0; 26], content].concat();
    let record =
        [&b"PK\x01\x02"[..], &[0; 16], &size, &size, &name, &[0; 16], path.as_bytes()].concat();
    let [length, start] = [record.len(), entry.len()].map(|it| (it as u32).to_le_bytes());
    [&entry[..], &record, b"PK\x05\x06", &[0; 8], &length, &start, &[0; 2]].concat()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for path in PATHS {
        let input = Memory::new("", &zip(path, bytes));
        ask("zip", &input, Request::Decode(Want::Facts), &options(&[("references", "graph")]));
    }
});
