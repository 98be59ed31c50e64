//! The digest that R8 puts in the header of a mapping, of all the lines that follow it.

use super::line::{Line, lines};
use sha2::{Digest, Sha256};

/// What the comment starts with.
pub const KEY: &str = "pg_map_hash: SHA-256";

/// Whether a digest is that of the lines after it, as they are or as R8 would have laid them out.
pub fn holds(expected: &str, after: &str) -> bool {
    let as_written = after.lines().skip(1).map(|line| ("", line));
    let mut is_in_member = false;
    let laid_out = lines(after).map(|(_, line)| {
        let is_comment = line.starts_with('#');
        if !is_comment {
            is_in_member = matches!(Line::parse(line), Some(Line::Member(_)));
        }
        match (is_in_member && !is_header(line), is_comment) {
            (false, _) => ("", line),
            (true, false) => ("    ", line),
            (true, true) => ("      ", line),
        }
    });
    some_start_has(expected, as_written) || some_start_has(expected, laid_out)
}

fn is_header(line: &str) -> bool {
    line.starts_with("# compiler:")
}

/// Gradle appends the mapping of a library, so the lines may end before any one that is not indented.
fn some_start_has<'a>(expected: &str, lines: impl Iterator<Item = (&'a str, &'a str)>) -> bool {
    let mut digest = Sha256::new();
    let is_done = |digest: &Sha256| format!("{:x}", digest.clone().finalize()) == expected;
    for (indent, line) in lines {
        if indent.is_empty() && !line.starts_with(' ') && is_done(&digest) {
            return true;
        }
        [indent, line, "\n"].into_iter().for_each(|text| digest.update(text));
    }
    is_done(&digest)
}
