//! Assemblies that the runtime accepts although an ordinary compilation does not make them.

use super::{SHOP, dotnet, replaced};
use crate::support::{Run, Scratch, assert_sums, hints, testdata};
use serde_json::{Value, json};

const ASYNC: &str = "testdata/dotnet/Async.dll";

fn check(bytes: &[u8]) -> Value {
    hints(["check", "-", "--format=json"]).feed(bytes).json()
}

fn patched(bytes: &[u8], method: &str, edit: impl Fn(String) -> String) -> Vec<u8> {
    let scratch = Scratch::new();
    let path = scratch.file("a.dll", bytes);
    let listing = hints(["disasm", &path, "--method", method, "--stack"]).succeeds().text();
    let il = scratch.file("a.il", edit(listing));
    hints(["patch", &path, "--method", method, "--il", &il, "-o", &path]).succeeds();
    std::fs::read(path).unwrap()
}

/// The exit status of a program, or `None` if the runtime aborts.
fn exit_status(bytes: &[u8]) -> Option<i32> {
    let scratch = Scratch::new();
    scratch.file("App.runtimeconfig.json", testdata("dotnet/Shop.runtimeconfig.json"));
    let mut command = dotnet();
    command.arg(scratch.file("App.dll", bytes)).current_dir(scratch.root());
    command.env("DOTNET_RuntimeAsync", "1").output().unwrap().status.code()
}

/// Async.dll after each of its methods was assembled again, with 5 in place of the 3 that one returns.
fn async_patched() -> Vec<u8> {
    let methods = ["Pause", "Rest", "Three", "Four", "Plain"];
    methods.iter().fold(testdata("dotnet/Async.dll"), |bytes, method| {
        patched(&bytes, method, |listing| listing.replace("ldc.i4.3", "ldc.i4.5"))
    })
}

#[test]
fn a_runtime_async_method_returns_the_result_of_its_task() {
    assert_eq!(hints(["check", ASYNC]).succeeds().text(), format!("{ASYNC}: no problems\n"));
    assert_eq!(check(&async_patched())["problems"], json!([]));
    let scratch = Scratch::new();
    for (method, il, message) in [
        ("Pause", "ldnull\nret", "ret needs a stack of 0, not 1"),
        ("Four", "ret", "ret takes 1 from a stack of 0"),
        ("Plain", "ret", "ret takes 1 from a stack of 0"),
    ] {
        let (il, out) = (scratch.file("a.il", il), scratch.path("a.dll"));
        let ran = hints(["patch", ASYNC, "--method", method, "--il", &il, "-o", &out]).exits(1);
        assert!(ran.stderr.contains(message), "{}", ran.stderr);
    }
}

#[test]
#[ignore = "needs the .NET 10 SDK"]
fn runtime_async_methods_run_after_a_patch() {
    assert_eq!(exit_status(&testdata("dotnet/Async.dll")), Some(3 + 4));
    assert_eq!(exit_status(&async_patched()), Some(5 + 4));
}

/// The forms are those that Mono's ILStrip task and crossgen2's `--strip-il-bodies` write.
#[test]
fn stripped_bodies_are_counted_and_are_no_problem() {
    const TAX: &[u8] = b"\x32\x02\x1f\x64\x30\x02\x16\x2a\x02\x1f\x0a\x5b\x2a";
    const TOTAL: &[u8] = b"\x1b\x30\x02\x00\x43";
    let shop = testdata("dotnet/Shop.dll");
    let mono = replaced(&shop, TAX, &[&[2], &[0; 12][..]].concat());
    // A fat body keeps its flags and its stack size. It had 67 bytes of code and one clause.
    let mono = replaced(&mono, TOTAL, &[&TOTAL[..4], &[0; 8 + 68 + 16]].concat());
    let crossgen = replaced(&shop, TAX, b"\x0a\xfe\x24");
    for (bytes, count) in [(mono, 2), (crossgen, 1)] {
        let report = check(&bytes);
        assert_eq!(report["problems"], json!([]));
        assert_eq!(report["facts"]["dotnet"]["stripped_methods"], count);
        let listing = hints(["disasm", "-", "--method=Tax", "--stack"]).feed(&bytes);
        assert_eq!((listing.code, &*listing.stderr), (0, ""));
        assert!(listing.text().contains("its IL was stripped"));
        let scratch = Scratch::new();
        let il = scratch.file("body.il", "ldc.i4.0\nret");
        let ran = hints(["patch", "-", "--method=Tax", "--il", &il, "-o", "-"]).feed(&bytes);
        assert!(ran.code == 1 && ran.stderr.contains("Tax was stripped"), "{}", ran.stderr);
    }
}

