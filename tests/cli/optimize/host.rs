//! Runs a module in wasmtime, either as it is or in parts. Of the parts it knows only what their manifest says.

use serde::Deserialize;
use serde_json::Value;
use std::fs;
use std::sync::Arc;
use wasmparser::{Parser, Payload};
use wasmtime::{
    AsContextMut, Caller, Engine, Extern, Func, Instance, Module, Store, StoreContextMut, Trap,
    Val, WasmBacktrace,
};

/// The manifest of `app.wasm` in this folder.
pub fn manifest(folder: &str) -> Value {
    let bytes = fs::read(format!("{folder}/app.hints.app.wasm")).unwrap();
    serde_json::from_slice(custom_section(&bytes, "hints.manifest")).unwrap()
}

#[track_caller]
pub fn custom_section<'a>(module: &'a [u8], name: &str) -> &'a [u8] {
    let data = Parser::new(0).parse_all(module).find_map(|payload| match payload.unwrap() {
        Payload::CustomSection(section) if section.name() == name => Some(section.data()),
        _ => None,
    });
    data.expect(name)
}

#[derive(Default, Deserialize)]
struct Names {
    prefix: String,
    load: String,
    slots: String,
    start: String,
    forwards: String,
}

struct Part {
    role: String,
    number: Option<u64>,
    module: Module,
}

#[derive(Default)]
struct Build {
    names: Names,
    parts: Vec<Part>,
}

#[derive(Default)]
struct State {
    build: Arc<Build>,
    first: Option<Instance>,
    /// The numbers of the parts that stubs have asked for.
    linked: Vec<u64>,
    /// Each value that the module gave to its import `log`, with the role of the part whose code did so.
    log: Vec<(i32, String)>,
}

/// An instance of a module whose only import is `log`.
pub struct Program {
    store: Store<State>,
    instance: Instance,
}

impl Program {
    pub fn plain(engine: &Engine, bytes: &[u8]) -> Self {
        let mut store = Store::new(engine, State::default());
        let imports = [log(&mut store)];
        let instance = Instance::new(&mut store, &Module::new(engine, bytes).unwrap(), &imports);
        Program { instance: instance.unwrap(), store }
    }

    /// Links the first part and the data, and calls the start function. The rest is linked when a stub asks for it.
    pub fn in_parts(engine: &Engine, folder: &str) -> Self {
        let manifest = manifest(folder);
        assert_eq!(manifest["version"], 1);
        let part = |part: &Value| {
            let bytes = fs::read(format!("{folder}/{}", part["file"].as_str().unwrap())).unwrap();
            assert_eq!(part["bytes"], bytes.len());
            let (role, number) = (part["role"].as_str().unwrap().into(), part["number"].as_u64());
            Part { role, number, module: Module::new(engine, bytes).unwrap() }
        };
        let parts = manifest["parts"].as_array().unwrap().iter().map(part).collect();
        let build =
            Arc::new(Build { names: Names::deserialize(&manifest["names"]).unwrap(), parts });
        let mut store = Store::new(engine, State { build: build.clone(), ..State::default() });

        let first = &build.with_role("first").unwrap().module;
        let imports = first.imports().map(|import| match (import.module(), import.name()) {
            ("env", "log") => log(&mut store),
            names if names == (&build.names.prefix, &build.names.load) => load(&mut store),
            names => panic!("the first part imports {names:?}"),
        });
        let imports = Vec::from_iter(imports);
        let instance = Instance::new(&mut store, first, &imports).unwrap();
        store.data_mut().first = Some(instance);
        if let Some(data) = build.with_role("data") {
            link(store.as_context_mut(), data);
        }
        if let Some(start) = instance.get_func(&mut store, &build.names.start) {
            start.call(&mut store, &[], &mut []).unwrap();
        }
        Program { store, instance }
    }

    /// Has the whole code take over. The result gives the work back to the parts.
    pub fn hand_over(&mut self) -> impl FnOnce(&mut Program) + use<> {
        let build = self.store.data().build.clone();
        let whole = link(self.store.as_context_mut(), build.with_role("whole").unwrap());
        let call = move |program: &mut Program, name: &str| {
            let function = whole.get_func(&mut program.store, name).unwrap();
            function.call(&mut program.store, &[], &mut []).unwrap();
        };
        call(self, "takeOver");
        move |program| call(program, "giveBack")
    }

