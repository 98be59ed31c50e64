//! Commands that are typed almost right.

use super::{NEW_JAR, NEW_WASM};
use crate::support::{Run, Scratch, hints, testdata};

#[test]
fn a_report_never_replaces_its_input() {
    let (scratch, bytes) = (Scratch::new(), testdata("jvm/shop.jar"));
    let jar = scratch.file("a.jar", &bytes);
    let commands: [&[&str]; 6] =
        [&["size"], &["list"], &["inspect"], &["check"], &["batch"], &["diff", NEW_JAR]];
    for command in commands {
        for input in [scratch.path("./a.jar"), format!("{jar}!/shop/Cart.class")] {
            let ran = hints(command).args([&input, "-o", &jar]).exits(2);
            assert!(ran.stderr.contains("both an input and the output"), "{}", ran.stderr);
        }
    }
    assert_eq!(std::fs::read(jar).unwrap(), bytes);
}

#[test]
fn text_in_a_file_that_is_named_for_another_format_gets_a_warning() {
    let scratch = Scratch::new();
    let stderr = |name, format| {
        hints(["size", NEW_WASM, "-o", &scratch.path(name), "--format", format]).succeeds().stderr
    };
    assert!(stderr("size.html", "text").contains("size.html gets plain text: --format"));
    assert_eq!(stderr("size.html", "html") + &stderr("size.txt", "text"), "");
}

#[test]
fn segments_need_a_class() {
    let ran = hints(["size", NEW_WASM, "--format=r8"]).exits(1);
    assert!(ran.stdout.is_empty() && ran.stderr.contains("no class file"), "{}", ran.stderr);
}

#[test]
fn a_filter_that_is_part_of_a_name_is_shown_its_glob() {
    let ran = hints(["size", NEW_WASM, "--filter=fmt"]).succeeds();
    assert!(ran.stderr.contains("`*fmt*` matches a part"), "{}", ran.stderr);
}

#[test]
fn a_kind_that_no_item_has_is_shown_those_that_there_are() {
    let stderr = |kind| hints(["list", NEW_JAR, "--kind", kind]).succeeds().stderr;
    assert!(stderr("methods").contains("`methods`; it has class, field, method"));
    assert_eq!(stderr("Method"), "");
}
