//! What an editor says of the file that it made.

use super::{Document, escape};
use crate::model::{Items, Model, Report, Value};
use std::io::{self, Write};

/// A way to print the items of an edit as text.
pub type PrintItems = fn(&mut dyn Write, &Items) -> io::Result<()>;

pub fn json(out: &mut dyn Write, report: &Report, output: &str, edit: &Model) -> io::Result<()> {
    let body = serde_json::json!({"output": output, "facts": edit.facts, "items": edit.items});
    super::json(out, &Document::new(report, body))
}

pub fn text(out: &mut dyn Write, edit: &Model, print: PrintItems) -> io::Result<()> {
    for (key, value) in edit.facts.iter() {
        writeln!(out, "{}", escape::line(&format!("{key}: {value}")))?;
    }
    if edit.items.is_empty() { Ok(()) } else { print(out, &edit.items) }
}

/// What the assembly gained, and then the map from old offsets to new ones.
pub fn moved_code(out: &mut dyn Write, items: &Items) -> io::Result<()> {
    let (code, others): (Vec<_>, Vec<_>) =
        items.iter().partition(|item| item.kind == "instruction");
    for item in others {
        writeln!(out, "{}", escape::line(&format!("{}: {}", item.kind, item.name)))?;
    }
    writeln!(out, "\nold      new")?;
    for item in code {
        let [old, new] = ["old", "new"].map(|key| match item.value(key) {
            Some(Value::Number(offset)) => format!("IL_{offset:04x}"),
            _ => "-".into(),
        });
        writeln!(out, "{old:7}  {new:7}  {}", escape::line(item.name))?;
    }
    Ok(())
}
