//! The samples of `testdata/unity`, changed in ways that their generator does not.

use super::assets::Assets;
use super::bundle::{Bundle, Solid};
use crate::format::{Confidence, Format, Options, Want};
use crate::input::Memory;
use crate::model::{Model, Problem, Severity, Value};
use crate::testing::{count, decode, survives_damage, testdata, unpack_all};

fn files(format: &dyn Format, bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let all = unpack_all(format, &Memory::new("a", bytes)).unwrap();
    all.into_iter().map(|(path, content)| (path, content.unwrap())).collect()
}

fn with_trees() -> Vec<u8> {
    files(&Bundle, &testdata("unity/game.bundle")).remove(0).1
}

fn without_trees() -> Vec<u8> {
    testdata("unity/Data/sharedassets0.assets")
}

fn of_unity_6_7() -> Vec<u8> {
    files(&Bundle, &testdata("unity/game-26.bundle")).remove(0).1
}

/// The serialized files of a bundle that is packed with LZMA.
fn serialized_in(name: &str) -> Vec<(String, Vec<u8>)> {
    let mut all = files(&Bundle, &files(&Solid, &testdata(name))[0].1);
    all.retain(|(path, _)| path.ends_with(".assets"));
    all
}

/// The file with `0.0.0` for its release.
fn hidden(mut file: Vec<u8>) -> Vec<u8> {
    let start = if file[11] >= 22 { 48 } else { 20 };
    let length = find(&file[start..], b"\0");
    file[start..][..length].fill(b'0');
    file[start..][..5].copy_from_slice(b"0.0.0");
    file
}

fn find(bytes: &[u8], part: &[u8]) -> usize {
    memchr::memmem::find(bytes, part).unwrap()
}

fn replaced(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = find(&bytes, old);
    bytes[at..][..new.len()].copy_from_slice(new);
    bytes
}

fn attribute(model: &Model, name: &str, key: &str) -> Option<Value> {
    let item = model.items.unpack().into_iter().find(|item| item.name == name).unwrap();
    item.attributes.into_iter().find(|(known, _)| known == key).map(|(_, value)| value)
}

/// A bundle of one-byte files in one block of LZ4, which holds only literals.
fn bundle_of(count: u32) -> Vec<u8> {
    let mut block = vec![0xf0];
    block.extend(std::iter::repeat_n(0xff, (count as usize - 15) / 255));
    block.push(((count - 15) % 255) as u8);
    block.extend((0..count).map(|index| index as u8));
    let mut directory = vec![0; 16];
    directory.extend([1, count, block.len() as u32].map(u32::to_be_bytes).concat());
    directory.extend([&[0, 2][..], &count.to_be_bytes()].concat());
    for index in 0..count {
        directory.extend([0, index, 0, 1, 0].map(u32::to_be_bytes).concat());
        directory.extend(format!("{index}\0").bytes());
    }
    let (mut bundle, length) = (b"UnityFS\0\0\0\0\x065.x.x\x005.6.7f1\0".to_vec(), directory.len());
    let size = bundle.len() + 20 + length + block.len();
    bundle.extend([0, size, length, length, 0x40].map(|n| (n as u32).to_be_bytes()).concat());
    [bundle, directory, block].concat()
}

#[test]
fn every_packing_gives_the_same_files() {
    let plain = files(&Bundle, &testdata("unity/game-plain.bundle"));
    assert_eq!(plain.len(), 3);
    assert_eq!(files(&Bundle, &testdata("unity/game.bundle")), plain);
    for name in ["unity/game-lzma.bundle", "unity/game.bundle"] {
        let unpacked = files(&Solid, &testdata(name)).remove(0).1;
        assert_eq!(Solid.probe(&Memory::new("", &unpacked)).confidence, Confidence::No);
        assert_eq!(files(&Bundle, &unpacked), plain);
    }
}

#[test]
fn a_bundle_is_solid_if_its_files_would_repeat_much_work() {
    let label = |bytes: &[u8]| Solid.probe(&Memory::new("", bytes)).label;
    assert_eq!(label(&testdata("unity/game-lzma.bundle")).as_deref(), Some("lzma"));
    assert_eq!(label(&bundle_of(100)), None);
    assert_eq!(label(&bundle_of(5000)).as_deref(), Some("lz4"));
    // These are more than one page of entries.
    let found = files(&Bundle, &files(&Solid, &bundle_of(5000))[0].1);
    assert!(found.into_iter().eq((0..5000).map(|index| (index.to_string(), vec![index as u8]))));
}

#[test]
fn whatever_is_cut_off_is_an_error_with_an_offset() {
    let bundle = testdata("unity/game.bundle");
    for length in 0..bundle.len() {
        let error = Bundle.entries(&Memory::new("", &bundle[..length]), 0).unwrap_err();
        assert!(error.0.offset.is_some(), "{length}");
    }
    let file = without_trees();
    for length in 0..file.len() {
        let error = decode(&Assets, &file[..length], Want::Facts).unwrap_err();
        assert!(error.0.offset.is_some(), "{length}");
    }
}

