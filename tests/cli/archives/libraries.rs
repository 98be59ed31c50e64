//! The static libraries of `testdata/static`.

use super::{budgeted, size, unread};
use crate::pack::zip;
use crate::support::{Run, Scratch, hints, testdata};

const LONG: &str = "a_name_that_no_header_has_room_for";

/// The members are those of `llvm-ar t`, and the sizes those of `llvm-size -A` for their code.
#[test]
fn each_form_of_library_gives_the_functions_of_its_members() {
    for (library, expected) in [
        ("gnu.a", "price.o price 10, LONG.o shop::rate(int) 24"),
        ("Shop!/arm64", "price.o price 16, LONG.o shop::rate(int) 28"),
        ("mingw.lib", "price.obj price 16, LONG.obj shop::rate(int) 24"),
        ("msvc.lib", "price.obj price 14, LONG.obj ?rate@shop@@YAHH@Z 19"),
        ("import.lib", ""),
    ] {
        let path = format!("testdata/static/{library}");
        let list = hints(["list", &path, "--kind=function", "--format=json"]).succeeds().json();
        let functions = list["items"].as_array().unwrap().iter().map(|item| {
            let [entry, name] = ["entry", "name"].map(|key| item[key].as_str().unwrap());
            format!("{} {name} {}", entry.replace(LONG, "LONG"), item["bytes"])
        });
        assert_eq!(Vec::from_iter(functions).join(", "), expected);
        let checked = hints(["check", &path, "--format=json"]).succeeds().json();
        assert_eq!(checked["problems"], serde_json::json!([]), "{library}");
    }
}

#[test]
fn a_library_without_an_ending_counts_towards_a_budget() {
    let (scratch, library) = (Scratch::new(), testdata("static/Shop"));
    scratch.file("Shop.framework/Shop", &library);
    let packed = scratch.file("sdk.zip", zip(&[("libshop.a", &library)]));
    for input in [scratch.path("Shop.framework"), packed] {
        assert_eq!(budgeted(&[&input], "shop::*"), Some(28 + 24));
    }
    assert_eq!(size(&scratch.path("Shop.framework"), &[])["tree"]["bytes"], library.len());
}

#[test]
fn members_whose_names_are_hidden_count_as_not_read() {
    assert_eq!(unread("testdata/static/bitcode.a"), ["price.o: symbols"]);
    assert_eq!(unread("testdata/static/msvc.lib"), [format!("{LONG}.obj: names")]);
    let thin = hints(["size", "testdata/static/thin.a"]).exits(1);
    assert!(thin.stderr.contains("it is a thin archive"), "{}", thin.stderr);
    let cut = hints(["size", "-"]).feed(&testdata("static/gnu.a")[..1200]);
    assert!(cut.code == 1 && cut.stderr.contains("cut off inside a member"), "{}", cut.stderr);
}
