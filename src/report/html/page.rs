//! The data that a page is made from, and how it is written. `script/data.mjs` declares the same types.

use super::notice::Notice;
pub use super::notice::Tone;
use super::shown::Shown;
use crate::model::outline::{self, Outline};
use crate::model::{Alias, Aliases};
use crate::report::escape;
use serde::ser::{Serialize, SerializeSeq, Serializer};
use serde_json::{Map, Value};
use std::collections::HashMap;
use std::io::{self, Write};

/// The modules of the script. Each comes after those that it imports.
const MODULES: [&str; 13] = [
    include_str!("script/data.mjs"),
    include_str!("script/dom.mjs"),
    include_str!("script/address.mjs"),
    include_str!("script/glob.mjs"),
    include_str!("script/select.mjs"),
    include_str!("script/columns.mjs"),
    include_str!("script/map.mjs"),
    include_str!("script/table.mjs"),
    include_str!("script/search.mjs"),
    include_str!("script/controls.mjs"),
    include_str!("script/notices.mjs"),
    include_str!("script/keys.mjs"),
    include_str!("script/main.mjs"),
];

#[derive(serde::Serialize)]
pub struct Page {
    pub title: String,
    pub summary: String,
    pub notices: Vec<Notice>,
    /// Those after the name and the kind.
    pub columns: Vec<Column>,
    /// From the worst or the highest down. Without any, colours only tell the top level apart.
    pub marks: Vec<Mark>,
    /// Whether the table starts with all the leaves, in place of the top level.
    pub flat: bool,
    /// Each before its children, from the root on.
    pub rows: Vec<Row>,
}

#[derive(serde::Serialize)]
pub struct Column {
    label: &'static str,
    unit: Unit,
    minor: bool,
}

impl Column {
    /// A column that every screen shows. If it has bytes, their total stands above the table.
    pub fn main(label: &'static str, unit: Unit) -> Self {
        Column { label, unit, minor: false }
    }

    /// A column that a narrow screen leaves out.
    pub fn minor(label: &'static str, unit: Unit) -> Self {
        Column { label, unit, minor: true }
    }
}

#[derive(serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Bytes,
    /// Bytes with a sign.
    Delta,
    Count,
    Text,
    /// This and the next two come from the row itself, and take none of its cells.
    Area,
    Share,
    Mark,
}

/// A word for a row, which the legend gives a colour and can filter by.
#[derive(serde::Serialize)]
pub struct Mark {
    pub name: String,
    pub tone: Tone,
    pub role: Role,
    /// How many rows of each kind have it, for the top of the page.
    pub counts: Vec<(&'static str, u64)>,
}

impl Mark {
    pub fn new(name: impl Into<String>, tone: Tone, role: Role) -> Self {
        Mark { name: name.into(), tone, role, counts: Vec::new() }
    }
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Plain,
    /// Its rows come first, and its colour spreads to every tile that hides one of them.
    Alarm,
}

#[derive(Default)]
pub struct Row {
    pub depth: usize,
    /// What joins its name to the qualified name of its parent, if anything does.
    pub joint: Option<&'static str>,
    pub name: String,
    pub kind: String,
    /// Only that of a leaf is used.
    pub area: u64,
    /// An index into [`Page::marks`].
    pub mark: Option<usize>,
    pub cells: Vec<Value>,
    pub facts: Map<String, Value>,
    pub aliases: Aliases,
}

/// A row is an array, since a page may have hundreds of thousands.
impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut row = serializer.serialize_seq(None)?;
        row.serialize_element(&self.depth)?;
        row.serialize_element(&self.joint)?;
        row.serialize_element(&escape::line(&self.name))?;
        row.serialize_element(&escape::line(&self.kind))?;
        row.serialize_element(&self.area)?;
        row.serialize_element(&self.mark)?;
        row.serialize_element(&self.cells)?;
        if !self.facts.is_empty() {
            row.serialize_element(&self.facts)?;
        }
        row.end()
    }
}

/// The rows of a tree, with the mark and the cells that `describe` gives each node.
pub fn rows<T: Outline>(
    root: &T,
    shown: Shown,
    describe: impl Fn(&T) -> (Option<usize>, Vec<Value>),
) -> Vec<Row> {
    let (mut rows, matches) = (Vec::new(), shown.matches(root));
    let left_out = root.children().get(shown.top_level(root).len());
    let Ok(()) = outline::walk(root, &mut |outline::Row { node, name, depth, .. }| {
        if left_out.is_some_and(|rest| std::ptr::eq(rest, node)) {
            return Ok(());
        }
        let (mark, cells) = describe(matches.as_ref().filter(|_| depth == 0).unwrap_or(node));
        rows.push(Row {
            depth,
            joint: name.joint,
            name: name.short.into(),
            kind: node.label().0.into(),
            area: node.weight(),
            mark,
            cells,
            facts: Map::new(),
            aliases: node.aliases().clone(),
        });
        Ok::<(), std::convert::Infallible>(())
    });
    rows
}

/// The modules as one. They then share a scope, so the imports go, and no two may define the same name.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

/// A page with each list of aliases once, and for each row the place of its list.
#[derive(serde::Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    page: &'a Page,
    aliases: Vec<Vec<Alias>>,
    places: Vec<usize>,
}

impl<'a> Data<'a> {
    fn new(page: &'a Page) -> Self {
        let (mut aliases, mut known) = (Vec::new(), HashMap::new());
        let escaped = |it: &Alias| Alias { name: escape::line(&it.name).into(), ..it.clone() };
        let mut place = |row: &'a Row| {
            *known.entry(&*row.aliases).or_insert_with(|| {
                aliases.push(row.aliases.iter().map(escaped).collect());
                aliases.len() - 1
            })
        };
        let places = page.rows.iter().map(&mut place).collect();
        Data { page, aliases, places }
    }
}

impl Page {
    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.title = escape::line(&self.title).into_owned();
        write!(
            out,
            include_str!("page.html"),
            style = include_str!("page.css"),
            data = escape::script(&serde_json::to_string(&Data::new(&self))?),
            licence = include_str!("d3-hierarchy.LICENSE"),
            library = include_str!("d3-hierarchy.min.js"),
            script = script(),
        )
    }
}
