mod art;
mod container;

use super::Dex;
use crate::format::{Format, Options, Want};
use crate::input::Memory;
use crate::model::{Model, Severity, Value};
use crate::testing::{count, decode, survives_damage, testdata};
use std::ops::Range;
use zlib_rs::adler32::adler32;

fn shop() -> Vec<u8> {
    testdata("dex/shop.dex")
}

/// Gives the logical file in `range` its right checksum.
fn seal(bytes: &mut [u8], range: Range<usize>) {
    let checksum = adler32(1, &bytes[range.start + 12..range.end]);
    bytes[range.start + 8..][..4].copy_from_slice(&checksum.to_le_bytes());
}

/// The sample, with the first `old` in it replaced.
fn edited(old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut bytes = shop();
    let (at, size) = (memchr::memmem::find(&bytes, old).unwrap(), bytes.len());
    bytes[at..][..new.len()].copy_from_slice(new);
    seal(&mut bytes, 0..size);
    bytes
}

fn errors(bytes: &[u8]) -> Vec<String> {
    let problems =
        decode(&Dex, bytes, Want::Check).map_or_else(|e| vec![*e.0], |model| model.problems);
    problems.into_iter().filter(|p| p.severity == Severity::Error).map(|p| p.message).collect()
}

fn total(model: &Model) -> u64 {
    model.nodes.iter().map(|node| node.bytes).sum()
}

#[track_caller]
fn bytes_of(model: &Model, parent: &str, name: &str) -> u64 {
    let is_under =
        |index: Option<u32>| index.map_or("", |at| &model.nodes[at as usize].name) == parent;
    let mut found = model.nodes.iter().filter(|node| node.name == name && is_under(node.parent));
    found.next().unwrap_or_else(|| panic!("no {name} under {parent}")).bytes
}

#[test]
fn every_version_has_the_counts_that_dexdump_gives() {
    for version in ["035", "036", "037", "038", "039", "040"] {
        let bytes = edited(b"039", version.as_bytes());
        let model = decode(&Dex, &bytes, Want::Facts).unwrap();
        let keys = ["classes", "fields", "methods", "methods_with_code", "method_references"];
        assert_eq!(keys.map(|key| count(&model, key)), [3, 4, 6, 4, 10]);
        assert_eq!(errors(&bytes).is_empty(), version != "036", "{version}");
    }
    assert_eq!(errors(&edited(b"039", b"042")), ["dex version 042 is not one of 035 to 041"]);
}

#[test]
fn both_trees_explain_every_byte() {
    for want in [Want::Structure, Want::Owners] {
        assert_eq!(total(&decode(&Dex, &shop(), want).unwrap()), shop().len() as u64);
    }
}

#[test]
fn the_ranges_of_a_node_are_as_long_as_it_is_and_overlap_no_others() {
    let options = Options(vec![("ranges".into(), "true".into())]);
    for bytes in [shop(), testdata("mapping/new.dex"), container::two_files()] {
        for want in [Want::Structure, Want::Owners] {
            let mut model = Dex.decode(&Memory::new("", &bytes), want, &options).unwrap();
            for (node, index) in model.nodes.iter().zip(0..) {
                let ranges = model.ranges.iter().filter(|(own, _)| *own == index);
                let placed: u64 = ranges.map(|(_, range)| range.end - range.start).sum();
                assert!(placed == node.bytes || node.name.contains("padding"), "{node:?}");
            }
            model.ranges.sort_by_key(|(_, range)| range.start);
            assert!(model.ranges.is_sorted_by(|a, b| a.1.end <= b.1.start));
        }
    }
}

