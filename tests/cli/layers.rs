//! The parts of `src` import only from those below them.

use crate::support::own;
use std::fs;
use std::path::Path;

/// From the top down. A part is a folder or a file.
const LAYERS: &[&str] = &[
    "cli", "run", "optimize", "analysis", "wasm", "names", "sandbox", "disk", "report", "text",
    "model",
];

/// The first name of each path that starts with `crate::`, also in braces: `crate::{a::{b, c}, d}` has `a` and `d`.
fn imports(source: &str) -> Vec<&str> {
    let first_name =
        |path| str::trim_start(path).split(|c: char| !c.is_alphanumeric() && c != '_').next();
    let mut names = Vec::new();
    for path in source.split("crate::").skip(1) {
        names.extend(first_name(path));
        let mut depth = 0;
        for (at, symbol) in path.char_indices() {
            depth += i32::from(symbol == '{') - i32::from(symbol == '}');
            match (depth, symbol) {
                (..=0, _) => break,
                (1, '{' | ',') => names.extend(first_name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn imports_point_down() {
    assert_eq!(imports("use crate::{a::{b, c}, d};\nuse crate::e::{f, g};"), ["a", "d", "e"]);
    let (src, mut upward) = (own("src"), Vec::new());
    for entry in walkdir::WalkDir::new(&src) {
        let path = entry.unwrap().into_path();
        let inside = path.strip_prefix(&src).unwrap();
        let part = inside.iter().next().and_then(|part| Path::new(part).file_stem()?.to_str());
        // The guest is a crate of its own, and the other three stand above all layers.
        if path.extension() != Some("rs".as_ref())
            || matches!(part, Some("guest" | "api" | "lib" | "main"))
        {
            continue;
        }
        let level = LAYERS.iter().position(|layer| Some(*layer) == part);
        let above = &LAYERS[..level.unwrap_or_else(|| panic!("LAYERS lacks {}", inside.display()))];
        let source = fs::read_to_string(&path).unwrap();
        let code: String =
            source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let wrong = imports(&code).into_iter().filter(|name| above.contains(name));
        upward.extend(wrong.map(|name| format!("{} imports {name}", inside.display())));
    }
    assert!(upward.is_empty(), "{upward:#?}");
}
