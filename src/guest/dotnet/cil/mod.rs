//! Method bodies and their instructions.
//!
//! A [`Stored`] body is the bytes of a file. It decodes to instructions whose targets are offsets, and links to a
//! [`Body`], whose targets are indexes, so that instructions can come and go before it is encoded again.

mod decode;
mod encode;
pub mod opcode;
mod regions;
pub mod stack;
mod stored;
#[cfg(test)]
mod tests;
mod verify;

pub use regions::sort_regions;
pub use stored::Stored;
pub use verify::verify;

use super::metadata::Token;
use opcode::Op;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    None,
    /// An integer, an index, or the bits of a floating-point number.
    Number(i64),
    Token(Token),
    Target(u32),
    Targets(Box<[u32]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub op: &'static Op,
    pub operand: Operand,
    /// Its offset in the body that was read. A new instruction has none.
    pub origin: Option<u32>,
}

impl Instruction {
    pub fn targets(&self) -> &[u32] {
        match &self.operand {
            Operand::Target(target) => std::slice::from_ref(target),
            Operand::Targets(targets) => targets,
            _ => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [u32] {
        match &mut self.operand {
            Operand::Target(target) => std::slice::from_mut(target),
            Operand::Targets(targets) => targets,
            _ => &mut [],
        }
    }

    pub fn size(&self) -> u32 {
        let table = if let Operand::Targets(targets) = &self.operand { targets.len() } else { 0 };
        u32::from(self.op.size()) + 4 * table as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handler {
    Catch(Token),
    /// The filter runs from here to the start of the handler.
    Filter(u32),
    Finally,
    Fault,
}

/// A `try` with one handler.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub protected: Range<u32>,
    pub handler: Range<u32>,
    pub kind: Handler,
}

impl Region {
    /// Every place in the code that it names.
    pub fn bounds_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let filter = if let Handler::Filter(start) = &mut self.kind { Some(start) } else { None };
        let (protected, handler) = (&mut self.protected, &mut self.handler);
        [&mut protected.start, &mut protected.end, &mut handler.start, &mut handler.end]
            .into_iter()
            .chain(filter)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Header {
    pub max_stack: u16,
    /// A StandAloneSig.
    pub locals: Option<Token>,
    /// Whether locals, and what `localloc` gives, start as zeros.
    pub init_locals: bool,
    /// The long forms are kept where the short ones would do.
    pub fat: bool,
    pub fat_regions: bool,
}

/// Targets and the bounds of regions are indexes into `code`. Its length stands for the end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub header: Header,
    pub code: Vec<Instruction>,
    pub regions: Vec<Region>,
}

/// Why the runtime would refuse a body.
#[derive(Debug, PartialEq)]
pub struct Fault {
    pub place: Place,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Header,
    Instruction(usize),
    Region(usize),
}

impl Place {
    fn fault<T>(self, message: impl Into<String>) -> Result<T, Fault> {
        Err(Fault { place: self, message: message.into() })
    }
}

/// An offset as listings and messages show it.
pub struct Label(pub u32);

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "IL_{:04x}", self.0)
    }
}
