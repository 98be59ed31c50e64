//! Charges every item to the one member or class that uses it, or else counts it once as shared.
//!
//! An item refers only to items of later kinds, so one pass over the kinds in their order knows all
//! the users of an item by the time that it reads the item.

use super::class::Class;
use super::container::{File, Section};
use super::kind::{Kind, Shape};
use super::layout::{Layout, dangling};
use super::visitor::Visitor;
use super::{bytecode, item};
use crate::model::Result;
use crate::reader::Reader;
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Owner {
    Nobody,
    /// A class by its position among all classes, and one of its members by its position there.
    Member(u32, u32),
    Class(u32),
    Several,
}

/// An [`Owner`] in two numbers, which can be joined without a jump: there is one for each reference.
#[derive(Clone, Copy)]
struct Claim {
    class: u32,
    member: u32,
}

impl Claim {
    /// In either number, there are several. As a class, the number below it means that there is none.
    const MANY: u32 = u32::MAX >> 1;
    const NOBODY: Claim = Claim { class: Claim::MANY - 1, member: 0 };
    const SEVERAL: Claim = Claim { class: Claim::MANY, member: Claim::MANY };
    /// A bit of `member`. The id and the name of a class, and the id of a member, are their own whoever else uses them.
    const FINAL: u32 = !Claim::MANY;

    fn is_final(self) -> bool {
        self.member & Claim::FINAL != 0
    }

    /// The same owner, as the user of other items.
    fn as_user(self) -> Claim {
        Claim { member: self.member & !Claim::FINAL, ..self }
    }

    /// The smallest owner that includes this one and `user`.
    #[inline]
    fn and(self, user: Claim) -> Claim {
        let join = |a, b| if a == b { a } else { Claim::MANY };
        let both =
            Claim { class: join(self.class, user.class), member: join(self.member, user.member) };
        let open = if self.class == Claim::NOBODY.class { user } else { both };
        if self.is_final() | (user.class == Claim::NOBODY.class) { self } else { open }
    }

    fn owner(self) -> Owner {
        match (self.class, self.as_user().member) {
            (Claim::MANY, _) => Owner::Several,
            (class, _) if class == Claim::NOBODY.class => Owner::Nobody,
            (class, Claim::MANY) => Owner::Class(class),
            (class, member) => Owner::Member(class, member),
        }
    }
}

/// The bytes and the number of some items.
pub type Sum = (u64, u64);

#[derive(Default)]
pub struct ClassSize {
    /// What belongs to the class, but to none of its members alone.
    pub own: u64,
    pub members: Vec<u64>,
}

#[derive(Default)]
pub struct Sizes {
    pub classes: Vec<ClassSize>,
    /// By kind, what several classes use.
    pub shared: [Sum; Kind::COUNT],
    /// By kind, what no class uses.
    pub unused: [Sum; Kind::COUNT],
    claims: Vec<Claim>,
}

struct Charger<'a> {
    layout: &'a Layout<'a>,
    /// One for each item of the layout, section after section.
    claims: Vec<Claim>,
    /// Where the claims of each section start.
    starts: Vec<usize>,
    /// The file of the item that is being read, and who its references are on behalf of.
    file: &'a File<'a>,
    user: Claim,
    /// For each kind that is a table in that file, the claims of its rows.
    rows: [Range<usize>; Kind::COUNT],
    /// For each other kind, the position after the item that was referred to last. That one is often next.
    next: [usize; Kind::COUNT],
}

