//! Tests that cross the files of this folder. The commands and real engines have their own.

mod check;
mod properties;

use wasm_encoder::{ComponentSectionId, RawSection};

/// Function 1 has an `if` at offset 3, a `call` at 5 and a `call_indirect` at 10.
const FUNCTIONS: &str = r#"
    (import "env" "log" (func))
    (table 1 funcref)
    (func $first (param i32) local.get 0 if call 0 end local.get 0 call_indirect)
    (func $second)
    (memory 1)
    (data "data")"#;

/// Those functions, with custom sections: a name, a place and a payload each.
fn module(sections: &[(&str, &str, &[u8])]) -> Vec<u8> {
    let mut text = format!("(module {FUNCTIONS}");
    for (name, place, payload) in sections {
        let payload: String = payload.iter().map(|byte| format!("\\{byte:02x}")).collect();
        text += &format!("(@custom \"{name}\" ({place}) \"{payload}\")");
    }
    wat::parse_str(text + ")").unwrap()
}

/// A component around a module or a component.
fn wrap(inner: &[u8]) -> Vec<u8> {
    let id = match inner.starts_with(&wasm_encoder::Module::HEADER) {
        true => ComponentSectionId::CoreModule,
        false => ComponentSectionId::Component,
    };
    let mut component = wasm_encoder::Component::new();
    component.section(&RawSection { id: id as u8, data: inner });
    component.finish()
}
