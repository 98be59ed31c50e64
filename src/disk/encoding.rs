//! Compresses a file for a host to serve.

use std::io::{Read, Write};

/// The window of brotli, as a power of 2. It is the largest that browsers take.
const WINDOW_BITS: u32 = 24;

/// A value of the `Content-Encoding` header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Brotli,
    Gzip,
}

impl Encoding {
    pub const ALL: [Encoding; 2] = [Encoding::Brotli, Encoding::Gzip];

    /// What reports call it.
    pub fn name(self) -> &'static str {
        match self {
            Encoding::Brotli => "brotli",
            Encoding::Gzip => "gzip",
        }
    }

    pub fn suffix(self) -> &'static str {
        match self {
            Encoding::Brotli => ".br",
            Encoding::Gzip => ".gz",
        }
    }

    /// As a build would compress a file once for all visitors.
    pub fn encode_best(self, bytes: &[u8]) -> Vec<u8> {
        self.encode(bytes, None)
    }

    /// The same, with the comment by which Unity's loader knows that it must unpack a file itself.
    pub(super) fn encode_for_unity(self, bytes: &[u8]) -> Vec<u8> {
        self.encode(bytes, Some(&format!("UnityWeb Compressed Content ({})", self.name())))
    }

    fn encode(self, bytes: &[u8], comment: Option<&str>) -> Vec<u8> {
        match self {
            Encoding::Brotli => brotli(bytes, comment),
            Encoding::Gzip => gzip(bytes, comment),
        }
        .expect("writing to memory cannot fail")
    }
}

fn gzip(bytes: &[u8], comment: Option<&str>) -> std::io::Result<Vec<u8>> {
    let header = comment.into_iter().fold(flate2::GzBuilder::new(), flate2::GzBuilder::comment);
    let mut encoded = Vec::new();
    header.read(bytes, flate2::Compression::best()).read_to_end(&mut encoded)?;
    Ok(encoded)
}

fn brotli(bytes: &[u8], comment: Option<&str>) -> std::io::Result<Vec<u8>> {
    // The best quality takes some seconds for each megabyte.
    let quality = if bytes.len() <= 8 << 20 { 11 } else { 9 };
    let mut writer = brotli::CompressorWriter::new(Vec::new(), 1 << 16, quality, WINDOW_BITS);
    if let Some(comment) = comment {
        // A flush ends the stream's header on a whole byte, so another can take its place: the
        // size of the window, and a block of metadata whose length takes one byte (RFC 7932, 9.2).
        writer.flush()?;
        let window = (WINDOW_BITS - 17) << 1 | 1;
        let block = 3 << 1 | 1 << 4 | (comment.len() as u32 - 1) << 6;
        *writer.get_mut() =
            [&(window | block << 4).to_le_bytes()[..3], comment.as_bytes()].concat();
    }
    writer.write_all(bytes)?;
    Ok(writer.into_inner())
}
