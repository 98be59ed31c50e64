//! The Emscripten signature of the C function that IL2CPP makes of a method, such as `viif`.
//!
//! The result comes first, then a letter for each argument: `v` void, `j` 64-bit integer, `f` float, `d` double,
//! and `i` all else.

use super::binary::Array;
use super::limits::MAX_DEPTH;
use super::metadata::{Field, Row, Table};
use super::modifiers::{STATIC, is_static};
use super::program::Program;
use super::types::{MethodSpec, Shape, Type, kind};

const OBJECT_HEADER: u32 = 8;

/// What the generic parameters stand for, in terms of the scope around.
struct Scope<'a> {
    type_arguments: Array,
    method_arguments: Array,
    outer: Option<&'a Scope<'a>>,
}

/// How a value travels.
#[derive(Clone, Copy)]
enum Passed {
    /// With its letter and its size.
    Scalar(char, u32),
    /// Through a pointer.
    Struct,
}

const WORD: Passed = Passed::Scalar('i', 4);

pub struct Signatures<'a> {
    program: &'a Program<'a>,
    /// For each type, its instance field if it has exactly one.
    sole_fields: Vec<Option<Row<'a>>>,
}

impl<'a> Signatures<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let sole_field = |definition: Row<'a>| {
            let shared =
                |field| program.type_of(field).flags.is_some_and(|flags| flags & STATIC != 0);
            let mut fields = definition.list(Table::Fields).filter(|&field| !shared(field));
            fields.next().filter(|_| fields.next().is_none())
        };
        Signatures {
            program,
            sole_fields: program.metadata.rows(Table::Types).map(sole_field).collect(),
        }
    }

    pub fn of(&self, spec: MethodSpec) -> String {
        let MethodSpec { method, type_arguments, method_arguments } = spec;
        let scope = Scope { type_arguments, method_arguments, outer: None };
        let passed =
            |row, is_result| self.passed(self.program.type_of(row), Some(&scope), is_result, 0);
        let mut signature = match passed(method, true) {
            Passed::Scalar(letter, _) => letter.to_string(),
            Passed::Struct => "vi".into(),
        };
        // In the first version, static methods too have a `this`.
        if !is_static(method) || self.program.metadata.version() < 24.1 {
            signature.push('i');
        }
        signature.extend(method.list(Table::Parameters).map(|parameter| {
            match passed(parameter, false) {
                Passed::Scalar(letter, _) => letter,
                Passed::Struct => 'i',
            }
        }));
        // The hidden `MethodInfo*`.
        signature + "i"
    }

    fn passed(&self, ty: Type, scope: Option<&Scope>, is_result: bool, depth: usize) -> Passed {
        let (definition, type_arguments) = match ty.shape {
            _ if ty.by_ref || depth > MAX_DEPTH => return WORD,
            Shape::Primitive(primitive) => return scalar(primitive.kind),
            Shape::Parameter(parameter) => {
                let Some(scope) = scope else { return WORD };
                let container = parameter.follow(Field::Owner, Table::GenericContainers);
                let of_method =
                    container.is_some_and(|container| container.get(Field::IsMethod) != 0);
                let arguments =
                    if of_method { scope.method_arguments } else { scope.type_arguments };
                let argument = self.program.argument(arguments, parameter.get(Field::Position));
                return self.passed(argument, scope.outer, is_result, depth + 1);
            }
            Shape::Definition(definition) if definition.is_struct() => {
                (definition, Array::default())
            }
            Shape::Instance(definition, arguments) if definition.is_struct() => {
                (definition, arguments)
            }
            _ => return WORD,
        };
        if let Some(underlying) = definition.underlying() {
            return self.passed(
                self.program.type_with_index(underlying),
                None,
                is_result,
                depth + 1,
            );
        }
        // A struct that is one field and nothing more is returned as that field.
        let Some(field) = self.sole_fields[definition.index as usize].filter(|_| is_result) else {
            return Passed::Struct;
        };
        let inside = Scope { type_arguments, method_arguments: Array::default(), outer: scope };
        match (
            self.passed(self.program.type_of(field), Some(&inside), true, depth + 1),
            self.program.sizes(definition),
        ) {
            (Passed::Scalar(_, size), Some(sizes)) if sizes.instance > OBJECT_HEADER + size => {
                Passed::Struct
            }
            (passed, _) => passed,
        }
    }
}

fn scalar(kind: u8) -> Passed {
    match kind {
        kind::VOID => Passed::Scalar('v', 0),
        kind::BOOL | kind::I8 | kind::U8 => Passed::Scalar('i', 1),
        kind::CHAR | kind::I16 | kind::U16 => Passed::Scalar('i', 2),
        kind::I64 | kind::U64 => Passed::Scalar('j', 8),
        kind::F32 => Passed::Scalar('f', 4),
        kind::F64 => Passed::Scalar('d', 8),
        _ => WORD,
    }
}
