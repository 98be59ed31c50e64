//! Tries globs on the symbols of a graph, with the meaning that they have in a size tree.

use super::items::package_of;
use super::{Glob, Owners};
use crate::model::Alias;
use crate::model::graph::{Sort, Symbols};
use crate::model::outline::Reached;

#[derive(Clone, Debug, Default)]
pub struct Search {
    globs: Vec<Glob>,
    /// For each spelling of each glob, its runs of letters, before and after its first wildcard or parenthesis.
    /// A name that it selects has them all.
    words: Vec<[Vec<String>; 2]>,
}

impl Search {
    pub fn new(globs: &[String]) -> Self {
        let words = |spelling: String| {
            let (start, rest) =
                spelling.split_at(spelling.find(['*', '?', '(']).unwrap_or(spelling.len()));
            [start, rest].map(|text| {
                let runs =
                    text.split(|c: char| !c.is_ascii_alphabetic()).filter(|it| !it.is_empty());
                let mut words = Vec::from_iter(runs.map(String::from));
                // The longest is the likeliest to be missing.
                words.sort_by_key(|word| std::cmp::Reverse(word.len()));
                words
            })
        };
        let spellings = globs.iter().flat_map(|glob| Glob::spellings(glob));
        Search {
            globs: globs.iter().map(|it| Glob::new(it)).collect(),
            words: spellings.map(words).collect(),
        }
    }

    /// The values of the option `words`.
    pub fn words(&self) -> impl Iterator<Item = String> {
        self.words.iter().map(|[start, rest]| [start, &["*".into()][..], rest].concat().join(" "))
    }

    fn may_select(&self, names: [&str; 2]) -> bool {
        let has = |word: &String| names.iter().any(|name| name.contains(&**word));
        self.words.iter().any(|words| words.iter().flatten().all(has))
    }

    /// As [`Self::select`] for a whole program, in which a member also answers to the name of a type that inherits it.
    pub fn select_declared(&self, symbols: &Symbols, inherited: &[(u32, u32)]) -> Vec<bool> {
        let mut selected = self.select(symbols);
        for &(named, declared) in inherited {
            let is_by_type = symbols[named].owner.is_some_and(|owner| selected[owner as usize]);
            selected[declared as usize] |=
                std::mem::take(&mut selected[named as usize]) && !is_by_type;
        }
        selected
    }

    /// For each symbol, whether a glob selects it or an owner of it. Functions with code are left to their reader.
    pub fn select(&self, symbols: &Symbols) -> Vec<bool> {
        let is_import = |&id: &u32| symbols[id].sort == Sort::Function && !symbols[id].is_defined;
        let imports = symbols.ids().filter(is_import).map(|id| symbols.name(id));
        let (mut owners, mut selected) = (Owners::new(imports), vec![false; symbols.list.len()]);
        let mut selects = |id: u32| {
            let (symbol, name) = (&symbols[id], symbols.name(id));
            let class = symbols.type_of(id).map_or("", |class| symbols.name(class));
            let aliases = match symbol.sort {
                Sort::Library => Vec::new(),
                Sort::Function if !symbol.is_defined => owners.of(name).to_vec(),
                Sort::Function | Sort::Table => return false,
                _ if !self.may_select([class, name]) => return false,
                Sort::Type => package_of(class),
                Sort::Field | Sort::Method => vec![Alias::new("type", class)],
            };
            let name = &symbols.qualified(id);
            let node = Reached { kind: symbol.sort.kind(), name, parent: "", aliases: &aliases };
            self.globs.iter().any(|glob| glob.selects(&node))
        };
        // A mapping may have put a type after its members.
        for members in [false, true] {
            for id in symbols.ids().filter(|&id| symbols[id].sort.is_member() == members) {
                let is_inside = symbols[id].owner.is_some_and(|owner| selected[owner as usize]);
                selected[id as usize] = is_inside || selects(id);
            }
        }
        selected
    }
}
