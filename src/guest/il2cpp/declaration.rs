//! What `disasm` prints: types as C# declares them, with the layout and the code of each member in comments.

use super::attribute::{Attribute, Attributes};
use super::binary::Code;
use super::code_map::{CodeMap, Function};
use super::constant::Defaults;
use super::metadata::{Column, MethodRef, Row, Table};
use super::modifiers::{self, LITERAL};
use super::pointers::{Purpose, spec_of};
use super::program::Program;
use crate::listing::{Selection, escape};
use std::borrow::Cow;
use std::collections::HashMap;

pub fn render(program: &Program, map: &CodeMap, selection: &Selection) -> String {
    let mut instances: HashMap<_, Vec<_>> = HashMap::new();
    for function in map.functions() {
        for one in function.distinct_uses().filter(|one| one.purpose == Purpose::Instance) {
            instances.entry(one.method).or_default().push((one, function));
        }
    }
    let [constants, arguments] = [Table::FieldDefaults, Table::ParameterDefaults]
        .map(|table| Defaults::new(program.metadata, table));
    let mut text = String::new();
    for image in program.metadata.rows(Table::Images) {
        let attributes = Attributes::new(program, image);
        let mut printer = Printer { program, attributes, text: &mut text };
        for definition in image.list(Table::Types) {
            let owner = program.full_name(definition);
            if !selection.has_type(owner) {
                continue;
            }
            let whole = !selection.names_methods();
            let wanted = |method: &Row| {
                whole
                    || selection.has_method(
                        owner,
                        &method.name(),
                        &program.parameter_types(*method),
                    )
            };
            let methods: Vec<Row> = definition.list(Table::Methods).filter(wanted).collect();
            if !whole && methods.is_empty() {
                continue;
            }
            printer.head(definition, image);
            if whole {
                printer.fields(definition, &constants);
                printer.properties_and_events(definition);
            }
            printer.gap();
            for method in methods {
                printer.method(method, map.of_method(method), &arguments);
                for (one, function) in instances.get(&Some(method.index)).into_iter().flatten() {
                    let name = spec_of(program, one)
                        .map(|spec| program.instance_name(spec))
                        .unwrap_or_default();
                    printer.line(
                        2,
                        &format!("// {}: {}", escape::name(&name), printer.place(function)),
                    );
                }
            }
            if whole {
                printer.vtable(definition);
            }
            printer.close();
        }
    }
    text.truncate(text.len().saturating_sub(1));
    text
}

struct Printer<'a> {
    program: &'a Program<'a>,
    attributes: Attributes<'a>,
    text: &'a mut String,
}

fn name(row: Row) -> String {
    escape::name(&row.name()).into_owned()
}

fn joined(parts: impl Iterator<Item = impl Into<Cow<'static, str>>>) -> String {
    parts.map(Into::into).collect::<Vec<_>>().join(", ")
}

/// Puts `list` between `before` and `after`, unless it is empty.
fn listed(before: &str, list: String, after: &str) -> String {
    if list.is_empty() { list } else { [before, &list, after].concat() }
}

