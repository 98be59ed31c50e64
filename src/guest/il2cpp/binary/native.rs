//! Loads an ELF, Mach-O or PE library at the address that it was linked for.

use super::address_space::{AddressSpace, Loaded, Region};
use crate::input::Input;
use crate::model::{Error, Result};
use crate::native::{Image, Symbols, Window, fat};
use std::ops::Range;

/// A pointer gives only the start of a function, so its size is the distance to whatever is known to start next.
pub struct NativeCode {
    /// The address of each section of code, and where it lies in the file. They are sorted by address.
    sections: Vec<(u64, Range<u64>)>,
    /// The addresses at which functions are known to start, sorted.
    starts: Vec<u64>,
    /// This mask clears the low bit, which marks a pointer to Thumb code on 32-bit Arm.
    mask: u64,
}

impl NativeCode {
    fn read(file: Window, image: &Image) -> Result<Self> {
        let stored = image.code().filter(|section| section.bytes() > 0);
        let mut sections: Vec<_> = stored.map(|one| (one.address, one.stored.clone())).collect();
        sections.sort_by_key(|section| section.0);
        let (mut starts, mask) = (image.tables.function_starts(file, image)?, image.code_mask());
        let functions = Symbols::read(file, image)?.list.into_iter().filter(|one| one.is_function);
        starts.extend(
            functions.map(|one| image.sections[one.section].address.wrapping_add(one.offset)),
        );
        starts.iter_mut().for_each(|start| *start &= mask);
        starts.sort_unstable();
        Ok(NativeCode { sections, starts, mask })
    }

    /// The bytes of the file from an address to the end of its section of code.
    pub fn rest(&self, address: u64) -> Option<Range<u64>> {
        let before = &self.sections[..self.sections.partition_point(|one| one.0 <= address)];
        let (start, stored) = before.last()?;
        Some(stored.start.checked_add(address - start)?..stored.end).filter(|rest| !rest.is_empty())
    }

    pub fn function_at(&self, pointer: u64) -> Option<u64> {
        self.rest(pointer & self.mask).map(|_| pointer & self.mask)
    }

    /// Estimates the size of the function at `address`. `next` is the next higher address that one
    /// of IL2CPP's tables points at.
    pub fn size(&self, address: u64, next: Option<u64>) -> u64 {
        let known = self.starts.get(self.starts.partition_point(|&start| start <= address));
        let most = self.rest(address).map_or(0, |rest| rest.end - rest.start);
        known.copied().into_iter().chain(next).map(|end| end - address).fold(most, u64::min)
    }

    /// The parts of the file that hold code and are in none of the `taken` ranges.
    pub fn without(&self, taken: impl Iterator<Item = Range<u64>>) -> Vec<Range<u64>> {
        let mut taken: Vec<_> = taken.map(|range| (range.start, range.end)).collect();
        taken.sort_unstable();
        let mut gaps = Vec::new();
        for (_, Range { start, end }) in self.sections.iter().cloned() {
            let inside = &taken[taken.partition_point(|one| one.0 < start)..];
            let mut from = start;
            for &(start, end) in inside.iter().take_while(|one| one.0 < end).chain([&(end, end)]) {
                gaps.extend(Some(from..start).filter(|gap| !gap.is_empty()));
                from = from.max(end);
            }
        }
        gaps
    }
}

pub fn load(input: &dyn Input) -> Result<(Loaded, NativeCode)> {
    // Of a fat file, the slice for arm64 is preferred, because today's devices load it.
    let mut slices = fat::slices(input)?;
    let (_, file) = slices.remove(slices.iter().position(|one| one.0 == "arm64").unwrap_or(0));
    let image = Image::read(file)?;
    if image.is_encrypted {
        return Err(Error::new("the App Store has encrypted it; use the build from Xcode"));
    }
    let others = slices
        .iter()
        .map(|(name, slice)| (format!("slice for {name}"), slice.start..slice.start + slice.size));
    let data = image.sections.iter().filter(|one| !one.is_code && one.bytes() > 0);
    let sections: Vec<_> =
        data.map(|one| (one.name.clone(), one.stored.clone())).chain(others).collect();
    let code_bytes = image.code().map(|section| section.bytes()).sum();
    let fits = |ranges: &mut dyn Iterator<Item = &Range<u64>>, more: u64| {
        ranges.map(|range| range.end - range.start).sum::<u64>() + more <= input.size()
    };
    if !fits(&mut sections.iter().map(|one| &one.1), code_bytes)
        || !fits(&mut image.segments.iter().map(|one| &one.1), 0)
    {
        return Err(file.error(0, "it is damaged: its sections overlap"));
    }

    let (code, bytes) = (NativeCode::read(file, &image)?, input.read_all()?);
    let pointers = image.tables.pointers(file, &image)?;
    let regions = image.segments.iter().filter(|one| !one.1.is_empty()).map(|(address, stored)| {
        let (offset, size) = (stored.start as usize, (stored.end - stored.start) as usize);
        Region { address: *address, offset, size }
    });
    let mut memory = AddressSpace::new(bytes, regions.collect(), image.word);
    pointers.into_iter().for_each(|(address, value)| memory.set_pointer(address, value));
    let (format, size) = (image.kind.label(), input.size());
    Ok((Loaded { format, size, memory, code_bytes, sections }, code))
}
