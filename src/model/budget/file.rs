//! Reads budgets from TOML.

use super::amount::Amount;
use super::check::{Budget, Budgets, Measure, Subject};
use anyhow::{Result, anyhow, ensure};
use std::fmt::Display;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const VERSION: &str = "1";

impl Budgets {
    pub fn from_toml(text: &str) -> Result<Self> {
        let mut file = File { text, budgets: Vec::new() };
        let top = DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let is_value = text[..span.start].rsplit('\n').next().is_some_and(|s| s.contains('='));
            let advice = if is_value { "; a size or a name goes in quotes" } else { "" };
            file.error(span, format_args!("{}{advice}", error.message()))
        })?;
        // The version is checked first, so that a newer file is refused for it and not for its new keys.
        for (_, version) in top.as_ref().iter().filter(|(key, _)| is(key, "version")) {
            let version = text[version.span()].trim_matches('"');
            ensure!(
                version == VERSION,
                "the budgets have version {version}, and this release reads version {VERSION}"
            );
        }
        file.table(top.as_ref(), None)?;
        ensure!(!file.budgets.is_empty(), "there is no `size` and no `growth` in it");
        Ok(Budgets(file.budgets))
    }
}

fn is(key: &Spanned<impl AsRef<str>>, name: &str) -> bool {
    key.get_ref().as_ref().eq_ignore_ascii_case(name)
}

struct File<'a> {
    text: &'a str,
    budgets: Vec<Budget>,
}

impl File<'_> {
    /// Reads the top of the file, or the `[[budget]]` at `header`.
    fn table(&mut self, table: &DeTable, header: Option<Range<usize>>) -> Result<()> {
        let (mut subjects, mut limits) = (Vec::new(), Vec::new());
        for (key, value) in table {
            let is_top = header.is_none();
            match (key.get_ref().to_lowercase().as_str(), value.get_ref()) {
                ("size", _) => limits.push((Measure::Size, self.amount(value)?)),
                ("growth", _) => limits.push((Measure::Growth, self.amount(value)?)),
                ("compressed", _) => limits.push((Measure::Compressed, self.amount(value)?)),
                ("compressed_growth", _) => {
                    limits.push((Measure::CompressedGrowth, self.amount(value)?))
                }
                ("name", DeValue::String(glob)) if !glob.trim().is_empty() => {
                    subjects.push(Subject::Glob(glob.trim().into()))
                }
                ("fact", DeValue::String(fact)) if fact.contains('.') => {
                    subjects.push(Subject::Fact(fact.trim().to_lowercase()))
                }
                ("name", _) => {
                    return Err(self.error(value.span(), "`name` takes a glob in quotes"));
                }
                ("fact", _) => {
                    let advice = "`fact` takes a name in quotes, such as \"dex.method_references\"";
                    return Err(self.error(value.span(), advice));
                }
                ("version", _) if is_top => {}
                ("budget", DeValue::Table(table)) if is_top => {
                    self.table(table, Some(key.span()))?
                }
                ("budget", DeValue::Array(tables)) if is_top => {
                    for item in tables {
                        let wrong = || self.error(item.span(), "each budget is a [[budget]] table");
                        self.table(
                            item.get_ref().as_table().ok_or_else(wrong)?,
                            Some(item.span()),
                        )?;
                    }
                }
                _ => {
                    let advice = "a [[budget]] has a `name` or a `fact`, and a `size`, a `growth`, \
                                  a `compressed` or a `compressed_growth`";
                    return Err(
                        self.error(key.span(), format_args!("`{key}` is unknown; {advice}"))
                    );
                }
            }
        }
        let is_share = |(measure, limit): &(Measure, Amount)| {
            matches!(limit, Amount::Percent(_)) && !measure.is_growth()
        };
        let flaw = match &subjects[..] {
            [_, _, ..] => Some("a budget has one `name` or one `fact`"),
            _ if limits.is_empty() && (header.is_some() || !subjects.is_empty()) => {
                Some("a budget needs a `size` or a `growth`")
            }
            [] | [Subject::Fact(_)] if limits.iter().any(is_share) => {
                Some("a `size` in percent is a share of the whole, so it needs a `name`")
            }
            [Subject::Fact(_)] if limits.iter().any(|(measure, _)| measure.is_compressed()) => {
                Some("a `fact` takes a `size` or a `growth`")
            }
            _ => None,
        };
        if let Some(flaw) = flaw {
            return Err(self.error(header.unwrap_or_default(), flaw));
        }
        let subject = subjects.pop().unwrap_or(Subject::Whole);
        let budget = |(measure, limit)| Budget { subject: subject.clone(), measure, limit };
        // The limits at the top of the file are complete only after all its tables, but are listed first.
        let place = if header.is_none() { 0 } else { self.budgets.len() };
        self.budgets.splice(place..place, limits.into_iter().map(budget));
        Ok(())
    }

    fn amount(&self, value: &Spanned<DeValue>) -> Result<Amount> {
        let text = value.get_ref().as_str().unwrap_or(&self.text[value.span()]);
        Amount::parse(text).map_err(|advice| {
            self.error(value.span(), format_args!("`{text}` is no size: {advice}"))
        })
    }

    fn error(&self, span: Range<usize>, message: impl Display) -> anyhow::Error {
        anyhow!("line {}: {message}", self.text[..span.start].matches('\n').count() + 1)
    }
}
