//! The page of a batch: its files in their folders, coloured by status.

use super::notice::Notice;
use super::page::{Column, Mark, Page, Role, Row, Tone, Unit};
use crate::model::{Report, Status, Value};
use crate::report::{counted, escape, grouped, inspect, size};
use std::io::{self, Write};
use std::path::is_separator;

/// From the worst on.
const STATUSES: [(Status, Tone, Role); 6] = [
    (Status::Crashed, Tone::Red, Role::Alarm),
    (Status::Invalid, Tone::Red, Role::Alarm),
    (Status::Limit, Tone::Red, Role::Alarm),
    (Status::Partial, Tone::Amber, Role::Alarm),
    (Status::Unknown, Tone::Grey, Role::Plain),
    (Status::Ok, Tone::Teal, Role::Plain),
];

pub fn batch(out: &mut dyn Write, mut reports: Vec<Report>) -> io::Result<()> {
    reports.sort_by(|a, b| a.path.cmp(&b.path));
    let [first, last] =
        [reports.first(), reports.last()].map(|r| folders(r.map_or("", |r| &r.path)));
    let common = shared(&first, &last);
    let title = if common == 0 { "Files".into() } else { first[..common].concat() };

    let (mut rows, mut open) = (vec![row(0, &title, "folder")], first[..common].to_vec());
    for report in &reports {
        let path = folders(&report.path);
        let entered = shared(&open, &path)..path.len();
        rows.extend(entered.map(|at| row(at + 1 - common, path[at], "folder")));
        rows.push(file(report, path.len() + 1 - common));
        open = path;
    }

    let columns = vec![
        Column::main("Status", Unit::Mark),
        Column::minor("Problem", Unit::Text),
        Column::main("Size", Unit::Area),
    ];
    let marks = STATUSES.map(|(status, tone, role)| Mark::new(status.to_string(), tone, role));
    let empty = reports
        .is_empty()
        .then(|| Notice::new(Tone::Amber, "No files:", "the command found none."));
    let (summary, notices) = (summary(&reports), empty.into_iter().collect());
    Page { title, summary, notices, columns, marks: marks.into(), flat: true, rows }.write(out)
}

/// `218 files, 1.2 MB: 2 invalid, 1 partial, 215 ok`.
fn summary(reports: &[Report]) -> String {
    let mut text = counted(reports.len() as u64, "file");
    text += &format!(", {}", size(reports.iter().map(|report| report.size).sum()));
    let mut joint = ":";
    for (status, ..) in STATUSES {
        let count = reports.iter().filter(|report| report.status == status).count();
        if count > 0 {
            text += &format!("{joint} {} {status}", grouped(count as u64));
            joint = ",";
        }
    }
    text
}

/// Each ends in its separator.
fn folders(path: &str) -> Vec<&str> {
    path.split_inclusive(is_separator).filter(|part| part.ends_with(is_separator)).collect()
}

fn shared(a: &[&str], b: &[&str]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn row(depth: usize, name: &str, kind: &str) -> Row {
    Row {
        depth,
        joint: (depth > 1).then_some(""),
        name: name.into(),
        kind: kind.into(),
        ..Row::default()
    }
}

fn file(report: &Report, depth: usize) -> Row {
    let facts = report.facts.0.iter().flat_map(|(decoder, facts)| {
        facts.iter().map(move |(key, value)| {
            let value = match value {
                Value::Count(count) => (*count).into(),
                Value::Number(number) => (*number).into(),
                text => escape::line(&text.to_string()).into(),
            };
            (escape::line(&format!("{decoder}.{key}")).into_owned(), value)
        })
    });
    let problem = inspect::worst(report).map(|problem| match &problem.entry {
        Some(entry) => format!("{entry}: {problem}"),
        None => problem.to_string(),
    });
    let name = report.path.rsplit(is_separator).next().unwrap_or_default();
    Row {
        area: report.size,
        mark: STATUSES.iter().position(|(status, ..)| *status == report.status),
        cells: vec![escape::line(&problem.unwrap_or_default()).into()],
        facts: facts.collect(),
        ..row(depth, name, &report.format)
    }
}