/// Builds for iOS leave a lone `ret` in every method, whatever it returns.
#[test]
fn a_lone_ret_is_stripping_only_if_every_body_is_one() {
    let reference = testdata("dotnet/Shop.ref64.dll");
    let report = check(&replaced(&reference, b"\x0a\x14\x7a", b"\x06\x2a"));
    let facts = &report["facts"]["dotnet"];
    assert_eq!(facts["stripped_methods"], facts["methods_with_body"]);
    assert_eq!(report["problems"], json!([]));

    let one = replaced(&testdata("dotnet/Shop.dll"), b"\x32\x02\x1f\x64\x30", b"\x06\x2a");
    assert_eq!(check(&one)["problems"][0]["severity"], "error");
}

/// Those of .NET Framework have bodies that end in the middle, such as a lone `ldnull`.
#[test]
fn the_bodies_of_a_reference_assembly_need_not_run() {
    let cut = replaced(&testdata("dotnet/Shop.ref64.dll"), b"\x0a\x14\x7a", b"\x06\x14");
    assert_eq!(check(&cut)["problems"], json!([]));
    let unmarked = replaced(&cut, b"ReferenceAssemblyAttribute", b"Different");
    assert_eq!(check(&unmarked)["problems"][0]["severity"], "error");
}

type Streams = Vec<(&'static str, Vec<u8>)>;

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..][..4].try_into().unwrap()) as usize
}

/// Shop.dll with other streams in its metadata, which is moved to the end of its last section.
fn with_streams(change: impl FnOnce(&mut Streams)) -> Vec<u8> {
    const LAST_SECTION: usize = 0x1c8;
    const CLI_METADATA: usize = 0x210;
    let mut file = testdata("dotnet/Shop.dll");
    let root = file.windows(4).position(|magic| magic == b"BSJB").unwrap();
    let count = root + 16 + word(&file, root + 12) + 2;
    let header_size = |name: &str| 8 + (name.len() + 1).next_multiple_of(4);
    let (mut streams, mut at) = (Streams::new(), count + 2);
    for name in ["#~", "#Strings", "#US", "#GUID", "#Blob"] {
        streams.push((name, file[root + word(&file, at)..][..word(&file, at + 4)].to_vec()));
        at += header_size(name);
    }
    change(&mut streams);

    let mut metadata = [&file[root..count], &[streams.len() as u8, 0]].concat();
    let mut offset = metadata.len() + streams.iter().map(|s| header_size(s.0)).sum::<usize>();
    for (name, bytes) in &streams {
        metadata.extend([offset, bytes.len()].map(|n| (n as u32).to_le_bytes()).concat());
        metadata.extend(name.bytes().chain([0; 4]).take(header_size(name) - 8));
        offset += bytes.len();
    }
    metadata.extend(streams.into_iter().flat_map(|(_, bytes)| bytes));
    let [rva, stored] = [12, 16].map(|field| word(&file, LAST_SECTION + field));
    let size = stored + metadata.len();
    for (at, value) in [
        (LAST_SECTION + 8, size),
        (LAST_SECTION + 16, size.next_multiple_of(512)),
        (CLI_METADATA, rva + stored),
        (CLI_METADATA + 4, metadata.len()),
    ] {
        file[at..][..4].copy_from_slice(&(value as u32).to_le_bytes());
    }
    file.extend(metadata);
    file.resize(file.len().next_multiple_of(512), 0);
    file
}

/// Declares a table with a number beyond those of ECMA-335, with one row.
fn add_table(tables: &mut Vec<u8>, number: usize) {
    let count: u32 = tables[8..16].iter().map(|bits| bits.count_ones()).sum();
    tables[8 + number / 8] |= 1 << (number % 8);
    let end = 24 + 4 * count as usize;
    tables.splice(end..end, [1, 0, 0, 0]);
    tables.extend([0; 8]);
}

/// A change to the streams, and whether .NET 10 still runs the program.
type Variant = (fn(&mut Streams), bool);

fn decoy(name: &'static str) -> (&'static str, Vec<u8>) {
    (name, vec![0; 16])
}

fn editable(streams: &mut Streams) -> &mut Streams {
    streams[0].0 = "#-";
    streams
}

const VARIANTS: [Variant; 16] = [
    (|s| add_table(&mut s[0].1, 0x37), true),
    (|s| [0x2d, 0x30, 0x3f].into_iter().for_each(|number| add_table(&mut s[0].1, number)), true),
    (|s| add_table(&mut editable(s)[0].1, 0x31), true),
    (|s| s.extend(["#Pdb", "#!", "#JTD", "#STRINGS", "größe"].map(decoy)), true),
    (|s| s.insert(0, decoy("#Strings")), true),
    (|s| s.push(decoy("#Strings")), false),
    (|s| s[1].0 = "#STRINGS", false),
    (|s| _ = s.remove(3), true),
    (|s| editable(s)[1].0 = "#STRINGS", true),
    (|s| editable(s)[2].0 = "#us", true),
    (|s| editable(s)[4].0 = "#BLOB", true),
    (|s| editable(s).extend(["#Strings", "#strings", "#Blob"].map(decoy)), true),
    (|s| editable(s).insert(1, decoy("#STRINGS")), false),
    (|s| s.extend(["#Strings", "#Schema"].map(decoy)), true),
    (|s| s.extend(["#Strings", "#schema"].map(decoy)), false),
    (|s| editable(s).push(decoy("#jtd")), false),
];

