//! The references of one file. `wit/references` says what each part means.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub enum Sort {
    Library,
    Type,
    Field,
    Method,
    Function,
    /// Something that only passes references on, and has no bytes.
    #[default]
    Table,
}

impl Sort {
    pub fn is_member(self) -> bool {
        matches!(self, Sort::Field | Sort::Method)
    }

    /// The kind of node that such a symbol is in a size tree.
    pub fn kind(self) -> &'static str {
        match self {
            Sort::Library => "assembly",
            Sort::Type => "type",
            Sort::Field => "field",
            Sort::Method => "method",
            Sort::Function => "function",
            Sort::Table => "table",
        }
    }
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Symbol {
    pub sort: Sort,
    /// A member always has its type. Anything else may have a library, except a library.
    pub owner: Option<u32>,
    /// In the text of its [`Symbols`].
    pub name: Range<usize>,
    pub is_defined: bool,
    pub is_public: bool,
    pub is_imported: bool,
    pub slot: u32,
}

#[derive(Debug, Default)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Symbols {
    pub text: String,
    pub list: Vec<Symbol>,
}

impl std::ops::Index<u32> for Symbols {
    type Output = Symbol;

    fn index(&self, id: u32) -> &Symbol {
        &self.list[id as usize]
    }
}

impl Symbols {
    pub fn push(&mut self, symbol: Symbol, name: &str) -> u32 {
        self.list.push(symbol);
        self.rename(self.list.len() as u32 - 1, name);
        self.list.len() as u32 - 1
    }

    pub fn rename(&mut self, id: u32, name: &str) {
        self.list[id as usize].name = self.text.len()..self.text.len() + name.len();
        self.text.push_str(name);
    }

    pub fn ids(&self) -> Range<u32> {
        0..self.list.len() as u32
    }

    #[inline]
    pub fn name(&self, id: u32) -> &str {
        &self.text[self[id].name.clone()]
    }

    /// As a tree by owner has it.
    pub fn qualified(&self, id: u32) -> Cow<'_, str> {
        match self[id].owner.filter(|_| self[id].sort.is_member()) {
            Some(owner) => [self.name(owner), ".", self.name(id)].concat().into(),
            None => self.name(id).into(),
        }
    }

    /// The type that it is, or that it is a member of.
    #[inline]
    pub fn type_of(&self, id: u32) -> Option<u32> {
        match self[id].sort {
            Sort::Type => Some(id),
            sort => self[id].owner.filter(|_| sort.is_member()),
        }
    }

    pub fn library_of(&self, id: u32) -> Option<u32> {
        self[self.type_of(id).unwrap_or(id)].owner
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub enum Relation {
    Uses,
    Extends,
    Overrides,
    Keeps,
    Mentions,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub relation: Relation,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct EntryPoint {
    pub symbol: u32,
    pub reason: Cow<'static, str>,
    pub is_program: bool,
}

#[derive(Debug, Default)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct References {
    pub symbols: Symbols,
    pub edges: Vec<Edge>,
    pub entry_points: Vec<EntryPoint>,
    /// Which symbols the user searches for, if the reader knows more names for them than it gives.
    pub selected: Option<Vec<bool>>,
}

impl References {
    /// About how many bytes it takes.
    pub fn weight(&self) -> usize {
        let reasons = self.entry_points.iter().map(|it| size_of_val(it) + it.reason.len());
        let Symbols { text, list } = &self.symbols;
        text.len() + size_of_val(&list[..]) + size_of_val(&self.edges[..]) + reasons.sum::<usize>()
    }
}
