//! What `hints inject --set` and `hints strip` write. The expected modules are assembled by `wat`.

use crate::hints_fixtures::*;
use crate::support::{Run, hints};

fn selected(module: &[u8], selector: &str) -> Vec<u64> {
    let listing = read(&inject(module, &["--set", &format!("{selector}=eager")]));
    let entries = listing["modules"][0]["hints"].as_array().unwrap();
    entries.iter().map(|entry| entry["function"].as_u64().unwrap()).collect()
}

#[test]
fn each_dialect_gets_its_sections_in_their_places() {
    let legacy = (LEGACY, "after func", &[5, 0x06, 0x26, 0x01, 0, 0][..]);
    let priority = (PRIORITY, "before code", &[2, 1, 0, 1, 0, 2, 0, 2, 0, 0][..]);
    let proposal = (PRIORITY, "before code", &[2, 1, 1, 0, 1, 0, 2, 1, 0, 2, 0, 0][..]);
    let rules = ["--set=1-3=eager", "--set=2=optimize", "--set=3=lazy"];
    let ran = done("inject", &plain(), &rules);
    assert_eq!(ran.stdout, plain_with(&[legacy, priority]));
    assert!(ran.stderr.contains("--experimental-wasm-compilation-hints"));
    for (dialect, section) in [("legacy", legacy), ("priority", priority), ("proposal", proposal)] {
        let hinted = inject(&plain(), &[&rules[..], &["--for", dialect]].concat());
        assert_eq!(hinted, plain_with(&[section]), "{dialect}");
    }
}

#[test]
fn exact_fields_are_kept_and_the_other_section_follows() {
    let rules = [
        "--set=1=strategy=eager,baseline_tier=optimized,top_tier=optimized",
        "--set=2=compilation_priority=300",
        "--set=3=Optimize, Optimization-Priority=9",
        "--set=4=byte=0x02",
    ];
    let expected = plain_with(&[
        (LEGACY, "after func", &[5, 0x2a, 0x06, 0x26, 0x02, 0]),
        (PRIORITY, "before code", &[3, 1, 0, 2, 0, 0, 2, 0, 2, 0xac, 2, 3, 0, 2, 0, 9]),
    ]);
    assert_eq!(inject(&plain(), &rules), expected);
}

#[test]
fn selectors_pick_by_index_and_by_every_spelling_of_a_name() {
    assert_eq!(selected(&plain(), "ALL"), [1, 2, 3, 4, 5]);
    assert_eq!(selected(&plain(), "0-2"), [1, 2]);
    assert_eq!(selected(&plain(), "4-"), [4, 5]);
    assert_eq!(selected(&plain(), "parse_*"), [2, 3]);
    assert_eq!(selected(&plain(), "dr?w"), [4]);
    let demo = strip(&demo());
    assert_eq!(selected(&demo, "image::png::read_header"), [2]);
    assert_eq!(selected(&demo, "filters::invert"), [4]);
    assert_eq!(selected(&demo, "_ZN7filters*"), [4, 5]);
    let odd = wat::parse_str("(module (func $all) (func $7) (func $operator==))").unwrap();
    assert_eq!(selected(&odd, "name:all"), [0]);
    assert_eq!(selected(&odd, "name:7"), [1]);
    assert_eq!(selected(&odd, "operator=="), [2]);
}

#[test]
fn a_rule_that_cannot_work_is_refused_with_advice() {
    for (rule, code, advice) in [
        ("prase_json=eager", 1, "did you mean `parse_json`"),
        ("Render=eager", 1, "did you mean `render`"),
        ("0=eager", 1, "the module declares functions 1-5"),
        ("1,2=eager", 1, "not a list"),
        ("all=fast", 2, "use eager, optimize"),
        ("all", 2, "expected SELECTOR=HINT"),
        ("3-1=eager", 2, "backwards"),
        ("all=tier=1", 2, "not a field"),
        ("all=byte=0x0e", 2, "no tier 3"),
        ("all=optimization_priority=128", 2, "at most 127"),
        ("all=lazy,compilation_priority=1", 2, "goes with `eager` or `optimize`"),
    ] {
        refused(pipe("inject", &plain(), &["--set", rule]), code, advice);
    }
    refused(hints(["inject", PLAIN]).run(), 2, "--set");
}

