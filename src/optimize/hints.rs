//! The passes that write hint sections and remove them.

use super::pipeline::{Change, Pass, Refusal};
use super::warmup::BuiltIn;
use crate::model::Problem;
use crate::wasm::likeness::Found;
use crate::wasm::{self, Binary, Dialect, Hints, Kind, Rules, Symbols};
use std::sync::Arc;

/// What the hints are made for and gathered in.
pub struct Gathering<'g, 'a> {
    pub binary: &'g Binary<'a>,
    /// The one module of a component that the user chose.
    pub module: Option<usize>,
    /// For each module of the binary.
    pub hints: Vec<Hints>,
    /// The imports that are built-in functions, if a profile says which.
    pub built_ins: Option<Vec<BuiltIn>>,
    pub carried: Vec<Carried>,
}

/// A profile or saved hints of another build.
pub struct Carried {
    pub file: Option<String>,
    pub found: Found,
}

/// Something that hints come from.
pub trait Source {
    fn add_to(self: Box<Self>, gathering: &mut Gathering) -> Result<(), Refusal>;
}

impl Source for Rules {
    fn add_to(self: Box<Self>, to: &mut Gathering) -> Result<(), Refusal> {
        Ok(self.apply(to.binary, to.module, &mut to.hints)?)
    }
}

impl Source for wasm::Listing {
    fn add_to(self: Box<Self>, to: &mut Gathering) -> Result<(), Refusal> {
        let (hints, found) = self.restore(to.binary)?;
        to.hints = hints;
        to.carried.extend(found.into_iter().map(|found| Carried { file: None, found }));
        Ok(())
    }
}

/// One byte of the legacy section for each declared function.
pub struct RawBytes(pub Vec<u8>);

impl Source for RawBytes {
    fn add_to(self: Box<Self>, to: &mut Gathering) -> Result<(), Refusal> {
        let scope = to.binary.scope(to.module)?;
        if scope.len() != 1 {
            return Err(
                Problem::error("raw bytes are for one module; name it with --module").into()
            );
        }
        to.hints[scope.start] = Hints::from_bytes(&to.binary.modules[scope.start], &self.0)?;
        Ok(())
    }
}

/// A source that was read from the file of this name, which its refusals then name.
pub struct InFile<S>(pub String, pub S);

impl<S: Source> Source for InFile<S> {
    fn add_to(self: Box<Self>, to: &mut Gathering) -> Result<(), Refusal> {
        let InFile(name, source) = *self;
        let before = to.carried.len();
        let added = Box::new(source).add_to(to);
        to.carried[before..].iter_mut().for_each(|carried| carried.file = Some(name.clone()));
        added.map_err(|refusal| Refusal { file: Some(name), ..refusal })
    }
}

/// Writes hints in place of any sections of the same kinds.
#[derive(Default)]
pub struct Inject {
    /// A later one wins.
    pub sources: Vec<Box<dyn Source>>,
    pub module: Option<usize>,
    /// `None` leaves the choice of sections to the sources.
    pub dialect: Option<Dialect>,
    /// The names that the sources select and match by, in place of the module's own.
    pub symbols: Option<Arc<Symbols>>,
}

pub struct Injected {
    pub hints: Vec<Hints>,
    /// The functions of the first module that are to be compiled ahead, the most urgent first.
    pub early: Vec<u32>,
    /// Those of them that are to be optimized, the hottest first.
    pub hot: Vec<u32>,
    pub built_ins: Option<Vec<BuiltIn>>,
    pub carried: Vec<Carried>,
}

impl Pass for Inject {
    type Summary = Injected;

    fn run(self, binary: &Binary) -> Result<(Change, Injected), Refusal> {
        match self.symbols.clone() {
            Some(symbols) => self.write(&symbols.naming(binary.bytes)?),
            None => self.write(binary),
        }
    }
}

impl Inject {
    fn write(self, binary: &Binary) -> Result<(Change, Injected), Refusal> {
        binary.scope(self.module)?;
        let hints = binary.modules.iter().map(Hints::none).collect();
        let mut gathering =
            Gathering { binary, module: self.module, hints, built_ins: None, carried: Vec::new() };
        self.sources.into_iter().try_for_each(|source| source.add_to(&mut gathering))?;
        let Gathering { mut hints, built_ins, carried, .. } = gathering;
        // The legacy section cannot hold an order, so the order is taken before the conversion.
        let early = hints.first().map(Hints::early).unwrap_or_default();
        let hot = hints.first().map(Hints::hot).unwrap_or_default();
        if let Some(dialect) = self.dialect {
            hints.iter_mut().for_each(|hints| hints.convert(dialect));
        }
        let change = Change::of_sections(wasm::insertions(binary, &hints)?);
        Ok((change, Injected { hints, early, hot, built_ins, carried }))
    }
}

/// Removes every section of these kinds.
pub struct Strip<'a>(pub &'a [Kind]);

impl Pass for Strip<'_> {
    /// How many sections there were.
    type Summary = usize;

    fn run(self, binary: &Binary) -> Result<(Change, usize), Refusal> {
        let mut splices = Vec::new();
        for module in &binary.modules {
            splices.extend(wasm::removals(module, |kind| self.0.contains(&kind))?);
        }
        let count = splices.len();
        Ok((Change::of_sections(splices), count))
    }
}
