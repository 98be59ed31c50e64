//! From a real run to hints: instrument, record, warm up, and time an engine.

mod profile;

pub use profile::{Profile, describe, is_profile};

type Result<T> = std::result::Result<T, crate::model::Problem>;
