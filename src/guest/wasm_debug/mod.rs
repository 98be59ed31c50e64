//! What a Wasm module says of its own source, in formats that the host does not parse: DWARF, a
//! source map, and the table of Go's runtime.
//!
//! It claims no file. The host calls it for a module that it has read itself.

mod dwarf;
mod go;
mod module;
mod source_map;
mod sources;

use crate::format::{About, Claim, Confidence, Format, Options, Role, Want};
use crate::input::Input;
use crate::model::{Error, Model, Result, Value};
use module::Module;
use sources::Sources;

pub struct WasmDebug;

impl Format for WasmDebug {
    fn about(&self) -> About {
        About {
            name: "wasm-debug",
            description: "DWARF, source maps and Go's names, for a Wasm module",
            role: Role::Decoder,
            patterns: &[],
        }
    }

    fn traits(&self) -> &'static [&'static str] {
        &["debug-info"]
    }

    fn probe(&self, _: &dyn Input) -> Claim {
        Confidence::No.into()
    }

    /// The items are the functions that Go's table names. The nodes are the source files of the code.
    fn decode(&self, input: &dyn Input, want: Want, options: &Options) -> Result<Model> {
        let bytes = input.read_all()?;
        let (module, mut model) = (Module::read(&bytes)?, Model::default());
        if want == Want::Items {
            let add = |index: u32, name: &str, _: Option<&str>| {
                model.item("function", name, None).with("function", Value::Number(index.into()));
            };
            if !go::each_function(&module, add)? {
                return Err(Error::new("it has no table of Go 1.18 or later"));
            }
        } else {
            sources(input, options, &module)?.describe(&module, &mut model);
        }
        Ok(model)
    }
}

fn sources(input: &dyn Input, options: &Options, module: &Module) -> Result<Sources> {
    if let Some((path, map)) = source_map::find(input, options, module) {
        return source_map::read(&map.read_all()?, module).map_err(|error| error.within(path));
    }
    if module.custom(".debug_line").is_some() {
        return dwarf::read(module).map_err(|error| match error {
            gimli::Error::UnknownVersion(version @ 6..) => {
                Error::new(format!("DWARF {version} is newer than this reader, which knows 2 to 5"))
            }
            error => Error::new(format!("bad DWARF: {error}")),
        });
    }
    let mut sources = Sources::default();
    let mark = |index, _: &str, path: Option<&str>| {
        let file = path.map(|path| sources.file(path));
        sources.marks.extend(module.body(index).map(|body| (body.start, file)));
    };
    match go::each_function(module, mark)? {
        true => Ok(sources),
        false => Err(Error::new(
            "it has no DWARF and no source map; build it with -g, or give the map with --with",
        )),
    }
}
