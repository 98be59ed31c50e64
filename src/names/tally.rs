//! Adds up what a budget's glob selects in a tree, and tells what the glob is for.

use super::Glob;
use super::sieve::Sieve;
use crate::model::Node;
use crate::model::budget::{Meant, Sighting};
use crate::model::outline::{Reached, Scope, is_owner};

/// Goes through the tree once for all the globs. Each byte counts once, whether a glob selects its file, its owner or both.
pub fn tally(root: &Node, texts: &[&str]) -> Vec<Sighting> {
    let mut tallies = Vec::new();
    for text in texts {
        let glob = Glob::new(text);
        // `*.jar` means the jars if there are any, and not a field named `jar`.
        tallies.extend(is_endings(text, |_| true).then(|| Tally::new(text, glob.for_files())));
        tallies.push(Tally::new(text, glob));
    }
    let sieve = Sieve::new(tallies.iter().map(|tally| tally.text));
    below(root, &Scope::ROOT, "", &sieve, &mut tallies);
    let (mut tallies, has_classes) = (tallies.into_iter(), root.has_classes());
    let pick = |text: &&str| {
        let files = is_endings(text, |_| true).then(|| tallies.next()).flatten();
        let any = tallies.next()?;
        Some(files.filter(|it| it.found.is_matched()).unwrap_or(any).finish(has_classes))
    };
    texts.iter().filter_map(pick).collect()
}

/// `file` is the path of the innermost file around `parent`.
fn below(parent: &Node, scope: &Scope, file: &str, sieve: &Sieve, tallies: &mut [Tally]) {
    for node in &parent.children {
        let name = scope.name(node).qualified();
        let file = if node.kind == "file" { &name } else { file };
        let reached = scope.reach(node, &name);
        let mut counting = sieve.candidates(&reached);
        counting
            .retain(|&at| !tallies[at].is_inside_match && tallies[at].add(node, &reached, file));
        if !node.children.is_empty() {
            counting.iter().for_each(|&at| tallies[at].is_inside_match = true);
            below(node, &Scope::of(node, &name), file, sieve, tallies);
            counting.iter().for_each(|&at| tallies[at].is_inside_match = false);
        }
    }
}

struct Tally<'a> {
    text: &'a str,
    glob: Glob,
    found: Sighting,
    /// Whether the walk is below a node that was counted whole.
    is_inside_match: bool,
    has_owner: bool,
    has_function: bool,
    has_class: bool,
    has_package: bool,
}

impl<'a> Tally<'a> {
    fn new(text: &'a str, glob: Glob) -> Self {
        let found = Sighting::default();
        Tally {
            text,
            glob,
            found,
            is_inside_match: false,
            has_owner: false,
            has_function: false,
            has_class: false,
            has_package: false,
        }
    }

    /// Counts the node if the glob selects it, and says whether it does.
    fn add(&mut self, node: &Node, reached: &Reached, file: &str) -> bool {
        if !self.glob.selects_once(reached) {
            return false;
        }
        let (sum, more) = (
            self.found.by_file.entry(file.into()).or_default(),
            [Some(node.bytes), node.compressed],
        );
        *sum = [0, 1].map(|at| sum[at].saturating_add(more[at].unwrap_or(0)));
        let folder = reached.name.split_once('/').filter(|_| file.ends_with(".class"));
        self.has_package |=
            node.kind == "package" || folder.is_some_and(|it| self.glob.matches(it.0));
        if node.kind == "file" || node.kind == "folder" {
            self.found.whole.insert(reached.name.into());
            return true;
        }
        self.has_owner |= node.has_kind(&is_owner);
        self.has_function |= node.has_kind(&|kind| kind == "function");
        self.has_class |= node.has_classes();
        let mut names = reached.aliases.iter().map(|alias| &*alias.name).chain([reached.name]);
        if node.kind == "function" && names.any(|name| name == self.text) {
            self.found.has_it_by_name.insert(file.into());
        }
        true
    }

    fn finish(self, input_has_classes: bool) -> Sighting {
        let Tally { text, found, has_owner, has_function, has_class, has_package, .. } = self;
        let is_like_a_file = text.contains(['/', '(']) || ending(text).is_some();
        let is_for_files = text.starts_with("./")
            || !has_owner && found.is_matched() && is_like_a_file
            || !has_owner
                && (text.starts_with('.') || text.ends_with('/') || text.starts_with("**/"))
            || !has_owner && is_endings(text, is_known_ending);
        let is_dotted = text.contains('.') && !text.contains("::");
        let meant = if is_for_files {
            Meant::Files
        } else if has_function {
            Meant::Anything
        } else if has_class && !text.starts_with('*') {
            Meant::Classes
        } else if text.contains('/') {
            Meant::Path
        } else if is_dotted && input_has_classes {
            Meant::Classes
        } else {
            Meant::Anything
        };
        // A name without a dot may be that of any class or member, and one with a capital may start with a class.
        let start = text.split(['*', '?', '(', ':', '{']).next();
        let start = start
            .filter(|start| {
                has_package || start.contains('.') && !start.starts_with(char::is_uppercase)
            })
            .map(String::from);
        let path_start =
            text.strip_prefix("./").and_then(|path| path.split(['*', '?', '{']).next());
        Sighting { meant, start, path_start: path_start.map(String::from), ..found }
    }
}

/// `wasm` for `app.wasm` and for `app.wasm*`.
fn ending(glob: &str) -> Option<&str> {
    let (_, ending) = glob.trim_end_matches('*').rsplit_once('.')?;
    let is_plain = |c: u8| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'_';
    (!ending.is_empty() && ending.bytes().all(is_plain)).then_some(ending)
}

/// Whether it only names endings, as `*.jar` and `**/*.{js,map}` do, and each passes the test.
fn is_endings(glob: &str, test: fn(&str) -> bool) -> bool {
    let is_bare =
        |it: &String| ending(it).is_some_and(|end| it.strip_prefix("*.") == Some(end) && test(end));
    Glob::alternatives(glob).iter().all(is_bare)
}

fn is_known_ending(ending: &str) -> bool {
    const OF_CODE: [&str; 7] = ["dex", "vdex", "odex", "aar", "dylib", "pdb", "dbg"];
    OF_CODE.contains(&ending) || mime_guess::from_ext(ending).first_raw().is_some()
}
