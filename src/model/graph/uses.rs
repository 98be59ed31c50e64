//! The references to what the user searches for.

use super::references::{References, Relation, Sort};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::collections::BTreeMap;

/// What a file or a container uses, by its name and the library that it is imported from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Uses {
    matches: BTreeMap<(String, Option<String>), Users>,
    /// Whether some code was not searched.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
struct Users {
    count: u64,
    /// `None` for an import that is only known to be needed by its file.
    #[serde(skip_serializing_if = "Option::is_none")]
    first: Option<String>,
    /// The file of the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    entry: Option<String>,
}

impl References {
    /// Each selected symbol that is used, and its user. That is the symbol itself for an import that no edge leads to.
    /// The pairs are in the order of the file, each once. Nothing uses itself, and no member uses its own type.
    pub fn uses(&self, selected: &[bool]) -> Vec<(u32, u32)> {
        let (symbols, mut seen) = (&self.symbols, foldhash::HashSet::default());
        let is_own = |to: u32, from: u32| {
            symbols.type_of(from) == Some(to)
                || symbols[to].sort.is_member()
                    && (symbols[to].owner, symbols.name(to))
                        == (symbols[from].owner, symbols.name(from))
        };
        let edges = self
            .edges
            .iter()
            .filter(|it| selected[it.to as usize] && it.relation != Relation::Keeps);
        let pairs =
            edges.map(|it| (it.to, it.from)).filter(|&(to, from)| to != from && !is_own(to, from));
        let mut pairs = Vec::from_iter(pairs.filter(|&pair| seen.insert(pair)));
        let used = foldhash::HashSet::from_iter(pairs.iter().map(|pair| pair.0));
        let imports = symbols.ids().filter(|&id| selected[id as usize] && symbols[id].is_imported);
        pairs.extend(imports.filter(|id| !used.contains(id)).map(|id| (id, id)));
        pairs
    }
}

impl Uses {
    /// `pairs` are those of [`References::uses`], for the file at `entry`.
    pub fn new(file: &References, pairs: &[(u32, u32)], entry: Option<&str>) -> Self {
        let (symbols, mut counts) = (&file.symbols, BTreeMap::new());
        pairs.iter().for_each(|&(used, user)| counts.entry(used).or_insert((user, 0)).1 += 1);
        let mut uses = Uses::default();
        for (used, (user, count)) in counts {
            let library = symbols[used].owner.filter(|_| symbols[used].sort == Sort::Function);
            let key = (symbols.qualified(used).into(), library.map(|it| symbols.name(it).into()));
            let first = (user != used).then(|| symbols.qualified(user).into());
            uses.insert(key, Users { count, first, entry: entry.map(Into::into) });
        }
        uses
    }

    fn insert(&mut self, key: (String, Option<String>), users: Users) {
        self.matches.entry(key).and_modify(|known| known.count += users.count).or_insert(users);
    }

    pub fn is_empty(&self) -> bool {
        self.matches.is_empty()
    }

    /// Adds those of later files.
    pub fn add(&mut self, other: Uses) {
        self.is_partial |= other.is_partial;
        other.matches.into_iter().for_each(|(key, users)| self.insert(key, users));
    }

    /// About how many bytes it takes.
    pub fn weight(&self) -> usize {
        let one = |((name, library), it): (&(String, Option<String>), &Users)| {
            let texts = [library, &it.first, &it.entry].into_iter().flatten().chain([name]);
            size_of::<Users>() + texts.map(String::len).sum::<usize>()
        };
        self.matches.iter().map(one).sum()
    }

    /// The matches, as a list in JSON.
    pub fn list(&self) -> impl Serialize {
        #[derive(serde::Serialize)]
        struct Match<'a> {
            name: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            from: Option<&'a str>,
            #[serde(flatten)]
            users: &'a Users,
        }
        let all = self.matches.iter();
        Vec::from_iter(all.map(|((name, from), users)| Match {
            name,
            from: from.as_deref(),
            users,
        }))
    }
}

/// These are two fields of a line.
impl Serialize for Uses {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("uses", &self.list())?;
        map.serialize_entry("uses_partial", &self.is_partial)?;
        map.end()
    }
}
