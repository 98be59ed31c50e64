//! On the game of `testdata/il2cpp`, whose sources say what to expect.

use super::*;
use crate::bindings::hints::plugin::types::Item;
use crate::input::Memory;
use crate::model::{Severity, Value};
use crate::testing::{count, decode, survives_damage, testdata, unpack_all};
use std::collections::BTreeMap;

/// The place and the size that a linker gave each function.
type Symbols = BTreeMap<String, (i64, u64)>;

fn binaries() -> Vec<(String, Symbols)> {
    let function = |text: &str| {
        let [symbol, place, size] = text.split(':').collect::<Vec<_>>()[..] else {
            panic!("{text}")
        };
        (symbol.into(), (place.parse().unwrap(), size.parse().unwrap()))
    };
    let symbols = String::from_utf8(testdata("il2cpp/symbols.txt")).unwrap();
    let lines = symbols.lines().map(|line| line.split_once(' ').unwrap());
    lines
        .map(|(name, functions)| (name.into(), functions.split(' ').map(function).collect()))
        .collect()
}

fn version_of(binary: &str) -> &str {
    binary.rsplit_once('.').unwrap().0.split('-').next().unwrap()
}

fn metadata(version: &str) -> Vec<u8> {
    testdata(&format!("il2cpp/metadata/{version}.dat"))
}

fn binary(name: &str) -> Vec<u8> {
    testdata(&format!("il2cpp/binaries/{name}"))
}

fn paired(metadata: &[u8], binary: &[u8]) -> (Memory, Options) {
    let input =
        Memory { companions: vec![Memory::new("game", binary)], ..Memory::new("", metadata) };
    (input, Options(vec![("with".into(), "game".into())]))
}

fn decode_with(metadata: &[u8], binary: &[u8], want: Want) -> Model {
    let (input, options) = paired(metadata, binary);
    Il2Cpp.decode(&input, want, &options).unwrap()
}

fn declarations(input: &Memory, options: &Options) -> String {
    Il2Cpp.render(input, "disasm", options).unwrap().unwrap().text
}

fn value<'a>(pairs: &'a [(String, Value)], key: &str) -> Option<&'a Value> {
    pairs.iter().find(|(k, _)| k == key).map(|(_, value)| value)
}

fn total(model: &Model) -> usize {
    model.nodes.iter().map(|node| node.bytes as usize).sum()
}

#[test]
fn every_known_version_has_test_data() {
    let made: Vec<f32> =
        binaries().iter().map(|(name, _)| version_of(name).parse().unwrap()).collect();
    assert_eq!(made[..metadata::version::KNOWN.len()], *metadata::version::KNOWN);
}

#[test]
fn a_version_is_told_as_far_as_the_files_prove_it() {
    for (name, _) in binaries() {
        let version = version_of(&name);
        let alone = match version {
            "24.2" | "24.3" => "24.2 or 24.3",
            "24.4" | "24.5" => "24.4 or 24.5",
            _ if ["27", "29", "31"].contains(&&version[..2]) => &version[..2],
            _ => version,
        };
        let model = decode(&Il2Cpp, &metadata(version), Want::Check).unwrap();
        assert_eq!(
            (value(&model.facts, "version"), &model.problems[..]),
            (Some(&alone.into()), &[][..])
        );
        assert_eq!(
            ["images", "types", "methods", "string_literals"].map(|key| count(&model, key)),
            [2, 23, 20, 3]
        );
        let model = decode_with(&metadata(version), &binary(&name), Want::Check);
        assert_eq!(
            (value(&model.facts, "version"), &model.problems[..]),
            (Some(&version.into()), &[][..]),
            "{name}"
        );
    }
}

