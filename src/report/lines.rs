//! The lines of a batch, written and read back.

use super::csv::Csv;
use super::{escape, inspect};
use crate::model::{Report, SCHEMA, Status};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Map;
use std::io::{self, Write};

/// Each has the uses and the digest of a file, or lacks them.
pub enum Format {
    Json {
        uses: bool,
        sha256: bool,
    },
    Csv {
        uses: bool,
        sha256: bool,
        /// The facts that have a column of their own, each as `decoder.key`.
        facts: Vec<String>,
    },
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
    pub fn csv(uses: bool, sha256: bool) -> Self {
        Format::Csv { uses, sha256, facts: Vec::new() }
    }

    /// A stored table may have columns for single facts, which the rows that are added to it must fill too.
    pub fn adopt_columns(&mut self, header: &[u8]) {
        if let Format::Csv { facts, .. } = self {
            let header = String::from_utf8_lossy(header);
            let columns = header.trim_end().split(',');
            *facts = columns.filter(|name| name.contains('.')).map(String::from).collect();
        }
    }

    pub fn header(&self) -> io::Result<Vec<u8>> {
        match self {
            Format::Json { .. } => Ok(Vec::new()),
            Format::Csv { uses, sha256, facts } => {
                let more = [("uses", uses), ("uses_partial", uses), ("sha256", sha256)];
                let more = more.into_iter().filter(|it| *it.1).map(|it| it.0.into());
                rows([inspect::COLUMNS
                    .map(String::from)
                    .into_iter()
                    .chain(facts.clone())
                    .chain(more)
                    .collect()])
            }
        }
    }

    /// How every output begins.
    pub fn opening(&self) -> io::Result<Vec<u8>> {
        match self {
            Format::Json { .. } => Ok(format!(r#"{{"schema":{SCHEMA},"path":"#).into()),
            Format::Csv { .. } => self.header(),
        }
    }

    pub fn lines<'a>(&self, reports: impl Iterator<Item = &'a Report>) -> io::Result<Vec<u8>> {
        match self {
            Format::Csv { sha256, facts, .. } => rows(reports.map(|report| {
                let uses = report.uses.iter().flat_map(|uses| {
                    [serde_json::json!(uses.list()).to_string(), uses.is_partial.to_string()]
                });
                let digest = sha256.then(|| report.sha256.clone().unwrap_or_default());
                let facts = facts.iter().map(|name| {
                    report.facts.named(name).map(ToString::to_string).unwrap_or_default()
                });
                inspect::cells(report).into_iter().chain(facts).chain(uses).chain(digest).collect()
            })),
            Format::Json { .. } => {
                let mut bytes = Vec::new();
                for report in reports {
                    super::json(&mut bytes, report)?;
                }
                Ok(bytes)
            }
        }
    }

    /// A path as [`Self::parse`] gives it back.
    pub fn path(&self, path: &str) -> String {
        match self {
            Format::Json { .. } => path.into(),
            Format::Csv { .. } => escape::cell(path).into(),
        }
    }

    /// Whether a line was written with the same flags. For CSV, the header says that.
    pub fn has_same_fields(&self, line: &[u8]) -> bool {
        #[derive(Deserialize)]
        struct Fields {
            status: Status,
            uses_partial: Option<bool>,
            sha256: Option<IgnoredAny>,
        }
        let Format::Json { uses, sha256 } = *self else { return true };
        serde_json::from_slice(line).is_ok_and(|it: Fields| {
            // A file that could not be read has no digest.
            it.uses_partial.is_some() == uses
                && (it.sha256.is_some() == sha256 || it.status != Status::Ok)
        })
    }

    /// Whether a kill can have left this at the end of an output, as far as the format shows.
    pub fn may_be_cut_line(&self, text: &[u8]) -> io::Result<bool> {
        let Format::Json { .. } = self else { return Ok(true) };
        // A power cut can leave zeros.
        let text = text.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii();
        Ok(match serde_json::from_slice::<Map<_, _>>(text) {
            // The JSON of other commands starts as a line does, and has a tree or items.
            Ok(all) => {
                self.parse(text).is_some()
                    && !all.contains_key("tree")
                    && !all.contains_key("items")
            }
            Err(error) => error.is_eof() && self.opening()?.iter().zip(text).all(|(a, b)| a == b),
        })
    }

    pub fn parse(&self, line: &[u8]) -> Option<Line> {
        match self {
            Format::Json { .. } => serde_json::from_slice(line).ok(),
            Format::Csv { .. } => csv::ReaderBuilder::new()
                .has_headers(false)
                .from_reader(line)
                .deserialize()
                .next()?
                .ok(),
        }
    }
}

/// A header and a row for each report.
pub fn csv(out: &mut dyn Write, reports: &[Report]) -> io::Result<()> {
    let format = Format::csv(false, false);
    out.write_all(&format.header()?)?;
    out.write_all(&format.lines(reports.iter())?)
}

fn rows(rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut csv = Csv::new(&mut bytes);
    rows.into_iter().try_for_each(|row| csv.row(row))?;
    csv.finish()?;
    Ok(bytes)
}
