//! Finds the places where a module names a function, and what else a body depends on.

use crate::optimize::Result;
use crate::wasm::encode::{self, encoded};
use crate::wasm::{Spaces, Splice};
use std::ops::Range;
use wasm_encoder::SectionId;
use wasmparser::{
    BinaryReader, Data, DataKind, Element, ElementItems, Global, Operator, OperatorsReader, Table,
    TableInit,
};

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

    fn read(reader: &mut BinaryReader) -> Result<Self> {
        let start = reader.original_position() as usize;
        let function = reader.read_var_u32()?;
        Ok(Mention { range: start..reader.original_position() as usize, function, is_call: false })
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
    pub fn add(&mut self, mut reader: OperatorsReader) -> Result<()> {
        use Operator::*;
        while !reader.eof() {
            let (operator, at) = reader.read_with_offset()?;
            self.references |= matches!(
                operator,
                RefFunc { .. }
                    | CallRef { .. }
                    | ReturnCallRef { .. }
                    | TableGet { table: 0 }
                    | TableSet { table: 0 }
                    | TableFill { table: 0 }
                    | TableInit { table: 0, .. }
                    | TableCopy { dst_table: 0, .. }
                    | TableCopy { src_table: 0, .. }
            );
            match operator {
                Call { function_index }
                | ReturnCall { function_index }
                | RefFunc { function_index } => {
                    // Each of these opcodes is one byte.
                    let range = at as usize + 1..reader.original_position() as usize;
                    let is_call = !matches!(operator, RefFunc { .. });
                    self.functions.push(Mention { range, function: function_index, is_call });
                }
                GlobalGet { global_index } | GlobalSet { global_index } => {
                    self.globals = self.globals.max(global_index + 1);
                    self.global_uses += 1;
                }
                MemoryInit { .. }
                | DataDrop { .. }
                | TableInit { .. }
                | ElemDrop { .. }
                | ArrayNewData { .. }
                | ArrayNewElem { .. }
                | ArrayInitData { .. }
                | ArrayInitElem { .. } => self.segments = true,
                _ => {}
            }
        }
        Ok(())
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
            uses.add(operators)?;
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
    for Table { init, .. } in spaces.entries(SectionId::Table)? {
        if let TableInit::Expr(value) = init {
            uses.add(value.get_operators_reader())?;
        }
    }
    for Global { init_expr, .. } in spaces.entries(SectionId::Global)? {
        uses.add(init_expr.get_operators_reader())?;
    }
    if let Some(mut reader) = spaces.module.section(SectionId::Export).map(|s| s.reader()) {
        for _ in 0..reader.read_var_u32()? {
            reader.read_unlimited_string()?;
            let is_function = reader.read_u8()? == wasm_encoder::ExportKind::Func as u8;
            uses.functions.extend(Some(Mention::read(&mut reader)?).filter(|_| is_function));
        }
    }
    for Element { items, .. } in spaces.entries(SectionId::Element)? {
        match items {
            ElementItems::Functions(list) => {
                let last = list.range().end;
                let mut items = list.into_iter_with_offsets().peekable();
                while let Some(item) = items.next() {
                    let (start, function) = item?;
                    let end = items
                        .peek()
                        .and_then(|next| next.as_ref().ok())
                        .map_or(last, |next| next.0);
                    uses.functions.push(Mention {
                        range: start as usize..end as usize,
                        function,
                        is_call: false,
                    });
                }
            }
            ElementItems::Expressions(_, items) => {
                for item in items {
                    uses.add(item?.get_operators_reader())?;
                }
            }
        }
    }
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
