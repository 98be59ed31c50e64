//! What keeps functions alive, as text.

use super::{BOLD, DIM, escape, size};
use crate::model::{Items, Value};
use std::io::{self, Write};

pub fn text(out: &mut dyn Write, functions: &Items) -> io::Result<()> {
    for (index, function) in functions.iter().enumerate() {
        let Some(Value::Path(steps)) = function.value("path") else { continue };
        let gap = if index > 0 { "\n" } else { "" };
        let place = function.entry.map(|entry| format!(" in {entry}")).unwrap_or_default();
        let retained = match function.value("retained") {
            Some(Value::Count(bytes)) => bytes,
            _ => 0,
        };
        let [own, retained] = [function.bytes.unwrap_or(0), retained].map(size);
        let (name, place) = (escape::line(function.name), escape::line(&place));
        writeln!(out, "{gap}{BOLD}{name}{BOLD:#}{place}: {own}, retains {retained}")?;
        let Some((entry, chain)) = steps.split_first() else {
            writeln!(out, "  nothing keeps it alive")?;
            continue;
        };
        writeln!(out, "  {}", escape::line(entry))?;
        for step in chain {
            writeln!(out, "  {DIM}→{DIM:#} {}", escape::line(step))?;
        }
    }
    Ok(())
}
