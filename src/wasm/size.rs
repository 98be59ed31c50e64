//! Where the bytes of a Wasm file are: sections, then functions and data segments.

use super::Result;
use super::binary::{Binary, Section};
use super::module::Module;
use crate::model::Node;
use wasm_encoder::SectionId;
use wasmparser::DataSectionReader;

/// By id.
const SECTION_NAMES: [&str; 14] = [
    "custom",
    "type",
    "import",
    "function",
    "table",
    "memory",
    "global",
    "export",
    "start",
    "element",
    "code",
    "data",
    "data count",
    "tag",
];

/// The top level of the tree. A component's own sections are left to the caller's remainder.
pub fn nodes(binary: &Binary) -> Result<Vec<Node>> {
    match &binary.modules[..] {
        [module] if !binary.is_component() => sections(module),
        modules => (modules.iter().enumerate())
            .map(|(i, module)| Ok(Node::branch("module", format!("module {i}"), sections(module)?)))
            .collect(),
    }
}

fn sections(module: &Module) -> Result<Vec<Node>> {
    let first = module.sections.first().map_or(module.range.end, |section| section.range.start);
    let mut nodes = vec![Node::leaf("header", "(header)", (first - module.range.start) as u64)];
    let code = module.section(SectionId::Code).map(Section::offset);
    for section in &module.sections {
        let known = SECTION_NAMES.get(usize::from(section.id)).copied();
        let name = section.name.or(known).unwrap_or("unknown");
        let mut node = Node::leaf("section", name, section.range.len() as u64);
        if Some(section.offset()) == code {
            node.children = functions(module)?;
        } else if section.id == SectionId::Data as u8 {
            node.children = segments(section)?;
        }
        node.explain_rest();
        nodes.push(node);
    }
    Ok(nodes)
}

fn functions(module: &Module) -> Result<Vec<Node>> {
    let nodes = module.functions.clone().zip(module.bodies()?).map(|(function, body)| {
        Node::leaf("function", module.names().label(function), body.as_bytes().len() as u64)
    });
    Ok(nodes.collect())
}

fn segments(section: &Section) -> Result<Vec<Node>> {
    let nodes =
        DataSectionReader::new(section.reader())?.into_iter().enumerate().map(|(i, data)| {
            let range = data?.range;
            Ok(Node::leaf("data", format!("data[{i}]"), range.end - range.start))
        });
    nodes.collect()
}
