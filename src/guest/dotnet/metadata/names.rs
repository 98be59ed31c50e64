//! What types, members and signatures are called: briefly for lists, and in ILAsm's syntax for code.

use super::row::Row;
use super::schema::{Column, Table};
use super::signature::{self as sig, MethodHeader, Primitive};
use crate::listing::escape;
use crate::model::{Error, Result};
use crate::reader::Reader;
use std::fmt::Write;

/// How deeply types may nest. This limit also ends the cycles that NestedClass and TypeSpec rows
/// can form.
pub const MAX_DEPTH: u32 = 100;
/// The longest text of one name. A TypeSpec can name another twice, so without a limit the text
/// could double at each level.
const MAX_TEXT: usize = 1 << 20;
const MAX_RANK: u32 = 32;

/// Words that the assembler would not take for the name of a type.
const KEYWORDS: [&str; 12] = [
    "class",
    "valuetype",
    "method",
    "field",
    "native",
    "instance",
    "explicit",
    "vararg",
    "unmanaged",
    "modreq",
    "modopt",
    "pinned",
];

/// Whether a name can have this character and need no quotes.
pub fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '`' | '$' | '@' | '?')
}

impl Row<'_> {
    /// `Shop.Cart/Line` for a type, and `Shop.Cart::Add` for a field or a method. Nothing is escaped.
    pub fn full_name(self) -> Result<String> {
        Speller::spell(self, false, |speller| match self.table {
            Table::Field | Table::MethodDef | Table::MemberRef => speller.member_name(self),
            _ => speller.type_row(self),
        })
    }

    /// The name of a TypeDef or a TypeRef after its namespace, without the types around it.
    pub fn dotted_name(self) -> Result<String> {
        let (namespace, name) = (self.text(Column::Namespace)?, self.name()?);
        Ok(if namespace.is_empty() { name.into() } else { [namespace, name].join(".") })
    }

    /// The name of a MethodDef as lists show it, in three parts: ``Map`1``, `(int32, !!0)` and its return type.
    pub fn overload(self) -> Result<[String; 3]> {
        let mut signature = self.blob(Column::Signature)?;
        let header = MethodHeader::read(&mut signature)?;
        let returns = Speller::spell(self, false, |speller| speller.element(&mut signature))?;
        let parameters =
            Speller::spell(self, false, |speller| speller.parameters(&mut signature, header))?;
        let name = match header.type_parameters {
            0 => self.name()?.into_owned(),
            arity => format!("{}`{arity}", self.name()?),
        };
        Ok([name, parameters, returns])
    }

    /// The type of a Field as lists show it.
    pub fn field_type(self) -> Result<String> {
        Speller::spell(self, false, |speller| speller.field_type(self))
    }

    /// A type, a member or a signature as the operand of an instruction, with its names escaped.
    pub fn operand(self) -> Result<String> {
        Speller::spell(self, true, |speller| speller.operand(self))
    }

    /// The type of each local in a StandAloneSig, in ILAsm's syntax.
    pub fn locals(self) -> Result<Vec<String>> {
        if self.table != Table::StandAloneSig {
            return Err(Error::at(
                self.stored().start,
                format!("{} is no signature", self.token()),
            ));
        }
        let mut signature = self.blob(Column::Signature)?;
        expect_kind(&mut signature, sig::LOCALS, "locals")?;
        let count = signature.compressed()?;
        (0..count)
            .map(|_| Speller::spell(self, true, |speller| speller.element(&mut signature)))
            .collect()
    }
}

impl<'a> Row<'a> {
    /// The TypeDefs and TypeRefs that it names: in its signature, and for a reference in its parent too.
    pub fn named_types(self) -> Result<Vec<Row<'a>>> {
        let mut speller = Speller::new(self, false);
        speller.named = Some(Vec::new());
        match self.table {
            Table::StandAloneSig if self.blob(Column::Signature)?.u8()? == sig::LOCALS => {
                let mut signature = self.blob(Column::Signature)?;
                signature.skip(1)?;
                speller.type_arguments(&mut signature)?;
            }
            _ => speller.operand(self)?,
        }
        Ok(speller.named.unwrap_or_default())
    }
}

