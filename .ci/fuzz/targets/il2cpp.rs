//! IL2CPP metadata with a whole binary, and binaries with whole metadata.

#![no_main]

use hints_fuzz::exercise;
use hints_guest::input::Memory;

/// The metadata and the binary of one game, for a few versions.
macro_rules! build {
    ($version:literal) => {
        (
            include_bytes!(concat!("../../../testdata/il2cpp/metadata/", $version, ".dat")),
            include_bytes!(concat!("../../../testdata/il2cpp/binaries/", $version, ".wasm")),
        )
    };
}

const BUILDS: [(&[u8], &[u8]); 7] = [
    build!("24.1"),
    build!("24.5"),
    build!("27.2"),
    build!("29.1"),
    build!("31.1"),
    build!("39"),
    build!("107"),
];

fn pair(metadata: &[u8], binary: &[u8]) {
    let names = ["Game.wasm", "libil2cpp.so", "GameAssembly.dll"];
    let name =
        names[usize::from(binary.starts_with(b"\x7f")) + 2 * usize::from(binary.starts_with(b"M"))];
    let companions = vec![Memory::new(name, binary)];
    exercise(&["il2cpp"], &Memory { companions, ..Memory::new("", metadata) });
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_metadata = bytes.starts_with(&BUILDS[0].0[..4]);
    if is_metadata {
        pair(bytes, &[]);
    }
    for (metadata, binary) in BUILDS {
        if !is_metadata {
            pair(metadata, bytes);
        } else if bytes.starts_with(&metadata[..8]) {
            pair(bytes, binary);
        }
    }
});