#[test]
fn each_method_is_where_the_linker_put_it() {
    const LIST: &str = "System.Collections.Generic.List";
    let expected = [
        ("method", "System.Object..ctor", "Object_ctor"),
        ("method", "System.Object.ToString", "Object_ToString"),
        ("method", "System.ObsoleteAttribute..ctor", "Obsolete_ctor"),
        ("method", "System.Math.Sqrt", "Math_Sqrt"),
        ("method", "System.Numbers.Half", "Numbers_Half"),
        ("method", "System.DateTime.get_Now", "DateTime_get_Now"),
        ("method", "MyGame.Point.Length", "Point_Length"),
        ("method", "MyGame.Player..ctor", "Player_ctor"),
        ("method", "MyGame.Player.get_Health", "Player_get_Health"),
        ("method", "MyGame.Player.Update", "Player_Update"),
        ("method", "MyGame.Player.Hit", "Player_Hit_float"),
        ("method", "MyGame.Player.Hit", "Player_Hit_long"),
        ("method", "MyGame.Player.Since", "Player_Since"),
        ("method", "MyGame.Player.Find", "Player_Find"),
        ("method", "MyGame.Player.Dispose", "Object_ctor"),
        ("method", "MyGame.Player/Inventory.Clear", "Inventory_Clear"),
        ("instance", &format!("{LIST}<object>.Add"), "List_object_Add"),
        ("instance", &format!("{LIST}<float>.Add"), "List_float_Add"),
        ("instance", &format!("{LIST}<System.DateTime>.get_Item"), "List_DateTime_get_Item"),
        ("instance", &format!("{LIST}<MyGame.Point>.get_Item"), "List_Point_get_Item"),
        ("instance", "MyGame.Player.Pick<double>", "Player_Pick_double"),
        ("thunk", "MyGame.Point.Length", "Point_Length_thunk"),
    ];
    for (name, symbols) in binaries() {
        let key = if name.ends_with(".wasm") { "function" } else { "address" };
        let place = |item: &Item| match value(&item.attributes, key)? {
            Value::Number(place) => Some((*place, item.bytes?)),
            other => panic!("{other:?}"),
        };
        let model = decode_with(&metadata(version_of(&name)), &binary(&name), Want::Items);
        let items = model.items.unpack();
        let mut found: Vec<_> = items
            .iter()
            .filter_map(|item| Some((&*item.kind, &*item.name, place(item)?)))
            .collect();
        // Only some versions have thunks.
        let built = expected
            .iter()
            .filter(|(kind, _, symbol)| *kind != "thunk" || symbols.contains_key(*symbol));
        let mut expected: Vec<_> =
            built.map(|&(kind, name, symbol)| (kind, name, symbols[symbol])).collect();
        if name.ends_with("x86.dll") {
            // With no unwind table, nothing says where the last method ends and the engine starts.
            let last = found.iter_mut().map(|(_, _, place)| place).max().unwrap();
            last.1 = last.1.min((symbols["engine_main"].0 - last.0) as u64);
        }
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!(found, expected, "{name}");
    }
}

#[test]
fn every_build_declares_the_same_types() {
    let without_code = |name: &str| {
        let (input, options) = paired(&metadata(version_of(name)), &binary(name));
        let text = declarations(&input, &options);
        let before = |line: &str| {
            line.split("function ").next().unwrap().split("address ").next().unwrap().to_owned()
        };
        text.lines().map(before).collect::<Vec<_>>().join("\n")
    };
    let reference = without_code("31.1.wasm");
    for (name, _) in binaries() {
        // Before version 29 the arguments of attributes are code.
        let has_arguments = version_of(&name).parse::<f32>().unwrap() >= 29.0;
        let arguments = r#"("use floats", IsError = true)"#;
        assert_eq!(
            without_code(&name),
            reference.replace(arguments, if has_arguments { arguments } else { "" }),
            "{name}"
        );
    }
}

#[test]
fn the_trees_explain_every_byte() {
    for (name, _) in binaries() {
        let (metadata, binary) = (metadata(version_of(&name)), binary(&name));
        for want in [Want::Structure, Want::Owners] {
            assert_eq!(total(&decode(&Il2Cpp, &metadata, want).unwrap()), metadata.len(), "{name}");
            assert_eq!(
                total(&decode_with(&metadata, &binary, want)),
                metadata.len() + binary.len(),
                "{name}"
            );
        }
    }
}

