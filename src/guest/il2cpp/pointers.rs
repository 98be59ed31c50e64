//! The pointers to code that the tables of a binary hold.

use super::binary::Binary;
use super::metadata::{Column, Row, Table};
use super::program::Program;
use super::types::MethodSpec;

/// Why a table points at a function. A function with several purposes is named after the first in
/// this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Method,
    /// A generic instance.
    Instance,
    /// A stub that unboxes `this` and calls a method of a struct.
    Thunk,
    /// A stub through which reflection calls all methods of one signature.
    Invoker,
}

/// One pointer to a function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    /// The index of a Wasm function, or the address of a native one.
    pub function: u64,
    pub purpose: Purpose,
    /// The method definition that the code counts towards. An invoker has none.
    pub method: Option<u32>,
    /// The method spec of a generic instance, or of its thunk.
    pub spec: Option<u32>,
}

/// The method of a use, with its type arguments if it has any.
pub fn spec_of<'a>(program: &Program<'a>, one: &Use) -> Option<MethodSpec<'a>> {
    match one.spec {
        Some(spec) => program.method_spec(spec),
        None => program.metadata.row(Table::Methods, one.method?).map(MethodSpec::from),
    }
}

/// Collects every code pointer that is not null. The field `function` holds the raw pointer, which
/// is yet to be resolved.
pub fn pointers(program: &Program, binary: &Binary) -> Vec<Use> {
    let (memory, registrations) = (&binary.file.memory, &binary.registrations);
    let mut all = Vec::new();
    let mut add = |function, purpose, method: Option<Row>, spec| {
        if function != 0 {
            all.push(Use { function, purpose, method: method.map(|method| method.index), spec });
        }
    };
    for row in program.metadata.rows(Table::Images) {
        let methods = row.list(Table::Types).flat_map(|definition| definition.list(Table::Methods));
        let Some(module) = registrations.modules.get(row.index as usize) else {
            for method in methods {
                let index = method.index_in(Column::Pointer).unwrap_or(u32::MAX);
                add(
                    registrations.method_pointers.pointer(memory, index),
                    Purpose::Method,
                    Some(method),
                    None,
                );
            }
            continue;
        };
        // Tokens count from 1 within an image.
        let position = |token: u32| (token & 0xff_ffff).wrapping_sub(1);
        let mut by_token = vec![None; module.pointers.count as usize];
        for method in methods {
            let position = position(method.token());
            add(module.pointers.pointer(memory, position), Purpose::Method, Some(method), None);
            if let Some(slot) = by_token.get_mut(position as usize) {
                *slot = Some(method);
            }
        }
        for word in (0..u64::from(module.thunks.count)).map(|pair| pair * 2) {
            let token = memory.number(module.thunks.address, word);
            if let Some(&Some(method)) = by_token.get(position(token) as usize) {
                add(
                    memory.pointer(module.thunks.address, word + 1),
                    Purpose::Thunk,
                    Some(method),
                    None,
                );
            }
        }
    }
    for row in registrations.generic_methods(memory, program.metadata) {
        let Some(MethodSpec { method, .. }) = program.method_spec(row.spec) else { continue };
        add(
            registrations.generic_pointers.pointer(memory, row.pointer),
            Purpose::Instance,
            Some(method),
            Some(row.spec),
        );
        if let Some(thunk) = row.thunk {
            add(
                registrations.generic_thunks.pointer(memory, thunk),
                Purpose::Thunk,
                Some(method),
                Some(row.spec),
            );
        }
    }
    for index in 0..registrations.invokers.count {
        add(registrations.invokers.pointer(memory, index), Purpose::Invoker, None, None);
    }
    all
}
