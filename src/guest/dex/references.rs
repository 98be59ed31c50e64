//! What each class and member of a dex file refers to.

use super::class::{Class, Id as Row};
use super::container::{Container, File};
use super::kind::Kind;
use super::names::TypeList;
use super::visitor::{Visitor, uleb};
use super::{bytecode, item, value};
use crate::format::Options;
use crate::graph::{Id, Relation};
use crate::java::descriptor::classes_in_descriptor;
use crate::java::references::References;
use crate::model::{Error, Model, Result};
use crate::reader::Reader;

/// An annotation with this visibility stands for an attribute of a class file.
const SYSTEM: u8 = 2;
const SIGNATURE: &[u8] = b"Ldalvik/annotation/Signature;";

struct Finder<'f, 'a> {
    file: &'f File<'a>,
    found: &'f mut References,
    /// The symbol of each row, once it has one. A primitive type has none.
    types: Vec<Option<Option<Id>>>,
    fields: Vec<Option<Id>>,
    methods: Vec<Option<Id>>,
    user: Id,
    relation: Relation,
    /// The pieces of the generic signature that is being read.
    signature: Option<Vec<u8>>,
    depth: u32,
    /// Junk in the code of a method, after which its references are not known.
    junk: Option<Error>,
}

pub fn add(
    container: &Container,
    classes: &[&Class],
    options: &Options,
    model: &mut Model,
) -> Result<()> {
    let mut found = References::new(options);
    for classes in classes.chunk_by(|a, b| a.file == b.file) {
        let file = &container.files[classes[0].file];
        // No instruction can name a later row, and the count may be a lie.
        let rows = |kind| (file.count(kind) as usize).min(container.bytes.len() / 4);
        let mut finder = Finder {
            file,
            found: &mut found,
            types: vec![None; rows(Kind::Type)],
            fields: vec![None; rows(Kind::Field)],
            methods: vec![None; rows(Kind::Method)],
            user: 0,
            relation: Relation::Uses,
            signature: None,
            depth: 0,
            junk: None,
        };
        // The host tells members of one name apart by their order.
        for member in classes.iter().flat_map(|class| &class.members) {
            finder.member(member.kind(), member.id, member.offset)?;
        }
        classes.iter().try_for_each(|class| finder.class(class))?;
        finder.junk.into_iter().for_each(|error| model.problem(error));
    }
    model.graph = found.graph;
    Ok(())
}

impl Finder<'_, '_> {
    fn class(&mut self, class: &Class) -> Result<()> {
        let file = self.file;
        let own = self.type_symbol(class.own_type)?;
        let own = own.ok_or_else(|| Error::at(class.offset, "a class has the type of no class"))?;
        self.found.define_class(own, class.access);
        let mut supertypes = Vec::new();
        for index in class.superclass.into_iter().chain(TypeList::read(class.interfaces)?.iter()) {
            supertypes.extend(classes_in_descriptor(file.descriptor(index)?).next());
        }
        self.found.extend(own, &supertypes);
        for member in &class.members {
            let (kind, row) = (member.kind(), Row::read(file, member.kind(), member.id)?);
            self.member(kind, member.id, member.offset)?;
            let key = [file.string(row.name)?, &self.descriptor(kind, row)?];
            self.found.define_member(own, self.user, member.access, key);
            self.use_signature(kind, row, member.offset)?;
            if member.code != 0 {
                self.refer(Kind::Code, member.code, member.offset)?;
            }
        }
        for (kind, item) in
            [(Kind::Array, class.static_values), (Kind::Directory, class.annotations)]
        {
            self.user = own;
            item.map(|mut item| item::read(file, kind, &mut item, self)).transpose()?;
        }
        Ok(())
    }

    /// The class that a type is, or is an array of.
    fn type_symbol(&mut self, index: u32) -> Result<Option<Id>> {
        if let Some(&Some(known)) = self.types.get(index as usize) {
            return Ok(known);
        }
        let name = classes_in_descriptor(self.file.descriptor(index)?).next();
        Ok(*self.types[index as usize].insert(name.map(|name| self.found.class(name))))
    }

