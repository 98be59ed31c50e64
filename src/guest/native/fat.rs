//! Fat Mach-O files, which Apple calls universal: an archive with a slice for each processor.

use super::image::Kind;
use super::macho::processor;
use super::window::Window;
use crate::containers::ar;
use crate::format::{About, Claim, Confidence, Entry, Format, Page, Role};
use crate::input::Input;
use crate::model::{Error, Result};
use object::BigEndian;
use object::macho::{FatArch32, FatArch64, FatHeader};
use object::read::macho::FatArch;

/// A class file has the same magic number, and then a version of at least this in place of the count.
const TOO_MANY: u8 = 45;

pub struct Fat;

impl Format for Fat {
    fn about(&self) -> About {
        About {
            name: "mach-o-fat",
            description: "Mach-O files for several processors",
            role: Role::Archive,
            patterns: super::PATTERNS,
        }
    }

    fn traits(&self) -> &'static [&'static str] {
        &["slices"]
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        if is_fat(input) { Confidence::Certain } else { Confidence::No }.into()
    }

    fn entries(&self, input: &dyn Input, _cursor: u64) -> Result<Page> {
        let mut page = Page { entries: Vec::new(), problems: Vec::new(), next: None };
        for (path, slice) in slices(input)? {
            if Kind::of(slice) != Some(Kind::MachO) && slice.peek(0, 8) != ar::MAGIC {
                let message = format!("the slice for {path} is not a Mach-O file");
                page.problems.push(Error::at(slice.start, message).into());
            }
            let (offset, stored) = (slice.start, slice.size);
            page.entries.push(Entry { path, offset, stored, size: Some(stored), packing: 0 });
        }
        Ok(page)
    }
}

pub fn is_fat(input: &dyn Input) -> bool {
    matches!(input.read(0, 8)[..], [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..TOO_MANY])
}

/// Each slice with its processor. Any other file is one slice without a name.
pub fn slices(input: &dyn Input) -> Result<Vec<(String, Window<'_>)>> {
    let file = Window::whole(input);
    if !is_fat(input) {
        return Ok(vec![(String::new(), file)]);
    }
    let header: FatHeader = file.header(0, "the fat header")?;
    let is_wide = header.magic.get(BigEndian) == FatArch64::MAGIC;
    let read = if is_wide { slice::<FatArch64> } else { slice::<FatArch32> };
    (0..header.nfat_arch.get(BigEndian) as usize).map(|index| read(file, index)).collect()
}

fn slice<Arch: FatArch>(file: Window, index: usize) -> Result<(String, Window)> {
    let at = size_of::<FatHeader>() + index * size_of::<Arch>();
    let arch: Arch = file.header(at as u64, "the list of slices")?;
    let (name, (offset, size)) = (processor(arch.cputype(), arch.cpusubtype()), arch.file_range());
    let start = file.locate(offset, size, &format!("the slice for {name}"))?.start;
    Ok((name, Window { start, size, ..file }))
}
