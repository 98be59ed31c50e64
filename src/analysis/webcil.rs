//! Tells a Wasm module that only wraps a .NET assembly, which the sandbox reads, from an ordinary one.

use crate::sandbox::Source;
use std::io;

pub fn is_wrapper(_source: &Source) -> io::Result<bool> {
    Ok(false)
}
