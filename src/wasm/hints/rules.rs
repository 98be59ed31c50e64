//! Rules that give hints to selected functions, from the command line or a file.

use super::function_hint::Hint;
use super::module_hints::{Dialect, Hints};
use crate::model::Problem;
use crate::wasm::binary::Binary;
use crate::wasm::select::{Finder, Selector, no_match};
use crate::wasm::{Result, within};
use std::ops::Range;
use std::str::FromStr;

#[derive(Clone, Debug)]
pub struct Rule {
    pub(super) selector: Selector,
    pub(super) hint: Hint,
    /// The one module of a component that it is for.
    pub(super) module: Option<usize>,
    /// In the rules file.
    pub(super) line: Option<usize>,
}

impl Rule {
    #[cfg(feature = "cli")]
    pub fn selects_by_name(&self) -> bool {
        matches!(self.selector, Selector::Glob(_))
    }
}

impl Rule {
    pub fn new(selector: &str, hint: &str) -> Result<Self> {
        Ok(Rule { selector: selector.parse()?, hint: hint.parse()?, module: None, line: None })
    }

    fn apply(&self, scope: Range<usize>, finders: &[Finder], hints: &mut [Hints]) -> Result<()> {
        if matches!(self.selector, Selector::Indices(..)) && scope.len() > 1 {
            return Err(Problem::error(format!(
                "`{}` is ambiguous in a component of {} modules; name one with --module, \
                 or with `module` in a rule",
                self.selector,
                scope.len()
            )));
        }
        let mut matched = false;
        for index in scope.clone() {
            for function in finders[index].find(&self.selector) {
                if let Some(hint) = hints[index].get_mut(function) {
                    *hint = self.hint;
                    matched = true;
                }
            }
        }
        if matched { Ok(()) } else { Err(no_match(&self.selector, &finders[scope])) }
    }
}

/// `SELECTOR=HINT`.
impl FromStr for Rule {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self> {
        // Both sides may hold `=`, as in `operator==*=byte=6`, so each is tried in turn.
        let mut splits = text.match_indices('=').map(|(at, _)| (&text[..at], &text[at + 1..]));
        let first = splits.clone().next();
        match splits.find(|(_, hint)| hint.parse::<Hint>().is_ok()).or(first) {
            Some((selector, hint)) => Rule::new(selector, hint),
            None => Err(Problem::error("expected SELECTOR=HINT, such as all=eager")),
        }
    }
}

/// Where several match a function, the last one wins.
#[derive(Clone, Debug, Default)]
pub struct Rules(pub Vec<Rule>);

impl Rules {
    /// Changes the hints of each module, or of `module` alone where a rule names none itself.
    pub fn apply(&self, binary: &Binary, module: Option<usize>, hints: &mut [Hints]) -> Result<()> {
        let finders: Vec<_> = binary.modules.iter().map(Finder::new).collect();
        for rule in &self.0 {
            let scope = binary.scope(rule.module.or(module)).map_err(|p| on_line(rule.line, p))?;
            for hints in &mut hints[scope.clone()] {
                if !hints.legacy || hints.priority.is_none() {
                    hints.set_dialect(Dialect::V8);
                }
            }
            rule.apply(scope, &finders, hints).map_err(|p| on_line(rule.line, p))?;
        }
        Ok(())
    }
}

pub fn on_line(line: Option<usize>, problem: Problem) -> Problem {
    match line {
        Some(line) => within(format_args!("line {line}"), problem),
        None => problem,
    }
}
