//! A file cut into sections: one core module, or a component and the modules inside it.
//!
//! Only the framing is read, so the cost does not depend on the amount of code.

use super::limits::{MAX_DEPTH, MAX_NESTED, MAX_SECTIONS};
use super::module::Module;
use super::section::Section;
use super::{Result, sniff, within};
use crate::model::Problem;
use std::cell::Cell;
use std::ops::Range;
use wasm_encoder::{Component, ComponentSectionId};
use wasmparser::{BinaryReader, WasmFeatures};

const HEADER_BYTES: usize = 8;

pub struct Binary<'a> {
    pub bytes: &'a [u8],
    /// Every core module, in the order of the file.
    pub modules: Vec<Module<'a>>,
    /// The sections that hold a module or a component, each after those inside it.
    pub enclosures: Vec<Section<'a>>,
    /// The proposals with which it is known to be valid, so that it need not be validated again.
    pub valid_with: Cell<Option<WasmFeatures>>,
    sections_read: usize,
}

impl<'a> Binary<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        if !sniff::is_wasm(bytes) {
            return Err(Problem::error(sniff::not_wasm(bytes)));
        }
        let mut binary = Binary {
            bytes,
            modules: vec![],
            enclosures: vec![],
            valid_with: Cell::new(None),
            sections_read: 0,
        };
        binary.descend(0..bytes.len(), 0)?;
        Ok(binary)
    }

    pub fn is_component(&self) -> bool {
        self.bytes.starts_with(&Component::HEADER)
    }

    /// The positions of all modules, or of the one that the user chose.
    pub fn scope(&self, module: Option<usize>) -> Result<Range<usize>> {
        let count = self.modules.len();
        match module {
            None => Ok(0..count),
            Some(index) if index < count => Ok(index..index + 1),
            Some(index) => Err(Problem::error(format!(
                "there is no module {index}: the file has {count}, numbered from 0"
            ))),
        }
    }

    /// Says which module a problem is in, where there can be several.
    pub fn locate(&self, module: usize, problem: Problem) -> Problem {
        if self.is_component() { within(format_args!("module {module}"), problem) } else { problem }
    }

    fn descend(&mut self, range: Range<usize>, depth: usize) -> Result<()> {
        let refuse = |message: String| Err(Problem::error(message).at(range.start as u64));
        if depth > MAX_DEPTH {
            return refuse(format!("components are nested more than {MAX_DEPTH} deep"));
        }
        if self.enclosures.len() >= MAX_NESTED {
            return refuse(format!("there are more than {MAX_NESTED} modules and components"));
        }
        let Some((header, rest)) = self.bytes[range.clone()].split_first_chunk() else {
            return refuse("the file is cut short inside a header".into());
        };
        if ![wasm_encoder::Module::HEADER, Component::HEADER].contains(header) {
            return refuse(format!("unknown version of WebAssembly in the header {header:02x?}"));
        }
        let sections =
            self.sections(BinaryReader::new(rest, (range.start + HEADER_BYTES) as u64))?;
        if *header == wasm_encoder::Module::HEADER {
            let demangler = self.modules.first().map(|first| first.demangler.clone());
            self.modules.push(Module::new(range, sections, demangler.unwrap_or_default())?);
            return Ok(());
        }
        let nesting = [ComponentSectionId::CoreModule as u8, ComponentSectionId::Component as u8];
        for section in sections.into_iter().filter(|section| nesting.contains(&section.id)) {
            self.descend(section.payload_range(), depth + 1)?;
            self.enclosures.push(section);
        }
        Ok(())
    }

    fn sections(&mut self, mut reader: BinaryReader<'a>) -> Result<Vec<Section<'a>>> {
        let mut sections = Vec::new();
        while !reader.eof() {
            self.sections_read += 1;
            if self.sections_read > MAX_SECTIONS {
                let message = format!("there are more than {MAX_SECTIONS} sections");
                return Err(Problem::error(message).at(reader.original_position()));
            }
            sections.push(Section::read(&mut reader)?);
        }
        Ok(sections)
    }
}

/// Unlike wasm-encoder's, this LEB128 writer is inlined, which counts with a hint for every function.
#[inline]
pub fn number(value: u32, out: &mut Vec<u8>) {
    match value {
        ..0x80 => out.push(value as u8),
        _ => _ = leb128::write::unsigned(out, value.into()).expect("a Vec takes every write"),
    }
}
