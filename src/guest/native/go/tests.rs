//! On small files in the layout of Go's runtime. `tests/cli/native/go.rs` has programs that Go built.

use crate::format::Want;
use crate::model::{Model, Severity, Value};
use crate::native::Native;
use crate::testing::{count, decode, survives_damage};

const TEXT: u64 = 0x1000;
const TABLE: u64 = 0x2000;

fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// An ELF file with these sections, which are 0x1000 bytes apart. The first is code.
fn elf(sections: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let names = format!("\0{}\0", Vec::from_iter(sections.iter().map(|one| one.0)).join("\0"));
    let (mut file, mut table, mut name) = (vec![0; 64], vec![0; 64], 1);
    for (index, (own, content)) in (1..).zip(sections) {
        let (flags, size) = (if index == 1 { 6 } else { 3 }, content.len() as u64);
        table.extend(words(&[
            1 << 32 | name,
            flags,
            index << 12,
            file.len() as u64,
            size,
            0,
            1,
            0,
        ]));
        name += own.len() as u64 + 1;
        file.extend(content);
    }
    table.extend(words(&[3 << 32, 0, 0, file.len() as u64, names.len() as u64, 0, 1, 0]));
    file.extend(names.bytes());
    let (last, at) = (sections.len() as u64 + 1, file.len() as u64);
    let counts = last << 48 | (last + 1) << 32 | 64 << 16;
    let header = words(&[0x0001_0102_464c_457f, 0, 0x1_003e_0002, 0, 0, at, 64 << 32, counts]);
    [&header, &file[64..], &table].concat()
}

/// Two functions of 32 and 16 bytes, after `c_code` bytes of other code.
fn program(version: u8, table_name: &str, c_code: u64) -> Vec<u8> {
    let mut table = vec![version, 0xff, 0xff, 0xff, 0, 0, 1, 8];
    table.extend(words(&[2, 0, 0, 72, 96, 96, 96, 96]));
    table.extend(b"main.main\0main.Price\0\0\0\0");
    table.extend([0, 20, 32, 28, 48, 0, 0, 32, 10].map(u32::to_le_bytes).concat());
    let (mut module, start) = ([0; 23], TEXT + c_code);
    module[..2].copy_from_slice(&[TABLE, TABLE + 72]);
    module[17..].copy_from_slice(&[3, 3, 0, start, start + 48, start]);
    let code = vec![0xcc; c_code as usize + 48];
    elf(&[(".text", code), (table_name, table), (".go.buildinfo", words(&module))])
}

fn is_nameless(model: &Model) -> bool {
    model.facts.iter().any(|(key, _)| key == "hints:nameless")
}

#[test]
fn functions_are_found_behind_c_code_with_or_without_a_section_for_their_table() {
    for (table, c_code) in [(".gopclntab", 0), (".gopclntab", 256), (".data.rel.ro", 256)] {
        let bytes = program(0xf1, table, c_code);
        let model = decode(&Native, &bytes, Want::Items).unwrap();
        let functions = model.items.unpack().into_iter().filter(|item| item.kind == "function");
        let found = functions.map(|item| (item.name, item.bytes, item.attributes[0].1.clone()));
        let expected = [("main.main", 32, 0), ("main.Price", 16, 32)]
            .map(|(name, size, at)| (name.into(), Some(size), Value::Count(TEXT + c_code + at)));
        assert_eq!(Vec::from_iter(found), expected);
        assert_eq!((is_nameless(&model), model.problems.len()), (c_code > 0, (c_code > 0).into()));
        assert_eq!(decode(&Native, &bytes, Want::Check).unwrap().problems, []);
        survives_damage(&Native, &bytes, 1000);
    }
}

#[test]
fn a_table_of_another_version_is_named_and_not_read() {
    for table in [".gopclntab", ".data.rel.ro"] {
        for (version, reason) in [(0xf2, "0xfffffff2, which is newer"), (0xfa, "before Go 1.18")] {
            let model = decode(&Native, &program(version, table, 0), Want::Facts).unwrap();
            let [problem] = &model.problems[..] else { panic!("{:?}", model.problems) };
            assert!(problem.severity == Severity::Warning && problem.message.contains(reason));
            assert_eq!((count(&model, "functions"), is_nameless(&model)), (0, true));
        }
    }
}
