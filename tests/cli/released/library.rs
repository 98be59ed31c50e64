//! The library reads stored rules as the release did.

use super::released;
use hints::{Dialect, Effect, Rules};
use std::fs;

#[test]
fn it_writes_the_same_bytes_from_the_same_rules() {
    let stored = |name: &str| fs::read(released(&format!("stored/{name}"))).unwrap();
    let rules = Rules::from_toml(&super::released_text("stored/rules.toml")).unwrap();
    let hinted = hints::inject(&stored("filter.wasm"), &rules, Dialect::default()).unwrap().bytes;
    assert_eq!(hinted, stored("from-rules.wasm"));
    assert_eq!(hints::strip(&hinted).unwrap().bytes, stored("filter.wasm"));

    let effects: Vec<_> = hints::read(&hinted).unwrap().iter().map(|f| f.effect).collect();
    assert_eq!(effects, [Effect::Lazy, Effect::Optimize, Effect::Optimize, Effect::Eager]);
}
