//! `hints read`.

use crate::hints_fixtures::*;
use crate::support::{Run, Scratch, hints, snapshot};

#[test]
fn each_format_shows_the_demo() {
    for format in ["text", "json", "csv", "v8"] {
        let ran = hints(["read", DEMO, "--format", format]).succeeds();
        assert_eq!(ran.stderr, "");
        snapshot(&format!("read/demo-{format}.txt"), &ran.text());
    }
}

#[test]
fn a_module_without_hints_says_so() {
    assert_eq!(hints(["read", PLAIN]).succeeds().text(), format!("{PLAIN} has no hints\n"));
    assert_eq!(hints(["read", PLAIN, "--format", "v8"]).succeeds().text(), "");
}

#[test]
fn sections_that_disagree_are_both_told() {
    let module = plain_with(&[
        (LEGACY, "after func", &[5, 0x06, 0x2a, 0x23, 0x08, 0]),
        (PRIORITY, "before code", &[2, 1, 0, 2, 3, 127, 2, 0, 2, 0, 9]),
    ]);
    snapshot("read/disagree.txt", &done("read", &module, &[]).text());
}

#[test]
fn a_broken_section_is_an_error_and_the_rest_is_shown() {
    let module = plain_with(&[
        (LEGACY, "after func", &[5, 6, 0, 0, 0, 0]),
        (BRANCH, "before code", &[1, 5, 1, 3, 1]),
    ]);
    let ran = pipe("read", &module, &[]);
    assert_eq!(ran.code, 1);
    assert!(ran.text().contains("eager  start"), "{}", ran.text());
    assert!(ran.stderr.contains("branch_hint is malformed") && ran.stderr.contains("offset 0x"));
    assert_eq!(strip(&module), plain());
}

#[test]
fn names_stay_text() {
    let module = wat::parse_str(r#"(module (func (export "=\1b[2J\n")))"#).unwrap();
    let module = inject(&module, &["--set", "all=eager"]);
    assert!(done("read", &module, &[]).text().contains(r"=\u{1b}[2J\n"));
    assert!(done("read", &module, &["--format", "csv"]).text().contains(r",'=\u{1b}[2J\n,"));
}

#[test]
fn what_is_mistaken_for_a_module_is_named() {
    let cases: [(&[u8], &str); 13] = [
        (b"", "it is empty"),
        (b"\xef\xbb\xbf\r\n;; app\r\n(module)", "text format"),
        (b"<!DOCTYPE html><title>404</title>", "HTML"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        (b"AGFzbQEAAAA=", "base64"),
        (b"\x28\xb5\x2f\xfd\x20\x08\x41\0\0\0asm\x01\0\0\0", "zstd"),
        (b"PK\x03\x04", "zip archive"),
        (b"\xff\xfe\0\0a\0s\0m\0", "PowerShell"),
        (b"(function () {\n})();", "text that starts with `(function () {`"),
        (b"<\x01\x02", "does not start with"),
        (b"\0asm\x01\0\0\0\n", "stray byte 0x0a"),
        (b"\0asm\x02\0\0\0", "unknown version"),
        (&plain()[..40], "cut short"),
    ];
    for (bytes, cause) in cases {
        refused(pipe("read", bytes, &[]), 1, cause);
    }
    refused(hints(["read", "missing.wasm"]).run(), 1, "cannot read missing.wasm");
}

#[test]
fn commands_for_any_format_name_it_too() {
    let scratch = Scratch::new();
    for (command, name, content, cause) in [
        ("check", "app.wasm", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("size", "APP.WASM", "<html>", "HTML"),
        ("list", "app.wat", "(module)", "text format"),
    ] {
        let ran = hints([command, &scratch.file(name, content)]).exits(1);
        assert!((ran.text() + &ran.stderr).contains(cause), "{command}: {}", ran.stderr);
    }
}
