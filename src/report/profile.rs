//! The functions that ran in a recording, as text, JSON and CSV.

use super::csv::Csv;
use super::table::{Align, Table};
use super::{counted, escape, grouped};
use crate::model::SCHEMA;
use serde::Serialize;
use std::io::{self, Write};

/// A function that ran. `T` is what the profile's file holds of it, which is all that JSON shows.
#[derive(Serialize)]
pub struct Row<'a, T> {
    #[serde(skip)]
    pub name: Option<&'a str>,
    #[serde(skip)]
    pub function: u32,
    /// It is `None` in every row if nothing ran after the result.
    #[serde(skip)]
    pub phase: Option<&'static str>,
    #[serde(skip)]
    pub calls: u64,
    #[serde(skip)]
    pub instructions: u64,
    #[serde(flatten)]
    pub stored: T,
}

/// `3 of 10 functions ran, in 1 instance`.
pub fn tally(ran: usize, functions: u32, instances: u64) -> String {
    let functions = counted(functions.into(), "function");
    format!("{} of {functions} ran, in {}", grouped(ran as u64), counted(instances, "instance"))
}

pub fn text<T>(out: &mut dyn Write, rows: &[Row<T>], tally: &str) -> io::Result<()> {
    let numbers = ["order", "index", "calls", "instructions", "share"];
    let mut columns = numbers.map(|title| (title, Align::Right)).to_vec();
    columns.extend(rows.first().and_then(|row| row.phase).map(|_| ("phase", Align::Left)));
    columns.extend(rows.iter().any(|row| row.name.is_some()).then_some(("name", Align::Left)));
    let mut table = Table::new(&columns);
    let total = rows.iter().map(|row| row.instructions).fold(0, u64::saturating_add).max(1);
    for (order, row) in rows.iter().enumerate() {
        let mut cells = vec![
            order.to_string(),
            row.function.to_string(),
            grouped(row.calls),
            grouped(row.instructions),
            format!("{:.1}%", row.instructions as f64 / total as f64 * 100.0),
        ];
        cells.extend(row.phase.into_iter().chain([row.name.unwrap_or_default()]).map(String::from));
        table.row(cells);
    }
    table.write(out)?;
    writeln!(out, "\n{tally}")
}

pub fn csv<T>(out: &mut dyn Write, rows: &[Row<T>]) -> io::Result<()> {
    let mut csv = Csv::new(out);
    let phase = rows.first().and_then(|row| row.phase).map(|_| "phase");
    csv.row(["order", "function", "name", "calls", "instructions"].into_iter().chain(phase))?;
    for (order, row) in rows.iter().enumerate() {
        let cells = [
            order.to_string(),
            row.function.to_string(),
            row.name.unwrap_or_default().into(),
            row.calls.to_string(),
            row.instructions.to_string(),
        ];
        csv.row(cells.into_iter().chain(row.phase.map(String::from)))?;
    }
    csv.finish()
}

/// Writes the rows after the `header` of the profile's file, so that the result is a profile too.
pub fn json<T: Serialize>(
    out: &mut dyn Write,
    header: impl Serialize,
    path: &str,
    called: &[Row<T>],
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a, H, T> {
        #[serde(flatten)]
        header: H,
        schema: u32,
        path: &'a str,
        called: &'a [Row<'a, T>],
    }
    super::json(out, &Document { header, schema: SCHEMA, path, called })
}

/// A module in the profile of a site.
pub struct ModuleRow {
    pub name: String,
    pub functions: u32,
    pub called_functions: usize,
    pub instances: u64,
    /// How many functions first ran up to the result, in the first frames, and after those.
    pub by_phase: Option<[usize; 3]>,
    /// The steps by which it was loaded.
    pub loading: Vec<String>,
}

pub fn modules_text(out: &mut dyn Write, rows: &[ModuleRow]) -> io::Result<()> {
    for row in rows {
        let tally = tally(row.called_functions, row.functions, row.instances);
        writeln!(out, "{}: {tally}", escape::line(&row.name))?;
        if let Some([start, frames, input]) = row.by_phase.map(|it| it.map(|n| grouped(n as u64))) {
            writeln!(
                out,
                "  {start} for the result, {frames} more in the first frames, {input} more with input"
            )?;
        }
        row.loading.iter().try_for_each(|step| writeln!(out, "  {}", escape::line(step)))?;
    }
    Ok(())
}

pub fn modules_csv(out: &mut dyn Write, rows: &[ModuleRow]) -> io::Result<()> {
    let mut csv = Csv::new(out);
    csv.row(["module", "functions", "called_functions", "instances", "loading"])?;
    for row in rows {
        csv.row([
            row.name.clone(),
            row.functions.to_string(),
            row.called_functions.to_string(),
            row.instances.to_string(),
            row.loading.join("; "),
        ])?;
    }
    csv.finish()
}
