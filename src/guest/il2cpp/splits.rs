//! Finds the library of an Android app that comes as several APKs.

use super::limits::MAX_BINARIES;
use crate::android;
use crate::input::Input;
use std::cmp::Reverse;

const LIBRARY: &str = "libil2cpp.so";
/// An app has a split for each language, and for each density of screen.
const MAX_SPLITS: usize = 256;
const PROCESSORS: [&str; 4] = ["arm64", "armeabi", "x86", "riscv"];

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
    let own = build_of(input, base);
    let search = |mut apks: Vec<String>| {
        apks.sort_by_cached_key(|apk| (Reverse(likeness(apk, base.unwrap_or(""))), apk.len()));
        let mut found = Vec::new();
        for apk in apks {
            let libraries = libraries_in(input, &apk);
            let build = (!libraries.is_empty()).then(|| build_of(input, Some(&apk))).flatten();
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

/// Android installs APKs together only if they agree on their package and their version code.
fn build_of(input: &dyn Input, apk: Option<&str>) -> Option<[String; 2]> {
    let start = apk.map(|apk| format!("{apk}!/")).unwrap_or_default();
    let bytes = input.companion(&format!("{start}AndroidManifest.xml"))?.read_all().ok()?;
    let manifest = android::of_apk(&bytes).ok()??;
    Some([manifest.get("id")?.into(), manifest.get("version_code")?.into()])
}
