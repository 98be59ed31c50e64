//! A complete plugin: with it, `hints` inspects, checks, lists, sizes and compares PNG images.
//!
//! `docs/plugins.md` says how to build it.

mod chunk;

use chunk::{Chunk, SIGNATURE};
use exports::hints::plugin::catalog::{self, Claim, Confidence, Format, Role};
use exports::hints::plugin::decoder::{self, Rendering, Want};
use hints::plugin::host::Input;
use hints::plugin::types::{Item, Model, Node, Options, Problem, Value};

wit_bindgen::generate!({ path: "../../wit", world: "decoder-plugin" });

struct Png;

#[cfg(target_arch = "wasm32")]
export!(Png);

impl catalog::Guest for Png {
    fn formats() -> Vec<Format> {
        vec![Format {
            name: "png".into(),
            description: "PNG images".into(),
            role: Role::Decoder,
            patterns: vec!["*.png".into()],
        }]
    }

    fn probe(_format: String, input: &Input) -> Claim {
        let is_png = input.read(0, SIGNATURE.len() as u32) == SIGNATURE;
        Claim { confidence: if is_png { Confidence::Certain } else { Confidence::No }, label: None }
    }
}

impl decoder::Guest for Png {
    fn decode(_format: String, input: &Input, want: Want, _: Options) -> Result<Model, Problem> {
        let chunks = chunk::all(input)?;
        let (width, height) = chunks[0].dimensions(input)?;
        let facts = vec![
            // Counts add up over the images in an archive. A number does not.
            ("images".into(), Value::Count(1)),
            ("pixels".into(), Value::Count(u64::from(width) * u64::from(height))),
            ("width".into(), Value::Number(width.into())),
        ];
        let mut model =
            Model { facts, problems: vec![], nodes: vec![], items: vec![], covers: vec![] };
        match want {
            Want::Facts => {}
            Want::Check => model.problems = chunks.iter().filter_map(|c| c.damage(input)).collect(),
            // The host joins nodes of one name, and gives the signature's bytes a node of their own.
            Want::Structure | Want::Owners => model.nodes = chunks.iter().map(node).collect(),
            Want::Items => model.items = chunks.iter().map(item).collect(),
        }
        Ok(model)
    }

    fn render(
        _format: String,
        input: &Input,
        view: String,
        _: Options,
    ) -> Result<Option<Rendering>, Problem> {
        if view != "disasm" {
            return Ok(None);
        }
        let line = |chunk: &Chunk| format!("{:#08x}  {}\n", chunk.offset, chunk.name);
        let text = chunk::all(input)?.iter().map(line).collect();
        Ok(Some(Rendering { text, problems: vec![] }))
    }
}

fn node(chunk: &Chunk) -> Node {
    let (name, bytes) = (chunk.name.clone(), chunk.size());
    Node { parent: None, kind: "section".into(), name, bytes, count: 1 }
}

fn item(chunk: &Chunk) -> Item {
    let attributes = vec![("offset".into(), Value::Count(chunk.offset))];
    Item { kind: "chunk".into(), name: chunk.name.clone(), bytes: Some(chunk.size()), attributes }
}
