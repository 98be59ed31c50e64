//! The code that `wit-bindgen` makes from the plugin world.

#![allow(unsafe_code)]

wit_bindgen::generate!({
    path: ["../../wit", "../../wit/extras", "../../wit/traits", "../../wit/references"],
    world: "hints:references/referring-plugin@1.0.0",
    generate_all,
    additional_derives: [PartialEq],
});
