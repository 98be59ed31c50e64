//! Which function holds the code of each method.

use super::binary::{Binary, Code};
use super::metadata::{Field, Row, Table};
use super::program::Program;
use super::slots;
use super::types::MethodSpec;

/// Why a table points at a function. Of several, the first kind names it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Method,
    /// A generic instance.
    Instance,
    /// It unboxes `this` for a method of a struct.
    Thunk,
    /// Reflection calls the methods of one signature through it.
    Invoker,
}

/// One pointer to a function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    /// The index of a Wasm function, or the address of a native one.
    pub function: u64,
    pub role: Role,
    /// The definition that it counts towards. An invoker has none.
    pub method: Option<u32>,
    /// For a generic instance and its thunk.
    pub spec: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    /// The index or the address.
    pub id: u64,
    pub bytes: u64,
    /// At least one, by role. The optimiser merges equal functions, so there may be thousands.
    pub uses: &'a [Use],
    /// How many method definitions they are for.
    pub methods: usize,
}

impl<'a> Function<'a> {
    /// One use for each method and role. All instances of a method for classes have the same function.
    pub fn distinct_uses(self) -> impl Iterator<Item = &'a Use> {
        self.uses.chunk_by(|a, b| (a.role, a.method) == (b.role, b.method)).map(|same| &same[0])
    }
}

#[derive(Default)]
pub struct CodeMap {
    /// In order.
    uses: Vec<Use>,
    /// For each function, the end of its uses, its bytes, and the number of its methods.
    functions: Vec<(usize, u64, usize)>,
    /// The position in `functions` of each method's own code.
    of_method: Vec<Option<u32>>,
    /// The pointers that lead nowhere.
    pub unmapped: Vec<Use>,
}

impl CodeMap {
    pub fn new(program: &Program) -> Self {
        let Some(binary) = &program.binary else { return CodeMap::default() };
        let (mut uses, mut unmapped) = (Vec::new(), Vec::new());
        let pointers = pointers(program, binary);
        for (&pointer, function) in
            pointers.iter().zip(resolve(program, &binary.file.code, &pointers))
        {
            match function {
                Some(function) => uses.push(Use { function, ..pointer }),
                None => unmapped.push(pointer),
            }
        }
        uses.sort_unstable();
        uses.dedup();

        let mut of_method = vec![None; program.metadata.count(Table::Methods) as usize];
        let (mut functions, mut end, mut methods) = (Vec::new(), 0, Vec::new());
        for group in uses.chunk_by(|a, b| a.function == b.function) {
            end += group.len();
            for method in
                group.iter().filter(|one| one.role == Role::Method).filter_map(|one| one.method)
            {
                of_method[method as usize] = Some(functions.len() as u32);
            }
            let bytes = match &binary.file.code {
                Code::Wasm(code) => code.size(group[0].function as u32),
                Code::Native(code) => {
                    code.size(group[0].function, uses.get(end).map(|next| next.function))
                }
            };
            methods.clear();
            methods.extend(group.iter().filter_map(|one| one.method));
            methods.sort_unstable();
            methods.dedup();
            functions.push((end, bytes, methods.len()));
        }
        CodeMap { uses, functions, of_method, unmapped }
    }

    fn function(&self, position: usize) -> Function<'_> {
        let start = position.checked_sub(1).map_or(0, |before| self.functions[before].0);
        let (end, bytes, methods) = self.functions[position];
        Function { id: self.uses[start].function, bytes, uses: &self.uses[start..end], methods }
    }

    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        (0..self.functions.len()).map(|position| self.function(position))
    }

    /// None for a method that is abstract or generic.
    pub fn of_method(&self, method: Row) -> Option<Function<'_>> {
        Some(self.function((*self.of_method.get(method.index as usize)?)? as usize))
    }
}

/// The method of a use, with its type arguments if it has any.
pub fn spec_of<'a>(program: &Program<'a>, one: &Use) -> Option<MethodSpec<'a>> {
    match one.spec {
        Some(spec) => program.method_spec(spec),
        None => program.metadata.row(Table::Methods, one.method?).map(MethodSpec::from),
    }
}

/// Every code pointer that is not null, in the place of its function.
fn pointers(program: &Program, binary: &Binary) -> Vec<Use> {
    let (image, registrations) = (&binary.file.image, &binary.registrations);
    let mut all = Vec::new();
    let mut add = |function, role, method: Option<Row>, spec| {
        if function != 0 {
            all.push(Use { function, role, method: method.map(|method| method.index), spec });
        }
    };
    for row in program.metadata.rows(Table::Images) {
        let methods = row.list(Table::Types).flat_map(|definition| definition.list(Table::Methods));
        let Some(module) = registrations.modules.get(row.index as usize) else {
            for method in methods {
                let index = method.index_in(Field::Pointer).unwrap_or(u32::MAX);
                add(
                    registrations.method_pointers.pointer(image, index),
                    Role::Method,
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
            let position = position(method.get(Field::Token));
            add(module.pointers.pointer(image, position), Role::Method, Some(method), None);
            if let Some(slot) = by_token.get_mut(position as usize) {
                *slot = Some(method);
            }
        }
        for word in (0..u64::from(module.thunks.count)).map(|pair| pair * 2) {
            let token = image.number(module.thunks.address, word);
            if let Some(&Some(method)) = by_token.get(position(token) as usize) {
                add(
                    image.pointer(module.thunks.address, word + 1),
                    Role::Thunk,
                    Some(method),
                    None,
                );
            }
        }
    }
    for row in registrations.generic_methods(image) {
        let Some(MethodSpec { method, .. }) = program.method_spec(row.spec) else { continue };
        add(
            registrations.generic_pointers.pointer(image, row.pointer),
            Role::Instance,
            Some(method),
            Some(row.spec),
        );
        if let Some(thunk) = row.thunk {
            add(
                registrations.generic_thunks.pointer(image, thunk),
                Role::Thunk,
                Some(method),
                Some(row.spec),
            );
        }
    }
    for index in 0..registrations.invokers.count {
        add(registrations.invokers.pointer(image, index), Role::Invoker, None, None);
    }
    all
}

fn resolve(program: &Program, code: &Code, pointers: &[Use]) -> Vec<Option<u64>> {
    let values = pointers.iter().map(|pointer| pointer.function);
    match code {
        Code::Native(code) => values.map(|address| code.function_at(address)).collect(),
        Code::Wasm(code) => match &code.runs {
            None => values.map(|slot| code.function_at(slot).map(u64::from)).collect(),
            Some(runs) => slots::resolve(program, code, runs, pointers),
        },
    }
}
