//! The items of an input, as text, JSON and CSV.

use super::csv::Csv;
use super::table::{Align, Table};
use super::{Document, grouped};
use crate::model::graph::Why;
use crate::model::{Attribute, Item, Items, Report, Survey, Value};
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use std::cell::Cell;
use std::io::{self, Write};

/// A plugin could give each item keys of its own. JSON has them all.
const MAX_ATTRIBUTE_COLUMNS: usize = 64;

/// Text waits until there is so much of it, so that the columns of a shorter list are as wide as its widest cells.
const WAITING_BYTES: usize = 4 << 20;

/// The items of an input, some at a time.
pub trait Pages: IntoIterator<Item = io::Result<Items>> {}

impl<T: IntoIterator<Item = io::Result<Items>>> Pages for T {}

/// What the JSON of `size --why` has besides its items.
#[derive(Serialize)]
pub struct Reasons<'a> {
    pub why: &'a [Why],
    #[serde(flatten)]
    pub survey: &'a Survey,
}

pub fn json(
    out: &mut dyn Write,
    report: &Report,
    pages: impl Pages,
    why: Option<Reasons>,
) -> io::Result<()> {
    #[derive(Serialize)]
    #[serde(bound = "")]
    struct Body<'a, P: Pages> {
        #[serde(serialize_with = "all")]
        items: Cell<Option<P>>,
        #[serde(flatten)]
        why: Option<Reasons<'a>>,
    }
    fn all<S: Serializer>(pages: &Cell<Option<impl Pages>>, to: S) -> Result<S::Ok, S::Error> {
        let mut list = to.serialize_seq(None)?;
        for items in pages.take().into_iter().flatten() {
            items
                .map_err(S::Error::custom)?
                .iter()
                .try_for_each(|it| list.serialize_element(&it))?;
        }
        list.end()
    }
    super::json(out, &Document::new(report, Body { items: Some(pages).into(), why }))
}

pub fn text(out: &mut dyn Write, items: &Items) -> io::Result<()> {
    let mut text = Text::default();
    text.add(items, out)?;
    text.finish(out)
}

/// A table that is written as its rows come.
pub struct Text {
    table: Table,
}

impl Default for Text {
    fn default() -> Self {
        let (left, right) = (Align::Left, Align::Right);
        Text { table: Table::new(&[("kind", left), ("bytes", right), ("name", left), ("", left)]) }
    }
}

impl Text {
    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.table.flush(out)
    }

    pub fn add(&mut self, items: &Items, out: &mut dyn Write) -> io::Result<()> {
        let (mut attributes, mut digits) = (String::new(), itoa::Buffer::new());
        for item in items.iter() {
            attributes.clear();
            for (key, value) in
                item.attributes().chain(item.entry.map(|it| ("entry", Attribute::Label(it))))
            {
                attributes.extend([if attributes.is_empty() { "" } else { " " }, key, "="]);
                match value {
                    Attribute::Other(Value::Count(count)) => attributes += digits.format(count),
                    value => attributes += &value.text(),
                }
            }
            let bytes = item.bytes.map(grouped).unwrap_or_default();
            self.table.row([item.kind, &bytes, item.name, &attributes]);
            if self.table.waiting_bytes() > WAITING_BYTES {
                self.table.flush(out)?;
            }
        }
        Ok(())
    }
}

/// The keys of the attributes, in the order of their first use.
#[derive(Default)]
pub struct Columns(Vec<String>);

impl Columns {
    pub fn add(&mut self, items: &Items) {
        for key in items.keys() {
            if self.0.len() < MAX_ATTRIBUTE_COLUMNS && !self.0.iter().any(|known| known == key) {
                self.0.push(key.into());
            }
        }
    }
}

pub fn csv(out: &mut dyn Write, Columns(keys): &Columns, pages: impl Pages) -> io::Result<()> {
    let mut csv = Csv::new(out);
    csv.row(Item::FIELDS.into_iter().chain(keys.iter().map(String::as_str)))?;
    pages.into_iter().try_for_each(|items| csv_rows(&mut csv, keys, &items?))?;
    csv.finish()
}

fn csv_rows(csv: &mut Csv<&mut dyn Write>, keys: &[String], items: &Items) -> io::Result<()> {
    for item in items.iter() {
        csv.text(item.kind);
        csv.text(item.name);
        match item.bytes {
            Some(bytes) => csv.count(bytes),
            None => csv.text(""),
        }
        csv.text(item.entry.unwrap_or_default());
        for key in keys {
            match item.get(key) {
                Some(Attribute::Other(Value::Count(count))) => csv.count(count),
                value => csv.text(&value.map(Attribute::text).unwrap_or_default()),
            }
        }
        csv.end_row()?;
    }
    Ok(())
}
