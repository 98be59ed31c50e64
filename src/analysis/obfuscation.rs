//! Finds the classes whose names an obfuscator made up.
//!
//! Class files carry no mark of that, and one short name proves nothing. But obfuscators count from
//! `a` in each package and in each class, which people do not, so a package as a whole tells.

use super::tree::{Body, Part};
use crate::model::{Hides, Node, Unread};
use crate::names::mapping::{Mapping, has_short_name, is_short, qualified};
use std::collections::BTreeMap;

/// What the classes of one package look like.
#[derive(Default)]
struct Package {
    classes: usize,
    short: usize,
    /// The classes named `a`, less the objects of Scala that have such a class beside them.
    firsts: isize,
    /// The classes that have a member named `a`.
    with_first_member: usize,
    /// Whether one of those takes parameters, which no property does.
    has_first_method: bool,
    /// Whether a class has a member named `b`.
    has_second_member: bool,
}

impl Package {
    fn add(&mut self, class: &Node) {
        let name = &*class.name;
        self.classes += 1;
        self.short += usize::from(has_short_name(name));
        self.firsts += isize::from(name == "a" || name.ends_with("$a")) - isize::from(name == "a$");
        let named =
            |name| class.children.iter().filter(move |it| it.name.split('(').next() == Some(name));
        self.with_first_member += usize::from(named("a").next().is_some());
        self.has_first_method |= named("a").any(|it| it.name.len() > "a()".len());
        self.has_second_member |= named("b").next().is_some();
    }

    /// How many of its classes have a made-up name, or members with one.
    fn made_up(&self) -> usize {
        let has_members = self.has_first_method
            && self.has_second_member
            && self.with_first_member > 1
            && 3 * self.with_first_member >= self.classes;
        let classes = if self.firsts > 0 { self.short } else { 0 };
        classes.max(if has_members { self.with_first_member } else { 0 })
    }
}

/// Whether a member has one of the two names by which its class is judged.
pub fn is_telling(member: &Node) -> bool {
    matches!(member.name.as_bytes(), [b'a' | b'b'] | [b'a' | b'b', b'(', ..])
}

/// The archives and folders with obfuscated classes that the mapping does not name.
pub fn unread(root: &Part, mapping: Option<&Mapping>) -> Vec<Unread> {
    let advice = match mapping {
        Some(_) => "the mapping does not have them",
        None => "its mapping.txt, given as symbols, restores them",
    };
    let mut unread = Vec::new();
    root.visit(&mut |part| {
        let files = match part.parts() {
            [] if std::ptr::eq(part, root) => std::slice::from_ref(root),
            entries => entries,
        };
        let path = if part.path.is_empty() { &root.name } else { &part.path };
        for within in places(&packages(files, mapping)) {
            let place = within.as_ref().map_or(String::new(), |name| format!(" in {name}"));
            let reason = format!("{}{place}; {advice}", Unread::OBFUSCATED);
            unread.push(Unread { path: path.clone(), hides: Hides::Names, reason, within });
        }
    });
    unread
}

fn packages<'a>(files: &'a [Part], mapping: Option<&Mapping>) -> BTreeMap<&'a str, Package> {
    let mut packages = BTreeMap::<_, Package>::new();
    for file in files {
        let Body::Decoded { nodes, gap: None } = &file.body else { continue };
        for package in nodes.iter().filter(|node| node.kind == "package") {
            // Go and Kotlin have packages in a Wasm module too.
            let has_functions = |node: &Node| node.children.iter().any(|it| it.kind == "function");
            let is_class = |node: &&Node| node.kind == "type" && !has_functions(node);
            for class in package.children.iter().filter(is_class) {
                let own = packages.entry(&*package.name).or_default();
                match mapping
                    .is_some_and(|it| it.has_original(&qualified(&package.name, &class.name)))
                {
                    true => own.classes += 1,
                    false => own.add(class),
                }
            }
        }
    }
    packages
}

/// The packages that the real names are in, where `None` stands for any.
///
/// A jar with a few such classes has taken in an obfuscated library, which leaves its own names readable.
fn places(packages: &BTreeMap<&str, Package>) -> Vec<Option<String>> {
    let sum = |count: fn(&Package) -> usize| packages.values().map(count).sum::<usize>();
    let obfuscated = packages.iter().filter(|(_, package)| package.made_up() > 0);
    let mut places = Vec::from_iter(obfuscated.map(|(name, _)| origin(name)));
    places.sort_unstable();
    match places.first() {
        Some(first) if first.is_empty() || 4 * sum(Package::made_up) >= sum(|it| it.classes) => {
            vec![None]
        }
        _ => {
            places.dedup_by(|inner, outer| {
                inner
                    .strip_prefix(*outer)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            });
            places.into_iter().map(|place| Some(place.into())).collect()
        }
    }
}

/// The package that the classes of an obfuscated one came from, as far as its name tells.
fn origin(package: &str) -> &str {
    let mut named = if package.starts_with('(') { "" } else { package };
    while let (outer, own) = named.rsplit_once('.').unwrap_or(("", named))
        && is_short(own)
    {
        named = outer;
    }
    // Libraries gather their classes in one package such as `com.example.internal`.
    named.rsplit_once('.').map(|(outer, _)| outer).filter(|it| it.contains('.')).unwrap_or(named)
}
