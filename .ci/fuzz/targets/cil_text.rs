//! CIL text.

#![no_main]

use hints_guest::input::Memory;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    hints_fuzz::exercise(&["dotnet"], &Memory::new("", bytes));
});
