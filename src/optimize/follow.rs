//! Keeps the sections that describe functions in step with a pass that changes or renumbers them.

use crate::model::Problem;
use crate::wasm::encode::{custom_section, encoded};
use crate::wasm::{self, Binary, Edit, Kind, Module, Section, Site};
use std::collections::BTreeMap;
use std::ops::Range;
use wasm_encoder::Encode;
use wasmparser::{BinaryReader, FunctionBody};

type Result<T> = std::result::Result<T, Problem>;

/// The subsections of `name` that are keyed by function.
const FUNCTION_NAMES: u8 = 1;
const LOCAL_NAMES: u8 = 2;
const LABEL_NAMES: u8 = 3;

/// What became of the functions of a core module.
pub struct Numbering {
    /// The new index of each old function, or `None` if the new module does not have it.
    pub indices: Vec<Option<u32>>,
    /// The indices that have a body in the new module.
    pub declared: Range<u32>,
    /// The old functions that now start with further blocks, and how many labels those take.
    pub new_blocks: BTreeMap<u32, u32>,
}

impl Numbering {
    /// No function moves, and `added` new ones follow the old ones.
    pub fn appending(module: &Module, added: u32) -> Self {
        Numbering {
            indices: (0..module.functions.end).map(Some).collect(),
            declared: module.functions.start..module.functions.end + added,
            new_blocks: BTreeMap::new(),
        }
    }

    fn index(&self, function: u32) -> Option<u32> {
        *self.indices.get(function as usize)?
    }
}

/// Adds to `edit` a new version of each such section that it would copy unchanged.
pub fn follow(binary: &Binary, edit: Edit, numbering: &Numbering) -> Result<Edit> {
    let module = &binary.modules[0];
    let follower = Follower { module, bodies: module.bodies()?, edit: &edit, numbering };
    let mut splices = Vec::new();
    for section in module.sections.iter().filter(|section| edit.keeps(section.offset())) {
        let Some(name) = section.name else { continue };
        let payload = match Kind::of(section) {
            Some(Kind::Legacy) => Some(follower.legacy_hints(section)?),
            Some(Kind::Order) => continue,
            _ if name.starts_with("metadata.code.") => follower.code_metadata(section)?,
            // An engine runs a module whose names are malformed, so they are no reason to stop.
            _ if name == "name" => match follower.names(section.reader()) {
                Ok(names) => Some(names),
                Err(_) => continue,
            },
            _ => continue,
        };
        match payload {
            Some(payload) if payload == section.payload => {}
            Some(payload) => splices.push(custom_section(section.range.clone(), name, &payload)),
            None => splices.push(wasm::Splice::removal(section.range.clone())),
        }
    }
    Edit::new(binary, edit.into_splices().into_iter().chain(splices).collect())
}

struct Follower<'f, 'a> {
    module: &'f Module<'a>,
    bodies: Vec<FunctionBody<'a>>,
    edit: &'f Edit,
    numbering: &'f Numbering,
}

impl Follower<'_, '_> {
    fn legacy_hints(&self, section: &Section) -> Result<Vec<u8>> {
        let mut reader = section.reader();
        let count = reader.read_var_u32()? as usize;
        let declared = &self.numbering.declared;
        let mut hints = vec![0; declared.len()];
        for (function, hint) in self.module.functions.clone().zip(reader.read_bytes(count)?) {
            if let Some(index) = self.numbering.index(function).filter(|i| declared.contains(i)) {
                hints[(index - declared.start) as usize] = *hint;
            }
        }
        Ok(encoded(&hints[..]))
    }

    fn code_metadata(&self, section: &Section) -> Result<Option<Vec<u8>>> {
        let has_targets = Kind::of(section) == Some(Kind::Targets);
        wasm::move_hints(section, |site, data| {
            let data = if has_targets { self.call_targets(data)? } else { data.into() };
            Some((self.site(site)?, data))
        })
    }

    /// `None` if the new module does not have the instruction, or the old function has no such offset.
    fn site(&self, Site { function, offset }: Site) -> Option<Site> {
        let position = function.checked_sub(self.module.functions.start)?;
        let Range { start, end } = self.bodies.get(position as usize)?.range();
        let (function, at) = (self.numbering.index(function)?, start + u64::from(offset));
        // The offset 0 stands for the whole function.
        if offset == 0 {
            return Some(Site { function, offset });
        }
        let offset = || (self.edit.shift(at) - self.edit.shift(start)) as u32;
        (at < end && self.edit.keeps(at)).then(|| Site { function, offset: offset() })
    }

    fn call_targets(&self, data: &[u8]) -> Option<Vec<u8>> {
        let (mut reader, mut targets) = (BinaryReader::new(data, 0), Vec::new());
        while !reader.eof() {
            let (function, percent) = (reader.read_var_u32().ok()?, reader.read_var_u32().ok()?);
            if let Some(function) = self.numbering.index(function) {
                function.encode(&mut targets);
                percent.encode(&mut targets);
            }
        }
        Some(targets).filter(|targets| !targets.is_empty())
    }

    fn names(&self, mut reader: BinaryReader) -> Result<Vec<u8>> {
        let mut payload = Vec::new();
        while !reader.eof() {
            let (id, mut content) = (reader.read_u8()?, reader.read_reader()?);
            payload.push(id);
            match id {
                FUNCTION_NAMES..=LABEL_NAMES => {
                    self.names_by_function(id, content)?.encode(&mut payload)
                }
                _ => content.read_bytes(content.bytes_remaining())?.encode(&mut payload),
            }
        }
        Ok(payload)
    }

    fn names_by_function(&self, id: u8, mut reader: BinaryReader) -> Result<Vec<u8>> {
        let mut entries = Vec::new();
        for _ in 0..reader.read_var_u32()? {
            let (function, mut entry) = (reader.read_var_u32()?, Vec::new());
            if id == FUNCTION_NAMES {
                name(&mut reader)?.encode(&mut entry);
            } else {
                let blocks = self.numbering.new_blocks.get(&function).filter(|_| id != LOCAL_NAMES);
                let shift = blocks.copied().unwrap_or(0);
                let count = reader.read_var_u32()?;
                count.encode(&mut entry);
                for _ in 0..count {
                    reader.read_var_u32()?.saturating_add(shift).encode(&mut entry);
                    name(&mut reader)?.encode(&mut entry);
                }
            }
            entries.extend(self.numbering.index(function).map(|index| (index, entry)));
        }
        entries.sort_by_key(|(index, _)| *index);
        let mut content = encoded(entries.len());
        for (index, entry) in entries {
            index.encode(&mut content);
            content.extend(entry);
        }
        Ok(content)
    }
}

/// The bytes of a name, which need not be UTF-8.
fn name<'a>(reader: &mut BinaryReader<'a>) -> Result<&'a [u8]> {
    let length = reader.read_var_u32()?;
    Ok(reader.read_bytes(length as usize)?)
}
