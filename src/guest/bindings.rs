//! The code that `wit-bindgen` makes from the plugin world.

#![allow(unsafe_code)]

wit_bindgen::generate!({ path: "../../wit", world: "plugin", additional_derives: [PartialEq] });

#[cfg(target_arch = "wasm32")]
use crate::component::Component;
#[cfg(target_arch = "wasm32")]
export!(Component);
