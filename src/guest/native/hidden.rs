//! Native files that hold code of which their symbols say nothing.

use super::image::{Image, Kind};
use super::symbols::Symbols;

/// What such a file has, as the rest of a sentence that starts with its path.
pub fn code(name: &str, image: &Image, symbols: &Symbols) -> Option<&'static str> {
    let mut names = symbols.list.iter().map(|symbol| &symbols.strings[symbol.name.clone()]);
    let has_code = image.code().any(|section| section.bytes() > 0);
    let has_section = |start| image.sections.iter().any(|one| one.name.starts_with(start));
    match image.kind {
        Kind::Elf if name.ends_with(".blob.so") || image.section("payload").is_some() => {
            Some("wraps .NET assemblies, which no decoder takes out")
        }
        Kind::Elf if symbols.is_stripped && names.any(|name| name == b"oatdata") => {
            Some("has code that Android has prepared for a device, which no decoder reads")
        }
        _ if !has_code && has_section(".gnu.lto_") => {
            Some("has only GCC's code for link-time optimization, which no decoder reads")
        }
        Kind::Coff if names.any(|name| name.starts_with(b"?") && !name.starts_with(b"??_C")) => {
            Some("has names in Microsoft's mangling, which stay as they are")
        }
        _ => None,
    }
}