#[test]
fn an_encrypted_bundle_is_refused_as_such() {
    let mut bundle = testdata("unity/game.bundle");
    let flags = find(&bundle, b"35f1\0") + 5 + 16;
    bundle[flags + 2] |= 0x10;
    let error = Bundle.entries(&Memory::new("", &bundle), 0).unwrap_err();
    assert_eq!(
        (error.0.offset, &*error.0.message),
        (Some(flags as u64), "the bundle is encrypted")
    );
}

#[test]
fn damage_never_panics() {
    for name in ["game", "game-lzma", "game-plain", "game-25"] {
        let bundle = testdata(&format!("unity/{name}.bundle"));
        survives_damage(&Bundle, &bundle, 100);
        survives_damage(&Solid, &bundle, 100);
    }
    survives_damage(&Assets, &with_trees(), 100);
    survives_damage(&Assets, &without_trees(), 1000);
    survives_damage(&Assets, &hidden(without_trees()), 300);
    survives_damage(&Assets, &of_unity_6_7(), 100);
}

#[test]
fn fields_that_fit_no_layout_leave_names_classes_and_sizes() {
    let known = decode(&Assets, &without_trees(), Want::Items).unwrap();
    assert_eq!(attribute(&known, "Icon", "width"), Some(Value::Count(16)));
    for unity in [b"7000.1.10f1", b"2019.4.40f1"] {
        let file = replaced(without_trees(), b"2022.3.35f1", unity);
        let model = decode(&Assets, &file, Want::Items).unwrap();
        assert_eq!(model.items.unpack().len(), known.items.unpack().len());
        assert_eq!(attribute(&model, "Icon", "class"), Some("Texture2D".into()));
        assert_eq!(attribute(&model, "Icon", "width"), None);
        assert_eq!(model.items.unpack()[1].bytes, known.items.unpack()[1].bytes);
        assert!(model.problems.iter().all(|problem| problem.severity == Severity::Warning));
        assert!(model.problems[0].message.contains("2 of its Texture2D objects"));
        assert!(model.facts.iter().any(|(key, _)| key == "hints:unread"));
    }
}

#[test]
fn type_trees_need_no_version() {
    let hidden = replaced(with_trees(), b"2022.3.35f1", b"0.0.0f00000");
    let [known, hidden] =
        [with_trees(), hidden].map(|file| decode(&Assets, &file, Want::Items).unwrap());
    assert_eq!((hidden.items, hidden.problems), (known.items, vec![]));
}

#[test]
fn a_hidden_release_follows_from_the_objects() {
    let all = ["unity/versions.bundle", "unity/tuanjie.bundle"].map(serialized_in).concat();
    assert_eq!(all.len(), 26);
    for (name, file) in all {
        let [told, hidden] =
            [file.clone(), hidden(file)].map(|file| decode(&Assets, &file, Want::Items).unwrap());
        assert_eq!((hidden.items, hidden.problems), (told.items, vec![]), "{name}");
    }
}

/// A file of Unity 2020.2 whose only texture, with its 32 bytes of pixels, fits Unity 2020.1 too.
fn ambiguous() -> Vec<u8> {
    let mut texture = [0_u32; 35];
    (texture[3], texture[4], texture[22], texture[24], texture[25]) = (4, 2, 32, 1, 36);
    let table = [&b"0.0.0\0\x0d\0\0\0\0\x01\0\0\0\x1c\0\0\0\0\xff\xff"[..], &[0; 16]].concat();
    let object = [1, 0, 0, 0, 4 * texture.len() as u32, 0, 0, 0, 0, 0].map(u32::to_le_bytes);
    let table = [&table[..], b"\x01\0\0\0\0\0", object.as_flattened()].concat();
    let start = 48 + table.len() as u32;
    let header = [0, 0, 22, 0, 0, table.len() as u32, 0, start + 4 * 35, 0, start, 0, 0];
    [header.map(u32::to_be_bytes).concat(), table, texture.map(u32::to_le_bytes).concat()].concat()
}

#[test]
fn the_user_or_the_player_settles_what_the_objects_leave_open() {
    let read = |companions, options| {
        let input = Memory { companions, ..Memory::new("a", &ambiguous()) };
        let model = Assets.decode(&input, Want::Items, &Options(options)).unwrap();
        (attribute(&model, "", "width"), model.problems)
    };
    let (width, problems) = read(vec![], vec![]);
    assert!(width.is_none() && problems[0].message.contains("--unity-version"));
    let player = Memory::new("globalgamemanagers", &replaced(without_trees(), b"2022", b"2021"));
    let told = ("unity-version".into(), "2021.3.1f1".into());
    for found in [read(vec![player], vec![]), read(vec![], vec![told])] {
        assert_eq!(found, (Some(Value::Count(4)), vec![]));
    }
}

