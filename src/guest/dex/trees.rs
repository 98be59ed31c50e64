//! The two size trees of a dex file, and where the bytes of their nodes lie.

use super::class::Class;
use super::kind::Kind;
use super::layout::Layout;
use super::names::each_class;
use super::owners::{Owner, Sizes, Sum};
use crate::format::Options;
use crate::java::owners::{Style, add_class};
use crate::model::{Model, Parent, Result};
use std::ops::Range;

pub fn structure(layout: &Layout, options: &Options, model: &mut Model) {
    for (section, items) in layout.container.sections.iter().zip(&layout.items) {
        let bytes = items.iter().map(|item| item.len() as u64).sum();
        let node = model.node(None, "section", section.kind.name(), bytes, section.count.into());
        if options.get("ranges").is_some() {
            items.iter().for_each(|item| place(node, item, model));
        }
    }
    add_rest("padding", layout, model);
}

pub fn owners(
    layout: &Layout,
    classes: &[Class],
    sizes: &Sizes,
    options: &Options,
    model: &mut Model,
) -> Result<()> {
    let (mut owners, style) = (Vec::new(), Style::of(options));
    each_class(layout.container, classes, |class, position, name, speller| {
        let (owner, (own, members)) = (add_class(name, model), sizes.of_class(position));
        owners.push(model.node(owner, "section", "(definition and common data)", own, 1));
        for (member, bytes) in class.members.iter().zip(members) {
            let mut name = String::new();
            let descriptor = speller.member(member, &mut name)?;
            let name = style.member(name, || descriptor);
            owners.push(model.node(owner, member.word(), name, bytes, 1));
        }
        Ok(())
    })?;
    let shared = by_section("(shared by classes)", &sizes.shared, model);
    let unused = by_section("(used by no class)", &sizes.unused, model);
    add_rest("(dex headers and padding)", layout, model);
    if options.get("ranges").is_some() {
        sizes.each_item(layout, |owner, kind, item| {
            let node = match owner {
                Owner::One(place) => owners[place],
                Owner::Several => shared[kind as usize],
                Owner::Nobody => unused[kind as usize],
            };
            place(node, item, model);
        });
    }
    Ok(())
}

/// Adds a node with a child for each kind that has items, and gives those children.
fn by_section(name: &str, sums: &[Sum; Kind::COUNT], model: &mut Model) -> [Parent; Kind::COUNT] {
    let count = sums.iter().map(|sum| sum.1).sum();
    let parent = if count > 0 { model.node(None, "section", name, 0, count) } else { None };
    Kind::ALL.map(|kind| match sums[kind as usize] {
        (_, 0) => None,
        (bytes, count) => model.node(parent, "section", kind.name(), bytes, count),
    })
}

/// Adds the bytes of the container that the nodes so far leave. Those after it are not dex at all.
fn add_rest(name: &str, layout: &Layout, model: &mut Model) {
    let explained: u64 = model.nodes.iter().map(|node| node.bytes).sum();
    let size = layout.container.files[0].header.container_size as u64;
    model.section(None, name, size - explained, 1);
}

/// Neighbouring items of one node become one range.
fn place(node: Parent, item: &Range<u32>, model: &mut Model) {
    let (start, end) = (item.start.into(), item.end.into());
    match model.ranges.last_mut() {
        Some((last, range)) if Some(*last) == node && range.end == start => range.end = end,
        _ => model.place(node, Some(start..end)),
    }
}
