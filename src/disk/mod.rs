//! The user's files: which of them a command reads, and the one way to write any.
//!
//! [`spare`] notes an input. A [`Writer`] takes all the outputs of a command, refuses one that
//! would destroy an input, and makes them appear together or not at all. A process runs one
//! command, so the inputs and the temporary files are kept for the process as a whole.

mod backlog;
mod copies;
mod destination;
mod encoding;
mod folder;
mod halt;
mod inputs;
mod links;
mod lock;
pub mod mapped;
mod paths;
mod receipts;
pub mod signals;
mod temporary;
mod walk;
mod writer;

pub use backlog::Backlog;
pub use copies::without_compression;
pub use destination::{Destination, Refused};
pub use encoding::Encoding;
pub use folder::StagedFolder;
pub use halt::{halt, printable};
pub use inputs::{is_named, spare, spare_linked_folders};
pub use links::{Links, Obstacle};
pub use lock::lock;
pub use paths::{INTO, file_path, head, leads_to, name_in, same_file, shown, splits};
pub use receipts::{cache_folder, name_command};
pub use temporary::{Temporary, is_named_temporary, is_temporary};
pub use walk::Files;
pub use writer::{Stream, Writer};
