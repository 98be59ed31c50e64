//! `size` and `diff`, their budgets and their reports.

mod budget;
mod diff;
mod hostile;
mod html;
mod slips;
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

/// A module of functions with these names, each with a body of this many bytes: 2 at least.
fn module(functions: &[(&str, usize)]) -> Vec<u8> {
    use wasm_encoder::{CodeSection, FunctionSection, Module, NameMap, NameSection, TypeSection};
    let (mut types, mut declared) = (TypeSection::new(), FunctionSection::new());
    let (mut code, mut map, mut names) = (CodeSection::new(), NameMap::new(), NameSection::new());
    types.ty().function([], []);
    for (index, (name, bytes)) in (0..).zip(functions) {
        const NOP: u8 = 1;
        declared.function(0);
        code.raw(&[&[0], &*vec![NOP; bytes - 2], &[0x0b]].concat());
        map.append(index, name);
    }
    names.functions(&map);
    let mut module = Module::new();
    module.section(&types).section(&declared).section(&code).section(&names);
    module.finish()
}
