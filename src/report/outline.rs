//! The lines of a tree in a terminal.

use super::{DIM, escape};
use crate::model::outline::{Outline, Row, walk};
use std::io::{self, Write};

/// A name keeps this much, however deep it is in a narrow terminal.
const MIN_NAME_COLUMNS: usize = 16;

/// The columns of the terminal, if there is one.
#[derive(Clone, Copy)]
pub struct Width(pub Option<usize>);

impl Width {
    /// Whether there is room for a column that can be done without.
    pub fn is_at_least(self, columns: usize) -> bool {
        self.0.is_none_or(|width| width >= columns)
    }
}

/// Writes a line for each node: `figures`, which are as wide as `header`, then the name and any `note`.
pub fn write<T: Outline>(
    out: &mut dyn Write,
    root: &T,
    width: Width,
    header: &str,
    figures: impl Fn(&T) -> String,
    note: impl Fn(&T) -> String,
) -> io::Result<()> {
    writeln!(out, "{DIM}{header}  name{DIM:#}")?;
    let mut trunk = Vec::new();
    walk(root, &mut |Row { node, name, depth, last }| {
        trunk.truncate(depth.saturating_sub(1));
        let mut guide = trunk.concat();
        if depth > 0 {
            guide += if last { "└─ " } else { "├─ " };
            trunk.push(if last { "   " } else { "│  " });
        }
        let (name, note) = (escape::line(name.short), note(node));
        let used = header.len() + 2 + 3 * depth + note.chars().count();
        let room = width.0.map_or(usize::MAX, |all| all.saturating_sub(used).max(MIN_NAME_COLUMNS));
        writeln!(out, "{}  {DIM}{guide}{DIM:#}{}{note}", figures(node), escape::fit(&name, room))
    })
}
