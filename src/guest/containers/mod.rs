//! Archives and compression.

mod brotli;
mod deflate;
mod gzip;
mod tar;
mod zip;

pub use brotli::Brotli;
pub use deflate::inflate;
pub use gzip::Gzip;
pub use tar::Tar;
pub use zip::Zip;

use crate::format::{Entry, Page};
use crate::input::{Input, Output};
use std::io::{self, Read};

/// How many entries make a page.
pub const PAGE_ENTRIES: usize = 4096;

/// The single entry of a compressed file, named as the file without one of `suffixes`.
fn only_entry(input: &dyn Input, suffixes: &[(&str, &str)]) -> Page {
    let mut path = input.name();
    let lower = path.to_ascii_lowercase();
    if let Some((suffix, inner)) = suffixes.iter().find(|(suffix, _)| lower.ends_with(suffix)) {
        path.replace_range(path.len() - suffix.len().., inner);
    }
    let entry = Entry { path, offset: 0, stored: input.size(), size: None, packing: 1 };
    Page { entries: vec![entry], problems: Vec::new(), next: None }
}

fn copy(from: &mut impl Read, to: &mut dyn Output) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(()),
            length => to.write(&buffer[..length]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Format;
    use crate::input::Memory;
    use crate::testing::{survives_damage, testdata, unpack_all};

    const SAMPLES: [(&dyn Format, &str); 4] = [
        (&Zip, "jvm/shop.jar"),
        (&Tar, "containers/shop.tar"),
        (&Gzip, "containers/Cart.class.gz"),
        (&Brotli, "containers/Cart.class.br"),
    ];

    #[test]
    fn each_container_gives_back_what_its_own_tool_packed() {
        for (format, name) in SAMPLES {
            let entries = unpack_all(format, &Memory::new(name, &testdata(name))).unwrap();
            let cart = entries.iter().find(|(path, _)| path.ends_with("Cart.class")).unwrap();
            assert_eq!(cart.1, Ok(testdata("jvm/Cart.class")), "{name}");
        }
    }

    #[test]
    fn the_bytes_alone_tell_the_containers_apart() {
        for (owner, name) in SAMPLES {
            let input = Memory::new("", &testdata(name));
            let confidence = |format: &dyn Format| format.probe(&input).confidence as u8;
            let rivals =
                SAMPLES.iter().filter(|(format, _)| confidence(*format) >= confidence(owner));
            assert_eq!(rivals.count(), 1, "{name}");
        }
    }

    #[test]
    fn damage_never_panics() {
        for (format, name) in SAMPLES {
            survives_damage(format, &testdata(name), 300);
        }
    }
}