fn expect_kind(signature: &mut Reader, kind: u8, what: &str) -> Result<()> {
    let start = signature.offset();
    if signature.u8()? == kind {
        Ok(())
    } else {
        Err(Error::at(start, format!("the signature is not that of {what}")))
    }
}

struct Speller<'a> {
    /// The row that is being named, to which errors point.
    subject: Row<'a>,
    /// Whether to use ILAsm's full syntax, with assemblies, keywords, modifiers and quotes.
    exact: bool,
    depth: u32,
    out: String,
    /// If this is there, each type goes into it in place of being spelled.
    named: Option<Vec<Row<'a>>>,
}

impl<'a> Speller<'a> {
    fn new(subject: Row<'a>, exact: bool) -> Self {
        Speller { subject, exact, depth: 0, out: String::new(), named: None }
    }

    fn operand(&mut self, row: Row) -> Result<()> {
        match row.table {
            _ if row.is_field() => {
                self.field_type(row)?;
                self.out.push(' ');
                self.member_name(row)
            }
            Table::MethodDef | Table::MemberRef | Table::MethodSpec => self.method(row),
            Table::StandAloneSig | Table::Property => {
                self.signature(&mut row.blob(Column::Signature)?, "")
            }
            _ => self.type_row(row),
        }
    }

