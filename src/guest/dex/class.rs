//! The classes that a file defines, with their fields and methods.

use super::container::{Container, File};
use super::kind::Kind;
use super::visitor::{NO_INDEX, uleb};
use crate::model::{Error, Result};
use crate::reader::Reader;
use std::collections::BTreeSet;

pub const ACC_INTERFACE: u32 = 0x200;

/// A `class_def_item`.
pub struct Class<'a> {
    /// Which of the container's files defines it, and in which row.
    pub file: usize,
    pub row: u32,
    pub offset: u64,
    pub own_type: u32,
    pub access: u32,
    pub superclass: Option<u32>,
    pub interfaces: Option<Reader<'a>>,
    pub annotations: Option<Reader<'a>>,
    pub static_values: Option<Reader<'a>>,
    pub members: Vec<Member>,
}

/// The four lists of a `class_data_item`.
#[derive(Clone, Copy, PartialEq)]
pub enum List {
    StaticFields,
    InstanceFields,
    DirectMethods,
    VirtualMethods,
}

pub struct Member {
    pub offset: u64,
    pub list: List,
    /// Its row among the field ids or the method ids.
    pub id: u32,
    pub access: u32,
    /// The offset of its code, or 0.
    pub code: u32,
}

impl Member {
    pub fn kind(&self) -> Kind {
        match self.list {
            List::StaticFields | List::InstanceFields => Kind::Field,
            List::DirectMethods | List::VirtualMethods => Kind::Method,
        }
    }

    /// The kind of its node and of its item.
    pub fn word(&self) -> &'static str {
        if self.kind() == Kind::Field { "field" } else { "method" }
    }
}

/// A `field_id_item` or a `method_id_item`.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Id {
    pub class: u32,
    pub name: u32,
    /// The type of a field, or the prototype of a method.
    pub signature: u32,
}

impl Id {
    #[inline]
    pub fn read(file: &File, kind: Kind, index: u32) -> Result<Self> {
        let mut row = file.row(kind, index)?;
        Ok(Id { class: row.u16()?.into(), signature: row.u16()?.into(), name: row.u32()? })
    }
}

pub fn all<'a>(container: &Container<'a>) -> Result<Vec<Class<'a>>> {
    let (mut classes, mut members) = (Vec::new(), Vec::new());
    for section in container.sections.iter().filter(|section| section.kind == Kind::Class) {
        let (file, mut defined) = (&container.files[section.file], BTreeSet::new());
        for row in 0..section.count {
            let class = class(file, section.file, row, &mut members)?;
            // With the test in `class`, this keeps two classes from sharing their members.
            if !defined.insert(class.own_type) {
                return Err(Error::at(class.offset, "a class is defined twice"));
            }
            classes.push(class);
        }
    }
    Ok(classes)
}

/// `members` is room to collect them in, so that the class's own list is allocated once.
fn class<'a>(
    file: &File<'a>,
    file_index: usize,
    row: u32,
    members: &mut Vec<Member>,
) -> Result<Class<'a>> {
    let reader = &mut file.row(Kind::Class, row)?;
    let offset = reader.offset();
    let (own_type, access, superclass) = (reader.u32()?, reader.u32()?, reader.u32()?);
    let (interfaces, _source_file) = (file.follow(reader)?, reader.u32()?);
    let (annotations, data) = (file.follow(reader)?, file.follow(reader)?);
    if let Some(mut data) = data {
        class_data(&mut data, |member| {
            file.expect_row(member.kind(), member.id, member.offset)?;
            if Id::read(file, member.kind(), member.id)?.class != own_type {
                return Err(Error::at(member.offset, "a class defines a member of another"));
            }
            members.push(member);
            Ok(())
        })?;
    }
    Ok(Class {
        file: file_index,
        row,
        offset,
        own_type,
        access,
        superclass: (superclass != NO_INDEX).then_some(superclass),
        interfaces,
        annotations,
        static_values: file.follow(reader)?,
        members: members.split_off(0),
    })
}

/// Reads a `class_data_item`, and calls `each` with its members.
#[inline]
pub fn class_data(reader: &mut Reader, mut each: impl FnMut(Member) -> Result<()>) -> Result<()> {
    let counts = [uleb(reader)?, uleb(reader)?, uleb(reader)?, uleb(reader)?];
    let lists =
        [List::StaticFields, List::InstanceFields, List::DirectMethods, List::VirtualMethods];
    for (list, count) in lists.into_iter().zip(counts) {
        let mut id = 0_u32;
        for _ in 0..count {
            let offset = reader.offset();
            id = id.saturating_add(uleb(reader)?);
            let mut member = Member { offset, list, id, access: uleb(reader)?, code: 0 };
            if member.kind() == Kind::Method {
                member.code = uleb(reader)?;
            }
            each(member)?;
        }
    }
    Ok(())
}
