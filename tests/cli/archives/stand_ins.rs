//! What a failed download or checkout leaves in the place of a file.

use crate::pack::{gzip, zip};
use crate::support::{Run, Scratch, hints, testdata};

const STAND_INS: [&[u8]; 3] = [
    b"",
    b"<!DOCTYPE html><html><body>404 Not Found</body></html>",
    b"version https://git-lfs.github.com/spec/v1\n",
];

fn statuses(folder: &str) -> Vec<serde_json::Value> {
    let lines = hints(["batch", folder]).run().json_lines();
    lines.iter().map(|line| line["status"].clone()).collect()
}

fn errors(path: &str) -> usize {
    let report = hints(["check", path, "--format=json"]).run().json();
    report["problems"].as_array().unwrap().iter().filter(|it| it["severity"] == "error").count()
}

#[test]
fn a_stand_in_is_an_error_plain_or_compressed_and_alone_or_as_an_entry() {
    let names = ["a.wasm", "a.jar", "a.dll", "a.so", "a.dylib", "a.whl", "a.deb", "a.zip"];
    for content in STAND_INS {
        let scratch = Scratch::new();
        for name in names {
            scratch.file(name, content);
            scratch.file(&format!("{name}.gz"), gzip(content));
        }
        assert_eq!(statuses(scratch.root()), ["invalid"; 16]);
        assert_eq!(errors(scratch.root()), 16);
        assert_eq!(errors(&scratch.file("a.apk", zip(&names.map(|name| (name, content))))), 8);
    }
}

#[test]
fn what_rightly_has_such_a_name_or_such_content_passes() {
    let (scratch, script) = (Scratch::new(), b"/* GNU ld script */\nGROUP ( libc.so.6 )\n");
    scratch.file("libc.so", script);
    scratch.file("libc.so.gz", gzip(script));
    scratch.file("index.html.gz", gzip(STAND_INS[1]));
    scratch.file("empty.txt.gz", gzip(b""));
    scratch.file("a.framework.js.unityweb", gzip(b"var a;"));
    scratch.file("shop.jar.gz", gzip(&testdata("jvm/shop.jar")));
    scratch.file("a.whl", zip(&[("lib/libconfig.so", b"{}")]));
    hints(["check", scratch.root()]).succeeds();
    hints(["batch", scratch.root()]).succeeds();
}

#[test]
fn an_empty_library_is_called_by_its_kind() {
    let scratch = Scratch::new();
    let line = hints(["batch", &scratch.file("e.so", "")]).exits(1).json();
    assert_eq!(line["problems"][0]["message"], "it is named like a native file, but it is empty");
}
