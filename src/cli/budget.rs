//! Checks budgets for `size` and `diff`. It looks at the same trees whichever view is shown.

use super::by::By;
use super::message;
use super::view::View;
use crate::analysis::{Analysis, Request};
use crate::model::Survey;
use crate::model::budget::{Meant, Measure, Side, Sighting, Standing};
use crate::names::tally;
use crate::report::budget;
use crate::wasm;
use anyhow::Result;
use std::borrow::Cow;
use std::collections::BTreeSet;

/// An input as it was read for the view that is shown.
pub struct Input<'a> {
    pub shown: &'a Analysis,
    /// How that was asked for, and the way to ask again. Saved sizes have neither.
    pub source: Option<(&'a Request, Analyze<'a>)>,
}

type Analyze<'a> = &'a dyn Fn(&Request) -> Analysis;

impl<'a> Input<'a> {
    /// The survey of a view, with its tree of files. It is read unless the shown view has it.
    fn survey(&self, view: &View, by: By) -> Cow<'a, Survey> {
        let Some((request, analyze)) = self.source.filter(|_| view.by.reads_as() != by) else {
            return Cow::Borrowed(&self.shown.survey);
        };
        let mut analysis = analyze(&view.request_by(by, request));
        view.exclude(&mut analysis);
        Cow::Owned(analysis.survey)
    }

    fn side(&self, view: &View, mut globs: Vec<&'a str>) -> Option<Side<'a>> {
        let Analysis { tree, report, survey, .. } = self.shown;
        let (root, facts, unread) = (tree.as_ref()?, &report.facts, survey.unread.clone());
        let mut side = Side { root, facts, unread, sightings: Default::default() };
        if self.source.is_none() {
            side.sightings
                .extend(globs.iter().copied().zip(tally(root, &globs).into_iter().map(Ok)));
            return Some(side);
        }
        // A name that is no file or owner may be that of a section, or else that of a source file.
        for by in [By::Owner, By::Structure, By::Source] {
            let asked = Vec::from_iter(globs.iter().copied().filter(|glob| match by {
                By::Structure => glob.contains(['.', ' ']) || !glob.contains(['*', '?', ':']),
                By::Source => glob.contains(['.', '/']) && facts.0.contains_key(wasm::FORMAT),
                _ => true,
            }));
            if asked.is_empty() {
                continue;
            }
            let survey = self.survey(view, by);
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
            if by == By::Owner {
                side.unread = survey.unread.clone();
            }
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
    let Some(is) = new.side(view, globs(&|it| old.is_some() || !it.is_growth())) else {
        return Vec::new();
    };
    let was = old.map(|old| {
        let mut was = old.side(view, globs(&Measure::is_growth))?;
        if old.source.is_none() {
            doubt_saved(&mut was, &is, view.by);
        }
        Some(was)
    });
    budgets.check(was.as_ref().map(Option::as_ref), &is)
}

/// Saved sizes have one view. That answers for a glob only if the same view of the new build gives the right sum.
fn doubt_saved(was: &mut Side, is: &Side, by: By) {
    let globs = Vec::from_iter(was.sightings.keys().copied());
    let sum = |found: &Sighting| found.sum(|_| false)[0];
    let other = if by.basis() == By::Owner { By::Structure } else { By::Owner };
    for (glob, shown) in globs.iter().zip(tally(is.root, &globs)) {
        if is.sightings[glob].as_ref().is_ok_and(|found| sum(found) != sum(&shown)) {
            let reason = format!("the old sizes were not saved --by {}", other.name());
            was.sightings.insert(glob, Err(reason));
        }
    }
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
