//! A class in the neutral model.

use super::class::{ACC_INTERFACE, ACC_MODULE, Class};
use super::pool::Tag;
use super::tally::{Part, Tally};
use super::version::NEWEST;
use crate::format::Options;
use crate::java::mutf8;
use crate::java::owners::{Style, add_class};
use crate::model::{Model, Parent};

pub fn facts(class: &Class, tally: &Tally, options: &Options, model: &mut Model) {
    model.fact("classes", 1_u64);
    model.fact("fields", class.fields.len());
    model.fact("methods", class.methods.len());
    model.fact("instructions", tally.bytecode().count);
    model.fact("bytes", class.size());
    model.fact("unknown_attributes", tally.unknown_attributes);
    model.fact("newer_classes", u64::from(class.major > NEWEST));
    model.fact("java", class.java());
    // A JVM that is too old for a module, or for a class that is kept for a later release, skips it.
    let is_versioned = |path: &str| format!("/{path}").contains("/META-INF/versions/");
    if class.access & ACC_MODULE == 0 && !options.get("entry").is_some_and(is_versioned) {
        model.fact("highest_java", class.java());
    }
}

pub fn structure(class: &Class, tally: &Tally, model: &mut Model) {
    let add = |model: &mut Model, parent: Parent, name: &str, part: Part| {
        model.section(parent, name, part.bytes, part.count);
    };
    add(model, None, "header", Part::one(24));
    let pool =
        model.node(None, "section", "constant pool", 0, class.pool.constants().count() as u64);
    for &tag in Tag::ALL {
        let constants = class.pool.constants().filter(|constant| constant.tag == tag);
        add(model, pool, &format!("{tag:?}"), constants.map(|c| Part::one(c.size())).sum());
    }
    add(model, None, "interfaces", Part::each(class.interfaces.rest().len() / 2, 2));
    add(model, None, "fields", Part::each(class.fields.len(), 8));
    add(model, None, "methods", Part::each(class.methods.len(), 8));
    if tally.code_headers.count > 0 {
        let code = model.node(None, "section", "code", 0, tally.code_headers.count);
        add(model, code, "headers", tally.code_headers);
        add(model, code, "instructions", tally.bytecode());
        add(model, code, "exception tables", tally.handlers);
        let frames = tally.full_frames.bytes + tally.other_frames.bytes;
        let maps = tally.stack_map_headers;
        add(model, code, "stack maps", Part { bytes: maps.bytes + frames, ..maps });
    }
    if !tally.attributes.is_empty() {
        let parent = model.node(None, "section", "attributes", 0, tally.attributes.len() as u64);
        let mut attributes = tally.attributes.clone();
        attributes.sort_unstable();
        for same in attributes.chunk_by(|a, b| a.0 == b.0) {
            add(model, parent, &mutf8::text(same[0].0), same.iter().map(|a| Part::one(a.1)).sum());
        }
    }
}

pub fn owners(class: &Class, options: &Options, model: &mut Model) {
    let (owner, style) = (add_class(&class.class_name(class.this), model), Style::of(options));
    let pool: Part = class.pool.constants().map(|constant| Part::one(constant.size())).sum();
    model.section(owner, "(constant pool)", pool.bytes, pool.count);
    let header = 24 + class.interfaces.rest().len() as u64 + class.attributes.size();
    model.section(owner, "(header and attributes)", header, 1);
    for (kind, members) in [("field", &class.fields), ("method", &class.methods)] {
        for member in members {
            let name = style.member(class.member_name(member), || class.text(member.descriptor));
            model.node(owner, kind, name, member.size(), 1);
        }
    }
}

pub fn items(class: &Class, options: &Options, model: &mut Model) {
    let owner = class.class_name(class.this);
    if options.wants("class") {
        let item = model.item("class", &owner, Some(class.size()));
        item.with("java", class.java());
        if class.access & ACC_MODULE == 0 && class.superclass != 0 {
            item.with("extends", class.class_name(class.superclass));
        }
        if class.access & ACC_INTERFACE != 0 {
            item.with("interface", true);
        }
    }
    let members = [("field", &class.fields), ("method", &class.methods)];
    for (kind, members) in members.into_iter().filter(|(kind, _)| options.wants(kind)) {
        for member in members {
            let name = [&owner, ".", &class.member_name(member)].concat();
            model
                .item(kind, name, Some(member.size()))
                .with("descriptor", &*class.text(member.descriptor));
        }
    }
}
