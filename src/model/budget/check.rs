//! A budget, and how an input stands against it. It passes only on what was seen.

use super::amount::Amount;
use super::sighting::{Files, Meant, Sighting};
use crate::model::{Facts, Hides, Node, Unread, Value};
use serde::Serialize;
use std::collections::BTreeMap;

pub struct Budgets(pub(super) Vec<Budget>);

pub(super) struct Budget {
    pub subject: Subject,
    pub measure: Measure,
    pub limit: Amount,
}

#[derive(Clone, PartialEq)]
pub(super) enum Subject {
    /// The input as it is on disk.
    Whole,
    Glob(String),
    /// As `diff` names it, such as `dex.method_references`.
    Fact(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Size,
    Growth,
    Compressed,
    CompressedGrowth,
}

impl Measure {
    pub fn is_growth(self) -> bool {
        matches!(self, Measure::Growth | Measure::CompressedGrowth)
    }

    pub fn is_compressed(self) -> bool {
        matches!(self, Measure::Compressed | Measure::CompressedGrowth)
    }

    fn of(self, [bytes, compressed]: [u64; 2]) -> u64 {
        if self.is_compressed() { compressed } else { bytes }
    }
}

/// How one budget fared, in bytes or in what its fact counts.
#[derive(Debug, Serialize)]
pub struct Standing {
    pub name: Option<String>,
    /// Whether `name` is that of a fact.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fact: bool,
    pub measure: Measure,
    pub limit: u64,
    pub actual: i128,
    /// 0 within the budget.
    pub over: u64,
    pub matched: bool,
    /// Why there may be more than `actual`. Such a budget fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
    /// What the user could write, so that it can be checked.
    #[serde(skip)]
    pub advice: Option<&'static str>,
    /// A file that was not read in the old build. What is in it is no part of the growth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
}

impl Standing {
    /// The one reason not to check a budget that names no file.
    pub const IDLE: &str = "it matches nothing";

    pub fn is_kept(&self) -> bool {
        self.over == 0 && self.unchecked.is_none()
    }
}

/// An input, as budgets see it.
pub struct Side<'a> {
    /// A leaf for the whole input.
    pub root: Node,
    pub has_classes: bool,
    pub facts: &'a Facts,
    pub unread: Vec<Unread>,
    /// What each glob selects, or why that is not known.
    pub sightings: BTreeMap<&'a str, Result<Sighting, String>>,
}

impl Budgets {
    pub fn has(&self, wanted: impl Fn(Measure) -> bool) -> bool {
        self.0.iter().any(|budget| wanted(budget.measure))
    }

    pub fn globs(&self, wanted: impl Fn(Measure) -> bool) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |budget| wanted(budget.measure)).filter_map(|budget| {
            if let Subject::Glob(glob) = &budget.subject { Some(&**glob) } else { None }
        })
    }

    /// Without an old side, only the sizes are checked. One that could not be read at all is `Some(None)`.
    pub fn check(&self, old: Option<Option<&Side>>, new: &Side) -> Vec<Standing> {
        let standing = |budget: &Budget| match (budget.measure.is_growth(), old) {
            (false, _) => Some(budget.check(None, new)),
            (true, None) => None,
            (true, Some(Some(old))) => Some(budget.check(Some(old), new)),
            (true, Some(None)) => Some(Standing {
                unchecked: Some("the old build could not be read".into()),
                ..budget.check(Some(new), new)
            }),
        };
        self.0.iter().filter_map(standing).collect()
    }
}

/// What was found of a budget's subject.
#[derive(Default)]
struct Found {
    before: u64,
    after: u64,
    /// What a percentage of growth is of, beyond `before`.
    also_before: u64,
    is_matched: bool,
    unchecked: Option<String>,
    advice: Option<&'static str>,
    left_out: Option<String>,
}

