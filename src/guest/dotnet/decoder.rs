//! The format `dotnet`: recognizes an assembly, and dispatches each request.

use super::assembly::{self, Assembly};
use super::image::{composite_code, webcil};
use super::patch::{Product, patch};
use crate::format::{About, Claim, Confidence, Format, Options, Rendering, Role, Want};
use crate::input::{Input, Output};
use crate::model::{Error, Model, Result};
use crate::pe::{self, Pe};

pub struct Dotnet;

impl Format for Dotnet {
    fn about(&self) -> About {
        About {
            name: "dotnet",
            description: ".NET assemblies: PE, ReadyToRun and Webcil",
            role: Role::Decoder,
            patterns: &["*.dll", "*.exe", "*.netmodule", "*.winmd", "*.webcil", "*.wasm"],
        }
    }

    fn traits(&self) -> &'static [&'static str] {
        &["references"]
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        if !input.starts_with(pe::MAGIC) {
            return webcil::find(input)
                .map_or(Confidence::No.into(), |_| Confidence::Certain.called("webcil"));
        }
        let name = input.name().to_ascii_lowercase();
        match Pe::read(input) {
            Ok(pe) if pe.is_managed() => Confidence::Certain.called("assembly"),
            // With damaged or truncated headers there is no telling a native library from an
            // assembly, so the file is claimed and the damage reported.
            Err(_) if Pe::find(input).is_some() || name.ends_with(".dll") => {
                Confidence::Possible.called("assembly")
            }
            _ => Confidence::Namesake.into(),
        }
    }

    fn decode(&self, input: &dyn Input, want: Want, options: &Options) -> Result<Model> {
        if let Some(code) = composite_code(input) {
            let mut model = Model::default();
            let message = "it holds only the precompiled code of other assemblies, which is sized but not decoded";
            if want != Want::Check {
                model.problem(Error::new(message).warning());
            }
            if matches!(want, Want::Structure | Want::Owners) {
                model.section(None, "native code", code.end - code.start, 1);
            }
            return Ok(model);
        }
        assembly::describe(&Assembly::open(input)?, want, options)
    }

    fn render(
        &self,
        input: &dyn Input,
        view: &str,
        options: &Options,
    ) -> Result<Option<Rendering>> {
        match view {
            "disasm" | "graph" => {
                Ok(Some(assembly::render(&Assembly::open(input)?, view == "graph", options)))
            }
            _ => Ok(None),
        }
    }

    /// `patch` takes the options `method`, `il` and, for messages, `il-path`. `patch-pdb` does the
    /// same edit, and writes the PDB that the options `pdb` and `pdb-name` tell both of.
    fn edit(
        &self,
        operation: &str,
        inputs: &[&dyn Input],
        options: &Options,
        output: &mut dyn Output,
    ) -> Result<Model> {
        match (operation, inputs) {
            ("patch", &[input]) => {
                patch(&Assembly::open(input)?, options, Product::Assembly, output)
            }
            ("patch-pdb", &[input]) => {
                patch(&Assembly::open(input)?, options, Product::Pdb, output)
            }
            _ => Err(Error::new(format!(
                "it is a .NET assembly, which has no operation `{operation}`"
            ))),
        }
    }
}
