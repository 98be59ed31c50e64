//! The lines of a batch, written and read back.

use super::csv::Csv;
use super::{escape, inspect};
use crate::model::{Report, SCHEMA, Status};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};
use std::io::{self, Write};

/// The form of the lines, and what they hold.
#[derive(Default)]
pub struct Format {
    pub is_csv: bool,
    /// The globs of a search for uses. Each line has them, so that it says what it is an answer to.
    pub globs: Vec<String>,
    pub sha256: bool,
    /// Whether the entries of an archive have lines.
    pub entries: bool,
    /// The facts that have a column of their own, each as `decoder.key`.
    pub facts: Vec<String>,
}

/// What resuming needs of a line. In CSV these are the first columns.
#[derive(Deserialize)]
pub struct Line {
    pub path: String,
    pub container: Option<String>,
    pub format: String,
    #[serde(rename = "size")]
    _size: u64,
    pub status: Status,
}

impl Format {
    /// A stored table may have columns for single facts, which the rows that are added to it must fill too.
    pub fn adopt_columns(&mut self, header: &[u8]) {
        let header = String::from_utf8_lossy(header);
        let columns = header.trim_end().split(',').filter(|name| self.is_csv && name.contains('.'));
        self.facts = columns.map(String::from).collect();
    }

    pub fn header(&self) -> io::Result<Vec<u8>> {
        let uses =
            ["uses_globs", "uses", "uses_partial"].into_iter().filter(|_| !self.globs.is_empty());
        let facts = self.facts.iter().map(String::as_str);
        let columns = inspect::COLUMNS.into_iter().chain(facts).chain(uses);
        let columns = columns.chain(self.sha256.then_some("sha256")).map(String::from);
        rows(self.is_csv.then(|| columns.collect()))
    }

    /// How every output begins.
    pub fn opening(&self) -> io::Result<Vec<u8>> {
        match self.is_csv {
            true => self.header(),
            false => Ok(format!(r#"{{"schema":{SCHEMA},"path":"#).into()),
        }
    }

    pub fn lines<'a>(&self, reports: impl Iterator<Item = &'a Report>) -> io::Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Answer<'a> {
            #[serde(flatten)]
            report: &'a Report,
            uses_globs: &'a [String],
        }
        if self.is_csv {
            return rows(reports.map(|report| self.cells(report)));
        }
        let mut bytes = Vec::new();
        for report in reports {
            match &self.globs[..] {
                [] => super::json(&mut bytes, report),
                uses_globs => super::json(&mut bytes, &Answer { report, uses_globs }),
            }?;
        }
        Ok(bytes)
    }

    fn cells(&self, report: &Report) -> Vec<String> {
        let fact = |name: &String| report.facts.named(name).map(ToString::to_string);
        let facts = self.facts.iter().map(|name| fact(name).unwrap_or_default());
        let uses = report.uses.iter().flat_map(|uses| {
            [json!(self.globs), json!(uses.list()), json!(uses.is_partial)].map(|it| it.to_string())
        });
        let digest = self.sha256.then(|| report.sha256.clone().unwrap_or_default());
        inspect::cells(report).into_iter().chain(facts).chain(uses).chain(digest).collect()
    }

    /// A path as [`Self::parse`] gives it back.
    pub fn path(&self, path: &str) -> String {
        if self.is_csv { escape::cell(path).into() } else { path.into() }
    }

    pub fn parse(&self, line: &[u8]) -> Option<Line> {
        match self.is_csv {
            true => record(line)?.deserialize(None).ok(),
            false => serde_json::from_slice(line).ok(),
        }
    }

    /// Whether a line was written with the same flags, as far as the line shows.
    pub fn has_same_flags(&self, text: &[u8], line: &Line, follows_entry: bool) -> bool {
        #[derive(Deserialize)]
        struct Fields {
            #[serde(default)]
            uses_globs: Vec<String>,
            sha256: Option<IgnoredAny>,
            entries: Option<u64>,
        }
        if line.container.is_some() {
            return self.entries;
        }
        if self.is_csv {
            let place = inspect::COLUMNS.len() + self.facts.len();
            let globs = escape::cell(&json!(self.globs).to_string()).into_owned();
            return self.globs.is_empty()
                || record(text).is_some_and(|it| it.get(place) == Some(&globs));
        }
        serde_json::from_slice(text).is_ok_and(|it: Fields| {
            let lacks_entries = self.entries && it.entries > Some(0) && !follows_entry;
            // A file that could not be read has no digest and no entries.
            let is_whole = it.sha256.is_some() == self.sha256 && !lacks_entries;
            it.uses_globs == self.globs && (is_whole || line.status != Status::Ok)
        })
    }

    /// Whether a kill can have left this at the end of an output. Any text can be the start of a row of CSV.
    pub fn may_be_cut_line(&self, text: &[u8]) -> io::Result<bool> {
        // A power cut can leave zeros.
        let text = text.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii();
        Ok(match serde_json::from_slice::<Map<_, _>>(text) {
            _ if self.is_csv => true,
            // The JSON of other commands starts as a line does, and has a tree or items.
            Ok(all) => {
                self.parse(text).is_some()
                    && !all.contains_key("tree")
                    && !all.contains_key("items")
            }
            Err(error) => error.is_eof() && self.opening()?.iter().zip(text).all(|(a, b)| a == b),
        })
    }
}

/// A header and a row for each report.
pub fn csv(out: &mut dyn Write, reports: &[Report]) -> io::Result<()> {
    let format = Format { is_csv: true, ..Format::default() };
    out.write_all(&format.header()?)?;
    out.write_all(&format.lines(reports.iter())?)
}

fn record(line: &[u8]) -> Option<csv::StringRecord> {
    csv::ReaderBuilder::new().has_headers(false).from_reader(line).into_records().next()?.ok()
}

fn rows(rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut csv = Csv::new(&mut bytes);
    rows.into_iter().try_for_each(|row| csv.row(row))?;
    csv.finish()?;
    Ok(bytes)
}