#[test]
fn each_function_is_charged_once() {
    let (_, symbols) = binaries().into_iter().find(|(name, _)| name == "31.1.wasm").unwrap();
    let model = decode_with(&metadata("31.1"), &binary("31.1.wasm"), Want::Owners);
    for (node, functions) in [
        ("Add(T)", &["List_object_Add", "List_float_Add"][..]),
        ("Length()", &["Point_Length", "Point_Length_thunk"]),
        ("Hit(long)", &["Player_Hit_long"]),
        ("System.Object..ctor (or 1 more)", &["Object_ctor"]),
        ("Dispose()", &[]),
        ("(invokers)", &["Invoker"]),
        ("(engine and runtime)", &["engine_main", "engine_step", "__wasm_call_ctors"]),
    ] {
        let charged: u64 =
            model.nodes.iter().filter(|one| one.name == node).map(|one| one.bytes).sum();
        assert_eq!(
            charged,
            functions.iter().map(|symbol| symbols[*symbol].1).sum::<u64>(),
            "{node}"
        );
    }
}

#[test]
fn protected_metadata_is_told_which_check_it_fails() {
    let sound = metadata("29.0");
    let word = |at: usize| u32::from_le_bytes(sound[at..][..4].try_into().unwrap());
    let with =
        |at: usize, number: u32| [&sound[..at], &number.to_le_bytes(), &sound[at + 4..]].concat();
    let (names, methods) = (8 + 2 * 8, 8 + 5 * 8);
    let mut encrypted = sound.clone();
    encrypted[word(names) as usize..][..word(names + 4) as usize]
        .iter_mut()
        .for_each(|byte| *byte ^= 0x5a);
    for (bytes, offset, expected) in [
        (with(0, 7), 0, "not IL2CPP metadata, or it is encrypted"),
        (with(4, 920_093_868), 4, "the header is scrambled"),
        (with(4, 109), 4, "metadata version 109 is not supported"),
        (with(4, 111), 4, "metadata version 111 is not supported"),
        (with(4, 23), 4, "metadata version 23 is not supported"),
        (with(8, 264), 8, "no header of version 29 has 264 bytes"),
        (with(methods + 4, 33), methods, "33 bytes of methods do not fit rows of 32"),
        (with(methods, word(names)), methods, "overlap"),
        (sound[..sound.len() - 1].into(), sound.len() - 1, "truncated"),
        (encrypted, word(names) as usize, "the names are encrypted"),
        (
            with(word(methods) as usize, 1 << 20),
            word(methods) as usize,
            "row 0 of the methods: it points past",
        ),
    ] {
        let error = decode(&Il2Cpp, &bytes, Want::Facts).unwrap_err().0;
        assert!(
            error.message.contains(expected) && error.offset == Some(offset as u64),
            "{expected}: {error:?}"
        );
    }
}

#[test]
fn check_finds_what_reading_passes_over() {
    let sound = metadata("29.0");
    let table =
        |index: usize| u32::from_le_bytes(sound[8 + index * 8..][..4].try_into().unwrap()) as usize;
    for (at, byte, expected) in [
        (table(5) + 23, 7, "row 0 of the methods: its token 0x07000001 does not start with 0x06"),
        (table(5) + 4, 2, "row 0 of the methods: Object lists it, but it names another type"),
        (table(17), 99, "row 0 of the vtable slots: method 49 does not exist"),
        (table(19) + 88 + 64, 1, "row 1 of the methods: none of the types owns it"),
        (table(24) + 8, 0x77, "the attributes of 0x06000006: a value has the unknown kind 0x77"),
        (table(8), 0xe0, "a constant: no number starts with 0xe0"),
    ] {
        let mut bytes = sound.clone();
        bytes[at] = byte;
        let problems = decode(&Il2Cpp, &bytes, Want::Check).unwrap().problems;
        assert_eq!(problems.iter().map(|problem| &problem.message).collect::<Vec<_>>(), [expected]);
    }
}

#[test]
fn a_binary_that_does_not_fit_leaves_the_metadata() {
    let mut renamed = binary("31.1.wasm");
    let at = memchr::memmem::find(&renamed, b"mscorlib").unwrap();
    renamed[at] = b'M';
    for (bytes, expected) in [
        (
            testdata("wasm/plain.wasm"),
            "from another build than the metadata, or packed: it has no table of 23 types",
        ),
        (renamed, "it has other methods for mscorlib.dll"),
        (binary("27.0.wasm"), "no code registration fits"),
        (binary("31.1.wasm")[..900].into(), "unexpected end-of-file at 0x"),
        (b"\xcf\xfa\xed\xfe\x0c\0\0\x01".into(), "the Mach-O header runs past the end"),
        (b"<html>".into(), "it is not a Wasm module"),
    ] {
        let model = decode_with(&metadata("31.1"), &bytes, Want::Facts);
        let [problem] = &model.problems[..] else { panic!("{expected}: {:?}", model.problems) };
        assert!(
            problem.severity == Severity::Error && problem.message.contains(expected),
            "{problem:?}"
        );
        assert_eq!((count(&model, "types"), value(&model.facts, "binary")), (23, None));
    }
}

