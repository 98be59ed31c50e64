//! The mappings of R8 and ProGuard. Their parser is private to the program, so its files are compiled in here.

#![no_main]
#![allow(dead_code)]

#[path = "../../../src/names/mapping/file.rs"]
mod file;
#[path = "../../../src/names/mapping/hash.rs"]
mod hash;
#[path = "../../../src/names/mapping/line.rs"]
mod line;
#[path = "../../../src/names/mapping/members.rs"]
mod members;
#[path = "../../../src/model/problem.rs"]
mod model;
#[path = "../../../src/names/mapping/short.rs"]
mod short;

use line::Line;
use members::{Fit, Stored};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mapping) = file::Mapping::parse(text.into()) else { return };
    let members = [("a", "I"), ("a(shop.a[], int)", "([Lshop/a;I)V"), ("<init>()", "()V")];
    let members = members.map(|(spelled, descriptor)| Stored { spelled, descriptor });
    for (_, line) in line::lines(text) {
        if let Some(Line::Class { obfuscated, .. }) = Line::parse(line) {
            assert!(mapping.original(obfuscated).is_some());
            assert_eq!(
                mapping.members(obfuscated, &members, &mut Fit::default()).len(),
                members.len()
            );
        }
    }
});
