//! The text at an address of a module's memory. An address changes in each build, and the text there does not.

use crate::wasm::{Module, Result};
use wasm_encoder::SectionId;
use wasmparser::{Data, DataKind, Operator};

/// Rust's strings have no terminator, so more would often be of the next string.
const LENGTH: usize = 6;

/// The active data segments, by address.
pub struct Strings<'a>(Vec<(u64, &'a [u8])>);

impl<'a> Strings<'a> {
    pub fn read(module: &Module<'a>) -> Result<Self> {
        let mut segments = Vec::new();
        for segment in module.entries::<Data>(SectionId::Data)? {
            let Data { kind, data, .. } = segment?;
            let DataKind::Active { memory_index: 0, offset_expr } = kind else { continue };
            match offset_expr.get_operators_reader().read()? {
                Operator::I32Const { value } => segments.push((u64::from(value as u32), data)),
                Operator::I64Const { value } => segments.push((value as u64, data)),
                // The code of a relocatable module adds this global to each address.
                _ => segments.push((0, data)),
            }
        }
        segments.sort_by_key(|(address, _)| *address);
        Ok(Strings(segments))
    }

    /// The address after the last segment.
    pub fn end(&self) -> u64 {
        self.0.last().map_or(0, |(start, data)| start.saturating_add(data.len() as u64))
    }

    /// The first characters there, if they are printable.
    pub fn at(&self, address: u64) -> Option<&'a [u8]> {
        let (start, data) = self.0[..self.0.partition_point(|it| it.0 <= address)].last()?;
        let text = data.get(usize::try_from(address - start).ok()?..)?.get(..LENGTH)?;
        text.iter().all(|byte| (b' '..=b'~').contains(byte)).then_some(text)
    }
}
