//! One HTML file that works offline: a treemap, a search box and a table.
//!
//! Names reach the page only as JSON, and its script puts them only into text nodes.

mod batch;
mod diff;
mod size;

pub use batch::batch;
pub use diff::diff;
pub use size::size;

use super::escape;
use crate::model::outline::{self, Outline};
use serde::Serialize;
use serde_json::Value;
use std::borrow::Cow;
use std::io::{self, Write};

/// The data of a page. `page.mjs` declares the same types.
#[derive(Serialize)]
struct Page<'a> {
    title: String,
    summary: Vec<String>,
    /// One for each of a row's cells.
    columns: Vec<Column>,
    /// What each colour means. Without any, colours only tell the top level apart.
    legend: Vec<(Tone, &'static str)>,
    /// Whether the table starts with all the leaves, in place of the top level.
    flat: bool,
    /// In preorder, from the root.
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Column(&'static str, Unit);

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Unit {
    Bytes,
    /// Bytes with a sign.
    Delta,
    Count,
    Text,
    /// These two come from the area of the row. They have no cell, so they go last.
    Area,
    Share,
}

/// A colour of `page.css`.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Tone {
    Grey,
    Blue,
    Teal,
    Amber,
    Red,
}

/// Its depth, joint, short name and kind; the area of a leaf; its colour; its cells.
#[derive(Serialize)]
struct Row<'a>(
    usize,
    Option<&'static str>,
    Cow<'a, str>,
    Cow<'a, str>,
    u64,
    Option<Tone>,
    Vec<Value>,
);

fn rows<T: Outline>(
    root: &T,
    describe: impl Fn(&T) -> (Option<Tone>, Vec<Value>),
) -> Vec<Row<'static>> {
    let mut rows = Vec::new();
    let Ok(()) = outline::walk(root, &mut |outline::Row { node, name, depth, .. }| {
        let [short, kind] =
            [name.short, node.label().0].map(|text| escape::line(text).into_owned().into());
        let (tone, cells) = describe(node);
        rows.push(Row(depth, name.joint, short, kind, node.weight(), tone, cells));
        Ok::<(), std::convert::Infallible>(())
    });
    rows
}

impl Page<'_> {
    fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.legend.retain(|(tone, _)| self.rows.iter().any(|row| row.5 == Some(*tone)));
        for text in self.summary.iter_mut().chain([&mut self.title]) {
            *text = escape::line(text).into_owned();
        }
        write!(
            out,
            include_str!("page.html"),
            style = include_str!("page.css"),
            data = escape::script(&serde_json::to_string(&self)?),
            licence = include_str!("d3-hierarchy.LICENSE"),
            library = include_str!("d3-hierarchy.min.js"),
            script = include_str!("page.mjs"),
        )
    }
}
