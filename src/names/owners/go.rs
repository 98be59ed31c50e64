//! The names of Go and TinyGo.
//!
//! Go's runtime has `net/http.(*Client).Do`, and TinyGo writes `(*net/http.Client).Do`. In the name
//! section, Go's linker turns all signs but the dot into underscores: `net_http.__Client_.Do`.

use super::owner::{Owner, bare};
use crate::names::brackets::split;
use std::collections::HashSet;

/// How the names start that the compilers make up, as for comparing two values of a type.
const GENERATED: [&str; 7] = ["type:", "type_.", "type..", "go:", "go__", "interface:", "func:"];
/// With its slashes gone, a path shows where its host ends only by one of these and an underscore.
const DOMAINS: [&str; 18] = [
    "com", "org", "net", "io", "in", "dev", "co", "cc", "me", "sh", "ai", "app", "tech", "tools",
    "xyz", "land", "ht", "edu",
];
/// The type arguments of a generic instance start with this.
const SHAPE: &str = "_go.shape.";

/// A function's package, and its receiver if it may have one.
struct Parsed<'a> {
    package: &'a str,
    receiver: Option<&'a str>,
    /// `p.A.b.func1` is a closure either in a method of `A`, or in a `b` that was inlined in `A`.
    is_certain: bool,
}

/// Reads the names of one module. It knows the types that have methods there.
pub struct Go<'a>(HashSet<(&'a str, &'a str)>);

impl<'a> Go<'a> {
    pub fn new(names: impl Iterator<Item = &'a str>) -> Self {
        let certain = names.filter_map(parse).filter(|parsed| parsed.is_certain);
        Go(certain.filter_map(|parsed| Some((parsed.package, parsed.receiver?))).collect())
    }

    pub fn owner(&self, name: &str) -> Option<Owner> {
        if GENERATED.iter().any(|start| name.starts_with(start)) {
            return Some(Owner::remark("(generated)"));
        }
        let Parsed { package, receiver, .. } = parse(name)?;
        let receiver = receiver.filter(|receiver| self.0.contains(&(package, *receiver)));
        // The linker escapes a dot in the last part of a path.
        Owner::package(&package.replace("%2e", "."), receiver)
    }
}

fn parse(name: &str) -> Option<Parsed<'_>> {
    if let Some(receiver) = name.strip_prefix('(') {
        let receiver = receiver.trim_start_matches('*').split([')', '[']).next()?;
        let (package, receiver) = receiver.rsplit_once('.')?;
        return Some(Parsed { package, receiver: Some(receiver), is_certain: true });
    }
    let (package, rest) = name.split_at(package_length(name)?);
    let rest = &rest[1..];
    let certain = |receiver| Some(Parsed { package, receiver: Some(receiver), is_certain: true });
    if let Some(pointer) = rest.strip_prefix("(*") {
        return certain(pointer.split([')', '[']).next()?);
    }
    let (head, arguments) =
        rest.split_once(SHAPE).map_or((rest, None), |(head, rest)| (head, Some(rest)));
    if let Some(pointer) = head.strip_prefix("__").filter(|_| rest.contains("_.")) {
        let receiver = pointer.split('.').next()?;
        return certain(receiver.strip_suffix('_').unwrap_or(receiver));
    }
    let mut parts = split(head, '.');
    if let Some((_, method)) = arguments.and_then(|rest| rest.rsplit_once("_.")) {
        parts.extend(method.split('.').filter(|_| !method.ends_with('_')));
    }
    let is_closure = |part: &str| {
        let stem = part.trim_end_matches(|c: char| c.is_ascii_digit());
        stem.len() < part.len() && matches!(stem, "" | "func" | "deferwrap" | "gowrap")
    };
    let receiver = parts.get(1).filter(|second| !is_closure(second)).map(|_| bare(parts[0]));
    Some(Parsed { package, receiver, is_certain: parts.len() == 2 })
}

/// The package ends at the first dot after the last slash of its path.
fn package_length(name: &str) -> Option<usize> {
    let path = bare(name);
    if let Some(slash) = path.rfind('/') {
        return Some(slash + path[slash..].find('.')?);
    }
    let mut dots = path.match_indices('.').map(|(at, _)| at);
    let first = dots.next()?;
    // A host has up to three parts here, as in `go.uber.org`.
    let dots = [Some(first), dots.next(), dots.next()];
    let ends_host = |(start, end): (usize, usize)| {
        path[start + 1..end].split_once('_').is_some_and(|(domain, _)| DOMAINS.contains(&domain))
    };
    let mut parts = dots.windows(2).filter_map(|pair| pair[0].zip(pair[1]));
    Some(parts.find(|&part| ends_host(part)).map_or(first, |(_, end)| end))
}
