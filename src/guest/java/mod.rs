//! What class files and dex files have in common: their text, descriptors, owners and references.

pub mod descriptor;
pub mod mutf8;
pub mod owners;
pub mod references;
