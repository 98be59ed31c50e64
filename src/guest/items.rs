//! The items that a decoder has found, as a page of `listing` in `wit/extras`.
//!
//! In the component, each full page goes to the host at once, so the guest never holds more than one.

use crate::bindings::hints::extras::listing::{self, Content, Page, Row};
use crate::bindings::hints::plugin::types::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Items {
    page: Page,
    /// The words of the page, where they can be told by their addresses.
    words: Vec<&'static str>,
}

impl Default for Items {
    fn default() -> Self {
        let page = Page { words: vec![], text: String::new(), rows: vec![], cells: vec![] };
        Items { page, words: vec![] }
    }
}

impl Items {
    /// Starts an item. The other methods change the one that was started last.
    pub fn add(&mut self, kind: &'static str, name: &str, bytes: Option<u64>) -> &mut Self {
        #[cfg(target_arch = "wasm32")]
        if self.page.rows.len() >= 512 {
            self.send();
        }
        let kind = self.word(kind);
        self.page.text.push_str(name);
        self.page.rows.push(Row { kind, name: name.len() as u32, bytes, cells: 0 });
        self
    }

    #[inline]
    pub fn with(&mut self, key: &'static str, value: impl Attribute) -> &mut Self {
        let (key, content) = (self.word(key), value.store(&mut self.page.text));
        self.page.cells.push(listing::Cell { key, content });
        self.last().cells += 1;
        self
    }

    pub fn set_bytes(&mut self, bytes: u64) {
        self.last().bytes = Some(bytes);
    }

    /// Gives the host the items that it does not have yet.
    #[cfg(target_arch = "wasm32")]
    pub fn send(&mut self) {
        if !self.page.rows.is_empty() {
            listing::add(&self.page);
        }
        self.page.text.clear();
        self.page.rows.clear();
        self.page.cells.clear();
    }

    /// The items as `wit/plugin.wit` has them.
    #[cfg(test)]
    pub fn unpack(&self) -> Vec<crate::bindings::hints::plugin::types::Item> {
        let Page { words, text, rows, cells } = &self.page;
        let (mut text, mut cells) = (&text[..], cells.iter());
        let mut take = |length: u32| {
            let taken;
            (taken, text) = text.split_at(length as usize);
            taken.to_owned()
        };
        let item = |row: &Row| {
            let name = take(row.name);
            let attributes = cells.by_ref().take(row.cells as usize).map(|cell| {
                let value = match cell.content {
                    Content::Count(count) => Value::Count(count),
                    Content::Number(number) => Value::Number(number),
                    Content::Label(length) => Value::Label(take(length)),
                    Content::Flag(flag) => Value::Flag(flag),
                };
                (words[cell.key as usize].clone(), value)
            });
            let (kind, attributes) = (words[row.kind as usize].clone(), attributes.collect());
            crate::bindings::hints::plugin::types::Item { kind, name, bytes: row.bytes, attributes }
        };
        rows.iter().map(item).collect()
    }

    fn last(&mut self) -> &mut Row {
        self.page.rows.last_mut().expect("an item was started")
    }

    /// Kinds and keys are a decoder's own, so there are few.
    #[inline]
    fn word(&mut self, word: &'static str) -> u32 {
        let same = self.words.iter().position(|&known| std::ptr::eq(known, word));
        same.unwrap_or_else(|| self.word_at_new_address(word)) as u32
    }

    #[cold]
    fn word_at_new_address(&mut self, word: &'static str) -> usize {
        self.words.iter().position(|&known| known == word).unwrap_or_else(|| {
            self.words.push(word);
            self.page.words.push(word.into());
            self.words.len() - 1
        })
    }
}

/// What an attribute can be made of.
pub trait Attribute {
    /// Adds its text, if it has any, to that of the page.
    fn store(self, text: &mut String) -> Content;
}

impl Attribute for &str {
    fn store(self, text: &mut String) -> Content {
        text.push_str(self);
        Content::Label(self.len() as u32)
    }
}

impl Attribute for Value {
    fn store(self, text: &mut String) -> Content {
        match self {
            Value::Count(count) => Content::Count(count),
            Value::Number(number) => Content::Number(number),
            Value::Label(label) => label.as_str().store(text),
            Value::Flag(flag) => Content::Flag(flag),
        }
    }
}

macro_rules! as_values {
    ($($type:ty),*) => {$(
        impl Attribute for $type {
            #[inline]
            fn store(self, text: &mut String) -> Content {
                Value::from(self).store(text)
            }
        }
    )*};
}

as_values!(u64, usize, bool, String);
