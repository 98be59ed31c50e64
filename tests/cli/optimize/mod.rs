//! `hints optimize`.

mod browser;
mod files;
mod handover;
mod packages;
mod same;
mod visits;

use crate::support::{Ran, Run, Scratch, hints};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::fs;
use wasmparser::{Parser, Payload, TypeRef};

/// `main` needs the data and `read`. `rare` is code that no profile here has seen run.
const APP: &str = r#"(module
    (memory (export "memory") 1) (data (i32.const 8) "\2a\00\00\00\07")
    (func $read (param i32) (result i32) (i32.load (local.get 0)))
    (func (export "main") (result i32) (call $read (i32.const 8)))
    (func (export "rare") (result i32) (i32.mul (call $read (i32.const 12)) (call $read (i32.const 8)))))"#;

fn app() -> Vec<u8> {
    wat::parse_str(APP).unwrap()
}

/// The profile of a page that fetched these files, as `docs/profile-format.md` describes it.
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
