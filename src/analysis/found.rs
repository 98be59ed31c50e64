//! What is known of a file or of several entries, and how that adds up.

use super::tree::{Body, Costs, Cover};
use crate::model::graph::{Uses, Why};
use crate::model::{Facts, Problem, Report, Status};
use crate::sandbox::{Account, Exceeded, Limit};

/// The most keys that one decoder's facts may have over all entries. Adding a fact searches them in order.
const MAX_FACTS: usize = 1024;

#[derive(Default)]
pub struct Found {
    pub partial: bool,
    /// For a compressed file, the format of its content, if anything claims that.
    pub content: Option<Option<String>>,
    /// For a container, its files at every depth.
    pub entries: Option<u64>,
    pub facts: Facts,
    /// What the outermost archives that describe themselves say.
    pub package: Facts,
    pub uses: Uses,
    pub whys: Vec<Why>,
    pub problems: Vec<Problem>,
    pub has_view: bool,
    pub reports: Vec<Report>,
    pub body: Body,
    /// What its content costs compressed, if that was measured.
    pub costs: Option<Costs>,
    /// What decoders said of the bytes of their companions.
    pub covered: Vec<Cover>,
}

impl Found {
    /// Adds what was found in more entries. Their bodies are kept apart, as the parts of the size tree.
    pub fn add(&mut self, other: Found, account: &Account) -> Result<(), Exceeded> {
        self.partial |= other.partial;
        self.entries = Some(self.entries.unwrap_or(0) + other.entries.unwrap_or(0));
        self.facts.add(other.facts);
        self.package.add(other.package);
        self.uses.add(other.uses);
        self.whys.extend(other.whys);
        self.problems.extend(other.problems);
        self.reports.extend(other.reports);
        self.covered.extend(other.covered);
        self.has_view |= other.has_view;
        match self
            .facts
            .0
            .values()
            .chain(self.package.0.values())
            .any(|pairs| pairs.0.len() > MAX_FACTS)
        {
            true => Err(account.exceed(Limit::Output)),
            false => Ok(()),
        }
    }

    pub fn add_problems(
        &mut self,
        problems: impl IntoIterator<Item = Problem>,
        entry: Option<&str>,
        account: &Account,
    ) -> Result<(), Exceeded> {
        for mut problem in problems {
            account.spend_output(entry.map_or(0, str::len))?;
            problem.entry = problem.entry.or(entry.map(Into::into));
            self.problems.push(problem);
        }
        Ok(())
    }

    /// Keeps the report of the entry at `path`, after those of its own entries.
    pub fn add_report(
        &mut self,
        blank: Report,
        failed: Option<Status>,
        path: &str,
        account: &Account,
    ) -> Result<(), Exceeded> {
        let mut problems = self.problems.clone();
        for problem in &mut problems {
            let inside = problem
                .entry
                .as_deref()
                .and_then(|entry| entry.strip_prefix(path)?.strip_prefix("!/"));
            problem.entry = inside.map(Into::into);
        }
        let (facts, content) = (self.facts.clone(), self.content.clone());
        let mut report = Found {
            partial: self.partial,
            content,
            entries: self.entries,
            facts,
            package: self.package.clone(),
            uses: self.uses.clone(),
            problems,
            ..Found::default()
        }
        .into_report(blank);
        report.status = failed.unwrap_or(report.status);
        account.spend_output(
            size_of::<Report>() + 2 * serde_json::to_string(&report).map_or(0, |text| text.len()),
        )?;
        self.reports.push(report);
        Ok(())
    }

    /// Completes a report that has its path, size and outermost format.
    pub fn into_report(mut self, mut report: Report) -> Report {
        // Packages that agree on nothing leave no empty group.
        self.package.0.retain(|_, facts| facts.iter().next().is_some());
        self.facts.add(self.package);
        if let Some(Some(content)) = self.content {
            report.compression = Some(std::mem::replace(&mut report.format, content));
        }
        let status = if self.partial { Status::Partial } else { Status::Ok };
        Report {
            status,
            entries: self.entries,
            facts: self.facts,
            uses: Some(self.uses).filter(|uses| *uses != Uses::default()),
            problems: self.problems,
            ..report
        }
    }
}
