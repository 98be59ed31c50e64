//! The files that users stored with an earlier release keep opening, and its plugins keep loading.
//!
//! `tests/released` has such files. If a test here fails, mend the program, not those files.

mod library;
mod stored;

use crate::support::own;
use std::fs;

fn released(name: &str) -> String {
    own(&format!("tests/released/{name}"))
}

fn released_text(name: &str) -> String {
    fs::read_to_string(released(name)).unwrap()
}

#[test]
fn the_world_of_plugins_is_the_same_but_for_its_comments() {
    let declarations = |path: String| {
        let mut resolve = wit_parser::Resolve::new();
        let package = resolve.push_file(path).unwrap();
        let mut printer = wit_component::WitPrinter::default();
        printer.emit_docs(false).print(&resolve, package, &[]).unwrap();
        printer.output.to_string()
    };
    assert_eq!(declarations(own("wit/plugin.wit")), declarations(released("plugin.wit")));
}