impl Budget {
    fn check(&self, old: Option<&Side>, new: &Side) -> Standing {
        let whole = |root: &Node, bytes| self.measure.of([bytes, root.compressed.unwrap_or(0)]);
        let (name, found) = match &self.subject {
            Subject::Glob(glob) => (Some(glob), self.of_glob(glob, old, new)),
            Subject::Fact(fact) => (Some(fact), of_fact(fact, old, new)),
            Subject::Whole => {
                let found = Found {
                    before: old.map_or(0, |old| whole(&old.root, old.root.on_disk())),
                    after: whole(&new.root, new.root.on_disk()),
                    is_matched: true,
                    unchecked: new.unread.iter().find(|it| it.hides == Hides::Size).map(told),
                    ..Found::default()
                };
                (None, found)
            }
        };
        let Found { before, after, also_before, is_matched, unchecked, advice, left_out } = found;
        let limit = match old {
            Some(_) => self.limit.of(before.saturating_add(also_before)),
            None => self.limit.of(whole(&new.root, new.root.bytes)),
        };
        // Only a ban is meant to match nothing. Any other such name is mistyped, or is out of date.
        let is_idle = unchecked.is_none() && !is_matched && !self.limit.is_zero();
        Standing {
            name: name.cloned(),
            fact: matches!(self.subject, Subject::Fact(_)),
            measure: self.measure,
            limit,
            actual: i128::from(after) - i128::from(before),
            over: after.saturating_sub(before).saturating_sub(limit),
            matched: is_matched,
            unchecked: unchecked.or(is_idle.then(|| Standing::IDLE.into())),
            advice: advice.or(is_idle.then_some("mend the name, or ban it with a limit of 0")),
            left_out,
        }
    }

    fn of_glob(&self, glob: &str, old: Option<&Side>, new: &Side) -> Found {
        let none = Sighting::default();
        let was = old.map_or(Ok(&none), |old| old.sightings[glob].as_ref());
        let (was, is) = match (was, &new.sightings[glob]) {
            (Ok(was), Ok(is)) => (was, is),
            (Err(reason), _) | (_, Err(reason)) => {
                return Found { unchecked: Some(reason.clone()), ..Found::default() };
            }
        };
        // A file that only the old side could not read is left out of both, or to mend it would look like growth.
        let flawed = Vec::from_iter(old.into_iter().flat_map(|old| old.missed(is, was)));
        let files = Files::new(flawed.iter().map(|(_, path)| *path));
        let [before, after] = [was, is].map(|it| self.measure.of(it.sum(|file| files.hold(file))));
        let missed = new.missed(is, is).next().map(|(unread, _)| unread);
        let advice = missed.and_then(|unread| match (unread.hides, is.meant) {
            (Hides::Anything, Meant::Files) => {
                Some("a name that starts with ./ means only that very path")
            }
            _ if glob.contains("::") => None,
            (Hides::Symbols, _) if new.has_classes => Some(
                "end the name with .* if it is a package of classes, or with / if it is a folder",
            ),
            (Hides::Functions | Hides::Symbols, _) => {
                Some("start the name with **/ if files or folders are meant")
            }
            _ => None,
        });
        Found {
            before,
            after,
            also_before: self.measure.of(was.sum(|file| !files.hold(file))),
            is_matched: was.is_matched() || is.is_matched(),
            unchecked: missed.map(told),
            advice,
            left_out: flawed.first().map(|(unread, _)| told(unread)),
        }
    }
}

impl Side<'_> {
    /// The files in which a glob might have selected more than it has `here`, each with its path inside the input.
    /// The `new` side knows best what the glob is for.
    fn missed(&self, new: &Sighting, here: &Sighting) -> impl Iterator<Item = (&Unread, &str)> {
        let paths = self.unread.iter().map(|unread| {
            (unread, if unread.path == self.root.name { "" } else { unread.path.as_str() })
        });
        paths.filter(|(unread, path)| here.may_miss(new.meant, unread, path))
    }

    /// A file whose facts are missing from the sums.
    fn uncounted(&self) -> Option<&Unread> {
        self.unread
            .iter()
            .find(|it| matches!(it.hides, Hides::Size | Hides::Anything | Hides::Code))
    }
}

fn told(unread: &Unread) -> String {
    format!("{} {}", unread.path, unread.reason)
}

fn of_fact(name: &str, old: Option<&Side>, new: &Side) -> Found {
    let number = |side: &Side| match side.facts.named(name)? {
        Value::Count(count) => Some(*count),
        value => value.to_string().parse().ok(),
    };
    let Some(after) = number(new) else {
        let unchecked = Some(new.uncounted().map_or(Standing::IDLE.into(), told));
        return Found {
            unchecked,
            advice: Some(
                "`hints inspect` lists the facts, and a budget needs one that is a number",
            ),
            ..Found::default()
        };
    };
    // The sums do not say how much of a fact is from the file that was mended.
    let left_out = old.and_then(Side::uncounted).map(told);
    let before = if left_out.is_some() { after } else { old.and_then(number).unwrap_or(0) };
    let unchecked = new.uncounted().map(told);
    Found { before, after, is_matched: true, unchecked, left_out, ..Found::default() }
}
