mod draft;
mod hotspot;
mod odd;

use super::*;
use crate::model::Severity;
use crate::testing::{count, decode, survives_damage, testdata};
use draft::{Draft, On};

/// A class whose method `m()` has this bytecode.
fn class(bytecode: &[u8]) -> Vec<u8> {
    let mut draft = Draft::new(50);
    draft.code(bytecode).body().max_locals = 512;
    draft.bytes()
}

fn errors(bytes: &[u8]) -> Vec<String> {
    let problems =
        decode(&ClassFile, bytes, Want::Check).map_or_else(|e| vec![*e.0], |model| model.problems);
    problems.into_iter().filter(|p| p.severity == Severity::Error).map(|p| p.message).collect()
}

#[test]
fn a_switch_is_padded_from_the_start_of_the_bytecode() {
    for nops in 0..4 {
        let mut code = vec![3, 0, 0, 0];
        code.extend(vec![0; nops]);
        code.push(171);
        code.extend(vec![0; 3 - nops]);
        code.extend([0, 0, 0, 12 - nops as u8, 0, 0, 0, 0, 177]);
        let model = decode(&ClassFile, &class(&code), Want::Check).unwrap();
        assert_eq!((count(&model, "instructions"), model.problems), (nops as u64 + 6, vec![]));
    }
}

#[test]
fn wide_and_what_it_widens_are_one_instruction() {
    let code = [196, 132, 1, 0, 1, 0, 196, 21, 1, 0, 177];
    assert_eq!(count(&decode(&ClassFile, &class(&code), Want::Facts).unwrap(), "instructions"), 3);
}

#[test]
fn unknown_attributes_and_newer_versions_are_counted() {
    let bytes = Draft::new(99).raw(On::Class, "Odd", &[42]).bytes();
    let model = decode(&ClassFile, &bytes, Want::Facts).unwrap();
    assert_eq!((count(&model, "unknown_attributes"), count(&model, "newer_classes")), (1, 1));
}

#[test]
fn a_newer_class_is_named_by_every_command_and_never_checked() {
    const NEWER: &str = "Java 28 is newer than this reader";
    let bytes = Draft::new(72).raw(On::Class, "Odd", &[42]).bytes();
    for want in [Want::Facts, Want::Check, Want::Structure, Want::Owners, Want::Items] {
        let problems = decode(&ClassFile, &bytes, want).unwrap().problems;
        let [problem] = &problems[..] else { panic!("{problems:?}") };
        assert!(problem.message.starts_with(NEWER));
        assert_eq!(problem.severity == Severity::Error, want == Want::Check);
    }
    let error = decode(&ClassFile, &bytes[..bytes.len() - 1], Want::Facts).unwrap_err();
    assert!(error.0.message.starts_with(NEWER));
    assert_eq!(errors(&Draft::new(71).raw(On::Class, "Odd", &[42]).bytes()), [""; 0]);
}

#[test]
fn check_names_each_fault() {
    let whole_range = [170, 0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff];
    for (bytes, expected) in [
        (class(&[167, 0, 1]), "m(): a jump to 1, where no instruction starts"),
        (class(&[178, 0, 3, 177]), "m(): constant #3 is a Class; expected Fieldref"),
        (class(&[203]), "m(): unknown opcode 203"),
        (class(&[87, 177]), "m(): pop at 0 pops 1 from a stack of 0"),
        (class(&[3, 9, 177]), "m(): lconst_0 at 1 needs a stack of 3, and max_stack is 2"),
        (
            class(&[3, 153, 0, 4, 3, 177]),
            "m(): return at 5 is reached with stack depths of 1 and 0",
        ),
        (class(&[0]), "m(): nop at 0 runs past the end of the code"),
        (class(&[196, 22, 1, 255, 177]), "m(): lload at 0 needs 513 locals, and max_locals is 512"),
        (class(&[20, 0, 3, 177]), "m(): ldc2_w at 0 cannot load constant #3, whose width is 1"),
        (class(&[3, 188, 3, 177]), "m(): newarray at 1 has the unknown element type 3"),
        (class(&[197, 0, 3, 0, 177]), "m(): multianewarray at 0 has no dimensions"),
        (class(&whole_range), "m(): unexpected end of data"),
        (
            Draft::new(50).attribute(On::Class, "SourceFile", &[99]).bytes(),
            "SourceFile: constant #99 does not exist; expected Utf8",
        ),
        ([class(&[177]), vec![0]].concat(), "extra bytes after the class"),
    ] {
        assert_eq!(errors(&bytes), [expected]);
    }
}

#[test]
fn both_trees_explain_every_byte() {
    let bytes = testdata("jvm/Cart.class");
    for want in [Want::Structure, Want::Owners] {
        let model = decode(&ClassFile, &bytes, want).unwrap();
        assert_eq!(model.nodes.iter().map(|node| node.bytes).sum::<u64>(), bytes.len() as u64);
    }
}

#[test]
fn every_truncation_is_an_error_inside_the_file() {
    let bytes = testdata("jvm/Cart.class");
    for length in 0..bytes.len() {
        let error = decode(&ClassFile, &bytes[..length], Want::Facts).unwrap_err();
        assert!(error.0.offset.unwrap() <= length as u64);
    }
}

#[test]
fn damage_never_panics() {
    survives_damage(&ClassFile, &testdata("jvm/Cart.class"), 1000);
    survives_damage(&ClassFile, &testdata("disasm/Rare.class"), 1000);
}

#[test]
fn damage_never_panics_a_view() {
    let options = Options(vec![("stack".into(), "true".into())]);
    let classes = [testdata("jvm/Cart.class"), testdata("disasm/Rare.class")];
    for seed in 0..2000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = rng.choice(&classes).unwrap().clone();
        for _ in 0..3 {
            let at = rng.usize(..bytes.len());
            bytes[at] = rng.u8(..);
        }
        let view = rng.choice(["disasm", "graph"]).unwrap();
        match ClassFile.render(&crate::input::Memory::new("", &bytes), view, &options) {
            Ok(view) => {
                assert!(!view.unwrap().text.contains(|c: char| c.is_control() && c != '\n'))
            }
            Err(error) => assert!(error.0.offset.is_some(), "seed {seed}: {error:?}"),
        }
    }
}

#[test]
fn a_fat_mach_o_file_is_not_claimed() {
    let input = crate::input::Memory::new("", b"\xca\xfe\xba\xbe\0\0\0\x02");
    assert_eq!(ClassFile.probe(&input).confidence, Confidence::No);
}