    /// Calls an export whose parameter and results are all `i32`.
    pub fn call(&mut self, name: &str, argument: i32) -> Result<Vec<i32>, Trap> {
        let function = self.instance.get_func(&mut self.store, name).unwrap();
        let mut results = vec![Val::I32(0); function.ty(&self.store).results().len()];
        let called = function.call(&mut self.store, &[argument.into()], &mut results);
        called.map_err(|error| {
            *error.downcast_ref::<Trap>().unwrap_or_else(|| panic!("{error:?}"))
        })?;
        Ok(results.iter().map(Val::unwrap_i32).collect())
    }

    /// The names of the exports, but for those that a split has added.
    pub fn exports(&mut self) -> Vec<String> {
        let prefix = self.store.data().build.names.prefix.clone();
        let names = self.instance.exports(&mut self.store).map(|export| export.name().to_owned());
        names.filter(|name| prefix.is_empty() || !name.starts_with(&prefix)).collect()
    }

    pub fn memory(&mut self) -> &[u8] {
        self.instance.get_memory(&mut self.store, "memory").unwrap().data(&self.store)
    }

    pub fn global(&mut self, name: &str) -> i32 {
        self.instance.get_global(&mut self.store, name).unwrap().get(&mut self.store).unwrap_i32()
    }

    /// What was logged since the last call of this: the values, and the role of the part that logged each.
    pub fn take_log(&mut self) -> (Vec<i32>, Vec<String>) {
        self.store.data_mut().log.drain(..).unzip()
    }

    pub fn linked_parts(&self) -> usize {
        self.store.data().linked.len()
    }
}

impl Build {
    fn with_role(&self, role: &str) -> Option<&Part> {
        self.parts.iter().find(|part| part.role == role)
    }
}

fn log(store: impl AsContextMut<Data = State>) -> Extern {
    let log = |mut caller: Caller<State>, value: i32| {
        let stack = WasmBacktrace::force_capture(&caller);
        let is_caller = |part: &&Part| Module::same(&part.module, stack.frames()[0].module());
        let part = caller.data().build.parts.iter().find(is_caller);
        let role = part.map_or("original", |part| &part.role).to_owned();
        caller.data_mut().log.push((value, role));
    };
    Func::wrap(store, log).into()
}

/// The function by which a stub asks for a part.
fn load(store: impl AsContextMut<Data = State>) -> Extern {
    let load = |mut caller: Caller<State>, number: u32| {
        let (build, first) = (caller.data().build.clone(), caller.data().first.unwrap());
        // The whole code has filled all slots, and a part must not take any back.
        let forwards = first.get_global(&mut caller, &build.names.forwards);
        let is_handed_over = forwards.is_some_and(|it| it.get(&mut caller).unwrap_i32() != 0);
        if !is_handed_over && !caller.data().linked.contains(&number.into()) {
            let is_wanted =
                |part: &&Part| part.role == "rest" && part.number == Some(number.into());
            link(caller.as_context_mut(), build.parts.iter().find(is_wanted).unwrap());
            caller.data_mut().linked.push(number.into());
        }
    };
    Func::wrap(store, load).into()
}

/// Each import of a later part is the loader, an added export of the first part, or the function in a slot.
fn link(mut store: StoreContextMut<State>, part: &Part) -> Instance {
    let (build, first) = (store.data().build.clone(), store.data().first.unwrap());
    let imports = part.module.imports().map(|import| match import.name() {
        name if name == build.names.load => load(&mut store),
        name if name.starts_with(&build.names.prefix) => {
            first.get_export(&mut store, name).unwrap()
        }
        slot => {
            let slots = first.get_table(&mut store, &build.names.slots).unwrap();
            let function = slots.get(&mut store, slot.parse().unwrap()).unwrap();
            (*function.unwrap_func().unwrap()).into()
        }
    });
    let imports = Vec::from_iter(imports);
    Instance::new(&mut store, &part.module, &imports).unwrap()
}
