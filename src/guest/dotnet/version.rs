//! The versions that .NET's headers carry, each a major and a minor number.

use crate::model::{Error, Result};
use std::fmt::Display;

/// Refuses a version that is newer than `newest`, as the runtime does. `at` is where it lies.
pub fn known_version<N: Display + Ord>(
    at: u64,
    what: &str,
    version: [N; 2],
    newest: [N; 2],
) -> Result<()> {
    if version <= newest {
        return Ok(());
    }
    let [version, newest] = [version, newest].map(|[major, minor]| format!("{major}.{minor}"));
    Err(Error::at(
        at,
        format!("{what} is {version}, newer than the {newest} that this reader knows"),
    ))
}