#[test]
fn only_the_marker_of_an_apps_own_r8_gives_the_id_of_a_mapping() {
    let fact = |bytes: &[u8], key: &str| {
        let facts = decode(&Dex, bytes, Want::Owners).unwrap().facts;
        facts.into_iter().find(|(own, _)| own == key).map(|(_, value)| value)
    };
    let mapping = String::from_utf8(testdata("mapping/new.dex.txt")).unwrap();
    let id = mapping.lines().find_map(|line| line.strip_prefix("# pg_map_id: ")).unwrap();
    let app = testdata("mapping/new.dex");
    assert_eq!(fact(&app, "map_id"), Some(Value::from(id)));
    assert!(fact(&app, "hints:obfuscated").is_some());
    let at = memchr::memmem::find(&app, br#"~~R8{"backend":"dex""#).unwrap();
    for other in [&br#"~~R8{"backend":"cf" "#[..], b"~~L8", b"~~D8"] {
        let mut bytes = app.clone();
        bytes[at..][..other.len()].copy_from_slice(other);
        assert_eq!([fact(&bytes, "map_id"), fact(&bytes, "hints:obfuscated")], [None, None]);
    }
}

/// The sizes are worked out from the format's specification and the source of the sample.
#[test]
fn an_item_is_charged_to_the_smallest_owner_of_all_its_users() {
    let string = |text: &str| 4 + text.len() as u64 + 2;
    let model = decode(&Dex, &testdata("dex/till.dex"), Want::Owners).unwrap();
    // The class has its definition, its class data, its own type, and that of its superclass.
    let types = 2 * 4 + string("Lshop/till/Till;") + string("Ljava/lang/Object;");
    assert_eq!(bytes_of(&model, "Till", "(definition and common data)"), 32 + 8 + types);
    // Its method has its code, two method ids and prototypes, their type lists, and two more types.
    let strings: u64 = ["open", "cents", "IL", "II", "I", "Lshop/Cart;"].map(string).iter().sum();
    let method = 16 + 12 + 2 * (8 + 12 + 6) + 2 * 4 + strings;
    assert_eq!(bytes_of(&model, "Till", "open(shop.Cart)"), method);

    // When `cents` stops loading a text that `add` loads too, the text goes from the class to `add`.
    let mut code = shop();
    let at = memchr::memmem::find(&code, b"\x18\x00\x1a\x1a").unwrap();
    code[at - 4..at].fill(0);
    let [before, after] = [shop(), code].map(|bytes| decode(&Dex, &bytes, Want::Owners).unwrap());
    let change =
        |name| bytes_of(&after, "Cart", name) as i64 - bytes_of(&before, "Cart", name) as i64;
    let text = string("a text of two methods") as i64;
    assert_eq!(change("add(java.lang.String, long[])"), text);
    assert_eq!(change("(definition and common data)"), -text);
    let shared = bytes_of(&before, "(shared by classes)", "string data");
    assert!(shared > "a text of two classes".len() as u64);
}

#[test]
fn check_names_each_fault() {
    let mut unsealed = shop();
    unsealed[20] ^= 1;
    assert!(errors(&unsealed)[0].starts_with("the header: the checksum is 0x"));
    for (old, new, expected) in [
        (&b"euro"[..], &b"Euro"[..], "is out of order"),
        (b"euro", b"eur\xff", "string data: a string is not modified UTF-8"),
        (b"\x04euro", b"\x03", "string data: a string is not as long as it says"),
        (b"zone", b"zo.e", "has an illegal name"),
        (b"Lshop/Tag;", b"Lshop/Tag/", "is no type descriptor"),
        (b"\x18\x00\x1a\x1a", b"\x3e", "instructions: unknown opcode 0x3e"),
        (b"\x18\x00\x1a\x1a", b"\x1a", "instructions: `string ids` has no row 6682"),
    ] {
        let errors = errors(&edited(old, new));
        assert!(errors.iter().any(|error| error.contains(expected)), "{expected}: {errors:?}");
    }
}

#[test]
fn junk_in_a_method_does_not_keep_it_from_being_measured() {
    let junk = edited(b"\x18\x00\x1a\x1a", b"\x3e");
    assert_eq!(total(&decode(&Dex, &junk, Want::Owners).unwrap()), junk.len() as u64);
}

#[test]
fn every_truncation_is_an_error_inside_the_file() {
    let bytes = shop();
    for length in 0..bytes.len() {
        let error = decode(&Dex, &bytes[..length], Want::Facts).unwrap_err();
        assert!(error.0.offset.unwrap() <= length as u64);
    }
}

#[test]
fn damage_never_panics() {
    survives_damage(&Dex, &shop(), 1000);
    survives_damage(&Dex, &testdata("mapping/new.dex"), 300);
    survives_damage(&Dex, &container::two_files(), 1000);
}
