//! The parts of `src` import only from those below them, and no files of one folder import from each other.

use crate::support::own;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

/// From the top down. A part is a folder or a file.
const LAYERS: &[&str] = &[
    "cli", "run", "optimize", "analysis", "wasm", "names", "sandbox", "disk", "report", "text",
    "model",
];

type Path = Vec<String>;

/// The code of each module, without its comments and its tests.
struct Modules(BTreeMap<Path, String>);

impl Modules {
    fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let module = |(file, text): (String, String)| {
            let parts = file.trim_end_matches(".rs").split(['/', '\\']);
            let path = parts.filter(|part| !["mod", "lib"].contains(part)).map(String::from);
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            (path.collect(), lines.filter(|line| !line.trim_start().starts_with("//")).collect())
        };
        Modules(files.into_iter().map(module).collect())
    }

    fn of_src() -> Self {
        let src = own("src");
        Modules::new(walkdir::WalkDir::new(&src).into_iter().filter_map(|entry| {
            let path = entry.unwrap().into_path();
            let name = path.strip_prefix(&src).unwrap().to_str().unwrap().to_owned();
            let is_product = name.ends_with(".rs") && !name.contains("test");
            is_product.then(|| (name, fs::read_to_string(path).unwrap()))
        }))
    }

    /// Each path in the code of a module that follows `start`, made absolute.
    fn paths(module: &Path, code: &str, start: &str) -> Vec<Path> {
        let absolute = |path: String| {
            let mut all = module.clone();
            for part in path.split("::") {
                match part {
                    // The guest is a crate of its own.
                    "crate" => {
                        all.truncate(usize::from(module.first().is_some_and(|it| it == "guest")))
                    }
                    "super" => drop(all.pop()),
                    "self" => {}
                    name => all.push(name.into()),
                }
            }
            all
        };
        let found = code.match_indices(start).filter(|(at, _)| !code[..*at].ends_with("::"));
        let trees = found.map(|(at, _)| code[at..].trim_start_matches("pub use "));
        trees.flat_map(|mut tree| leaves(&mut tree)).map(absolute).collect()
    }

    /// The module that defines what a path names, through any `pub use` on the way.
    fn home(&self, path: &[String]) -> Path {
        let length = (0..=path.len()).rfind(|length| self.0.contains_key(&path[..*length]));
        let (module, code) = self.0.get_key_value(&path[..length.unwrap()]).unwrap();
        let exported = Modules::paths(module, code, "pub use ").into_iter();
        let mut exported = exported.filter(|it| it.last() == path.get(module.len()) && it != path);
        exported.next().map_or(module.clone(), |it| self.home(&it))
    }

    fn imports(&self) -> impl Iterator<Item = (&Path, Path)> {
        self.0.iter().flat_map(move |(module, code)| {
            let paths = ["crate::", "super::"].map(|start| Modules::paths(module, code, start));
            paths.concat().into_iter().map(move |path| (module, self.home(&path)))
        })
    }

    /// The files and folders that import from themselves by way of their siblings.
    fn circles(&self) -> Vec<String> {
        let mut edges = BTreeMap::<Path, BTreeSet<Path>>::new();
        for (from, to) in self.imports() {
            if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                edges.entry(from[..=fork].into()).or_default().insert(to[..=fork].into());
            }
        }
        let is_in_circle = |start: &&Path| {
            let (mut seen, mut open) = (BTreeSet::new(), vec![*start]);
            while let Some(from) = open.pop() {
                open.extend(edges.get(from).into_iter().flatten().filter(|to| seen.insert(*to)));
            }
            seen.contains(start)
        };
        edges.keys().filter(is_in_circle).map(|path| path.join("/")).collect()
    }
}

/// Reads `a::{b, c::d}` from the start of a text, and gives `a::b` and `a::c::d`.
fn leaves(text: &mut &str) -> Vec<String> {
    let length = text.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let head;
    (head, *text) = text.split_at(length.unwrap_or(text.len()));
    if !head.ends_with("::") || !text.starts_with('{') {
        return Vec::from_iter((!head.is_empty()).then(|| head.trim_end_matches(':').into()));
    }
    let mut all = Vec::new();
    while text.starts_with(['{', ',']) {
        *text = text[1..].trim_start();
        all.extend(leaves(text).iter().map(|leaf| format!("{head}{leaf}")));
        *text = &text[text.find([',', '}']).unwrap()..];
    }
    *text = &text[1..];
    all
}

#[test]
fn imports_point_down() {
    let (modules, mut upward) = (Modules::of_src(), Vec::new());
    for (from, to) in modules.imports() {
        // The library's face and the program stand above all layers.
        let Some(part) = from.first().filter(|it| !["guest", "api", "main"].contains(&&it[..]))
        else {
            continue;
        };
        let level = LAYERS.iter().position(|layer| layer == part);
        let above = &LAYERS[..level.unwrap_or_else(|| panic!("LAYERS lacks {part}"))];
        if to.first().is_some_and(|part| above.contains(&&**part)) {
            upward.push(format!("{} imports {}", from.join("/"), to.join("/")));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_folder_has_a_circle() {
    let sample = [
        ("lib.rs", ""),
        ("x/mod.rs", "pub use a::A;"),
        ("x/a.rs", "use super::{b::{B, C as D}, d};"),
        ("x/b/mod.rs", ""),
        ("x/b/inner.rs", "fn f() { crate::x::c::g() }"),
        ("x/c.rs", "use super::A;"),
        ("x/d.rs", "// use super::a;"),
    ];
    let sample = Modules::new(sample.map(|(file, code)| (file.into(), code.into())));
    assert_eq!(sample.circles(), ["x/a", "x/b", "x/c"]);
    assert_eq!(Modules::of_src().circles(), [""; 0]);
}
