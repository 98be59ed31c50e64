//! Finds the library of an Android app that comes as several APKs.

use super::limits::MAX_BINARIES;
use crate::input::Input;
use crate::model::Result;
use crate::reader::Reader;
use std::cmp::Reverse;

const LIBRARY: &str = "libil2cpp.so";
/// An app has a split for each language, and for each density of screen.
const MAX_SPLITS: usize = 256;
const PROCESSORS: [&str; 4] = ["arm64", "armeabi", "x86", "riscv"];

const STRING_POOL: u16 = 1;
const START_ELEMENT: u16 = 0x102;
const UTF8: u32 = 1 << 8;

/// A file that may be the binary.
pub struct Candidate {
    pub path: String,
    /// Whether something besides its content shows it to be of the same build.
    pub is_proven: bool,
}

pub fn is_apk(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".apk")
}

/// The libraries in an APK that is a companion.
pub fn libraries_in(input: &dyn Input, apk: &str) -> Vec<String> {
    input.companions(&[format!("{apk}!/{LIBRARY}")], MAX_BINARIES)
}

/// The libraries in the other APKs of the app, the likeliest first. `base` is the APK that has the
/// metadata, unless that is the whole input. The others lie beside it, or else `anywhere`.
pub fn libraries(input: &dyn Input, base: Option<&str>, anywhere: bool) -> Vec<Candidate> {
    let folder = |path: &str| path[..path.rfind('/').map_or(0, |at| at + 1)].to_owned();
    let mut apks = input.companions(&["*.apk".into()], MAX_SPLITS);
    apks.retain(|apk| anywhere || base.is_none_or(|base| folder(base) == folder(apk)));
    // Opening an APK may mean unpacking it, so those that are named after a processor spare the rest.
    let is_named =
        |apk: &String| PROCESSORS.iter().any(|one| apk[folder(apk).len()..].contains(one));
    let (named, others): (Vec<_>, Vec<_>) = apks.into_iter().partition(is_named);
    let own = Build::of(input, base);
    let search = |mut apks: Vec<String>| {
        apks.sort_by_cached_key(|apk| (Reverse(likeness(apk, base.unwrap_or(""))), apk.len()));
        let mut found = Vec::new();
        for apk in apks {
            let libraries = libraries_in(input, &apk);
            let build = (!libraries.is_empty()).then(|| Build::of(input, Some(&apk))).flatten();
            let is_same = own.as_ref().zip(build).map(|(own, build)| *own == build);
            if is_same != Some(false) {
                let is_proven = is_same.is_some();
                found.extend(libraries.into_iter().map(|path| Candidate { path, is_proven }));
            }
        }
        found.sort_by_key(|one| (!one.is_proven, !one.path.contains("/arm64")));
        found
    };
    Some(search(named)).filter(|found| !found.is_empty()).unwrap_or_else(|| search(others))
}

/// How many bytes two names share at their starts and at their ends.
fn likeness(a: &str, b: &str) -> usize {
    let same = |(a, b): &(u8, u8)| a == b;
    a.bytes().zip(b.bytes()).take_while(same).count()
        + a.bytes().rev().zip(b.bytes().rev()).take_while(same).count()
}

/// Android installs APKs together only if they agree on both of these.
#[derive(PartialEq)]
struct Build {
    package: String,
    version_code: u32,
}

impl Build {
    fn of(input: &dyn Input, apk: Option<&str>) -> Option<Self> {
        let start = apk.map(|apk| format!("{apk}!/")).unwrap_or_default();
        let manifest = input.companion(&format!("{start}AndroidManifest.xml"))?.read_all().ok()?;
        Build::read(&manifest).ok().flatten()
    }

    /// Reads the attributes of the root of a manifest, which is in Android's binary XML.
    fn read(manifest: &[u8]) -> Result<Option<Self>> {
        let (mut file, mut pool) = (Reader::new(manifest, 0), Reader::new(&[], 0));
        file.skip(8)?;
        let mut element = loop {
            let mut header = file;
            let (kind, _header_size, size) = (header.u16()?, header.u16()?, header.u32()?);
            let chunk = file.take(size.max(8) as usize)?;
            match kind {
                STRING_POOL => pool = chunk,
                START_ELEMENT => break chunk,
                _ => {}
            }
        };
        element.skip(16)?;
        let mut attributes = element;
        element.skip(8)?;
        let (start, size, count) = (element.u16()?, element.u16()?, element.u16()?);
        attributes.skip(start.into())?;
        let (mut package, mut version_code) = (None, None);
        for _ in 0..count {
            let mut attribute = attributes.take(size.into())?;
            let (_namespace, name, text) = (attribute.u32()?, attribute.u32()?, attribute.u32()?);
            let (_type, value) = (attribute.u32()?, attribute.u32()?);
            match &*string(pool, name)? {
                "package" => package = Some(string(pool, text)?),
                "versionCode" => version_code = Some(value),
                _ => {}
            }
        }
        Ok(package.zip(version_code).map(|(package, version_code)| Build { package, version_code }))
    }
}

/// A string of a pool. The length of one that is longer than any name of a package is misread.
fn string(pool: Reader, index: u32) -> Result<String> {
    let at = |offset: u32| {
        let mut rest = pool;
        rest.skip(offset as usize).map(|()| rest)
    };
    let (offsets, flags, start) = (at(2)?.u16()?, at(16)?.u32()?, at(20)?.u32()?);
    let offset = at(index.saturating_mul(4).saturating_add(offsets.into()))?.u32()?;
    let mut text = at(start.saturating_add(offset))?;
    if flags & UTF8 != 0 {
        let (_characters, length) = (text.u8()?, text.u8()?);
        return Ok(String::from_utf8_lossy(text.bytes(length.into())?).into_owned());
    }
    let length = text.u16()?.min(u8::MAX.into());
    let units = (0..length).map(|_| text.u16()).collect::<Result<Vec<_>>>()?;
    Ok(String::from_utf16_lossy(&units))
}
