//! The names of the functions of a module.

use crate::names::Demangler;
use std::borrow::Cow;

/// Every name of every declared function, by index, with the preferred one first.
pub struct Names<'a>(pub(super) Vec<(u32, &'a str)>, pub(super) Demangler);

impl<'a> Names<'a> {
    /// As written, by index.
    pub fn all(&self) -> &[(u32, &'a str)] {
        &self.0
    }

    /// The name to show for a function, demangled.
    pub fn get(&self, function: u32) -> Option<Cow<'a, str>> {
        let (index, name) = *self.0.get(self.0.partition_point(|(i, _)| *i < function))?;
        (index == function).then(|| self.1.demangle(name).map_or(name.into(), Cow::Owned))
    }

    /// The same, or a stand-in made of the index.
    pub fn label(&self, function: u32) -> String {
        self.get(function).map_or_else(|| format!("func[{function}]"), Cow::into_owned)
    }

    /// The function's other names, such as those of its exports, demangled.
    pub fn others(&self, function: u32) -> impl Iterator<Item = Cow<'a, str>> {
        let from = &self.0[self.0.partition_point(|(index, _)| *index < function)..];
        let names = from.iter().take_while(move |(index, _)| *index == function).skip(1);
        let names = names.filter(move |(_, name)| *name != from[0].1);
        names.map(|&(_, name)| self.1.demangle(name).map_or(name.into(), Cow::Owned))
    }
}
