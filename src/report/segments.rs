//! The layout of R8's `cf_segments`. Scripts match these lines, so the numbers have no separators.

use crate::model::Pairs;
use std::io::{self, Write};

const ROWS: [&str; 21] = [
    "Total",
    "ClassFile",
    "ConstantPool",
    "Interfaces",
    "InnerClasses",
    "BootstrapMethodAttributes",
    "OtherClassAttributes",
    "FieldInfo",
    "Method",
    "Code",
    "ExceptionTable",
    "StackMapTable",
    "StackMapTableOtherEntries",
    "StackMapFullFrame",
    "LineNumberTable",
    "LocalVariableTable",
    "Loads",
    "Jumps",
    "Stores",
    "MaxLocal",
    "MaxStack",
];

/// `facts` are those of the JVM decoder with its option `segments`.
pub fn text(out: &mut dyn Write, facts: &Pairs) -> io::Result<()> {
    for row in ROWS {
        let [size, count] =
            ["size", "count"].map(|column| facts.count(&format!("{column}.{row}")).unwrap_or(0));
        writeln!(out, "- {row}: {size} / {count}")?;
    }
    writeln!(out)
}
