//! The result of `diff`, and the parts of it that its formats share.

use crate::model::budget::Standing;
use crate::model::diff::{Amounts, Delta, NoteChange};
use crate::model::nameless::{Loss, Nameless};
use crate::model::outline::{Row, walk};
use crate::model::turnover::Turnover;
use crate::model::{Report, Survey, Value};
use crate::report::csv::Csv;
use crate::report::{counted, grouped, signed_size, size};
use serde::Serialize;
use std::collections::HashSet;
use std::io::{self, Write};

/// The functions with other hints that text and Markdown list. JSON has them all.
const MAX_HINT_ROWS: usize = 20;

/// Two inputs and what changed between them. Serialized, it is the JSON of `diff`.
#[derive(Serialize)]
pub struct Comparison {
    pub schema: u32,
    pub old: Report,
    pub new: Report,
    /// `None` unless both inputs could be read.
    pub tree: Option<Delta>,
    /// The size on disk of each input, with the companions that its tree covers.
    #[serde(skip)]
    pub on_disk: [u64; 2],
    pub hints: Vec<NoteChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub budgets: Vec<Standing>,
    pub added: Turnover,
    pub removed: Turnover,
    /// The files whose code is compared as a whole, since only the other side has its names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nameless: Vec<Nameless>,
    /// For each side, the generic instances that are compared under the other side's name for them.
    #[serde(skip)]
    pub renamed: [u64; 2],
    /// That of the old input, and that of the new one.
    pub surveys: [Survey; 2],
    /// Whether the tree is cut to its highlights, which a list of what is new and gone then follows.
    #[serde(skip)]
    pub is_brief: bool,
}

/// What is new or what is gone, for people.
pub(super) struct Listed<'a> {
    /// `new: 2 types, 11 methods`.
    pub title: String,
    /// The size and the name of the largest, and what refers to each.
    pub rows: Vec<(String, &'a str, &'a [String])>,
    /// How many more names there are.
    pub more: usize,
}

impl Comparison {
    /// `1.2 MB → 1.3 MB, +100.0 kB (+8.3%)`, for the files and, if that is different, for their content.
    pub fn totals(&self, root: &Delta) -> String {
        let total = |old: u64, new: u64| {
            let delta = i128::from(new) - i128::from(old);
            let percent = match (old, delta) {
                (0, _) | (_, 0) => String::new(),
                _ => format!(" ({:+.1}%)", delta as f64 * 100.0 / old as f64),
            };
            format!("{} → {}, {}{percent}", size(old), size(new), signed_size(delta))
        };
        let (files, content) = (total(self.on_disk[0], self.on_disk[1]), total(root.old, root.new));
        let totals = if files == content {
            files.clone()
        } else {
            format!("{files} on disk; {content} of content")
        };
        match root.compressed.map(|amounts| total(amounts.old, amounts.new)) {
            Some(compressed) if compressed != files => format!("{compressed} compressed; {totals}"),
            _ => totals,
        }
    }

    /// The sentences about each side, as `say` words them. One that holds for both comes once.
    pub fn remarks(&self, say: impl Fn(&Survey) -> Vec<String>) -> Vec<String> {
        let [old, new] = self.surveys.each_ref().map(say);
        let only_old =
            old.iter().filter(|line| !new.contains(line)).map(|line| format!("old, {line}"));
        let of_new =
            |line: &String| if old.contains(line) { line.clone() } else { format!("new, {line}") };
        self.on_names().chain(only_old).chain(new.iter().map(of_new)).collect()
    }

    /// The sentences on what is not compared under its own name.
    fn on_names(&self) -> impl Iterator<Item = String> {
        let same = self.nameless.chunk_by(|a, b| (a.side, a.loss) == (b.side, b.loss));
        let lost = same.map(|files| {
            let Nameless { side, loss, .. } = files[0];
            let loss = if loss == Loss::Stripped { "stripped" } else { "obfuscated" };
            let input = if side == "old" { &self.old.path } else { &self.new.path };
            let part = if files.iter().any(|file| file.path == *input) { "" } else { "code in " };
            format!(
                "{part}the {side} build is {loss}, so names that only one side has are compared as a whole; \
                 --old-symbols and --new-symbols restore them"
            )
        });
        let renamed = ["old", "new"].into_iter().zip(self.renamed).filter(|(_, count)| *count > 0);
        lost.chain(renamed.map(|(side, count)| {
            let instances = counted(count, "generic instance");
            format!(
                "{side}, compared under the name that the other build's mangling has: {instances}"
            )
        }))
    }

