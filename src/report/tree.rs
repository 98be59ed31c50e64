//! A size tree, as text and as JSON.

use super::{Document, escape, size};
use crate::model::{Node, Report};
use serde::Serialize;
use std::io::{self, Write};

pub fn json(out: &mut dyn Write, report: &Report, tree: Option<&Node>) -> io::Result<()> {
    #[derive(Serialize)]
    struct Tree<'a> {
        tree: Option<&'a Node>,
    }
    super::json(out, &Document::new(report, Tree { tree }))
}

pub fn text(out: &mut dyn Write, root: &Node) -> io::Result<()> {
    rows(out, root, root.bytes.max(1), 0)
}

fn rows(out: &mut dyn Write, node: &Node, total: u64, depth: usize) -> io::Result<()> {
    let share = node.bytes as f64 * 100.0 / total as f64;
    writeln!(
        out,
        "{:>9} {share:5.1}%  {}{}",
        size(node.bytes),
        "  ".repeat(depth),
        escape::line(&node.name)
    )?;
    node.children.iter().try_for_each(|child| rows(out, child, total, depth + 1))
}
