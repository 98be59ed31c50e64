//! A Wasm file in the neutral model.

mod disasm;
mod graph;
mod heat;
mod interface;
#[cfg(feature = "cli")]
mod overview;
mod size;
mod symbols;

pub use disasm::{Choice, Counted, Counts};
pub use heat::Heat;
#[cfg(feature = "cli")]
pub use overview::{overview, summarize};
pub use symbols::Symbols;

use crate::model::{
    Alias, Item, Items, Model, Node, Pairs, Problem, Severity, Signal, Value, Want,
};
use crate::names::{generics, owners};
use crate::wasm::binary::Binary;
use crate::wasm::hints::instructions;
use crate::wasm::hints::module_hints::Hints;
use crate::wasm::hints::sections::{Kind, decode};
use crate::wasm::limits::MAX_DESCRIBED;
use crate::wasm::module::Module;
use crate::wasm::{Findings, Result, Rewritten, Selector, features, proposals, within};
use std::sync::Arc;

/// The name of the format, which keys its facts.
pub const FORMAT: &str = "wasm";

/// What can be asked of a Wasm module and of no other format.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Extras {
    pub symbols: Option<Arc<Symbols>>,
    /// In a size tree, put each function under the one that alone keeps it alive.
    pub retained: bool,
    /// By owner, put the instances of each generic function together.
    pub generics: bool,
    /// In place of a tree, say what keeps these functions alive.
    pub why: Option<Selector>,
    /// For those two, the selectors of further entry points.
    pub roots: Vec<String>,
    /// Give all references.
    pub references: bool,
    /// Give the references to what these globs select.
    pub uses: Vec<String>,
    /// Give each item its other names, under [`Alias::KEY`].
    pub aliases: bool,
    /// In a size tree, grade each function by how much it ran.
    #[cfg_attr(feature = "cli", borsh(skip))]
    pub heat: Option<Arc<dyn Heat>>,
    /// Among the facts, give the proposals that it uses, which takes a pass over all the code.
    pub features: bool,
    /// Leave out the functions and the data segments, and read no name.
    pub sections_only: bool,
    /// What a view shows.
    pub choice: Choice,
}

impl Extras {
    /// Whether the answer needs the call graph.
    pub fn reads_calls(&self) -> bool {
        self.retained || self.why.is_some()
    }

    pub fn gives_references(&self) -> bool {
        self.references || !self.uses.is_empty()
    }
}

/// Fails if the file cannot be cut into sections and functions, or if `extras` do not fit it.
pub fn describe(bytes: &[u8], want: Want, extras: &Extras) -> Result<Model> {
    let binary = Binary::parse(bytes)?;
    let mut model = Model::default();
    let mut findings = Findings::default();
    let has_names = want.is_tree() || want == Want::Items || extras.gives_references();
    if has_names {
        check_count(&binary)?;
    }
    let is_misnamed = match &extras.symbols {
        Some(symbols) => !symbols.apply(&binary, &mut findings)?,
        None => false,
    };
    let valid = want != Want::Check || is_valid(&binary, &mut findings);
    let mut hinted = 0;
    for (index, module) in binary.modules.iter().enumerate() {
        let hints = decode(module, &mut findings);
        Rewritten::warn(module, &mut findings);
        hinted += hints.hinted().count();
        let index = binary.is_component().then_some(index);
        match want {
            Want::Check if valid => instructions::verify(module, &hints, &mut findings)?,
            Want::Items if !extras.sections_only => {
                add_functions(&mut model.items, module, index, &hints, extras.aliases)?;
            }
            Want::Structure | Want::Owners if extras.why.is_none() => {
                let nodes = nodes(&binary, module, want, extras, &hints, &mut findings)?;
                match index.filter(|_| want == Want::Structure || extras.retained) {
                    Some(index) => {
                        model.nodes.push(Node::branch("module", format!("module {index}"), nodes))
                    }
                    None => model.nodes.extend(nodes),
                }
            }
            // The bodies are walked even so, which finds a code section that lies about their count.
            _ => drop(module.bodies()?),
        }
    }
    model.facts = facts(&binary, hinted);
    if let Some(selector) = &extras.why {
        graph::why(&binary, selector, &extras.roots, &mut model)?;
    }
    graph::missed_roots(&binary.modules, &extras.roots)?
        .into_iter()
        .for_each(|it| findings.push(it));
    model.references =
        extras.gives_references().then(|| graph::references(&binary, &extras.uses)).transpose()?;
    if want == Want::Items
        && let Err(problem) = interface::add(&mut model.items, &binary)
    {
        findings.push(within("not all imports and exports are listed", problem));
    }
    match extras.features.then(|| features::used(&binary)) {
        Some(Ok(used)) => model.facts.push_features(&features::names(used)),
        Some(Err(problem)) => findings.push(within("its features are unknown", problem)),
        None => {}
    }
    if has_names && !extras.sections_only {
        signal_missing_names(&binary, extras, &mut model.facts);
    }
    if is_misnamed {
        let why = "its symbols may be cut off or of another build";
        model.facts.push(Signal::Misnamed.key(), Value::Label(why.into()));
    }
    model.problems = findings.into_problems();
    if want != Want::Check {
        // A module with bad hints is still a module, and is described in full.
        model.problems.iter_mut().for_each(|problem| problem.severity = Severity::Warning);
    }
    Ok(model)
}

