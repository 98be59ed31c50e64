//! What a reader who did not see the command's messages must be told, at the top of a page.

use crate::model::budget::Standing;
use crate::model::{Problem, Report, Status};
use crate::report::{budget, counted, escape};
use serde::Serialize;

/// A colour of `page.css`.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Grey,
    Blue,
    Teal,
    Amber,
    Red,
}

/// A line in a colour. One that has rows opens to show them.
#[derive(Serialize)]
pub struct Notice {
    tone: Tone,
    label: String,
    text: String,
    head: &'static [&'static str],
    rows: Vec<Vec<String>>,
}

impl Notice {
    pub fn new(tone: Tone, label: impl Into<String>, text: &str) -> Self {
        let text = escape::line(text).into_owned();
        Notice { tone, label: label.into(), text, head: &[], rows: Vec::new() }
    }

    pub fn with_rows<const N: usize>(
        self,
        head: &'static [&'static str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        let escaped = |row: [String; N]| row.map(|cell| escape::line(&cell).into_owned()).into();
        Notice { head, rows: rows.into_iter().map(escaped).collect(), ..self }
    }

    /// The problems of an input, if it has any. `effect` says what it means for the page that a part was not read.
    pub fn of_problems(report: &Report, effect: &str) -> Option<Self> {
        let (path, count) = (&report.path, report.problems.len() as u64);
        let notice = match report.status {
            Status::Ok if count == 0 => return None,
            Status::Ok => Notice::new(
                Tone::Amber,
                "Warning:",
                &format!("{path} has {}.", counted(count, "warning")),
            ),
            _ => Notice::new(
                Tone::Red,
                "Read in part:",
                &format!("{path} has {}. {effect}", counted(count, "problem")),
            ),
        };
        let row = |problem: &Problem| {
            let place = problem.entry.as_ref().unwrap_or(path);
            [place.clone(), format!("{}: {problem}", problem.severity)]
        };
        Some(notice.with_rows(&["Where", "Problem"], report.problems.iter().map(row)))
    }

    /// How each budget fared, with those that are exceeded first.
    pub fn of_budgets(standings: &[Standing]) -> Vec<Self> {
        let notice = |standing: &Standing| {
            let (tone, label) = match standing {
                Standing { over: 1.., .. } => (Tone::Red, "✗ Over budget:"),
                Standing { unchecked: Some(_), .. } => (Tone::Red, "✗ Unchecked budget:"),
                Standing { left_out: Some(_), .. } => (Tone::Amber, "✓ Partly checked budget:"),
                _ => (Tone::Teal, "✓ Within budget:"),
            };
            Notice::new(tone, label, &budget::sentence(standing, str::to_owned))
        };
        let (over, kept): (Vec<_>, Vec<_>) =
            standings.iter().partition(|standing| !standing.is_kept());
        over.into_iter().chain(kept).map(notice).collect()
    }

    /// How a tree was measured, and what it does not show.
    pub fn of_remarks(lines: Vec<String>) -> impl Iterator<Item = Self> {
        lines.into_iter().map(|line| Notice::new(Tone::Grey, "Note:", &line))
    }
}
