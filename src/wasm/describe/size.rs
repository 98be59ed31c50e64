//! Where the bytes of a Wasm file are: sections, then functions and data segments.

use crate::model::{Alias, Grade, Node, Scale};
use crate::wasm::hints::function_hint::Hint;
use crate::wasm::limits::MAX_SEGMENTS;
use crate::wasm::module::Module;
use crate::wasm::section::Section;
use crate::wasm::{Effect, Hints, Result};
use std::collections::HashMap;
use wasm_encoder::SectionId;
use wasmparser::{DataSectionReader, Linking, Name, NameSectionReader};

/// Go and Binaryen cut data at each run of zeros. Among so many, small segments with no name share a node.
const MANY_SEGMENTS: u32 = 1000;
const SMALL_SEGMENT_BYTES: u64 = 1000;

/// The name of each section, by its id.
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

/// The header and the sections, with `functions` under the code and the segments under the data.
pub fn sections(module: &Module, mut functions: Vec<Node>) -> Result<Vec<Node>> {
    let [code, data] =
        [SectionId::Code, SectionId::Data].map(|id| module.section(id).map(Section::offset));
    sections_with(module, |section| match Some(section.offset()) {
        offset if offset == code => Ok(std::mem::take(&mut functions)),
        offset if offset == data => segments(module, section),
        _ => Ok(Vec::new()),
    })
}

/// The same with the nodes that `children` gives for each section.
pub fn sections_with(
    module: &Module,
    mut children: impl FnMut(&Section) -> Result<Vec<Node>>,
) -> Result<Vec<Node>> {
    let first = module.sections.first().map_or(module.range.end, |section| section.range.start);
    let mut nodes = vec![Node::at("header", "(header)", module.range.start as u64..first as u64)];
    for section in &module.sections {
        let known = SECTION_NAMES.get(usize::from(section.id)).copied();
        let name = section.name.or(known).unwrap_or("unknown");
        let mut node = Node::at("section", name, section.offset()..section.range.end as u64);
        node.children = children(section)?;
        if !node.children.is_empty() {
            node.ranges.clear();
        }
        node.explain_rest();
        nodes.push(node);
    }
    Ok(nodes)
}

/// A leaf for each declared function, in order.
pub fn functions(module: &Module, hints: &Hints) -> Result<Vec<Node>> {
    let nodes = module.functions.clone().zip(module.bodies()?).map(|(function, body)| {
        let whole = Some(hints.get(function)).filter(|hint| *hint != Hint::default());
        let inside = hints.instruction_words(function).into_iter();
        let inside = inside.map(|(offset, words)| format!("{words} at {offset}"));
        let others = module.names().others(function).map(|name| Alias::new(Alias::EXPORT, name));
        Node {
            index: Some(function),
            aliases: Vec::from_iter(others).into(),
            notes: whole.map(|_| hints.whole_words(function)).into_iter().chain(inside).collect(),
            grade: whole.map(|hint| grade(hint.effect())),
            ..Node::at("function", module.names().label(function), body.range())
        }
    });
    // There is room for one more node, which will hold the bytes of the section that are in no body.
    let mut all = Vec::with_capacity(nodes.len() + 1);
    all.extend(nodes);
    Ok(all)
}

fn grade(effect: Effect) -> Grade {
    let rank = match effect {
        Effect::Optimize => 0,
        Effect::Eager => 1,
        Effect::Lazy => 2,
    };
    Grade { rank, scale: Scale::Hint }
}

/// How many data segments get a node, at most.
pub fn segment_count(module: &Module) -> usize {
    let declared = module.section(SectionId::Data).and_then(|s| s.reader().read_var_u32().ok());
    (declared.unwrap_or(0) as usize).min(MAX_SEGMENTS)
}

fn segments(module: &Module, section: &Section) -> Result<Vec<Node>> {
    let names = segment_names(module).or_else(|| object_segment_names(module)).unwrap_or_default();
    let segments = DataSectionReader::new(section.reader())?;
    let least = if segments.count() > MANY_SEGMENTS { SMALL_SEGMENT_BYTES } else { 0 };
    let (mut nodes, mut small) =
        (Vec::new(), Node { count: 0, ..Node::leaf("other", "(small segments)", 0) });
    for (index, data) in (0..).zip(segments).take(MAX_SEGMENTS) {
        let range = data?.range;
        let bytes = range.end - range.start;
        match names.get(&index) {
            Some(name) => nodes.push(Node::at("data", *name, range)),
            None if bytes >= least => nodes.push(Node::at("data", format!("data[{index}]"), range)),
            None => {
                (small.bytes, small.count) = (small.bytes + bytes, small.count + 1);
                small.ranges.push(range);
            }
        }
    }
    nodes.extend((small.count > 0).then_some(small));
    Ok(nodes)
}

fn segment_names<'a>(module: &Module<'a>) -> Option<HashMap<u32, &'a str>> {
    let mut subsections =
        NameSectionReader::new(module.custom("name")?.reader()).map_while(|s| s.ok());
    let map =
        subsections.find_map(|names| if let Name::Data(map) = names { Some(map) } else { None })?;
    Some(
        map.map_while(|naming| naming.ok()).take(MAX_SEGMENTS).map(|n| (n.index, n.name)).collect(),
    )
}

/// An object file names its segments in its linking section.
fn object_segment_names<'a>(module: &Module<'a>) -> Option<HashMap<u32, &'a str>> {
    module.linking().find_map(|subsection| {
        let Linking::SegmentInfo(segments) = subsection else { return None };
        let names = segments.into_iter().map_while(|segment| Some(segment.ok()?.name));
        Some((0..).zip(names).take(MAX_SEGMENTS).collect())
    })
}
