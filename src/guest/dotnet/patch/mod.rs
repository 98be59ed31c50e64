//! Replaces the body of one method.

mod debug;
mod file;
mod lines;

use super::assembly::{Assembly, select};
use super::cil::opcode::Shape;
use super::cil::stack::Depths;
use super::cil::{Body, Fault, Instruction, Place, sort_regions, verify};
use super::metadata::{Metadata, Row, Table, Token};
use super::text::{Symbols, assemble, token_text};
use crate::format::Options;
use crate::input::Output;
use crate::model::{Error, Model, Result, Value};
use file::PatchedFile;
use lines::Moves;

/// The file that an edit is to write.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Assembly,
    /// The PDB beside it, or nothing if that does not change.
    Pdb,
}

pub fn patch(
    assembly: &Assembly,
    options: &Options,
    product: Product,
    output: &mut dyn Output,
) -> Result<Model> {
    let mut model = Model::default();
    let mut file = PatchedFile::open(assembly, &mut model)?;
    let method = only_method(&assembly.metadata, options)?;
    let Some(old) = assembly.body(method) else {
        return Err(Error::new(format!("{} has no IL to replace", method.full_name()?)));
    };
    if old.as_ref().is_ok_and(|body| body.is_stripped()) || assembly.is_all_stripped() {
        return Err(Error::new(format!(
            "the IL of {} was stripped, so code that was compiled ahead of time would run in place of the edit",
            method.full_name()?
        )));
    }
    // Errors in the old body are ignored, so that a damaged body can be replaced too.
    let old: Vec<_> = old.iter().flat_map(|body| body.instructions().flatten()).collect();

    let path = options.get("il-path").unwrap_or("il");
    let text = options.get("il").unwrap_or_default().replace("\r\n", "\n").replace('\r', "\n");
    let mut symbols = Symbols::new(&assembly.metadata);
    let mut new = assemble(path, &text, method, &old, &mut symbols)?;
    if let Some(line) = new.other_method {
        let message =
            "this is not the method being replaced, whose name and signature stay as they are";
        model.problem(new.at_line(line, message).warning());
    }
    let metadata = symbols.builder.write(method.token(), file.body_rva())?;
    let method = metadata.row(method.token())?;
    sort_regions(&mut new.body.regions);
    let depths = Depths::of(&new.body, &metadata, method.body_returns_value()?);
    let is_lost =
        |index: &usize| new.body.code[*index].origin.is_none() && depths.before[*index].is_none();
    if let Some(index) = (0..new.body.code.len()).find(is_lost).filter(|_| depths.fault.is_none()) {
        let message = "nothing reaches this instruction; to take over the jumps to another, put that one's label alone on a line above";
        model.problem(
            new.locate(Fault { place: Place::Instruction(index), message: message.into() })
                .warning(),
        );
    }
    let header = &mut new.body.header;
    header.max_stack = header.max_stack.max(depths.peak.try_into().unwrap_or(u16::MAX));
    if let Err(fault) = verify(&new.body, method) {
        model.problem(new.locate(fault));
        return Ok(model);
    }

    let body = &new.body.encode();
    file.append(body);
    let edit = Moves::between(&old, &new.body).map(|moves| debug::Edit {
        method: method.number,
        moves,
        body,
    });
    let pdb = edit.map(|edit| edit.follow(assembly, options, &mut file, &mut model)).transpose()?;
    output.write(&match product {
        Product::Assembly => file.with(metadata.bytes())?,
        Product::Pdb => pdb.flatten().unwrap_or_default(),
    });
    model.fact("method", method.full_name()?);
    model.fact(
        "old_il_bytes",
        old.iter().map(|(_, instruction)| u64::from(instruction.size())).sum::<u64>(),
    );
    model.fact(
        "il_bytes",
        new.body.code.iter().map(|instruction| u64::from(instruction.size())).sum::<u64>(),
    );
    model.fact("max_stack", u64::from(new.body.header.max_stack));
    for &token in &symbols.builder.added {
        add_reference(&metadata, token, &mut model)?;
    }
    add_offsets(&old, &new.body, &mut model);
    Ok(model)
}

fn only_method<'a>(metadata: &'a Metadata, options: &Options) -> Result<Row<'a>> {
    const SHOWN: usize = 10;
    let glob = options.get("method").unwrap_or("*");
    match &select(metadata, options)[..] {
        [method] => Ok(*method),
        [] => Err(Error::new(format!("no method matches `{glob}`; `hints list` shows the names"))),
        all => {
            let name = |row: &Row| {
                Ok(format!("{}{} = {}", row.full_name()?, row.overload()?[1], row.token()))
            };
            let names = all.iter().take(SHOWN).map(name).collect::<Result<Vec<_>>>()?.join("; ");
            let more = if all.len() > SHOWN { "; ..." } else { "" };
            Err(Error::new(format!(
                "{} methods match `{glob}`; name one, or give its token: {names}{more}",
                all.len()
            )))
        }
    }
}

fn add_reference(metadata: &Metadata, token: Token, model: &mut Model) -> Result<()> {
    let name = match metadata.get(token) {
        Some(row) if matches!(row.table, Table::AssemblyRef | Table::ModuleRef) => {
            format!("[{}]", row.name()?)
        }
        Some(row) if let Ok(types) = row.locals() => format!(".locals ({})", types.join(", ")),
        _ => token_text(metadata, Shape::Type, token)?,
    };
    model.item("added", name, None).with("token", token.to_string());
    Ok(())
}

/// An item for each instruction, with its `old` offset unless it is new, and its `new` one unless it was removed.
fn add_offsets(old: &[(u32, Instruction)], new: &Body, model: &mut Model) {
    let mut kept: Vec<_> = new.code.iter().filter_map(|instruction| instruction.origin).collect();
    kept.sort_unstable();
    let removed = old
        .iter()
        .filter(|(offset, _)| kept.binary_search(offset).is_err())
        .map(|(_, old)| (old, None));
    for (instruction, offset) in
        new.code.iter().zip(new.offsets().into_iter().map(Some)).chain(removed)
    {
        let item = model.item("instruction", instruction.op.name, Some(instruction.size().into()));
        for (key, offset) in [("old", instruction.origin), ("new", offset)] {
            if let Some(offset) = offset {
                item.with(key, Value::Number(offset.into()));
            }
        }
    }
}
