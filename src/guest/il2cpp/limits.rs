//! Caps that keep a damaged file from costing more than a sound one. Counts are bounded by the size of the file.

/// The bytes of one name, or of the text of a type or a constant. What is longer is cut.
pub const MAX_TEXT: usize = 4096;
/// Types inside types: nested definitions, type arguments, fields of structs, arrays in attributes.
pub const MAX_DEPTH: usize = 24;
/// The binaries that are tried for one metadata file, nearest first. An APK has four at most.
pub const MAX_BINARIES: usize = 8;
/// The places that look like a registration and are examined in full. Real builds have one or two.
pub const MAX_CANDIDATES: usize = 16;
