//! Names with `::`: those of Rust and of C++.

use super::owner::{Owner, is_capitalized};
use crate::names::brackets::{cut, outside_brackets};
use crate::names::rust_name;
use crate::names::tags;

/// A name may nest `<T as Trait>` without end, and each level is searched again.
const MAX_NESTING: usize = 8;

/// A demangled C++ name ends in its parameters, and a Rust name has none.
pub fn is_cpp(name: &str) -> bool {
    tags::strip(name).trim_end_matches([' ', '&']).trim_end_matches(" const").ends_with(')')
}

pub fn owner(name: &str) -> Option<Owner> {
    if is_cpp(name) {
        return cpp_owner(name);
    }
    let mut path = scope(tags::strip(name), MAX_NESTING);
    // What a method declares inside itself goes with its type.
    let is_method = |pair: &[&str]| is_capitalized(pair[0]) && !is_capitalized(pair[1]);
    path.truncate(path.windows(2).skip(1).position(is_method).map_or(path.len(), |at| at + 2));
    of_path("crate", &path)
}

/// The same for a name that is known to be of C++.
pub fn cpp_owner(name: &str) -> Option<Owner> {
    of_path("namespace", &scope(tags::strip(name), MAX_NESTING))
}

fn of_path(kind: &'static str, path: &[&str]) -> Option<Owner> {
    let inner = (path.len() > 1).then(|| path.join("::"));
    Some(Owner { kind, outer: (*path.first()?).into(), inner })
}

/// The parts of the path that a function is in, without generic arguments.
fn scope(name: &str, nesting: usize) -> Vec<&str> {
    let mut path = parts(name);
    if let Some(first) = path.first().and_then(|first| first.strip_prefix('<')?.strip_suffix('>')) {
        return match is_cpp(name) {
            true => Vec::new(),
            false => implementor(first, nesting),
        };
    }
    // A closure belongs where its function does, and so does `f::<T>`.
    while path.last().is_some_and(|part| part.starts_with(['{', '<'])) {
        path.pop();
    }
    path.pop();
    path.into_iter().map(bare).take_while(|part| !part.is_empty()).collect()
}

/// The path of the type in `Type as Trait`, or that of the trait if the type has none.
fn implementor(inside: &str, nesting: usize) -> Vec<&str> {
    let (subject, of_trait) = cut(inside, " as ");
    if of_trait.is_none() && !rust_name::is_path(subject) && !subject.starts_with("dyn ") {
        return vec!["core", module_of_primitive(subject)];
    }
    let of_trait = of_trait.unwrap_or_default();
    let subject = subject.trim_start_matches(['&', '*', '[']);
    let path = match subject.starts_with('<') {
        true if nesting > 0 => return scope(subject, nesting - 1),
        true => Vec::new(),
        false => parts(subject),
    };
    let path = if path.len() > 1 { path } else { parts(of_trait) };
    let path = path.into_iter().map(|part| bare(part).trim_end_matches([']', ';']));
    path.take_while(|part| !part.is_empty()).collect()
}

/// Only the standard library can give a primitive methods of its own, and nearly all are in `core`.
fn module_of_primitive(name: &str) -> &str {
    match name.as_bytes() {
        [b'[', .., b']'] if cut(&name[1..], ";").1.is_some() => "array",
        [b'[', ..] => "slice",
        [b'*', ..] => "ptr",
        b"str" | b"char" | b"bool" | [b'f', b'0'..=b'9', ..] => name,
        _ => "num",
    }
}

/// Splits at `::`, after any return type and before any parameters.
pub fn parts(name: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in outside_brackets(name) {
        let rest = &name[at..];
        if at < start {
            continue;
        } else if rest.starts_with("::") {
            parts.push(&name[start..at]);
            start = at + 2;
        } else if at == start && is_operator(rest) || at > start && rest.starts_with('(') {
            break;
        } else if rest.starts_with(' ') {
            (parts, start) = (Vec::new(), at + 1);
        }
    }
    parts.push(&name[start..]);
    parts
}

fn is_operator(part: &str) -> bool {
    let rest = part.strip_prefix("operator");
    rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
}

fn bare(part: &str) -> &str {
    part.split_once('<').map_or(part, |(bare, _)| bare)
}
