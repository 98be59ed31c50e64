//! A container of version 041, laid out as R8 does it: all files use the strings of the last.

use super::{Dex, bytes_of, errors, seal, total};
use crate::format::Want;
use crate::testing::{count, decode};

const STRINGS: [&str; 5] = ["LA;", "LB;", "Ljava/lang/Object;", "V", "m"];
/// Where the strings begin in the last file, which is where the first one ends.
const OWN_BYTES: u32 = 360;

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// A file at `base` with one class, whose name is the string `name`, and one method that returns.
fn file(base: u32, name: u32, size: u32, container_size: u32) -> Vec<u8> {
    let [types, prototypes, methods, classes, code, data, map] =
        [120, 132, 144, 152, 184, 202, 212].map(|offset| base + offset);
    let (strings, count) = (2 * OWN_BYTES, STRINGS.len() as u32);
    let sections = [
        [0x0000, 1, base],
        [0x0002, 3, types],
        [0x0003, 1, prototypes],
        [0x0005, 1, methods],
        [0x0006, 1, classes],
        [0x2001, 1, code],
        [0x2000, 1, data],
        [0x1000, 1, map],
        [0x0001, count, strings],
        [0x2002, count, strings + 4 * count],
    ];
    let mut bytes = [
        [b"dex\n041\0", &[0; 24][..]].concat(),
        words(&[size, 120, 0x1234_5678, 0, 0, map, count, strings, 3, types, 1, prototypes]),
        words(&[0, 0, 1, methods, 1, classes, 0, 0, container_size, base]),
        words(&[name, 2, 3]),
        words(&[3, 2, 0]),
        words(&[0, 4]),
        words(&[0, 1, 1, 0, u32::MAX, 0, data, 0]),
        [words(&[0, 0, 0, 1]), vec![0x0e, 0]].concat(),
        vec![0, 0, 1, 0, 0, 9, code as u8 | 0x80, (code >> 7) as u8, 0, 0],
        words(&[sections.len() as u32]),
        words(sections.as_flattened()),
    ]
    .concat();
    bytes.resize(OWN_BYTES as usize, 0);
    bytes
}

pub fn two_files() -> Vec<u8> {
    let (mut ids, mut data) = (Vec::new(), Vec::new());
    for text in STRINGS {
        ids.push(2 * OWN_BYTES + (4 * STRINGS.len() + data.len()) as u32);
        data.extend([&[text.len() as u8], text.as_bytes(), &[0]].concat());
    }
    let strings = [words(&ids), data].concat();
    let size = 2 * OWN_BYTES + strings.len() as u32;
    let mut bytes =
        [file(0, 0, OWN_BYTES, size), file(OWN_BYTES, 1, size - OWN_BYTES, size), strings].concat();
    seal(&mut bytes, 0..OWN_BYTES as usize);
    seal(&mut bytes, OWN_BYTES as usize..size as usize);
    bytes
}

#[test]
fn the_files_of_a_container_are_summed_and_their_strings_counted_once() {
    let bytes = two_files();
    assert_eq!(errors(&bytes), [""; 0]);
    let items = decode(&Dex, &bytes, Want::Items).unwrap();
    assert_eq!(
        Vec::from_iter(items.items.unpack().into_iter().map(|item| item.name)),
        ["A", "A.m()", "B", "B.m()"]
    );
    assert_eq!(["files", "classes", "method_references"].map(|key| count(&items, key)), [2; 3]);
    let [structure, owners] =
        [Want::Structure, Want::Owners].map(|want| decode(&Dex, &bytes, want).unwrap());
    assert_eq!([total(&structure), total(&owners)], [bytes.len() as u64; 2]);
    assert_eq!(bytes_of(&structure, "", "string ids"), 20);
    assert_eq!(bytes_of(&owners, "(shared by classes)", "string data"), 20 + 3 + 3);
}

#[test]
fn each_file_of_a_container_has_its_own_checksum() {
    let mut bytes = two_files();
    bytes[OWN_BYTES as usize + 20] ^= 1;
    let problems = decode(&Dex, &bytes, Want::Check).unwrap().problems;
    assert_eq!(Vec::from_iter(problems.iter().map(|p| p.offset)), [Some(u64::from(OWN_BYTES) + 8)]);
}
