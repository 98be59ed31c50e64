//! Keeps a source map in step with an edit.
//!
//! The map of a module has one line, whose columns are offsets in the file. Each segment starts
//! with the distance from the column before, as a base64 VLQ. Only that number is rewritten.

use crate::model::Problem;
use crate::wasm::{Edit, Result};
use serde_json::Value;

/// The JSON of a source map for the file after this edit.
pub fn shift_source_map(json: &str, edit: &Edit) -> Result<String> {
    let mut map: Value = serde_json::from_str(json)
        .map_err(|error| Problem::error(format!("not a source map: {error}")))?;
    if let Some(version) = map.get("version").filter(|&version| version != 3 && version != "3") {
        return Err(Problem::error(format!(
            "source maps of version {version} are not read, only 3"
        )));
    }
    let Some(Value::String(mappings)) = map.get_mut("mappings") else {
        return Err(Problem::error("not a source map: it has no `mappings`"));
    };
    let line = mappings.trim_end_matches(';');
    if line.contains(';') {
        return Err(Problem::error("not the source map of a Wasm module: it maps several lines"));
    }
    let mut shifted = Vec::with_capacity(line.len());
    let (mut old, mut new) = (0_u32, 0);
    for segment in line.split(',').filter(|segment| !segment.is_empty()) {
        let malformed = || Problem::error(format!("the mapping `{segment}` is malformed"));
        let mut rest = segment.bytes();
        let distance = vlq::decode(&mut rest).map_err(|_| malformed())?;
        old = u32::try_from(distance.saturating_add(old.into())).map_err(|_| malformed())?;
        let column = edit.shift(old.into()) as i64;
        if !shifted.is_empty() {
            shifted.push(b',');
        }
        vlq::encode(column - new, &mut shifted).expect("a Vec takes every write");
        shifted.extend(rest);
        new = column;
    }
    *mappings = String::from_utf8_lossy(&shifted).into_owned();
    Ok(map.to_string())
}
