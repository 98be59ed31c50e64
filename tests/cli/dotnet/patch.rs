//! What `hints patch` prints, and what it refuses.

use super::SHOP;
use crate::support::{Run, Scratch, hints, snapshot, testdata};
use serde_json::json;
use std::path::Path;

#[test]
fn the_map_has_new_kept_and_removed_instructions() {
    let scratch = Scratch::new();
    let text = hints(["disasm", SHOP, "--method=Tax"]).succeeds().text();
    let text = text.replace(
        "IL_0005: ldc.i4.0",
        "ldstr \"7\"\ncall int32 [System.Runtime]System.Int32::Parse(string)",
    );
    // As PowerShell's `>` saves it.
    let utf16: Vec<u8> = format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let args = [
        "patch",
        SHOP,
        "--method=Tax",
        "--il",
        &scratch.file("tax.il", utf16),
        "-o",
        &scratch.path("out.dll"),
    ];
    snapshot("dotnet/patch.txt", &hints(args).succeeds().text());
    let report = hints(args).arg("--format=json").succeeds().json();
    let code =
        report["items"].as_array().unwrap().iter().filter(|item| item["kind"] == "instruction");
    let map = json!(Vec::from_iter(code.map(|item| [&item["old"], &item["new"]])));
    assert_eq!(
        map,
        json!([
            [0, 0],
            [1, 1],
            [3, 3],
            [null, 5],
            [null, 10],
            [6, 15],
            [7, 16],
            [8, 17],
            [10, 19],
            [11, 20],
            [5, null]
        ])
    );
    hints(["check", &scratch.path("out.dll")]).succeeds();
}

#[test]
fn a_refusal_names_its_cause_and_writes_nothing() {
    let scratch = Scratch::new();
    let (il, out) = (scratch.file("body.il", "nop\npop\nret\n"), scratch.path("out.dll"));
    let overlay =
        scratch.file("overlay.dll", [testdata("dotnet/Shop.dll"), b"more".into()].concat());
    for (path, method, cause) in [
        (SHOP, "Tax", "body.il:2: stack underflow"),
        (
            SHOP,
            "Add",
            "2 methods match `Add`; name one, or give its token: Shop.Cart::Add(int32) = 0x06000004;",
        ),
        (SHOP, "Nothing", "no method matches"),
        ("testdata/dotnet/Shop.wasm", "Tax", "Webcil cannot be patched"),
        ("testdata/dotnet/Shop.bundle", "Tax", "Shop.bundle!/"),
        (&overlay, "Tax", "unknown data after its last section"),
    ] {
        let ran = hints(["patch", path, "--method", method, "--il", &il, "-o", &out]).exits(1);
        assert!(ran.stderr.contains(cause) && !Path::new(&out).exists(), "{}", ran.stderr);
    }
}

#[test]
fn a_packed_assembly_is_written_unpacked_with_a_warning() {
    let scratch = Scratch::new();
    let il = scratch.file("tax.il", hints(["disasm", SHOP, "--method=Tax"]).succeeds().text());
    let [plain, packed] = [SHOP, "testdata/dotnet/Shop.xalz.dll"]
        .map(|input| hints(["patch", input, "--method=Tax", "--il", &il, "-o", "-"]).succeeds());
    assert!(packed.stdout == plain.stdout && !plain.stderr.contains("packed"));
    assert!(packed.stderr.contains("packed as xalz, and the new file is not"), "{}", packed.stderr);
}
