//! The `.data` file of a Unity WebGL build: a directory, and then the entries as they are.

use crate::format::{About, Claim, Confidence, Entry, Format, PAGE_ENTRIES, Page, Role};
use crate::input::Input;
use crate::model::{Error, Result};
use crate::reader::Reader;
use crate::unity;

/// The file starts with one of these, a version, and a zero. Tuanjie is Unity's edition for China.
const MAGICS: [&[u8]; 2] = [b"UnityWebData", b"TuanjieWebData"];
const VERSION: &[u8] = b"1.0";
const MAX_SIGNATURE_BYTES: usize = 32;

pub struct WebData;

impl Format for WebData {
    fn about(&self) -> About {
        About {
            name: "unity-data",
            description: "The data files of Unity WebGL builds",
            role: Role::Archive,
            patterns: &["*.data", "*.unityweb"],
        }
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        let name = input.name().to_ascii_lowercase();
        match &input.read(0, MAX_SIGNATURE_BYTES)[..] {
            head if signature(head).is_some() => Confidence::Certain,
            // Unity gives the same names to gzip files and Wasm modules. Those are not claimed, so
            // that their own readers get them.
            [0x1f, 0x8b, ..] | [0, b'a', b's', b'm', ..] => Confidence::No,
            _ if name.ends_with(".data") || name.ends_with(".unityweb") => Confidence::Namesake,
            _ => Confidence::No,
        }
        .into()
    }

    /// The cursor is the offset of the next entry in the directory.
    fn entries(&self, input: &dyn Input, cursor: u64) -> Result<Page> {
        let read = |offset, length| input.read_exact(offset, length, "the directory");
        let head = input.read(0, MAX_SIGNATURE_BYTES);
        let (magic, version) =
            signature(&head).ok_or_else(|| Error::at(0, "it has no signature"))?;
        if version != VERSION {
            let message =
                format!("its version is {}, and only 1.0 is read", version.escape_ascii());
            return Err(Error::at(magic.len() as u64, message));
        }
        let start = (magic.len() + version.len() + 1) as u64;
        let end = u64::from(Reader::new(&read(start, 4)?, 0).u32()?);
        let mut page = Page { entries: Vec::new(), problems: Vec::new(), next: None };
        let mut at = cursor.max(start + 4);
        while at < end && page.entries.len() < PAGE_ENTRIES {
            let head = read(at, 12)?;
            let mut head = Reader::new(&head, at);
            let [offset, size, length] = [head.u32()?, head.u32()?, head.u32()?].map(u64::from);
            if at + 12 + length > end {
                return Err(Error::at(at, "an entry runs past the end of the directory"));
            }
            let path = String::from_utf8_lossy(&read(at + 12, length)?).into_owned();
            page.entries.push(Entry { path, offset, stored: size, size: Some(size), packing: 0 });
            at += 12 + length;
        }
        page.next = (at < end).then_some(at);
        Ok(page)
    }
}

/// The magic text and the version.
fn signature(head: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = &head[..memchr::memchr(0, head)?];
    let split = |magic| Some((magic, text.strip_prefix(magic)?));
    MAGICS.into_iter().find_map(split).filter(|(_, version)| matches!(version, [b'0'..=b'9', ..]))
}

/// Reads the version of Unity from the header of the asset bundle that a data file holds beside the
/// metadata.
pub fn unity_version(metadata: &dyn Input, path: &str) -> Option<String> {
    let archive = path.strip_suffix("Il2CppData/Metadata/global-metadata.dat")?;
    let bundle = |name| metadata.companion(&format!("{archive}{name}"));
    unity::written_in(&*["data.unity3d", "data.tj3d"].into_iter().find_map(bundle)?)
}
