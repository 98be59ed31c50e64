//! Source maps (ECMA-426). That of a module has one line, whose columns are offsets in the file.

use super::module::Module;
use super::sources::Sources;
use crate::format::Options;
use crate::input::Input;
use crate::model::{Error, Result};
use serde_json::Value;
use wasmparser::BinaryReader;

/// The map that the user named, or else the one that lies beside the module in its container.
pub fn find(
    input: &dyn Input,
    options: &Options,
    module: &Module,
) -> Option<(String, Box<dyn Input>)> {
    fn name(path: &str) -> &str {
        path.rsplit('/').next().unwrap_or(path)
    }
    let url = module.custom("sourceMappingURL");
    let url = url.and_then(|content| BinaryReader::new(content, 0).read_string().ok());
    let own = format!("{}.map", input.name());
    let names = [url.map_or(&*own, name), &own];
    let entry = options.get("entry");
    // A container may have several modules, so there a map must have the name of its own.
    let given = options.all("with").filter(|path| entry.is_none() || names.contains(&name(path)));
    let folder = entry.map(|entry| &entry[..entry.len() - name(entry).len()]);
    let beside = folder.into_iter().flat_map(|folder| names.map(|name| format!("{folder}{name}")));
    given
        .map(String::from)
        .chain(beside)
        .find_map(|path| input.companion(&path).map(|map| (path, map)))
}

pub fn read(json: &[u8], module: &Module) -> Result<Sources> {
    let wrong = |why: &str| Error::new(format!("not the source map of a Wasm module: {why}"));
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let map: Value = serde_json::from_slice(json).map_err(|error| wrong(&error.to_string()))?;
    if let Some(version) = map.get("version").filter(|&version| version != 3 && version != "3") {
        return Err(Error::new(format!("source maps of version {version} are not read, only 3")));
    }
    let (Some(paths), Some(mappings)) = (map["sources"].as_array(), map["mappings"].as_str())
    else {
        return Err(wrong("it lacks `sources` or `mappings`"));
    };
    let line = mappings.trim_end_matches(';');
    if line.contains(';') {
        return Err(wrong("it maps several lines"));
    }
    let mut sources = Sources::default();
    let files: Vec<_> = paths.iter().map(|path| Some(sources.file(path.as_str()?))).collect();
    // Each number of a segment is the distance from the same number of the segment before.
    let (mut offset, mut source) = (0_u64, 0_u64);
    for segment in line.split(',').filter(|segment| !segment.is_empty()) {
        let mut digits = segment.bytes();
        let step = |from: u64, digits: &mut std::str::Bytes| {
            let to = vlq::decode(digits).ok().and_then(|by| from.checked_add_signed(by));
            to.ok_or_else(|| wrong("a mapping is malformed"))
        };
        offset = step(offset, &mut digits)?;
        let mut file = None;
        if digits.len() > 0 {
            source = step(source, &mut digits)?;
            let known = usize::try_from(source).ok().and_then(|source| files.get(source));
            file = *known.ok_or_else(|| wrong("a mapping has no source"))?;
        }
        if file.is_some() && !(module.code.start..=module.code.end).contains(&offset) {
            let why =
                format!("it is of another build: it maps {offset:#x}, where there is no code");
            return Err(Error::new(why));
        }
        sources.marks.push((offset, file));
    }
    Ok(sources)
}
