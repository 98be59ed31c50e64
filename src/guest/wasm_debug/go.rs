//! Finds Go's table of functions in the data of a module.

use super::module::Module;
use crate::go_table::{Form, Table, unknown_version};
use crate::model::{Error, Result};
use wasmparser::{DataKind, Operator};

/// The table starts with one byte for its version, and then with these.
const MAGIC: &[u8] = b"\xff\xff\xff\0\0\x01\x08";
/// Go's data is dense, so a segment far beyond the size of all the data is not Go's.
const MAX_SPARSENESS: usize = 16;

/// Calls `visit` with the index, the name and the source file of each function. Says whether there is a table.
pub fn each_function(
    module: &Module,
    mut visit: impl FnMut(u32, &str, Option<&str>),
) -> Result<bool> {
    let memory = memory(module)?;
    // The linker lists the same functions in the same order here and in the module's own table.
    let count = Some(module.table.len() as u64);
    let found = memchr::memmem::find_iter(&memory, MAGIC).find_map(|at| {
        let bytes = &memory[at.checked_sub(1)?..];
        Some((Form::of(bytes).filter(|form| form.function_count(bytes) == count)?, bytes))
    });
    let Some((form, bytes)) = found else { return Ok(false) };
    if let Some(reason) = unknown_version(form.version) {
        return Err(Error::new(reason));
    }
    let table = Table::read(form, bytes).ok_or_else(|| Error::new("Go's table is damaged"))?;
    for (&index, function) in module.table.iter().zip(&table.functions) {
        let name = String::from_utf8_lossy(&table.names[function.name.clone()]);
        visit(index, &name, table.file(function).map(String::from_utf8_lossy).as_deref());
    }
    Ok(true)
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