/// Where the claims of each section start, and then their number.
fn starts(layout: &Layout) -> Vec<usize> {
    let ends = layout.items.iter().scan(0, |end, items| {
        *end += items.len();
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

/// All but the headers and the maps, each with its position.
fn charged_sections<'a>(layout: &Layout<'a>) -> impl Iterator<Item = (usize, &'a Section)> {
    layout.container.sections.iter().enumerate().filter(|(_, section)| section.kind > Kind::Map)
}

impl Sizes {
    pub fn of(layout: &Layout, classes: &[Class]) -> Result<Self> {
        let (container, mut charger) = (layout.container, Charger::new(layout, classes)?);
        let class_size =
            |class: &Class| ClassSize { own: 0, members: vec![0; class.members.len()] };
        let mut sizes =
            Sizes { classes: classes.iter().map(class_size).collect(), ..Sizes::default() };
        let mut sections = Vec::from_iter(charged_sections(layout));
        sections.sort_by_key(|(_, section)| section.kind);
        for (index, section) in sections {
            let (kind, file) = (section.kind, &container.files[section.file]);
            charger.enter(file);
            for (at, range) in (charger.starts[index]..).zip(&layout.items[index]) {
                // The hidden API flags are one item, with a part for each class.
                if kind == Kind::HiddenApi {
                    charger.claims[at] = Claim::SEVERAL;
                }
                charger.user = charger.claims[at].as_user();
                sizes.add(charger.user.owner(), kind, range.len() as u64);
                if kind != Kind::StringData {
                    let read = item::read(file, kind, &mut layout.content(range), &mut charger);
                    read.map_err(|error| error.within(kind.name()))?;
                }
            }
        }
        Ok(Sizes { claims: charger.claims, ..sizes })
    }

    /// Calls `each` with every item that was charged, in the order of the file.
    pub fn each_item(&self, layout: &Layout, mut each: impl FnMut(Owner, Kind, &Range<u32>)) {
        let starts = starts(layout);
        for (index, section) in charged_sections(layout) {
            for (claim, range) in self.claims[starts[index]..].iter().zip(&layout.items[index]) {
                each(claim.owner(), section.kind, range);
            }
        }
    }

    fn add(&mut self, owner: Owner, kind: Kind, bytes: u64) {
        let sum = match owner {
            Owner::Member(class, member) => {
                return self.classes[class as usize].members[member as usize] += bytes;
            }
            Owner::Class(class) => return self.classes[class as usize].own += bytes,
            Owner::Several => &mut self.shared[kind as usize],
            Owner::Nobody => &mut self.unused[kind as usize],
        };
        *sum = (sum.0 + bytes, sum.1 + 1);
    }
}

impl<'a> Charger<'a> {
    fn new(layout: &'a Layout<'a>, classes: &[Class]) -> Result<Self> {
        let (files, starts) = (&layout.container.files, starts(layout));
        let claims = vec![Claim::NOBODY; starts[layout.items.len()]];
        let (rows, next, user) = (Default::default(), Default::default(), Claim::NOBODY);
        let mut charger = Charger { layout, claims, starts, file: &files[0], user, rows, next };
        for (class, index) in classes.iter().zip(0..) {
            charger.enter(&files[class.file]);
            let name = charger.file.row(Kind::Type, class.own_type)?.u32()?;
            for (kind, row) in
                [(Kind::Class, class.row), (Kind::Type, class.own_type), (Kind::String, name)]
            {
                charger.settle(kind, row, index, Claim::MANY);
            }
            for (member, position) in class.members.iter().zip(0..) {
                charger.settle(member.kind(), member.id, index, position);
            }
        }
        Ok(charger)
    }

    fn enter(&mut self, file: &'a File<'a>) {
        self.file = file;
        self.rows = Kind::ALL.map(|kind| match (kind.shape(), file.section(kind)) {
            (Shape::Row(_), Some(section)) => self.starts[section]..self.starts[section + 1],
            _ => 0..0,
        });
    }

    fn settle(&mut self, kind: Kind, row: u32, class: u32, member: u32) {
        if let Some(at) = self.find(kind, row) {
            self.claims[at] = Claim { class, member: member | Claim::FINAL };
        }
    }

    /// Where the claim of an item is.
    #[inline(always)]
    fn find(&mut self, kind: Kind, target: u32) -> Option<usize> {
        let rows = &self.rows[kind as usize];
        match (target as usize) < rows.end - rows.start {
            true => Some(rows.start + target as usize),
            false => self.search(kind, target),
        }
    }

    fn search(&mut self, kind: Kind, target: u32) -> Option<usize> {
        let next = &mut self.next[kind as usize];
        let (section, position) = self.layout.find(self.file, kind, target, *next)?;
        *next = position + 1;
        Some(self.starts[section] + position)
    }
}

impl Visitor for Charger<'_> {
    #[inline(always)]
    fn refer(&mut self, kind: Kind, target: u32, from: u64) -> Result<()> {
        match self.find(kind, target) {
            Some(at) => self.claims[at] = self.claims[at].and(self.user),
            // Android loads a file whose offsets of debug info lead nowhere.
            None if kind != Kind::DebugInfo => return Err(dangling(kind, target, from)),
            None => {}
        }
        Ok(())
    }

    fn member(&mut self, kind: Kind, index: u32, _from: u64) -> Result<()> {
        let claim = self.find(kind, index).map(|at| self.claims[at]);
        self.user = claim.filter(|claim| claim.is_final()).map_or(self.user, Claim::as_user);
        Ok(())
    }

    fn instructions(&mut self, instructions: Reader) -> Result<()> {
        // Packers leave junk in methods that never run. It has a size all the same, and `check` tells of it.
        bytecode::walk(instructions, self).or(Ok(()))
    }
}
