//! The items of an input, as text, JSON and CSV.

use super::csv::Csv;
use super::table::{Align, Table};
use super::{Document, grouped};
use crate::model::{Item, Report};
use serde::Serialize;
use std::io::{self, Write};

/// A plugin could give each item keys of its own. JSON has them all.
const MAX_ATTRIBUTE_COLUMNS: usize = 64;

pub fn json(out: &mut dyn Write, report: &Report, items: &[Item]) -> io::Result<()> {
    #[derive(Serialize)]
    struct Items<'a> {
        items: &'a [Item],
    }
    super::json(out, &Document::new(report, Items { items }))
}

pub fn text(out: &mut dyn Write, items: &[Item]) -> io::Result<()> {
    let mut table = Table::new(&[
        ("kind", Align::Left),
        ("bytes", Align::Right),
        ("name", Align::Left),
        ("", Align::Left),
    ]);
    let many_entries = items.iter().any(|item| item.entry != items[0].entry);
    for item in items {
        let mut attributes: Vec<_> =
            item.attributes.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let entry = item.entry.as_deref().filter(|entry| many_entries && !tells(&item.name, entry));
        attributes.extend(entry.map(|entry| format!("entry={entry}")));
        table.row([
            &*item.kind,
            &item.bytes.map(grouped).unwrap_or_default(),
            &item.name,
            &attributes.join(" "),
        ]);
    }
    table.write(out)
}

/// Whether a name says which file it is from, as `shop.Cart.total()` does of `shop/Cart.class`.
fn tells(name: &str, entry: &str) -> bool {
    let class = entry.rsplit('/').next().and_then(|file| file.strip_suffix(".class"));
    class.is_some_and(|class| name.split('.').any(|part| part == class))
}

pub fn csv(out: &mut dyn Write, items: &[Item]) -> io::Result<()> {
    let mut keys = Vec::new();
    for (key, _) in items.iter().flat_map(|item| item.attributes.iter()) {
        if keys.len() < MAX_ATTRIBUTE_COLUMNS && !keys.contains(&key) {
            keys.push(key);
        }
    }
    let mut csv = Csv::new(out);
    csv.row(Item::FIELDS.iter().chain(&keys))?;
    for item in items {
        let fields = [
            Some(item.kind.to_string()),
            Some(item.name.clone()),
            item.bytes.map(|b| b.to_string()),
            item.entry.as_deref().map(Into::into),
        ];
        let attributes = keys.iter().map(|key| item.attributes.get(key).map(ToString::to_string));
        csv.row(fields.into_iter().chain(attributes).map(Option::unwrap_or_default))?;
    }
    csv.finish()
}
