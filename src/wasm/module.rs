//! One core module: its sections and its functions.

use super::Result;
use super::binary::Section;
use super::demangle::Demangler;
use super::limits::MAX_FUNCTIONS;
use super::names::Names;
use crate::model::Problem;
use std::cell::OnceCell;
use std::ops::Range;
use wasm_encoder::SectionId;
use wasmparser::{CodeSectionReader, FunctionBody, ImportSectionReader, TypeRef};

pub struct Module<'a> {
    /// In the file, header included.
    pub range: Range<usize>,
    pub sections: Vec<Section<'a>>,
    /// The indices of the functions that have a body. The imported ones come before them.
    pub functions: Range<u32>,
    names: OnceCell<Names<'a>>,
    pub(super) demangler: Demangler,
}

impl<'a> Module<'a> {
    pub(super) fn new(
        range: Range<usize>,
        sections: Vec<Section<'a>>,
        demangler: Demangler,
    ) -> Result<Self> {
        let mut module =
            Module { range, sections, functions: 0..0, names: OnceCell::new(), demangler };
        let imported = module.count_imported()?;
        let declared = module.count(SectionId::Function)?;
        let bodies = module.count(SectionId::Code)?;
        if declared != bodies {
            let message = format!(
                "the function section has {declared} entries and the code section {bodies}; \
                 the file may be cut short"
            );
            return Err(Problem::error(message).at(module.range.end as u64));
        }
        module.functions = imported..imported + declared;
        Ok(module)
    }

    pub fn section(&self, id: SectionId) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.id == id as u8)
    }

    pub fn custom(&self, name: &str) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.name == Some(name))
    }

    /// The body of each of [`Self::functions`], from its locals on.
    pub fn bodies(&self) -> Result<Vec<FunctionBody<'a>>> {
        let Some(code) = self.section(SectionId::Code) else { return Ok(Vec::new()) };
        let bodies = CodeSectionReader::new(code.reader())?.into_iter();
        bodies.map(|body| Ok(body?)).collect()
    }

    pub fn names(&self) -> &Names<'a> {
        self.names.get_or_init(|| Names::read(self))
    }

    /// Prefers these names to the module's own. It has no effect once [`Self::names`] was called.
    pub(super) fn prefer_names(&self, names: Vec<(u32, &'a str)>) {
        self.names.get_or_init(|| Names::read_after(names, self));
    }

    /// For messages about an index that has no body.
    pub fn which_have_bodies(&self) -> String {
        match self.functions.clone().next_back() {
            Some(last) => format!("the module declares functions {}-{last}", self.functions.start),
            None => "the module declares no functions".into(),
        }
    }

    fn count_imported(&self) -> Result<u32> {
        let Some(section) = self.section(SectionId::Import) else { return Ok(0) };
        let mut count = 0;
        for import in ImportSectionReader::new(section.reader())?.into_imports() {
            count += u32::from(matches!(import?.ty, TypeRef::Func(_) | TypeRef::FuncExact(_)));
            if count > MAX_FUNCTIONS {
                let message = format!("more than {MAX_FUNCTIONS} functions are imported");
                return Err(Problem::error(message).at(section.offset()));
            }
        }
        Ok(count)
    }

    /// The number of entries in a section, which is safe to allocate for: each takes a byte.
    fn count(&self, id: SectionId) -> Result<u32> {
        let Some(section) = self.section(id) else { return Ok(0) };
        let limit = section.payload.len().min(MAX_FUNCTIONS as usize);
        Ok(section.reader().read_size(limit, "function list")? as u32)
    }
}