/// Makes the program exit with 9, through a new string so that the metadata is written again.
fn exiting_with_9(bytes: &[u8]) -> Vec<u8> {
    let il = "ldstr \"9\"\ncall int32 [System.Runtime]System.Int32::Parse(string)\nret";
    patched(bytes, "Main", |_| il.into())
}

#[test]
fn streams_are_found_as_the_runtime_finds_them() {
    let expected = hints(["disasm", SHOP]).succeeds().text();
    for (index, (change, runs)) in VARIANTS.into_iter().enumerate() {
        let bytes = with_streams(change);
        assert_eq!(hints(["check", "-"]).feed(&bytes).code == 0, runs, "variant {index}");
        if runs {
            assert!(hints(["disasm", "-"]).feed(&bytes).text() == expected, "variant {index}");
        }
    }
    let tree =
        hints(["size", "-", "--by=structure", "--format=json"]).feed(&with_streams(VARIANTS[0].0));
    assert_sums(&tree.json()["tree"]);
    assert!(tree.text().contains("(other tables)"));
}

#[test]
#[ignore = "needs the .NET 10 SDK"]
fn the_runtime_runs_the_same_variants_before_and_after_a_patch() {
    for (index, (change, runs)) in VARIANTS.into_iter().enumerate() {
        let bytes = with_streams(change);
        assert_eq!(exit_status(&bytes) == Some(48), runs, "variant {index}");
        if runs {
            assert_eq!(exit_status(&exiting_with_9(&bytes)), Some(9), "variant {index}");
        }
    }
}

/// A wrapper of version 2 as the runtime's `webcil.md` lays it out, with this many compiled methods.
fn webcil_2(payload: &[u8], functions: u32, base: &str) -> Vec<u8> {
    let text = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("\\{byte:02x}")));
    let sizes = text(&[payload.len() as u32, functions].map(u32::to_le_bytes).concat());
    let methods = "(func (result i32) i32.const 1234567)".repeat(functions as usize);
    let module = format!(
        r#"(module
            (import "webcil" "memory" (memory 1))
            (import "webcil" "__memory_base" (global i32))
            (global (export "webcilVersion") i32 (i32.const 2))
            (func (export "getWebcilSize") (param i32)
                (memory.init 0 (local.get 0) (i32.const 0) (i32.const 4)))
            {methods}
            (data "{sizes}")
            (data ({base}) "{}"))"#,
        text(payload)
    );
    wat::parse_str(module).unwrap()
}

#[test]
fn webcil_2_is_an_assembly_with_or_without_compiled_code() {
    let old = testdata("dotnet/Shop.wasm");
    let payload = &old[old.windows(4).position(|magic| magic == b"WbIL").unwrap()..];
    let expected = check(&old);
    for (functions, base) in [(0, "global.get 0"), (0, "i32.const 65536"), (3000, "global.get 0")] {
        let bytes = webcil_2(payload, functions, base);
        let report = check(&bytes);
        for key in ["format", "status", "facts", "problems"] {
            assert_eq!(report[key], expected[key], "{functions} functions at {base}");
        }
        let tree = hints(["size", "-", "--by=structure", "--format=json"]).feed(&bytes).json();
        let mut parts = tree["tree"]["children"].as_array().unwrap().iter();
        let code = parts.find(|part| part["name"] == "native code");
        // Each function takes 8 bytes, and the section has some more of its own.
        let compiled = code.map_or(0, |code| code["bytes"].as_u64().unwrap() / 8 - 2);
        assert_eq!(compiled, u64::from(functions));
    }

    // A composite image has code, and a CLI header that leads to no metadata.
    let header = payload.windows(8).position(|bytes| bytes == b"\x48\0\0\0\x02\0\x05\0").unwrap();
    let composite = [&payload[..header + 8], &[0; 8], &payload[header + 16..]].concat();
    let report = check(&webcil_2(&composite, 10, "global.get 0"));
    assert_eq!((&report["status"], &report["problems"]), (&json!("ok"), &json!([])));
    let sized = hints(["size", "-"]).feed(&webcil_2(&composite, 10, "global.get 0"));
    assert!(sized.stderr.contains("sized but not decoded"), "{}", sized.stderr);
    assert_eq!(check(&webcil_2(&composite, 0, "global.get 0"))["status"], "invalid");
    assert_eq!(check(&webcil_2(b"other data", 0, "global.get 0"))["format"], "wasm");
}
