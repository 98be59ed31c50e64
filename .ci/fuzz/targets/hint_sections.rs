//! Wasm modules and their hint sections, which the host reads outside the sandbox.

#![no_main]

use hints::{Dialect, Rules};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    hints::describe_in_every_way(bytes);
    let _ = hints::read(bytes);
    let Ok(plain) = hints::strip(bytes) else { return };
    let rules = Rules::new().set("all", "eager").unwrap();
    if let Ok(hinted) = hints::inject(&plain.bytes, &rules, Dialect::V8) {
        let stripped = hints::strip(&hinted.bytes).unwrap().bytes;
        // In a component, a padded size field may come back shorter.
        assert!(stripped == plain.bytes || bytes[4] != 1);
    }
});
