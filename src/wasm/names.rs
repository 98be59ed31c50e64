//! The names of functions: from the name section, else from exports.

use super::limits::{MAX_AMBIGUITIES, MAX_SYMBOL_BYTES};
use super::module::Module;
use std::borrow::Cow;
use std::fmt::{self, Write};
use wasm_encoder::SectionId;
use wasmparser::{ExportSectionReader, ExternalKind, Name, NameSectionReader};

/// Every name of every declared function, by index, with the preferred one first.
pub struct Names<'a>(Vec<(u32, &'a str)>);

impl<'a> Names<'a> {
    /// Like an engine, it takes the names up to the first flaw and carries on without the rest.
    pub(super) fn read(module: &Module<'a>) -> Self {
        let mut names = Vec::new();
        if let Some(section) = module.custom("name") {
            for subsection in NameSectionReader::new(section.reader()).map_while(Result::ok) {
                if let Name::Function(map) = subsection {
                    names.extend(map.map_while(Result::ok).map(|n| (n.index, n.name)));
                    break;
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
        Names(names)
    }

    /// The name to show for a function, demangled.
    pub fn get(&self, function: u32) -> Option<Cow<'a, str>> {
        let (index, name) = *self.0.get(self.0.partition_point(|(i, _)| *i < function))?;
        (index == function).then(|| demangle(name).map_or(name.into(), Cow::Owned))
    }

    /// The same, or a stand-in made of the index.
    pub fn label(&self, function: u32) -> String {
        self.get(function).map_or_else(|| format!("func[{function}]"), Cow::into_owned)
    }

    /// Every way to name a function, sorted: as written, demangled, and without C++ parameters.
    pub fn spellings(&self) -> Vec<(Cow<'a, str>, u32)> {
        let mut all = Vec::new();
        for &(index, name) in &self.0 {
            let demangled = demangle(name);
            if let Some(bare) = without_parameters(demangled.as_deref().unwrap_or(name)) {
                all.push((bare.to_owned().into(), index));
            }
            all.extend(demangled.map(|name| (name.into(), index)));
            all.push((name.into(), index));
        }
        all.sort_unstable();
        all.dedup();
        all
    }
}

fn without_parameters(name: &str) -> Option<&str> {
    let name = name.strip_suffix(" const").unwrap_or(name).strip_suffix(')')?;
    let mut depth = 1_usize;
    let (open, _) = name.rmatch_indices(['(', ')']).find(|(_, bracket)| {
        depth = if *bracket == ")" { depth + 1 } else { depth - 1 };
        depth == 0
    })?;
    Some(&name[..open]).filter(|bare| !bare.is_empty())
}

fn demangle(symbol: &str) -> Option<String> {
    if symbol.len() > MAX_SYMBOL_BYTES || !(symbol.starts_with("_Z") || symbol.starts_with("_R")) {
        return None;
    }
    let mut out = Capped(String::new());
    // Rust goes first, because its legacy symbols are also valid C++ ones.
    match rustc_demangle::try_demangle(symbol) {
        Ok(rust) => write!(out, "{rust:#}").ok()?,
        Err(_) if backtracks(symbol) => return None,
        Err(_) => {
            let cpp = cpp_demangle::Symbol::new(symbol).ok()?;
            cpp.structured_demangle(&mut out, &Default::default()).ok()?;
        }
    }
    Some(out.0)
}

/// Whether cpp_demangle might take exponential time, as it does on 50 crafted bytes.
///
/// It has no budget of steps, so this counts the letters that could start what it is known to parse
/// twice: the operand of `new` or `delete` in an expression, the arguments of a template parameter
/// in a conversion, and a constructor directly in `std`.
fn backtracks(symbol: &str) -> bool {
    let start = symbol.find(['A', 'D', 'X']).into_iter().chain(symbol.find("cv")).min();
    let rest = &symbol[start.unwrap_or(symbol.len())..];
    let operators = ["nw", "na", "dl", "da"].into_iter().flat_map(|code| rest.matches(code));
    let is_parameter = |before: &&str| before.trim_end_matches(char::is_numeric).ends_with('T');
    let parameters = rest.split("_I").filter(is_parameter);
    operators.count() + parameters.count() + symbol.matches("StC").count() > MAX_AMBIGUITIES
}

/// Stops a demangler by failing its writes.
struct Capped(String);

impl Write for Capped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_SYMBOL_BYTES {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}
