//! Finds the places where a module names a function, and what else a body depends on.

use crate::optimize::Result;
use crate::wasm::encode::{self, encoded};
use crate::wasm::references::{self, Reference};
use crate::wasm::{Spaces, Splice};
use std::ops::Range;
use wasm_encoder::SectionId;
use wasmparser::{Data, DataKind, OperatorsReader};

/// The index of a function, where it is written in the file.
pub struct Mention {
    pub range: Range<usize>,
    pub function: u32,
    /// Whether the function is called there. Anything else hands out a reference to it.
    pub is_call: bool,
}

impl Mention {
    /// `None` if the index stays.
    pub fn change_to(&self, index: u32) -> Option<Splice> {
        (index != self.function)
            .then(|| Splice { range: self.range.clone(), bytes: encoded(index) })
    }
}

#[derive(Default)]
pub struct Uses {
    pub functions: Vec<Mention>,
    /// One more than the highest index of a global.
    pub globals: u32,
    /// How many instructions read or write a global.
    pub global_uses: usize,
    /// No other module can reach a data or an element segment.
    pub segments: bool,
    /// Whether it has functions as values: it makes or calls a reference, or reads or writes the first table.
    pub references: bool,
}

impl Uses {
    pub fn add_code(&mut self, code: OperatorsReader) -> Result<()> {
        references::in_code(code, |reference, range| self.add(reference, range))
    }

    fn add(&mut self, reference: Reference, range: Range<usize>) {
        use Reference::*;
        self.references |=
            matches!(reference, Address(_) | CallValue | ReadTable(0) | WriteTable(0));
        match reference {
            Call(function) => self.functions.push(Mention { range, function, is_call: true }),
            Address(function) => self.functions.push(Mention { range, function, is_call: false }),
            ReadGlobal(index) | WriteGlobal(index) => {
                self.globals = self.globals.max(index + 1);
                self.global_uses += 1;
            }
            ReadElements(_) | OtherSegment => self.segments = true,
            _ => {}
        }
    }
}

pub struct Body<'a> {
    /// The field before it that holds its size.
    pub size: Range<usize>,
    pub bytes: &'a [u8],
    /// How many of them declare its locals.
    locals: usize,
    pub uses: Uses,
}

impl<'a> Body<'a> {
    pub fn read_all(spaces: &Spaces<'_, 'a>) -> Result<Vec<Self>> {
        let read = |(start, body): (usize, wasmparser::FunctionBody<'a>)| {
            let mut uses = Uses::default();
            let operators = body.get_operators_reader()?;
            let locals = (operators.original_position() - body.range().start) as usize;
            uses.add_code(operators)?;
            let size = start..body.range().start as usize;
            Ok(Body { size, bytes: body.as_bytes(), locals, uses })
        };
        encode::sized_bodies(spaces.module)?.into_iter().map(read).collect()
    }

    /// In the file, with the size.
    pub fn range(&self) -> Range<usize> {
        self.size.start..self.size.end + self.bytes.len()
    }

    /// What puts `prologue` before its code, gives each function in it the index that `index` says,
    /// and corrects the size.
    pub fn rewrite(&self, prologue: Vec<u8>, index: impl Fn(&Mention) -> u32) -> Vec<Splice> {
        let changes =
            self.uses.functions.iter().filter_map(|mention| mention.change_to(index(mention)));
        let mut splices: Vec<_> = changes.collect();
        let start = self.size.end + self.locals;
        splices.extend(
            (!prologue.is_empty()).then_some(Splice { range: start..start, bytes: prologue }),
        );
        let growth: i64 = splices.iter().map(Splice::growth).sum();
        if growth != 0 {
            let size = (self.bytes.len() as i64 + growth) as u32;
            splices.push(Splice { range: self.size.clone(), bytes: encoded(size) });
        }
        splices
    }

    /// The same as new bytes, without the size.
    pub fn rewritten(&self, prologue: Vec<u8>, index: impl Fn(&Mention) -> u32) -> Vec<u8> {
        let (mut bytes, mut copied) =
            ([&self.bytes[..self.locals], &prologue].concat(), self.locals);
        for mention in &self.uses.functions {
            bytes.extend(&self.bytes[copied..mention.range.start - self.size.end]);
            bytes.extend(encoded(index(mention)));
            copied = mention.range.end - self.size.end;
        }
        bytes.extend(&self.bytes[copied..]);
        bytes
    }
}

/// The functions in exports, in element segments, and in the first values of globals and tables.
pub fn outside_code(spaces: &Spaces) -> Result<Vec<Mention>> {
    let mut uses = Uses::default();
    references::outside_code(spaces.module, |_, reference, range| uses.add(reference, range))?;
    Ok(uses.functions)
}

pub fn active_data_bytes(spaces: &Spaces) -> Result<usize> {
    let segments = spaces.entries::<Data>(SectionId::Data)?.into_iter();
    Ok(segments.filter(is_active).map(|segment| segment.data.len()).sum())
}

pub fn is_active(segment: &Data) -> bool {
    matches!(segment.kind, DataKind::Active { .. })
}

/// Puts an empty passive segment in the place of this one.
pub fn emptied(segment: &Data) -> Splice {
    Splice { range: segment.range.start as usize..segment.range.end as usize, bytes: vec![1, 0] }
}
