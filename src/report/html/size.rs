//! The page of a size tree.

use super::notice::Notice;
use super::page::{Column, Mark, Page, Role, Tone, Unit, rows};
use super::shown::Shown;
use crate::model::budget::Standing;
use crate::model::outline::Outline;
use crate::model::{Grade, Node, Report, Scale, Survey};
use crate::report;
use serde_json::Value;
use std::io::{self, Write};

/// The colour of each rank on a scale, from the highest down.
const TONES: [Tone; 4] = [Tone::Red, Tone::Amber, Tone::Blue, Tone::Grey];

pub fn size(
    out: &mut dyn Write,
    report: &Report,
    (root, survey): (&Node, &Survey),
    budgets: &[Standing],
    shown: Shown,
) -> io::Result<()> {
    let packed = root.children.iter().any(|child| child.on_disk() != child.bytes);
    let scale = scale(root);
    let mut columns = vec![Column::minor("Count", Unit::Count)];
    columns.extend(scale.map(|scale| Column::minor(scale.title(), Unit::Mark)));
    columns.extend(packed.then(|| Column::minor("Stored", Unit::Bytes)));
    columns.extend(root.ran.map(|_| Column::minor("Ran", Unit::Bytes)));
    // With a compressed size, the area of a tile is that.
    columns.extend(root.compressed.map(|_| Column::minor("Size", Unit::Bytes)));
    let area = if root.compressed.is_some() { "Compressed" } else { "Size" };
    columns.extend([Column::main(area, Unit::Area), Column::main("Share", Unit::Share)]);
    let rows = rows(root, shown, |node| {
        let ungraded = scale.filter(|scale| Scale::KIND == node.kind && scale.ungraded().is_some());
        let grade = node.grade.filter(|grade| Some(grade.scale) == scale);
        let mark =
            grade.map(|grade| grade.rank.into()).or(ungraded.map(|scale| scale.grades().len()));
        let mut cells = vec![Value::from(node.count)];
        cells.extend(packed.then(|| node.stored.into()));
        cells.extend(root.ran.map(|_| node.ran.into()));
        cells.extend(root.compressed.map(|_| node.bytes.into()));
        (mark, cells)
    });

    let mut summary = report::size(root.bytes);
    if root.on_disk() != root.bytes {
        summary += &format!(" of content, {} on disk", report::size(root.on_disk()));
    }
    if let Some(compressed) = root.compressed {
        summary = format!("{} compressed; {summary}", report::size(compressed));
    }
    let unread = Notice::of_problems(report, "What was not read is missing under its own name.");
    let amount = |matches: Node| {
        let [part, whole] = [&matches, root].map(|node| report::size(node.weight()));
        format!("{part} of {whole}{}", root.compressed.map_or("", |_| " compressed"))
    };
    let filtered = shown.filter_notice(root, amount, "nothing does");
    let notices = filtered.into_iter().chain(unread).chain(Notice::of_budgets(budgets));
    let notices = notices.chain(Notice::of_remarks(report::survey::without_errors(survey)));
    let notices = notices.chain(shown.cut_notice()).collect();
    let marks = scale.map(marks).unwrap_or_default();
    Page { title: shown.title(&root.name), summary, notices, columns, marks, flat: false, rows }
        .write(out)
}

/// The scale of the highest grade in the tree.
fn scale(root: &Node) -> Option<Scale> {
    fn highest(node: &Node) -> Option<Grade> {
        node.children.iter().filter_map(highest).chain(node.grade).min()
    }
    highest(root).map(|grade| grade.scale)
}

fn marks(scale: Scale) -> Vec<Mark> {
    let tone = |rank: usize| TONES[rank.min(TONES.len() - 1)];
    let graded = scale.grades().iter().enumerate().map(|(rank, name)| (*name, tone(rank)));
    let all = graded.chain(scale.ungraded().map(|name| (name, Tone::Grey)));
    all.map(|(name, tone)| Mark::new(name, tone, Role::Plain)).collect()
}