fn bracketed(attribute: Attribute) -> String {
    let arguments = listed("(", attribute.arguments.join(", "), ")");
    format!("[{}{arguments}]", escape::name(&attribute.name))
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, line: &str) {
        self.text.extend([&"    ".repeat(depth), line, "\n"]);
    }

    /// Writes an empty line between two groups of members.
    fn gap(&mut self) {
        if !self.text.ends_with("{\n") && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn close(&mut self) {
        self.text.truncate(self.text.trim_end().len());
        self.text.push_str("\n}\n\n");
    }

    fn member(&mut self, depth: usize, row: Row, line: &str) {
        for attribute in self.attributes.of(row) {
            self.line(depth, &bracketed(attribute));
        }
        self.line(depth, line);
    }

    fn type_name(&self, index: u32) -> String {
        escape::name(&self.program.type_name(index)).into_owned()
    }

    fn type_of(&self, row: Row) -> String {
        self.type_name(row.get(Column::Type))
    }

    /// Returns the type parameters, as in `<T, U>`, and their `where` clauses.
    fn generics(&self, owner: Row) -> (String, String) {
        let clause = |parameter: Row| {
            let flags =
                modifiers::of_generic_parameter(parameter.get(Column::Flags)).map(String::from);
            let types =
                parameter.list(Table::Constraints).map(|constraint| self.type_of(constraint));
            listed(&format!(" where {} : ", name(parameter)), joined(types.chain(flags)), "")
        };
        let parameters = listed("<", joined(owner.generic_parameters().map(name)), ">");
        (parameters, owner.generic_parameters().map(clause).collect())
    }

    fn head(&mut self, definition: Row, image: Row) {
        self.line(0, &format!("// {}, token {:#010x}", name(image), definition.token()));
        if let Some(sizes) = self.program.sizes(definition) {
            let nonzero = |size| Some(size).filter(|&size| size > 0);
            let sizes = [
                ("instance", Some(sizes.instance)),
                ("native", sizes.native.and_then(nonzero)),
                ("static", nonzero(sizes.statics)),
                ("thread-static", nonzero(sizes.thread_statics)),
            ];
            let sizes =
                sizes.into_iter().filter_map(|(what, size)| Some(format!("{what} size {}", size?)));
            self.line(0, &format!("// {}", joined(sizes)));
        }
        let parent = definition
            .underlying()
            .or(definition.index_in(Column::Parent).filter(|_| !definition.is_struct()));
        let parent =
            parent.map(|parent| self.type_name(parent)).filter(|parent| parent != "object");
        let bases = joined(
            parent
                .into_iter()
                .chain(definition.list(Table::Interfaces).map(|row| self.type_of(row))),
        );
        let (parameters, clauses) = self.generics(definition);
        let own = escape::name(self.program.full_name(definition));
        let head = [
            &modifiers::of_type(definition),
            &*own,
            &parameters,
            &listed(" : ", bases, ""),
            &clauses,
        ];
        self.member(0, definition, &head.concat());
        self.line(0, "{");
    }

    fn fields(&mut self, definition: Row, constants: &Defaults) {
        let is_enum = definition.underlying().is_some();
        for (position, field) in definition.list(Table::Fields).enumerate() {
            let value = listed(" = ", constants.of(field, self.program).unwrap_or_default(), "");
            if is_enum {
                if !value.is_empty() {
                    self.member(1, field, &format!("{}{value},", name(field)));
                }
                continue;
            }
            let flags = self.program.type_of(field).flags.unwrap_or(0);
            let offset =
                self.program.field_offset(definition, position).filter(|_| flags & LITERAL == 0);
            let offset = offset.map(|offset| format!(" // offset {offset}")).unwrap_or_default();
            let (modifiers, ty) = (modifiers::of_field(flags), self.type_of(field));
            self.member(1, field, &format!("{modifiers}{ty} {}{value};{offset}", name(field)));
        }
    }

    fn properties_and_events(&mut self, definition: Row) {
        self.gap();
        for property in definition.list(Table::Properties) {
            let accessor =
                |field| definition.list(Table::Methods).nth(property.index_in(field)? as usize);
            let (getter, setter) = (accessor(Column::Getter), accessor(Column::Setter));
            let typed = getter.or_else(|| setter?.list(Table::Parameters).last());
            let ty = typed.map_or("?".into(), |row| self.type_of(row));
            let modifiers = modifiers::of_method(
                getter.or(setter).map_or(0, |method| method.get(Column::Flags) as u16),
            );
            let (get, set) = (getter.map_or("", |_| "get; "), setter.map_or("", |_| "set; "));
            self.member(
                1,
                property,
                &format!("{modifiers}{ty} {} {{ {get}{set}}}", name(property)),
            );
        }
        for event in definition.list(Table::Events) {
            self.member(1, event, &format!("event {} {};", self.type_of(event), name(event)));
        }
    }

    fn method(&mut self, method: Row, function: Option<Function>, defaults: &Defaults) {
        let parameter = |parameter: Row| {
            let attributes: String =
                self.attributes.of(parameter).into_iter().map(|one| bracketed(one) + " ").collect();
            let default =
                listed(" = ", defaults.of(parameter, self.program).unwrap_or_default(), "");
            format!("{attributes}{} {}{default}", self.type_of(parameter), name(parameter))
        };
        let parameters = joined(method.list(Table::Parameters).map(parameter));
        let (generics, clauses) = self.generics(method);
        let slot = method.index_in(Column::Slot).map(|slot| format!("slot {slot}"));
        let notes =
            listed(" // ", joined(slot.into_iter().chain(function.map(|f| self.place(&f)))), "");
        let (modifiers, result) =
            (modifiers::of_method(method.get(Column::Flags) as u16), self.type_of(method));
        let line = format!(
            "{modifiers}{result} {}{generics}({parameters}){clauses};{notes}",
            name(method)
        );
        self.member(1, method, &line);
    }

    fn place(&self, function: &Function) -> String {
        let Function { id, bytes, methods, .. } = function;
        let shared =
            if *methods > 1 { format!(", shared by {methods} methods") } else { String::new() };
        match self.program.binary.as_ref().map(|binary| &binary.code) {
            Some(Code::Wasm(_)) => format!("function {id}, {bytes} bytes{shared}"),
            _ => format!("address {id:#x}, about {bytes} bytes{shared}"),
        }
    }

    fn vtable(&mut self, definition: Row) {
        let program = self.program;
        self.gap();
        for (slot, row) in definition.list(Table::VtableSlots).enumerate() {
            let target = match program.metadata.method_ref(row.get(Column::Target)) {
                Some(MethodRef::Definition(index)) => program
                    .metadata
                    .row(Table::Methods, index)
                    .map_or("?".into(), |method| program.method_name(method)),
                Some(MethodRef::Instance(index)) => program.method_spec(index).map_or_else(
                    || format!("instance#{index}"),
                    |spec| program.instance_name(spec),
                ),
                None => "(abstract)".into(),
            };
            self.line(1, &format!("// vtable {slot}: {}", escape::name(&target)));
        }
        for row in definition.list(Table::InterfaceOffsets) {
            self.line(
                1,
                &format!("// {} starts at slot {}", self.type_of(row), row.get(Column::Slot)),
            );
        }
    }
}
