//! `--depth 1`, which leaves out the work for all that it does not show.

use crate::support::{Run, Scratch, hints, testdata};

#[test]
fn it_gives_the_first_level_of_the_whole_tree() {
    let inputs =
        ["jvm", "size", "native", "il2cpp/Build", "unity", "dex", "dotnet", "size/new.jar"];
    for (input, by) in inputs.iter().flat_map(|it| [(it, "structure"), (it, "section")]) {
        let rows = |depth| {
            let input = format!("testdata/{input}");
            let text = hints(["size", &input, "--format=csv", "--by", by, depth]).run().text();
            // The second column says whether a row is a leaf.
            let rows = text.lines().filter(|row| row.starts_with("0,") || row.starts_with("1,"));
            Vec::from_iter(rows.map(|row| row.splitn(3, ',').last().unwrap().to_string()))
        };
        let flat = rows("--depth=1");
        assert!(flat.len() > 2, "{input}");
        assert_eq!(flat, rows("--depth=2"), "{input} by {by}");
    }
}

#[test]
fn it_decodes_no_entry_unless_facts_or_a_budget_need_that() {
    let scratch = Scratch::new();
    scratch.file("app/Cart.class", &testdata("jvm/Cart.class")[..100]);
    let budget = scratch.file("budget.toml", "[[budget]]\nname = 'shop'\nsize = 0\n");
    let size =
        |flags: &[&str]| hints(["size", &scratch.path("app"), "--by=structure"]).args(flags).run();
    assert_eq!(size(&["--depth=1"]).code, 0);
    for flags in
        [&["--depth=2"][..], &["--depth=1", "--format=json"], &["--depth=1", "--budget", &budget]]
    {
        let ran = size(flags);
        assert!(ran.code == 1 && ran.stderr.contains("Cart.class"), "{flags:?}: {}", ran.stderr);
    }
}

#[test]
fn a_large_library_in_an_archive_has_the_size_that_it_has_unpacked() {
    let padded = |name| [testdata(name), vec![0; 100_000]].concat();
    let [plain, fat] = ["native/full/libshop.so", "native/full/libshop.dylib"].map(padded);
    let jar = crate::pack::zip(&[
        ("a.so", &plain),
        ("b.dylib", &fat),
        ("c.so", &crate::pack::gzip(&plain)),
    ]);
    let scratch = Scratch::new();
    scratch.file("app/a.jar", jar);
    let top = |depth| {
        let text = hints(["size", &scratch.path("app"), "--format=csv", depth]).succeeds().text();
        text.lines().nth(1).unwrap().to_string()
    };
    assert_eq!(top("--depth=1"), top("--depth=9"));
}
