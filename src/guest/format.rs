//! What a format implements. `wit/plugin.wit` says what each function and field means.

use crate::bindings::exports::hints::plugin::{catalog, container, decoder};
use crate::input::{Input, Output};
use crate::model::{Error, Model, Result};

pub use catalog::{Claim, Confidence, Role};
pub use container::{Entry, Page};
pub use decoder::{Rendering, Want};

/// The most entries that a container lists in one page.
pub const PAGE_ENTRIES: usize = 4096;

/// How much of a file is looked at to tell what it may be. The host has the same number.
pub const HEAD_BYTES: usize = 2048;

pub struct About {
    pub name: &'static str,
    pub description: &'static str,
    pub role: Role,
    pub patterns: &'static [&'static str],
}

/// A file format. A decoder implements `decode`, and perhaps `render` and `edit`. A container
/// implements `entries` and `unpack`.
pub trait Format: Sync {
    fn about(&self) -> About;

    /// Those of `wit/traits`, or the host's word for a built-in helper.
    fn traits(&self) -> &'static [&'static str] {
        &[]
    }

    fn probe(&self, input: &dyn Input) -> Claim;

    /// Whether a file that starts with these [`HEAD_BYTES`] is worth probing whole. The answer is
    /// `Certain` only if no other kind of file starts so.
    fn probe_head(&self, head: &dyn Input) -> Confidence {
        match self.probe(head).confidence {
            Confidence::No | Confidence::Namesake => Confidence::No,
            _ => Confidence::Certain,
        }
    }

    fn decode(&self, _input: &dyn Input, _want: Want, _options: &Options) -> Result<Model> {
        Err(Error::new(format!("{} is not a decoder", self.about().name)))
    }

    fn render(
        &self,
        _input: &dyn Input,
        _view: &str,
        _options: &Options,
    ) -> Result<Option<Rendering>> {
        Ok(None)
    }

    fn edit(
        &self,
        operation: &str,
        _inputs: &[&dyn Input],
        _options: &Options,
        _output: &mut dyn Output,
    ) -> Result<Model> {
        Err(Error::new(format!("{} has no operation `{operation}`", self.about().name)))
    }

    fn entries(&self, _input: &dyn Input, _cursor: u64) -> Result<Page> {
        Err(Error::new(format!("{} is not a container", self.about().name)))
    }

    fn unpack(&self, _input: &dyn Input, _entry: &Entry, _output: &mut dyn Output) -> Result<()> {
        Err(Error::new(format!("{} has no packed entries", self.about().name)))
    }

    /// The first [`HEAD_BYTES`] of a packed entry, at a cost that does not grow with the entry.
    fn unpack_head(&self, input: &dyn Input, entry: &Entry) -> Result<Vec<u8>> {
        let size = entry.size.map(|size| size.min(HEAD_BYTES as u64));
        let mut head = Head(Vec::new());
        self.unpack(input, &Entry { size, ..entry.clone() }, &mut head).map(|()| head.0)
    }
}

struct Head(Vec<u8>);

impl Output for Head {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(&bytes[..bytes.len().min(self.room())]);
    }

    fn room(&self) -> usize {
        HEAD_BYTES - self.0.len()
    }
}

impl From<Confidence> for Claim {
    fn from(confidence: Confidence) -> Self {
        Claim { confidence, label: None }
    }
}

impl Confidence {
    /// A claim that calls the file `label`.
    pub fn called(self, label: &str) -> Claim {
        Claim { confidence: self, label: Some(label.into()) }
    }
}

/// What the user asked for, beyond the command. A key may come more than once.
#[derive(Clone, Debug, Default)]
pub struct Options(pub Vec<(String, String)>);

impl Options {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next()
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(k, _)| k == key).map(|(_, value)| value.as_str())
    }

    /// A search for uses needs none.
    pub fn wants_entry_points(&self) -> bool {
        self.get("references") == Some("graph")
    }

    /// Whether items of this kind are wanted. The host drops any others.
    pub fn wants(&self, kind: &str) -> bool {
        self.get("kind").is_none() || self.all("kind").any(|wanted| wanted == kind)
    }
}
