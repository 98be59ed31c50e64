//! The Rust side of the interfaces in `wit`, as wasmtime generates it.

wasmtime::component::bindgen!({
    path: ["wit", "wit/extras", "wit/traits", "wit/references"],
    world: "hints:references/referring-plugin@1.0.0",
    imports: { default: trappable },
    with: {
        "hints:plugin/host.input": super::input::Input,
        "hints:plugin/host.output": super::source::Spool,
    },
});

pub use exports::hints::plugin::{catalog, container, decoder, editor};

pub use self::hints::extras::{listing, nearby};
pub use self::hints::plugin::{host, types};
pub use self::hints::references::references;
pub use exports::hints::extras::ranges;

pub use exports::hints::traits::traits;
