//! The one way to open an input: it finds the reader, takes off compression and goes down into containers.

mod analyzer;
mod archive;
pub mod batch;
mod claim;
mod cores;
mod debug_info;
mod found;
mod host_formats;
mod lanes;
mod locate;
mod mapping;
mod name_index;
mod native;
mod obfuscation;
mod opened;
mod pieces;
mod reading;
mod recognize;
mod request;
mod scope;
mod sniff;
mod stream;
mod together;
mod tree;
mod walk;
mod webcil;

pub use analyzer::Analyzer;
pub use host_formats::{HostFormat, WASM, is_json};
pub use mapping::Mapping;
pub use native::may_be_unstripped;
pub use opened::Opened;
pub use request::{Analysis, Request};
pub use stream::Stream;
pub use tree::{Layout, Method, Plan};
