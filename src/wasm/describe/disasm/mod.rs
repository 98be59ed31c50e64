//! The code of chosen functions, with their hints and a profile's counts at each instruction.

mod flow;
mod print;

use crate::model::code::{Count, Routine, Runs};
use crate::model::{Problem, Severity};
use crate::wasm::hints::instructions;
use crate::wasm::select::Finder;
use crate::wasm::{
    Binary, Findings, Hint, Hints, Module, Result, Selector, decode, features, within,
};
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Debug;
use std::sync::Arc;
use wasmparser::{FuncToValidate, FunctionBody, TypeRef, ValidatorResources};

/// About so much code is held as text at once.
const BATCH_BYTES: u64 = 1 << 18;

/// Which functions to show, and with what.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Choice {
    pub functions: Option<Selector>,
    /// A glob for the crate, package, namespace or type that they must belong to.
    pub owner: Option<String>,
    /// Give the depth of the stack, for which they must be valid.
    pub stack: bool,
    #[cfg_attr(feature = "cli", borsh(skip))]
    pub profile: Option<Arc<dyn Counts>>,
}

/// A record of what the instructions of a module did.
pub trait Counts: Debug + Send + Sync {
    /// The position of the module that it is of, and each function that ran, by index.
    fn of(
        &self,
        binary: &Binary,
        findings: &mut Findings,
    ) -> Result<(usize, HashMap<u32, Counted>)>;
}

#[derive(Debug, Default)]
pub struct Counted {
    pub runs: Runs,
    /// By offset. The functions that a call reached need no names.
    pub sites: HashMap<u32, Count>,
}

/// Hands each chosen function to `visit`, in the order of the file. No other body is decoded.
/// One that is malformed is left out, with an error among the findings.
pub fn disassemble(
    binary: &Binary,
    choice: &Choice,
    findings: &mut Findings,
    mut visit: impl FnMut(Routine),
) -> Result<()> {
    let chosen = Vec::from_iter(binary.modules.iter().map(|module| choose(module, choice)));
    let profile = choice.profile.as_ref().filter(|_| chosen.iter().any(|it| !it.is_empty()));
    let profile = profile.map(|profile| profile.of(binary, findings)).transpose()?;
    for (position, (module, chosen)) in binary.modules.iter().zip(chosen).enumerate() {
        if chosen.is_empty() {
            continue;
        }
        let validators = || features::functions(binary.bytes, module.range.clone());
        let reader = Reader {
            module,
            position: binary.is_component().then_some(position),
            names: names(module)?,
            hints: hints_of(module, &chosen, findings),
            profile: profile.as_ref().filter(|(of, _)| *of == position).map(|(_, counts)| counts),
            validators: if choice.stack { validators()? } else { Vec::new() },
        };
        let (printer, bodies) = (print::Printer::new(module)?, module.bodies()?);
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for &function in &chosen {
            match reader.read(function, &bodies[(function - module.functions.start) as usize]) {
                Ok(routine) => bytes += batch.push_mut(routine).bytes,
                Err(problem) => findings.push(within(format_args!("function {function}"), problem)),
            }
            if bytes >= BATCH_BYTES || chosen.last() == Some(&function) {
                printer.print(binary.bytes, &mut batch)?;
                batch.drain(..).for_each(&mut visit);
                bytes = 0;
            }
        }
    }
    Ok(())
}

fn choose(module: &Module, choice: &Choice) -> BTreeSet<u32> {
    let finder = Finder::new(module);
    let mut chosen = finder.find(choice.functions.as_ref().unwrap_or(&Selector::All));
    if let Some(owner) = &choice.owner {
        let globs = [("", ""), ("", "::*"), ("*::", "::*"), ("", ".*")];
        let globs = globs.map(|(before, after)| Selector::Glob([before, owner, after].concat()));
        let owned = BTreeSet::from_iter(globs.iter().flat_map(|glob| finder.find(glob)));
        chosen.retain(|function| owned.contains(function));
    }
    chosen.into_iter().collect()
}

