//! The page of a size tree.

use super::{Column, Page, Tone, Unit, rows};
use crate::model::{Mark, Node};
use crate::report;
use serde_json::Value;
use std::io::{self, Write};

const MARKS: [(Mark, Tone, &str); 7] = [
    (Mark::Hot, Tone::Red, "hot"),
    (Mark::Warm, Tone::Amber, "warm"),
    (Mark::Cold, Tone::Blue, "cold"),
    (Mark::NotRun, Tone::Grey, "not run"),
    (Mark::Optimize, Tone::Red, "optimize"),
    (Mark::Eager, Tone::Amber, "eager"),
    (Mark::Lazy, Tone::Blue, "lazy"),
];

pub fn size(out: &mut dyn Write, root: &Node) -> io::Result<()> {
    let packed = root.children.iter().any(|child| child.on_disk() != child.bytes);
    let (mut marks, mut columns) = (Vec::new(), vec![Column("Count", Unit::Count)]);
    gather(root, &mut marks);
    let mut legend: Vec<_> =
        MARKS.iter().filter(|m| marks.contains(&m.0)).map(|m| (m.1, m.2)).collect();
    let marked = !legend.is_empty();
    if marks.iter().any(|mark| *mark >= Mark::NotRun) {
        columns.push(Column("Heat", Unit::Text));
    } else if marked {
        legend.push((Tone::Grey, "no hint"));
        columns.push(Column("Hint", Unit::Text));
    }
    columns.extend(packed.then_some(Column("Stored", Unit::Bytes)));
    columns.extend([Column("Size", Unit::Area), Column("Share", Unit::Share)]);
    let rows = rows(root, |node| {
        let mark = MARKS.iter().find(|mark| Some(mark.0) == node.mark);
        let plain = (marked && node.kind == "function").then_some(Tone::Grey);
        let mut cells = vec![Value::from(node.count)];
        cells.extend(marked.then(|| mark.map(|mark| mark.2).into()));
        cells.extend(packed.then(|| node.stored.into()));
        (mark.map(|mark| mark.1).or(plain), cells)
    });
    let mut summary = report::size(root.bytes);
    if root.on_disk() != root.bytes {
        summary += &format!(" of content, {} on disk", report::size(root.on_disk()));
    }
    Page { title: root.name.clone(), summary: vec![summary], columns, legend, flat: false, rows }
        .write(out)
}

fn gather(node: &Node, marks: &mut Vec<Mark>) {
    marks.extend(node.mark.filter(|mark| !marks.contains(mark)));
    node.children.iter().for_each(|child| gather(child, marks));
}
