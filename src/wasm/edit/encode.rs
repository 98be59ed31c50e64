//! Small pieces of the binary format that the passes write.

use crate::model::Problem;
use crate::wasm::Result;
use crate::wasm::{Module, Splice, v8_limits};
use wasm_encoder::{CustomSection, Encode, MemArg, MemArgTarget, Section};
use wasmparser::FunctionBody;

pub const MAX_BODY_BYTES: usize = v8_limits::BODY_BYTES.most as usize;

/// Gives each body with the offset of the size field before it.
pub fn sized_bodies<'a>(module: &Module<'a>) -> Result<Vec<(usize, FunctionBody<'a>)>> {
    let Some(code) = module.section(wasm_encoder::SectionId::Code) else { return Ok(Vec::new()) };
    let mut reader = code.reader();
    reader.read_var_u32()?;
    let mut next = reader.original_position();
    let bodies = module.bodies()?.into_iter();
    Ok(bodies.map(|body| (std::mem::replace(&mut next, body.range().end) as usize, body)).collect())
}

pub fn encoded(value: impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

/// Gives a section the size and the count that it has once its entries have grown by `growth` bytes.
pub fn section_head(section: &crate::wasm::Section, count: u32, growth: i64) -> Result<Splice> {
    let (mut entries, count) = (section.reader(), encoded(count));
    entries.read_var_u32()?;
    let size = u32::try_from((count.len() + entries.bytes_remaining()) as i64 + growth)
        .map_err(|_| Problem::error("a section would exceed 4 GiB").at(section.offset()))?;
    let range = section.range.start + 1..entries.original_position() as usize;
    Ok(Splice { range, bytes: [encoded(size), count].concat() })
}

/// Puts a custom section in the place of a range of the file.
pub fn custom_section(range: std::ops::Range<usize>, name: &str, data: &[u8]) -> Splice {
    let mut bytes = Vec::new();
    CustomSection { name: name.into(), data: data.into() }.append_to(&mut bytes);
    Splice { range, bytes }
}

/// An access at a fixed offset, which promises no alignment.
pub fn at(memory: u32, offset: u64) -> MemArg {
    MemArg { offset, align: 0, target: MemArgTarget::Memory(memory), ordering: None }
}