/// Only those of the imports are filled in.
fn names(module: &Module) -> Result<Vec<OnceCell<Option<String>>>> {
    let mut names = Vec::new();
    module.each_import(|import| {
        if matches!(import.ty, TypeRef::Func(_) | TypeRef::FuncExact(_)) {
            let name = module.demangler.demangle(import.name);
            names.push(
                Some([import.module, ".", name.as_deref().unwrap_or(import.name)].concat()).into(),
            );
        }
        Ok(())
    })?;
    names.resize(module.functions.end as usize, OnceCell::new());
    Ok(names)
}

/// A bad hint does not keep the code from being shown, so it is only warned of.
fn hints_of(module: &Module, chosen: &BTreeSet<u32>, findings: &mut Findings) -> Hints {
    let mut flaws = Findings::default();
    let mut hints = decode(module, &mut flaws);
    hints.branches.retain(|site, _| chosen.contains(&site.function));
    hints.frequencies.retain(|site, _| chosen.contains(&site.function));
    hints.targets.retain(|site, _| chosen.contains(&site.function));
    // It fails only on malformed code, which is reported when that is read.
    let _ = instructions::verify(module, &hints, &mut flaws);
    for flaw in flaws.into_problems() {
        findings.push(Problem { severity: Severity::Warning, ..flaw });
    }
    hints
}

struct Reader<'m, 'a> {
    module: &'m Module<'a>,
    position: Option<usize>,
    /// That of each function, which is demangled once however often it is called.
    names: Vec<OnceCell<Option<String>>>,
    hints: Hints,
    profile: Option<&'m HashMap<u32, Counted>>,
    /// One for each declared function, or none.
    validators: Vec<(FuncToValidate<ValidatorResources>, FunctionBody<'a>)>,
}

impl Reader<'_, '_> {
    fn name(&self, function: u32) -> Option<String> {
        let own = || self.module.names().get(function).map(String::from);
        self.names.get(function as usize)?.get_or_init(own).clone()
    }

    /// All but the text.
    fn read(&self, function: u32, body: &FunctionBody) -> Result<Routine> {
        let mut steps = flow::steps(body, |callee| self.name(callee))?;
        if let Some((own, _)) =
            self.validators.get((function - self.module.functions.start) as usize)
        {
            let mut validator = features::validator(own, own.features, Default::default());
            validator.read_locals(&mut body.get_binary_reader())?;
            for (step, operator) in steps.iter_mut().zip(body.get_operators_reader()?) {
                step.stack = Some(validator.operand_stack_height());
                validator.op(body.range().start + u64::from(step.offset), &operator?)?;
            }
        }
        for (offset, words) in self.hints.instruction_words(function) {
            if let Ok(at) = steps.binary_search_by_key(&offset, |step| step.offset) {
                steps[at].hints.push(words);
            }
        }
        let counted = self.profile.and_then(|profile| profile.get(&function));
        for step in steps.iter_mut().take_while(|_| counted.is_some()) {
            step.count = counted.and_then(|counted| counted.sites.get(&step.offset)).cloned();
            if let Some(Count::Call(_, reached)) = &mut step.count {
                reached.sort_by_key(|target| std::cmp::Reverse(target.times));
                reached.iter_mut().for_each(|target| target.name = self.name(target.function));
            }
        }
        let is_hinted = self.hints.get(function) != Hint::default();
        Ok(Routine {
            module: self.position,
            index: function,
            name: self.name(function),
            start: body.range().start,
            bytes: body.as_bytes().len() as u64,
            declarations: Vec::new(),
            hint: is_hinted.then(|| self.hints.whole_words(function)),
            runs: self.profile.map(|_| counted.map(|counted| counted.runs).unwrap_or_default()),
            steps,
        })
    }
}
