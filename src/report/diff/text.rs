//! A comparison in a terminal.

use super::comparison::{Comparison, Listed, packed_columns, sizes, unlisted};
use crate::model::diff::Delta;
use crate::report::table::{Align, Table};
use crate::report::{BOLD, DIM, GREEN, RED, Width, escape, grouped, outline, signed_size, survey};
use anstyle::Style;
use std::io::{self, Write};

/// The most that a name takes in the tables below the tree.
const NAME_COLUMNS: usize = 60;

pub fn text(
    out: &mut dyn Write,
    comparison: &Comparison,
    root: &Delta,
    width: Width,
) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", comparison.totals(root))?;
    for line in comparison.remarks(survey::without_errors) {
        writeln!(out, "{DIM}{line}{DIM:#}")?;
    }
    if root.is_change() {
        let cell = |title: &str, text: &str| format!(" {text:>0$}", title.len().max(9));
        let figures = |delta: &Delta| {
            let style = [GREEN, Style::new(), RED][(delta.delta.signum() + 1) as usize];
            let [old, new] = sizes(delta);
            let packed: String =
                packed_columns(root, delta).iter().map(|c| cell(c.0, &c.1)).collect();
            format!("{style}{:>9}{style:#}{packed} {old:>9} {new:>9}", signed_size(delta.delta))
        };
        let packed: String = packed_columns(root, root).iter().map(|c| cell(c.0, c.0)).collect();
        let header = format!("{:>9}{packed} {:>9} {:>9}", "change", "old", "new");
        writeln!(out)?;
        outline::write(out, root, width, &header, figures, unlisted)?;
    }
    for Listed { title, rows, more } in comparison.turnover() {
        writeln!(out, "\n{BOLD}{title}{BOLD:#}")?;
        let room = width.0.map_or(usize::MAX, |columns| columns.saturating_sub(11).max(16));
        for (size, name, why) in rows {
            writeln!(out, "{size:>9}  {}", escape::fit(&escape::line(name), room))?;
            for (lead, step) in ["from"].into_iter().chain(std::iter::repeat("   →")).zip(why) {
                let step = escape::line(step);
                writeln!(out, "{:11}{DIM}{lead} {}{DIM:#}", "", escape::fit(&step, room - 5))?;
            }
        }
        if more > 0 {
            writeln!(out, "{:9}  and {} more", "", grouped(more as u64))?;
        }
    }
    for (title, align, rows) in [
        ("fact", Align::Right, comparison.facts()),
        ("hints of", Align::Left, comparison.hint_rows()),
    ] {
        let mut table = Table::new(&[(title, Align::Left), ("old", align), ("new", align)]);
        for [name, old, new] in &rows {
            table.row([&*escape::fit(name, NAME_COLUMNS), old, new]);
        }
        if !rows.is_empty() {
            writeln!(out)?;
            table.write(out)?;
        }
    }
    Ok(())
}
