//! `list` gives the imports and exports of a module.

use crate::hints_fixtures::done;
use serde_json::{Value, json};

fn items(text: &str, args: &[&str]) -> Value {
    let args = [args, &["--format=json"]].concat();
    done("list", &wat::parse_str(text).unwrap(), &args).json()["items"].take()
}

#[test]
fn each_has_its_sort_its_index_and_its_type() {
    let text = r#"(module (type (func))
        (import "env" "f" (func (param i32 (ref null 0)) (result i64)))
        (import "js" "m" (memory i64 1 2 shared))
        (table 3 externref) (global (mut f32) f32.const 0) (tag (param i32)) (func)
        (export "again" (func 0)) (export "own" (func 1))
        (export "t" (table 0)) (export "g" (global 0)) (export "e" (tag 0)))"#;
    let signature = "(i32, (ref null 0)) -> (i64)";
    let imports = json!([
        {"kind": "import", "name": "f", "from": "env", "sort": "func", "index": 0, "type": signature},
        {"kind": "import", "name": "m", "from": "js", "sort": "memory", "index": 0, "type": "i64 1 2 shared"},
    ]);
    assert_eq!(items(text, &["--kind=import"]), imports);
    let exports = [
        ("again", "func", 0, signature),
        ("own", "func", 1, "() -> ()"),
        ("t", "table", 0, "3 externref"),
        ("g", "global", 0, "(mut f32)"),
        ("e", "tag", 0, "(i32) -> ()"),
    ];
    let exports = exports.map(|(name, sort, index, ty)| {
        json!({"kind": "export", "name": name, "sort": sort, "index": index, "type": ty})
    });
    assert_eq!(items(text, &["--kind=export"]), json!(exports));
    assert_eq!(items(text, &[]).as_array().unwrap().len(), 8);
}

#[test]
fn a_component_has_its_own_and_those_of_its_modules() {
    let text = r#"(component (import "a:b/c" (instance)) (component (import "inner" (func)))
        (core module (import "env" "g" (global i32))) (export "d" (instance 0)))"#;
    let expected = json!([
        {"kind": "import", "name": "a:b/c", "sort": "instance"},
        {"kind": "export", "name": "d", "sort": "instance"},
        {"kind": "import", "name": "g", "module": 0, "from": "env", "sort": "global", "index": 0, "type": "i32"},
    ]);
    assert_eq!(items(text, &[]), expected);
}
