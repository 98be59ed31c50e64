//! Charges every item to the one member or class that uses it, or else counts it once as shared.
//! The name of a class and the id of a member are their own, whoever refers to them.
//!
//! An item refers only to items of later kinds, so one pass over the kinds in their order knows all
//! the users of an item by the time that it reads the item.

use super::class::Class;
use super::container::{File, Section};
use super::kind::{ForKind, Kind, Shape};
use super::layout::{Layout, dangling};
use super::visitor::Visitor;
use super::{bytecode, item};
use crate::model::Result;
use crate::reader::Reader;
use std::mem::take;
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Owner {
    Nobody,
    /// A class or a member by its place in a list that has each class followed by its members.
    One(usize),
    Several,
}

/// Who owns an item: the index of an [`Account`], perhaps with the bit [`FINAL`].
type Claim = u32;

const NOBODY: Claim = 0;
const SEVERAL: Claim = 1;
const FIRST_CLASS: Claim = 2;
/// The id and the name of a class, and the id of a member, are their own whoever else uses them.
const FINAL: Claim = 1 << 31;

/// What one owner is charged.
#[derive(Clone, Copy, Default)]
struct Account {
    bytes: u32,
    items: u32,
    /// The account of its class, and how many that class has with those of its members.
    class: Claim,
    family: u32,
}

/// The owner on whose behalf an item is read.
#[derive(Clone, Copy, Default)]
struct User {
    own: Claim,
    class: Claim,
    family: u32,
}

impl User {
    /// The smallest owner that includes this one and `claim`. It needs no jump, which the processor
    /// would guess wrong for many references.
    #[inline]
    fn and(self, claim: Claim) -> Claim {
        let wider = if claim.wrapping_sub(self.class) < self.family { self.class } else { SEVERAL };
        let joined = if (claim == NOBODY) | (claim == self.own) { self.own } else { wider };
        if (claim >= FINAL) | (self.own == NOBODY) { claim } else { joined }
    }
}

/// The bytes and the number of some items.
pub type Sum = (u64, u64);

pub struct Sizes {
    /// By kind, what several classes use.
    pub shared: [Sum; Kind::COUNT],
    /// By kind, what no class uses.
    pub unused: [Sum; Kind::COUNT],
    accounts: Vec<Account>,
    /// The account of each class.
    classes: Vec<Claim>,
    claims: Vec<Claim>,
}

struct Charger<'a> {
    layout: &'a Layout<'a>,
    /// One for each item of the layout, section after section.
    claims: Vec<Claim>,
    accounts: Vec<Account>,
    /// Where the claims of each section start.
    starts: Vec<usize>,
    /// The file of the item that is being read, and who its references are on behalf of.
    file: &'a File<'a>,
    user: User,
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
        let mut charger = Charger::new(layout);
        let classes = classes.iter().map(|class| charger.open(class)).collect::<Result<_>>()?;
        let [mut shared, mut unused] = [[(0, 0); Kind::COUNT]; 2];
        let mut sections = Vec::from_iter(charged_sections(layout));
        sections.sort_by_key(|(_, section)| section.kind);
        for (index, section) in sections {
            section
                .kind
                .run(Charge(&mut charger, index))
                .map_err(|error| error.within(section.kind.name()))?;
            for (sums, owner) in [(&mut shared, SEVERAL), (&mut unused, NOBODY)] {
                let Account { bytes, items, .. } = take(&mut charger.accounts[owner as usize]);
                let sum: &mut Sum = &mut sums[section.kind as usize];
                *sum = (sum.0 + u64::from(bytes), sum.1 + u64::from(items));
            }
        }
        Ok(Sizes { shared, unused, classes, accounts: charger.accounts, claims: charger.claims })
    }

    /// The bytes that belong to a class but to none of its members alone, and those of each member.
    pub fn of_class(&self, position: usize) -> (u64, impl Iterator<Item = u64> + Clone) {
        let accounts = &self.accounts[self.classes[position] as usize..];
        let members = &accounts[1..accounts[0].family as usize];
        (accounts[0].bytes.into(), members.iter().map(|member| member.bytes.into()))
    }

    /// Calls `each` with every item that was charged, in the order of the file.
    pub fn each_item(&self, layout: &Layout, mut each: impl FnMut(Owner, Kind, &Range<u32>)) {
        let starts = starts(layout);
        for (index, section) in charged_sections(layout) {
            for (claim, range) in self.claims[starts[index]..].iter().zip(&layout.items[index]) {
                let owner = match claim & !FINAL {
                    NOBODY => Owner::Nobody,
                    SEVERAL => Owner::Several,
                    one => Owner::One((one - FIRST_CLASS) as usize),
                };
                each(owner, section.kind, range);
            }
        }
    }
}

