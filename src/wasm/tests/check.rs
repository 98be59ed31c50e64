use super::{module, wrap};
use crate::model::Severity::{self, Error, Warning};
use crate::model::{Model, Node, Problem, Want};
use crate::wasm::Kind::{self, Branch, Frequency, Legacy, Order, Priority, Targets};
use crate::wasm::{self, Extras};

fn describe(bytes: &[u8], want: Want) -> Result<Model, Problem> {
    wasm::describe(bytes, want, &Extras::default())
}

const BEFORE: &str = "before code";
const OPTIMIZE_FIRST: (Kind, &str, &[u8]) = (Priority, BEFORE, &[1, 1, 0, 2, 0, 0]);

fn findings(sections: &[(Kind, &str, &[u8])]) -> Vec<(Severity, String)> {
    let sections: Vec<_> = sections.iter().map(|(k, at, bytes)| (k.name(), *at, *bytes)).collect();
    let problems = describe(&module(&sections), Want::Check).unwrap().problems;
    assert!(problems.iter().all(|problem| problem.offset.is_some()));
    problems.into_iter().map(|problem| (problem.severity, problem.message)).collect()
}

#[track_caller]
fn finds(sections: &[(Kind, &str, &[u8])], severity: Severity, text: &str) {
    let found = findings(sections);
    assert!(matches!(&found[..], [(s, m)] if *s == severity && m.contains(text)), "{found:?}");
}

#[test]
fn sound_hints_have_no_findings() {
    let found = findings(&[
        (Legacy, "after func", &[2, 0x26, 0]),
        OPTIMIZE_FIRST,
        (Frequency, BEFORE, &[1, 1, 2, 5, 1, 32, 10, 1, 127]),
        (Targets, BEFORE, &[1, 1, 1, 10, 2, 2, 100]),
        (Branch, BEFORE, &[1, 1, 1, 3, 1, 1]),
    ]);
    assert_eq!(found, []);
}

#[test]
fn each_flaw_of_a_section_is_one_finding() {
    let cases: &[(Kind, &[u8], Severity, &str)] = &[
        (Legacy, &[], Error, "has no count"),
        (Legacy, &[3, 0, 0, 0], Error, "3 hints for 2 declared"),
        (Legacy, &[2, 0, 0, 0], Error, "3 bytes for 2 hints"),
        (Legacy, &[2, 0x0c, 0], Error, "no tier 3"),
        (Legacy, &[2, 0, 0x1a], Error, "function 2 0x1a (its top tier is below"),
        (Legacy, &[2, 0x02, 0], Warning, "names no tier"),
        (Priority, &[1, 1, 1, 0, 1, 0], Warning, "the proposal's layout"),
        (Priority, &[1, 1, 0, 3, 0, 0x80, 1], Error, "at most 127, not 128"),
        (Priority, &[1, 1, 5, 1, 0], Error, "offset must be 0"),
        (Priority, &[2, 2, 0, 1, 0, 1, 0, 1, 0], Error, "function 1 is out of order"),
        (Priority, &[2, 1, 0, 1, 0, 1, 0, 1, 0], Error, "function 1 is listed twice"),
        (Priority, &[1, 0, 0, 1, 0], Warning, "declares functions 1-2"),
        (Priority, &[1, 1, 0, 1], Error, "malformed"),
        (Branch, &[1, 1, 1, 3, 1, 2], Error, "one byte 0 or 1"),
        (Branch, &[1, 1, 1, 5, 1, 1], Error, "not an `if`"),
        (Branch, &[1, 1, 1, 4, 1, 1], Error, "no instruction starts there"),
        (Branch, &[1, 1, 2, 3, 1, 1, 3, 1, 0], Error, "offset 3 of function 1 is listed twice"),
        (Branch, &[0xff, 0xff, 0xff, 0xff, 0x0f], Error, "malformed"),
        (Frequency, &[1, 1, 1, 5, 1, 65], Error, "not 65"),
        (Frequency, &[1, 1, 1, 5, 1, 32], Warning, "hint those `optimize`"),
        (Targets, &[1, 1, 1, 10, 4, 1, 60, 2, 60], Error, "120%"),
        (Targets, &[1, 1, 1, 10, 2, 3, 60], Error, "a target is not a function"),
        (Targets, &[1, 1, 1, 5, 2, 1, 60], Error, "not an indirect call"),
        (Targets, &[1, 1, 1, 10, 2, 1, 60], Warning, "no frequency"),
        (Order, &[0], Warning, "old draft"),
    ];
    for (kind, payload, severity, text) in cases {
        finds(&[(*kind, BEFORE, payload)], *severity, text);
    }
    finds(&[OPTIMIZE_FIRST, (Frequency, BEFORE, &[1, 1, 1, 3, 1, 32])], Warning, "only on a call");
}

#[test]
fn misplaced_and_repeated_sections_are_errors() {
    finds(&[(Legacy, "before func", &[2, 0, 0])], Error, "does not follow a function section");
    finds(&[(Legacy, "after code", &[2, 0, 0])], Error, "wasm-opt");
    finds(&[(Priority, "after code", &[0])], Error, "streaming");
    finds(&[OPTIMIZE_FIRST, OPTIMIZE_FIRST], Error, "a second");
}

#[test]
fn only_a_check_validates_the_code() {
    let invalid = wat::parse_str("(module (func (result i32)))").unwrap();
    assert_eq!(describe(&invalid, Want::Facts).unwrap().problems, []);
    let problems = describe(&invalid, Want::Check).unwrap().problems;
    assert!(problems[0].is_error() && problems[0].message.contains("type mismatch"));
}

#[test]
fn a_flood_of_warnings_is_cut_off_and_hides_no_error() {
    let mut sections = vec![(Order.name(), BEFORE, &[0_u8][..]); 500];
    sections.push((Legacy.name(), BEFORE, &[]));
    let problems = describe(&module(&sections), Want::Check).unwrap().problems;
    assert_eq!(problems.len(), 102);
    assert!(problems[0].is_error() && problems[101].message.ends_with("400"));
}

#[test]
fn nesting_is_bounded() {
    let nest = |depth| (0..depth).fold(module(&[]), |inner, _| wrap(&inner));
    assert_eq!(describe(&nest(32), Want::Facts).unwrap().facts.count("functions"), Some(2));
    assert!(describe(&nest(33), Want::Facts).unwrap_err().message.contains("32 deep"));
}

#[test]
fn the_size_tree_accounts_for_every_byte() {
    let bytes = module(&[]);
    let root = Node::branch("file", "", describe(&bytes, Want::Structure).unwrap().nodes);
    assert_eq!(root.bytes, bytes.len() as u64);
    let code = root.children.iter().find(|node| node.name == "code").unwrap();
    let children: Vec<_> = code.children.iter().map(|node| (&*node.name, node.bytes)).collect();
    assert_eq!(children, [("first", 14), ("second", 2), ("(other)", 5)]);
}

#[test]
fn symbols_that_take_exponential_work_stay_mangled() {
    // Each parameter is a function of the one before, twice over.
    let mut symbol = "_Z1fFvvE".to_owned() + "FvS_S_E";
    for id in ('0'..='9').chain('A'..='Z') {
        symbol += &format!("FvS{id}_S{id}_E");
    }
    for symbol in [symbol, format!("_Z1fDT{}", "nw".repeat(44))] {
        let bytes = wat::parse_str(format!("(module (func ${symbol}))")).unwrap();
        assert_eq!(
            describe(&bytes, Want::Items).unwrap().items.iter().next().unwrap().name,
            symbol
        );
    }
}
