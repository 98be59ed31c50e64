//! PE files, their metadata and their method bodies, read and written again.

#![no_main]

use hints_fuzz::{exercise, options};
use hints_guest::input::Memory;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = Memory::new("", bytes);
    exercise(&["dotnet"], &input);
    let il =
        "ldstr \"new\"\ncall void [System.Console]System.Console::WriteLine(string)\nldnull\nthrow";
    let options = options(&[("method", "0x06000002"), ("il", il)]);
    let _ =
        hints_guest::find("dotnet").unwrap().edit("patch", &[&input], &options, &mut Vec::new());
});
