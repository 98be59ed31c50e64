//! Files whose names say nothing, or the wrong thing.

use super::{budgeted, noise, size, unread};
use crate::pack::{gzip, stored_zip, tar, zip};
use crate::support::{Run, Scratch, hints, testdata};
use serde_json::json;

#[test]
fn a_class_is_found_under_any_names_at_any_depth() {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(2));
    let expected = budgeted(&["testdata/jvm/Cart.class"], "shop.Cart");
    assert!(expected > Some(1000));
    for _ in 0..12 {
        let mut bytes = testdata("jvm/Cart.class");
        let endings = ["", ".bin", ".png", ".obb", ".apks", ".xapk", ".apkm", ".ipa", ".so", ".a"];
        for _ in 0..rng.u8(1..4) {
            let name = format!("a/b{}", endings[rng.usize(..endings.len())]);
            let entries = [(&*name, &bytes[..]), ("notes.txt", b"text")];
            bytes = match rng.u8(..5) {
                0 => zip(&entries),
                1 => stored_zip(&entries),
                2 => tar(&entries),
                3 => gzip(&tar(&entries)),
                _ => [b"#!/bin/sh\nexec java -jar $0\n", &zip(&entries)[..]].concat(),
            };
        }
        scratch.file("app/payload.dat", &bytes);
        assert_eq!(budgeted(&[&scratch.path("app")], "shop.Cart"), expected);
    }
}

#[test]
fn only_the_start_of_an_entry_is_unpacked_to_tell_what_it_is() {
    let video = [&noise(1 << 10)[..], &vec![0; 8 << 20]].concat();
    let archive = Scratch::new();
    let archive = archive.file("a.apk", zip(&[("intro.mp4", &video), ("program", &video)]));
    assert!(size(&archive, &["--max-unpacked=4096"])["unread"].is_null());
}

/// The magic numbers are those that libmagic and each format's own tools know.
#[test]
fn what_nothing_reads_is_known_by_its_bytes_or_else_by_its_name() {
    let (scratch, noise) = (Scratch::new(), noise(3000));
    let start = |magic: &[u8]| [magic, &noise].concat();
    let pointer = b"version https://git-lfs.github.com/spec/v1\n".to_vec();
    let files = [
        ("zstd.bin", start(b"\x28\xb5\x2f\xfd"), Some("anything")),
        ("xz.bin", start(b"\xfd7zXZ\0"), Some("anything")),
        ("bzip2.bin", start(b"BZh91AY&SY"), Some("anything")),
        ("lzma.bin", start(b"\x5d\0\0\x80\0\xff\xff\xff\xff\xff\xff\xff\xff\0"), Some("anything")),
        ("seven", start(b"7z\xbc\xaf\x27\x1c"), Some("anything")),
        ("modules", start(b"\xda\xda\xfe\xca"), Some("anything")),
        (
            "app.asar",
            start(b"\x04\0\0\0\0\x01\0\0\xfc\0\0\0\xf8\0\0\0{\"files\":"),
            Some("anything"),
        ),
        ("app.apkm", noise.clone(), Some("anything")),
        ("app.dmg", noise.clone(), Some("anything")),
        ("level.bundle", noise.clone(), Some("anything")),
        ("level1.split3", b"text".into(), Some("anything")),
        ("index.bundle", start(b"\xc6\x1f\xbc\x03\xc1\x03\x19\x1f"), Some("symbols")),
        ("store.bin", start(b"XABA"), Some("code")),
        ("libpacked.so", noise.clone(), Some("symbols")),
        ("libpointer.so", pointer, Some("symbols")),
        ("libc.so", b"GROUP ( libc.so.6 )".into(), None),
        ("libempty.so", Vec::new(), None),
        ("main.bundle", b"var a = 1;".into(), None),
        ("words.ipa", b"hints hInts".into(), None),
        ("MZ.txt", b"MZ is Mozambique".into(), None),
        ("run.sh", b"#!/bin/sh\n".into(), None),
        ("icon.png", start(b"\x89PNG\r\n\x1a\n"), None),
    ];
    let entries = Vec::from_iter(files.iter().map(|(name, bytes, _)| (*name, &bytes[..])));
    let hiding = files.iter().filter_map(|(name, _, hides)| Some(format!("{name}: {}", (*hides)?)));
    let expected = Vec::from_iter(hiding);
    for archive in [zip(&entries), stored_zip(&entries)] {
        assert_eq!(unread(&scratch.file("a.zip", archive)), expected);
    }
    let report = hints(["check", &scratch.path("a.zip"), "--format=json"]).exits(1).json();
    // The empty library hides nothing, but is an error.
    assert_eq!(report["problems"].as_array().unwrap().len(), expected.len() + 1);
    let twice = scratch.file("b.zip", zip(&[("a.gz", &gzip(&files[0].1))]));
    assert_eq!(unread(&twice), ["a.gz: anything"]);
}

