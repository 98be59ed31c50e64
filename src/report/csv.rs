//! CSV whose cells are safe to open in a spreadsheet.

use super::escape;
use std::io::{self, Write};

pub struct Csv<W: Write> {
    writer: csv::Writer<W>,
    /// The writer is faster with a whole record than with one field at a time.
    record: csv::ByteRecord,
}

impl<W: Write> Csv<W> {
    pub fn new(out: W) -> Self {
        let writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
        Csv { writer, record: csv::ByteRecord::new() }
    }

    pub fn row<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) -> io::Result<()> {
        cells.into_iter().for_each(|cell| self.text(cell.as_ref()));
        self.end_row()
    }

    #[inline]
    pub fn text(&mut self, cell: &str) {
        self.record.push_field(escape::cell(cell).as_bytes());
    }

    pub fn count(&mut self, count: u64) {
        self.record.push_field(itoa::Buffer::new().format(count).as_bytes());
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        let written = self.writer.write_byte_record(&self.record).map_err(plain);
        self.record.clear();
        written
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Keeps the kind of an I/O error, by which a closed pipe is known.
fn plain(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}
