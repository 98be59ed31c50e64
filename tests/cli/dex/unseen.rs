//! Obfuscated classes count as not read, and so do those whose mapping is cut off or of another build.

use super::budget;
use crate::pack::zip;
use crate::support::{Ran, Run, Scratch, hints, testdata};
use std::io::Read;

fn check(input: &str, name: &str, size: u64, symbols: Option<&[u8]>) -> Ran {
    let scratch = Scratch::new();
    let symbols = symbols.map(|bytes| format!("--symbols={}", scratch.file("symbols", bytes)));
    hints(["size", input, "--budget", &budget(&scratch, name, size)]).args(symbols).run()
}

#[track_caller]
fn assert_unchecked(ran: Ran) {
    assert!(ran.code == 1 && ran.stderr.contains("cannot be checked"), "{ran:?}");
}

#[test]
fn an_obfuscated_jar_needs_its_own_mapping() {
    const JAR: &str = "testdata/mapping/new.jar";
    let [old, own] = ["old", "new"].map(|build| testdata(&format!("mapping/{build}.jar.txt")));
    assert_unchecked(check(JAR, "shop.Bonus", 0, None));
    assert_unchecked(check(JAR, "com.example.*", 0, None));
    assert_unchecked(check(JAR, "shop.Bonus", 0, Some(&old)));
    assert_unchecked(check("testdata/mapping/old.jar", "shop.Gift", 0, Some(&own)));
    assert_eq!(check(JAR, "shop.Bonus", 1000, Some(&own)).code, 0);
    assert_eq!(check(JAR, "*.class", 9000, None).code, 0);
    assert_eq!(check("testdata/mapping/plain.jar", "shop.Gift", 0, None).code, 0);
}

#[test]
fn a_mapping_that_is_cut_anywhere_passes_no_ban() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (name, headers) in [("new.jar", 0), ("new.dex", 0), ("new.dex", 7)] {
        let whole = String::from_utf8(testdata(&format!("mapping/{name}.txt"))).unwrap();
        // Older versions of R8 write no digest.
        let lines = (1..).zip(whole.split_inclusive('\n')).filter(|(number, _)| *number != headers);
        let (whole, input) =
            (String::from_iter(lines.map(|it| it.1)), format!("testdata/mapping/{name}"));
        let ends = Vec::from_iter(whole.match_indices('\n').map(|(at, _)| at + 1));
        let last = ends.iter().rev().skip(1).take(5).copied();
        for end in last.chain([0; 6].map(|_| rng.usize(1..whole.len() - 1))) {
            let ran = check(&input, "shop.Post.rate*", 0, Some(&whole.as_bytes()[..end]));
            assert_eq!(ran.code, 1, "{name} up to {end}: {ran:?}");
        }
        for whole in [whole.clone(), whole.replace('\n', "\r\n"), whole.replace("    ", "\t")] {
            let ran = check(&input, "shop.Post.rate*", 500, Some(whole.as_bytes()));
            assert!(ran.code == 0 && !ran.stderr.contains("warning"), "{ran:?}");
        }
    }
}

/// The classes of a jar, with `shop` replaced by a package whose name is as long.
fn moved(jar: &str, package: &str) -> Vec<(String, Vec<u8>)> {
    let mut jar = ::zip::ZipArchive::new(std::io::Cursor::new(testdata(jar))).unwrap();
    let count = jar.len();
    let class = |index| {
        let (mut entry, mut bytes) = (jar.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        for at in 0..bytes.len() {
            if bytes[at..].starts_with(b"shop/") {
                bytes[at..at + 4].copy_from_slice(package.as_bytes());
            }
        }
        (format!("{package}/{index}.class"), bytes)
    };
    (0..count).map(class).filter(|(_, bytes)| !bytes.is_empty()).collect()
}

fn jar(scratch: &Scratch, classes: &[(String, Vec<u8>)]) -> String {
    scratch.file(
        "a.jar",
        zip(&Vec::from_iter(classes.iter().map(|(name, bytes)| (&**name, &bytes[..])))),
    )
}

#[test]
fn an_obfuscated_library_in_a_jar_hides_only_its_own_names() {
    let scratch = Scratch::new();
    let own = ["cart", "till", "post", "bank"].map(|package| moved("mapping/plain.jar", package));
    let path = jar(&scratch, &[own.concat(), moved("mapping/new.jar", "advs")].concat());
    for name in ["cart", "cart.Cart", "com.example.*"] {
        assert_eq!(
            check(&path, name, if name.starts_with("com") { 0 } else { 9000 }, None).code,
            0,
            "{name}"
        );
    }
    for name in ["advs.Bonus", "*.Gift", "Gift", "adv*.Gift"] {
        assert_unchecked(check(&path, name, 0, None));
    }
}

#[test]
fn a_mapping_for_a_part_of_the_input_leaves_the_rest_unread() {
    let scratch = Scratch::new();
    let path =
        jar(&scratch, &["shop", "advs"].map(|package| moved("mapping/new.jar", package)).concat());
    assert_unchecked(check(&path, "advs.Bonus", 0, Some(&testdata("mapping/new.jar.txt"))));
    let path = jar(
        &scratch,
        &[moved("mapping/new.jar", "shop"), moved("mapping/plain.jar", "advs")].concat(),
    );
    assert_eq!(check(&path, "advs.Gift", 0, Some(&testdata("mapping/new.jar.txt"))).code, 0);
}

#[test]
fn so_does_a_symbol_map_that_does_not_fit_its_module() {
    const MODULE: &str = "testdata/size/stripped.wasm";
    let whole = String::from_utf8(testdata("size/stripped.wasm.symbols")).unwrap();
    assert_eq!(check(MODULE, "gone", 0, Some(whole.as_bytes())).code, 0);
    let lines = Vec::from_iter(whole.split_inclusive('\n'));
    let names = lines.iter().map(|line| line.split_once(':').unwrap().1);
    let shifted =
        names.cycle().skip(1).take(lines.len()).enumerate().map(|(at, it)| format!("{at}:{it}"));
    for map in [lines[..lines.len() - 1].concat(), lines[1..].concat(), shifted.collect()] {
        assert_unchecked(check(MODULE, "gone", 0, Some(map.as_bytes())));
    }
}