    /// The members of arrays have no symbol of their own, and count as the class of the elements.
    fn member_symbol(&mut self, kind: Kind, index: u32, row: Row) -> Result<Option<Id>> {
        let known = if kind == Kind::Field { &self.fields } else { &self.methods };
        if let Some(known) = known[index as usize] {
            return Ok(Some(known));
        }
        let Some(class) = self.type_symbol(row.class)? else { return Ok(None) };
        if self.file.descriptor(row.class)?.starts_with(b"[") {
            return Ok(Some(class));
        }
        let descriptor = self.descriptor(kind, row)?;
        let id = self.found.member(class, self.file.string(row.name)?, &descriptor);
        let known = if kind == Kind::Field { &mut self.fields } else { &mut self.methods };
        known[index as usize] = Some(id);
        Ok(Some(id))
    }

    fn descriptor(&self, kind: Kind, row: Row) -> Result<Vec<u8>> {
        if kind == Kind::Field {
            return Ok(self.file.descriptor(row.signature)?.into());
        }
        let (prototype, mut text) = (self.file.prototype(row.signature)?, b"(".to_vec());
        for parameter in prototype.parameters.iter() {
            text.extend(self.file.descriptor(parameter)?);
        }
        text.push(b')');
        text.extend(self.file.descriptor(prototype.result)?);
        Ok(text)
    }

    fn use_signature(&mut self, kind: Kind, row: Row, from: u64) -> Result<()> {
        let table = if kind == Kind::Field { Kind::Type } else { Kind::Prototype };
        self.refer(table, row.signature, from)
    }

    fn link(&mut self, to: Option<Id>) {
        to.inspect(|&to| self.found.graph.link(self.user, self.relation, to));
    }

    fn use_type(&mut self, index: u32) -> Result<()> {
        self.type_symbol(index).map(|to| self.link(to))
    }

    /// Only the values of a system annotation count, and its class needs none of them.
    fn annotation(&mut self, mut reader: Reader) -> Result<()> {
        if reader.u8()? != SYSTEM {
            return value::annotation(&mut reader, self, 0);
        }
        let is_signature = self.file.descriptor(uleb(&mut reader)?)? == SIGNATURE;
        (self.signature, self.relation) = (is_signature.then(Vec::new), Relation::Mentions);
        for _ in 0..uleb(&mut reader)? {
            let _name = uleb(&mut reader)?;
            value::value(&mut reader, self, 0)?;
        }
        self.signature.take().inspect(|it| self.found.mention_signature(self.user, it));
        self.relation = Relation::Uses;
        Ok(())
    }
}

impl Visitor for Finder<'_, '_> {
    fn refer(&mut self, kind: Kind, target: u32, from: u64) -> Result<()> {
        let file = self.file;
        let mut item = match kind {
            Kind::String => {
                let Some(signature) = &mut self.signature else { return Ok(()) };
                return file.string(target).map(|piece| signature.extend(piece));
            }
            Kind::DebugInfo => return Ok(()),
            _ => file.item(kind, target, from)?,
        };
        match kind {
            Kind::Type => self.use_type(target),
            Kind::Prototype => {
                let prototype = file.prototype(target)?;
                prototype
                    .parameters
                    .iter()
                    .chain([prototype.result])
                    .try_for_each(|it| self.use_type(it))
            }
            Kind::Field | Kind::Method => {
                let row = Row::read(file, kind, target)?;
                self.member_symbol(kind, target, row).map(|to| self.link(to))?;
                self.use_signature(kind, row, from)
            }
            Kind::Annotation => self.annotation(item),
            _ => {
                item::expect_depth(self.depth, from)?;
                self.depth += 1;
                let read = item::read(file, kind, &mut item, self);
                self.depth -= 1;
                read
            }
        }
    }

    fn member(&mut self, kind: Kind, index: u32, from: u64) -> Result<()> {
        self.file.expect_row(kind, index, from)?;
        let symbol = self.member_symbol(kind, index, Row::read(self.file, kind, index)?)?;
        self.user = symbol.unwrap_or(self.user);
        Ok(())
    }

    fn instructions(&mut self, instructions: Reader) -> Result<()> {
        if let Err(error) = bytecode::walk(instructions, self) {
            self.junk.get_or_insert(error.within("not all references are known"));
        }
        Ok(())
    }
}
