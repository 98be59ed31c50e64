//! Single-file applications: a native host, the files after it, and then their manifest.

use super::version::known_version;
use crate::containers::inflate;
use crate::format::{
    About, Claim, Confidence, Entry, Format, Options, PAGE_ENTRIES, Page, Rendering, Role,
};
use crate::input::{Input, Output, Stream};
use crate::model::{Error, Model, Result};
use crate::reader::Reader;

/// Every host program has this signature in its data, right after the offset of the manifest.
const MARK: &[u8] = b"\x8b\x12\x02\xb9\x6a\x61\x20\x38\x72\x7b\x93\x02\x14\xd7\xa0\x32\
                      \x13\xf5\xb9\xe6\xef\xae\x33\x18\xee\x3b\x2d\xce\x24\xb3\x6a\xae";
/// The magic numbers of a host program in PE, ELF and Mach-O.
const HOSTS: [&[u8]; 3] = [b"MZ", b"\x7fELF", b"\xcf\xfa\xed\xfe"];
/// The search for the signature ends here. A host that contains the whole runtime has about 12 MB.
const MAX_HOST: u64 = 32 << 20;
/// How much is fetched at once, of the host or of the manifest.
const WINDOW: usize = 1 << 20;
const DEFLATED: u64 = 1;

pub struct Bundle;

impl Format for Bundle {
    fn about(&self) -> About {
        About {
            name: "dotnet-bundle",
            description: ".NET single-file applications",
            role: Role::Archive,
            patterns: &["*.exe"],
        }
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        find_manifest(input).map_or(Confidence::No, |_| Confidence::Certain).into()
    }

    /// The high half of the cursor is the number of files listed so far. The low half is the
    /// position in the manifest's list of files.
    fn entries(&self, input: &dyn Input, cursor: u64) -> Result<Page> {
        let (pointer, start) =
            find_manifest(input).ok_or_else(|| Error::at(0, "it is not a bundle"))?;
        if start >= input.size() {
            return Err(Error::at(
                pointer,
                "the file is cut off before the manifest of the bundle",
            ));
        }
        page(input, start, cursor).map_err(|error| error.within("the manifest of the bundle"))
    }

    /// The view `rest` names the bytes that are in no entry.
    fn render(&self, _: &dyn Input, view: &str, _: &Options) -> Result<Option<Rendering>> {
        let text = "(native host and manifest)".into();
        Ok((view == "rest").then_some(Rendering { text, problems: Vec::new() }))
    }

    fn edit(
        &self,
        _: &str,
        inputs: &[&dyn Input],
        _: &Options,
        _: &mut dyn Output,
    ) -> Result<Model> {
        let name = inputs.first().map(|input| input.name()).unwrap_or_default();
        Err(Error::new(format!(
            "a bundle cannot be rewritten; an assembly in it can be patched into a file of its own, if it is named as {name}!/NAME.dll"
        )))
    }

    fn unpack(&self, input: &dyn Input, entry: &Entry, output: &mut dyn Output) -> Result<()> {
        inflate(Stream::new(input, entry.offset..entry.offset.saturating_add(entry.stored)), output)
    }
}

/// Returns the position of the pointer to the manifest, and its value. A host with nothing bundled
/// has a null pointer, and is no bundle.
fn find_manifest(input: &dyn Input) -> Option<(u64, u64)> {
    let magic = input.read(0, 4);
    HOSTS.iter().find(|host| magic.starts_with(host))?;
    let mark = (0..input.size().min(MAX_HOST)).step_by(WINDOW).find_map(|start| {
        Some(start + memchr::memmem::find(&input.read(start, WINDOW + MARK.len()), MARK)? as u64)
    })?;
    let pointer = mark.checked_sub(8)?;
    let start = u64::from_le_bytes(*input.read(pointer, 8).first_chunk()?);
    // A program that reads bundles contains the signature too, so the bytes before it must be a
    // plausible offset.
    (mark..1 << 40).contains(&start).then_some((pointer, start))
}

fn page(input: &dyn Input, start: u64, cursor: u64) -> Result<Page> {
    let bytes = input.read(start, 1024);
    let mut header = Reader::new(&bytes, start);
    let (major, minor, count) = (header.u32()?, header.u32()?, header.u32()?);
    known_version(start, "its version", [major, minor], [6, 0])?;
    if major == 0 {
        return Err(Error::at(start, "no bundle has the version 0"));
    }
    string(&mut header)?;
    header.skip(if major >= 2 { 40 } else { 0 })?;
    let (mut listed, at) = ((cursor >> 32) as u32, header.offset() + u64::from(cursor as u32));
    let bytes = input.read(at, WINDOW);
    let mut files = Reader::new(&bytes, at);
    let mut entries = Vec::new();
    while listed < count && entries.len() < PAGE_ENTRIES && files.offset() - at < WINDOW as u64 / 2
    {
        let (offset, size) = (files.u64()?, files.u64()?);
        let (packed, _kind) = (if major >= 6 { files.u64()? } else { 0 }, files.u8()?);
        let (stored, packing) = if packed == 0 { (size, 0) } else { (packed, DEFLATED) };
        entries.push(Entry {
            path: string(&mut files)?,
            offset,
            stored,
            size: Some(size),
            packing,
        });
        listed += 1;
    }
    let next =
        (listed < count).then(|| u64::from(listed) << 32 | (files.offset() - header.offset()));
    Ok(Page { entries, problems: Vec::new(), next })
}

fn string(reader: &mut Reader) -> Result<String> {
    let length = reader.leb128()?;
    Ok(String::from_utf8_lossy(reader.bytes(length as usize)?).into_owned())
}
