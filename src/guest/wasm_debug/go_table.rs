//! The table from which Go's runtime prints stack traces, as Go 1.18 and later lay it out
//! (`pcHeader` and `_func` in its runtime). It lies in the data, so stripping does not remove it.

use super::module::Module;
use crate::model::{Error, Result};
use crate::native::go::unknown_version;
use wasmparser::{BinaryReader, DataKind, Operator};

/// The table starts with one byte for its version, and then with these.
const MAGIC: &[u8] = b"\xff\xff\xff\0\0\x01\x08";
/// Go's data is dense, so a segment far beyond the size of all the data is not Go's.
const MAX_SPARSENESS: usize = 16;

/// The offsets of fields in the header. All but the first give the offset of a part of the table.
const FUNCTION_COUNT: usize = 8;
const NAMES: usize = 32;
const UNITS: usize = 40;
const PATHS: usize = 48;
const VALUES: usize = 56;
const FUNCTIONS: usize = 64;

/// The offsets of fields in the record of a function.
const NAME: usize = 4;
const FILE: usize = 20;
const UNIT: usize = 32;

/// The memory, from the header on.
pub struct GoTable(Vec<u8>);

pub struct Function {
    pub index: u32,
    pub name: String,
    pub file: Option<String>,
}

impl GoTable {
    pub fn find(module: &Module) -> Result<Option<Self>> {
        let mut memory = memory(module)?;
        // The linker lists the same functions in the same order here and in the module's own table.
        let count = (module.table.len() as u64).to_le_bytes();
        let mut starts =
            memchr::memmem::find_iter(&memory, MAGIC).filter_map(|at| at.checked_sub(1));
        let start = starts.find(|&at| memory[at + FUNCTION_COUNT..].starts_with(&count));
        let Some(start) = start else { return Ok(None) };
        if let Some(reason) = unknown_version(memory[start]) {
            return Err(Error::new(reason));
        }
        memory.drain(..start);
        Ok(Some(GoTable(memory)))
    }

    pub fn functions(&self, module: &Module) -> impl Iterator<Item = Result<Function>> {
        module.table.iter().enumerate().map(|(position, &index)| {
            self.function(position, index).ok_or_else(|| Error::new("Go's table is damaged"))
        })
    }

    fn function(&self, position: usize, index: u32) -> Option<Function> {
        let record =
            self.within(FUNCTIONS, self.word(self.within(FUNCTIONS, position * 8 + 4)?)?)?;
        let field = |offset| self.word(record.checked_add(offset)?);
        let name = self.text(self.within(NAMES, field(NAME)?)?)?;
        let file = self.file(field(FILE)?, field(UNIT)?);
        Some(Function { index, name, file })
    }

    /// The file that a function starts in. Its number is the first of a list of zigzag distances, from -1.
    fn file(&self, values: usize, unit: usize) -> Option<String> {
        let values = self.0.get(self.within(VALUES, values).filter(|_| values != 0)?..)?;
        let distance = BinaryReader::new(values, 0).read_var_u32().ok()? as usize;
        let number = (distance / 2).checked_sub(1)?.checked_add(unit)?;
        self.text(self.within(PATHS, self.word(self.within(UNITS, number.checked_mul(4)?)?)?)?)
    }

    /// The offset in the table of an offset in one of its parts.
    fn within(&self, part: usize, offset: usize) -> Option<usize> {
        self.word(part)?.checked_add(offset)
    }

    fn word(&self, offset: usize) -> Option<usize> {
        Some(u32::from_le_bytes(*self.0.get(offset..)?.first_chunk()?) as usize)
    }

    fn text(&self, offset: usize) -> Option<String> {
        let rest = self.0.get(offset..)?;
        Some(String::from_utf8_lossy(&rest[..memchr::memchr(0, rest)?]).into_owned())
    }
}

/// The memory as it starts. The linker cuts the data at each run of zeros, which this fills in.
fn memory(module: &Module) -> Result<Vec<u8>> {
    const PAGE: usize = 1 << 16;
    let total: usize = module.data.iter().map(|segment| segment.data.len()).sum();
    let most = total.saturating_add(PAGE).saturating_mul(MAX_SPARSENESS);
    let mut memory = Vec::new();
    for segment in &module.data {
        if let DataKind::Active { offset_expr, .. } = &segment.kind
            && let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
            && let Some(end) = (value as u32 as usize).checked_add(segment.data.len())
            && end <= most
        {
            memory.resize(memory.len().max(end), 0);
            memory[end - segment.data.len()..end].copy_from_slice(segment.data);
        }
    }
    // The table may end in zeros, which no segment holds.
    memory.resize(memory.len() + PAGE, 0);
    Ok(memory)
}
