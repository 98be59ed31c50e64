//! Finds the binary of a metadata file among its companions.

use super::binary::Binary;
use super::limits::MAX_BINARIES;
use super::metadata::Metadata;
use super::splits::{self, Candidate};
use crate::format::Options;
use crate::input::Input;
use crate::model::{Error, Model};
use std::cmp::Reverse;

const BINARY_NAMES: [&str; 7] = [
    "*.wasm",
    "*.wasm.code",
    "libil2cpp.so",
    "GameAssembly.dll",
    "GameAssembly.so",
    "GameAssembly.dylib",
    "UnityFramework",
];

/// Finds and loads the binary. A file that `--with` names must be the binary, so failing to use it
/// is an error. For a file that only lies near the metadata, it is a warning.
pub fn find(
    input: &dyn Input,
    options: &Options,
    metadata: &Metadata,
    model: &mut Model,
) -> Option<Binary> {
    let (own, named) = (options.get("entry").unwrap_or_default(), options.get("with").is_some());
    let read = |path: &str| input.companion(path).map(|file| Binary::read(path, &*file, metadata));
    let mut candidates = candidates(input, options, own).into_iter().take(MAX_BINARIES);
    let mut problems = Vec::new();
    while let Some(Candidate { path, is_proven }) = candidates.next() {
        let error = match read(&path) {
            Some(Ok(Some(binary))) => {
                let rival = candidates.map(|other| other.path).find(|other| {
                    !is_proven
                        && rank(other, own) == rank(&path, own)
                        && matches!(read(other), Some(Ok(Some(_))))
                });
                if let Some(rival) = rival {
                    let guess =
                        format!("its pairing with {path} is a guess, since {rival} fits too");
                    model.problem(
                        Error::new(format!("{guess}; --with names the right file")).warning(),
                    );
                    model.fact("hints:unread", "fits several binaries; --with names the right one");
                }
                return Some(binary);
            }
            Some(Ok(None)) if !named => continue,
            Some(Ok(None)) => Error::new("it is not a Wasm module, nor an ELF, Mach-O or PE file"),
            Some(Err(error)) => error,
            None => Error::new("it cannot be unpacked"),
        };
        // The offset goes into the message, because the host would take it for an offset in the
        // metadata.
        let at = error.0.offset.map(|offset| format!(" at {offset:#x}")).unwrap_or_default();
        let error = Error::new(format!("cannot use {path}: {}{at}", error.0.message));
        problems.push(if named { error.into() } else { error.warning() });
    }
    model.problems.extend(problems);
    model.fact("hints:unread", "lacks the binary that has its code; --with names it");
    None
}

/// The files to try, the likeliest first. `own` is the path of the metadata.
fn candidates(input: &dyn Input, options: &Options, own: &str) -> Vec<Candidate> {
    let mut paths = Vec::new();
    for path in options.all("with") {
        let inside = splits::is_apk(path).then(|| splits::libraries_in(input, path));
        paths.extend(inside.filter(|all| !all.is_empty()).unwrap_or_else(|| vec![path.into()]));
    }
    let named = !paths.is_empty();
    if !named {
        paths = nearby_binaries(input);
    }
    paths.sort_by_cached_key(|path| {
        let shared = path.bytes().zip(own.bytes()).take_while(|(a, b)| a == b).count();
        // An APK has a library for each processor. The arm64 one is preferred, because today's
        // phones load it.
        Reverse((shared, path.contains("/arm64"), path.contains("arm64")))
    });
    let base = own.rsplit_once("!/").map(|(container, _)| container);
    let is_inside =
        |path: &String| base.is_none_or(|base| path.starts_with(&own[..base.len() + 2]));
    let mut candidates = Vec::new();
    if !named && base.is_none_or(splits::is_apk) && !paths.iter().any(is_inside) {
        candidates = splits::libraries(input, base, options.get("with-folder").is_some());
    }
    candidates.extend(paths.into_iter().map(|path| Candidate { path, is_proven: named }));
    candidates
}

/// What speaks for a binary besides its content: its name, the processor that an APK has it for,
/// and how many folders it shares with the metadata. Nothing decides between two of one rank.
fn rank<'a>(path: &'a str, own: &str) -> (Option<&'a str>, Option<&'a str>, usize) {
    let mut parts = path.rsplit('/');
    let (name, folder) = (parts.next(), parts.next());
    let shared = path.split('/').zip(own.split('/')).take_while(|(a, b)| a == b).count();
    (name, folder.filter(|_| parts.next() == Some("lib")), shared)
}

/// The companions that have a name which Unity gives to a binary.
fn nearby_binaries(input: &dyn Input) -> Vec<String> {
    let mut patterns = Vec::new();
    for name in BINARY_NAMES {
        for packing in ["", ".gz", ".br", ".unityweb", ".unityweb.gz", ".unityweb.br"] {
            patterns.push(format!("{name}{packing}"));
        }
    }
    let mut paths = input.companions(&patterns, MAX_BINARIES);
    // Up to Unity 2019, a file that is named after its hash has no other extension than
    // `.unityweb`. The other files of the build have that one too, so more are asked for.
    let patterns = ["*.unityweb", "*.unityweb.gz", "*.unityweb.br"].map(String::from);
    let is_hash = |path: &String| {
        let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        name.split('.').nth(1) == Some("unityweb")
    };
    paths.extend(input.companions(&patterns, 4 * MAX_BINARIES).into_iter().filter(is_hash));
    paths
}
