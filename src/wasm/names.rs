//! The names of functions: from the name section, else from an object file's symbols, else from exports.

use super::demangle::Demangler;
use super::module::Module;
use std::borrow::Cow;
use wasm_encoder::SectionId;
use wasmparser::{ExportSectionReader, ExternalKind, Linking, Name, NameSectionReader, SymbolInfo};

/// Every name of every declared function, by index, with the preferred one first.
pub struct Names<'a>(Vec<(u32, &'a str)>, Demangler);

impl<'a> Names<'a> {
    /// Like an engine, it takes the names up to the first flaw and carries on without the rest.
    pub(super) fn read(module: &Module<'a>) -> Self {
        Names::read_after(Vec::new(), module)
    }

    /// The same, with `names` preferred to those of the module.
    pub(super) fn read_after(mut names: Vec<(u32, &'a str)>, module: &Module<'a>) -> Self {
        if let Some(section) = module.custom("name") {
            for subsection in NameSectionReader::new(section.reader()).map_while(Result::ok) {
                if let Name::Function(map) = subsection {
                    names.extend(map.map_while(Result::ok).map(|n| (n.index, n.name)));
                    break;
                }
            }
        }
        for subsection in module.linking() {
            if let Linking::SymbolTable(symbols) = subsection {
                for symbol in symbols.into_iter().map_while(Result::ok) {
                    if let SymbolInfo::Func { index, name: Some(name), .. } = symbol {
                        names.push((index, name));
                    }
                }
            }
        }
        let exports = module.section(SectionId::Export).map(|section| section.reader());
        if let Some(Ok(exports)) = exports.map(ExportSectionReader::new) {
            let exports = exports.into_iter().map_while(Result::ok);
            let functions = exports.filter(|export| export.kind == ExternalKind::Func);
            names.extend(functions.map(|export| (export.index, export.name)));
        }
        names.retain(|(index, name)| module.functions.contains(index) && !name.is_empty());
        names.sort_by_key(|(index, _)| *index);
        Names(names, module.demangler.clone())
    }

    /// As written, by index.
    pub fn all(&self) -> &[(u32, &'a str)] {
        &self.0
    }

    /// The name to show for a function, demangled.
    pub fn get(&self, function: u32) -> Option<Cow<'a, str>> {
        let (index, name) = *self.0.get(self.0.partition_point(|(i, _)| *i < function))?;
        (index == function).then(|| self.1.demangle(name).map_or(name.into(), Cow::Owned))
    }

    /// The same, or a stand-in made of the index.
    pub fn label(&self, function: u32) -> String {
        self.get(function).map_or_else(|| format!("func[{function}]"), Cow::into_owned)
    }

    /// The function's other names, such as those of its exports, demangled.
    pub fn others(&self, function: u32) -> impl Iterator<Item = Cow<'a, str>> {
        let from = &self.0[self.0.partition_point(|(index, _)| *index < function)..];
        let names = from.iter().take_while(move |(index, _)| *index == function).skip(1);
        let names = names.filter(move |(_, name)| *name != from[0].1);
        names.map(|&(_, name)| self.1.demangle(name).map_or(name.into(), Cow::Owned))
    }
}
