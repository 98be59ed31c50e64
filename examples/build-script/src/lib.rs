//! A crate that holds a module with hints, as a server or a bundler's plugin would.

/// The module, ready to be served.
pub const APP: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/app.wasm"));

/// Its hints, as `hints read --format json` prints them.
pub const HINTS: &str = include_str!(concat!(env!("OUT_DIR"), "/hints.json"));

#[test]
fn the_functions_that_ran_are_eager_and_the_rare_branch_is_unlikely() {
    let json: serde_json::Value = serde_json::from_str(HINTS).unwrap();
    let hinted = json["modules"][0]["hints"].as_array().unwrap();
    let names = Vec::from_iter(hinted.iter().map(|function| &function["name"]));
    assert_eq!(names, ["price", "total"]);
    assert!(hinted.iter().all(|function| function["hint"] == "eager"));
    assert_eq!(hinted[0]["branches"][0]["likely"], false);
}
