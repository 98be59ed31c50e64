//! Where every item starts and ends. The file gives only the start of each section.

use super::container::{Container, File, Section};
use super::item;
use super::kind::{ForKind, Kind, Shape};
use super::visitor::Visitor;
use crate::model::{Error, Result};
use crate::reader::Reader;
use std::cell::OnceCell;
use std::ops::Range;

pub struct Layout<'a> {
    pub container: &'a Container<'a>,
    /// The items of each of the container's sections.
    pub items: Vec<Vec<Range<u32>>>,
    /// For each section that was searched, how many items start before each of its blocks.
    blocks: Vec<OnceCell<Vec<u32>>>,
}

/// The bytes of a section that one search looks at.
const BLOCK: usize = 64;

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
            section
                .kind
                .run(Measure(container, section))
                .map_err(|error| error.within(section.kind.name()))
        });
        let blocks = vec![OnceCell::new(); container.sections.len()];
        Ok(Layout { container, items: items.collect::<Result<_>>()?, blocks })
    }

    pub fn content(&self, item: &Range<u32>) -> Reader<'a> {
        Reader::new(
            &self.container.bytes[item.start as usize..item.end as usize],
            item.start.into(),
        )
    }

    /// The section that a reference of `file` leads to, and the position of the item in it. That
    /// is found sooner if it is `guess`.
    #[inline(always)]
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
            Shape::Aligned(_) => self.search(section, target),
        };
        Some((section, position?))
    }

    /// The position of the item that starts at `target`.
    fn search(&self, section: usize, target: u32) -> Option<usize> {
        let items = &self.items[section];
        let first = items.first()?.start;
        let block = |offset: u32| offset.wrapping_sub(first) as usize / BLOCK;
        let before = self.blocks[section].get_or_init(|| {
            let mut before = vec![0; block(items[items.len() - 1].start) + 2];
            items.iter().for_each(|item| before[block(item.start) + 1] += 1);
            (1..before.len()).for_each(|at| before[at] += before[at - 1]);
            before
        });
        let &[from, to] = before.get(block(target)..)?.first_chunk()?;
        (from as usize..to as usize).find(|&at| items[at].start == target)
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

/// Finds the items of a section.
struct Measure<'m, 'a>(&'m Container<'a>, &'m Section);

impl ForKind for Measure<'_, '_> {
    type Output = Result<Vec<Range<u32>>>;

    #[inline(never)]
    fn run<const KIND: usize>(self) -> Self::Output {
        let (Measure(container, section), kind) = (self, const { Kind::ALL[KIND] });
        let (file, mut reader) = (&container.files[section.file], container.content(section));
        let mut items = Vec::with_capacity((section.count as usize).min(reader.rest().len() / 4));
        for _ in 0..section.count {
            reader.skip((reader.offset() as usize).wrapping_neg() & (kind.alignment() - 1))?;
            let start = reader.offset() as u32;
            item::read(file, kind, &mut reader, &mut Bounds(file))?;
            items.push(start..reader.offset() as u32);
        }
        Ok(items)
    }
}
