//! The format checks that a JVM applies before it verifies a class (JVMS 4.8).

use super::attribute::{Attributes, Place};
use super::class::{ACC_ABSTRACT, ACC_NATIVE, Class, Member, NEWEST_MAJOR, POOL_OFFSET};
use super::code::Code;
use super::layout::{self, ANNOTATION, Field};
use super::pool::{Constant, METHODS, Pool, Tag};
use super::stack::Descriptors;
use super::{check_code, names};
use crate::model::{Error, Model, Result};
use crate::reader::Reader;

/// Annotations nest, and so do the calls that read them.
const MAX_NESTING: u32 = 200;

pub fn class(class: &Class, model: &mut Model) {
    if class.major > NEWEST_MAJOR {
        let message =
            format!("Java {} is newer than this reader, which knows Java 25", class.java());
        model.problem(Error::at(6, message).warning());
    }
    let mut report = |result: Result<()>| result.unwrap_or_else(|error| model.problem(error));
    let (bootstraps, descriptors) = (class.bootstrap_methods().len(), Descriptors::of(&class.pool));
    let mut offset = POOL_OFFSET;
    for entry in class.pool.constants() {
        report(
            constant(&class.pool, entry, offset, bootstraps)
                .map_err(|e| e.within("the constant pool")),
        );
        offset += entry.size();
    }
    report(header(class).map_err(|e| e.within("the class and its supertypes")));
    for (members, place) in [(&class.fields, Place::Field), (&class.methods, Place::Method)] {
        for entry in members {
            report(
                member(class, entry, place, &descriptors)
                    .map_err(|e| e.within(class.member_name(entry))),
            );
        }
    }
    report(attributes(&class.pool, class.attributes, Place::Class));
}

fn constant(pool: &Pool, constant: &Constant, offset: u64, bootstraps: usize) -> Result<()> {
    let body = &mut Reader::new(constant.body, offset + 1);
    match constant.tag {
        Tag::Utf8 => match constant.body.iter().position(|byte| matches!(byte, 0 | 0xf0..)) {
            Some(at) => Err(Error::at(offset + 3 + at as u64, "a string is not modified UTF-8")),
            None => Ok(()),
        },
        Tag::Integer | Tag::Float | Tag::Long | Tag::Double => Ok(()),
        Tag::Class | Tag::String | Tag::MethodType | Tag::Module | Tag::Package => {
            pool.reference(body, &[Tag::Utf8])
        }
        Tag::Fieldref | Tag::Methodref | Tag::InterfaceMethodref => {
            pool.reference(body, &[Tag::Class])?;
            pool.reference(body, &[Tag::NameAndType])
        }
        Tag::NameAndType => (0..2).try_for_each(|_| pool.reference(body, &[Tag::Utf8])),
        Tag::MethodHandle => match body.u8()? {
            1..=4 => pool.reference(body, &[Tag::Fieldref]),
            5..=9 => pool.reference(body, METHODS),
            kind => Err(Error::at(offset + 1, format!("unknown kind of method handle {kind}"))),
        },
        Tag::Dynamic | Tag::InvokeDynamic => {
            let bootstrap = body.u16_be()?;
            if usize::from(bootstrap) >= bootstraps {
                return Err(Error::at(
                    offset + 1,
                    format!("there is no bootstrap method {bootstrap}"),
                ));
            }
            pool.reference(body, &[Tag::NameAndType])
        }
    }
}

fn header(class: &Class) -> Result<()> {
    class.pool.expect(class.this, &[Tag::Class], class.header_offset + 2)?;
    if class.superclass != 0 {
        class.pool.expect(class.superclass, &[Tag::Class], class.header_offset + 4)?;
    }
    let mut interfaces = class.interfaces;
    while !interfaces.is_empty() {
        class.pool.reference(&mut interfaces, &[Tag::Class])?;
    }
    Ok(())
}

