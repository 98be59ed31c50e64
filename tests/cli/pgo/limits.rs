//! Modules at V8's limits: `check` judges them as V8 does, and no rewrite takes one past them.

use super::*;
use std::process::Command;

fn number(value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    leb128::write::unsigned(&mut bytes, value as u64).unwrap();
    bytes
}

/// A count, and an item so many times.
fn times(count: usize, item: &[u8]) -> Vec<u8> {
    [number(count), item.repeat(count)].concat()
}

fn sized(parts: &[&[u8]]) -> Vec<u8> {
    [number(parts.concat().len()), parts.concat()].concat()
}

fn module(sections: &[(u8, &[&[u8]])]) -> Vec<u8> {
    let sections = sections.iter().flat_map(|(id, parts)| [vec![*id], sized(parts)].concat());
    b"\0asm\x01\0\0\0".iter().copied().chain(sections).collect()
}

/// An empty function type and an array type.
const TYPES: &[u8] = b"\x02\x60\0\0\x5e\x7f\0";

/// One function with this code, and these imports and exports.
fn around(imports: &[u8], exports: &[u8], code: &[&[u8]]) -> Vec<u8> {
    let body = sized(&[&[0], &code.concat(), &[0x0b]]);
    module(&[
        (1, &[TYPES]),
        (2, &[imports]),
        (3, &[&[1, 0]]),
        (7, &[exports]),
        (10, &[&[1], &body]),
    ])
}

fn with_code(code: &[&[u8]]) -> Vec<u8> {
    around(&[0], &[0], code)
}

fn with_exports(count: usize) -> Vec<u8> {
    let export = |i: usize| [sized(&[i.to_string().as_bytes()]), vec![0, 0]].concat();
    around(&[0], &Vec::from_iter(number(count).into_iter().chain((0..count).flat_map(export))), &[])
}

fn long_name() -> Vec<u8> {
    times(100_001, b"x")
}

fn with_long_import(code: &[u8]) -> Vec<u8> {
    around(&[b"\x01\x01'", &long_name()[..], b"\x03\x6f\0"].concat(), &[0], &[code])
}

/// Each module with what `check` must say, and whether Node 22 and Node 26 take it.
fn cases() -> Vec<(Vec<u8>, &'static str, [bool; 2])> {
    let br_table = |count| with_code(&[b"\x41\0\x0e", &times(count, &[0]), &[0]]);
    let new_fixed = |count| with_code(&[b"\0\xfb\x08\x01", &number(count), b"\x1a"]);
    let constant = |count| {
        let value = [&b"\x41\0".repeat(count)[..], b"\xfb\x08\x01", &number(count)].concat();
        module(&[(1, &[TYPES]), (6, &[b"\x01\x63\x01\0", &value, b"\x0b"])])
    };
    let memory64 = |pages| module(&[(5, &[b"\x01\x05\0", &number(pages)])]);
    let table = |entries| module(&[(4, &[b"\x01\x70\0", &number(entries)])]);
    let exported = |count| around(&[0], &times(count, &[long_name(), vec![0, 0]].concat()), &[]);
    let (fine, both, neither) = ("no problems", [true; 2], [false; 2]);
    let beyond = "too large to validate";
    vec![
        (br_table(65_520), fine, both),
        (br_table(65_521), "65521 targets in one br_table", neither),
        (new_fixed(10_000), fine, both),
        (new_fixed(10_001), "10001 elements in one array.new_fixed", neither),
        (constant(10_000), fine, both),
        (constant(10_001), "10001 elements in one array.new_fixed", neither),
        (memory64(262_144), fine, both),
        (memory64(262_145), "262145 pages", neither),
        (table(10_000_000), fine, both),
        // Node 22 refuses it only when it is instantiated.
        (table(10_000_001), "10000001 initial entries", [true, false]),
        (with_exports(100_000), fine, both),
        (with_exports(100_001), "warning: m.wasm: it has 100001 exports", [false, true]),
        (around(&times(100_001, &[0; 4]), &[0], &[]), "100001 imports", [false, true]),
        (module(&[(11, &[&times(100_001, &[1, 0])])]), "100001 data segments", neither),
        (with_long_import(&[]), fine, both),
        // The offset is that of the `drop`.
        (with_long_import(&[0x1a]), "nothing on stack (at offset 0x186cb)", neither),
        (exported(1), fine, both),
        (exported(2), "duplicate export name", neither),
        (module(&[(0, &[&long_name()])]), fine, both),
        (module(&[(5, &[&times(101, &[0, 0])])]), beyond, both),
        (module(&[(9, &[&times(100_001, &[1, 0, 0])])]), beyond, both),
        (with_code(&[b"\x1f\x40", &times(10_001, &[2, 0]), b"\x0b"]), beyond, both),
    ]
}

