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
    /// Each with the width of its widest cell so far.
    columns: Vec<(Align, usize)>,
    /// The cells that wait to be written, with nothing between them.
    text: String,
    /// The length and the width of each of those cells, and whether it ends its row.
    cells: Vec<(usize, u8, bool)>,
    has_begun: bool,
}

impl Table {
    pub fn new(titles: &[(&str, Align)]) -> Self {
        let columns = titles.iter().map(|it| (it.1, 0)).collect();
        let mut table = Table { columns, text: String::new(), cells: Vec::new(), has_begun: false };
        table.row(titles.iter().map(|it| it.0));
        table
    }

    /// Adds a row, escaping each cell.
    pub fn row<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) {
        for (cell, (_, widest)) in cells.into_iter().zip(&mut self.columns) {
            let cell = escape::line(cell.as_ref());
            let width = width_of(&cell).min(MAX_PADDED_WIDTH);
            *widest = width.max(*widest);
            self.text.push_str(&cell);
            self.cells.push((cell.len(), width as u8, false));
        }
        if let Some((.., ends_row)) = self.cells.last_mut() {
            *ends_row = true;
        }
    }

    pub fn waiting_bytes(&self) -> usize {
        self.text.len()
    }

    /// Writes the rows so far, and forgets them. A later row may widen a column.
    pub fn flush(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.write(out)?;
        self.text.clear();
        self.cells.clear();
        self.has_begun = true;
        Ok(())
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (spaces, mut line) = (" ".repeat(MAX_PADDED_WIDTH), String::new());
        let mut rest = &*self.text;
        for (index, row) in self.cells.split_inclusive(|cell| cell.2).enumerate() {
            line.clear();
            for (&(length, width, _), (align, widest)) in row.iter().zip(&self.columns) {
                let (cell, padding);
                ((cell, rest), padding) =
                    (rest.split_at(length), &spaces[usize::from(width)..*widest]);
                line.extend(match align {
                    Align::Left => [cell, padding, "  "],
                    Align::Right => [padding, cell, "  "],
                });
            }
            line.truncate(line.trim_ascii_end().len());
            if index == 0 && !self.has_begun {
                line = format!("{BOLD}{line}{BOLD:#}");
            }
            line.push('\n');
            out.write_all(line.as_bytes())?;
        }
        Ok(())
    }
}

/// A cell is escaped, so each ASCII character in it takes one column.
fn width_of(cell: &str) -> usize {
    if cell.is_ascii() { cell.len() } else { cell.width() }
}
