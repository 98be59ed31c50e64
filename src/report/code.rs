//! The code of a function, as a listing and as a graph for Graphviz.

use super::{counted, escape, grouped};
use crate::model::code::{Count, Reached, Routine, Step};
use std::borrow::Cow;

/// Go nests thousands of blocks. Their labels tell the deeper ones apart.
const MAX_INDENT: usize = 16;

pub fn text(out: &mut String, routine: &Routine) {
    *out += &title(routine);
    *out += "\n";
    let remarks = remarks(routine).into_iter().map(|remark| format!(";; {remark}"));
    for line in remarks.chain(routine.declarations.iter().cloned()) {
        out.extend(["  ", &escape::line(&line), "\n"]);
    }
    for step in &routine.steps {
        line(out, step, step.nesting.min(MAX_INDENT));
        out.push('\n');
    }
    out.push('\n');
}

/// One `digraph` of basic blocks.
pub fn dot(out: &mut String, routine: &Routine) {
    let steps = &routine.steps;
    let entered = foldhash::HashSet::from_iter(steps.iter().flat_map(|step| &step.jumps));
    let goes_on = |step: &Step, next: &Step| {
        step.falls_through && step.jumps.is_empty() && !entered.contains(&next.offset)
    };
    let (title, remarks) = (title(routine), remarks(routine).join("; "));
    let (title, remarks) = (quoted(&title), quoted(&remarks));
    *out += &format!("digraph \"{title}\" {{\n  label=\"{title}\\n{remarks}\";\n  labelloc=t;\n");
    *out += "  node [shape=box, fontname=monospace];\n";
    let (mut blocks, mut edges) = (steps.chunk_by(goes_on).peekable(), String::new());
    let mut text = String::new();
    while let Some(block) = blocks.next() {
        let (from, last) = (block[0].offset, &block[block.len() - 1]);
        *out += &format!("  b{from} [label=\"");
        for step in block {
            text.clear();
            line(&mut text, step, 0);
            out.extend([&*quoted(&text), "\\l"]);
        }
        *out += "\"];\n";
        let next = blocks.peek().filter(|_| last.falls_through).map(|next| next[0].offset);
        edges.extend(next.map(|to| format!("  b{from} -> b{to};\n")));
        for to in last.jumps.iter().filter(|&&to| Some(to) != next) {
            edges += &format!("  b{from} -> b{to} [color=blue];\n");
        }
    }
    out.extend([&edges, "}\n"]);
}

/// Graphviz interprets backslashes and HTML entities even between quotes.
fn quoted(text: &str) -> Cow<'_, str> {
    if memchr::memchr3(b'\\', b'"', b'&', text.as_bytes()).is_none() {
        return text.into();
    }
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").into()
}

fn title(routine: &Routine) -> String {
    let module = routine.module.map(|module| format!("module {module}, ")).unwrap_or_default();
    escape::line(&format!("{module}function {}", named(routine.index, &routine.name))).into()
}

fn named(function: u32, name: &Option<String>) -> String {
    name.as_ref().map_or_else(|| function.to_string(), |name| format!("{function} {name}"))
}

fn remarks(routine: &Routine) -> Vec<String> {
    let mut remarks = vec![format!("{} at {:#x}", counted(routine.bytes, "byte"), routine.start)];
    remarks.extend(routine.hint.iter().map(|hint| format!("hint: {hint}")));
    remarks.extend(routine.runs.map(|runs| match runs.calls {
        0 => "profile: not run".into(),
        calls => {
            let instructions = counted(runs.instructions, "instruction");
            format!("profile: {}, {instructions}", counted(calls, "call"))
        }
    }));
    remarks
}

fn line(out: &mut String, step: &Step, indent: usize) {
    let mut digits = itoa::Buffer::new();
    let offset = digits.format(step.offset);
    out.extend([&"       "[offset.len().min(7)..], offset, "  "]);
    out.extend(step.stack.map(|depth| format!("[{depth}] ")));
    out.extend(std::iter::repeat_n("  ", indent));
    *out += &escape::line(&step.text);
    let hints = step.hints.iter().map(|hint| format!("hint: {hint}"));
    let count = step.count.iter().map(|count| format!("profile: {}", words(count)));
    for remark in step.callee.iter().cloned().chain(hints).chain(count) {
        out.extend(["  ;; ", &escape::line(&remark)]);
    }
}

fn words(count: &Count) -> String {
    match count {
        Count::Branch(yes, no) => format!("{} true, {} false", grouped(*yes), grouped(*no)),
        Count::Call(runs, reached) => {
            let share = |Reached { function, name, times }: &Reached| {
                format!(", {} to {}", grouped(*times), named(*function, name))
            };
            counted(*runs, "call") + &String::from_iter(reached.iter().map(share))
        }
    }
}
