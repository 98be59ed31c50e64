//! The headers of a PE32 or PE32+ file, which may be a .NET assembly or a native one.
//!
//! The layouts are those of the `object` crate. They are read one at a time, and not through its
//! `PeFile`, which needs the whole file in memory and whose errors have no offset.

use crate::input::Input;
use crate::model::{Error, Result};
use crate::reader::Reader;
use object::LittleEndian as LE;
use object::pe::{
    self, ImageDataDirectory, ImageDosHeader, ImageFileHeader, ImageNtHeaders32, ImageNtHeaders64,
    ImageOptionalHeader32, ImageOptionalHeader64, ImageSectionHeader,
};
use object::read::pe::ImageOptionalHeader;
use std::mem::offset_of;
use std::ops::Range;

pub const MAGIC: &[u8] = &pe::IMAGE_DOS_SIGNATURE.to_le_bytes();
const DIRECTORIES: usize = pe::IMAGE_NUMBEROF_DIRECTORY_ENTRIES;

/// The address and the size of something in the loaded image.
#[derive(Clone, Copy, Debug, Default)]
pub struct DataDirectory {
    pub rva: u32,
    pub size: u32,
}

impl DataDirectory {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        reader.pod::<ImageDataDirectory>().map(DataDirectory::from)
    }

    pub fn is_present(self) -> bool {
        self.rva != 0 && self.size != 0
    }
}

impl From<&ImageDataDirectory> for DataDirectory {
    fn from(entry: &ImageDataDirectory) -> Self {
        DataDirectory { rva: entry.virtual_address.get(LE), size: entry.size.get(LE) }
    }
}

pub struct Pe {
    pub coff: ImageFileHeader,
    /// The address that the file was linked for.
    pub base: u64,
    /// The size of a pointer in bytes.
    pub word: u64,
    /// The data directories, by the indexes `IMAGE_DIRECTORY_ENTRY_*`.
    pub directories: [DataDirectory; DIRECTORIES],
    /// The file offset of the optional header.
    pub optional_header: u64,
    /// The file offset of the data directories.
    directory_table: u64,
    /// The bytes of the section headers in the file.
    pub section_table: Range<u64>,
    pub section_alignment: u32,
    pub file_alignment: u32,
    pub headers_size: u32,
}

impl Pe {
    /// The file offset of the COFF header, if the file has the DOS header and the PE signature that
    /// come before it.
    pub fn find(input: &dyn Input) -> Option<u64> {
        let bytes = input.read(0, size_of::<ImageDosHeader>());
        let start = u64::from(ImageDosHeader::parse(&bytes[..]).ok()?.nt_headers_offset());
        (input.read(start, 4) == pe::IMAGE_NT_SIGNATURE.to_le_bytes())
            .then_some(start + offset_of!(ImageNtHeaders32, file_header) as u64)
    }

    pub fn read(input: &dyn Input) -> Result<Self> {
        let start = Pe::find(input).ok_or_else(|| {
            let pointer = offset_of!(ImageDosHeader, e_lfanew) as u64;
            Error::at(input.size().min(pointer), "there is no PE header")
        })?;
        let most = size_of::<ImageNtHeaders64>() + size_of::<[ImageDataDirectory; DIRECTORIES]>();
        let bytes = input.read(start, most);
        Pe::parse(Reader::new(&bytes, start)).map_err(|error| error.within("the PE header"))
    }

    fn parse(mut reader: Reader) -> Result<Self> {
        let coff = reader.pod()?;
        let mut magic = reader;
        match magic.u16()? {
            pe::IMAGE_NT_OPTIONAL_HDR32_MAGIC => Pe::with::<ImageOptionalHeader32>(coff, reader),
            pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC => Pe::with::<ImageOptionalHeader64>(coff, reader),
            _ => Err(reader.error("it is neither PE32 nor PE32+")),
        }
    }

    /// Reads the optional header `H` and the data directories after it.
    fn with<H: ImageOptionalHeader>(coff: &ImageFileHeader, mut reader: Reader) -> Result<Self> {
        let optional_header = reader.offset();
        let optional: &H = reader.pod()?;
        let directory_table = reader.offset();
        let mut directories = [DataDirectory::default(); DIRECTORIES];
        for directory in directories.iter_mut().take(optional.number_of_rva_and_sizes() as usize) {
            *directory = DataDirectory::read(&mut reader)?;
        }
        let table = optional_header + u64::from(coff.size_of_optional_header.get(LE));
        let sections = usize::from(coff.number_of_sections.get(LE));
        Ok(Pe {
            coff: *coff,
            base: optional.image_base(),
            word: if optional.base_of_data().is_some() { 4 } else { 8 },
            directories,
            optional_header,
            directory_table,
            section_table: table..table + (sections * size_of::<ImageSectionHeader>()) as u64,
            section_alignment: optional.section_alignment(),
            file_alignment: optional.file_alignment(),
            headers_size: optional.size_of_headers(),
        })
    }

    pub fn is_managed(&self) -> bool {
        self.directories[pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].rva != 0
    }

    /// The bytes of the Authenticode signature, which are none in an unsigned file.
    pub fn certificates(&self) -> Range<u64> {
        // This is the only directory that holds a file offset in place of an address.
        let DataDirectory { rva: offset, size } =
            self.directories[pe::IMAGE_DIRECTORY_ENTRY_SECURITY];
        offset.into()..u64::from(offset) + u64::from(size)
    }

    /// The file offset of a data directory.
    pub fn directory_offset(&self, index: usize) -> u64 {
        self.directory_table + (index * size_of::<ImageDataDirectory>()) as u64
    }
}
