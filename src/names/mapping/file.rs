//! A mapping as a whole: its header, and where each class is in it.

use super::hash;
use super::line::{Line, lines};
use crate::model::Problem;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// A mapping has a class or R8's header within this many lines.
const HEAD_LINES: usize = 50;

/// The `mapping.txt` of R8 or ProGuard.
///
/// That of a large app has millions of lines, nearly all about inlined code. So it stays text, and
/// the members of a class are read when that class is met.
#[derive(Debug, Default)]
pub struct Mapping {
    text: String,
    /// By obfuscated name.
    classes: HashMap<String, Class>,
    /// Mappings that were joined have several.
    pub(super) ids: Vec<String>,
    pub(super) is_of_r8: bool,
    /// Whether its lines have the digests that its headers give. `None` if there is none.
    pub(super) is_whole: Option<bool>,
    /// Whether it also lists what kept its name, as ProGuard's do.
    pub(super) lists_all: bool,
    /// The obfuscated name of the class that it ends with.
    pub(super) last: String,
    originals: HashSet<String>,
    /// The packages of its classes, before and after.
    packages: HashSet<String>,
}

#[derive(Debug)]
struct Class {
    original: String,
    members: Range<usize>,
}

fn is_r8_header(comment: &str) -> bool {
    comment.strip_prefix("compiler:").is_some_and(|name| name.trim() != "ProGuard")
}

fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

impl Mapping {
    pub fn is_one(text: &str) -> bool {
        lines(text).take(HEAD_LINES).any(|(_, line)| match Line::parse(line) {
            Some(Line::Class { .. }) => true,
            Some(Line::Comment(comment)) => is_r8_header(comment),
            _ => false,
        })
    }

    pub fn parse(text: String) -> Result<Self, Problem> {
        let (mut mapping, mut current) = (Mapping::default(), None);
        let mut digests = Vec::new();
        for (offset, line) in lines(&text) {
            let wrong = |what: &str| {
                let number = text[..offset].replace("\r\n", "\n").matches(['\n', '\r']).count() + 1;
                Problem::error(format!("line {number}: {what}"))
            };
            let expected =
                "expected a class or a member, as in `shop.Cart -> a:` or `int count -> b`";
            match Line::parse(line).ok_or_else(|| wrong(expected))? {
                Line::Comment(comment) => {
                    mapping.is_of_r8 |= is_r8_header(comment);
                    let id = comment.strip_prefix("pg_map_id:");
                    mapping.ids.extend(id.map(|id| id.trim().into()));
                    let end = offset + text[offset..].find(['\n', '\r']).unwrap_or(0);
                    digests.extend(comment.strip_prefix(hash::KEY).map(|it| (it.trim(), end)));
                }
                Line::Member(_) if current.is_none() => {
                    return Err(wrong("a member comes before any class"));
                }
                Line::Member(member) => mapping.lists_all |= member.obfuscated == "<init>",
                Line::Class { original, obfuscated } => {
                    if let Some(class) = current.and_then(|name| mapping.classes.get_mut(name)) {
                        class.members.end = offset;
                    }
                    current = Some(obfuscated);
                    mapping.originals.insert(original.into());
                    mapping.packages.extend([original, obfuscated].map(|it| package_of(it).into()));
                    let class = Class { original: original.into(), members: offset..text.len() };
                    // R8 numbers the classes that it removed anew in each of joined mappings.
                    if let Some(other) = mapping.classes.insert(obfuscated.into(), class)
                        && other.original != original
                        && !obfuscated.starts_with("R8$$REMOVED")
                    {
                        let other = other.original;
                        return Err(wrong(&format!(
                            "`{obfuscated}` is the name of `{other}` already"
                        )));
                    }
                }
            }
        }
        mapping.last = current.ok_or_else(|| Problem::error("it lists no class"))?.into();
        mapping.lists_all &= !mapping.is_of_r8;
        let ends = digests.iter().skip(1).map(|(_, start)| *start).chain([text.len()]);
        let each = digests.iter().zip(ends).map(|(it, end)| hash::holds(it.0, &text[it.1..end]));
        mapping.is_whole = each.reduce(|a, b| a && b);
        Ok(Mapping { text, ..mapping })
    }

    /// Whether it gives some class this name.
    pub fn has_original(&self, class: &str) -> bool {
        self.originals.contains(class)
    }

    /// Whether it lists a class of the package that this one is in.
    pub(super) fn has_neighbour(&self, class: &str) -> bool {
        self.packages.contains(package_of(class))
    }

    pub(super) fn original(&self, class: &str) -> Option<&str> {
        self.classes.get(class).map(|class| &*class.original)
    }

    /// The lines of a class, which are none if it is not listed.
    pub(super) fn lines_of(&self, class: &str) -> impl Iterator<Item = Line<'_>> {
        let range = self.classes.get(class).map_or(0..0, |class| class.members.clone());
        lines(&self.text[range]).filter_map(|(_, line)| Line::parse(line))
    }

    /// A type as source spells it, such as `a.b[]`, with the original name of its class.
    pub(super) fn type_name(&self, name: &str) -> String {
        let (element, brackets) = name.split_at(name.trim_end_matches("[]").len());
        [self.original(element).unwrap_or(element), brackets].concat()
    }

    /// A descriptor with the original names of its classes.
    pub(super) fn descriptor(&self, mut rest: &str) -> String {
        let mut restored = String::with_capacity(2 * rest.len());
        while let Some((before, (class, after))) =
            rest.split_once('L').and_then(|(before, rest)| Some((before, rest.split_once(';')?)))
        {
            let class = self.type_name(&class.replace('/', ".")).replace('.', "/");
            restored.extend([before, "L", &class, ";"]);
            rest = after;
        }
        restored + rest
    }
}
