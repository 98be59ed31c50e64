//! The views of a size tree.

use super::{NEW_JAR, NEW_WASM, OLD_JAR, at, children, module, names, number, tree};
use crate::pack::{gzip, tar, zip};
use crate::support::{ROOT, Run, Scratch, assert_sums, hints, snapshot, testdata};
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
        for by in
            ["structure", "section", "owner", "package", "type", "method", "generic", "duplicate"]
        {
            let mut inputs = vec![input];
            inputs.extend(rng.bool().then(|| rng.choice(INPUTS).unwrap()));
            let mut command = hints(["size", "--format=json", "--by", by]);
            command.args(inputs.iter().map(|input| format!("testdata/{input}")));
            for flags in [
                ["--depth=1", "--depth=3"],
                ["--top=1", "--top=3"],
                ["--filter=*a*", "--filter=c*"],
                ["--compressed=gzip", "--nest"],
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
        (&["testdata/native", "--by=retained"][..], 1, "it has no Wasm module"),
        (&["testdata/native", "--why=main"], 1, "it has no Wasm module"),
        (&[NEW_JAR, "--format=r8", "--top=3"], 2, "fixed rows"),
        (&[NEW_WASM, "--why=width", "--top=3"], 2, "cannot be used with"),
        (&[NEW_WASM, "--why=width", "--format=html"], 2, "text, JSON or CSV"),
        (&[NEW_WASM, "--profile=p", "--why=width"], 2, "goes with a size tree"),
        (&[NEW_JAR, "--by=source"], 1, "needs a Wasm module with DWARF"),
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

#[test]
fn nested_packages_make_a_library_one_node() {
    let scratch = Scratch::new();
    let functions = [
        ("org.apache.ant.Project.run", 100),
        ("org.apache.ant.tasks.Copy.run", 20),
        ("org.apache.ant.types.files.Set.add", 3),
        ("org.apache.zip.File.open", 50),
        ("app.main", 7),
    ];
    let path = scratch.file("m.wasm", module(&functions));
    let root = tree(&["size", &path, "--by=package", "--nest"]);
    assert_sums(&root);
    assert_eq!(names(&root), ["org.apache", "app", "(everything else)"]);
    let ant = at(&root, &["org.apache", "org.apache.ant"]);
    assert_eq!(ant["bytes"], 123);
    assert_eq!(names(ant), ["Project", "org.apache.ant.tasks", "org.apache.ant.types.files"]);

    // The name of such a node stands for all that is in it.
    for name in ["org.apache.ant", "org.apache.ant.*"] {
        let file = scratch.file("budget.toml", format!("[[budget]]\nname = '{name}'\nsize = 999"));
        let result = hints(["size", &path, "--format=json", "--budget", &file]).succeeds().json();
        assert_eq!(result["budgets"][0]["actual"], 123);
    }

    // The side that has one package under `org.apache` is nested at the same names.
    let old = scratch.file("old.wasm", module(&functions[..1]));
    let change = tree(&["diff", &old, &path, "--nest"]);
    assert_eq!(at(&change, &["org.apache", "org.apache.ant"])["delta"], 23);
}

#[test]
fn generics_are_listed_by_what_their_instances_cost() {
    let functions = [
        ("void a::sort<int>(int*)", 40),
        ("void a::sort<float>(float*)", 50),
        ("_ZN1b3map17h0000000000000001E", 10),
        ("_ZN1b3map17h0000000000000002E", 10),
        ("_ZN1b3map17h0000000000000003E", 12),
        ("a::plain(int)", 500),
        ("a::plain(float)", 500),
    ];
    let root = &hints(["size", "-", "--by=generic", "--format=json"])
        .feed(&module(&functions))
        .json()["tree"];
    assert_eq!(names(root), ["a::sort", "b::map", "(everything else)"]);
    let cost = |name| ["bytes", "count"].map(|key| number(at(root, &[name]), key));
    assert_eq!([cost("a::sort"), cost("b::map")], [[90, 2], [32, 3]]);

    let unity = tree(&["size", "testdata/il2cpp/Build", "--by=generic", "--filter=*List*Add*"]);
    assert!(names(&children(&unity)[0]).contains(&"System.Collections.Generic.List<float>.Add"));
}

#[test]
fn what_is_excluded_is_in_no_total_and_is_not_read() {
    let scratch = Scratch::new();
    let module = testdata("size/new.wasm");
    scratch.file("app/a.wasm", &module);
    scratch.file("app/a.wasm.map", "x".repeat(500));
    scratch.file("app/old/cut.class", b"\xca\xfe");
    for by in ["structure", "owner"] {
        let args = [
            "size",
            scratch.root(),
            "--exclude=*.map",
            "--exclude=old",
            "--format=json",
            "--by",
            by,
        ];
        let result = hints(args).succeeds().json();
        assert_sums(&result["tree"]);
        assert_eq!([&result["tree"]["bytes"], &result["excluded"]["bytes"]], [module.len(), 502]);
    }
    let whole = tree(&["size", NEW_WASM, "--by=owner"]);
    let rest = tree(&["size", NEW_WASM, "--by=owner", "--exclude=core"]);
    assert_eq!(rest["bytes"], module.len() as u64 - number(at(&whole, &["core"]), "bytes"));
    let text = hints(["diff", OLD_JAR, NEW_JAR, "--exclude=notes.export"]).succeeds().text();
    assert!(text.contains("new, excluded: 498 B") && !text.contains("Html"), "{text}");
}

#[test]
fn a_folder_in_an_archive_is_an_input() {
    let (scratch, module) = (Scratch::new(), testdata("size/new.wasm"));
    let entries = [("dist/a.wasm", &module[..]), ("dist/b/c.txt", b"abc"), ("distant", b"x")];
    for (name, archive) in [("a.zip", zip(&entries)), ("a.tgz", gzip(&tar(&entries)))] {
        for folder in ["dist", "dist/"] {
            let root = tree(&["size", &format!("{}!/{folder}", scratch.file(name, &archive))]);
            assert_sums(&root);
            assert_eq!(
                (names(&root), number(&root, "bytes")),
                (vec!["a.wasm", "b/"], module.len() as u64 + 3)
            );
        }
    }
}

#[test]
fn a_single_file_app_is_found_though_it_has_no_ending() {
    let scratch = Scratch::new();
    scratch.file("shop", testdata("dotnet/Shop.bundle"));
    scratch.file("LICENSE", "MZ is no program");
    assert_eq!(at(&tree(&["size", scratch.root(), "--by=owner"]), &["Shop"])["kind"], "assembly");
}
