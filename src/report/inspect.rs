//! The report of an input, as text and as CSV.

use super::csv::Csv;
use super::{BOLD, RED, YELLOW, counted, escape, grouped, size};
use crate::model::{Problem, Report, Value};
use std::io::{self, Write};

/// Rows are written before all formats are known, so the facts share one column, as JSON.
pub const COLUMNS: [&str; 9] = [
    "path",
    "container",
    "format",
    "size",
    "status",
    "errors",
    "warnings",
    "first_problem",
    "facts",
];

/// The facts of a Wasm module that say how its code was changed. `check` shows no others.
const MARKS: [&str; 3] = ["instrumented", "warmed", "split"];

pub fn text(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let mut traits = vec![report.format.clone()];
    traits.extend(report.compression.iter().map(|compression| format!("in {compression}")));
    traits.push(size(report.size));
    traits.extend(report.entries.map(|entries| counted(entries, "file")));
    let (path, traits) = (escape::line(&report.path), traits.join(", "));
    writeln!(out, "{BOLD}{path}{BOLD:#}: {} [{}]", escape::line(&traits), report.status)?;
    for (decoder, facts) in &report.facts.0 {
        writeln!(out, "  {}", escape::line(decoder))?;
        let width = facts.iter().map(|(key, _)| key.len()).max().unwrap_or(0);
        for (key, value) in facts.iter() {
            let value =
                if let Value::Count(count) = value { grouped(*count) } else { value.to_string() };
            writeln!(out, "    {:width$}  {}", escape::line(key), escape::line(&value))?;
        }
    }
    problems(out, report)
}

/// `app.jar!/A.class: unknown opcode 203 (at offset 0x1f)`, on one line.
pub fn located(Report { path, format, .. }: &Report, problem: &Problem) -> String {
    let text = match &problem.entry {
        Some(entry) if format == "folder" => {
            format!("{}/{entry}: {problem}", path.trim_end_matches('/'))
        }
        Some(entry) => format!("{path}!/{entry}: {problem}"),
        None => format!("{path}: {problem}"),
    };
    escape::line(&text).into()
}

fn problems(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    report.problems.iter().try_for_each(|problem| {
        let style = if problem.is_error() { RED } else { YELLOW };
        writeln!(out, "{style}{}:{style:#} {}", problem.severity, located(report, problem))
    })
}

/// The problems, and a line that sums them up.
pub fn findings(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    problems(out, report)?;
    let verdict = match tally(report) {
        _ if !report.status.is_described() => report.status.to_string(),
        (0, 0) => "no problems".into(),
        (errors, warnings) => {
            format!("{}, {}", counted(errors, "error"), counted(warnings, "warning"))
        }
    };
    let holds =
        |key: &&str| report.facts.0.get("wasm").is_some_and(|facts| facts.get(key).is_some());
    let marks: String = MARKS.into_iter().filter(holds).map(|key| format!("; {key}")).collect();
    writeln!(out, "{}: {verdict}{marks}", escape::line(&report.path))
}

fn tally(report: &Report) -> (u64, u64) {
    let errors = report.problems.iter().filter(|problem| problem.is_error()).count();
    (errors as u64, (report.problems.len() - errors) as u64)
}

pub fn findings_csv(out: &mut dyn Write, reports: &[Report]) -> io::Result<()> {
    let mut csv = Csv::new(out);
    csv.row(["path", "severity", "entry", "offset", "message"])?;
    for report in reports {
        for Problem { severity, entry, offset, message } in &report.problems {
            let offset = offset.map(|offset| offset.to_string()).unwrap_or_default();
            csv.row([
                &report.path,
                &severity.to_string(),
                entry.as_deref().unwrap_or(""),
                &offset,
                message,
            ])?;
        }
    }
    csv.finish()
}

/// The first error, or else the first warning.
pub fn worst(report: &Report) -> Option<&Problem> {
    report.problems.iter().find(|problem| problem.is_error()).or(report.problems.first())
}

pub fn cells(report: &Report) -> [String; COLUMNS.len()] {
    let (errors, warnings) = tally(report);
    [
        report.path.clone(),
        report.container.clone().unwrap_or_default(),
        report.format.clone(),
        report.size.to_string(),
        report.status.to_string(),
        errors.to_string(),
        warnings.to_string(),
        worst(report).map(|problem| located(report, problem)).unwrap_or_default(),
        serde_json::json!(report.facts).to_string(),
    ]
}
