//! No decoder reads a version that is newer than it knows as if it were an older one.

use crate::support::{Run, Scratch, hints, testdata};

/// The file, with these bytes `distance` after the start of the first `mark`.
#[track_caller]
fn with(mut file: Vec<u8>, mark: &[u8], distance: usize, bytes: &[u8]) -> Vec<u8> {
    let at = find(&file, mark) + distance;
    file[at..][..bytes.len()].copy_from_slice(bytes);
    file
}

#[track_caller]
fn find(file: &[u8], mark: &[u8]) -> usize {
    file.windows(mark.len()).position(|bytes| bytes == mark).unwrap()
}

fn word(file: &[u8], at: usize) -> usize {
    u32::from_le_bytes(*file[at..].first_chunk().unwrap()) as usize
}

#[test]
fn a_newer_version_is_refused_by_its_number() {
    let edited = |name, mark: &[u8], at, bytes: &[u8]| with(testdata(name), mark, at, bytes);
    let (assembly, bundle) = (testdata("dotnet/Shop.dll"), testdata("dotnet/Shop.bundle"));
    let tables = word(&assembly, find(&assembly, b"#~\0") - 8);
    let manifest = word(&bundle, find(&bundle, b"\x8b\x12\x02\xb9") - 8);
    let cases = [
        (edited("dotnet/Shop.dll", b"\x48\0\0\0\x02\0\x05\0", 4, &[3]), "CLI header is 3.0, newer"),
        (edited("dotnet/Shop.dll", b"BSJB", 6, &[2]), "format is 1.2, newer"),
        (edited("dotnet/Shop.dll", b"BSJB", tables + 4, &[3]), "tables is 3.0, newer"),
        (edited("dotnet/Shop.dll", b"BSJB", tables + 5, &[1]), "tables is 2.1, newer"),
        (edited("dotnet/Shop.wasm", b"WbIL", 4, &[2]), "version is 2.0, newer"),
        (edited("dotnet/Shop.wasm", b"WbIL", 4, &[1, 0, 1]), "version is 1.1, newer"),
        (edited("dotnet/Shop.bundle", &bundle[..4], manifest, &[7]), "version is 7.0, newer"),
        (edited("dotnet/Shop.bundle", &bundle[..4], manifest + 4, &[1]), "version is 6.1, newer"),
        (edited("il2cpp/metadata/110.dat", b"\xaf\x1b", 4, &[111]), "version 111 is not supported"),
        (edited("unity/game.bundle", b"UnityFS", 11, &[10]), "format 10, newer"),
        (edited("unity/Data/sharedassets0.assets", b"\0", 11, &[27]), "format is 27, newer"),
        (b"UnityWebData2.0\0\x14\0\0\0".to_vec(), "its version is 2.0"),
        ([&b"dex\n042\0"[..], &[0; 120]].concat(), "dex version 042 is not"),
    ];
    for (bytes, reason) in cases {
        for command in ["inspect", "size", "check"] {
            let ran = hints([command, "-"]).feed(&bytes);
            let said = ran.text() + &ran.stderr;
            assert!(ran.code == 1 && said.contains(reason), "{command}, {reason}: {said}");
        }
    }
}

#[test]
fn newer_debug_information_is_refused_by_its_number() {
    let (scratch, module) = (Scratch::new(), testdata("size/dwarf.wasm"));
    // The version follows the name of the section, and the length of its first unit.
    for section in [".debug_info", ".debug_line"] {
        let newer = with(module.clone(), section.as_bytes(), section.len() + 4, &[6]);
        let ran = hints(["size", "--by=source", &scratch.file("a.wasm", newer)]).exits(1);
        assert!(ran.stderr.contains("DWARF 6 is newer"), "{}", ran.stderr);
    }
    let map = scratch.file("a.map", r#"{"version":4,"sources":[],"mappings":""}"#);
    let ran = hints(["size", "--by=source", "testdata/size/new.wasm", "--with", &map]).exits(1);
    assert!(ran.stderr.contains("source maps of version 4"), "{}", ran.stderr);
}

#[test]
fn newer_ready_to_run_code_is_named_and_the_il_is_read() {
    // The header takes the place of an attribute's text, and the CLI header points at it.
    let assembly = testdata("dotnet/Shop.dll");
    let (cli, text) = (find(&assembly, b"\x48\0\0\0\x02\0\x05\0"), b".NETCoreApp,Version");
    let address = word(&assembly, cli + 8) + find(&assembly, text) - find(&assembly, b"BSJB");
    let directory = [address as u32, 16].map(u32::to_le_bytes).concat();
    let assembly = with(assembly.clone(), &assembly[cli..cli + 8], 64, &directory);
    for (version, is_newer) in [(27, false), (28, true)] {
        let header = [&b"RTR\0"[..], &[version], &[0; 11]].concat();
        let ran = hints(["size", "-", "--by=type"]).feed(&with(assembly.clone(), text, 0, &header));
        assert!(ran.code == 0 && ran.text().contains("Cart"), "{ran:?}");
        assert_eq!(ran.stderr.contains("its version is 28, newer"), is_newer, "{}", ran.stderr);
    }
}
