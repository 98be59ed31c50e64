//! On the library of `testdata/native`. `tests/cli/native` compares it with what other tools read.

use super::*;
use crate::input::Memory;
use crate::model::Severity;
use crate::testing::{count, decode, survives_damage, testdata, unpack_all};

fn file(name: &str) -> Vec<u8> {
    testdata(&format!("native/{name}"))
}

/// One file of each format, width and byte order, and the slices of a fat one.
fn files() -> Vec<Vec<u8>> {
    let slices = unpack_all(&fat::Fat, &Memory::new("", &file("full/libshop.dylib"))).unwrap();
    let names = [
        "full/libshop.so",
        "full/libshop-thumb.so",
        "full/libshop-ppc.so",
        "full/shop.o",
        "full/shop-i686.dll",
        "stripped/shop-x86_64.dll",
        "stripped/libshop-bare.so",
        "debug/libshop.so.debug",
    ];
    names.map(file).into_iter().chain(slices.into_iter().map(|slice| slice.1.unwrap())).collect()
}

#[test]
fn each_byte_is_in_one_range_at_most() {
    for bytes in files() {
        let model = decode(&Native, &bytes, Want::Structure).unwrap();
        let mut sizes = vec![0; model.nodes.len()];
        let mut taken = vec![false; bytes.len()];
        for (node, range) in &model.ranges {
            sizes[*node as usize] += range.end - range.start;
            let places = &mut taken[range.start as usize..range.end as usize];
            assert!(places.iter_mut().all(|place| !std::mem::replace(place, true)));
        }
        assert_eq!(sizes, Vec::from_iter(model.nodes.iter().map(|node| node.bytes)));
        assert_eq!(decode(&Native, &bytes, Want::Check).unwrap().problems, []);
    }
}

#[test]
fn a_file_that_is_cut_off_is_an_error_with_an_offset() {
    for bytes in files() {
        let model = decode(&Native, &bytes, Want::Structure).unwrap();
        let end = model.ranges.iter().map(|(_, range)| range.end as usize).max().unwrap();
        for length in (0..end).step_by(97).chain([end - 1]) {
            let error = decode(&Native, &bytes[..length], Want::Facts).unwrap_err();
            assert!(error.0.offset.is_some_and(|at| at <= length as u64), "{length}: {error:?}");
        }
    }
}

#[test]
fn damage_never_panics() {
    for bytes in files() {
        survives_damage(&Native, &bytes, 300);
    }
    survives_damage(&fat::Fat, &file("full/libshop.dylib")[..64], 300);
}

#[test]
fn check_finds_sections_that_overlap() {
    let mut bytes = file("full/libshop.so");
    // The size of the first section, which the ELF specification puts 32 bytes into its header.
    let table = u64::from_le_bytes(*bytes[40..].first_chunk().unwrap()) as usize;
    bytes[table + 64 + 32] += 1;
    let problems = decode(&Native, &bytes, Want::Check).unwrap().problems;
    let [problem] = &problems[..] else { panic!("{problems:?}") };
    assert_eq!(
        (problem.severity, &*problem.message),
        (Severity::Error, ".dynsym overlaps .note.gnu.build-id")
    );
}

#[test]
fn a_symbol_with_a_stale_section_goes_by_its_address() {
    let whole = file("full/libshop.so");
    let image = Image::read(Window::whole(&Memory::new("", &whole))).unwrap();
    let table = image.section(".symtab").unwrap().stored.clone();
    for stale in [1_u16, 999] {
        let mut bytes = whole.clone();
        // Each symbol has its section at 6. By `readelf`, `.text` is section 10.
        let symbols = bytes[table.start as usize..table.end as usize].chunks_mut(24);
        let in_text = symbols.filter(|symbol| symbol[6..8] == [10, 0]);
        assert!(in_text.map(|one| one[6..8].copy_from_slice(&stale.to_le_bytes())).count() >= 6);
        for want in [Want::Check, Want::Items] {
            assert_eq!(decode(&Native, &bytes, want), decode(&Native, &whole, want));
        }
    }
}

#[test]
fn a_section_may_hold_the_symbol_table_as_in_go_s_programs() {
    let mut bytes = file("full/shop-i686.dll");
    let before = count(&decode(&Native, &bytes, Want::Facts).unwrap(), "functions");
    let word = |at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap());
    // By the PE specification, for a file of 32 bits.
    let coff = word(0x3c) as usize + 4;
    let (last, symbols) = (coff + 20 + 224 + 40 * (bytes[coff + 2] as usize - 1), word(coff + 8));
    let size = bytes.len() as u32 - symbols;
    let place = [size, word(last + 12), size, symbols].map(u32::to_le_bytes).concat();
    bytes[last + 8..][..16].copy_from_slice(&place);
    assert_ne!(decode(&Native, &bytes, Want::Check).unwrap().problems, []);
    bytes[last..][..8].copy_from_slice(b".symtab\0");
    let model = decode(&Native, &bytes, Want::Check).unwrap();
    assert_eq!((count(&model, "functions"), model.problems), (before, vec![]));
}

#[test]
fn without_a_build_id_a_copy_must_have_the_same_code() {
    let functions = |copy: &[u8]| {
        let stripped = Memory::new("", &file("stripped/libshop-thumb.so"));
        let input = Memory { companions: vec![Memory::new("copy", copy)], ..stripped };
        let options = Options(vec![("symbols".into(), "copy".into())]);
        count(&Native.decode(&input, Want::Facts, &options).unwrap(), "functions")
    };
    let mut copy = file("full/libshop-thumb.so");
    assert_eq!(functions(&copy), 6);
    let image = Image::read(Window::whole(&Memory::new("", &copy))).unwrap();
    copy[image.section(".text").unwrap().stored.start as usize] ^= 1;
    assert_eq!(functions(&copy), 2);
}