#[test]
fn damage_in_what_only_its_bytes_gave_away_is_a_warning_and_counts_as_not_read() {
    let (scratch, class) = (Scratch::new(), testdata("jvm/Cart.class"));
    let document = zip(&[("word/document.xml", &noise(500))]);
    let entries: [(&str, &[u8]); 4] = [
        ("cut.docx", &document[..300]),
        ("cut.sample", &class[..300]),
        ("chance", b"\x1f\x8b\x08 and no more of gzip"),
        ("whole.docx", &document),
    ];
    let app = scratch.file("app.jar", zip(&entries));
    assert_eq!(unread(&app), ["cut.docx: anything", "cut.sample: anything", "chance: anything"]);
    assert!(hints(["check", &app]).succeeds().text().contains("cut.docx"));
    let program = &testdata("native/full/libshop.so")[..300];
    hints(["check", &scratch.file("tool.zip", zip(&[("bin/tool", program)]))]).exits(1);
}

#[test]
fn an_encrypted_entry_counts_as_not_read() {
    let mut archive = stored_zip(&[("secret.bin", b"text")]);
    let record = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[record + 8] |= 1;
    let scratch = Scratch::new();
    assert_eq!(unread(&scratch.file("a.zip", archive)), ["secret.bin: anything"]);
}

#[test]
fn a_link_counts_as_not_read_if_it_leads_out_of_its_archive() {
    let links = [("a/in", "../b/c"), ("a/up", "../../c"), ("a/libroot.so", "/usr/lib/libc.so")];
    let mut zip = ::zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let mut tar = ::tar::Builder::new(Vec::new());
    for (path, target) in links {
        zip.add_symlink(path, target, ::zip::write::SimpleFileOptions::default()).unwrap();
        let mut header = ::tar::Header::new_gnu();
        header.set_entry_type(::tar::EntryType::Symlink);
        header.set_size(0);
        tar.append_link(&mut header, path, target).unwrap();
    }
    let scratch = Scratch::new();
    for archive in [zip.finish().unwrap().into_inner(), tar.into_inner().unwrap()] {
        let path = scratch.file("links", archive);
        assert_eq!(unread(&path), ["a/up: anything", "a/libroot.so: anything"]);
        size(&path, &["--by=duplicate", "--compressed=gzip"]);
    }
}

#[test]
fn an_empty_file_or_an_error_page_under_a_known_ending_is_invalid() {
    let scratch = Scratch::new();
    let html = "\n<!DOCTYPE html><title>404</title>";
    let refusal = "<?xml version=\"1.0\"?>\n<Error><Code>AccessDenied</Code></Error>";
    let pointer = "version https://git-lfs.github.com/spec/v1\n";
    let endings = "jar apk wasm dll exe class dex so dylib a obb xapk ipa tar gz unity3d";
    for (number, content) in ["", html, refusal, "{\"error\":404}", pointer].iter().enumerate() {
        endings
            .split(' ')
            .for_each(|end| _ = scratch.file(&format!("bad/{number}.{end}"), content));
        scratch.file(&format!("other/{number}.txt"), content);
    }
    scratch.file("bad/plain.jar", "404: Not Found");
    scratch.file("bad/page.data", html);
    for (name, content) in [(".profile", ""), ("a.data", "[1]"), ("libc.so", "GROUP ( a )")] {
        scratch.file(&format!("other/{name}"), content);
    }
    for (folder, code, count, status) in [("bad", 1, 82, "invalid"), ("other", 0, 8, "unknown")] {
        let lines = hints(["batch", &scratch.path(folder)]).exits(code).json_lines();
        assert_eq!(lines.len(), count);
        lines.iter().for_each(|line| assert_eq!(line["status"], json!(status), "{line}"));
    }
}
