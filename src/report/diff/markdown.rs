//! A comparison as a comment on a pull request.

use super::comparison::{Comparison, Listed, packed_columns, sizes, unlisted};
use crate::model::diff::Delta;
use crate::model::outline::{Row, walk};
use crate::report::{budget, escape, grouped, signed_size, survey};
use std::fmt::Write as _;
use std::io::{self, Write};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 65_000;
const NAME_COLUMNS: usize = 100;

pub fn markdown(out: &mut dyn Write, comparison: &Comparison, root: &Delta) -> io::Result<()> {
    let mut text = String::new();
    whole(&mut text, comparison, root).map_err(io::Error::other)?;
    if text.len() > MAX_BYTES {
        text.truncate(text[..text.floor_char_boundary(MAX_BYTES)].rfind('\n').unwrap_or(0));
        text += "\n\nThe rest does not fit in a comment.\n";
    }
    out.write_all(text.as_bytes())
}

fn code(name: &str) -> String {
    escape::markdown(&escape::fit(name, NAME_COLUMNS))
}

fn whole(out: &mut String, comparison: &Comparison, root: &Delta) -> std::fmt::Result {
    writeln!(out, "### {} → {}\n", code(&comparison.old.path), code(&comparison.new.path))?;
    writeln!(out, "**{}**", comparison.totals(root))?;
    for (index, standing) in comparison.budgets.iter().enumerate() {
        let (gap, sign) =
            (if index == 0 { "\n" } else { "" }, if standing.is_kept() { "✅" } else { "❌" });
        writeln!(out, "{gap}- {sign} {}", budget::sentence(standing, code))?;
    }
    for line in comparison.remarks(|survey| survey::lines(survey, code)) {
        writeln!(out, "\n> {line}")?;
    }
    if !root.children.is_empty() {
        let packed = packed_columns(root, root);
        let title = |name: &str| format!(" {}{} |", name[..1].to_uppercase(), &name[1..]);
        let titles: String = packed.iter().map(|column| title(column.0)).collect();
        let aligns = "--:|".repeat(3 + packed.len());
        writeln!(out, "\n| Change |{titles} Old | New | Name |\n|{aligns}:--|")?;
        walk(root, &mut |Row { node, name, depth, .. }| {
            let Some(indent) = depth.checked_sub(1) else { return Ok(()) };
            let (change, [old, new]) = (signed_size(node.delta), sizes(node));
            let packed: String =
                packed_columns(root, node).iter().map(|c| format!(" {} |", c.1)).collect();
            let (indent, name, rest) = ("&emsp;".repeat(indent), code(name.short), unlisted(node));
            writeln!(out, "| {change} |{packed} {old} | {new} | {indent}{name}{rest} |")
        })?;
    }
    for Listed { title, rows, more } in comparison.turnover() {
        writeln!(out, "\n<details><summary>{title}</summary>\n")?;
        for (size, name, why) in rows {
            let why = Vec::from_iter(why.iter().map(|step| code(step))).join(" → ");
            let lead = if why.is_empty() { "" } else { ", from " };
            writeln!(out, "- {size} {}{lead}{why}", code(name))?;
        }
        if more > 0 {
            writeln!(out, "- and {} more", grouped(more as u64))?;
        }
        writeln!(out, "\n</details>")?;
    }
    for (title, rows) in [("Fact", comparison.facts()), ("Hints of", comparison.hint_rows())] {
        if !rows.is_empty() {
            writeln!(out, "\n| {title} | Old | New |\n|:--|:--|:--|")?;
        }
        for row in rows {
            writeln!(out, "| {} |", row.map(|cell| code(&cell)).join(" | "))?;
        }
    }
    Ok(())
}
