//! `size` and `diff`, their budgets and their reports.

mod budget;
mod compressed;
mod copies;
mod diff;
mod flat;
mod globs;
mod hidden;
mod hostile;
mod html;
mod manglings;
mod mended;
mod overview;
mod saved;
mod slips;
mod toolchains;
mod unseen;
mod views;
mod wasm;

use crate::support::{Run, hints};
use serde_json::Value;

const OLD_JAR: &str = "testdata/size/old.jar";
const NEW_JAR: &str = "testdata/size/new.jar";
const OLD_WASM: &str = "testdata/size/old.wasm";
const NEW_WASM: &str = "testdata/size/new.wasm";

/// The tree of a command that succeeds.
#[track_caller]
fn tree(args: &[&str]) -> Value {
    hints(args).arg("--format=json").succeeds().json()["tree"].take()
}

fn children(node: &Value) -> &[Value] {
    node["children"].as_array().unwrap()
}

fn names(node: &Value) -> Vec<&str> {
    children(node).iter().map(|child| child["name"].as_str().unwrap()).collect()
}

/// The node that these names lead to.
#[track_caller]
fn at<'a>(node: &'a Value, path: &[&str]) -> &'a Value {
    let [name, rest @ ..] = path else { return node };
    match children(node).iter().find(|child| child["name"] == *name) {
        Some(child) => at(child, rest),
        None => panic!("no {name} among {:?}", names(node)),
    }
}

fn number(node: &Value, key: &str) -> u64 {
    node[key].as_u64().unwrap_or_else(|| panic!("no {key} in {}", node["name"]))
}

/// A module of functions with these names, each with a body of this many bytes: 2 at least.
fn module(functions: &[(&str, usize)]) -> Vec<u8> {
    const NOP: u8 = 1;
    let body = |bytes: usize| [&[0], &*vec![NOP; bytes - 2], &[0x0b]].concat();
    module_of(functions.iter().map(|&(name, bytes)| (name, body(bytes))))
}

/// The same with these bodies.
fn module_of<'a>(functions: impl IntoIterator<Item = (&'a str, Vec<u8>)>) -> Vec<u8> {
    use wasm_encoder::{CodeSection, FunctionSection, Module, NameMap, NameSection, TypeSection};
    let (mut types, mut declared) = (TypeSection::new(), FunctionSection::new());
    let (mut code, mut map, mut names) = (CodeSection::new(), NameMap::new(), NameSection::new());
    types.ty().function([], []);
    for (index, (name, body)) in (0..).zip(functions) {
        declared.function(0);
        code.raw(&body);
        map.append(index, name);
    }
    names.functions(&map);
    let mut module = Module::new();
    module.section(&types).section(&declared).section(&code).section(&names);
    module.finish()
}