#[test]
fn check_knows_the_limits_of_v8() {
    let scratch = Scratch::new();
    let flawed = with_long_import(&[0x1a]);
    assert_eq!(flawed[0x186cb], 0x1a);
    for (bytes, verdict, [_, is_taken]) in cases() {
        scratch.file("m.wasm", bytes);
        let ran = hints(["check", "m.wasm"]).current_dir(scratch.root()).run();
        assert!(ran.text().contains(verdict), "no `{verdict}` in: {}", ran.text());
        assert_eq!(ran.code == 0, is_taken && !verdict.contains("too large"), "{verdict}");
    }
}

/// Whether this version of Node takes each file.
fn judge(version: u32, paths: &[String]) -> Value {
    let script = "JSON.stringify(process.argv.slice(1).map((p) => WebAssembly.validate(fs.readFileSync(p))))";
    Command::new(node(version)).args(["-p", script]).args(paths).succeeds().json()
}

#[test]
#[ignore = "needs Node 22 and 26"]
fn those_are_the_limits_of_v8() {
    let (scratch, cases) = (Scratch::new(), cases());
    let files = cases.iter().enumerate().map(|(i, case)| scratch.file(&i.to_string(), &case.0));
    let paths: Vec<_> = files.collect();
    for (column, version) in [22, 26].into_iter().enumerate() {
        let expected: Value = cases.iter().map(|case| case.2[column]).collect();
        assert_eq!(judge(version, &paths), expected, "Node {version}");
    }
}

/// Warms modules that are valid but hard to warm, and gives the paths of the results.
fn warm_hard_modules(scratch: &Scratch) -> Vec<String> {
    let functions = |types: &[&[u8]], ty: u8, count| {
        let bodies = times(count, b"\x03\0\0\x0b");
        module(&[(1, types), (3, &[&times(count, &[ty])]), (10, &[&bodies])])
    };
    let (floats, vectors) = (times(1000, b"\x7c"), times(1000, b"\x7b\0"));
    let (structs, nested) = (times(100, b"\x64\0\0"), times(100, b"\x64\x01"));
    let cases = [
        (functions(&[b"\x01\x60", &floats, b"\0"], 0, 1000), "cannot warm"),
        (functions(&[b"\x01\x60\0", &floats], 0, 1000), "a guard in 1,000 functions"),
        (
            functions(&[b"\x03\x5f", &vectors, b"\x5f", &structs, b"\x60", &nested, b"\0"], 2, 1),
            "cannot warm 1 function",
        ),
        (with_long_import(&[]), "a guard in 1 function"),
        (with_exports(99_999), "a guard in 1 function"),
    ];
    let warmed = cases.iter().enumerate().map(|(index, (bytes, message))| {
        let (path, ran) = warm(scratch, &scratch.file("m.wasm", bytes), &["--set=all=eager"]);
        says(&ran, message);
        scratch.file(&format!("{index}.wasm"), fs::read(path).unwrap())
    });
    warmed.collect()
}

#[test]
fn a_rewrite_stays_within_the_limits_or_is_refused() {
    let scratch = Scratch::new();
    for path in warm_hard_modules(&scratch) {
        assert!(fs::metadata(&path).unwrap().len() < 2 << 20, "{path}");
        hints(["check", &path]).succeeds();
    }
    let (script, out) = (scratch.path("script.js"), scratch.path("out.wasm"));
    let cases = [
        (with_exports(100_000), "V8 would refuse the result: it would have 100001 exports"),
        (with_code(&[b"\x41\0\x0e", &times(65_521, &[0]), &[0]]), "targets in one br_table"),
        (around(&[0], b"\x01\x11__hints_warm_up_1\0\0", &[]), "--warmup has changed the code"),
    ];
    for (bytes, reason) in cases {
        let module = scratch.file("m.wasm", bytes);
        let warm = ["inject", &module, "--set=all=eager", "--warmup", &script, "-o", &out];
        for args in [&["record", &module, "-o", &out, "--", "node"][..], &warm] {
            says(&hints(args).exits(1), reason);
            assert!(!fs::exists(&out).unwrap());
        }
    }
}

#[test]
#[ignore = "needs Node 22 and 26"]
fn v8_takes_what_the_warm_up_makes_of_hard_modules() {
    let scratch = Scratch::new();
    let paths = warm_hard_modules(&scratch);
    for version in [22, 26] {
        assert_eq!(judge(version, &paths), Value::from(vec![true; paths.len()]));
    }
}
