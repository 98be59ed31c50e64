//! Archives and compression.

pub mod ar;
mod brotli;
mod compression;
mod deflate;
mod gzip;
mod link;
mod tar;
mod zip;

pub use ar::Ar;
pub use brotli::Brotli;
pub use compression::only_entry;
pub use deflate::inflate;
pub use gzip::Gzip;
pub use tar::Tar;
pub use zip::Zip;

#[cfg(test)]
mod tests;
