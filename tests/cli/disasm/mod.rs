//! `hints disasm` on class files.

mod jdk;
mod stream;
mod wasm;

use crate::pack::zip;
use crate::support::{Run, Scratch, hints, snapshot, testdata};

const JAR: &str = "testdata/jvm/shop.jar";
const RARE: &str = "testdata/disasm/Rare.class";

#[test]
fn the_views_print_what_they_did_before() {
    snapshot("disasm/shop.txt", &hints(["disasm", JAR]).succeeds().text());
    snapshot("disasm/rare.txt", &hints(["disasm", RARE, "--stack"]).succeeds().text());
    let graph = hints(["disasm", JAR, "--type=Cart", "--method=????", "--format=dot"]).succeeds();
    snapshot("disasm/zone.dot", &graph.text());
    let graph = hints(["disasm", JAR, "--method=add", "--format=dot", "--stack"]).succeeds();
    snapshot("disasm/add.dot", &graph.text());
}

#[test]
fn a_name_that_list_or_disasm_prints_selects_its_method() {
    let listed = hints(["list", JAR, "--kind=method", "--format=json"]).succeeds().json();
    for item in listed["items"].as_array().unwrap() {
        let name = item["name"].as_str().unwrap();
        let text = hints(["disasm", JAR, "--method", name]).succeeds().text();
        let titles: Vec<_> =
            text.lines().filter(|line| line.starts_with(char::is_alphabetic)).collect();
        let [title] = titles[..] else { panic!("{name}: {text}") };
        let full = &title[title.find(name).unwrap()..];
        assert_eq!(hints(["disasm", JAR, "--method", full]).succeeds().text(), text);
    }
}

#[test]
fn an_empty_result_says_why() {
    let ran = hints(["disasm", JAR, "--method=absent"]).exits(1);
    assert!(ran.stderr.contains("nothing matches"), "{}", ran.stderr);
    let ran = hints(["disasm", "testdata/pgo/filter.profile"]).exits(1);
    assert!(ran.stderr.contains("there is no disassembly of anything in it"), "{}", ran.stderr);
}

#[test]
fn a_stray_class_does_not_pass_for_the_code_of_an_app() {
    let (class, dex) = (testdata("jvm/Cart.class"), testdata("mapping/new.dex"));
    let scratch = Scratch::new();
    let app = scratch.file("a.zip", zip(&[("Probes.bin", &class), ("classes.dex", &dex)]));
    let ran = hints(["disasm", &app]).succeeds();
    assert!(ran.stderr.contains("classes.dex: its classes are left out"), "{}", ran.stderr);
    assert_eq!(hints(["disasm", JAR, "--format=dot"]).succeeds().stderr, "");
}

#[test]
fn code_with_a_fault_is_still_listed() {
    let mut class = testdata("disasm/Rare.class");
    // `nop`, `iconst_m1`, `fconst_2`, `swap`: the first becomes `pop`.
    let at = class.windows(4).position(|code| code == [0, 2, 13, 95]).unwrap();
    class[at] = 87;
    let ran = hints(["disasm", "-", "--method=shuffles", "--stack"]).feed(&class);
    assert!(ran.text().contains("L0: [0] pop\n  L1: [-] iconst_m1\n"), "{}", ran.text());
    assert!(ran.stderr.contains("shuffles(): pop at 0 pops 1 from a stack of 0"), "{}", ran.stderr);
    assert_eq!((ran.code, hints(["check", "-"]).feed(&class).code), (0, 1));
}
