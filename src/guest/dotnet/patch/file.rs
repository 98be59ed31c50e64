//! Puts a body, and metadata that has grown, at the end of the last section of a PE file.
//!
//! A new section would need room for its header, which compilers do not leave. The old body stays, since other methods
//! may share it.

use crate::dotnet::assembly::Assembly;
use crate::dotnet::image::ready_to_run::{MAJOR_VERSION, ReadyToRun};
use crate::dotnet::image::{DebugEntry, Image, Section};
use crate::model::{Error, Model, Result};
use crate::pe::Pe;
use object::pe::{
    IMAGE_DIRECTORY_ENTRY_SECURITY, IMAGE_SCN_MEM_DISCARDABLE, IMAGE_SCN_MEM_READ,
    ImageCor20Header, ImageDebugDirectory, ImageOptionalHeader32, ImageSectionHeader, SectionFlags,
};
use object::{LittleEndian as LE, Pod};
use std::mem::offset_of;
use std::ops::Range;

// The two fields that a patch changes have the same offsets in PE32 and PE32+.
const SIZE_OF_IMAGE: u64 = offset_of!(ImageOptionalHeader32, size_of_image) as u64;
const CHECKSUM: u64 = offset_of!(ImageOptionalHeader32, check_sum) as u64;

/// The largest file alignment that the PE format allows.
const MAX_ALIGNMENT: u32 = 1 << 16;
/// A loader pads the last section with zeros up to its virtual size. Those must be written out
/// before anything is appended, so their amount is limited.
const MAX_ZERO_FILL: u64 = 16 << 20;

pub struct PatchedFile<'a> {
    image: &'a Image,
    pe: &'a Pe,
    last: &'a Section,
    /// The new file, up to the place where the new body goes.
    bytes: Vec<u8>,
}

impl<'a> PatchedFile<'a> {
    /// Copies the file, and disables what would hide the edit or be invalidated by it, such as
    /// precompiled code and signatures. Each such change is a warning.
    pub fn open(assembly: &'a Assembly, model: &mut Model) -> Result<Self> {
        let Assembly { image, input, .. } = assembly;
        let (Some(pe), Some(last)) = (&image.pe, image.sections.0.last()) else {
            return Err(Error::new(
                "Webcil cannot be patched; patch the .dll that it is made from, and publish again",
            ));
        };
        let (mut bytes, certificates) = (input.read_all()?, pe.certificates());
        let stored = last.stored.end - last.stored.start;
        let is_regular = [pe.file_alignment, pe.section_alignment]
            .iter()
            .all(|alignment| alignment.is_power_of_two())
            && pe.file_alignment <= MAX_ALIGNMENT
            && (1..=stored + MAX_ZERO_FILL).contains(&last.virtual_size.into())
            && stored > 0
            && last.rva < 1 << 31
            && last.rva % 4 == 0
            && last.stored.start
                >= pe
                    .section_table
                    .end
                    .max(pe.directory_offset(IMAGE_DIRECTORY_ENTRY_SECURITY + 1))
            && image
                .sections
                .0
                .iter()
                .rev()
                .skip(1)
                .all(|section| section.stored.end <= last.stored.start);
        if !is_regular {
            return Err(Error::at(
                pe.section_table.start,
                "its sections are laid out so that the last one cannot grow",
            ));
        }
        let is_foreign =
            |&offset: &u64| bytes[offset as usize] != 0 && !certificates.contains(&offset);
        if let Some(offset) = (last.stored.end..input.size()).find(is_foreign) {
            return Err(Error::at(
                offset,
                "it has unknown data after its last section, which a patch would displace",
            ));
        }
        // Metadata that an earlier patch put at the end is written over, so that patches do not pile up copies.
        let used = last.stored.start + u64::from(last.virtual_size);
        let end = if image.metadata.end == used { image.metadata.start } else { used };
        bytes[image.metadata.start as usize..image.metadata.end as usize].fill(0);
        bytes.truncate(end.min(last.stored.end) as usize);
        bytes.resize(
            (last.stored.start + (end - last.stored.start).next_multiple_of(4)) as usize,
            0,
        );

        let mut file = PatchedFile { image, pe, last, bytes };
        let mut warn = |message: &str| model.problem(Error::new(message).warning());
        if image.native.is_present() && assembly.stripped_methods() > 0 {
            return Err(Error::new(
                "its ReadyToRun code would run in place of the edit, and cannot be turned off because the IL of its methods was stripped",
            ));
        }
        if assembly.metadata.other_tables().is_some() {
            warn(
                "its metadata has tables that the runtime ignores, such as those of a PDB, and they are removed",
            );
        }
        match ReadyToRun::read(*input, image) {
            Some(native) if native.is_enabled => {
                file.put(native.header.start + MAJOR_VERSION, &[0])?;
                warn(
                    "its ReadyToRun code would run in place of the edit, so all of it is turned off; other precompiled assemblies may still have the old body inlined",
                );
            }
            None if image.native.is_present() => {
                return Err(Error::new(
                    "it has precompiled code of an unknown kind, which would run in place of the edit",
                ));
            }
            _ => {}
        }
        if !certificates.is_empty() {
            file.put(pe.directory_offset(IMAGE_DIRECTORY_ENTRY_SECURITY), &[0, 0])?;
            warn("its Authenticode signature no longer holds, and is removed");
        }
        if image.is_strong_named() {
            warn(
                "its strong name signature no longer holds; .NET does not check it, but .NET Framework can",
            );
        }
        file.put(pe.optional_header + CHECKSUM, &[0])?;
        Ok(file)
    }

