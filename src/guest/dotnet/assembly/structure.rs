//! The size tree by the parts of the file.

use super::bodies::Assembly;
use super::ledger::Ledger;
use crate::dotnet::image::DataDirectory;
use crate::dotnet::image::ready_to_run::ReadyToRun;
use crate::dotnet::metadata::signature::{Primitive, VALUE_TYPE};
use crate::dotnet::metadata::{Column, Row, Table, Token};
use crate::model::{Extent, Model, Parent, Result};
use crate::pe::Pe;
use object::pe;
use std::collections::HashMap;
use std::ops::Range;

/// Adds a node under `root` for every part of the file whose bytes are still free in `ledger`.
pub fn add(assembly: &Assembly, ledger: &mut Ledger, root: Parent, model: &mut Model) {
    let Assembly { image, metadata, input, .. } = assembly;
    let place = |directory| image.sections.locate(directory);
    let directories = image.pe.as_ref().map_or_else(Default::default, |pe| pe.directories);
    // The code is inside the range of the headers, so it must be taken first.
    model.section_at(root, "native code", ledger.take_all(image.wasm_code.clone()), 1);
    model.section_at(
        root,
        "headers",
        ledger.take_all([image.headers.clone(), image.cli_header.clone()]),
        1,
    );

    let mut parts = Vec::new();
    let tables = Table::ALL.iter().map(|&table| {
        (format!("{table:?}"), ledger.take(metadata.stored(table)), metadata.count(table).into())
    });
    parts.extend(tables);
    parts.push(("(other tables)".into(), ledger.take_all(metadata.other_tables()), 1));
    let heaps = metadata.streams.iter().filter(|stream| !stream.has_tables());
    let mut rest: Vec<_> =
        heaps.map(|stream| (stream.name.clone(), ledger.take(stream.stored.clone()), 1)).collect();
    rest.push(("headers".into(), ledger.take(image.metadata.clone()), 1));
    let parent = model.node(root, "section", "metadata", 0, 1);
    group(model, parent, "tables", "table", parts);
    rest.into_iter()
        .for_each(|(name, extent, count)| model.section_at(parent, name, extent, count));

    let mut parts = ["headers", "instructions", "exception clauses"]
        .map(|name| (name.into(), Extent::new(), 0));
    for body in assembly.bodies().filter_map(|(_, body)| body.ok()) {
        let code = body.code.span();
        for (part, range) in parts.iter_mut().zip([
            body.extent.start..code.start,
            code.clone(),
            code.end..body.extent.end,
        ]) {
            let free = ledger.take(range);
            part.2 += u64::from(!free.is_empty());
            part.1.extend(free);
        }
    }
    group(model, root, "IL", "section", parts.into());
    let data = assembly.field_data();
    model.section_at(
        root,
        "field data",
        ledger.take_all(data.values().cloned()),
        data.len() as u64,
    );

    let resource =
        |row: Row| Some((row.name().ok()?.into(), ledger.take(assembly.resource(row).ok()??), 1));
    group(
        model,
        root,
        "resources",
        "resource",
        metadata.rows(Table::ManifestResource).filter_map(resource).collect(),
    );

    if let Some(native) = ReadyToRun::read(*input, image) {
        let code = ledger.take_all(native.code(*input, image));
        let tables = native
            .tables
            .iter()
            .map(|(_, table)| *table)
            .chain([directories[pe::IMAGE_DIRECTORY_ENTRY_EXCEPTION]])
            .filter_map(place);
        let tables = ledger.take_all(tables.chain([native.header.clone()]));
        let parts = vec![
            ("functions".into(), code, 1),
            ("tables".into(), tables, native.tables.len() as u64),
        ];
        group(model, root, "native code", "section", parts);
    }
    for (name, parts) in [
        ("strong name signature", &[image.strong_name][..]),
        ("debug directory", &[image.debug]),
        ("Win32 resources", &[directories[pe::IMAGE_DIRECTORY_ENTRY_RESOURCE]]),
        (
            "imports",
            &[
                directories[pe::IMAGE_DIRECTORY_ENTRY_IMPORT],
                directories[pe::IMAGE_DIRECTORY_ENTRY_IAT],
            ],
        ),
        ("relocations", &[directories[pe::IMAGE_DIRECTORY_ENTRY_BASERELOC]]),
    ] {
        model.section_at(root, name, ledger.take_all(parts.iter().copied().filter_map(place)), 1);
    }
    let debug = image.debug_entries(*input);
    for (name, is_pdb) in [("embedded PDB", true), ("debug directory", false)] {
        let data = debug
            .iter()
            .filter(|entry| entry.is_embedded_pdb() == is_pdb)
            .filter_map(|entry| place(entry.data));
        model.section_at(root, name, ledger.take_all(data), u64::from(is_pdb));
    }
    model.section_at(
        root,
        "certificates",
        ledger.take_all(image.pe.as_ref().map(Pe::certificates)),
        1,
    );
    for section in &image.sections.0 {
        model.section_at(
            root,
            format!("rest of {}", section.name),
            ledger.take(section.stored.clone()),
            1,
        );
    }
}

/// Adds a section with a child for each name, extent and count in `parts`. Empty parts are left out,
/// and so is a section without any.
fn group(
    model: &mut Model,
    parent: Parent,
    name: &str,
    kind: &str,
    mut parts: Vec<(String, Extent, u64)>,
) {
    parts.retain(|part| !part.1.is_empty());
    if !parts.is_empty() {
        let parent = model.node(parent, "section", name, 0, 1);
        for (name, extent, count) in parts {
            model.node_at(parent, kind, name, extent, count);
        }
    }
}

impl Assembly<'_> {
    /// The content of a ManifestResource, unless that is in another file.
    pub fn resource(&self, row: Row) -> Result<Option<Range<u64>>> {
        if row.follow_optional(Column::Implementation)?.is_some() {
            return Ok(None);
        }
        let content = self.image.sections.locate(self.image.resources).and_then(|all| {
            let start = all.start + u64::from(row.get(Column::Offset)) + 4;
            let end = start
                + u64::from(u32::from_le_bytes(*self.input.read(start - 4, 4).first_chunk()?));
            (end <= all.end).then_some(start..end)
        });
        content.map(Some).ok_or_else(|| row.error(Column::Offset, "is not that of a resource"))
    }

    /// Finds the initial data of each field that has some, such as the elements of a constant
    /// array.
    pub fn field_data(&self) -> HashMap<Token, Range<u64>> {
        let layouts = self.metadata.rows(Table::ClassLayout);
        let sizes: HashMap<_, _> =
            layouts.map(|row| (row.reference(Column::Parent), row.get(Column::Size))).collect();
        let data = |row: Row| {
            let field = row.follow(Column::Parent).ok()?;
            let mut signature = field.blob(Column::Signature).ok()?;
            signature.skip(1).and_then(|()| signature.skip_modifiers()).ok()?;
            let size = match signature.u8().ok()? {
                VALUE_TYPE => *sizes.get(&signature.type_token().ok())?,
                code => Primitive::of(code)?.size.into(),
            };
            Some((
                field.token(),
                self.image.sections.locate(DataDirectory { rva: row.get(Column::Rva), size })?,
            ))
        };
        self.metadata.rows(Table::FieldRva).filter_map(data).collect()
    }
}
