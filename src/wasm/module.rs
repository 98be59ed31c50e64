//! One core module: its sections and its functions.

use super::Result;
use super::limits::MAX_FUNCTIONS;
use super::names::Names;
use super::section::Section;
use crate::model::Problem;
use crate::names::Demangler;
use std::cell::OnceCell;
use std::ops::Range;
use wasm_encoder::SectionId;
use wasmparser::{
    CodeSectionReader, ExportSectionReader, ExternalKind, FromReader, FunctionBody, Import,
    Linking, Name, NameSectionReader, SectionLimited, SymbolInfo, TypeRef,
};

/// After an empty name, these bytes start a list of imports from one module, each with its own
/// type or all with the same.
const COMPACT_IMPORTS: u8 = 0x7f;
const COMPACT_IMPORTS_OF_ONE_TYPE: u8 = 0x7e;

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

    /// The SHA-256 of the content of the code section, in hex. Hints, names and data are no part of it.
    pub fn code_digest(&self) -> String {
        use sha2::{Digest, Sha256};
        let code = self.section(SectionId::Code).map_or(&[][..], |section| section.payload);
        format!("{:x}", Sha256::digest(code))
    }

    /// The same of the names of the imported functions, if there are any. A linker may swap two, and leave the code as it is.
    pub fn imports_digest(&self) -> Option<String> {
        use sha2::{Digest, Sha256};
        let mut digest = Sha256::new();
        let add = |import: Import| {
            if matches!(import.ty, TypeRef::Func(_) | TypeRef::FuncExact(_)) {
                [import.module, "\0", import.name, "\0"]
                    .into_iter()
                    .for_each(|it| digest.update(it));
            }
            Ok(())
        };
        self.each_import(add).ok().filter(|()| self.functions.start > 0)?;
        Some(format!("{:x}", digest.finalize()))
    }

    /// What is in a section, or nothing if the module lacks it.
    pub fn entries<T: FromReader<'a>>(
        &self,
        id: SectionId,
    ) -> Result<impl Iterator<Item = Result<T>> + use<'a, T>> {
        let entries = self.section(id).map(|section| SectionLimited::<T>::new(section.reader()));
        Ok(entries.transpose()?.into_iter().flatten().map(|entry| Ok(entry?)))
    }

    /// Like V8, and unlike wasmparser's reader, it takes names of any length.
    pub fn each_import(&self, mut visit: impl FnMut(Import<'a>) -> Result<()>) -> Result<()> {
        let Some(section) = self.section(SectionId::Import) else { return Ok(()) };
        let mut reader = section.reader();
        for _ in 0..reader.read_var_u32()? {
            let (module, name) = (reader.read_unlimited_string()?, reader.read_unlimited_string()?);
            let form = reader.clone().read_u8()?;
            if !name.is_empty() || ![COMPACT_IMPORTS, COMPACT_IMPORTS_OF_ONE_TYPE].contains(&form) {
                visit(Import { module, name, ty: reader.read()? })?;
                continue;
            }
            reader.read_u8()?;
            let ty = (form == COMPACT_IMPORTS_OF_ONE_TYPE).then(|| reader.read()).transpose()?;
            for _ in 0..reader.read_var_u32()? {
                let name = reader.read_unlimited_string()?;
                visit(Import { module, name, ty: ty.map_or_else(|| reader.read(), Ok)? })?;
            }
        }
        match reader.eof() {
            true => Ok(()),
            false => {
                Err(Problem::error("stray bytes follow the imports").at(reader.original_position()))
            }
        }
    }

    /// These too may have any length.
    pub fn export_names(&self) -> Result<Vec<&'a str>> {
        let Some(section) = self.section(SectionId::Export) else { return Ok(Vec::new()) };
        let (mut reader, mut names) = (section.reader(), Vec::new());
        for _ in 0..reader.read_var_u32()? {
            names.push(reader.read_unlimited_string()?);
            reader.read::<ExternalKind>()?;
            reader.read_var_u32()?;
        }
        Ok(names)
    }

    /// The subsections of an object file's linking section, up to the first flaw.
    pub fn linking(&self) -> impl Iterator<Item = wasmparser::Linking<'a>> {
        let section = self.custom("linking").map(|section| section.reader());
        let reader = section.and_then(|reader| wasmparser::LinkingSectionReader::new(reader).ok());
        reader.into_iter().flatten().map_while(|subsection| subsection.ok())
    }

    pub fn names(&self) -> &Names<'a> {
        self.names.get_or_init(|| self.read_names(Vec::new()))
    }

    /// After `names` come those of the name section, of an object file's symbols and of the exports.
    /// Like an engine, it takes them up to the first flaw and carries on without the rest.
    fn read_names(&self, mut names: Vec<(u32, &'a str)>) -> Names<'a> {
        if let Some(section) = self.custom("name") {
            for subsection in
                NameSectionReader::new(section.reader()).map_while(std::result::Result::ok)
            {
                if let Name::Function(map) = subsection {
                    names.extend(map.map_while(std::result::Result::ok).map(|n| (n.index, n.name)));
                    break;
                }
            }
        }
        for subsection in self.linking() {
            if let Linking::SymbolTable(symbols) = subsection {
                for symbol in symbols.into_iter().map_while(std::result::Result::ok) {
                    if let SymbolInfo::Func { index, name: Some(name), .. } = symbol {
                        names.push((index, name));
                    }
                }
            }
        }
        let exports = self.section(SectionId::Export).map(|section| section.reader());
        if let Some(Ok(exports)) = exports.map(ExportSectionReader::new) {
            let exports = exports.into_iter().map_while(std::result::Result::ok);
            let functions = exports.filter(|export| export.kind == ExternalKind::Func);
            names.extend(functions.map(|export| (export.index, export.name)));
        }
        names.retain(|(index, name)| self.functions.contains(index) && !name.is_empty());
        names.sort_by_key(|(index, _)| *index);
        Names(names, self.demangler.clone())
    }

    /// Prefers these names to the module's own. It has no effect once [`Self::names`] was called.
    pub(super) fn prefer_names(&self, names: Vec<(u32, &'a str)>) {
        self.names.get_or_init(|| self.read_names(names));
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
        self.each_import(|import| {
            count += u32::from(matches!(import.ty, TypeRef::Func(_) | TypeRef::FuncExact(_)));
            if count > MAX_FUNCTIONS {
                let message = format!("more than {MAX_FUNCTIONS} functions are imported");
                return Err(Problem::error(message).at(section.offset()));
            }
            Ok(())
        })?;
        Ok(count)
    }

    /// The number of entries in a section, which is safe to allocate for: each takes a byte.
    fn count(&self, id: SectionId) -> Result<u32> {
        let Some(section) = self.section(id) else { return Ok(0) };
        let limit = section.payload.len().min(MAX_FUNCTIONS as usize);
        Ok(section.reader().read_size(limit, "function list")? as u32)
    }
}
