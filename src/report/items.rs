//! The items of an input, as text, JSON and CSV.

use super::csv::Csv;
use super::table::{Align, Table};
use super::{Document, grouped};
use crate::model::{Attribute, Item, Items, Report, Value};
use serde::Serialize;
use std::io::{self, Write};

/// A plugin could give each item keys of its own. JSON has them all.
const MAX_ATTRIBUTE_COLUMNS: usize = 64;

pub fn json(out: &mut dyn Write, report: &Report, items: &Items) -> io::Result<()> {
    #[derive(Serialize)]
    struct Body<'a> {
        items: &'a Items,
    }
    super::json(out, &Document::new(report, Body { items }))
}

pub fn text(out: &mut dyn Write, items: &Items) -> io::Result<()> {
    let mut table = Table::new(&[
        ("kind", Align::Left),
        ("bytes", Align::Right),
        ("name", Align::Left),
        ("", Align::Left),
    ]);
    let first_entry = items.iter().next().and_then(|item| item.entry);
    let many_entries = items.iter().any(|item| item.entry != first_entry);
    let mut attributes = String::new();
    for item in items.iter() {
        let entry = item.entry.filter(|entry| many_entries && !tells(item.name, entry));
        let pairs = item.attributes().map(|(key, value)| (key, value.text()));
        attributes.clear();
        for (key, value) in pairs.chain(entry.map(|entry| ("entry", entry.into()))) {
            attributes.extend([if attributes.is_empty() { "" } else { " " }, key, "=", &value]);
        }
        table.row([
            item.kind,
            &item.bytes.map(grouped).unwrap_or_default(),
            item.name,
            &attributes,
        ]);
    }
    table.write(out)
}

/// Whether a name says which file it is from, as `shop.Cart.total()` does of `shop/Cart.class`.
fn tells(name: &str, entry: &str) -> bool {
    let class = entry.rsplit('/').next().and_then(|file| file.strip_suffix(".class"));
    class.is_some_and(|class| name.split('.').any(|part| part == class))
}

pub fn csv(out: &mut dyn Write, items: &Items) -> io::Result<()> {
    let mut keys = Vec::new();
    for key in items.keys() {
        if keys.len() < MAX_ATTRIBUTE_COLUMNS && !keys.contains(&key) {
            keys.push(key);
        }
    }
    let mut csv = Csv::new(out);
    csv.row(Item::FIELDS.iter().chain(&keys))?;
    for item in items.iter() {
        csv.text(item.kind);
        csv.text(item.name);
        match item.bytes {
            Some(bytes) => csv.count(bytes),
            None => csv.text(""),
        }
        csv.text(item.entry.unwrap_or_default());
        for key in &keys {
            match item.get(key) {
                Some(Attribute::Other(Value::Count(count))) => csv.count(count),
                value => csv.text(&value.map(Attribute::text).unwrap_or_default()),
            }
        }
        csv.end_row()?;
    }
    csv.finish()
}