impl<'a> Charger<'a> {
    fn new(layout: &'a Layout<'a>) -> Self {
        let (file, starts) = (&layout.container.files[0], starts(layout));
        let claims = vec![NOBODY; starts[layout.items.len()]];
        let accounts = vec![Account::default(); FIRST_CLASS as usize];
        let (rows, next, user) = Default::default();
        let mut charger = Charger { layout, claims, accounts, starts, file, user, rows, next };
        charger.enter(file);
        charger
    }

    /// Opens the accounts of a class and its members, and gives that of the class.
    fn open(&mut self, class: &Class) -> Result<Claim> {
        let file = &self.layout.container.files[class.file];
        if !std::ptr::eq(file, self.file) {
            self.enter(file);
        }
        let (own, family) = (self.accounts.len() as Claim, 1 + class.members.len() as u32);
        let account = Account { bytes: 0, items: 0, class: own, family };
        self.accounts.resize((own + family) as usize, account);
        let name = file.row(Kind::Type, class.own_type)?.u32()?;
        for (kind, row) in
            [(Kind::Class, class.row), (Kind::Type, class.own_type), (Kind::String, name)]
        {
            self.settle(kind, row, own);
        }
        for (member, account) in class.members.iter().zip(own + 1..) {
            self.settle(member.kind(), member.id, account);
        }
        Ok(own)
    }

    #[inline]
    fn act_for(&mut self, claim: Claim) -> &mut Account {
        let own = claim & !FINAL;
        let account = &mut self.accounts[own as usize];
        self.user = User { own, class: account.class, family: account.family };
        account
    }

    fn enter(&mut self, file: &'a File<'a>) {
        self.file = file;
        self.rows = Kind::ALL.map(|kind| match (kind.shape(), file.section(kind)) {
            (Shape::Row(_), Some(section)) => self.starts[section]..self.starts[section + 1],
            _ => 0..0,
        });
    }

    fn settle(&mut self, kind: Kind, row: u32, owner: Claim) {
        if let Some(at) = self.find(kind, row) {
            self.claims[at] = owner | FINAL;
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

    #[inline(never)]
    fn search(&mut self, kind: Kind, target: u32) -> Option<usize> {
        let next = &mut self.next[kind as usize];
        let (section, position) = self.layout.find(self.file, kind, target, *next)?;
        *next = position + 1;
        Some(self.starts[section] + position)
    }
}

/// Charges the items of the section with this index to their owners, who then claim what those refer to.
struct Charge<'c, 'a>(&'c mut Charger<'a>, usize);

impl ForKind for Charge<'_, '_> {
    type Output = Result<()>;

    #[inline(never)]
    fn run<const KIND: usize>(self) -> Result<()> {
        let (Charge(charger, index), kind) = (self, const { Kind::ALL[KIND] });
        let layout = charger.layout;
        charger.enter(&layout.container.files[layout.container.sections[index].file]);
        for (at, range) in (charger.starts[index]..).zip(&layout.items[index]) {
            // The hidden API flags are one item, with a part for each class.
            if kind == Kind::HiddenApi {
                charger.claims[at] = SEVERAL;
            }
            let account = charger.act_for(charger.claims[at]);
            account.bytes += range.end - range.start;
            account.items += 1;
            if kind != Kind::StringData {
                item::read(charger.file, kind, &mut layout.content(range), charger)?;
            }
        }
        Ok(())
    }
}

impl Visitor for Charger<'_> {
    #[inline(always)]
    fn refer(&mut self, kind: Kind, target: u32, from: u64) -> Result<()> {
        match self.find(kind, target) {
            Some(at) => self.claims[at] = self.user.and(self.claims[at]),
            // Android loads a file whose offsets of debug info lead nowhere.
            None if kind != Kind::DebugInfo => return Err(dangling(kind, target, from)),
            None => {}
        }
        Ok(())
    }

    fn member(&mut self, kind: Kind, index: u32, _from: u64) -> Result<()> {
        let claim = self.find(kind, index).map(|at| self.claims[at]);
        if let Some(claim @ FINAL..) = claim {
            self.act_for(claim);
        }
        Ok(())
    }

    #[inline(never)]
    fn instructions(&mut self, instructions: Reader) -> Result<()> {
        // Packers leave junk in methods that never run. It has a size all the same, and `check` tells of it.
        bytecode::walk(instructions, self).or(Ok(()))
    }
}
