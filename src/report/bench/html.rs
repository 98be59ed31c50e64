//! The same report as one HTML file with no script: the verdict, the times, and a timeline of each site.

use super::site::{Block, blocks, heading};
use super::timeline;
use crate::model::bench::{Comparison, SiteBench, Speed};
use crate::report::escape;
use std::io::{self, Write};

pub fn page(out: &mut dyn Write, bench: &SiteBench) -> io::Result<()> {
    let (style, headline) = (include_str!("timeline.css"), headline(bench));
    write!(out, include_str!("timeline.html"), style = style, headline = headline)?;
    if let Some(Comparison { a, b, .. }) = &bench.first_visit {
        let (a, b) = (a.median, b.median);
        write!(
            out,
            "<p class=lead>A first visit takes {a:.0}&nbsp;ms with A, and {b:.0}&nbsp;ms with B."
        )?;
    }
    if let Some(repeat) = &bench.repeat_visit {
        write!(out, " In a repeat visit, {}.", verdict(repeat))?;
    }
    writeln!(out, "\n<p class=faint>{}", escape::html(&heading(bench)))?;
    let mut blocks = blocks(bench).into_iter();
    // The timelines come after the sites and their times.
    blocks.by_ref().take(2).try_for_each(|it| block(out, it))?;
    let longest = bench.sites().map(|site| site.timeline.ms).fold(1.0, f64::max);
    let letters = if bench.b.is_some() { ["A: ", "B: "] } else { ["", ""] };
    for (letter, site) in letters.into_iter().zip(bench.sites()) {
        let (path, ms) = (escape::html(&site.path), site.timeline.ms);
        let result = format!("one more first visit, with its result at the line: {ms:.0} ms");
        writeln!(out, "<h2>{letter}{path} <span class=faint>{result}</span></h2>")?;
        timeline::draw(out, &site.timeline, longest)?;
    }
    writeln!(out, "<p class='faint note'>{}", timeline::EXPLANATION)?;
    blocks.try_for_each(|it| block(out, it))?;
    for warning in bench.sites().flat_map(|site| &site.warnings) {
        writeln!(out, "<p>Warning: {}", escape::html(warning))?;
    }
    Ok(())
}

fn headline(bench: &SiteBench) -> String {
    match &bench.first_visit {
        Some(first) => verdict(first),
        None => format!("A first visit takes {:.0} ms", bench.a.first_visit.ms.median),
    }
}

fn verdict(Comparison { ratio, verdict, .. }: &Comparison) -> String {
    match verdict {
        Speed::Faster => format!("B is {:.2} times as fast as A", 1.0 / ratio.median),
        Speed::Slower => format!("B is slower, and takes {:.2} times as long as A", ratio.median),
        Speed::Unclear => "B is not clearly faster or slower than A".into(),
    }
}

fn block(out: &mut dyn Write, block: Block) -> io::Result<()> {
    match block {
        Block::Named(lines) => lines.iter().try_for_each(|(label, name, rest)| {
            writeln!(out, "<p><b>{label}</b><code>{}</code>{rest}", escape::html(name))
        }),
        Block::Table(rows) => {
            writeln!(out, "<table>\n<tr><th>{}", rows[0].join("<th>"))?;
            for row in &rows[1..] {
                // A narrow screen puts an interval or a share on a line of its own.
                let cells = row.iter().map(|cell| match cell.split_once(" (") {
                    Some((figure, rest)) => format!("<td>{figure} <small>({rest}</small>"),
                    None => format!("<td>{cell}"),
                });
                writeln!(out, "<tr>{}", String::from_iter(cells))?;
            }
            writeln!(out, "</table>")
        }
        Block::Sentence(sentence) => writeln!(out, "<p><b>{sentence}</b>"),
        Block::Footnote(note) => writeln!(out, "<p class=faint>{note}"),
    }
}
