//! The other half of a build: a Wasm module, or an ELF, Mach-O or PE library.

mod address_space;
mod bodies;
mod dyn_call;
mod native;
mod registration;
mod wasm;

use address_space::Loaded;
pub use dyn_call::Runs;
use native::NativeCode;
pub use registration::{Array, Registrations};
pub use wasm::WasmCode;

use super::metadata::Metadata;
use crate::input::Input;
use crate::model::{Error, Result};
use crate::native::{Kind, Window, fat};

pub enum Code {
    Wasm(WasmCode),
    Native(NativeCode),
}

/// A binary that belongs to the metadata.
pub struct Binary {
    /// The path of the file among the companions of the metadata.
    pub path: String,
    pub file: Loaded,
    pub code: Code,
    pub registrations: Registrations,
}

impl Binary {
    /// Loads a binary and matches it with the metadata. Returns `None` if the file is in no known
    /// executable format.
    pub fn read(path: &str, input: &dyn Input, metadata: &Metadata) -> Result<Option<Self>> {
        let (file, code) = match input.read(0, 4)[..] {
            [0, b'a', b's', b'm'] => {
                let (file, code) = wasm::load(&input.read_all()?)?;
                (file, Code::Wasm(code))
            }
            _ if Kind::of(Window::whole(input)).is_some() || fat::is_fat(input) => {
                let (file, code) = native::load(input)?;
                (file, Code::Native(code))
            }
            _ => return Ok(None),
        };
        let registrations = Registrations::find(&file, metadata).map_err(|check| {
            Error::new(format!("it is from another build than the metadata, or packed: {check}"))
        })?;
        Ok(Some(Binary { path: path.into(), file, code, registrations }))
    }
}