fn member(class: &Class, member: &Member, place: Place, descriptors: &Descriptors) -> Result<()> {
    let pool = &class.pool;
    pool.expect(member.name, &[Tag::Utf8], member.offset + 2)?;
    pool.expect(member.descriptor, &[Tag::Utf8], member.offset + 4)?;
    let descriptor = class.text(member.descriptor);
    let well_formed = match place {
        Place::Method => names::method_type(&descriptor).is_some(),
        _ => names::field_type(&descriptor).is_some(),
    };
    if !well_formed {
        return Err(Error::at(member.offset + 4, format!("`{descriptor}` is not a descriptor")));
    }
    if place == Place::Method {
        let found = member.attributes.named(b"Code", pool).count();
        let expected = usize::from(member.access & (ACC_ABSTRACT | ACC_NATIVE) == 0);
        if found != expected {
            let message =
                format!("it has {found} Code attributes, and its flags call for {expected}");
            return Err(Error::at(member.offset, message));
        }
        for body in member.attributes.named(b"Code", pool) {
            let code = Code::read(body)?;
            check_code::code(pool, descriptors, &code)?;
            attributes(pool, code.attributes, Place::Code)?;
        }
    }
    attributes(pool, member.attributes, place)
}

fn attributes<'a>(pool: &Pool<'a>, list: Attributes<'a>, place: Place) -> Result<()> {
    for attribute in list.iter(pool) {
        let mut attribute = attribute?;
        if let Some(layout) = layout::of(attribute.name, place) {
            let read = fields(pool, layout, &mut attribute.body, 0)
                .and_then(|()| attribute.body.finish("its content"));
            read.map_err(|error| error.within(names::text(attribute.name)))?;
        }
    }
    Ok(())
}

fn fields<'a>(pool: &Pool<'a>, layout: &[Field], body: &mut Reader<'a>, depth: u32) -> Result<()> {
    if depth > MAX_NESTING {
        return Err(body.error("annotations nest too deeply"));
    }
    for field in layout {
        match field {
            Field::Bytes(length) => body.skip(*length)?,
            Field::OptionalRef(_) if body.rest().starts_with(&[0, 0]) => body.skip(2)?,
            Field::Ref(tags) | Field::OptionalRef(tags) => pool.reference(body, tags)?,
            Field::List(item) => {
                (0..body.u16_be()?).try_for_each(|_| fields(pool, item, body, depth + 1))?
            }
            Field::ShortList(item) => {
                (0..body.u8()?).try_for_each(|_| fields(pool, item, body, depth + 1))?
            }
            Field::ElementValue => fields(pool, element_value(body)?, body, depth + 1)?,
            Field::Target => fields(pool, target(body)?, body, depth + 1)?,
            Field::Attributes => attributes(pool, Attributes::read(body)?, Place::RecordComponent)?,
            Field::Opaque => body.skip(body.rest().len())?,
        }
    }
    Ok(())
}

/// Reads the tag of an `element_value`, and gives the layout of the rest.
fn element_value(body: &mut Reader) -> Result<&'static [Field]> {
    let start = *body;
    Ok(match body.u8()? {
        b'B' | b'C' | b'I' | b'S' | b'Z' => &[Field::Ref(&[Tag::Integer])],
        b'D' => &[Field::Ref(&[Tag::Double])],
        b'F' => &[Field::Ref(&[Tag::Float])],
        b'J' => &[Field::Ref(&[Tag::Long])],
        b's' | b'c' => &[Field::Ref(&[Tag::Utf8])],
        b'e' => &[Field::Ref(&[Tag::Utf8]), Field::Ref(&[Tag::Utf8])],
        b'@' => ANNOTATION,
        b'[' => &[Field::List(&[Field::ElementValue])],
        tag => return Err(start.error(format!("unknown kind of annotation value {tag}"))),
    })
}

/// Reads a `target_type`, and gives the layout of its `target_info`.
fn target(body: &mut Reader) -> Result<&'static [Field]> {
    let start = *body;
    Ok(match body.u8()? {
        0x13..=0x15 => &[],
        0x00 | 0x01 | 0x16 => &[Field::Bytes(1)],
        0x10..=0x12 | 0x17 | 0x42..=0x46 => &[Field::Bytes(2)],
        0x47..=0x4b => &[Field::Bytes(3)],
        0x40 | 0x41 => &[Field::List(&[Field::Bytes(6)])],
        kind => return Err(start.error(format!("unknown target of a type annotation {kind}"))),
    })
}
