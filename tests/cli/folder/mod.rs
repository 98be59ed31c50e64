//! What commands do with the folders that they read and write, and what `optimize` says of its own.

mod edits;
mod json;
#[cfg(unix)]
mod links;
#[cfg(unix)]
mod temporary;

use crate::support::{Ran, Run, Scratch, hints};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::fs;
use std::process::Command;

const PAGE: &str = "<!doctype html><script src=app.js></script>";
const SCRIPT: &str = "WebAssembly.instantiateStreaming(fetch('app.wasm'))
    .then(({ instance }) => { window.ready = instance.exports.main() })";
const MODULE: &str = r#"(module (func (export "main") (result i32) i32.const 1)
    (func (export "rare") (result i32) i32.const 2))"#;

/// Writes the site `dist`, and `app.profile`, by which its module is left alone.
fn site() -> Scratch {
    let (scratch, module) = (Scratch::new(), wat::parse_str(MODULE).unwrap());
    scratch.file("dist/index.html", PAGE);
    scratch.file("dist/app.js", SCRIPT);
    scratch.file("dist/app.wasm", &module);
    let digest = format!("{:x}", Sha256::digest(&module));
    let profile = json!({
        "format": "hints-profile", "version": 2,
        "pages": [{"path": "index.html", "requests": []}],
        "modules": [{
            "base64_in": "app.js", "sha256": digest, "bytes": module.len(), "compiles": [], "instances": 1,
            "code": {"sha256": digest, "imported_functions": 0, "functions": 2}, "called": [],
        }],
    });
    scratch.file("app.profile", profile.to_string());
    scratch
}

#[track_caller]
fn says(ran: &Ran, text: &str) {
    let all = ran.text() + &ran.stderr;
    assert!(all.contains(text), "no `{text}` in: {all}");
}

/// The names in a folder, in order.
fn names(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// The program with these words, in the scratch folder.
fn command(scratch: &Scratch, words: &str) -> Command {
    let mut command = hints(words.split(' '));
    command.current_dir(scratch.root());
    command
}

/// Makes `fast`, a plain copy of `dist`.
fn optimize(scratch: &Scratch) -> Command {
    command(scratch, "optimize dist --from app.profile -o fast")
}
