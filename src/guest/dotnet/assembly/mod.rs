//! The decoder of .NET assemblies.

mod bodies;
mod check;
mod disasm;
mod facts;
mod items;
mod ledger;
mod owners;
mod structure;
#[cfg(test)]
mod tests;

pub(super) use bodies::Assembly;
pub(super) use disasm::select;
pub(super) use facts::is_reference;

use super::bundle::Bundle;
use super::image::pe::{self, Pe};
use super::image::webcil;
use crate::format::{About, Claim, Confidence, Format, Options, Rendering, Role, Want};
use crate::input::{Input, Output};
use crate::model::{Error, Model, Result};
use ledger::Ledger;

pub const FORMATS: &[&dyn Format] = &[&Dotnet, &Bundle];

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

    fn probe(&self, input: &dyn Input) -> Claim {
        if !input.starts_with(pe::MAGIC) {
            return webcil::find(input)
                .map_or(Confidence::No.into(), |_| Confidence::Certain.called("webcil"));
        }
        let name = input.name().to_ascii_lowercase();
        match Pe::read(input) {
            Ok(pe) if pe.is_managed() => Confidence::Certain.called("assembly"),
            // The headers are damaged or cut off, so nothing tells whether it was native.
            Err(_) if Pe::find(input).is_some() || name.ends_with(".dll") => {
                Confidence::Possible.called("assembly")
            }
            _ => Confidence::Namesake.into(),
        }
    }

    fn decode(&self, input: &dyn Input, want: Want, _: &Options) -> Result<Model> {
        let assembly = Assembly::open(input)?;
        let mut model = Model::default();
        facts::add(&assembly, &mut model)?;
        match want {
            Want::Facts => {}
            Want::Check => check::assembly(&assembly, &mut model),
            Want::Structure => {
                structure::add(&assembly, &mut Ledger::new(input.size()), None, &mut model)
            }
            Want::Owners => owners::add(&assembly, &mut model)?,
            Want::Items => items::add(&assembly, &mut model),
        }
        Ok(model)
    }

    fn render(
        &self,
        input: &dyn Input,
        view: &str,
        options: &Options,
    ) -> Result<Option<Rendering>> {
        match view {
            "disasm" | "graph" => {
                Ok(Some(disasm::render(&Assembly::open(input)?, view == "graph", options)))
            }
            _ => Ok(None),
        }
    }

    /// `patch` takes the options `method`, `il` and, for messages, `il-path`.
    fn edit(
        &self,
        operation: &str,
        inputs: &[&dyn Input],
        options: &Options,
        output: &mut dyn Output,
    ) -> Result<Model> {
        match (operation, inputs) {
            ("patch", &[input]) => super::patch::patch(&Assembly::open(input)?, options, output),
            _ => Err(Error::new(format!(
                "it is a .NET assembly, which has no operation `{operation}`"
            ))),
        }
    }
}
