//! Picks functions by index or by name.

mod index;
mod named;
mod scan;
mod sieve;

use super::Result;
use super::module::Module;
use crate::model::Problem;
use crate::names::Glob;
use index::Index;
use named::Named;
use scan::Scanner;
use std::cell::OnceCell;
use std::fmt;
use std::str::FromStr;

const SUGGESTIONS: usize = 3;
/// Below this Jaro-Winkler similarity, names have little in common but letters.
const MIN_SIMILARITY: f64 = 0.75;

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub enum Selector {
    All,
    /// From the first to the last, counting imports.
    Indices(u32, u32),
    Glob(String),
}

impl FromStr for Selector {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if let Some(name) = text.strip_prefix("name:") {
            return Ok(Selector::Glob(name.into()));
        }
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let last = if last.is_empty() { Ok(u32::MAX) } else { last.trim().parse() };
        match (first.trim().parse(), last) {
            (Ok(first), Ok(last)) if first <= last => Ok(Selector::Indices(first, last)),
            (Ok(_), Ok(_)) => Err(Problem::error(format!("the range {text} runs backwards"))),
            _ if text.is_empty() => Err(Problem::error("the selector is empty")),
            _ if text.eq_ignore_ascii_case("all") => Ok(Selector::All),
            _ => Ok(Selector::Glob(text.into())),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Selector::All => f.write_str("all"),
            Selector::Indices(first, last) if first == last => write!(f, "{first}"),
            Selector::Indices(first, u32::MAX) => write!(f, "{first}-"),
            Selector::Indices(first, last) => write!(f, "{first}-{last}"),
            Selector::Glob(pattern) => f.write_str(pattern),
        }
    }
}

/// Answers selectors for one module. It reads names only when one asks for them.
pub struct Finder<'m, 'a> {
    module: &'m Module<'a>,
    scanner: Scanner<'m, 'a>,
    named: OnceCell<Named<'a>>,
    /// The names as they are written, which may be mangled.
    symbols: OnceCell<Index<'a>>,
}

impl<'m, 'a> Finder<'m, 'a> {
    pub fn new(module: &'m Module<'a>) -> Self {
        Finder {
            module,
            scanner: Scanner::new(module),
            named: OnceCell::new(),
            symbols: OnceCell::new(),
        }
    }

    fn named(&self) -> &Named<'a> {
        self.named.get_or_init(|| Named::new(self.module))
    }

    /// Mangled symbols are tried last, since they hold hashes and other text that no report shows.
    fn by_name(&self, pattern: &str) -> Vec<u32> {
        let symbols = self.module.names().all().iter().map(|&(index, name)| (name.into(), index));
        let found = self.scanner.find(pattern).unwrap_or_else(|| self.named().find(pattern));
        let symbols = || self.symbols.get_or_init(|| Index::new(symbols.collect()));
        match found.is_empty() {
            true => symbols().find(&Glob::spellings(pattern)),
            false => found,
        }
    }

    /// The declared functions that match. One that matches by several symbols is there as often.
    pub fn find(&self, selector: &Selector) -> Vec<u32> {
        let declared = self.module.functions.clone();
        match selector {
            Selector::All => declared.collect(),
            Selector::Indices(first, last) => {
                (declared.start.max(*first)..declared.end.min(last.saturating_add(1))).collect()
            }
            Selector::Glob(pattern) => self.by_name(pattern),
        }
    }
}

/// The error for a selector that matched in none of these modules.
pub fn no_match(selector: &Selector, finders: &[Finder]) -> Problem {
    let advice = match (selector, finders) {
        // A comma inside brackets belongs to a C++ or Rust name.
        (Selector::Glob(pattern), _) if pattern.contains(',') && !pattern.contains(['(', '<']) => {
            "a selector is not a list, so give each its own rule".into()
        }
        (Selector::Glob(pattern), _) => suggest(pattern, finders),
        (_, [only]) => only.module.which_have_bodies(),
        _ => "no module declares one".into(),
    };
    Problem::error(format!("`{selector}` matches no function; {advice}"))
}

fn suggest(pattern: &str, finders: &[Finder]) -> String {
    let mut names = finders
        .iter()
        .flat_map(|finder| &finder.named().own.names)
        .map(|(name, _)| name)
        .peekable();
    if names.peek().is_none() {
        return "no function has a name, so select by index or build with a name section".into();
    }
    let wanted = pattern.trim_matches('*').to_lowercase();
    let similarity = |name: &str| {
        let name = name.to_lowercase();
        let last_part = name.rsplit("::").next().unwrap_or_default();
        let floor = if name.contains(&wanted) { MIN_SIMILARITY } else { 0.0 };
        strsim::jaro_winkler(&wanted, &name)
            .max(strsim::jaro_winkler(&wanted, last_part))
            .max(floor)
    };
    let mut near: Vec<_> = names.map(|name| (similarity(name), name)).collect();
    near.retain(|(score, _)| *score >= MIN_SIMILARITY);
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.dedup();
    let near: Vec<_> = near.iter().take(SUGGESTIONS).map(|(_, name)| format!("`{name}`")).collect();
    if near.is_empty() {
        return "`hints list` shows the names".into();
    }
    format!("did you mean {}?", near.join(" or "))
}
