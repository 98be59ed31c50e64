//! `hints optimize`.

mod browser;
mod check;
mod digests;
mod files;
mod handover;
mod host;
mod linked;
mod older;
mod order;
mod packages;
mod pages;
mod safety;
mod same;
mod scripts;
mod visits;

use crate::support::{Ran, Run, Scratch, hints};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::fs;
use std::io::Read;
use wasmparser::{Parser, Payload, TypeRef};

/// `main` needs the data and `read`. `rare` is code that no profile here has seen run.
const APP: &str = r#"(module
    (memory (export "memory") 1) (data (i32.const 8) "\2a\00\00\00\07")
    (func $read (param i32) (result i32) (i32.load (local.get 0)))
    (func (export "main") (result i32) (call $read (i32.const 8)))
    (func (export "rare") (result i32) (i32.mul (call $read (i32.const 12)) (call $read (i32.const 8)))))"#;

const PAGE: &str = "<!doctype html><title>App</title><script src=app.js></script>";
const GLUE: &str = "WebAssembly.instantiateStreaming(fetch('app.wasm'))";

/// This stands before a loader that is on the first line of a script.
const LOADER_COMMENT: &str = "/* hints optimize */";

fn app() -> Vec<u8> {
    wat::parse_str(APP).unwrap()
}

/// The profile of a page whose inline script streamed these files, as `docs/profile-format.md` describes it.
fn profile(modules: &[(String, Vec<u8>)], ran: &mut dyn FnMut(u32) -> bool) -> String {
    let page = json!({"kind": "page"});
    let request = |(file, _): &(String, _)| json!({"url": format!("/{file}"), "file": file, "destination": "empty", "by": "fetch", "thread": page});
    let module = |(file, bytes): &(String, Vec<u8>)| -> Value {
        let (mut imported, mut functions, mut code) = (0, 0, &[][..]);
        for payload in Parser::new(0).parse_all(bytes) {
            match payload.unwrap() {
                Payload::ImportSection(imports) => {
                    let is_function =
                        |import: &wasmparser::Import| matches!(import.ty, TypeRef::Func(_));
                    imported = imports.into_imports().flatten().filter(is_function).count() as u32;
                }
                Payload::CodeSectionStart { count, unchecked_range: range, .. } => {
                    (functions, code) = (count, &bytes[range.start as usize..range.end as usize]);
                }
                _ => {}
            }
        }
        let called = (imported..imported + functions).filter(|function| ran(*function));
        json!({
            "file": file, "sha256": format!("{:x}", Sha256::digest(bytes)), "bytes": bytes.len(),
            "compiles": [{"api": "instantiateStreaming", "thread": page}], "instances": 1,
            "uses": [{"thread": page, "page": "index.html", "requests": 1, "compiled": true, "kept": []}],
            "code": {"sha256": format!("{:x}", Sha256::digest(code)), "imported_functions": imported, "functions": functions},
            "called": Vec::from_iter(called.map(|it| json!({"function": it, "calls": 1, "instructions": 1}))),
        })
    };
    let pages =
        json!([{"path": "index.html", "requests": Vec::from_iter(modules.iter().map(request))}]);
    let modules = Vec::from_iter(modules.iter().map(module));
    json!({"format": "hints-profile", "version": 2, "pages": pages, "modules": modules}).to_string()
}

/// Writes `dist` with this page and `app.wasm`, and `app.profile`.
fn app_site(page: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.file("dist/index.html", page);
    scratch.file("dist/app.wasm", app());
    scratch
        .file("app.profile", profile(&[("app.wasm".into(), app())], &mut |function| function < 2));
    scratch
}

/// The same with [`PAGE`], whose `app.js` is this script and has fetched the module.
fn script_site(script: &str) -> Scratch {
    let scratch = app_site(PAGE);
    scratch.file("dist/app.js", script);
    let scripts = json!({"app.js": format!("{:x}", Sha256::digest(script))});
    edit_use(&scratch, json!({"callers": ["app.js"], "scripts": scripts}));
    scratch
}

fn edit_profile(scratch: &Scratch, edit: impl FnOnce(&mut Value)) {
    let mut profile =
        serde_json::from_slice(&fs::read(scratch.path("app.profile")).unwrap()).unwrap();
    edit(&mut profile);
    scratch.file("app.profile", profile.to_string());
}

/// Sets these fields of the first use of the first module.
fn edit_use(scratch: &Scratch, fields: Value) {
    edit_profile(scratch, |profile| {
        let seen = profile["modules"][0]["uses"][0].as_object_mut().unwrap();
        seen.extend(fields.as_object().unwrap().clone());
    });
}

/// Makes `fast` from those.
fn optimize(scratch: &Scratch, flags: &[&str]) -> Ran {
    let mut command = hints(["optimize", "dist", "--from", "app.profile", "-o", "fast"]);
    command.args(flags).current_dir(scratch.root()).run()
}

#[track_caller]
fn optimized(scratch: &Scratch, flags: &[&str]) -> Ran {
    let ran = optimize(scratch, &[&["--always"], flags].concat());
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    ran
}

/// Each file in a folder, by its path from there.
fn tree(folder: &str) -> std::collections::BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
        (name, fs::read(entry.path()).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
}

/// The name of the one file of `fast` whose name has this in it and ends so.
#[track_caller]
fn named(scratch: &Scratch, part: &str, ending: &str) -> String {
    let names = tree(&scratch.path("fast")).into_keys();
    let mut found: Vec<_> =
        names.filter(|name| name.contains(part) && name.ends_with(ending)).collect();
    assert_eq!(found.len(), 1, "{part}: {found:?}");
    found.remove(0)
}

/// The text of a file of `fast`.
#[track_caller]
fn written(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(&format!("fast/{name}"))).unwrap()
}

/// Whether `fast` has the files of this folder and no others, but for its receipt.
pub fn is_copy_of(scratch: &Scratch, folder: &str) -> bool {
    let mut copy = tree(&scratch.path("fast"));
    copy.remove(".hints-optimize.json").unwrap();
    copy == tree(folder)
}

/// The content of a file whose name ends in `.gz` or `.br`, with the name of the plain file.
fn unpacked<'a>(name: &'a str, bytes: &[u8]) -> Option<(&'a str, Vec<u8>)> {
    let ((stem, ending), mut plain) = (name.rsplit_once('.')?, Vec::new());
    match ending {
        "gz" => flate2::read::GzDecoder::new(bytes).read_to_end(&mut plain).unwrap(),
        "br" => brotli::Decompressor::new(bytes, 4096).read_to_end(&mut plain).unwrap(),
        _ => return None,
    };
    Some((stem, plain))
}
