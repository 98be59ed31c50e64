//! The views of a size tree.

use super::{NEW_JAR, NEW_WASM, OLD_JAR, at, children, module, names, tree};
use crate::support::{ROOT, Run, Scratch, assert_sums, hints, snapshot};
use std::path::Path;
use unicode_width::UnicodeWidthStr;

/// One of each format.
const INPUTS: [&str; 9] = [
    "dotnet/Shop.dll",
    "jit-profile/net10.profile",
    "il2cpp/Build",
    "jvm/Cart.class",
    "size/new.jar",
    "size/new.wasm",
    "wasm/demo.wasm",
    "containers/shop.tar",
    "containers/plain.wasm.br",
];

fn size(path: &Path) -> u64 {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| size(&entry.unwrap().path())).sum(),
        Err(_) => path.metadata().unwrap().len(),
    }
}

#[test]
fn sums_hold_in_every_view_of_every_format() {
    let mut rng = fastrand::Rng::with_seed(7);
    for input in INPUTS {
        for by in ["structure", "section", "owner", "package", "type", "method"] {
            let mut inputs = vec![input];
            inputs.extend(rng.bool().then(|| rng.choice(INPUTS).unwrap()));
            let mut command = hints(["size", "--format=json", "--by", by]);
            command.args(inputs.iter().map(|input| format!("testdata/{input}")));
            for flags in [
                ["--depth=1", "--depth=3"],
                ["--top=1", "--top=3"],
                ["--filter=*a*", "--filter=c*"],
            ] {
                command.args(rng.bool().then(|| flags[rng.usize(..2)]));
            }
            let root = &command.succeeds().json()["tree"];
            let size: u64 = inputs
                .iter()
                .map(|input| size(&Path::new(ROOT).join("testdata").join(input)))
                .sum();
            assert_eq!(root.get("stored").unwrap_or(&root["bytes"]), size, "{command:?}");
            assert_sums(root);
        }
    }
}

#[test]
fn text_and_csv_read_as_before() {
    let text = |args: &[&str]| hints(args).env_remove("COLUMNS").succeeds().text();
    snapshot("size/structure.txt", &text(&["size", NEW_JAR]));
    snapshot("size/owner.txt", &text(&["size", NEW_WASM, "--by=owner", "--top=2"]));
    snapshot("size/types.csv", &text(&["size", OLD_JAR, "--by=type", "--top=2", "--format=csv"]));
}

#[test]
fn text_fits_the_terminal() {
    let long = format!("{}::{}", "名".repeat(80), "f".repeat(300));
    for columns in [50, 80, 120] {
        let mut command = hints(["size", "-", "--by=owner"]);
        let text =
            command.env("COLUMNS", columns.to_string()).feed(&module(&[(&long, 900)])).text();
        assert_eq!(text.lines().map(|line| line.width()).max(), Some(columns), "{text}");
        assert_eq!(text.contains('█'), columns >= 80);
    }
}

#[test]
fn without_limits_text_is_an_overview_and_json_is_whole() {
    let names: Vec<_> = (0..500).map(|i| format!("f{i}")).collect();
    let functions: Vec<_> = names.iter().zip(2..).map(|(name, bytes)| (&**name, bytes)).collect();
    let scratch = Scratch::new();
    let path = scratch.file("m.wasm", module(&functions));
    let text = hints(["size", &path]).succeeds().text();
    assert!(text.lines().count() < 40 && text.contains("f499") && text.contains("more)"), "{text}");
    assert_eq!(children(at(&tree(&["size", &path]), &["code"])).len(), 501);
}

#[test]
fn a_filter_takes_qualified_names_and_keeps_the_whole() {
    let whole = tree(&["size", NEW_JAR, "--by=owner"]);
    let part = tree(&["size", NEW_JAR, "--by=owner", "--filter=notes.Notebook.add(*"]);
    assert_eq!(names(&part), ["notes", "(not matching)"]);
    let top = tree(&["size", NEW_JAR, "--by=method", "--filter=notes.Notebook.*", "--top=1"]);
    assert_eq!(
        names(&top),
        ["notes.Notebook.add(java.lang.String)", "(6 more)", "(everything else)"]
    );
    let method = ["notes", "Notebook", "add(java.lang.String)"];
    assert_eq!(at(&part, &["notes"])["bytes"], at(&whole, &method)["bytes"]);
    let none = hints(["size", NEW_JAR, "--filter=notes.*"]).succeeds();
    assert!(
        none.stderr.contains("no whole name matches `notes.*`; `--by owner`"),
        "{}",
        none.stderr
    );
}

#[test]
fn several_files_stand_side_by_side_or_share_their_owners() {
    assert_eq!(names(&tree(&["size", OLD_JAR, NEW_JAR])), [NEW_JAR, OLD_JAR]);
    let notes = |paths: &[&str]| {
        at(&tree(&[&["size", "--by=package"], paths].concat()), &["notes"])["bytes"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(notes(&[OLD_JAR, NEW_JAR]), notes(&[OLD_JAR]) + notes(&[NEW_JAR]));

    let mixed = hints(["size", NEW_JAR, "Cargo.toml", "--format=json"]).exits(1).json();
    assert_eq!(
        (&mixed["status"], &mixed["problems"][0]["entry"]),
        (&"partial".into(), &"Cargo.toml".into())
    );
    assert_sums(&mixed["tree"]);
}

#[test]
fn options_that_cannot_work_are_refused() {
    for (args, code, cause) in [
        (&[NEW_JAR, "--by=retained"][..], 1, "it has no Wasm module"),
        (&[NEW_JAR, "--why=main"], 1, "it has no Wasm module"),
        (&[NEW_JAR, "--format=r8", "--top=3"], 2, "fixed rows"),
        (&[NEW_WASM, "--why=width", "--top=3"], 2, "cannot be used with"),
        (&[NEW_WASM, "--why=width", "--format=html"], 2, "text, JSON or CSV"),
        (&[NEW_WASM, "--profile=p"], 2, "needs --format html"),
    ] {
        let ran = hints(["size"]).args(args).exits(code);
        assert!(ran.stderr.contains(cause) && ran.stdout.is_empty(), "{args:?}: {}", ran.stderr);
    }
}

#[test]
fn the_format_of_a_plugin_is_sized_and_compared() {
    let [plugin, old, new] =
        ["png.wasm", "dot.png", "titled.png"].map(|name| format!("testdata/plugin/{name}"));
    let root = tree(&["diff", &old, &new, "--plugin", &plugin, "--by=structure"]);
    assert_eq!(root["delta"], size(&Path::new(ROOT).join(new)) - size(&Path::new(ROOT).join(old)));
    assert_eq!(at(&root, &["tEXt"])["change"], "added");
}
