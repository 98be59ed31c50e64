//! Where every item starts and ends. The file gives only the start of each section.

use super::container::{Container, File, Section};
use super::item;
use super::kind::{Kind, Shape};
use super::visitor::Visitor;
use crate::model::{Error, Result};
use crate::reader::Reader;
use std::ops::Range;

pub struct Layout<'a> {
    pub container: &'a Container<'a>,
    /// The items of each of the container's sections.
    pub items: Vec<Vec<Range<u32>>>,
}

/// Sees that every index is inside its table.
pub struct Bounds<'a>(pub &'a File<'a>);

impl Visitor for Bounds<'_> {
    #[inline(always)]
    fn refer(&mut self, kind: Kind, target: u32, from: u64) -> Result<()> {
        match kind.shape() {
            Shape::Row(_) => self.0.expect_row(kind, target, from),
            Shape::Aligned(_) => Ok(()),
        }
    }
}

impl<'a> Layout<'a> {
    pub fn of(container: &'a Container<'a>) -> Result<Self> {
        let items = container.sections.iter().map(|section| {
            items(container, section).map_err(|error| error.within(section.kind.name()))
        });
        Ok(Layout { container, items: items.collect::<Result<_>>()? })
    }

    pub fn content(&self, item: &Range<u32>) -> Reader<'a> {
        Reader::new(
            &self.container.bytes[item.start as usize..item.end as usize],
            item.start.into(),
        )
    }

    /// The section that a reference of `file` leads to, and the position of the item in it. That
    /// is found sooner if it is `guess`.
    #[inline]
    pub fn find(
        &self,
        file: &File,
        kind: Kind,
        target: u32,
        guess: usize,
    ) -> Option<(usize, usize)> {
        let section = file.section(kind)?;
        let items = &self.items[section];
        let position = match kind.shape() {
            Shape::Row(_) => Some(target as usize).filter(|&row| row < items.len()),
            _ if items.get(guess).is_some_and(|item| item.start == target) => Some(guess),
            Shape::Aligned(_) => items.binary_search_by_key(&target, |item| item.start).ok(),
        };
        Some((section, position?))
    }
}

/// The error for a reference that [`Layout::find`] does not find.
#[cold]
pub fn dangling(kind: Kind, target: u32, from: u64) -> Error {
    let message = match kind.shape() {
        Shape::Row(_) => format!("`{}` has no row {target}", kind.name()),
        Shape::Aligned(_) => format!("no item of `{}` starts at {target:#x}", kind.name()),
    };
    Error::at(from, message)
}

fn items(container: &Container, section: &Section) -> Result<Vec<Range<u32>>> {
    let (file, mut reader) = (&container.files[section.file], container.content(section));
    let mut items = Vec::with_capacity((section.count as usize).min(reader.rest().len() / 4));
    let mask = section.kind.alignment() - 1;
    for _ in 0..section.count {
        reader.skip((reader.offset() as usize).wrapping_neg() & mask)?;
        let start = reader.offset() as u32;
        item::read(file, section.kind, &mut reader, &mut Bounds(file))?;
        items.push(start..reader.offset() as u32);
    }
    Ok(items)
}
