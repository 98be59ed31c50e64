//! Timed visits of one site or two, as text and as Markdown.

use super::{COMPARISON_TITLES, comparison_row, interval, visit};
use crate::model::bench::{Advice, Phases, SiteBench, TimedSite, Visits};
use crate::report::table::{Align, Table};
use crate::report::{DIM, counted, escape, grouped, size};
use std::io::{self, Write};

/// A piece of the report, which each format writes in its own way.
pub(super) enum Block {
    /// A label, a name from the user or the site, and what is to be said of it.
    Named(Vec<(&'static str, String, String)>),
    /// The first row has the titles.
    Table(Vec<Vec<String>>),
    Sentence(String),
    Footnote(String),
}

type Phase = (&'static str, fn(Phases) -> f64);

const PHASES: [Phase; 5] = [
    ("download", |phases| phases.download),
    ("compile", |phases| phases.compile),
    ("lazy compiles", |phases| phases.lazy_compile),
    ("running", |phases| phases.running),
    ("other", |phases| phases.other),
];

pub fn text(out: &mut dyn Write, bench: &SiteBench) -> io::Result<()> {
    writeln!(out, "{}", escape::line(&heading(bench)))?;
    for (place, block) in blocks(bench).iter().enumerate() {
        if place > 0 {
            writeln!(out)?;
        }
        match block {
            Block::Named(lines) => lines.iter().try_for_each(|(label, name, rest)| {
                writeln!(out, "{}{}{rest}", label.replace(' ', "  "), escape::line(name))
            }),
            Block::Table(rows) => {
                let titles = rows[0].iter().map(|title| (title.as_str(), Align::Left));
                let mut table = Table::new(&Vec::from_iter(titles));
                rows[1..].iter().for_each(|row| table.row(row));
                table.write(out)
            }
            Block::Sentence(text) => writeln!(out, "{text}"),
            Block::Footnote(text) => writeln!(out, "{DIM}{text}{DIM:#}"),
        }?;
    }
    Ok(())
}

pub fn markdown(out: &mut dyn Write, bench: &SiteBench) -> io::Result<()> {
    writeln!(out, "**{}**", escape::line(&heading(bench)))?;
    for block in blocks(bench) {
        writeln!(out)?;
        match block {
            Block::Named(lines) => lines.iter().try_for_each(|(label, name, rest)| {
                writeln!(out, "- {label}{}{rest}", escape::markdown(name))
            }),
            Block::Table(mut rows) => {
                rows.insert(1, vec!["---".into(); rows[0].len()]);
                rows.iter().try_for_each(|row| writeln!(out, "| {} |", row.join(" | ")))
            }
            Block::Sentence(text) | Block::Footnote(text) => writeln!(out, "{text}"),
        }?;
    }
    for warning in bench.sites().flat_map(|site| &site.warnings) {
        writeln!(out, "\nWarning: {}", escape::markdown(warning))?;
    }
    Ok(())
}

pub(super) fn heading(bench: &SiteBench) -> String {
    format!("{} at {}", bench.browser, bench.link)
}

pub(super) fn blocks(bench: &SiteBench) -> Vec<Block> {
    let letters = if bench.b.is_some() { ["A ", "B "] } else { ["", ""] };
    let sites = letters.into_iter().zip(bench.sites());
    let sites = sites.map(|(letter, site)| (letter, site.path.clone(), sent(site)));
    let mut blocks = vec![Block::Named(sites.collect()), Block::Table(times(bench))];
    let sides =
        if bench.b.is_some() { ["A", "B"] } else { ["", ""] }.into_iter().zip(bench.sites());
    let sides = sides.map(|(title, site)| (title, &site.first_visit, site.repeat_visit.as_ref()));
    blocks.push(Block::Table(visit::rows(&Vec::from_iter(sides), &bench.alike)));
    blocks.extend(phases(bench).map(Block::Table));
    blocks.extend(bench.advice.iter().flat_map(|found| advice(found, &bench.a)));
    let (runs, percent) = (bench.runs, bench.confidence * 100.0);
    blocks.push(Block::Footnote(format!(
        "Medians of {runs} visits from the navigation, with {percent:.0}% intervals."
    )));
    blocks
}

fn sent(site: &TimedSite) -> String {
    let repeat =
        site.repeat_visit.as_ref().map(|it| format!(", {} in a repeat visit", size(it.bytes)));
    format!(": {} before the result{}", size(site.first_visit.bytes), repeat.unwrap_or_default())
}

fn times(bench: &SiteBench) -> Vec<Vec<String>> {
    let names = ["first visit", "repeat visit"].into_iter();
    if bench.b.is_some() {
        let rows = names.zip([&bench.first_visit, &bench.repeat_visit]);
        let rows = rows.chain([("usable page", &bench.usable)]);
        let rows = rows.filter_map(|(name, row)| Some(comparison_row(name, row.as_ref()?)));
        return [COMPARISON_TITLES.map(String::from)]
            .into_iter()
            .chain(rows)
            .map(Vec::from)
            .collect();
    }
    let row =
        |(name, visits): (&str, Option<&Visits>)| Some(vec![name.into(), interval(&visits?.ms, 0)]);
    let rows = names.zip([Some(&bench.a.first_visit), bench.a.repeat_visit.as_ref()]);
    [vec![String::new(), "ms".into()]].into_iter().chain(rows.filter_map(row)).collect()
}

fn phases(bench: &SiteBench) -> Option<Vec<Vec<String>>> {
    let traced = bench.sites().map(|site| Some((site.timeline.phases?, &site.timeline)));
    let traced: Vec<_> = traced.collect::<Option<_>>()?;
    let titles: &[&str] = if bench.b.is_some() { &["A, ms", "B, ms"] } else { &["ms"] };
    let mut rows = vec![["one traced visit"].iter().chain(titles).map(|&it| it.into()).collect()];
    for (name, part) in PHASES {
        let cells = traced.iter().map(|(phases, timeline)| {
            format!(
                "{:.0} ({:.0}%)",
                part(*phases).abs(),
                part(*phases).abs() / timeline.ms * 100.0
            )
        });
        rows.push([name.into()].into_iter().chain(cells).collect());
    }
    let counts = traced.iter().map(|(_, timeline)| grouped(timeline.lazy_compiles.unwrap_or(0)));
    rows.push(["functions compiled lazily".into()].into_iter().chain(counts).collect());
    Some(rows)
}

fn advice(advice: &Advice, site: &TimedSite) -> Vec<Block> {
    let modules = advice.modules.iter().map(|module| {
        let functions = counted(module.functions, "function");
        let rest = match module.unused_bytes {
            Some(bytes) => format!("{} of its download was not needed", size(bytes)),
            None => "it is no file of the site, so it cannot be changed".into(),
        };
        let ran = grouped(module.called_functions);
        ("", module.name.clone(), format!(": {ran} of {functions} ran; {rest}"))
    });
    let lazy = advice.lazy_compile_ms.map(|ms| format!(" and {ms:.0} ms of lazy compiles"));
    let gain = format!("{:.0} ms of download{}", advice.download_ms, lazy.unwrap_or_default());
    let total = site.first_visit.ms.median;
    let verdict = if advice.modules.is_empty() {
        return vec![Block::Sentence("hints cannot help: no module was recorded.".into())];
    } else if advice.modules.iter().all(|module| module.unused_bytes.is_none()) {
        "hints cannot help until the site serves a module as a file of its own.".into()
    } else if advice.can_help {
        format!("hints could save up to {gain}, of {total:.0} ms.")
    } else {
        format!("hints cannot help much: it could save only {gain}, of {total:.0} ms.")
    };
    vec![Block::Named(modules.collect()), Block::Sentence(verdict)]
}
