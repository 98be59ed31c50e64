//! Custom attributes. Before version 29 the metadata has only their types; their arguments are code.

use super::constant::{compressed_i32, compressed_u32};
use super::metadata::{Column, MethodRef, Row, Table};
use super::program::Program;
use crate::model::Result;
use crate::reader::Reader;
use std::collections::HashMap;

pub struct Attribute {
    pub name: String,
    /// The arguments of the constructor, followed by `Name = value` for each field and property
    /// that is set.
    pub arguments: Vec<String>,
}

/// The attributes of everything in one image.
pub struct Attributes<'a> {
    program: &'a Program<'a>,
    by_token: HashMap<u32, Row<'a>>,
}

impl<'a> Attributes<'a> {
    pub fn new(program: &'a Program<'a>, image: Row<'a>) -> Self {
        let ranges = image.list(Table::AttributeRanges);
        Attributes { program, by_token: ranges.map(|range| (range.token(), range)).collect() }
    }

    /// The attributes of an assembly, a type, a member or a parameter. Unreadable ones are left out
    /// here, and `check` reports them.
    pub fn of(&self, owner: Row) -> Vec<Attribute> {
        let by_token = || self.by_token.get(&owner.token()).copied();
        let range = owner.follow(Column::Attributes, Table::AttributeRanges).or_else(by_token);
        range.and_then(|range| self.program.attributes(range).ok()).unwrap_or_default()
    }
}

impl Program<'_> {
    pub fn attributes(&self, range: Row) -> Result<Vec<Attribute>> {
        let mut reader = range.list(Table::AttributeBytes).bytes();
        if reader.is_empty() {
            let bare = |row: Row| Attribute {
                name: self.type_name(row.get(Column::Type)),
                arguments: Vec::new(),
            };
            return Ok(range.list(Table::AttributeTypes).map(bare).collect());
        }
        let count = compressed_u32(&mut reader)?;
        let mut constructors = reader.table(count as usize, 4)?;
        let mut attributes = Vec::new();
        for _ in 0..count {
            let start = constructors;
            let constructor = self.constructor(constructors.u32()?);
            let class = constructor.and_then(|method| method.follow(Column::Owner, Table::Types));
            let arguments = self.arguments(class, &mut reader)?;
            let name = match class {
                Some(class) => self.full_name(class).into(),
                // Only the binary knows the constructor of a generic attribute.
                None if self.binary.is_none() && self.metadata.version() >= 104.0 => "?".into(),
                None => return Err(start.error("the constructor of an attribute does not exist")),
            };
            attributes.push(Attribute { name, arguments });
        }
        Ok(attributes)
    }

    fn constructor(&self, stored: u32) -> Option<Row<'_>> {
        let encoded = self.metadata.version() >= 104.0;
        match if encoded {
            self.metadata.method_ref(stored)?
        } else {
            MethodRef::Definition(stored)
        } {
            MethodRef::Definition(index) => self.metadata.row(Table::Methods, index),
            MethodRef::Instance(index) => Some(self.method_spec(index)?.method),
        }
    }

    fn arguments(&self, class: Option<Row>, reader: &mut Reader) -> Result<Vec<String>> {
        let counts = [compressed_u32(reader)?, compressed_u32(reader)?, compressed_u32(reader)?];
        let mut arguments = Vec::new();
        for (count, members) in
            counts.into_iter().zip([None, Some(Table::Fields), Some(Table::Properties)])
        {
            for _ in 0..count {
                let value = self.tagged_value(reader, 0)?;
                let Some(members) = members else {
                    arguments.push(value);
                    continue;
                };
                // For a member of a base class, the position has its bits inverted and is followed
                // by the index of that class.
                let (owner, position) = match compressed_i32(reader)? {
                    position @ 0.. => (class, position),
                    inverted => {
                        (self.metadata.row(Table::Types, compressed_u32(reader)?), !inverted)
                    }
                };
                let member = owner.and_then(|owner| owner.list(members).nth(position as usize));
                arguments.push(format!("{} = {value}", member.map_or("?".into(), Row::name)));
            }
        }
        Ok(arguments)
    }
}
