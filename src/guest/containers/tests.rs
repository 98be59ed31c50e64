use super::*;
use crate::format::{Format, PAGE_ENTRIES};
use crate::input::Memory;
use crate::testing::{survives_damage, testdata, unpack_all};

const SAMPLES: [(&dyn Format, &str); 4] = [
    (&Zip, "jvm/shop.jar"),
    (&Tar, "containers/shop.tar"),
    (&Gzip, "containers/Cart.class.gz"),
    (&Brotli, "containers/Cart.class.br"),
];

#[test]
fn each_container_gives_back_what_its_own_tool_packed() {
    for (format, name) in SAMPLES {
        let entries = unpack_all(format, &Memory::new(name, &testdata(name))).unwrap();
        let cart = entries.iter().find(|(path, _)| path.ends_with("Cart.class")).unwrap();
        assert_eq!(cart.1, Ok(testdata("jvm/Cart.class")), "{name}");
    }
}

#[test]
fn the_bytes_alone_tell_the_containers_apart() {
    for (owner, name) in SAMPLES {
        let input = Memory::new("", &testdata(name));
        let confidence = |format: &dyn Format| format.probe(&input).confidence as u8;
        let rivals = SAMPLES.iter().filter(|(format, _)| confidence(*format) >= confidence(owner));
        assert_eq!(rivals.count(), 1, "{name}");
    }
}

#[test]
fn damage_never_panics() {
    for (format, name) in SAMPLES {
        survives_damage(format, &testdata(name), 300);
    }
    for name in ["static/gnu.a", "static/mingw.lib", "static/import.lib"] {
        let library = testdata(name);
        survives_damage(&Ar, &library, 300);
        for (_, member) in contents(&Ar, &library) {
            survives_damage(crate::find("native").unwrap(), &member, 200);
        }
    }
}

fn contents(format: &dyn Format, bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let entries = unpack_all(format, &Memory::new("", bytes)).unwrap();
    entries.into_iter().map(|(path, content)| (path, content.unwrap())).collect()
}

/// GNU tar made the archives, from the files that `testdata/containers/make.sh` describes.
#[test]
fn every_form_of_sparse_file_gets_its_holes_and_its_name_back() {
    let mut holes = vec![0; 200_000];
    for piece in 1..=40 {
        let text = format!("piece {piece}");
        holes[piece * 4096..][..text.len()].copy_from_slice(text.as_bytes());
    }
    let expected = [("data/holes.bin", &holes[..]), ("again.bin", &holes), ("last.txt", b"last\n")];
    let expected = expected.map(|(path, content)| (path.to_owned(), content.to_vec()));
    for form in ["gnu", "0.0", "0.1", "1.0"] {
        let packed = testdata(&format!("containers/sparse-{form}.tar.gz"));
        let (_, archive) = contents(&Gzip, &packed).remove(0);
        assert!(contents(&Tar, &archive) == expected, "{form}");

        let page = Tar.entries(&Memory::new("", &archive), 0).unwrap();
        let [file, link, _] = &page.entries[..] else { panic!("{form}") };
        assert!((40 * 512..42 * 512).contains(&file.stored), "{form}: {}", file.stored);
        assert_eq!((file.size, link.size, link.stored), (Some(200_000), Some(200_000), 0));
        assert_eq!(page.problems, []);
        survives_damage(&Tar, &archive[..4096], 100);
    }
}

#[test]
fn a_hard_link_has_the_content_that_its_target_had_then_on_any_page() {
    let mut builder = ::tar::Builder::new(Vec::new());
    let mut expected: Vec<(String, Vec<u8>)> = Vec::new();
    let mut rng = fastrand::Rng::with_seed(1);
    for number in 0..3 * PAGE_ENTRIES {
        let mut header = ::tar::Header::new_gnu();
        // Some names repeat, and some are too long for a header.
        let path = format!("{}/{}", "d".repeat(1 + number % 2 * 120), number % 5000);
        let content = if number > PAGE_ENTRIES + 9 && rng.u8(..40) == 0 {
            let target = &expected[rng.usize(..number)].0;
            header.set_entry_type(::tar::EntryType::Link);
            header.set_size(0);
            builder.append_link(&mut header, &path, target).unwrap();
            expected.iter().rfind(|(other, _)| other == target).unwrap().1.clone()
        } else {
            let content = number.to_string().into_bytes();
            header.set_size(content.len() as u64);
            builder.append_data(&mut header, &path, &content[..]).unwrap();
            content
        };
        expected.push((path, content));
    }
    assert!(contents(&Tar, &builder.into_inner().unwrap()) == expected);
}

#[test]
fn a_hard_link_to_nothing_is_a_warning() {
    let (mut builder, mut header) = (::tar::Builder::new(Vec::new()), ::tar::Header::new_gnu());
    header.set_entry_type(::tar::EntryType::Link);
    header.set_size(0);
    builder.append_link(&mut header, "a.jar", "gone.jar").unwrap();
    let page = Tar.entries(&Memory::new("", &builder.into_inner().unwrap()), 0).unwrap();
    assert_eq!(page.entries, [link::elsewhere("a.jar".into(), 0)]);
    assert_eq!(
        page.problems[0].message,
        "a.jar is a hard link to gone.jar, which is no earlier file"
    );
}

/// A zip with one empty entry, made on `system`.
fn zip_of(system: u8, name: &[u8], extra: &[u8]) -> Vec<u8> {
    let lengths = [name.len() as u8, 0, extra.len() as u8, 0];
    let local = [b"PK\x03\x04", &[0; 22][..], &lengths, name, extra].concat();
    let record =
        [b"PK\x01\x02\x14", &[system][..], &[0; 22], &lengths, &[0; 14], name, extra].concat();
    let places = [record.len() as u8, 0, 0, 0, local.len() as u8, 0, 0, 0, 0, 0];
    [&local, &record, &b"PK\x05\x06\0\0\0\0\x01\0\x01\0"[..], &places].concat()
}

/// The expected names are those that Info-ZIP's `unzip` extracts, except that it shows code page
/// 437 in Latin-1, where APPNOTE's appendix D and Python's `zipfile` give these letters.
#[test]
fn a_name_in_a_zip_is_decoded_as_its_writer_meant_it() {
    const DOS: u8 = 0;
    const UNIX: u8 = 3;
    // The field has its version, the CRC-32 of `??.txt`, and the real name.
    let unicode =
        [b"up\x0f\0\x01", &0xc40465d6_u32.to_le_bytes()[..], "日本.txt".as_bytes()].concat();
    for (system, name, extra, expected) in [
        (DOS, &b"b\x84r/\x9c\xe1\xb0.txt"[..], &[][..], "bär/£ß░.txt"),
        (UNIX, "bär.txt".as_bytes(), &[], "bär.txt"),
        (DOS, b"??.txt", &unicode, "日本.txt"),
        (DOS, b"renamed.txt", &unicode, "renamed.txt"),
        (DOS, b"shop\\a\\Cart.class", &[], "shop/a/Cart.class"),
        (UNIX, b"dev\\x2d1.mount", &[], "dev\\x2d1.mount"),
    ] {
        assert_eq!(contents(&Zip, &zip_of(system, name, extra)), [(expected.into(), vec![])]);
    }
    assert_eq!(contents(&Zip, &zip_of(DOS, b"folder\\", &[])), []);
}