#[test]
fn a_fat_library_is_read_by_its_arm64_slice() {
    const HEADER: usize = 64;
    let slices = [binary("31.1-x86_64.dylib"), binary("31.1-arm64-chained.dylib")];
    let (mut fat, mut offset) = (b"\xca\xfe\xba\xbe\0\0\0\x02".to_vec(), HEADER);
    for slice in &slices {
        let processor = u32::from_le_bytes(*slice[4..].first_chunk().unwrap());
        fat.extend(
            [processor, 0, offset as u32, slice.len() as u32, 0].map(u32::to_be_bytes).concat(),
        );
        offset += slice.len();
    }
    fat.resize(HEADER, 0);
    fat.extend(slices.concat());
    let metadata = metadata("31.1");
    let items = |binary| decode_with(&metadata, binary, Want::Items).items;
    assert_eq!(items(&fat), items(&slices[1]));
    let model = decode_with(&metadata, &fat, Want::Owners);
    assert_eq!(total(&model), metadata.len() + fat.len());
    let other = model.nodes.iter().find(|node| node.name == "slice for x86_64").unwrap();
    assert_eq!(other.bytes, slices[0].len() as u64);
}

#[test]
fn a_slot_that_two_methods_claim_is_given_to_neither() {
    // The pointers of `Length`, `.ctor` and `get_Health`. The first and the last are in one run.
    let pointers =
        |health: u8| [1, 1, health].map(|pointer| u32::from(pointer).to_le_bytes()).concat();
    let mut bytes = binary("24.4.wasm");
    let at = memchr::memmem::find(&bytes, &pointers(2)).unwrap();
    bytes[at..][..12].copy_from_slice(&pointers(1));
    let model = decode_with(&metadata("24.4"), &bytes, Want::Facts);
    assert_eq!(count(&model, "unmapped_pointers"), 2);
    assert!(
        model.problems[0].message.ends_with("that of MyGame.Point.Length"),
        "{:?}",
        model.problems
    );
}

#[test]
fn damaged_metadata_never_panics() {
    for version in ["24.0", "24.4", "29.0", "106.1", "108", "110"] {
        survives_damage(&Il2Cpp, &metadata(version), 150);
    }
}

#[test]
fn a_damaged_pair_never_panics() {
    let mut rng = fastrand::Rng::with_seed(6);
    for (name, _) in binaries() {
        for round in 0..30 {
            let mut files = [metadata(version_of(&name)), binary(&name)];
            for _ in 0..rng.usize(1..8) {
                let file = &mut files[usize::from(rng.u8(..4) > 0)];
                let at = rng.usize(..file.len());
                file[at] = [0, 0xff, file[at] ^ 1 << rng.u8(..8), rng.u8(..)][rng.usize(..4)];
            }
            let (input, options) = paired(&files[0], &files[1]);
            let want = [Want::Check, Want::Structure, Want::Owners, Want::Items][round % 4];
            if let Ok(model) = Il2Cpp.decode(&input, want, &options) {
                assert!(total(&model) <= files[0].len() + files[1].len(), "{name}, round {round}");
                declarations(&input, &options);
            }
        }
    }
}

#[test]
fn a_data_file_gives_back_its_entries() {
    let unpacked =
        |format: &dyn Format, bytes: &[u8]| unpack_all(format, &Memory::new("", bytes)).unwrap();
    let data = unpacked(&crate::containers::Gzip, &testdata("il2cpp/Build/Game.data.gz"))
        .remove(0)
        .1
        .unwrap();
    let entries = unpacked(&web_data::WebData, &data);
    assert_eq!(
        entries[1],
        ("Il2CppData/Metadata/global-metadata.dat".into(), Ok(metadata("31.1")))
    );
    survives_damage(&web_data::WebData, &data[..200], 300);
}
