//! The size tree: classes, and then assets, in the file itself and in its resource files.

use super::asset::Asset;
use super::resources::{Piece, Resource};
use super::table::Table;
use crate::model::{Model, Parent};

/// Objects start at a multiple of this at most, so a larger gap is not padding.
const ALIGNMENT: u64 = 16;

pub struct Plan {
    pub by_owner: bool,
    pub has_ranges: bool,
}

impl Plan {
    pub fn build(
        &self,
        table: &Table,
        assets: &[Asset],
        resources: Vec<Resource>,
        model: &mut Model,
    ) {
        self.sections(table, model);
        let pieces = assets.iter().map(|asset| Piece { asset, range: asset.object.range.clone() });
        self.classes(None, pieces.collect(), true, model);
        for Resource { path, pieces } in resources {
            let file = model.node(None, "file", &path, 0, 1);
            // The owners of all files are joined, and there each asset must count once.
            self.classes(file, pieces, !self.by_owner, model);
            model.covers.push(path);
        }
    }

    fn sections(&self, table: &Table, model: &mut Model) {
        let (header, list) = (&table.header, &table.object_list);
        let parent = self.by_owner.then(|| model.node(None, "section", "(asset tables)", 0, 1));
        let parent = parent.flatten();
        for (name, range, count) in [
            ("header", 0..header.table.start, 1),
            ("types", header.table.start..list.start, table.types.len()),
            ("object list", list.clone(), table.objects.len()),
            ("references", list.end..header.table.end, 1),
        ] {
            model.section_at(parent, name, vec![range], count as u64);
        }
        let mut end = header.data.start.min(header.data.end);
        let mut padding = end - header.table.end;
        for object in &table.objects {
            padding += Some(object.range.start - end).filter(|&gap| gap < ALIGNMENT).unwrap_or(0);
            end = object.range.end;
        }
        model.section(parent, "padding", padding, 1);
    }

    fn classes(&self, mut parent: Parent, mut pieces: Vec<Piece>, counts: bool, model: &mut Model) {
        if self.by_owner && !pieces.is_empty() {
            parent = model.node(parent, "package", "(assets)", 0, counts.into());
        }
        let add = |model: &mut Model, parent, kind, name: &str, all: &[Piece], own: &[Piece]| {
            let bytes = own.iter().map(|piece| piece.range.end - piece.range.start).sum();
            let node = model.node(parent, kind, name, bytes, all.len() as u64 * u64::from(counts));
            if self.has_ranges {
                model.place(node, own.iter().map(|piece| piece.range.clone()));
            }
            node
        };
        pieces.sort_unstable_by_key(|piece| (piece.asset.class, &piece.asset.name));
        for class in pieces.chunk_by(|a, b| a.asset.class == b.asset.class) {
            let name = class[0].asset.class;
            if class.iter().all(|piece| piece.asset.name.is_none()) {
                add(model, parent, "type", name, class, class);
                continue;
            }
            let node = add(model, parent, "type", name, class, &[]);
            for alike in class.chunk_by(|a, b| a.asset.name == b.asset.name) {
                let name = alike[0].asset.name.as_deref().filter(|name| !name.is_empty());
                add(model, node, "asset", name.unwrap_or("(unnamed)"), alike, alike);
            }
        }
    }
}
