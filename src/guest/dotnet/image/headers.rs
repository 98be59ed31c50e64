//! The CLI header, which leads to everything managed in a file, and the debug directory.

use super::sections::{FileMap, Sections};
use super::webcil::{self, Webcil};
use crate::dotnet::version::known_version;
use crate::input::Input;
use crate::model::{Error, Result};
use crate::pe::{DataDirectory, Pe};
use crate::reader::Reader;
use object::LittleEndian as LE;
use object::pe::{self, CorFlags, DebugType, ImageCor20Header, ImageDebugDirectory};
use std::mem::offset_of;
use std::ops::Range;

/// This bounds what a damaged debug directory can cost. Compilers write five entries or fewer.
const MAX_DEBUG_ENTRIES: usize = 64;
const EMBEDDED_PDB: DebugType = DebugType(17);
const PDB_CHECKSUM: DebugType = DebugType(19);

pub struct DebugEntry {
    /// Where the entry itself is in the file.
    pub offset: u64,
    kind: DebugType,
    pub data: DataDirectory,
}

impl DebugEntry {
    pub fn names_pdb(&self) -> bool {
        self.kind == pe::IMAGE_DEBUG_TYPE_CODEVIEW
    }

    pub fn is_pdb_checksum(&self) -> bool {
        self.kind == PDB_CHECKSUM
    }

    pub fn is_embedded_pdb(&self) -> bool {
        self.kind == EMBEDDED_PDB
    }
}

/// The headers of an assembly. Opening one reads nothing else.
pub struct Image {
    /// The PE headers. A Webcil file has none.
    pub pe: Option<Pe>,
    /// The bytes before the sections.
    pub headers: Range<u64>,
    pub sections: Sections,
    pub debug: DataDirectory,
    pub cli_header: Range<u64>,
    pub metadata: Range<u64>,
    flags: CorFlags,
    /// The token of the method that a program starts with.
    pub entry_point: Option<u32>,
    pub resources: DataDirectory,
    pub strong_name: DataDirectory,
    /// The header of the precompiled code, if there is any.
    pub native: DataDirectory,
    /// The precompiled code of a Webcil file, which is in the Wasm module around it.
    pub wasm_code: Option<Range<u64>>,
}

impl Image {
    pub fn open(input: &dyn Input) -> Result<Self> {
        let (map, pe, wasm_code) = match webcil::find(input) {
            Some(Webcil { start, code }) => {
                let map = webcil::file_map(input, start);
                (map.map_err(|error| error.within("the Webcil header"))?, None, code)
            }
            None => {
                let pe = Pe::read(input)?;
                (pe.file_map(input)?, Some(pe), None)
            }
        };
        let (cli_header, cli) = cli_header(input, &map)?;
        // Only the major number counts, as for the runtime.
        let version = [cli.major_runtime_version.get(LE), 0];
        known_version(cli_header.start + 4, "the version of the CLI header", version, [2, 5])?;
        let FileMap { headers, sections, debug, .. } = map;
        let metadata = sections.locate((&cli.meta_data).into()).ok_or_else(|| {
            let field = offset_of!(ImageCor20Header, meta_data) as u64;
            Error::at(cli_header.start + field, "the metadata is not inside a section")
        })?;
        Ok(Image {
            pe,
            headers,
            sections,
            debug,
            cli_header,
            metadata,
            flags: cli.flags.get(LE),
            entry_point: Some(cli.entry_point_token_or_rva.get(LE))
                .filter(|_| cli.flags.get(LE).0 & pe::COMIMAGE_FLAGS_NATIVE_ENTRYPOINT.0 == 0),
            resources: (&cli.resources).into(),
            strong_name: (&cli.strong_name_signature).into(),
            native: (&cli.managed_native_header).into(),
            wasm_code,
        })
    }

    pub fn debug_entries(&self, input: &dyn Input) -> Vec<DebugEntry> {
        let table = self.sections.locate(self.debug).unwrap_or_default();
        let most = MAX_DEBUG_ENTRIES * size_of::<ImageDebugDirectory>();
        let bytes = input.read(table.start, ((table.end - table.start) as usize).min(most));
        let mut entries = Reader::new(&bytes, table.start);
        let entry = |offset, entry: &ImageDebugDirectory| DebugEntry {
            offset,
            kind: entry.typ.get(LE),
            data: DataDirectory {
                rva: entry.address_of_raw_data.get(LE),
                size: entry.size_of_data.get(LE),
            },
        };
        std::iter::from_fn(|| Some(entry(entries.offset(), entries.pod().ok()?))).collect()
    }

    /// Whether the file runs on any processor, although its PE header names x86.
    pub fn is_any_cpu(&self) -> bool {
        let needs_32_bits = self.has(pe::COMIMAGE_FLAGS_32BITREQUIRED)
            && !self.has(pe::COMIMAGE_FLAGS_32BITPREFERRED);
        self.has(pe::COMIMAGE_FLAGS_ILONLY) && !needs_32_bits
    }

    pub fn is_strong_named(&self) -> bool {
        self.has(pe::COMIMAGE_FLAGS_STRONGNAMESIGNED)
    }

    fn has(&self, flag: CorFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }
}

/// The CLI header, and its bytes in the file.
fn cli_header(input: &dyn Input, map: &FileMap) -> Result<(Range<u64>, ImageCor20Header)> {
    let size = size_of::<ImageCor20Header>();
    let stored = map
        .sections
        .locate(DataDirectory { rva: map.cli_rva, size: size as u32 })
        .ok_or_else(|| Error::at(map.cli_rva_offset, "the CLI header is in no section"))?;
    let header = *Reader::new(&input.read(stored.start, size), stored.start).pod()?;
    Ok((stored, header))
}

/// The code of a composite Webcil image, which holds the precompiled methods of other assemblies
/// and is no assembly itself.
pub fn composite_code(input: &dyn Input) -> Option<Range<u64>> {
    let Webcil { start, code } = webcil::find(input)?;
    let (code, map) = (code?, webcil::file_map(input, start).ok()?);
    let has_metadata = map.cli_rva != 0
        && DataDirectory::from(&cli_header(input, &map).ok()?.1.meta_data).is_present();
    (!has_metadata).then_some(code)
}
