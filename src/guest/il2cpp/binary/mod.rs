//! The other half of a build: a Wasm module, or an ELF or PE library.

mod dyn_call;
mod image;
mod native;
mod packed_relocations;
mod registration;
mod wasm;

pub use dyn_call::Runs;
pub use image::Image;
pub use native::NativeCode;
pub use registration::{Array, Registrations};
pub use wasm::WasmCode;

use super::metadata::Metadata;
use crate::input::Input;
use crate::model::{Error, Result};

pub enum Code {
    Wasm(WasmCode),
    Native(NativeCode),
}

/// What a loader makes of a file.
pub struct Loaded {
    /// `wasm`, `elf` or `pe`.
    pub format: &'static str,
    pub size: u64,
    pub image: Image,
    pub code: Code,
    /// The bytes of all functions.
    pub code_bytes: u64,
    /// The other parts of the file that have a name, and their sizes.
    pub sections: Vec<(String, u64)>,
}

/// A binary that belongs to the metadata.
pub struct Binary {
    /// Among the companions.
    pub path: String,
    pub file: Loaded,
    pub registrations: Registrations,
}

impl Binary {
    /// None if the file is no kind of binary.
    pub fn read(path: &str, input: &dyn Input, metadata: &Metadata) -> Result<Option<Self>> {
        let file = match input.read(0, 4)[..] {
            [0, b'a', b's', b'm'] => wasm::load(&input.read_all()?)?,
            [0x7f, b'E', b'L', b'F'] | [b'M', b'Z', ..] => native::load(input.read_all()?)?,
            [0xce | 0xcf, 0xfa, 0xed, 0xfe] | [0xca, 0xfe, 0xba, 0xbe | 0xbf] => {
                return Err(Error::new("Mach-O binaries are not supported yet"));
            }
            _ => return Ok(None),
        };
        let registrations = Registrations::find(&file, metadata).map_err(|check| {
            Error::new(format!("it is from another build than the metadata, or packed: {check}"))
        })?;
        Ok(Some(Binary { path: path.into(), file, registrations }))
    }
}
