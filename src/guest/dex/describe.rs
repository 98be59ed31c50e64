//! The facts and the items of a dex file, with the names and the kinds that class files have.

use super::class::{ACC_INTERFACE, Class, Member};
use super::code::LENGTH_OFFSET;
use super::container::Container;
use super::kind::Kind;
use super::marker::Marker;
use super::names::each_class;
use super::owners::Sizes;
use crate::format::Options;
use crate::model::{Model, Result};

pub fn facts(container: &Container, classes: &[Class], marker: Option<&Marker>, model: &mut Model) {
    let members =
        |test: fn(&&Member) -> bool| classes.iter().flat_map(|c| &c.members).filter(test).count();
    let rows = |kind| container.files.iter().map(|file| u64::from(file.count(kind))).sum::<u64>();
    model.fact("files", container.files.len());
    model.fact("classes", classes.len());
    model.fact("fields", members(|member| member.kind() == Kind::Field));
    model.fact("methods", members(|member| member.kind() == Kind::Method));
    model.fact("methods_with_code", members(|member| member.code != 0));
    model.fact("method_references", rows(Kind::Method));
    model.fact("field_references", rows(Kind::Field));
    model.fact("bytes", container.bytes.len());
    for key in ["version", "highest_version"] {
        model.fact(key, format!("{:03}", container.files[0].header.version));
    }
    if let Some(id) = marker.and_then(|marker| marker.map_id.as_deref()) {
        model.fact("map_id", id);
    }
}

/// Each class is followed by its members.
pub fn items(
    container: &Container,
    classes: &[Class],
    sizes: &Sizes,
    options: &Options,
    model: &mut Model,
) -> Result<()> {
    let [wants_fields, wants_methods] = ["field", "method"].map(|kind| options.wants(kind));
    let is_wanted =
        |member: &Member| if member.kind() == Kind::Field { wants_fields } else { wants_methods };
    let mut name = String::new();
    each_class(container, classes, |class, position, owner, speller| {
        let (own, members) = sizes.of_class(position);
        if options.wants("class") {
            let item = model.item("class", owner, Some(own + members.clone().sum::<u64>()));
            if let Some(superclass) = class.superclass {
                item.with("extends", speller.type_name(superclass)?);
            }
            if class.access & ACC_INTERFACE != 0 {
                item.with("interface", true);
            }
        }
        name.clear();
        name.extend([owner, "."]);
        let members = class.members.iter().zip(members);
        for (member, bytes) in members.filter(|(member, _)| is_wanted(member)) {
            name.truncate(owner.len() + 1);
            let descriptor = speller.member(member, &mut name)?;
            let item = model.item(member.word(), &name, Some(bytes));
            item.with("descriptor", descriptor);
            if member.code != 0 {
                let mut code = container.files[class.file].at(member.code, member.offset)?;
                code.skip(LENGTH_OFFSET)?;
                item.with("bytecode", 2 * u64::from(code.u32()?));
            }
        }
        Ok(())
    })
}
