//! The things that a file has, such as its types and functions. There can be millions, so they are
//! kept in pages, each of which holds the text of all its items in one string.

use super::{Pairs, Value};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// Beyond this many rows, or this much text, `push` starts a new page.
const PAGE_ROWS: usize = 1024;
const PAGE_TEXT: usize = 1 << 20;

/// One thing in a file, in the form in which it is made or changed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub kind: Cow<'static, str>,
    /// Fully qualified.
    pub name: String,
    pub bytes: Option<u64>,
    pub attributes: Pairs,
}

impl Item {
    /// The keys that an attribute cannot have, since it stands beside them in JSON.
    pub const FIELDS: [&str; 4] = ["kind", "name", "bytes", "entry"];
}

#[derive(Debug, Default)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Items(Vec<Page>);

#[derive(Debug, Default)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Page {
    /// The path of its items inside the container that the user named.
    pub entry: Option<Arc<str>>,
    /// The kinds and the keys.
    pub words: Vec<Cow<'static, str>>,
    pub text: String,
    pub rows: Vec<Row>,
    pub cells: Vec<Cell>,
}

/// An item. Its indices and ranges must lie inside the lists of its page.
#[derive(Debug)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Row {
    pub kind: u32,
    pub name: Range<u32>,
    pub bytes: Option<u64>,
    pub cells: Range<u32>,
}

/// An attribute.
#[derive(Debug)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Cell {
    pub key: u32,
    pub content: Content,
}

/// A [`Value`] in half its size.
#[derive(Debug)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub enum Content {
    Label(Range<u32>),
    Count(u64),
    Number(i64),
    Flag(bool),
    Other(Box<Value>),
}

/// An item as it is read from its page.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub bytes: Option<u64>,
    pub entry: Option<&'a str>,
    page: &'a Page,
    cells: &'a [Cell],
}

#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Attribute<'a> {
    Label(&'a str),
    Other(Value),
}

impl Items {
    pub fn push(&mut self, item: Item) {
        let has_room =
            |page: &&mut Page| page.rows.len() < PAGE_ROWS && page.text.len() < PAGE_TEXT;
        match self.0.last_mut().filter(|page| has_room(page) && page.entry.is_none()) {
            Some(page) => page.push(item),
            None => self.0.push_mut(Page::default()).push(item),
        }
    }

    pub fn add_page(&mut self, page: Page) {
        self.0.push(page);
    }

    pub fn append(&mut self, mut other: Items) {
        self.0.append(&mut other.0);
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|page| page.rows.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|page| page.rows.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = Listed<'_>> {
        self.0.iter().flat_map(Page::iter)
    }

    /// The kinds of the items. One may come several times.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|page| {
            page.rows
                .chunk_by(|a, b| a.kind == b.kind)
                .map(|run| &*page.words[run[0].kind as usize])
        })
    }

    /// The keys of the attributes in the order of their first use, each once for every page that has it.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|page| {
            let mut is_new = vec![true; page.words.len()];
            let cells = page.rows.iter().flat_map(|row| &page.cells[wide(&row.cells)]);
            let keys = cells.map(|cell| cell.key as usize);
            keys.filter(move |&key| std::mem::take(&mut is_new[key])).map(|key| &*page.words[key])
        })
    }

    /// The items without their entries. Each page is freed once it has been read.
    pub fn unpack(self) -> impl Iterator<Item = Item> {
        self.0.into_iter().flat_map(|page| Vec::from_iter(page.iter().map(Item::from)))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Listed) -> bool) {
        for page in &mut self.0 {
            let mut rows = std::mem::take(&mut page.rows);
            rows.retain(|row| keep(page.listed(row)));
            page.rows = rows;
        }
    }

    /// Gives each item the name that `new` has for its kind, if any. The old name becomes the attribute `key`.
    pub fn rename<'a>(&mut self, key: &'static str, mut new: impl FnMut(&str) -> Option<&'a str>) {
        for page in &mut self.0 {
            let (key, mut rows) = (page.word(key.into()), std::mem::take(&mut page.rows));
            let mut old = Vec::from_iter(page.cells.drain(..).map(Some));
            for row in &mut rows {
                let first = page.cells.len() as u32;
                page.cells.extend(old[wide(&row.cells)].iter_mut().filter_map(Option::take));
                if let Some(name) = new(&page.words[row.kind as usize]) {
                    let old = std::mem::replace(&mut row.name, page.add_text(name));
                    page.cells.push(Cell { key, content: Content::Label(old) });
                }
                row.cells = first..page.cells.len() as u32;
            }
            page.rows = rows;
        }
    }

    /// Takes an attribute from each item that has it last.
    pub fn drop_last(&mut self, key: &str) {
        for Page { rows, cells, words, .. } in &mut self.0 {
            for row in rows {
                let last = cells[wide(&row.cells)].last();
                row.cells.end -= u32::from(last.is_some_and(|it| words[it.key as usize] == key));
            }
        }
    }

    /// Gives the items new entries, which are made from those that they had.
    pub fn move_to(&mut self, entry: impl Fn(Option<&str>) -> Arc<str>) {
        self.0.iter_mut().for_each(|page| page.entry = Some(entry(page.entry.as_deref())));
    }

    pub fn weight(&self) -> usize {
        self.0.iter().map(Page::weight).sum()
    }
}

impl Extend<Item> for Items {
    fn extend<I: IntoIterator<Item = Item>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl FromIterator<Item> for Items {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        let mut all = Items::default();
        all.extend(items);
        all
    }
}

