//! The file around the metadata and the code: PE (ECMA-335 II.25) or Webcil.

mod headers;
pub mod pe;
pub mod ready_to_run;
mod sections;
pub mod webcil;
#[path = "../../../wasm/webcil.rs"]
mod wrapper;

pub use crate::pe::DataDirectory;
pub use headers::{DebugEntry, Image, composite_code};
pub use sections::Section;
