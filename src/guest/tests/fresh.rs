#[path = "../examples/build-guest/digest.rs"]
mod digest;

#[test]
fn the_embedded_component_is_built_from_these_sources() {
    assert!(digest::is_fresh().unwrap(), "{} is stale: run `cargo build-guest`", digest::COMPONENT);
}