impl Serialize for Items {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl Page {
    /// About how many bytes it takes, with each word as often as the output repeats it.
    pub fn weight(&self) -> usize {
        let rows =
            self.rows.iter().map(|row| size_of::<Row>() + self.words[row.kind as usize].len());
        let cells = self.cells.iter().map(|cell| {
            let own = if let Content::Other(value) = &cell.content { value.weight() } else { 0 };
            size_of::<Cell>() + self.words[cell.key as usize].len() + own
        });
        let words = self.words.iter().map(|word| size_of_val(word) + word.len());
        self.text.len() + rows.chain(cells).chain(words).sum::<usize>()
    }

    fn iter(&self) -> impl Iterator<Item = Listed<'_>> {
        self.rows.iter().map(|row| self.listed(row))
    }

    #[inline]
    fn listed(&self, row: &Row) -> Listed<'_> {
        Listed {
            kind: &self.words[row.kind as usize],
            name: &self.text[wide(&row.name)],
            bytes: row.bytes,
            entry: self.entry.as_deref(),
            page: self,
            cells: &self.cells[wide(&row.cells)],
        }
    }

    fn push(&mut self, Item { kind, name, bytes, attributes }: Item) {
        let (kind, name, first) = (self.word(kind), self.add_text(&name), self.cells.len() as u32);
        for (key, value) in attributes.0 {
            let content = match value {
                Value::Label(label) if label.len() < PAGE_TEXT => {
                    Content::Label(self.add_text(&label))
                }
                Value::Count(count) => Content::Count(count),
                Value::Number(number) => Content::Number(number),
                Value::Flag(flag) => Content::Flag(flag),
                other => Content::Other(other.into()),
            };
            let key = self.word(key);
            self.cells.push(Cell { key, content });
        }
        self.rows.push(Row { kind, name, bytes, cells: first..self.cells.len() as u32 });
    }

    /// A plugin could give each item words of its own, so only the first ones are searched.
    fn word(&mut self, word: Cow<'static, str>) -> u32 {
        const SEARCHED: usize = 32;
        self.words.iter().take(SEARCHED).position(|known| *known == word).unwrap_or_else(|| {
            self.words.push(word);
            self.words.len() - 1
        }) as u32
    }

    /// No name comes near 4 GiB, and a long label is kept outside the text.
    fn add_text(&mut self, text: &str) -> Range<u32> {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        start..self.text.len() as u32
    }
}

#[inline]
fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl<'a> Listed<'a> {
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, Attribute<'a>)> {
        self.cells
            .iter()
            .map(move |cell| (&*self.page.words[cell.key as usize], self.content(cell)))
    }

    #[inline]
    pub fn get(self, key: &str) -> Option<Attribute<'a>> {
        Some(
            self.content(self.cells.iter().find(|cell| self.page.words[cell.key as usize] == key)?),
        )
    }

    /// An attribute that is no label.
    pub fn value(self, key: &str) -> Option<Value> {
        match self.get(key)? {
            Attribute::Label(_) => None,
            Attribute::Other(value) => Some(value),
        }
    }

    #[inline]
    fn content(self, cell: &'a Cell) -> Attribute<'a> {
        match &cell.content {
            Content::Label(range) => Attribute::Label(&self.page.text[wide(range)]),
            Content::Count(count) => Attribute::Other(Value::Count(*count)),
            Content::Number(number) => Attribute::Other(Value::Number(*number)),
            Content::Flag(flag) => Attribute::Other(Value::Flag(*flag)),
            Content::Other(value) => Attribute::Other(Value::clone(value)),
        }
    }
}

impl From<Listed<'_>> for Item {
    fn from(item: Listed) -> Self {
        let pair = |cell: &Cell| {
            let value = match item.content(cell) {
                Attribute::Label(label) => Value::Label(label.into()),
                Attribute::Other(value) => value,
            };
            (item.page.words[cell.key as usize].clone(), value)
        };
        let attributes = Pairs(item.cells.iter().map(pair).collect());
        Item {
            kind: item.kind.to_owned().into(),
            name: item.name.into(),
            bytes: item.bytes,
            attributes,
        }
    }
}

impl Serialize for Listed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", self.kind)?;
        map.serialize_entry("name", self.name)?;
        self.bytes.iter().try_for_each(|bytes| map.serialize_entry("bytes", bytes))?;
        self.entry.iter().try_for_each(|entry| map.serialize_entry("entry", entry))?;
        self.attributes().try_for_each(|(key, value)| map.serialize_entry(key, &value))?;
        map.end()
    }
}

impl<'a> Attribute<'a> {
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Attribute::Label(label) => label.into(),
            Attribute::Other(value) => value.to_string().into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(rng: &mut fastrand::Rng) -> Item {
        let text = |rng: &mut fastrand::Rng| (0..rng.usize(..5)).map(|_| rng.char(..)).collect();
        let pair = |_| {
            let value = match rng.u8(..5) {
                0 => Value::Label(text(rng)),
                1 => Value::Count(rng.u64(..)),
                2 => Value::Number(rng.i64(..)),
                3 => Value::Flag(rng.bool()),
                _ => Value::Path(vec![text(rng)]),
            };
            (rng.u8(..50).to_string().into(), value)
        };
        let attributes = Pairs((0..3).map(pair).collect());
        let kind = rng.u8(..3).to_string().into();
        Item { kind, name: text(rng), bytes: rng.bool().then(|| rng.u64(..)), attributes }
    }

    #[test]
    fn pages_give_back_the_items_that_are_kept() {
        let mut rng = fastrand::Rng::with_seed(16);
        let mut plain = Vec::from_iter((0..3 * PAGE_ROWS).map(|_| random(&mut rng)));
        let mut items = Items::from_iter(plain.clone());
        items.retain(|item| item.kind != "1");
        plain.retain(|item| item.kind != "1");
        assert_eq!(items.len(), plain.len());
        assert_eq!(Vec::from_iter(items.unpack()), plain);
    }
}
