//! Gives a patched assembly a PDB that fits it, and keeps the old one from passing for that.

use super::file::PatchedFile;
use super::lines::Moves;
use crate::dotnet::assembly::Assembly;
use crate::dotnet::metadata::pdb::Pdb;
use crate::format::Options;
use crate::model::{Error, Model, Result};
use crate::reader::Reader;
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;

/// The entry that names a PDB starts with this, a GUID and an age. The path follows.
const NAMING: &[u8] = b"RSDS";
const NAMING_BYTES: usize = 24;
/// One is for the IL, and one for precompiled code. More would only multiply the work.
const MAX_NAMINGS: usize = 4;
/// An embedded PDB starts with this and its size, and is then deflated.
const EMBEDDED: &[u8] = b"MPDB";

/// The edit of one method.
pub struct Edit<'a> {
    pub method: u32,
    pub moves: Moves,
    pub body: &'a [u8],
}

impl Edit<'_> {
    /// Debuggers and the runtime use a PDB only if it has the GUID that the assembly asks for.
    fn new_guid(&self, old: [u8; 16]) -> [u8; 16] {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let change = u128::from(hasher.hash_one((old, self.method, self.body)) >> 16 | 1);
        (u128::from_be_bytes(old) ^ change).to_be_bytes()
    }

    fn of_pdb(&self, bytes: Vec<u8>, guids: &[[u8; 16]]) -> Result<Vec<u8>> {
        let mut pdb = Pdb::parse(bytes).map_err(|error| error.within("it is no portable PDB"))?;
        if !guids.contains(&pdb.guid) {
            return Err(Error::new("it is of another build"));
        }
        self.moves.apply(&mut pdb, self.method)?;
        pdb.guid = self.new_guid(pdb.guid);
        Ok(pdb.write())
    }

    fn of_embedded(&self, mut data: Reader, guids: &[[u8; 16]]) -> Result<Vec<u8>> {
        data.skip(EMBEDDED.len())?;
        let (size, mut old) = (data.u32()?, Vec::new());
        let unpacked = DeflateDecoder::new(data.rest()).take(size.into()).read_to_end(&mut old);
        unpacked.map_err(|_| data.error("the embedded one is damaged"))?;
        let pdb = self.of_pdb(old, guids)?;
        let mut new = [EMBEDDED, &(pdb.len() as u32).to_le_bytes()].concat();
        let packed = DeflateEncoder::new(&pdb[..], Compression::default()).read_to_end(&mut new);
        packed.map(|_| new).map_err(|error| Error::new(error.to_string()))
    }

    /// Rewrites the debug directory, and gives the new form of the PDB that the option `pdb` names.
    pub fn follow(
        &self,
        assembly: &Assembly,
        options: &Options,
        file: &mut PatchedFile,
        model: &mut Model,
    ) -> Result<Option<Vec<u8>>> {
        let Assembly { image, input, .. } = assembly;
        let entries = image.debug_entries(*input);
        let (mut namings, mut embedded) = (Vec::new(), None);
        for entry in &entries {
            let Some(place) = image.sections.locate(entry.data) else { continue };
            let read = || input.read_exact(place.start, entry.data.size.into(), "debug data");
            if entry.is_pdb_checksum() {
                file.disable_debug_entry(entry)?;
            } else if entry.is_embedded_pdb() {
                embedded = Some((entry, place.start));
            } else if entry.names_pdb() && namings.len() < MAX_NAMINGS {
                namings.push((entry, read()?));
            }
        }
        namings.retain(|(_, data)| data.starts_with(NAMING) && data.len() >= NAMING_BYTES);
        let guid = |data: &[u8]| std::array::from_fn(|index| data[NAMING.len() + index]);
        let guids = Vec::from_iter(namings.iter().map(|(_, data)| guid(data)));

        let beside = options.get("pdb").and_then(|path| input.companion(path));
        let beside = beside.map(|pdb| self.of_pdb(pdb.read_all()?, &guids));
        let inside = embedded.map(|(entry, at)| {
            let data = input.read_exact(at, entry.data.size.into(), "the embedded PDB")?;
            match self.of_embedded(Reader::new(&data, at), &guids) {
                Ok(new) => file.replace_debug_data(entry, &new),
                Err(error) => file.disable_debug_entry(entry).and(Err(error)),
            }
        });
        let name = options.get("pdb-name").filter(|_| matches!(beside, Some(Ok(_))));
        for (entry, mut data) in namings {
            let new = self.new_guid(guid(&data));
            data[NAMING.len()..][..new.len()].copy_from_slice(&new);
            if let Some(name) = name {
                data = [&data[..NAMING_BYTES], name.as_bytes(), &[0]].concat();
            }
            file.replace_debug_data(entry, &data)?;
        }
        let cause = match (&beside, inside) {
            (Some(Ok(_)), _) | (_, Some(Ok(()))) => None,
            (_, Some(Err(error))) => Some(error),
            (Some(Err(error)), None) => Some(error.clone()),
            (None, None) => guids.first().map(|_| Error::new("it is not beside the assembly")),
        };
        if let Some(cause) = cause {
            let loss = "its PDB cannot follow the edit, so the new file has no line numbers";
            model.problem(Error::new(cause.within(loss).0.message).warning());
        }
        Ok(beside.and_then(Result::ok))
    }
}
