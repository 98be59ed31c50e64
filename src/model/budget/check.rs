//! A budget, and how a size tree stands against it.

use super::amount::Amount;
use crate::model::regroup::Matched;
use crate::model::{Hides, Node, Survey, Unread};
use serde::Serialize;
use wildmatch::WildMatch;

pub struct Budgets(pub(super) Vec<Budget>);

pub(super) struct Budget {
    /// A glob. Without one, the budget is for the whole file as it is on disk.
    pub name: Option<String>,
    pub measure: Measure,
    pub limit: Amount,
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

    fn of(self, matched: Matched) -> u64 {
        if self.is_compressed() { matched.compressed } else { matched.bytes }
    }
}

/// How one budget fared, in bytes.
#[derive(Debug, Serialize)]
pub struct Standing {
    pub name: Option<String>,
    pub measure: Measure,
    pub limit: u64,
    pub actual: i128,
    /// 0 within the budget.
    pub over: u64,
    /// Whether its glob matched anything.
    pub matched: bool,
    /// Why there may be more than `actual`. Such a budget fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
}

impl Standing {
    pub fn is_kept(&self) -> bool {
        self.over == 0 && self.unchecked.is_none()
    }
}

/// An input, as budgets see it.
pub type Side<'a> = (&'a Node, &'a Survey);

impl Budgets {
    pub fn has(&self, wanted: impl Fn(Measure) -> bool) -> bool {
        self.0.iter().any(|budget| wanted(budget.measure))
    }

    /// Without an old side, only the sizes are checked.
    pub fn check(&self, old: Option<Side>, new: Side) -> Vec<Standing> {
        let checked = self.0.iter().filter(|budget| old.is_some() || !budget.measure.is_growth());
        checked.map(|budget| budget.check(old, new)).collect()
    }
}

/// What a budget applies to on each side.
#[derive(Default)]
struct Found {
    old: Option<Matched>,
    new: Option<Matched>,
}

impl Found {
    fn in_trees(glob: &WildMatch, old: Option<&Node>, new: Option<&Node>) -> Found {
        let [old, new] = [old, new].map(|root| root?.matching(glob));
        Found { old, new }
    }

    fn both(&self) -> impl Iterator<Item = Matched> {
        self.old.into_iter().chain(self.new)
    }

    fn has_owner(&self) -> bool {
        self.both().any(|matched| matched.has_owner)
    }

    fn largest(&self) -> Option<u64> {
        self.both().map(|matched| matched.bytes).max()
    }
}

impl Budget {
    fn check(&self, old: Option<Side>, new: Side) -> Standing {
        let whole = |root: &Node, bytes| Matched {
            bytes,
            compressed: root.compressed.unwrap_or(0),
            ..Matched::default()
        };
        let (found, unchecked) = match &self.name {
            Some(name) => self.find(name, old, new),
            None => {
                let [old, new] =
                    [old, Some(new)].map(|side| side.map(|s| whole(s.0, s.0.on_disk())));
                (Found { old, new }, None)
            }
        };
        let [before, after] = [found.old, found.new].map(|m| m.map_or(0, |m| self.measure.of(m)));
        let (limit, base) = match self.measure.is_growth() {
            true => (self.limit.of(before), before),
            false => (self.limit.of(self.measure.of(whole(new.0, new.0.bytes))), 0),
        };
        Standing {
            name: self.name.clone(),
            measure: self.measure,
            limit,
            actual: i128::from(after) - i128::from(base),
            over: after.saturating_sub(base).saturating_sub(limit),
            matched: found.both().next().is_some(),
            unchecked,
        }
    }

    /// What a glob matches, and why that may not be all.
    fn find(&self, name: &str, old: Option<Side>, new: Side) -> (Found, Option<String>) {
        let glob = WildMatch::new(name);
        let mut found = Found::in_trees(&glob, old.map(|old| old.0), Some(new.0));
        // The old side counts only for growth.
        let old = old.filter(|_| self.measure.is_growth());
        // A view by owner has no node for a file that was decoded.
        let old_files = old.and_then(|old| old.1.files.as_ref());
        let files = Found::in_trees(&glob, old_files, new.1.files.as_ref());
        if !found.has_owner() && files.largest() > found.largest() {
            found = files;
            if old.is_some() && old_files.is_none() {
                let unknown = Found { old: found.new, ..found };
                return (unknown, Some("the old sizes were not saved --by structure".into()));
            }
        }
        let names_files = !found.has_owner() && (found.largest().is_some() || is_like_a_path(name));
        // A function that kept its name is all there, but a namespace may have lost most of its own.
        let is_found_by_name = found.largest().is_some()
            && !name.contains(['*', '?'])
            && !found.both().any(|it| it.has_group);
        let is_like_symbols = name.contains("::") || found.both().any(|it| it.has_function);
        let may_hide = |unread: &&Unread| {
            let could_match = match unread.hides {
                Hides::Functions => !names_files && !is_found_by_name,
                Hides::Symbols => !names_files && !is_found_by_name && is_like_symbols,
                Hides::Names => !names_files,
                Hides::Anything => true,
            };
            // A file that matches itself is counted whole, whatever is in it.
            could_match && !glob.matches(&unread.path)
        };
        let sides = [Some(new), old].into_iter().flatten();
        let unread = sides.flat_map(|side| &side.1.unread).find(may_hide);
        (found, unread.map(|unread| format!("{} {}", unread.path, unread.reason)))
    }
}

/// Whether a glob such as `assets/*` or `*.pdb` is plainly meant for files.
fn is_like_a_path(glob: &str) -> bool {
    let is_ending = |text: &str| text.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    glob.contains('/') || glob.strip_prefix("*.").is_some_and(is_ending)
}
