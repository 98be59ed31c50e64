//! The page of a comparison, where an area is the size of a change.

use super::notice::Notice;
use super::page::{Column, Mark, Page, Role, Tone, Unit, rows};
use super::shown::Shown;
use crate::model::diff::{Change, Delta, NoteChange};
use crate::model::{Report, Status};
use crate::report::diff::Comparison;
use crate::report::{counted, escape, signed_size, survey};
use serde_json::Value;
use std::io::{self, Write};

const CHANGES: [(Change, Tone); 5] = [
    (Change::Added, Tone::Red),
    (Change::Grew, Tone::Amber),
    (Change::Same, Tone::Grey),
    (Change::Shrank, Tone::Teal),
    (Change::Removed, Tone::Blue),
];

/// How many of the names that changed stand in the line that opens to show them all.
const NAMED: usize = 3;
const NAME_COLUMNS: usize = 40;

pub fn diff(
    out: &mut dyn Write,
    comparison: &Comparison,
    root: &Delta,
    shown: Shown,
) -> io::Result<()> {
    let rows = rows(root, shown, |node| {
        let mark = CHANGES.iter().position(|(change, ..)| *change == node.change);
        let mut cells = vec![node.old.into(), node.new.into()];
        let packed =
            [node.stored, node.compressed].into_iter().flatten().map(|amounts| amounts.delta);
        cells.extend([node.delta].into_iter().chain(packed).map(|delta| Value::from(delta as f64)));
        (mark, cells)
    });
    let mut columns = vec![
        Column::main("Change", Unit::Mark),
        Column::minor("Old", Unit::Bytes),
        Column::minor("New", Unit::Bytes),
        Column::main("Delta", Unit::Delta),
    ];
    columns.extend(root.stored.map(|_| Column::minor("Stored", Unit::Delta)));
    columns.extend(root.compressed.map(|_| Column::main("Compressed", Unit::Delta)));
    let mark = |(change, tone)| {
        let counts = match change {
            Change::Added => comparison.added.counts.clone(),
            Change::Removed => comparison.removed.counts.clone(),
            _ => Vec::new(),
        };
        Mark { counts, ..Mark::new(word(change, comparison), tone, Role::Plain) }
    };
    let amount = |matches: Delta| {
        let [part, whole] = [&matches, root].map(|node| signed_size(node.delta));
        format!("{part}, where all content changed by {whole}")
    };
    let filtered = shown.filter_notice(root, amount, "no size of that has changed");
    let notices = filtered.into_iter().chain(notices(comparison, root));
    let notices = notices.chain(shown.cut_notice()).collect();
    let (title, summary, marks) =
        (shown.title(&root.name), comparison.totals(root), CHANGES.map(mark).into());
    Page { title, summary, notices, columns, marks, flat: false, rows }.write(out)
}

/// What one side lacks may be in a part of it that was not read.
fn word(change: Change, comparison: &Comparison) -> String {
    let is_partial = |side: &Report| side.status != Status::Ok;
    match change {
        Change::Added if is_partial(&comparison.old) => "added, or not read before".into(),
        Change::Removed if is_partial(&comparison.new) => "not read, or removed".into(),
        _ => change.to_string(),
    }
}

fn notices(comparison: &Comparison, root: &Delta) -> Vec<Notice> {
    let Comparison { old, new, hints, budgets, .. } = comparison;
    let mut notices = Vec::new();
    notices.extend(Notice::of_problems(old, "What was not read of it looks new here, or grown."));
    notices.extend(Notice::of_problems(new, "What was not read of it looks gone here, or shrunk."));
    notices.extend(Notice::of_budgets(budgets));
    notices.extend(Notice::of_remarks(comparison.remarks(survey::without_errors)));
    let facts = comparison.facts();
    if !root.is_change() {
        let (label, text) = match facts.is_empty() && hints.is_empty() {
            true => ("No change:", "every size and every fact in this view is the same."),
            false => ("Same sizes:", "no size in this view has changed."),
        };
        notices.push(Notice::new(Tone::Grey, label, text));
    }
    let explained = comparison.added.names.iter().filter(|it| !it.why.is_empty());
    let rows =
        explained.map(|it| [it.name.clone(), signed_size(it.bytes.into()), it.why.join(" → ")]);
    let label = "Why the largest new things are there:".into();
    notices.extend(changes(label, &["New", "Size", "From"], rows.collect()));
    let side = |notes: &[String]| if notes.is_empty() { "-".into() } else { notes.join("; ") };
    let hint = |change: &NoteChange| [change.name.clone(), side(&change.old), side(&change.new)];
    let hinted = format!("The hints of {} changed:", counted(hints.len() as u64, "function"));
    notices.extend(changes(hinted, &["Function", "Old", "New"], hints.iter().map(hint).collect()));
    let label = format!("{} changed:", counted(facts.len() as u64, "fact"));
    notices.extend(changes(label, &["Fact", "Old", "New"], facts));
    notices
}

/// A notice that names the first rows, if there are any.
fn changes(
    label: String,
    head: &'static [&'static str; 3],
    rows: Vec<[String; 3]>,
) -> Option<Notice> {
    let names = rows.iter().take(NAMED).map(|[name, ..]| escape::fit(name, NAME_COLUMNS));
    let names: Vec<_> = names.chain((rows.len() > NAMED).then(|| "…".into())).collect();
    let notice = Notice::new(Tone::Grey, label, &names.join(", "));
    (!rows.is_empty()).then(|| notice.with_rows(head, rows))
}
