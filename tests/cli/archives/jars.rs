//! `check` refuses the jars that Java does.

use crate::pack::zip;
use crate::support::{Run, Scratch, hints, jdk};
use std::process::Command;

/// A name, an archive, and whether Java reads it.
type Case = (String, Vec<u8>, bool);

/// A zip of one entry, with a byte of its record in the directory replaced.
fn patched(at: usize, byte: u8) -> Vec<u8> {
    let mut archive = zip(&[("res.txt", b"12345")]);
    let record = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[record + at] = byte;
    archive
}

/// The archives that are sound as zips.
fn cases() -> Vec<Case> {
    let (long, name) = (|length: usize| format!("A: {}\n", "x".repeat(length - 3)), "n".repeat(70));
    let manifests = [
        ("", true),
        ("A: 1\r\nB: \r C\n\n\nname: a\n b\nC-_9: 1\n\n", true),
        ("A: 1\nthe last line has no end", true),
        ("\nName: a\n", true),
        (&long(511), true),
        (&format!("{name}: 1\n"), true),
        (&long(512), false),
        (&format!("{name}n: 1\n"), false),
        ("A: 1\nMain-Class M\n", false),
        ("A:1\n", false),
        ("A:\n", false),
        (": 1\n", false),
        ("A.B: 1\n", false),
        ("\u{feff}A: 1\n", false),
        (" A: 1\n", false),
        ("A: 1\n\nB: 2\n", false),
        ("A: 1\n\n b\n", false),
    ];
    let records = [("latin", 47, 0xe9), ("encrypted", 8, 1), ("bzip2", 10, 12)];
    let records = records.map(|(name, at, byte)| (name.into(), patched(at, byte), false));
    let manifests = manifests.iter().enumerate().map(|(number, (text, is_read))| {
        (format!("manifest{number}"), zip(&[("META-INF/MANIFEST.MF", text.as_bytes())]), *is_read)
    });
    manifests.chain(records).collect()
}

#[test]
fn the_rules_of_java_hold_for_jars_alone() {
    let scratch = Scratch::new();
    for (name, archive, is_read) in cases() {
        scratch.file(&format!("zips/{name}.zip"), &archive);
        let ran = hints(["check", &scratch.file(&format!("{name}.jar"), &archive)]).run();
        assert_eq!(ran.code, i32::from(!is_read), "{name}: {}", ran.stderr);
    }
    hints(["check", &scratch.path("zips")]).succeeds();
    let war = zip(&[("WEB-INF/lib/a.JAR", &patched(8, 1))]);
    hints(["check", &scratch.file("a.war", war)]).exits(1);
}

#[test]
fn an_entry_must_unpack_to_the_size_that_is_declared() {
    let scratch = Scratch::new();
    for (size, code) in [(4, 1), (5, 0), (6, 1)] {
        hints(["check", &scratch.file("a.zip", patched(24, size))]).exits(code);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn long_java_reads_the_jars_that_are_expected_to_pass() {
    let (scratch, cases) = (Scratch::new(), cases());
    let program = "class Open { public static void main(String[] paths) {
        for (String path : paths) try (var jar = new java.util.jar.JarFile(path)) {
            jar.getManifest();
            System.out.println(true);
        } catch (java.io.IOException refusal) { System.out.println(false); } } }";
    let jars = cases.iter().map(|(name, archive, _)| scratch.file(&format!("{name}.jar"), archive));
    let mut java = Command::new(jdk("bin/java"));
    let verdicts = java.arg(scratch.file("Open.java", program)).args(jars).succeeds().text();
    let expected = Vec::from_iter(cases.iter().map(|(.., is_read)| is_read.to_string()));
    assert_eq!(Vec::from_iter(verdicts.lines()), expected);
}
