//! Names from an input stay text in every output.

use super::{OLD_WASM, module};
use crate::pack::zip;
use crate::support::{Run, Scratch, hints};
use std::process::Command;

/// Each name, and how it is to be shown.
pub const NAMES: [(&str, &str); 8] = [
    ("</script><img src=x onerror=alert(1)>", "</script><img src=x onerror=alert(1)>"),
    ("<!--<script>", "<!--<script>"),
    ("=cmd()", "=cmd()"),
    ("\x1b[2J\x1b]0;x\x07\u{9b}\u{202e}", r"\u{1b}[2J\u{1b}]0;x\u{7}\u{9b}\u{202e}"),
    ("two\r\nlines", r"two\r\nlines"),
    ("a|b", "a|b"),
    ("`[x](y)`` @me", "`[x](y)`` @me"),
    ("\"]; x -> y; &amp;", "\"]; x -> y; &amp;"),
];

/// A class with one method that returns at once. Both have this name.
fn class(name: &str) -> Vec<u8> {
    let utf8 =
        |text: &str| [&[1], &(text.len() as u16).to_be_bytes()[..], text.as_bytes()].concat();
    let pool = [utf8(name), vec![7, 0, 1], utf8("()V"), utf8("Code")].concat();
    let class = [0, 1, 0, 2, 0, 0, 0, 0, 0, 0, 0, 1];
    let method =
        [0, 9, 0, 1, 0, 3, 0, 1, 0, 4, 0, 0, 0, 13, 0, 0, 0, 0, 0, 0, 0, 1, 0xb1, 0, 0, 0, 0];
    [&b"\xca\xfe\xba\xbe\0\0\0\x3d\0\x05"[..], &pool, &class, &method, &[0, 0]].concat()
}

/// A jar and a module in which entries, classes, methods and functions have those names.
pub fn inputs(scratch: &Scratch) -> [String; 2] {
    let classes = NAMES.map(|(name, _)| (format!("{name}.class"), class(name)));
    let entries: Vec<_> = classes.iter().map(|(name, class)| (&**name, &**class)).collect();
    let functions = NAMES.map(|(name, _)| (name, 400));
    [scratch.file("a.jar", zip(&entries)), scratch.file("a.wasm", module(&functions))]
}

fn commands(input: &str) -> [Vec<&str>; 5] {
    [
        vec!["size", input, "--by=owner", "--depth=9"],
        vec!["size", input, "--by=method"],
        vec!["diff", OLD_WASM, input, "--depth=9"],
        vec!["diff", input, OLD_WASM, "--by=method"],
        vec!["list", input],
    ]
}

#[test]
fn a_terminal_shows_them_and_obeys_none() {
    let scratch = Scratch::new();
    let inputs = inputs(&scratch);
    for (index, (_, shown)) in NAMES.iter().enumerate() {
        let index = index.to_string();
        let text = hints(["size", &inputs[1], "--why", &index, "--root", &index]).succeeds().text();
        assert_eq!(text.matches(shown).count(), 2, "{text:?}");
    }
    for args in inputs.iter().flat_map(|input| commands(input)) {
        let text = hints(&args).env_remove("COLUMNS").succeeds().text();
        assert!(
            !text.contains(|c: char| c != '\n' && (c.is_control() || c == '\u{202e}')),
            "{text:?}"
        );
        NAMES.iter().for_each(|(_, shown)| assert!(text.contains(shown), "{shown} in {text}"));
    }
}

#[test]
fn no_cell_of_a_spreadsheet_is_a_formula() {
    let scratch = Scratch::new();
    for input in inputs(&scratch) {
        for args in commands(&input) {
            let ran = hints(&args).arg("--format=csv").succeeds();
            let rows: Vec<_> =
                csv::Reader::from_reader(&*ran.stdout).into_records().map(Result::unwrap).collect();
            assert_eq!(rows.len() + 1, ran.text().lines().count());
            let cells = || rows.iter().flatten().filter(|cell| cell.parse::<i64>().is_err());
            assert!(!cells().any(|cell| cell.starts_with(['=', '+', '-', '@'])), "{args:?}");
            assert!(cells().any(|cell| cell.starts_with("'=cmd()")), "{args:?}");
        }
    }
}

#[test]
fn a_page_has_none_of_them_as_markup() {
    let scratch = Scratch::new();
    let tags =
        |args: &[&str]| hints(args).arg("--format=html").succeeds().text().matches('<').count();
    let plain = tags(&["size", OLD_WASM]);
    for input in inputs(&scratch) {
        for args in [&["size", &input][..], &["diff", OLD_WASM, &input], &["batch", &input]] {
            assert_eq!(tags(args), plain, "{args:?}");
        }
    }
}

fn as_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[test]
#[ignore = "needs cmark-gfm"]
fn github_renders_each_as_code_in_one_cell() {
    let names: Vec<_> =
        NAMES.into_iter().chain([(r"a\|<b>", r"a\\u{7c}<b>"), ("end\\", "end\\")]).collect();
    let new = module(&names.iter().map(|(name, _)| (*name, 400)).collect::<Vec<_>>());
    let markdown = hints(["diff", OLD_WASM, "-", "--by=function", "--format=markdown"]).feed(&new);
    let mut renderer = Command::new("cmark-gfm");
    let html =
        renderer.args(["--unsafe", "-e", "table", "-e", "autolink"]).feed(&markdown.stdout).text();
    for (_, shown) in names {
        assert!(
            html.contains(&format!("<code>{}</code></td>\n</tr>", as_html(shown))),
            "{shown} in {html}"
        );
    }
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_each_as_a_label() {
    let scratch = Scratch::new();
    let graph = hints(["disasm", &inputs(&scratch)[0], "--format=dot"]).succeeds();
    let drawn = Command::new("dot").arg("-Tsvg").feed(&graph.stdout);
    assert_eq!((drawn.code, &*drawn.stderr), (0, ""));
    let svg = drawn.text();
    assert_eq!(svg.matches("class=\"node\"").count(), NAMES.len());
    for shown in [NAMES[0].1, NAMES[2].1, NAMES[4].1, NAMES[5].1, "&amp;"] {
        assert!(svg.contains(&as_html(shown)), "{shown} in {svg}");
    }
}
