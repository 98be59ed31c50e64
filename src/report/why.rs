//! What keeps a selection of code in its input, as text.

use super::{BOLD, DIM, counted, escape, size, survey};
use crate::model::Survey;
use crate::model::graph::{Step, Way, Why};
use std::io::{self, Write};

/// A way that shares fewer steps with an earlier one is written out.
const MIN_SHARED: usize = 3;

pub fn text(out: &mut dyn Write, whys: &[Why], survey: &Survey) -> io::Result<()> {
    for (index, why) in whys.iter().enumerate() {
        let gap = if index > 0 { "\n" } else { "" };
        let place = why.entry.as_ref().map(|entry| format!(" in {entry}")).unwrap_or_default();
        let (name, place) = (escape::line(&why.name), escape::line(&place));
        writeln!(out, "{gap}{BOLD}{name}{BOLD:#}{place}: {}", figures(why))?;
        for (at, way) in why.ways.iter().enumerate() {
            write!(out, "{}", if at > 0 { "\n" } else { "" })?;
            steps(out, way, &why.ways[..at])?;
        }
        match (why.ways.len(), why.more) {
            (0, _) if why.kind == "function" => writeln!(out, "  nothing keeps it alive")?,
            (0, _) => writeln!(out, "  not reached from any entry point")?,
            (_, 0) => {}
            (_, more) => writeln!(out, "\n  and from {}", counted(more, "more place"))?,
        }
    }
    survey::without_errors(survey).iter().try_for_each(|line| writeln!(out, "{DIM}{line}{DIM:#}"))
}

fn figures(why: &Why) -> String {
    let mut figures = Vec::from_iter((why.count > 1).then(|| counted(why.count, &why.kind)));
    figures.extend([size(why.bytes), format!("retains {}", size(why.retained))]);
    if why.not_reached > 0 && !why.ways.is_empty() {
        figures.push(format!("{} not reached", size(why.not_reached)));
    }
    figures.join(", ")
}

fn steps(out: &mut dyn Write, way: &Way, earlier: &[Way]) -> io::Result<()> {
    let shared =
        |other: &Way| way.steps.iter().zip(&other.steps).take_while(|(a, b)| a == b).count();
    let shared = earlier.iter().map(shared).max().filter(|&count| count >= MIN_SHARED).unwrap_or(0);
    match shared.checked_sub(1).map(|last| escape::line(&way.steps[last].name)) {
        Some(last) => writeln!(out, "  {DIM}as above, up to{DIM:#} {last}")?,
        None => writeln!(out, "  {}", escape::line(&way.start))?,
    }
    for Step { name, note } in &way.steps[shared..] {
        let note = note.as_ref().map(|note| format!(" {DIM}({}){DIM:#}", escape::line(note)));
        writeln!(out, "  {DIM}→{DIM:#} {}{}", escape::line(name), note.unwrap_or_default())?;
    }
    Ok(())
}
