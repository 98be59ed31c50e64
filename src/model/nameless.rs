//! Compares code as a whole where one build has lost the names that the other has.
//!
//! A name that only one side has is then no sign that anything was added or removed.

use super::diff::{Change, Delta};
use super::outline::{Outline, Scope, is_owner};
use super::stem::stem;
use super::{Survey, Unread};
use serde::Serialize;
use std::collections::HashSet;

const ROW: &str = "(not compared by name)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Loss {
    Stripped,
    Obfuscated,
}

/// A file of one side whose code could not be compared by name.
#[derive(Debug, Serialize)]
pub struct Nameless {
    /// `old` or `new`.
    pub side: &'static str,
    pub path: String,
    pub loss: Loss,
    #[serde(skip)]
    within: Option<String>,
}

impl Loss {
    fn of(unread: &Unread) -> Option<Loss> {
        match unread.is_stripped() {
            true => Some(Loss::Stripped),
            false => unread.is_obfuscated().then_some(Loss::Obfuscated),
        }
    }

    /// Whether the name of a node is one that it takes away.
    fn takes(self, node: &Delta) -> bool {
        fn has_symbol(node: &Delta) -> bool {
            matches!(&*node.kind, "function" | "data") || node.children.iter().any(has_symbol)
        }
        match self {
            Loss::Stripped => (is_owner(&node.kind) || node.kind == "data") && has_symbol(node),
            Loss::Obfuscated => {
                matches!(&*node.kind, "package" | "type" | "method" | "field") && !has_symbol(node)
            }
        }
    }
}

/// Joins into one row the siblings that only one side has, wherever lost names may be the cause.
/// `inputs` are the paths of the two inputs. Gives the files for which it did.
pub fn join(root: &mut Delta, inputs: [&str; 2], surveys: &[Survey; 2]) -> Vec<Nameless> {
    let mut found = Vec::new();
    for loss in [Loss::Stripped, Loss::Obfuscated] {
        let [old, new] = surveys.each_ref().map(|survey| {
            Vec::from_iter(survey.unread.iter().filter(|file| Loss::of(file) == Some(loss)))
        });
        let (side, mut files, others) =
            if old.len() > new.len() { (0, old, new) } else { (1, new, old) };
        // Where both have a nameless file, each has the names that the other has. Made-up ones differ.
        let is_of_both =
            others.len() == files.len() || !others.is_empty() && loss == Loss::Obfuscated;
        let had = HashSet::<_>::from_iter(others.iter().map(|it| stem("file", &it.path)));
        files.retain(|file| !is_of_both && !had.contains(&stem("file", &file.path)));
        let files = Vec::from_iter(files.into_iter().map(|file| Nameless {
            side: ["old", "new"][side],
            path: file.path.clone(),
            loss,
            within: file.within.clone(),
        }));
        let is_input = files.iter().any(|file| file.path == inputs[side] && file.within.is_none());
        let joiner = Joiner { loss, files: &files, is_input };
        let mut bytes = [0, 0];
        joiner.below(root, &Scope::ROOT, true, &mut |one_sided| {
            one_sided.iter().for_each(|it| bytes = [bytes[0] + it.old, bytes[1] + it.new]);
            one_sided
        });
        // If the side with the names has next to nothing of its own, the nameless file is a new one.
        let (named, nameless) = (bytes[1 - side], bytes[side]);
        if named > 0 && (is_input && loss == Loss::Stripped || named >= nameless / 4) {
            joiner.below(root, &Scope::ROOT, true, &mut |one_sided| vec![row(&one_sided)]);
            found.extend(files);
        }
    }
    found
}

fn row(one_sided: &[Delta]) -> Delta {
    let mut row = Delta::fold(ROW.into(), one_sided);
    row.change = Change::of(row.old, row.new);
    row
}

struct Joiner<'a> {
    loss: Loss,
    files: &'a [Nameless],
    /// Whether the input itself is among the files.
    is_input: bool,
}

impl Joiner<'_> {
    /// Has `replace` say what becomes of the children that only one side has, at every depth.
    /// `is_affected` says whether the code right below `parent` may be that of the files.
    fn below(
        &self,
        parent: &mut Delta,
        scope: &Scope,
        is_affected: bool,
        replace: &mut impl FnMut(Vec<Delta>) -> Vec<Delta>,
    ) {
        if self.files.is_empty() {
            return;
        }
        let is_one_sided = |node: &Delta| matches!(node.change, Change::Added | Change::Removed);
        let is_lost = |node: &mut Delta| {
            is_affected && is_one_sided(node) && self.loss.takes(node) && {
                let name = scope.name(node).qualified();
                self.files
                    .iter()
                    .any(|file| file.within.as_ref().is_none_or(|it| name.starts_with(it)))
            }
        };
        let lost: Vec<_> = parent.children.extract_if(.., is_lost).collect();
        for child in
            parent.children.iter_mut().filter(|it| !is_one_sided(it) && !it.children.is_empty())
        {
            let name = scope.name(child).qualified();
            let is_it = |file: &Nameless| stem("file", &file.path) == stem("file", &name);
            let is_affected = match &*child.kind {
                "file" => self.is_input || name.contains('#') || self.files.iter().any(is_it),
                _ => is_affected,
            };
            self.below(child, &Scope::of(child, &name), is_affected, replace);
        }
        if !lost.is_empty() {
            parent.children.extend(replace(lost));
            Delta::sort(&mut parent.children);
        }
    }
}