    fn spell(
        subject: Row<'a>,
        exact: bool,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<String> {
        let mut speller = Speller::new(subject, exact);
        write(&mut speller).map(|()| speller.out)
    }

    fn deeper(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.depth == MAX_DEPTH || self.out.len() > MAX_TEXT {
            let message = format!(
                "the types of {} contain themselves, or are too deeply nested",
                self.subject.token()
            );
            return Err(Error::at(self.subject.stored().start, message));
        }
        self.depth += 1;
        write(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn put(&mut self, text: std::fmt::Arguments) {
        self.out.write_fmt(text).expect("a string takes any text");
    }

    fn name(&mut self, name: &str) {
        let is_plain = || {
            name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(is_name_character)
                && !KEYWORDS
                    .into_iter()
                    .chain(sig::PRIMITIVES.iter().map(|p| p.keyword))
                    .any(|word| word.eq_ignore_ascii_case(name))
        };
        if !self.exact || is_plain() {
            self.out += name;
        } else {
            self.out += &escape::quoted(name.encode_utf16(), '\'');
        }
    }

    /// Writes the assembly or the module that a reference points into.
    fn scope(&mut self, scope: Row) -> Result<()> {
        if self.exact && matches!(scope.table, Table::AssemblyRef | Table::ModuleRef) {
            self.out += if scope.table == Table::ModuleRef { "[.module " } else { "[" };
            self.name(&scope.name()?);
            self.out.push(']');
        }
        Ok(())
    }

    fn type_row(&mut self, row: Row) -> Result<()> {
        match row.table {
            Table::TypeSpec => return self.element(&mut row.blob(Column::Signature)?),
            Table::TypeDef | Table::TypeRef => {}
            _ => {
                return Err(Error::at(
                    row.stored().start,
                    format!("{} is no type or member", row.token()),
                ));
            }
        }
        if let Some(named) = &mut self.named {
            named.extend(self.subject.metadata.get(row.token()));
            // The limit on the text thus holds for their number too.
            self.out.push('T');
            return Ok(());
        }
        if let Some(outer) = row.owner() {
            self.deeper(|speller| speller.type_row(outer))?;
            self.out.push('/');
        } else if row.table == Table::TypeRef
            && let Some(scope) = row.follow_optional(Column::Parent)?
        {
            self.scope(scope)?;
        }
        self.name(&row.dotted_name()?);
        Ok(())
    }

    fn member_name(&mut self, member: Row) -> Result<()> {
        let owner_of =
            |row: Row<'_>| Error::at(row.stored().start, format!("{} is in no type", row.token()));
        let parent =
            if member.table == Table::MemberRef { member.follow(Column::Parent)? } else { member };
        match parent.table {
            Table::ModuleRef => self.scope(parent)?,
            // The parent of a call with variable arguments is the method that it calls.
            Table::Field | Table::MethodDef => {
                self.type_row(parent.owner().ok_or_else(|| owner_of(parent))?)?
            }
            _ => self.type_row(parent)?,
        }
        self.out += "::";
        self.name(&member.name()?);
        Ok(())
    }

    fn field_type(&mut self, field: Row) -> Result<()> {
        let mut signature = field.blob(Column::Signature)?;
        expect_kind(&mut signature, sig::FIELD, "a field")?;
        self.element(&mut signature)
    }

    fn method(&mut self, row: Row) -> Result<()> {
        let method = if row.table == Table::MethodSpec { row.follow(Column::Parent)? } else { row };
        let mut signature = method.blob(Column::Signature)?;
        let header = self.return_type(&mut signature)?;
        self.out.push(' ');
        self.member_name(method)?;
        if row.table == Table::MethodSpec {
            let mut arguments = row.blob(Column::Signature)?;
            expect_kind(&mut arguments, sig::TYPE_ARGUMENTS, "type arguments")?;
            self.type_arguments(&mut arguments)?;
        } else if header.flags & sig::GENERIC != 0 {
            self.put(format_args!("<[{}]>", header.type_parameters));
        }
        self.parameters(&mut signature, header)
    }

    /// Writes a method signature, with `name` between the return type and the parameters.
    fn signature(&mut self, signature: &mut Reader, name: &str) -> Result<()> {
        let header = self.return_type(signature)?;
        self.out += name;
        self.parameters(signature, header)
    }

    /// Writes the calling convention and the return type.
    fn return_type(&mut self, signature: &mut Reader) -> Result<MethodHeader> {
        let header = MethodHeader::read(signature)?;
        let this = [(sig::HAS_THIS, "instance"), (sig::EXPLICIT_THIS, "explicit")];
        let this = this.iter().filter(|(bit, _)| header.flags & bit != 0);
        for (_, word) in this
            .chain(sig::CONVENTIONS.iter().filter(|(kind, _)| header.flags & sig::KIND == *kind))
        {
            self.put(format_args!("{word} "));
        }
        self.element(signature).map(|()| header)
    }

    fn parameters(&mut self, signature: &mut Reader, header: MethodHeader) -> Result<()> {
        self.list(signature, header.parameters, ['(', ')'])
    }

    fn type_arguments(&mut self, signature: &mut Reader) -> Result<()> {
        let count = signature.compressed()?;
        self.list(signature, count, ['<', '>'])
    }

    fn list(&mut self, signature: &mut Reader, count: u32, [open, close]: [char; 2]) -> Result<()> {
        self.out.push(open);
        for index in 0..count {
            if index > 0 {
                self.out += ", ";
            }
            if signature.rest().first() == Some(&sig::SENTINEL) {
                signature.skip(1)?;
                self.out += "..., ";
            }
            self.element(signature)?;
        }
        self.out.push(close);
        Ok(())
    }

    /// Writes the next type of a signature.
    fn element(&mut self, signature: &mut Reader) -> Result<()> {
        self.deeper(|speller| speller.element_at_depth(signature))
    }

    fn element_at_depth(&mut self, signature: &mut Reader) -> Result<()> {
        let (start, code) = (signature.offset(), signature.u8()?);
        match code {
            sig::POINTER | sig::BY_REF | sig::VECTOR | sig::PINNED => {
                self.element(signature)?;
                self.out += match code {
                    sig::POINTER => "*",
                    sig::BY_REF => "&",
                    sig::VECTOR => "[]",
                    _ => " pinned",
                };
            }
            sig::CLASS | sig::VALUE_TYPE => {
                if self.exact {
                    self.out += if code == sig::CLASS { "class " } else { "valuetype " };
                }
                self.type_row(self.type_in(signature)?)?;
            }
            sig::TYPE_PARAMETER => self.put(format_args!("!{}", signature.compressed()?)),
            sig::METHOD_PARAMETER => self.put(format_args!("!!{}", signature.compressed()?)),
            sig::ARRAY => {
                self.element(signature)?;
                self.array_shape(signature)?;
            }
            sig::GENERIC_INSTANCE => {
                self.element(signature)?;
                self.type_arguments(signature)?;
            }
            sig::FUNCTION_POINTER => {
                self.out += "method ";
                self.signature(signature, " *")?;
            }
            sig::REQUIRED_MODIFIER | sig::OPTIONAL_MODIFIER => {
                let modifier = self.type_in(signature)?;
                self.element(signature)?;
                if self.exact {
                    self.out +=
                        if code == sig::REQUIRED_MODIFIER { " modreq(" } else { " modopt(" };
                    self.type_row(modifier)?;
                    self.out.push(')');
                }
            }
            _ => {
                let unknown =
                    || Error::at(start, format!("a signature has the unknown type {code:#04x}"));
                self.out += Primitive::of(code).ok_or_else(unknown)?.keyword;
            }
        }
        Ok(())
    }

    fn type_in(&self, signature: &mut Reader) -> Result<Row<'a>> {
        let (start, token) = (signature.offset(), signature.type_token()?);
        let missing =
            || Error::at(start, format!("a signature has the type {token}, which does not exist"));
        self.subject.metadata.get(token).ok_or_else(missing)
    }

    /// Writes the dimensions of an array, as in `[0...,0...]`.
    fn array_shape(&mut self, signature: &mut Reader) -> Result<()> {
        let (start, rank) = (signature.offset(), signature.compressed()?);
        if !(1..=MAX_RANK).contains(&rank) {
            return Err(Error::at(start, format!("an array has {rank} dimensions")));
        }
        let sizes: Vec<_> =
            (0..signature.compressed()?).map(|_| signature.compressed()).collect::<Result<_>>()?;
        let lows: Vec<_> = (0..signature.compressed()?)
            .map(|_| signature.compressed_signed())
            .collect::<Result<_>>()?;
        for index in 0..rank as usize {
            self.out.push(if index == 0 { '[' } else { ',' });
            match (lows.get(index).filter(|_| self.exact), sizes.get(index).filter(|_| self.exact))
            {
                (Some(&low), Some(&size)) => {
                    self.put(format_args!("{low}...{}", low + size as i32 - 1))
                }
                (Some(low), None) => self.put(format_args!("{low}...")),
                (None, Some(size)) => self.put(format_args!("{size}")),
                (None, None) if rank == 1 => self.out += "...",
                (None, None) => {}
            }
        }
        self.out.push(']');
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::dotnet::metadata::{Metadata, Table};
    use crate::input::Memory;
    use crate::testing::testdata;

    #[test]
    fn names_are_those_of_the_source() {
        for file in ["Shop.dll", "Shop.wasm", "Shop.ref64.dll"] {
            let metadata =
                Metadata::of(&Memory::new("", &testdata(&format!("dotnet/{file}")))).unwrap();
            let names = |table| {
                metadata.rows(table).map(|row| row.full_name().unwrap()).collect::<Vec<_>>()
            };
            assert_eq!(metadata.name().unwrap(), "Shop");
            assert!(names(Table::TypeDef).contains(&"Shop.Cart/Line".into()), "{file}");
            assert!(names(Table::MethodDef).contains(&"Shop.Signatures::First".into()), "{file}");
            assert!(names(Table::TypeRef).contains(&"System.Func`1".into()), "{file}");
        }
    }
}