fn nodes(
    binary: &Binary,
    module: &Module,
    want: Want,
    extras: &Extras,
    hints: &Hints,
    findings: &mut Findings,
) -> Result<Vec<Node>> {
    if extras.sections_only {
        module.bodies()?;
        return size::sections_with(module, |_| Ok(Vec::new()));
    }
    let mut functions = size::functions(module, hints)?;
    if let Some(heat) = &extras.heat {
        heat::grade(&mut functions, binary, &**heat, findings)?;
    }
    match want {
        _ if extras.retained => {
            size::sections(module, graph::retained(module, functions, &extras.roots)?)
        }
        Want::Owners if extras.generics => size::sections(module, generics::regroup(functions)),
        Want::Owners => {
            let names = module.names().all().iter().map(|&(_, name)| name);
            Ok(owners::regroup(names, size::sections(module, functions)?))
        }
        _ => size::sections(module, functions),
    }
}

/// The code of the chosen functions, as the view `graph` or else as a listing.
pub fn render(bytes: &[u8], view: &str, extras: &Extras) -> Result<Model> {
    use crate::report::code;
    let binary = Binary::parse(bytes)?;
    let (mut model, mut findings) = (Model::default(), Findings::default());
    if let Some(symbols) = &extras.symbols {
        symbols.apply(&binary, &mut findings)?;
    }
    signal_missing_names(&binary, extras, &mut model.facts);
    let write = if view == "graph" { code::dot } else { code::text };
    let text = model.text.insert(String::new());
    disasm::disassemble(&binary, &extras.choice, &mut findings, |routine| write(text, &routine))?;
    Ok(Model { problems: findings.into_problems(), ..model })
}

/// Tells the host if most functions have no names, and if Go's runtime may have them.
fn signal_missing_names(binary: &Binary, extras: &Extras, facts: &mut Pairs) {
    let count = |of: fn(&Module) -> usize| binary.modules.iter().map(of).sum::<usize>();
    let named = count(|module| module.names().all().chunk_by(|a, b| a.0 == b.0).count());
    if named * 2 >= count(|module| module.functions.len()) {
        return;
    }
    facts.push(Signal::Nameless.key(), Value::Label("--symbols gives them".into()));
    if extras.symbols.is_none() && !binary.is_component() && binary.modules.iter().any(is_from_go) {
        facts.push(Signal::NameTable.key(), Value::Flag(true));
    }
}

/// Whether Go's own compiler made it. Its producers section says so, and so does its import of Go's glue.
fn is_from_go(module: &Module) -> bool {
    let has = |section: Option<&crate::wasm::Section>, mark: &[u8]| {
        section.is_some_and(|section| section.payload.windows(mark.len()).any(|part| part == mark))
    };
    has(module.custom("producers"), b"Go cmd/compile")
        || has(module.section(wasm_encoder::SectionId::Import), b"runtime.wasmExit")
}

fn check_count(binary: &Binary) -> Result<()> {
    let count = |module: &Module| module.functions.len() + size::segment_count(module);
    match binary.modules.iter().map(count).sum() {
        ..=MAX_DESCRIBED => Ok(()),
        _ => {
            Err(Problem::error(format!("it has more than {MAX_DESCRIBED} functions and segments")))
        }
    }
}

fn is_valid(binary: &Binary, findings: &mut Findings) -> bool {
    let result = proposals::judge(binary);
    let is_valid = result.is_ok();
    result.unwrap_or_else(|error| vec![error]).into_iter().for_each(|found| findings.push(found));
    is_valid
}

fn facts(binary: &Binary, hinted: usize) -> Pairs {
    let sum = |count: fn(&Module) -> usize| {
        Value::Count(binary.modules.iter().map(count).sum::<usize>() as u64)
    };
    let mut facts = Pairs::default();
    facts.push("modules", sum(|_| 1));
    facts.push("functions", sum(|module| module.functions.len()));
    facts.push("imported_functions", sum(|module| module.functions.start as usize));
    facts.push("hinted_functions", Value::Count(hinted as u64));
    facts.push("hint_sections", sum(|module| module.sections.iter().filter_map(Kind::of).count()));
    facts.push("component", Value::Flag(binary.is_component()));
    for kind in Rewritten::ALL {
        if binary.modules.iter().any(|module| kind.mark(module).is_some()) {
            facts.push(kind.word(), Value::Flag(true));
        }
    }
    facts
}

fn add_functions(
    items: &mut Items,
    module: &Module,
    index: Option<usize>,
    hints: &Hints,
    with_aliases: bool,
) -> Result<()> {
    items.extend(module.functions.clone().zip(module.bodies()?).map(|(function, body)| {
        // Most have one attribute, and the usual room for four would outweigh the rest of the item.
        let mut attributes = Pairs(Vec::with_capacity(1));
        if let Some(index) = index {
            attributes.push("module", Value::Number(index as i64));
        }
        attributes.push("function", Value::Number(function.into()));
        let words = hints.words(function);
        if !words.is_empty() {
            attributes.push("hint", Value::Label(words));
        }
        if with_aliases {
            let others = module.names().others(function).map(String::from);
            attributes.push(Alias::KEY, Value::Path(others.collect()));
        }
        let (name, bytes) = (module.names().label(function), Some(body.as_bytes().len() as u64));
        Item { kind: "function".into(), name, bytes, attributes }
    }));
    Ok(())
}
