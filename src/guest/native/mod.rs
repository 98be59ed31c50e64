//! Native programs and libraries: ELF, Mach-O and PE.
//!
//! Each format's reader makes an [`Image`] of the headers and, when asked, a table of [`Symbols`].
//! Only those parts are fetched, so code and debug information cost nothing. Names leave the
//! sandbox as the linker wrote them, and the host demangles and groups them.

mod coff;
mod copy;
mod describe;
mod elf;
pub mod fat;
mod go;
mod hidden;
mod image;
mod imports;
mod macho;
mod packed_relocations;
mod pe;
mod read;
mod symbols;
#[cfg(test)]
mod tests;
mod window;

pub use image::{Image, Kind};
pub use symbols::Symbols;
pub use window::Window;

use crate::format::{About, Claim, Confidence, Format, Options, Role, Want};
use crate::input::Input;
use crate::model::{Model, Result};

pub const FORMATS: &[&dyn Format] = &[&fat::Fat, &Native];

/// Files with the first few of these endings are often something else, such as a linker script or
/// an archive that an APK passes off as a library.
const PATTERNS: &[&str] = &["*.so", "*.dylib", "*.jnilib", "*.node", "*.pyd", "*.dll", "*.exe"];
const LOOSE_PATTERNS: usize = 5;

struct Native;

impl Format for Native {
    fn about(&self) -> About {
        About {
            name: "native",
            description: "Native programs and libraries: ELF, Mach-O and PE",
            role: Role::Decoder,
            patterns: PATTERNS,
        }
    }

    fn traits(&self) -> &'static [&'static str] {
        &["linker-symbols", "references"]
    }

    /// The claim is the weakest, because an assembly, a single-file application and a jar with a
    /// launcher are native files too, and their decoders have more to say.
    fn probe(&self, input: &dyn Input) -> Claim {
        if let Some(kind) = Kind::of(Window::whole(input)) {
            return Confidence::Possible.called(kind.label());
        }
        let name = input.name().to_ascii_lowercase();
        match PATTERNS[..LOOSE_PATTERNS].iter().any(|pattern| name.ends_with(&pattern[1..])) {
            true => Confidence::Namesake.into(),
            false => Confidence::No.into(),
        }
    }

    /// An object file of Windows has no magic number, and the header of a PE file may come late.
    fn probe_head(&self, head: &dyn Input) -> Confidence {
        match Kind::of(Window::whole(head)) {
            Some(Kind::Coff) => Confidence::Possible,
            Some(_) => Confidence::Certain,
            None if head.starts_with(b"MZ") => Confidence::Possible,
            None => Confidence::No,
        }
    }

    /// The option `symbols` names a companion that may be an unstripped copy, or a folder of them.
    fn decode(&self, input: &dyn Input, want: Want, options: &Options) -> Result<Model> {
        let (file, mut model) = (Window::whole(input), Model::default());
        let image = Image::read(file)?;
        if options.get("sections-only").is_some() {
            describe::sections(&image, &mut model);
            return Ok(model);
        }
        let symbols = match copy::symbols(file, &image, options, &mut model) {
            Some(symbols) => symbols,
            None => Symbols::read(file, &image)?,
        };
        describe::all(&image, &symbols, want, options, &mut model);
        let mut unread = hidden::code(&input.name(), &image, &symbols).map(String::from);
        if options.get("references") == Some("uses") {
            let imports = image.tables.imports(file, &image)?;
            if imports.is_empty() && !image.segments.is_empty() {
                unread.get_or_insert("is linked statically, and so has no imports".into());
            }
            imports::add(&imports, want, options, &mut model);
        }
        unread.into_iter().for_each(|reason| model.fact("hints:unread", reason));
        Ok(model)
    }
}
