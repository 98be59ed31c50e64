//! Archives for tests, written by other people's code.

use std::io::{Cursor, Write};
use zip::CompressionMethod;

pub type Entries<'a> = &'a [(&'a str, &'a [u8])];

fn zip_with(method: CompressionMethod, entries: Entries) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default().compression_method(method))
            .unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn zip(entries: Entries) -> Vec<u8> {
    zip_with(CompressionMethod::Deflated, entries)
}

pub fn stored_zip(entries: Entries) -> Vec<u8> {
    zip_with(CompressionMethod::Stored, entries)
}

pub fn tar(entries: Entries) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, *content).unwrap();
    }
    tar.into_inner().unwrap()
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(content).unwrap();
    gzip.finish().unwrap()
}