    /// The address of what is appended next.
    pub fn body_rva(&self) -> u32 {
        self.last.rva + (self.bytes.len() as u64 - self.last.stored.start) as u32
    }

    fn part(&mut self, range: Range<u64>) -> Result<&mut [u8]> {
        let part = self.bytes.get_mut(range.start as usize..range.end as usize);
        part.ok_or_else(|| Error::at(range.start, "a header is past the end of its section"))
    }

    fn header<T: Pod>(&mut self, offset: u64) -> Result<&mut T> {
        let bytes = self.part(offset..offset + size_of::<T>() as u64)?;
        Ok(object::from_bytes_mut(bytes).expect("the part has the size of the header").0)
    }

    fn put(&mut self, offset: u64, words: &[u32]) -> Result<()> {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.part(offset..offset + bytes.len() as u64).map(|part| part.copy_from_slice(&bytes))
    }

    pub fn append(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        self.bytes.extend(&[0; 3][..bytes.len().wrapping_neg() % 4]);
    }

    /// Stores new data for an entry of the debug directory: in place of the old, if it fits there.
    pub fn replace_debug_data(&mut self, entry: &DebugEntry, data: &[u8]) -> Result<()> {
        let (size, old) = (data.len() as u32, self.image.sections.locate(entry.data));
        let size_field = entry.offset + offset_of!(ImageDebugDirectory, size_of_data) as u64;
        if let Some(old) = old.filter(|_| size <= entry.data.size) {
            let place = self.part(old)?;
            place.fill(0);
            place[..data.len()].copy_from_slice(data);
            return self.put(size_field, &[size]);
        }
        self.put(size_field, &[size, self.body_rva(), self.bytes.len() as u32])?;
        self.append(data);
        Ok(())
    }

    /// Gives the entry the type that means nothing.
    pub fn disable_debug_entry(&mut self, entry: &DebugEntry) -> Result<()> {
        self.put(entry.offset + offset_of!(ImageDebugDirectory, typ) as u64, &[0])
    }

    /// Stores the metadata, and returns the whole new file.
    pub fn with(mut self, metadata: &[u8]) -> Result<Vec<u8>> {
        let (image, pe, last, size) = (self.image, self.pe, self.last, metadata.len() as u32);
        let directory = image.cli_header.start + offset_of!(ImageCor20Header, meta_data) as u64;
        let in_place = image.metadata.start..image.metadata.start + u64::from(size);
        let fits =
            in_place.end <= image.metadata.end && image.metadata.end <= self.bytes.len() as u64;
        if fits {
            self.part(in_place)?.copy_from_slice(metadata);
            self.put(directory + 4, &[size])?;
        } else {
            self.put(directory, &[self.body_rva(), size])?;
            self.append(metadata);
        }
        let header = pe.section_table.end - size_of::<ImageSectionHeader>() as u64;
        let used = self.body_rva() - last.rva;
        let raw_size = used.next_multiple_of(pe.file_alignment);
        let image_size = self.body_rva().checked_next_multiple_of(pe.section_alignment);
        self.put(
            pe.optional_header + SIZE_OF_IMAGE,
            &[image_size.ok_or_else(|| Error::new("the image would be too large"))?],
        )?;
        let header = self.header::<ImageSectionHeader>(header)?;
        header.virtual_size.set(LE, used);
        header.size_of_raw_data.set(LE, raw_size);
        // The last section usually holds relocations, which a loader may discard after using them.
        let flags = header.characteristics.get(LE).0 & !IMAGE_SCN_MEM_DISCARDABLE.0;
        header.characteristics.set(LE, SectionFlags(flags | IMAGE_SCN_MEM_READ.0));
        self.bytes.resize(last.stored.start as usize + raw_size as usize, 0);
        Ok(self.bytes)
    }
}
