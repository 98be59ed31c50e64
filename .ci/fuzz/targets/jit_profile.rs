//! Multicore-JIT profiles, with the assemblies that name their methods, and every edit of them.

#![no_main]

use hints_fuzz::{exercise, options};
use hints_guest::input::{Input, Memory};

const APP: &[u8] = include_bytes!("../../../testdata/jit-profile/app/App.dll");
const POST: &[u8] = include_bytes!("../../../testdata/jit-profile/app/Post.dll");
const PROFILE: &[u8] = include_bytes!("../../../testdata/jit-profile/net10.profile");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (profile, app) = if bytes.starts_with(b"MZ") { (PROFILE, bytes) } else { (bytes, APP) };
    let companions = vec![Memory::new("App.dll", app), Memory::new("Post.dll", POST)];
    let input = Memory { companions, ..Memory::new("", profile) };
    exercise(&["jit-profile"], &input);

    let format = hints_guest::find("jit-profile").unwrap();
    let both: [&dyn Input; 2] = [&input, &Memory::new("", PROFILE)];
    for (operation, inputs) in [("repair", &both[..1]), ("prune", &both[..1]), ("merge", &both)] {
        let _ = format.edit(operation, inputs, &options(&[("drop", "*a*")]), &mut Vec::new());
    }
});
