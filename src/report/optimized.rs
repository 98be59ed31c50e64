//! The summary of `hints optimize`.

use super::bench::visit::{self, milliseconds};
use super::table::{Align, Table};
use super::{DIM, counted, escape, size};
use crate::model::bench::Visits;
use crate::model::optimized::{OptimizedSite, Served, Treated, Trial};
use std::io::{self, Write};

pub fn text(out: &mut dyn Write, site: &OptimizedSite) -> io::Result<()> {
    modules(out, &site.modules)?;
    site.trial.iter().try_for_each(|timed| trial(out, timed))
}

/// The tag for a server's pages, or why the result is a plain copy.
pub fn note(site: &OptimizedSite) -> String {
    let cause = match &site.tag {
        Some(tag) => {
            return format!(
                "if your server makes pages too, put this before their other scripts: {tag}"
            );
        }
        None if site.modules.iter().any(|module| module.outcome.is_ok()) => {
            return "the loader is in the site's own scripts, so a page that your server makes needs no tag".into();
        }
        None if site.modules.is_empty() => "the recorded visits ended before any Wasm module ran",
        None if site.trial.as_ref().is_some_and(|trial| !trial.dropped.is_empty()) => {
            "the levers failed the check"
        }
        None => "no module was changed",
    };
    format!("{cause}, so {} is a plain copy", site.output)
}

fn modules(out: &mut dyn Write, modules: &[Treated]) -> io::Result<()> {
    let (tiny, mut others): (Vec<_>, Vec<_>) = modules.iter().partition(|it| it.is_tiny);
    others.extend(tiny.iter().filter(|_| tiny.len() == 1));
    for Treated { module, outcome, .. } in others {
        let line = match outcome {
            Err(reason) => format!("{module}: left alone, since {reason}"),
            Ok(served) => format!(
                "{module}, {}: now {} first and {} later ({})",
                size(served.original_bytes),
                size(served.needed_bytes),
                size(served.later_bytes),
                Vec::from_iter(served.levers.iter().map(ToString::to_string)).join(", ")
            ),
        };
        writeln!(out, "{}", escape::line(&line))?;
        if let Ok(Served { whole_bytes: Some(bytes), .. }) = outcome {
            let bytes = size(*bytes);
            writeln!(out, "  a long session downloads the whole code again: {bytes} (handover)")?;
        }
    }
    if tiny.len() > 1 {
        let count = counted(tiny.len() as u64, "tiny module");
        writeln!(out, "{count}: left alone, since scripts make them")?;
    }
    Ok(())
}

fn trial(out: &mut dyn Write, trial: &Trial) -> io::Result<()> {
    let titles = ["", "sent first", "first result", "of before", ""];
    let align = |title: &str| if title.is_empty() { Align::Left } else { Align::Right };
    let mut table = Table::new(&titles.map(|title| (title, align(title))));
    let mut row = |name: &str, visits: &Visits, remark: String| {
        let share = format!("{:.2}", visits.ms.median / trial.before.ms.median);
        table.row([name, &size(visits.bytes), &milliseconds(visits.ms.median), &share, &remark]);
    };
    row("before", &trial.before, String::new());
    if let Some(after) = &trial.after {
        row("after", after, String::new());
        for (lever, visits) in &trial.without {
            let Ok(visits) = visits else { continue };
            let gain = visits.ms.median - after.ms.median;
            let verb = if gain < 0.0 { "costs" } else { "gives" };
            row(&format!("  without {lever}"), visits, format!("it {verb} {}", milliseconds(gain)));
        }
    }
    writeln!(out)?;
    table.write(out)?;
    writeln!(out)?;
    whole_visit(out, trial)?;
    writeln!(out)?;
    for (lever, failure) in trial.without.iter().filter_map(|(l, v)| Some((l, v.as_ref().err()?))) {
        write_lines(out, &format!("without {lever}, {failure}"))?;
    }
    for alike in trial.dropped.chunk_by(|a, b| a.1 == b.1) {
        let levers = Vec::from_iter(alike.iter().map(|(lever, _)| lever.to_string())).join(", ");
        write_lines(out, &format!("dropped {levers}: {}", alike[0].1))?;
    }
    if trial.is_loss() {
        writeln!(
            out,
            "The new site was slower to become usable, but that may be chance. Try again with more --runs."
        )?;
    }
    let visits = match trial.runs {
        1 => "One first visit each, which chance can sway,".into(),
        runs => format!("Medians of {runs} first visits"),
    };
    let (browser, link) = (escape::line(&trial.browser), trial.link);
    writeln!(out, "{DIM}{visits} in {browser}, at {link}. `hints bench` gives intervals.{DIM:#}")
}

fn whole_visit(out: &mut dyn Write, trial: &Trial) -> io::Result<()> {
    let mut sides = vec![("before", &trial.before, trial.repeat_before.as_ref())];
    sides.extend(trial.after.as_ref().map(|after| ("after", after, trial.repeat_after.as_ref())));
    let rows = visit::rows(&sides, &trial.alike);
    let aligns = [Align::Left].into_iter().chain(std::iter::repeat(Align::Right));
    let mut table = Table::new(&Vec::from_iter(rows[0].iter().map(String::as_str).zip(aligns)));
    rows[1..].iter().for_each(|row| table.row(row));
    table.write(out)
}

/// A page's error may have several lines. The indent keeps them from passing for the summary's own.
fn write_lines(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", Vec::from_iter(text.lines().map(escape::line)).join("\n  "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::bench::{Estimate, Link};

    #[test]
    fn tiny_generated_modules_share_a_line() {
        let lines = |tiny: &[bool]| {
            let module =
                |&is_tiny| Treated { module: "a".into(), is_tiny, outcome: Err("b".into()) };
            let mut out = Vec::new();
            modules(&mut out, &Vec::from_iter(tiny.iter().map(module))).unwrap();
            String::from_utf8(out).unwrap()
        };
        assert_eq!(lines(&[true]), "a: left alone, since b\n");
        assert_eq!(
            lines(&[true, false, true, true]),
            "a: left alone, since b\n3 tiny modules: left alone, since scripts make them\n"
        );
    }

    #[test]
    fn a_result_that_was_kept_though_slower_is_called_so() {
        let summary = |after_ms: f64| {
            let visits = |ms| Visits { ms: Estimate::new(vec![ms]), ..Visits::default() };
            let timed = Trial {
                browser: "Chromium".into(),
                link: Link::UNLIMITED,
                runs: 1,
                before: visits(100.0),
                after: Some(visits(after_ms)),
                repeat_before: None,
                repeat_after: None,
                alike: Default::default(),
                floor_ms: None,
                without: Vec::new(),
                dropped: Vec::new(),
            };
            let mut out = Vec::new();
            trial(&mut out, &timed).unwrap();
            String::from_utf8(out).unwrap()
        };
        assert!(summary(120.0).contains("slower to become usable"));
        assert!(!summary(80.0).contains("slower"));
    }
}
