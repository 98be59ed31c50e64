//! The 21 rows of R8's `cf_segments`, as facts: `size.ROW` and `count.ROW`.
//!
//! The rows have the true sizes. By its source, R8 counts one class too many, makes each load,
//! store and jump one byte too long, and does not handle a dynamic constant, which has 5 bytes. It
//! gives a `tableswitch` of n cases 18 + 4n bytes, and a `lookupswitch` 10 + 16n or, with its other
//! parser library, 10 + 8n. They really have 13 + 4n and 9 + 8n, and up to 3 bytes of padding.

use super::class::Class;
use super::tally::{Group, Part, Tally};
use crate::model::Model;

/// The attributes that are not counted under `OtherClassAttributes`.
const NAMED: [&[u8]; 5] =
    [b"InnerClasses", b"BootstrapMethods", b"LineNumberTable", b"LocalVariableTable", b"StackMap"];

pub fn facts(class: &Class, tally: &Tally, model: &mut Model) {
    let attributes = |wanted: &dyn Fn(&[u8]) -> bool| -> Part {
        tally
            .attributes
            .iter()
            .filter(|(name, _)| wanted(name))
            .map(|&(_, size)| Part::one(size))
            .sum()
    };
    let [inner, bootstrap, lines, locals, old_maps] =
        NAMED.map(|named| attributes(&|name| name == named));
    let (methods, maps) = (tally.code_headers, tally.stack_map_headers);
    let rows = [
        ("Total", Part::one(class.size())),
        ("ClassFile", Part::one(24)),
        ("ConstantPool", class.pool.constants().map(|constant| Part::one(constant.size())).sum()),
        ("Interfaces", Part::each(class.interfaces.rest().len() / 2, 2)),
        ("InnerClasses", inner),
        ("BootstrapMethodAttributes", bootstrap),
        ("OtherClassAttributes", attributes(&|name| !NAMED.contains(&name))),
        ("FieldInfo", Part::each(class.fields.len(), 8)),
        ("Method", Part::each(class.methods.len(), 8)),
        ("Code", Part { bytes: methods.bytes + tally.bytecode().bytes, ..methods }),
        ("ExceptionTable", tally.handlers),
        ("StackMapTable", Part { bytes: maps.bytes + old_maps.bytes, ..maps }),
        ("StackMapTableOtherEntries", tally.other_frames),
        ("StackMapFullFrame", tally.full_frames),
        ("LineNumberTable", lines),
        ("LocalVariableTable", locals),
        ("Loads", tally.instructions[Group::Loads as usize]),
        ("Jumps", tally.instructions[Group::Jumps as usize]),
        ("Stores", tally.instructions[Group::Stores as usize]),
        ("MaxLocal", Part { bytes: tally.max_locals, ..methods }),
        ("MaxStack", Part { bytes: tally.max_stack, ..methods }),
    ];
    for (row, part) in rows {
        model.fact(&format!("size.{row}"), part.bytes);
        model.fact(&format!("count.{row}"), part.count);
    }
}
