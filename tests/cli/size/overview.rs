//! The overview of a large input, for which not all nodes are kept.

use super::NEW_WASM;
use crate::support::{Run, Scratch, hints, testdata};

/// A filter looks at every name, so with one nothing is dropped.
#[test]
fn it_is_the_same_as_with_all_nodes_kept() {
    // Beside one large file the overview gets into the classes, and beside many it does not.
    for (files, shows_methods) in [(1, true), (40, false)] {
        let scratch = Scratch::new();
        scratch.file("app/shop.jar", testdata("jvm/shop.jar"));
        for index in 0..files {
            scratch.file(&format!("app/{index}.txt"), vec![b'a'; 20_000_000 / files]);
        }
        for view in [&["--by=structure"][..], &["--by=owner"], &["--by=package", "--depth=2"]] {
            let size = || hints(["size", &scratch.path("app")]).args(view).succeeds().text();
            let whole = hints(["size", &scratch.path("app"), "--filter=*"]).args(view).succeeds();
            assert_eq!(size(), whole.text(), "{files} files, {view:?}");
            if view == ["--by=owner"] {
                assert_eq!(size().contains("(constant pool)"), shows_methods, "{}", size());
            }
        }
    }
}

#[test]
fn by_section_it_has_each_section_and_no_function() {
    for input in [NEW_WASM, "testdata/native/full/libshop.so"] {
        let size = |flags: &[&str]| hints(["size", input, "--by=section"]).args(flags).run().text();
        let (overview, first_level) = (size(&[]), size(&["--depth=1", "--filter=*"]));
        let largest = |text: &str| Vec::from_iter(text.lines().take(6).map(String::from));
        assert_eq!(largest(&overview), largest(&first_level), "{input}");
        assert!(overview.contains("├─") && !overview.contains("│"), "{overview}");
    }
}
