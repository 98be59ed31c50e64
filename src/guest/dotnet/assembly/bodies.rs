//! An open assembly, and the bodies of its methods.

use crate::dotnet::cil::{Handler, Stored};
use crate::dotnet::image::Image;
use crate::dotnet::metadata::{Column, Metadata, Row, Table, Token};
use crate::dotnet::native;
use crate::input::Input;
use crate::model::{Error, Model, Result};
use crate::reader::Reader;
use std::ops::Range;

/// These bits of ImplFlags are 0 for a method in IL. In C++/CLI, the address of a method may lead
/// to native code instead.
const CODE_TYPE: u32 = 3;

pub struct Assembly<'a> {
    pub input: &'a dyn Input,
    pub image: Image,
    pub metadata: Metadata,
    /// The address and the row number of each method that has IL, in order.
    methods: Vec<(u32, u32)>,
    /// The part of the file that has all the bodies.
    il: Vec<u8>,
    il_start: u64,
}

/// Where the IL of a MethodDef is, if it has any.
#[inline]
fn address(method: Row) -> Option<u32> {
    Some(method.get(Column::Rva))
        .filter(|&rva| rva != 0 && method.get(Column::ImplFlags) & CODE_TYPE == 0)
}

impl<'a> Assembly<'a> {
    pub fn open(input: &'a dyn Input) -> Result<Self> {
        let image = Image::open(input)?;
        let metadata = Metadata::read(input, &image)?;
        let mut methods: Vec<_> = metadata
            .rows(Table::MethodDef)
            .filter_map(|row| Some((address(row)?, row.number)))
            .collect();
        methods.sort_unstable();
        // Only the range that holds bodies is read, because most of a precompiled file is native
        // code. Compilers put the metadata after the IL, so the range can end there.
        let places = methods.iter().filter_map(|&(rva, _)| image.sections.rest(rva)).map(|rest| {
            (
                rest.start,
                if rest.contains(&image.metadata.start) { image.metadata.start } else { rest.end },
            )
        });
        let (il_start, end) =
            places.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let il = input.read_exact(il_start, end - il_start, "the IL")?;
        Ok(Assembly { input, image, metadata, methods, il, il_start })
    }

    /// The body of a MethodDef, if it has one.
    pub fn body(&self, method: Row) -> Option<Result<Stored<'_>>> {
        let rva = address(method)?;
        let Some(rest) = self.image.sections.rest(rva) else {
            return Some(Err(method.error(Column::Rva, "is in no section")));
        };
        Some(self.body_at(rva, &rest))
    }

    /// `rest` is what the file has from that address to the end of its section.
    #[inline]
    fn body_at(&self, rva: u32, rest: &Range<u64>) -> Result<Stored<'_>> {
        let bytes = &self.il[(rest.start - self.il_start) as usize..];
        let length = (rest.end - rest.start).min(bytes.len() as u64);
        Stored::read(Reader::new(&bytes[..length as usize], rest.start), rva)
    }

    /// The bytes of each precompiled function of a method. If their tables cannot be read, that is a
    /// warning in `model`, and the code belongs to no method.
    pub fn native_code(&self, model: &mut Model) -> Vec<(Token, Range<u64>)> {
        let functions = native::functions(self.input, &self.image, &self.metadata);
        let functions = functions.unwrap_or_else(|error| {
            uncharged(error, model);
            Vec::new()
        });
        functions
            .into_iter()
            .filter_map(|function| Some((function.method?, function.stored)))
            .collect()
    }

    /// Whether every body was replaced by a lone `ret`, even where a value is due. Builds for iOS do
    /// that once all the code is compiled ahead of time.
    pub fn is_all_stripped(&self) -> bool {
        const RET: &[u8] = &[0x2a];
        let returns_value = |method: Row| method.body_returns_value() == Ok(true);
        self.bodies().all(|(_, body)| body.is_ok_and(|body| body.code.rest() == RET))
            && self.bodies().any(|(methods, _)| methods.rows().any(returns_value))
    }

    /// How many methods have had their IL removed, after it was compiled ahead of time.
    pub fn stripped_methods(&self) -> u64 {
        if self.is_all_stripped() {
            return self.methods.len() as u64;
        }
        let stripped =
            self.bodies().filter(|(_, body)| body.as_ref().is_ok_and(Stored::is_stripped));
        stripped.map(|(methods, _)| methods.count()).sum()
    }

    /// Yields each body once, with the methods that share it. A body that overlaps an earlier one
    /// is an error, which keeps a walk linear in the size of the file.
    pub fn bodies(&self) -> impl Iterator<Item = (Sharers<'_>, Result<Stored<'_>>)> {
        let mut free = 0;
        self.methods.chunk_by(|a, b| a.0 == b.0).filter_map(move |methods| {
            let (sharers, rva) =
                (Sharers { metadata: &self.metadata, methods }, u64::from(methods[0].0));
            let rest = self.image.sections.rest(methods[0].0);
            let body = match &rest {
                _ if rva < free => {
                    Err(sharers.first().error(Column::Rva, "is inside the body of another method"))
                }
                Some(rest) => self.body_at(methods[0].0, rest),
                None => self.body(sharers.first())?,
            };
            let end =
                body.as_ref().map_or_else(|error| error.0.offset, |body| Some(body.extent.end));
            // A damaged body claims the bytes up to its error, so that they are not read again. An
            // overlapping body was never read, and claims none.
            if let (Some(end), Some(rest)) = (end.filter(|_| rva >= free), rest) {
                free = rva + end.saturating_sub(rest.start);
            }
            Some((sharers, body))
        })
    }
}

/// The methods that share one body. Compilers store equal bodies only once.
#[derive(Clone, Copy)]
pub struct Sharers<'a> {
    metadata: &'a Metadata,
    methods: &'a [(u32, u32)],
}

impl<'a> Sharers<'a> {
    pub fn count(self) -> u64 {
        self.methods.len() as u64
    }

    pub fn rows(self) -> impl Iterator<Item = Row<'a>> {
        self.methods
            .iter()
            .filter_map(|&(_, number)| self.metadata.get(Token::new(Table::MethodDef, number)))
    }

    pub fn first(self) -> Row<'a> {
        self.rows().next().expect("a body has a method")
    }
}

impl Stored<'_> {
    /// Calls `each` with every row that the body names: in its locals, its instructions and its handlers.
    #[inline]
    pub fn operands<'m>(
        &self,
        metadata: &'m Metadata,
        mut each: impl FnMut(Row<'m>) -> Result<()>,
    ) -> Result<()> {
        let mut follow = |token: Token, at: u64| {
            let missing = || Error::at(at, format!("the token {token} names nothing"));
            each(metadata.get(token).ok_or_else(missing)?)
        };
        self.header.locals.map(|locals| follow(locals, self.extent.start)).transpose()?;
        self.tokens(
            |token, at| if token.0 >> 24 == Token::STRING { Ok(()) } else { follow(token, at) },
        )?;
        self.regions.iter().try_for_each(|region| match region.kind {
            Handler::Catch(class) => follow(class, self.extent.start),
            _ => Ok(()),
        })
    }
}

/// Says which method an error is about.
pub fn in_method(method: Row, error: Error) -> Error {
    error.within(method.full_name().unwrap_or_else(|_| method.token().to_string()))
}

/// Says why precompiled code belongs to no method.
pub fn uncharged(reason: Error, model: &mut Model) {
    model.problem(reason.within("its ReadyToRun code is not charged to methods").warning());
    model.fact("hints:unread", "has ReadyToRun code that is not charged to methods");
}
