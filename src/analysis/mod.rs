//! The one way to open an input: it finds the reader, takes off compression and goes down into containers.

mod analyzer;
mod archive;
pub mod batch;
mod claim;
mod closing;
mod cores;
mod debug_info;
mod effects;
mod found;
mod host_formats;
mod lanes;
mod linked;
mod locate;
mod name_index;
mod obfuscation;
mod opened;
mod pieces;
mod reading;
mod references;
mod request;
mod scope;
mod sniff;
mod stream;
mod together;
mod tree;
mod users;
mod walk;

pub use analyzer::Analyzer;
pub use effects::effects;
pub use host_formats::{HostFormat, help_if_asked, is_json};
pub use lanes::Chunk;
pub use opened::Opened;
pub use request::{Analysis, Question, Request};
pub use stream::Stream;
pub use tree::{Layout, Method, Plan};