    pub(super) fn turnover(&self) -> impl Iterator<Item = Listed<'_>> {
        let both = [("new", 1, &self.added), ("gone", -1, &self.removed)].into_iter();
        both.filter(|(.., all)| self.is_brief && !all.names.is_empty()).map(|(word, sign, all)| {
            let counts = all.counts.iter().map(|&(kind, count)| match (kind, count) {
                ("assembly", 2..) => format!("{} assemblies", grouped(count)),
                _ => counted(count, kind),
            });
            let (shown, more) = all.names.split_at(all.names.len().min(Turnover::LARGEST));
            let rows = shown
                .iter()
                .map(|one| (signed_size(sign * i128::from(one.bytes)), &*one.name, &*one.why));
            Listed {
                title: format!("{word}: {}", counts.collect::<Vec<_>>().join(", ")),
                rows: rows.collect(),
                more: more.len(),
            }
        })
    }

    /// The facts that differ: `jvm.classes`, its old value and its new one.
    pub fn facts(&self) -> Vec<[String; 3]> {
        let sides = [&self.old.facts.0, &self.new.facts.0];
        let (mut rows, mut seen) = (Vec::new(), HashSet::new());
        for (decoder, facts) in sides.into_iter().flatten() {
            for (key, _) in facts.iter().filter(|(key, _)| seen.insert((decoder, *key))) {
                let [old, new] =
                    sides.map(|side| match side.get(decoder).and_then(|f| f.get(key)) {
                        Some(Value::Count(count)) => grouped(*count),
                        Some(value) => value.to_string(),
                        None if side.get(decoder).is_some_and(|f| f.is_mixed(key)) => {
                            "mixed".into()
                        }
                        None => "-".into(),
                    });
                // Saved sizes do not tell a count from any other number, so the digits are compared.
                let differs = old.replace(',', "") != new.replace(',', "");
                let [old, new] = [only_in(&old, &new), only_in(&new, &old)];
                rows.extend(differs.then(|| [format!("{decoder}.{key}"), old, new]));
            }
        }
        rows
    }

    /// The first functions whose hints differ, each with its old and its new ones, and a row for the rest.
    pub(super) fn hint_rows(&self) -> Vec<[String; 3]> {
        let words = |hints: &[String]| match hints {
            [] => "-".into(),
            [_] | [_, _] => hints.join("; "),
            [first, rest @ ..] => format!("{first}; {} more", grouped(rest.len() as u64)),
        };
        let (shown, rest) = self.hints.split_at(self.hints.len().min(MAX_HINT_ROWS));
        let rest =
            (!rest.is_empty()).then(|| [format!("({} more)", rest.len()), "".into(), "".into()]);
        shown.iter().map(|c| [c.name.clone(), words(&c.old), words(&c.new)]).chain(rest).collect()
    }
}

/// A long list, such as that of an app's permissions, without what the other side has too.
fn only_in(list: &str, other: &str) -> String {
    const LONG: usize = 60;
    let shared: HashSet<_> = other.split(',').collect();
    let own = Vec::from_iter(list.split(',').filter(|it| !shared.contains(it)));
    match list.len().max(other.len()) > LONG && own.len() < list.split(',').count() {
        true => [&own[..], &["…"]].concat().join(","),
        false => list.into(),
    }
}

/// The packed sizes that a node has, each with its name.
pub(super) fn packed(delta: &Delta) -> impl Iterator<Item = (&'static str, Amounts)> {
    let both = [("stored", delta.stored), ("compressed", delta.compressed)];
    both.into_iter().filter_map(|(name, amounts)| Some((name, amounts?)))
}

/// The same for people, who need no stored size beside a compressed one that equals it.
pub(super) fn packed_columns(root: &Delta, delta: &Delta) -> Vec<(&'static str, String)> {
    let is_repeat = root.stored.is_some() && root.stored == root.compressed;
    let columns = packed(delta).skip(usize::from(is_repeat));
    columns.map(|(name, amounts)| (name, signed_size(amounts.delta))).collect()
}

/// What follows the name of a node whose rows do not add up to it.
pub(super) fn unlisted(delta: &Delta) -> String {
    match delta.unlisted() {
        0 => String::new(),
        rest => format!(" ({} not listed)", signed_size(rest)),
    }
}

pub fn csv(out: &mut dyn Write, root: &Delta) -> io::Result<()> {
    let mut csv = Csv::new(out);
    let always = ["depth", "leaf", "kind", "name", "change", "old", "new", "delta"];
    let more =
        packed(root).flat_map(|(name, _)| ["old", "new", "delta"].map(|to| format!("{name}_{to}")));
    csv.row(always.map(String::from).into_iter().chain(more))?;
    walk(root, &mut |Row { node, name, depth, .. }| {
        let always = [
            depth.to_string(),
            node.children.is_empty().to_string(),
            node.kind.to_string(),
            name.qualified(),
            node.change.to_string(),
        ];
        let amounts = packed(node).map(|(_, amounts)| amounts);
        let amounts = [Amounts::new(node.old, node.new)].into_iter().chain(amounts);
        let numbers =
            amounts.flat_map(|a| [a.old.to_string(), a.new.to_string(), a.delta.to_string()]);
        csv.row(always.into_iter().chain(numbers))
    })?;
    csv.finish()
}

/// The old size and the new one, with a word in place of the one that it did not have.
pub(super) fn sizes(delta: &Delta) -> [String; 2] {
    use crate::model::diff::Change::{Added, Removed};
    match delta.change {
        Added => [Added.to_string(), size(delta.new)],
        Removed => [size(delta.old), Removed.to_string()],
        _ => [size(delta.old), size(delta.new)],
    }
}
