//! The control-flow graph of a method, for Graphviz.

use super::escape;
use std::borrow::Cow;
use std::ops::Range;

/// An edge from every protected block to its handler could mean billions of edges. Past this many,
/// a region gets a single edge from its first block.
const MAX_HANDLER_EDGES: usize = 10_000;

pub struct Instruction {
    pub offset: u32,
    /// Its line or lines in a listing, with names already escaped.
    pub text: String,
    /// Whether the next instruction can follow it.
    pub falls_through: bool,
    /// The offsets that it can jump to.
    pub targets: Vec<u32>,
}

pub struct Handler {
    /// The offsets that it protects.
    pub covers: Range<u32>,
    pub target: u32,
    /// The text on its edges, such as `catch java.io.IOException` or `finally`, with names already
    /// escaped.
    pub label: String,
}

/// One `digraph` of basic blocks. `code` is in the order of its offsets, and `title` is already escaped.
///
/// A jump to where no instruction begins gets no edge.
pub fn graph(title: &str, code: &[Instruction], handlers: &[Handler]) -> String {
    let blocks = blocks(code, handlers);
    let is_block = |offset| blocks.binary_search_by_key(&offset, |block| block[0].offset).is_ok();
    let title = label(title);
    let mut out = format!("digraph \"{title}\" {{\n  label=\"{title}\";\n  labelloc=t;\n");
    out += "  node [shape=box, fontname=monospace];\n";
    for block in &blocks {
        let lines = block.iter().flat_map(|step| step.text.lines());
        out += &format!("  b{} [label=\"", block[0].offset);
        lines.for_each(|line| out.extend([&*label(line), "\\l"]));
        out += "\"];\n";
    }
    for (index, block) in blocks.iter().enumerate() {
        let (from, last) = (block[0].offset, &block[block.len() - 1]);
        let next = blocks.get(index + 1).filter(|_| last.falls_through).map(|next| next[0].offset);
        if let Some(to) = next {
            out += &format!("  b{from} -> b{to};\n");
        }
        let mut targets = last.targets.clone();
        targets.sort_unstable();
        targets.dedup();
        for to in targets.into_iter().filter(|&to| is_block(to) && Some(to) != next) {
            out += &format!("  b{from} -> b{to} [color=blue];\n");
        }
    }
    let mut budget = MAX_HANDLER_EDGES;
    for handler in handlers.iter().filter(|handler| is_block(handler.target)) {
        let first = blocks.partition_point(|block| block[0].offset < handler.covers.start);
        let covered = blocks[first..].iter().take_while(|b| b[0].offset < handler.covers.end);
        let style = format!("[style=dashed, color=red, label=\"{}\"]", label(&handler.label));
        for block in covered.take(budget.max(1)) {
            out += &format!("  b{} -> b{} {style};\n", block[0].offset, handler.target);
            budget = budget.saturating_sub(1);
        }
    }
    out + "}\n"
}

fn blocks<'a>(code: &'a [Instruction], handlers: &[Handler]) -> Vec<&'a [Instruction]> {
    let mut leaders: Vec<u32> = code.iter().flat_map(|step| &step.targets).copied().collect();
    leaders.extend(handlers.iter().flat_map(|h| [h.covers.start, h.covers.end, h.target]));
    leaders.sort_unstable();
    let joined = |a: &Instruction, b: &Instruction| {
        a.falls_through && a.targets.is_empty() && leaders.binary_search(&b.offset).is_err()
    };
    code.chunk_by(joined).collect()
}

/// Escapes text for a label. Graphviz interprets backslashes and HTML entities even between quotes.
fn label(text: &str) -> Cow<'_, str> {
    if escape::is_plain(text) && memchr::memchr2(b'"', b'&', text.as_bytes()).is_none() {
        return text.into();
    }
    let parts: Vec<_> = text.split('\\').map(escape::name).collect();
    parts.join("\\").replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_end_at_jumps_targets_and_regions() {
        let step = |offset, text: &str, falls_through, targets: &[u32]| Instruction {
            offset,
            text: text.into(),
            falls_through,
            targets: targets.into(),
        };
        let code = [
            step(0, "load", true, &[]),
            step(1, "if", true, &[6, 6, 5]),
            step(4, r#"push "\n&""#, true, &[]),
            step(6, "return", false, &[]),
            step(7, "throw", false, &[]),
        ];
        let handlers = [Handler { covers: 0..6, target: 7, label: "any".into() }];
        let expected = r#"digraph "f\"\\n" {
  label="f\"\\n";
  labelloc=t;
  node [shape=box, fontname=monospace];
  b0 [label="load\lif\l"];
  b4 [label="push \"\\n&amp;\"\l"];
  b6 [label="return\l"];
  b7 [label="throw\l"];
  b0 -> b4;
  b0 -> b6 [color=blue];
  b4 -> b6;
  b0 -> b7 [style=dashed, color=red, label="any"];
  b4 -> b7 [style=dashed, color=red, label="any"];
}
"#;
        assert_eq!(graph("f\"\n", &code, &handlers), expected);
    }
}
