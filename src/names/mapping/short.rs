//! The names that obfuscators give out.

/// After these come longer names, which only a package of thousands of classes needs.
const MAX_LETTERS: usize = 2;

/// Whether an obfuscator may have given out this name. The second letter may be a digit in R8's.
pub fn is_short(name: &str) -> bool {
    (1..=MAX_LETTERS).contains(&name.len())
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Whether a class, or one that it is nested in, has such a name. Android's tools make a class `R`.
pub fn has_short_name(class: &str) -> bool {
    class.rsplit('.').next().unwrap_or(class).split('$').any(|it| is_short(it) && it != "R")
}