#[test]
fn a_bundle_with_a_hidden_release_may_be_padded_or_not() {
    let plain = replaced(bundle_of(100), b"5.6.7f1", b"0.0.0f0");
    // The size of the bundle ends 12 bytes before the header does.
    let mut padded = [&plain[..46], &[0; 2], &plain[46..]].concat();
    let size = padded.len() as u32;
    padded[30..34].copy_from_slice(&size.to_be_bytes());
    for bundle in [plain, padded] {
        assert_eq!(files(&Bundle, &bundle), files(&Bundle, &bundle_of(100)));
    }
}

#[test]
fn tuanjie_s_layouts_give_what_its_type_trees_do() {
    let all = serialized_in("unity/tuanjie.bundle");
    for pair in all.chunks(2) {
        let [bare, described] = [0, 1].map(|at| decode(&Assets, &pair[at].1, Want::Items).unwrap());
        assert_eq!(bare.problems, []);
        assert_eq!(attribute(&bare, "A GameObject", "class"), Some("GameObject".into()));
        for key in ["width", "height", "format", "resource_bytes"] {
            let expected = attribute(&described, "A Texture2D", key).unwrap();
            assert_eq!(attribute(&bare, "A Texture2D", key), Some(expected));
        }
    }
}

#[test]
fn a_format_that_is_not_known_is_refused_by_its_number() {
    let mut file = of_unity_6_7();
    for (format, reason) in [(27, "its format is 27, newer than"), (9, "before Unity 5")] {
        file[11] = format;
        assert!(decode(&Assets, &file, Want::Facts).unwrap_err().0.message.contains(reason));
    }
    let mut bundle = testdata("unity/game-26.bundle");
    bundle[11] = 10;
    let error = Bundle.entries(&Memory::new("", &bundle), 0).unwrap_err();
    assert!(error.0.message.contains("the format 10, newer than"));
}

#[test]
fn a_newer_type_tree_is_not_used() {
    let file = replaced(of_unity_6_7(), b"mhtt\x21", b"mhtt\x22");
    let model = decode(&Assets, &file, Want::Facts).unwrap();
    assert_eq!(count(&model, "assets"), 10);
    assert!(model.problems[0].message.contains("type trees have the format 34"));
}

#[test]
fn a_shared_part_that_contains_itself_is_refused() {
    let mut file = of_unity_6_7();
    // The first shared part is the array of a string, and the second the string, which ends in its hash.
    let trees = Vec::from_iter(memchr::memmem::find_iter(&file, b"mhtt"));
    let has_hash_again = |at: &usize| find(&file, &file[at - 20..at - 4]) < at - 20;
    let string =
        trees.into_iter().filter(|at| file[at - 20..at - 4] != [0; 16]).find(has_hash_again);
    let string = string.unwrap();
    let end = string + u32::from_le_bytes(*file[string - 4..].first_chunk().unwrap()) as usize;
    file.copy_within(string - 20..string - 4, end - 16);
    let error = decode(&Assets, &file, Want::Facts).unwrap_err();
    assert!(error.0.message.contains("contains itself"), "{error:?}");
}

#[test]
fn check_follows_an_object_to_its_last_field() {
    let mut file = with_trees();
    // The length of the string after the shader's name is now too large.
    let start = find(&file, b"\x0c\0\0\0Custom/Water");
    file[start + 16..][..4].copy_from_slice(&[0xff; 4]);
    let errors = |want| {
        let problems = decode(&Assets, &file, want).unwrap().problems;
        Vec::from_iter(problems.into_iter().filter(|problem| problem.severity == Severity::Error))
    };
    assert_eq!(errors(Want::Items), []);
    let [Problem { offset, message, .. }] = &errors(Want::Check)[..] else { panic!() };
    assert!(message.starts_with("Shader ") && *offset == Some(start as u64 + 20), "{message}");
}

#[test]
fn data_that_assets_share_counts_once() {
    let resource = testdata("unity/Data/sharedassets0.assets.resS");
    // The mesh's data now starts 1,000 bytes before the end of the texture's.
    let range = |offset: u64| [&offset.to_le_bytes()[..], &1500_u32.to_le_bytes()].concat();
    let mut input = Memory::new("a", &replaced(without_trees(), &range(8192), &range(7192)));
    input.companions.push(Memory::new("sharedassets0.assets.resS", &resource));
    let options = Options(vec![("entry".into(), "a".into())]);
    let model = Assets.decode(&input, Want::Structure, &options).unwrap();
    let file = model.nodes.iter().position(|node| node.kind == "file").unwrap();
    let assets = model.nodes[file..].iter().filter(|node| node.kind == "asset");
    assert!(assets.map(|node| (&*node.name, node.bytes)).eq([("Rock", 500), ("Hero", 8192)]));
}
