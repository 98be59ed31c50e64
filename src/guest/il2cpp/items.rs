//! What `list` shows, and the names that `inject --names-from` writes.

use super::attribute::Attributes;
use super::binary::Code;
use super::code_map::{CodeMap, Function};
use super::constant::Defaults;
use super::metadata::{Column, Row, Table};
use super::modifiers::{self, LITERAL};
use super::pointers::{Purpose, Use, spec_of};
use super::program::Program;
use crate::format::Options;
use crate::model::{Items, Model, Value};

pub fn all(program: &Program, map: &CodeMap, options: &Options, model: &mut Model) {
    let defaults = Defaults::new(program.metadata, Table::FieldDefaults);
    for image in program.metadata.rows(Table::Images) {
        let mut lister = Lister {
            program,
            map,
            options,
            defaults: &defaults,
            attributes: Attributes::new(program, image),
            model,
        };
        if options.wants("image") {
            lister.image(image);
        }
        image.list(Table::Types).for_each(|definition| lister.definition(definition, image));
    }
    for function in map.functions() {
        for one in function.distinct_uses() {
            let kind = match one.purpose {
                Purpose::Instance if options.wants("instance") => "instance",
                Purpose::Thunk if options.wants("thunk") => "thunk",
                _ => continue,
            };
            let item = model.item(kind, name(program, one), None);
            locate(program, &function, item);
        }
    }
    for literal in program.metadata.literals().filter(|_| options.wants("literal")) {
        let bytes = literal.list(Table::LiteralBytes).bytes().rest();
        model.item("literal", String::from_utf8_lossy(bytes), Some(bytes.len() as u64));
    }
}

/// Adds one item for each function that holds the code of a method.
pub fn function_names(program: &Program, map: &CodeMap, model: &mut Model) {
    for function in map.functions().filter(|function| function.methods > 0) {
        locate(program, &function, model.item("method", function_name(program, &function), None));
    }
}

/// Names a function after its first method. If other methods share the function, the name says how
/// many.
pub fn function_name(program: &Program, function: &Function) -> String {
    let mut name = name(program, &function.uses[0]);
    if function.uses[0].purpose == Purpose::Thunk {
        name += " (thunk)";
    }
    if function.methods > 1 {
        name += &format!(" (or {} more)", function.methods - 1);
    }
    name
}

fn name(program: &Program, one: &Use) -> String {
    spec_of(program, one).map(|spec| program.instance_name(spec)).unwrap_or_default()
}

fn locate(program: &Program, function: &Function, item: &mut Items) {
    let is_wasm =
        program.binary.as_ref().is_some_and(|binary| matches!(binary.code, Code::Wasm(_)));
    item.set_bytes(function.bytes);
    item.with(if is_wasm { "function" } else { "address" }, Value::Number(function.id as i64));
    if function.methods > 1 {
        item.with("shared_by", function.methods);
    }
}

struct Lister<'a> {
    program: &'a Program<'a>,
    map: &'a CodeMap,
    options: &'a Options,
    defaults: &'a Defaults<'a>,
    attributes: Attributes<'a>,
    model: &'a mut Model,
}

impl Lister<'_> {
    fn image(&mut self, image: Row) {
        let types = image.list(Table::Types);
        let methods: usize =
            types.clone().map(|definition| definition.list(Table::Methods).len()).sum();
        let item = self.model.item("image", image.name(), None);
        item.with("types", types.len()).with("methods", methods);
        if let Some(assembly) = image.follow(Column::Target, Table::Assemblies) {
            let version = [Column::Major, Column::Minor, Column::Build, Column::Revision];
            item.with("assembly", &*assembly.name());
            item.with("version", version.map(|part| assembly.get(part).to_string()).join("."));
            let references = assembly
                .list(Table::References)
                .filter_map(|row| row.follow(Column::Target, Table::Assemblies));
            labels(item, "references", references.map(|reference| reference.name().into_owned()));
            labels(
                item,
                "attributes",
                self.attributes.of(assembly).into_iter().map(|attribute| attribute.name),
            );
        }
    }

    fn add(&mut self, kind: &'static str, name: String, row: Row) -> &mut Items {
        let item = self.model.item(kind, name, None);
        item.with("token", format!("{:#010x}", row.token()));
        labels(
            item,
            "attributes",
            self.attributes.of(row).into_iter().map(|attribute| attribute.name),
        );
        item
    }

    fn own_item(&mut self, definition: Row, image: Row) {
        let program = self.program;
        let item = self.add("type", program.full_name(definition).into(), definition);
        item.with("image", &*image.name()).with("form", modifiers::form(definition));
        if let Some(parent) =
            definition.index_in(Column::Parent).filter(|_| !definition.is_struct())
        {
            item.with("extends", program.type_name(parent));
        }
        labels(
            item,
            "implements",
            definition.list(Table::Interfaces).map(|row| program.type_name(row.get(Column::Type))),
        );
        if let Some(sizes) = program.sizes(definition) {
            item.with("instance_size", Value::Number(sizes.instance.into()));
        }
    }

    fn definition(&mut self, definition: Row, image: Row) {
        let Lister { program, map, options, defaults, .. } = *self;
        let owner = program.full_name(definition);
        let member = |row: Row| [owner, ".", &row.name()].concat();
        let wanted = |kind, table| {
            let is_wanted = options.wants(kind);
            definition.list(table).take_while(move |_| is_wanted)
        };
        let typed = program.binary.is_some();

        if options.wants("type") {
            self.own_item(definition, image);
        }
        for (position, field) in wanted("field", Table::Fields).enumerate() {
            let item = self.add("field", member(field), field);
            if let Some(flags) = program.type_of(field).flags {
                item.with("type", program.type_name(field.get(Column::Type)));
                if let Some(offset) =
                    program.field_offset(definition, position).filter(|_| flags & LITERAL == 0)
                {
                    item.with("offset", Value::Number(offset.into()));
                }
            }
            if let Some(value) = defaults.of(field, program) {
                item.with("value", value);
            }
        }
        for (kind, table) in [("property", Table::Properties), ("event", Table::Events)] {
            for row in wanted(kind, table) {
                self.add(kind, member(row), row);
            }
        }
        for method in wanted("method", Table::Methods) {
            let item = self.add("method", member(method), method);
            if typed {
                let result = program.type_name(method.get(Column::Type));
                item.with("signature", [&program.parameter_types(method), ": ", &result].concat());
            }
            if let Some(function) = map.of_method(method) {
                locate(program, &function, item);
            }
        }
    }
}

fn labels(item: &mut Items, key: &'static str, labels: impl Iterator<Item = String>) {
    let labels: Vec<_> = labels.collect();
    if !labels.is_empty() {
        item.with(key, labels.join(", "));
    }
}
