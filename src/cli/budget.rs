//! Checks budgets for `size` and `diff`. It looks at the same trees whichever view is shown.

use super::by::By;
use super::message;
use super::view::View;
use crate::analysis::{Analysis, Request};
use crate::model::Node;
use crate::model::budget::{Meant, Measure, Side, Sighting, Standing};
use crate::names::tally;
use crate::report::budget;
use crate::wasm;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};

/// An input as it was read for the view that is shown.
pub struct Input<'a> {
    pub shown: &'a Analysis,
    /// How that was asked for, and the way to ask again. Saved sizes have neither.
    pub source: Option<(&'a Request, Analyze<'a>)>,
}

type Analyze<'a> = &'a dyn Fn(&Request) -> Analysis;

impl<'a> Input<'a> {
    /// The input in another view, or `None` if the shown one has the same trees.
    fn read(&self, view: &View, by: By) -> Option<Analysis> {
        let (request, analyze) = self.source.filter(|_| view.by.reads_as() != by)?;
        let mut analysis = analyze(&view.request_by(by, request));
        view.exclude(&mut analysis);
        Some(analysis)
    }

    /// `is_alone` is false beside saved sizes, whose whole is that of their own view.
    fn side(&self, view: &View, mut globs: Vec<&'a str>, is_alone: bool) -> Option<Side<'a>> {
        let Analysis { tree, report, survey, .. } = self.shown;
        let (tree, facts, unread) = (tree.as_ref()?, &report.facts, survey.unread.clone());
        let (root, has_classes) = (whole(tree), tree.has_classes());
        let mut side = Side { root, has_classes, facts, unread, sightings: Default::default() };
        // A name that is no file or owner may be that of a section, or else that of a source file.
        for by in [By::Owner, By::Structure, By::Source] {
            let asked = Vec::from_iter(globs.iter().copied().filter(|glob| match by {
                By::Structure => glob.contains(['.', ' ']) || !glob.contains(['*', '?', ':']),
                By::Source => glob.contains(['.', '/']) && facts.0.contains_key(wasm::FORMAT),
                _ => true,
            }));
            // An exclusion may name an owner, which changes the whole.
            let has_whole = by == By::Owner && is_alone && survey.excluded.is_some();
            if self.source.is_none() || asked.is_empty() && !has_whole {
                continue;
            }
            let other = self.read(view, by);
            let Analysis { tree, survey, .. } = other.as_ref().unwrap_or(self.shown);
            if let Some(tree) = tree.as_ref().filter(|_| by == By::Owner) {
                (side.has_classes, side.unread) = (tree.has_classes(), survey.unread.clone());
                side.root = if has_whole { whole(tree) } else { side.root };
            }
            let Some(files) = &survey.files else {
                let reason = format!("{} cannot be read --by {}", report.path, by.name());
                side.sightings.extend(asked.into_iter().map(|glob| (glob, Err(reason.clone()))));
                break;
            };
            for (glob, found) in asked.iter().zip(tally(files, &asked)) {
                if by == By::Owner {
                    side.sightings.insert(glob, Ok(found));
                } else if found.is_matched() {
                    side.sightings.insert(glob, Ok(Sighting { meant: Meant::Files, ..found }));
                }
            }
            globs.retain(|glob| !side.sightings[glob].as_ref().is_ok_and(Sighting::is_matched));
        }
        Some(side)
    }
}

/// Without an old side, only the sizes are checked.
pub fn check(view: &View, old: Option<Input>, new: Input) -> Vec<Standing> {
    let Some(budgets) = &view.budgets else { return Vec::new() };
    let globs = |wanted: &dyn Fn(Measure) -> bool| {
        Vec::from_iter(BTreeSet::from_iter(budgets.globs(wanted)))
    };
    let is_alone = old.as_ref().is_none_or(|old| old.source.is_some());
    let Some(is) = new.side(view, globs(&|it| old.is_some() || !it.is_growth()), is_alone) else {
        return Vec::new();
    };
    let was = old.map(|old| {
        let globs = globs(&Measure::is_growth);
        let mut was = old.side(view, globs.clone(), is_alone)?;
        if !is_alone {
            was.sightings = of_saved(&globs, [old.shown, new.shown], &is, view.by);
        }
        Some(was)
    });
    budgets.check(was.as_ref().map(Option::as_ref), &is)
}

fn whole(tree: &Node) -> Node {
    let Node { stored, compressed, .. } = *tree;
    Node { stored, compressed, ..Node::leaf("file", &tree.name, tree.bytes) }
}

/// Saved sizes have one view, and may have a list of their files. Each answers for a glob only if the same
/// tree of the new build gives the right sum.
fn of_saved<'a>(
    globs: &[&'a str],
    [old, new]: [&Analysis; 2],
    is: &Side,
    by: By,
) -> BTreeMap<&'a str, Result<Sighting, String>> {
    let sum = |found: &Sighting| found.sum(|_| false)[0];
    let other = if by.basis() == By::Owner { By::Structure } else { By::Owner };
    let unknown = Err(format!("the old sizes were not saved --by {}", other.name()));
    let mut found = BTreeMap::from_iter(globs.iter().map(|glob| (*glob, unknown.clone())));
    let files = new.survey.files.as_ref().map(Node::only_files);
    for (old, new) in [(&old.survey.files, &files), (&old.tree, &new.tree)] {
        let Some((old, new)) = old.as_ref().zip(new.as_ref()) else { continue };
        for ((glob, was), shown) in globs.iter().zip(tally(old, globs)).zip(tally(new, globs)) {
            let is_right = is.sightings[glob].as_ref().is_ok_and(|found| sum(found) == sum(&shown));
            if is_right && !found[glob].as_ref().is_ok_and(|other| sum(other) > sum(&was)) {
                found.insert(glob, Ok(was));
            }
        }
    }
    found
}

/// Tells how each budget fared, after the result was `written`, and returns whether all are kept.
pub fn tell(standings: &[Standing], written: Result<()>) -> Result<bool> {
    for standing in standings {
        let say = match standing {
            _ if !standing.is_kept() => message::error,
            Standing { left_out: Some(_), .. } => message::warning,
            _ => message::status,
        };
        say(budget::sentence(standing, |glob| format!("`{glob}`")));
    }
    written.map(|()| standings.iter().all(Standing::is_kept))
}
