//! The strings and types of a file, and names as Java source spells them.

use super::class::{Class, Id, Member};
use super::container::{Container, File};
use super::item::string_data;
use super::kind::Kind;
use crate::java::{descriptor, mutf8};
use crate::model::Result;
use crate::reader::Reader;
use std::borrow::Cow;
use std::ops::Range;

impl<'a> File<'a> {
    pub fn string(&self, index: u32) -> Result<&'a [u8]> {
        let mut row = self.row(Kind::String, index)?;
        let from = row.offset();
        Ok(string_data(&mut self.at(row.u32()?, from)?)?.1)
    }

    /// The descriptor of a type.
    pub fn descriptor(&self, index: u32) -> Result<&'a [u8]> {
        self.string(self.row(Kind::Type, index)?.u32()?)
    }

    pub fn prototype(&self, index: u32) -> Result<Prototype<'a>> {
        let row = &mut self.row(Kind::Prototype, index)?;
        Ok(Prototype {
            shorty: row.u32()?,
            result: row.u32()?,
            parameters: TypeList::read(self.follow(row)?)?,
        })
    }

    /// The name of a type, such as `java.util.Map$Entry` or `int[]`.
    pub fn type_name(&self, index: u32) -> Result<String> {
        Ok(name_of(&mutf8::borrowed(self.descriptor(index)?)))
    }
}

fn name_of(descriptor: &str) -> String {
    descriptor::field_type(descriptor).unwrap_or_else(|| descriptor.into())
}

pub struct Prototype<'a> {
    /// The index of a string with a letter for the result and for each parameter.
    pub shorty: u32,
    pub result: u32,
    pub parameters: TypeList<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct TypeList<'a>(&'a [u8]);

impl<'a> TypeList<'a> {
    pub fn read(list: Option<Reader<'a>>) -> Result<Self> {
        let Some(mut list) = list else { return Ok(TypeList::default()) };
        list.u32().and_then(|count| list.table(count as usize, 2)).map(|list| TypeList(list.rest()))
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = u32> {
        self.0.as_chunks().0.iter().map(|&index| u16::from_le_bytes(index).into())
    }
}

/// The descriptor and the name of each type that was spelled so far.
type Types<'a> = Vec<Option<(Cow<'a, str>, String)>>;

/// Spells the members of one file. Many members share a type or a prototype, so each is spelled once.
pub struct Speller<'a> {
    file: &'a File<'a>,
    types: Types<'a>,
    /// Where in the two texts each prototype is, as `(int, long)` and as a descriptor.
    prototypes: Vec<Option<[Range<usize>; 2]>>,
    parameters: String,
    descriptors: String,
}

impl<'a> Speller<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        let (types, prototypes, parameters, descriptors) = Default::default();
        Speller { file, types, prototypes, parameters, descriptors }
    }

    pub fn type_name(&mut self, index: u32) -> Result<&str> {
        Ok(&spelled(&mut self.types, self.file, index)?.1)
    }

    /// Adds the name of a member to `name`, as `size` or `put(int, long)`, and gives its descriptor.
    pub fn member(&mut self, member: &Member, name: &mut String) -> Result<&str> {
        let id = Id::read(self.file, member.kind(), member.id)?;
        name.push_str(&mutf8::borrowed(self.file.string(id.name)?));
        if member.kind() == Kind::Field {
            return Ok(&spelled(&mut self.types, self.file, id.signature)?.0);
        }
        let index = id.signature as usize;
        self.prototypes.resize(self.prototypes.len().max(index + 1), None);
        let [parameters, descriptor] = match self.prototypes[index].clone() {
            Some(known) => known,
            None => self.add_prototype(id.signature)?,
        };
        name.push_str(&self.parameters[parameters]);
        Ok(&self.descriptors[descriptor])
    }

    fn add_prototype(&mut self, index: u32) -> Result<[Range<usize>; 2]> {
        let Speller { file, types, prototypes, parameters, descriptors } = self;
        let (prototype, starts) = (file.prototype(index)?, (parameters.len(), descriptors.len()));
        parameters.push('(');
        descriptors.push('(');
        for (position, parameter) in prototype.parameters.iter().enumerate() {
            let (descriptor, name) = spelled(types, file, parameter)?;
            if position > 0 {
                parameters.push_str(", ");
            }
            parameters.push_str(name);
            descriptors.push_str(descriptor);
        }
        parameters.push(')');
        descriptors.push(')');
        descriptors.push_str(&spelled(types, file, prototype.result)?.0);
        let ranges = [starts.0..parameters.len(), starts.1..descriptors.len()];
        Ok(prototypes[index as usize].insert(ranges).clone())
    }
}

fn spelled<'t, 'a>(
    types: &'t mut Types<'a>,
    file: &File<'a>,
    index: u32,
) -> Result<&'t (Cow<'a, str>, String)> {
    file.expect_row(Kind::Type, index, file.span(Kind::Type).offset.into())?;
    types.resize(types.len().max(index as usize + 1), None);
    Ok(match &mut types[index as usize] {
        Some(known) => known,
        unknown => {
            let text = mutf8::borrowed(file.descriptor(index)?);
            let name = name_of(&text);
            unknown.insert((text, name))
        }
    })
}

/// Calls `each` with every class, its position, its name and the speller of its file.
pub fn each_class<'a>(
    container: &'a Container<'a>,
    classes: &[Class],
    mut each: impl FnMut(&Class, usize, &str, &mut Speller) -> Result<()>,
) -> Result<()> {
    let mut positions = 0..;
    for classes in classes.chunk_by(|a, b| a.file == b.file) {
        let file = &container.files[classes[0].file];
        let (mut speller, mut name) = (Speller::new(file), String::new());
        for (class, position) in classes.iter().zip(&mut positions) {
            speller.type_name(class.own_type)?.clone_into(&mut name);
            each(class, position, &name, &mut speller)?;
        }
    }
    Ok(())
}
