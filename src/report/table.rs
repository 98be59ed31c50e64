//! Columns of text that line up.

use super::{BOLD, escape};
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

/// One long cell is left to stick out, so that it does not widen every row.
const MAX_PADDED_WIDTH: usize = 60;

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Right,
}

pub struct Table {
    aligns: Vec<Align>,
    /// The cells of all rows. Each ends in a tab and each row in a line feed, which no escaped cell has.
    text: String,
}

impl Table {
    pub fn new(columns: &[(&str, Align)]) -> Self {
        let mut table =
            Table { aligns: columns.iter().map(|c| c.1).collect(), text: String::new() };
        table.row(columns.iter().map(|c| c.0));
        table
    }

    /// Adds a row, escaping each cell.
    pub fn row<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) {
        for cell in cells {
            self.text.push_str(&escape::line(cell.as_ref()));
            self.text.push('\t');
        }
        self.text.push('\n');
    }

    fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        self.text.split_terminator('\n').map(|row| row.split_terminator('\t'))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut widths = vec![0; self.aligns.len()];
        for row in self.rows() {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = width_of(cell).min(MAX_PADDED_WIDTH).max(*width);
            }
        }
        let (spaces, mut line) = (" ".repeat(MAX_PADDED_WIDTH), String::new());
        for (index, row) in self.rows().enumerate() {
            line.clear();
            for ((cell, width), align) in row.zip(&widths).zip(&self.aligns) {
                let padding = &spaces[..width.saturating_sub(width_of(cell))];
                line.extend(match align {
                    Align::Left => [cell, padding, "  "],
                    Align::Right => [padding, cell, "  "],
                });
            }
            match index {
                0 => writeln!(out, "{BOLD}{}{BOLD:#}", line.trim_end())?,
                _ => writeln!(out, "{}", line.trim_end())?,
            }
        }
        Ok(())
    }
}

/// A cell is escaped, so each ASCII character in it takes one column.
fn width_of(cell: &str) -> usize {
    if cell.is_ascii() { cell.len() } else { cell.width() }
}
