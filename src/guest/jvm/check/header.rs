//! The version of a class, its flags and its supertypes (JVMS 4.1).

use super::context::{Context, require};
use super::flags::Flags;
use crate::jvm::class::{ACC_FINAL, ACC_INTERFACE, ACC_MODULE, indexes};
use crate::jvm::pool::Tag;
use crate::jvm::version::{JAVA_11, JAVA_12, JAVA_17, OLDEST, PREVIEW};
use crate::model::{Error, Result};
use std::collections::BTreeSet;

const OBJECT: Option<&[u8]> = Some(b"java/lang/Object");

pub fn version(cx: &mut Context) {
    let (major, minor) = (cx.class.major, cx.class.minor);
    if major < OLDEST.into() || major >= JAVA_12 && !matches!(minor, 0 | PREVIEW) {
        cx.model.problem(Error::at(4, format!("no Java has the version {major}.{minor}")));
    }
}

pub fn declaration(cx: &mut Context) -> Result<()> {
    if cx.is_module() {
        return module(cx);
    }
    let (class, offset) = (cx.class, cx.class.header_offset);
    Flags { bits: class.access, offset, major: class.major }.of_class()?;
    supertypes(cx).map_err(|error| error.within("the class and its supertypes"))?;
    let find = |name, since| {
        class.attributes.named(name, &class.pool).next().filter(|_| class.major >= since)
    };
    if let (Some(host), Some(_)) = (find(b"NestHost", JAVA_11), find(b"NestMembers", JAVA_11)) {
        return Err(host.error("a class cannot have both NestHost and NestMembers"));
    }
    match find(b"PermittedSubclasses", JAVA_17) {
        Some(list) if class.access & ACC_FINAL != 0 => {
            Err(list.error("a final class cannot have PermittedSubclasses"))
        }
        _ => Ok(()),
    }
}

fn supertypes(cx: &mut Context) -> Result<()> {
    let (class, offset) = (cx.class, cx.class.header_offset);
    cx.plain_class(class.this, offset + 2)?;
    let this = cx.class_identity(class.this);
    if class.pool.class(class.this) == OBJECT {
        let is_root = class.superclass == 0 && class.interfaces.is_empty();
        return require(is_root, offset + 4, "java.lang.Object cannot have supertypes");
    }
    require(class.superclass != 0, offset + 4, "only java.lang.Object has no superclass")?;
    cx.plain_class(class.superclass, offset + 4)?;
    require(cx.class_identity(class.superclass) != this, offset + 4, "it extends itself")?;
    require(
        class.access & ACC_INTERFACE == 0 || class.pool.class(class.superclass) == OBJECT,
        offset + 4,
        "the superclass of an interface must be java.lang.Object",
    )?;
    let mut seen = BTreeSet::new();
    for (index, offset) in indexes(class.interfaces).zip((class.interfaces.offset()..).step_by(2)) {
        cx.plain_class(index, offset)?;
        let interface = cx.class_identity(index);
        require(interface != this, offset, "it implements itself")?;
        let is_class =
            class.pool.class(index) == OBJECT || interface == cx.class_identity(class.superclass);
        require(!is_class, offset, "it implements a class that it also extends")?;
        if !seen.insert(interface) {
            let name = class.class_name(index);
            return Err(Error::at(offset, format!("it implements {name} twice")));
        }
    }
    Ok(())
}

/// A `module-info` is never loaded as a class. The module system reads it, and asks for this.
fn module(cx: &Context) -> Result<()> {
    let (class, offset) = (cx.class, cx.class.header_offset);
    require(class.access == ACC_MODULE, offset, "a module may have no other flags")?;
    class.pool.expect(class.this, &[Tag::Class], offset + 2)?;
    let has_name = class.pool.class(class.this) == Some(b"module-info");
    require(has_name, offset + 2, "the class of a module must be called module-info")?;
    let has_supertypes = class.superclass != 0 || !class.interfaces.is_empty();
    let is_bare = !has_supertypes && class.fields.is_empty() && class.methods.is_empty();
    require(is_bare, offset + 4, "a module may have no supertypes, fields or methods")?;
    let is_described = class.attributes.named(b"Module", &class.pool).next().is_some();
    require(is_described, offset, "a module must have a Module attribute")
}
