//! What a class and each of its members refer to.

use super::attribute::{Attribute, Attributes, Holder};
use super::class::{Class, indexes};
use super::code::Code;
use super::layout::{self, Element, MAX_NESTING, element_value, target};
use super::pool::Tag;
use crate::format::Options;
use crate::graph::{Id, Relation};
use crate::java::mutf8;
use crate::java::references::References;
use crate::model::{Error, Model, Result};
use crate::reader::Reader;

struct Finder<'c, 'a> {
    class: &'c Class<'a>,
    found: References,
    bootstraps: Vec<(u16, Reader<'a>)>,
    /// For each constant, the symbol that it names, and the last user that has followed it.
    constants: Vec<(Option<Id>, Option<Id>)>,
    /// The constants that the user has yet to follow. They may lead round in a circle.
    pending: Vec<u16>,
    user: Id,
}

pub fn add(class: &Class, options: &Options, model: &mut Model) -> Result<()> {
    let (pool, at) = (&class.pool, class.header_offset);
    let name = |index| pool.class(index).ok_or_else(|| Error::at(at, "a class has no name"));
    let mut found = References::new(options);
    let own = found.class(name(class.this)?);
    found.define_class(own, class.access.into());
    let supertypes = [class.superclass].into_iter().chain(indexes(class.interfaces));
    found.extend(
        own,
        &supertypes.filter(|&index| index != 0).map(name).collect::<Result<Vec<_>>>()?,
    );
    let (bootstraps, constants) =
        (class.bootstrap_methods(), vec![(None, None); pool.slots().len()]);
    let mut finder = Finder { class, found, bootstraps, constants, pending: Vec::new(), user: own };
    finder.attributes(class.attributes, Holder::Class, model)?;
    for (members, holder) in [(&class.fields, Holder::Field), (&class.methods, Holder::Method)] {
        for member in members {
            let [name, descriptor] =
                [member.name, member.descriptor].map(|index| finder.text(index, member.offset));
            let (name, descriptor) = (name?, descriptor?);
            finder.user = finder.found.member(own, name, descriptor);
            finder.found.define_member(own, finder.user, member.access.into(), [name, descriptor]);
            finder.found.use_descriptor(finder.user, Relation::Uses, descriptor);
            let read = finder.attributes(member.attributes, holder, model);
            read.map_err(|error| error.within(class.member_name(member)))?;
        }
    }
    // These are its nested classes, and those whose constants the compiler has copied.
    let Finder { mut found, .. } = finder;
    for name in (0..pool.slots().len()).filter_map(|index| pool.class(index as u16)) {
        if let Some(other) = Some(name).filter(|it| !it.starts_with(b"[")).map(|it| found.class(it))
            && !found.graph.is_used(other)
        {
            found.graph.link(own, Relation::Mentions, other);
        }
    }
    model.graph = found.graph;
    Ok(())
}

impl<'a> Finder<'_, 'a> {
    fn text(&self, index: u16, at: u64) -> Result<&'a [u8]> {
        let missing = || Error::at(at, format!("constant #{index} is not a Utf8"));
        self.class.pool.utf8(index).ok_or_else(missing)
    }

    fn attributes(
        &mut self,
        list: Attributes<'a>,
        holder: Holder,
        model: &mut Model,
    ) -> Result<()> {
        for attribute in list.iter(&self.class.pool) {
            let Attribute { name, mut body } = attribute?;
            let Some(layout) = layout::of(name, holder) else { continue };
            let read = match name {
                b"Code" => {
                    self.code(&Code::read(body)?, model)?;
                    continue;
                }
                b"Signature" => self.signature(body),
                b"Module" | b"ModuleMainClass" => self.module(name, body),
                b"Exceptions" | b"AnnotationDefault" => self.elements(layout, &mut body, 0),
                _ if name.ends_with(b"Annotations") => self.elements(layout, &mut body, 0),
                _ => continue,
            };
            // A JVM loads a class with a malformed annotation, so the rest is still read.
            read.unwrap_or_else(|error| model.problem(error.within(mutf8::text(name))));
        }
        Ok(())
    }

    fn signature(&mut self, mut body: Reader) -> Result<()> {
        let signature = self.text(body.u16_be()?, body.offset() - 2)?;
        self.found.mention_signature(self.user, signature);
        Ok(())
    }

    /// The classes that a module starts with or provides are entry points.
    fn module(&mut self, attribute: &[u8], mut body: Reader) -> Result<()> {
        if attribute == b"ModuleMainClass" {
            self.found.enter_main(&self.class.class_name(body.u16_be()?), "main class of a module");
            return Ok(());
        }
        let Some([before @ .., _provides]) = layout::of(attribute, Holder::Class) else {
            return Ok(());
        };
        self.elements(before, &mut body, 0)?;
        for _ in 0..body.u16_be()? {
            self.constant(body.u16_be()?, body.offset() - 2)?;
            for _ in 0..body.u16_be()? {
                self.found.enter_instance(&self.class.class_name(body.u16_be()?), "service", false);
            }
        }
        Ok(())
    }

    /// Follows the classes and the descriptors in an attribute.
    fn elements(&mut self, layout: &[Element], body: &mut Reader, depth: u32) -> Result<()> {
        if depth > MAX_NESTING {
            return Err(body.error("annotations nest too deeply"));
        }
        for element in layout {
            let at = body.offset();
            match element {
                Element::Bytes(length) => body.skip(*length)?,
                Element::Ref([Tag::Class]) => self.constant(body.u16_be()?, at)?,
                Element::Type => {
                    let descriptor = self.text(body.u16_be()?, at)?;
                    self.found.use_descriptor(self.user, Relation::Uses, descriptor);
                }
                Element::List(item) => {
                    (0..body.u16_be()?).try_for_each(|_| self.elements(item, body, depth + 1))?
                }
                Element::ShortList(item) => {
                    (0..body.u8()?).try_for_each(|_| self.elements(item, body, depth + 1))?
                }
                Element::AnnotationValue => self.elements(element_value(body)?, body, depth + 1)?,
                Element::Target => self.elements(target(body)?, body, depth + 1)?,
                _ => body.skip(2)?,
            }
        }
        Ok(())
    }

    fn code(&mut self, code: &Code<'a>, model: &mut Model) -> Result<()> {
        let mut followed = Ok(());
        code.walk(|instruction| {
            if let Some(index) = instruction.constant().filter(|_| followed.is_ok()) {
                followed = self.constant(index, code.offset_of(&instruction));
            }
        })?;
        followed?;
        for handler in code.exception_table().filter(|handler| handler.class != 0) {
            self.constant(handler.class, handler.offset)?;
        }
        self.attributes(code.attributes, Holder::Code, model)
    }

    /// Follows a constant that is named at `at`, and all those that it leads to.
    fn constant(&mut self, index: u16, at: u64) -> Result<()> {
        self.pending.push(index);
        while let Some(index) = self.pending.pop() {
            let damaged = || Error::at(at, format!("constant #{index} is missing or malformed"));
            self.follow(index).ok_or_else(damaged)?;
        }
        Ok(())
    }

    fn follow(&mut self, index: u16) -> Option<()> {
        let (pool, user) = (&self.class.pool, self.user);
        let constant = pool.get(index)?;
        let (symbol, last_user) = &mut self.constants[usize::from(index)];
        if last_user.replace(user) == Some(user) {
            return Some(());
        }
        let pair = || pool.name_and_type(index).and_then(|(a, b)| pool.utf8(a).zip(pool.utf8(b)));
        let descriptor = match constant.tag {
            Tag::Class => match pool.class(index)? {
                array @ [b'[', ..] => array,
                name => {
                    symbol.get_or_insert_with(|| self.found.class(name));
                    &[]
                }
            },
            Tag::Fieldref | Tag::Methodref | Tag::InterfaceMethodref => {
                let ((name, descriptor), owner) = (pair()?, pool.class(constant.index(0))?);
                if owner.starts_with(b"[") {
                    self.pending.push(constant.index(0));
                } else if symbol.is_none() {
                    let owner = self.found.class(owner);
                    *symbol = Some(self.found.member(owner, name, descriptor));
                }
                descriptor
            }
            Tag::MethodHandle => {
                self.pending.push(constant.index(1));
                &[]
            }
            Tag::MethodType => pool.utf8(constant.index(0))?,
            Tag::Dynamic | Tag::InvokeDynamic => {
                let &(handle, arguments) = self.bootstraps.get(usize::from(constant.index(0)))?;
                self.pending.extend(indexes(arguments).chain([handle]));
                pair()?.1
            }
            _ => &[],
        };
        symbol.inspect(|&to| self.found.graph.link(user, Relation::Uses, to));
        self.found.use_descriptor(user, Relation::Uses, descriptor);
        Some(())
    }
}
