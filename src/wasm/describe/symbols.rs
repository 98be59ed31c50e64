//! Function names from a side file: a symbol map, or the same build before it was stripped.

use crate::model::Problem;
use crate::wasm::module::Module;
use crate::wasm::{Binary, Findings, Result};
use std::collections::{BTreeMap, HashMap, HashSet};
use wasm_encoder::SectionId;
use wasmparser::{Export, ExternalKind};

#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Symbols {
    names: Vec<(u32, String)>,
    /// If they come from a module: the index of its first declared function, and the size of each.
    shape: Option<Shape>,
    /// Whether they are from the module itself, and so cannot be of another build.
    is_own: bool,
}

type Shape = (u32, Vec<usize>);

fn shape(module: &Module) -> Result<Shape> {
    let sizes = module.bodies()?.iter().map(|body| body.as_bytes().len()).collect();
    Ok((module.functions.start, sizes))
}

fn core<'b, 'a>(binary: &'b Binary<'a>) -> Result<&'b Module<'a>> {
    match &binary.modules[..] {
        [module] => Ok(module),
        _ => Err(Problem::error("symbols name the functions of one module, and it has several")),
    }
}

impl Symbols {
    /// A module before it was stripped, or a map.
    pub fn parse(file: &[u8]) -> Result<Self> {
        match crate::wasm::is_wasm(file) {
            true => Symbols::from_unstripped(&Binary::parse(file)?),
            // One name in another encoding should not cost all the others.
            false => Symbols::from_map(&crate::text::decode_lossy(file).0),
        }
    }

    pub fn from_unstripped(binary: &Binary) -> Result<Self> {
        let module = core(binary)?;
        if module.custom("name").is_none() {
            return Err(Problem::error("it has no name section either"));
        }
        let names = module.names().all().iter().map(|&(index, name)| (index, name.into()));
        Ok(Symbols { names: names.collect(), shape: Some(shape(module)?), is_own: false })
    }

    /// The names that a module keeps for its own runtime.
    pub fn from_own_table(names: Vec<(u32, String)>) -> Self {
        Symbols { names, shape: None, is_own: true }
    }

    /// Emscripten's lines of `INDEX:NAME`, or Unity's JSON object from index to name.
    pub fn from_map(text: &str) -> Result<Self> {
        let names = if text.trim_start().starts_with('{') { object(text)? } else { lines(text)? };
        if names.is_empty() {
            return Err(Problem::error("it names no function"));
        }
        Ok(Symbols { names, shape: None, is_own: false })
    }

    /// The module with these names. It fails on any doubt, since a wrong name would send a hint to another function.
    pub fn naming<'a>(&'a self, bytes: &'a [u8]) -> Result<Binary<'a>> {
        let (binary, mut findings) = (Binary::parse(bytes)?, Findings::default());
        self.apply(&binary, &mut findings)?;
        findings
            .into_problems()
            .pop()
            .map_or(Ok(binary), |doubt| Err(Problem::error(doubt.message)))
    }

    /// Names the functions of the module, unless the symbols are plainly those of another build.
    /// Says whether they can be trusted.
    pub fn apply<'a>(&'a self, binary: &Binary<'a>, findings: &mut Findings) -> Result<bool> {
        let module = core(binary)?;
        let last = self.names.iter().map(|(index, _)| *index).max().unwrap_or(0);
        let reach = || format!("they go up to function {last}, and {}", module.which_have_bodies());
        let stale = |why| Err(Problem::error(format!("the symbols are of another build: {why}")));
        let mut doubt = match (&self.shape, shape(module)?) {
            _ if self.is_own => None,
            (Some(theirs), own) if (theirs.0, theirs.1.len()) != (own.0, own.1.len()) => {
                return stale("their module has another number of functions".into());
            }
            // A tool that strips a module may also encode its code anew.
            (Some(theirs), own) => {
                (*theirs != own).then(|| "the functions of their module have other sizes".into())
            }
            (None, _) if last >= module.functions.end => return stale(reach()),
            (None, _) => (last + 1 < module.functions.end).then(reach),
        };
        if doubt.is_none() && !self.is_own {
            doubt = self.contradiction(module)?.or_else(|| self.omission(module));
        }
        if let Some(doubt) = &doubt {
            findings.push(Problem::warning(format!("the symbols may be stale: {doubt}")));
        }
        module.prefer_names(self.names.iter().map(|(index, name)| (*index, &**name)).collect());
        Ok(doubt.is_none())
    }

    /// A map has a line for each function, whereas a name section may leave some out.
    fn omission(&self, module: &Module) -> Option<String> {
        let named: HashSet<u32> = self.names.iter().map(|(index, _)| *index).collect();
        let lacking = module.functions.clone().filter(|index| !named.contains(index)).count();
        (self.shape.is_none() && lacking > 0)
            .then(|| format!("they lack {lacking} of its functions"))
    }

    /// Most exports are named after their functions, or after a wrapper's. Minified ones tell nothing.
    fn contradiction(&self, module: &Module) -> Result<Option<String>> {
        const MAX_MINIFIED: usize = 2;
        let by_index: HashMap<u32, &str> =
            self.names.iter().map(|(at, name)| (*at, &**name)).collect();
        let known: HashSet<&str> = by_index.values().copied().collect();
        let mut exports: Vec<Export> =
            module.entries(SectionId::Export)?.map_while(Result::ok).collect();
        exports.retain(|it| {
            it.kind == ExternalKind::Func && it.name.len() > MAX_MINIFIED && known.contains(it.name)
        });
        let (right, wrong): (Vec<&Export>, Vec<_>) = exports
            .iter()
            .partition(|it| by_index.get(&it.index).is_some_and(|name| name.contains(it.name)));
        let first = wrong.first().filter(|_| wrong.len() >= right.len());
        Ok(first.map(|it| {
            format!("they give the name of the export `{}` to another function", it.name)
        }))
    }
}

fn object(text: &str) -> Result<Vec<(u32, String)>> {
    let names: BTreeMap<u32, String> = serde_json::from_str(text)
        .map_err(|error| Problem::error(format!("expected indices and names: {error}")))?;
    // Unity 2020 writes `mangled|readable`.
    let readable = |name: String| match name.split_once('|').filter(|_| name.starts_with('_')) {
        Some((_, readable)) => readable.into(),
        None => name,
    };
    Ok(names.into_iter().map(|(index, name)| (index, unescape(&readable(name)))).collect())
}

fn lines(text: &str) -> Result<Vec<(u32, String)>> {
    let text = text.replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r'])).filter(|(_, line)| !line.trim().is_empty());
    let names = lines.map(|(number, line)| {
        let parse =
            |(index, name): (&str, &str)| Some((index.trim().parse().ok()?, unescape(name.trim())));
        let wrong =
            || Problem::error(format!("line {number}: expected INDEX:NAME, as in `12:main`"));
        line.split_once(':').and_then(parse).ok_or_else(wrong)
    });
    names.collect()
}

/// Binaryen, which writes these maps, spells `f(int)` as `f\28int\29`.
fn unescape(name: &str) -> String {
    let mut pieces = name.split('\\');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece.bytes().skip(2))),
            None => bytes.extend([b'\\'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
