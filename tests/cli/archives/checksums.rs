//! `check` finds what `unzip -t`, `gzip -t` and `tar -t` do, and a jar needs the Java that a JVM asks for.

use super::noise;
use crate::pack::{gzip, stored_zip, tar, zip};
use crate::support::{Run, Scratch, hints, testdata};
use serde_json::Value;

/// The entry and the message of each error.
fn errors(archive: &[u8], flags: &[&str]) -> Vec<String> {
    let ran = hints(["check", "-", "--format=json"]).args(flags).feed(archive);
    let report = ran.json();
    let errors = report["problems"].as_array().unwrap().iter().filter(|p| p["severity"] == "error");
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let errors = Vec::from_iter(errors.map(|it| text(&it["entry"]) + ">" + &text(&it["message"])));
    assert_eq!(ran.code, i32::from(!errors.is_empty()));
    errors
}

fn flipped(mut bytes: Vec<u8>, at: usize) -> Vec<u8> {
    bytes[at] ^= 0x10;
    bytes
}

#[test]
fn a_flipped_bit_in_any_entry_is_found_at_any_depth() {
    let (content, mut rng) = (noise(9000), fastrand::Rng::with_seed(5));
    for pack in [zip, stored_zip] {
        let jar = pack(&[("META-INF/MANIFEST.MF", &content), ("empty", b"")]);
        assert_eq!(errors(&jar, &[]), [""; 0]);
        // The checksum of the local header, and then the content.
        for at in [14, rng.usize(100..2000), rng.usize(2100..9000)] {
            let jar = flipped(jar.clone(), at);
            let app = gzip(&tar(&[("a.war", &zip(&[("lib/b.bin", &jar)]))]));
            for (archive, entry) in [(&jar, ""), (&app, "a.war!/lib/b.bin")] {
                let [error] = &errors(archive, &[])[..] else { panic!("{at}") };
                assert!(error.starts_with(&format!("{entry}>META-INF/MANIFEST.MF: ")), "{error}");
            }
            assert_eq!(hints(["size", "-"]).feed(&jar).code, 0);
        }
    }
}

#[test]
fn an_entry_that_cannot_be_unpacked_is_told_once() {
    let mut jar = zip(&[("A.class", &testdata("jvm/Cart.class"))]);
    jar[37..60].fill(0xff);
    assert_eq!(errors(&jar, &[]), ["A.class>the compressed data is damaged"]);
}

#[test]
fn a_part_of_an_archive_is_verified_alone() {
    let (scratch, class) = (Scratch::new(), testdata("jvm/Cart.class"));
    let jar = flipped(stored_zip(&[("a/A.class", &class), ("b/B.class", &class)]), 14);
    let jar = scratch.file("a.jar", jar);
    for (part, code) in [("a/", 1), ("a/A.class", 1), ("b/", 0), ("b/B.class", 0)] {
        hints(["check", &format!("{jar}!/{part}")]).exits(code);
    }
}

#[test]
fn a_large_archive_gives_the_same_errors_on_any_number_of_threads() {
    let (content, names) = (noise(1 << 20), Vec::from_iter((0..13).map(|n| format!("{n}.ogg"))));
    let mut archive = stored_zip(&Vec::from_iter(names.iter().map(|name| (&**name, &content[..]))));
    (0..13).for_each(|entry| archive[(entry << 20) + 5000] ^= 1);
    let [one, four] = ["-j1", "-j4"].map(|jobs| errors(&archive, &[jobs]));
    assert!(one == four && one.len() == 13, "{one:?}");
}

#[test]
fn the_sums_of_gzip_and_tar_are_verified() {
    let stream = gzip(b"text");
    let stream = flipped(stream.clone(), stream.len() - 8);
    let archive = flipped(tar(&[("a.txt", b"text"), ("b.txt", b"text")]), 1024);
    for damaged in [stream, archive] {
        assert_eq!(errors(&damaged, &[]).len(), 1);
    }
}

/// JEP 238 and JEP 261 say which classes an older JVM leaves alone.
#[test]
fn classes_for_later_releases_do_not_raise_the_java_that_a_jar_needs() {
    let of_release = |release: u8| {
        let mut class = testdata("jvm/Cart.class");
        class[7] = 44 + release;
        class
    };
    // A class with the flag of a module, named `module-info`, and with nothing in it.
    let module = b"\xca\xfe\xba\xbe\0\0\0\x35\0\x03\x01\0\x0bmodule-info\x07\0\x01\x80\0\0\x02\0\0\0\0\0\0\0\0\0\0";
    let library = zip(&[
        ("module-info.class", module),
        ("META-INF/versions/19/shop/Cart.class", &of_release(19)),
        ("shop/Cart.class", &of_release(8)),
    ]);
    let needs = |jar: &[u8]| {
        let report = hints(["inspect", "-", "--format=json"]).feed(jar).json();
        assert_eq!(report["status"], "ok");
        report["facts"]["jvm"]["highest_java"].clone()
    };
    assert_eq!(needs(&library), "8");
    assert_eq!(needs(&zip(&[("lib/a.jar", &library), ("Main.class", &of_release(11))])), "11");
}
