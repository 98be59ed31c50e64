//! Tells which of many globs could select a node, by one search of its names.

use super::Glob;
use super::spellings::{POINTER, has_other_letters};
use crate::model::outline::Reached;
use aho_corasick::AhoCorasick;
use std::borrow::Cow;

pub struct Sieve {
    /// The longest plain piece of each spelling of each glob.
    words: AhoCorasick,
    /// The glob of each word.
    owners: Vec<usize>,
    /// The globs with a spelling that has no such piece.
    wordless: Vec<usize>,
    globs: usize,
}

impl Sieve {
    pub fn new<'a>(globs: impl ExactSizeIterator<Item = &'a str>) -> Self {
        let (count, mut words, mut owners, mut wordless) = (globs.len(), vec![], vec![], vec![]);
        for (index, glob) in globs.enumerate() {
            for spelling in Glob::spellings(glob) {
                // A node may answer to a `::` or a first `/` that its name lacks.
                let pieces = spelling.trim_start_matches("./").split(['*', '?', ':', '/']);
                match pieces.max_by_key(|piece| piece.len()).filter(|word| !word.is_empty()) {
                    Some(word) => {
                        words.push(dotted(word).into_owned());
                        owners.push(index);
                    }
                    None => wordless.push(index),
                }
            }
        }
        let words =
            AhoCorasick::new(words).expect("a budget file has far fewer words than it takes");
        Sieve { words, owners, wordless, globs: count }
    }

    /// The indices of those globs, each once.
    pub fn candidates(&self, node: &Reached) -> Vec<usize> {
        let aliases = node.aliases.iter().map(|alias| (&*alias.kind, &*alias.name));
        let mut found = self.wordless.clone();
        for (kind, name) in aliases.chain([(node.kind, node.name)]) {
            if has_other_letters(kind, name) || name.contains(POINTER) {
                return Vec::from_iter(0..self.globs);
            }
            let name = dotted(name);
            found.extend(
                self.words.find_overlapping_iter(&*name).map(|it| self.owners[it.pattern()]),
            );
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// With a dot for each character that may stand before a nested class, and without the `$` that ends an object of Scala.
fn dotted(name: &str) -> Cow<'_, str> {
    match memchr::memchr3(b'$', b'/', b'+', name.as_bytes()) {
        Some(_) => name.replace("$.", ".").replace(['$', '/', '+'], ".").into(),
        None => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_glob_that_selects_a_node_is_ruled_out() {
        let nodes = [
            ("package", "a.b", ""),
            ("assembly", "a", ""),
            ("type", "a.b`1", "a"),
            ("type", "a::b", "a"),
            ("type", "a.A$A", "a"),
            ("field", "a.A$.b", "a.A$"),
            ("function", "a.(*A).b", "a.A"),
            ("field", "a.A/A.b", "a.A/A"),
            ("method", "a.b(a)", "a"),
            ("function", "a::b<a>", "a"),
            ("file", "a/b.dll", ""),
            ("folder", "b/a/", ""),
        ];
        let pieces = [
            "a", "b", "c", "A", "A.A", "A+A", "$", ".", "::", "/", "./", "*", "?", "**/", ".dll",
            "(a)", "{a,c}",
        ];
        let mut rng = fastrand::Rng::with_seed(27);
        let glob =
            |_| String::from_iter((0..rng.usize(1..5)).map(|_| *rng.choice(&pieces).unwrap()));
        let texts = Vec::from_iter((0..3000).map(glob));
        let (sieve, mut ruled_out) = (Sieve::new(texts.iter().map(String::as_str)), 0);
        for (kind, name, parent) in nodes {
            let node = Reached { kind, name, parent, aliases: &[] };
            let candidates = sieve.candidates(&node);
            for (_, text) in
                (0..).zip(&texts).filter(|(at, _)| candidates.binary_search(at).is_err())
            {
                assert!(!Glob::new(text).selects_once(&node), "{text} selects {name}");
                ruled_out += 1;
            }
        }
        assert!(ruled_out > texts.len());
    }
}