#[test]
fn sections_of_the_same_kind_are_replaced_and_others_stay() {
    let branch = (BRANCH, "after elem", &[1, 5, 1, 3, 1, 1][..]);
    let unknown = ("metadata.code.inline", "after last", &[0][..]);
    let old = plain_with(&[
        (LEGACY, "before first", &[9]),
        (LEGACY, "after code", &[9]),
        (PRIORITY, "after code", &[1, 1, 0, 1, 0]),
        branch,
        unknown,
    ]);
    let new = inject(&old, &["--set", "all=lazy"]);
    assert_eq!(new, plain_with(&[(LEGACY, "after func", &[5, 1, 1, 1, 1, 1]), branch, unknown]));
    assert_eq!(strip(&new), plain_with(&[unknown]));
    assert_eq!(done("strip", &new, &["--only", LEGACY]).stdout, plain_with(&[branch, unknown]));
    let warning = done("inject", &old, &["--set", "all=eager", "--for", "legacy"]).stderr;
    assert!(warning.contains("compilation_priority section stays"), "{warning}");
}

#[test]
fn hints_that_will_not_work_are_warned_of() {
    let stderr = |module: &[u8], rule| done("inject", module, &["--set", rule]).stderr;
    let branch = |place| plain_with(&[(BRANCH, place, &[1, 5, 1, 3, 1, 1])]);
    assert!(!stderr(&branch("before code"), "all=eager").contains("warning"));
    assert!(stderr(&branch("after code"), "all=eager").contains("branch_hint section stays after"));
    assert!(stderr(&plain(), "1-2=strategy=eager").contains("missing in 2 functions"));
}

#[test]
fn padded_sizes_stay_padded() {
    let module = [
        &b"\0asm\x01\0\0\0"[..],
        &[1, 0x84, 0x80, 0x80, 0x80, 0, 1, 0x60, 0, 0],
        &[3, 0x83, 0x80, 0, 0x81, 0, 0],
        &[10, 0x86, 0, 1, 0x82, 0x80, 0, 0, 0x0b],
    ]
    .concat();
    let size = [1, 0x80 | module.len() as u8, 0x80, 0x80, 0x80, 0];
    let component = [&b"\0asm\x0d\0\x01\0"[..], &size, &module].concat();
    for file in [module, component] {
        let hinted = inject(&file, &["--set", "all=optimize"]);
        wasmparser::validate(&hinted).unwrap();
        assert_eq!(strip(&hinted), file);
    }
}

#[test]
fn dylink_stays_first_and_an_object_file_is_refused() {
    let dylink = ("dylink.0", "before first", &[][..]);
    let hinted = inject(&plain_with(&[dylink]), &["--set", "all=eager"]);
    assert_eq!(&hinted[11..19], b"dylink.0");
    let object = plain_with(&[("linking", "after last", &[2])]);
    refused(pipe("inject", &object, &["--set", "all=eager"]), 1, "relocatable");
    refused(pipe("strip", &object, &[]), 1, "relocatable");
}

#[test]
fn the_modules_inside_a_component_are_reached() {
    let component = |first: &str, second: &str| {
        let text = format!(
            "(component (core module (func $a) {first})
               (component (core module (func $a) (func $b) {second})))"
        );
        wat::parse_str(text).unwrap()
    };
    let legacy = |payload| format!(r#"(@custom "{LEGACY}" (after func) "{payload}")"#);
    let plain = component("", "");
    let by_name = inject(&plain, &["--set", "a=eager", "--for", "legacy"]);
    assert_eq!(by_name, component(&legacy(r"\01\06"), &legacy(r"\02\06\00")));
    assert_eq!(strip(&by_name), plain);
    assert_eq!(read(&by_name)["modules"][1]["hints"][0]["name"], "a");

    refused(pipe("inject", &plain, &["--set", "1=eager"]), 1, "name one with --module");
    refused(pipe("inject", &plain, &["--set", "1=eager", "--module", "2"]), 1, "no module 2");
    let by_index = inject(&plain, &["--set", "1=eager", "--module", "1", "--for", "legacy"]);
    assert_eq!(by_index, component("", &legacy(r"\02\00\06")));
}
