//! The table of a serialized file: its types, its objects, and its references to other files.

use super::blob::{self, Blob, MAX_SHARED_FIELDS, Shared};
use super::classes::{self, MONO_BEHAVIOUR};
use super::cursor::Cursor;
use super::header::{Header, LARGE_FILES, SHARED_SUBTREES};
use super::type_tree::TypeTree;
use crate::model::{Error, Model, Result};
use std::collections::HashMap;
use std::ops::Range;

/// The format of Unity 5.0.
const OLDEST_FORMAT: u64 = 14;

pub struct Table {
    pub header: Header,
    /// Unity's `BuildTarget`.
    pub platform: i32,
    pub has_type_trees: bool,
    pub types: Vec<Type>,
    /// In the order of the file. They do not overlap.
    pub objects: Vec<Object>,
    /// Where the list of objects lies. The types come before it, and the references after it.
    pub object_list: Range<u64>,
}

/// A class. A `MonoBehaviour` has one type for each script.
pub struct Type {
    pub class: i32,
    /// What objects call it before format 16: its class, or a negative number for a script.
    key: i32,
    pub name: String,
    /// Whether the objects of its class start with their name.
    pub is_named: bool,
    /// Its tree until the parts that it shares have been read.
    blob: Option<Blob>,
    pub tree: Option<TypeTree>,
}

pub struct Object {
    /// What references call it: Unity's path ID.
    pub id: i64,
    pub range: Range<u64>,
    /// An index into the types.
    pub kind: usize,
}

impl Table {
    pub fn read(cursor: &mut Cursor, model: &mut Model) -> Result<Table> {
        let header = Header::read(cursor)?;
        let format = header.format;
        if format < OLDEST_FORMAT {
            return Err(Error::at(8, format!("format {format}, from before Unity 5, is not read")));
        }
        header.check(cursor.file_size)?;
        cursor.rest.end = header.table.end;
        let (platform, has_type_trees) = (cursor.word()? as i32, cursor.number(1)? != 0);
        let (types, objects) = (Vec::new(), Vec::new());
        let mut table =
            Table { header, platform, has_type_trees, types, objects, object_list: 0..0 };
        let within_type = |error: Error| error.within("a type");
        for _ in 0..cursor.word()? {
            let kind = table.read_type(cursor, false, model).map_err(within_type)?;
            table.types.push(kind);
        }
        let start = cursor.offset();
        table.read_objects(cursor).map_err(|error| error.within("the list of objects"))?;
        table.object_list = start..cursor.offset();
        let shared = table.read_references(cursor, model);
        let mut shared = shared.map_err(|error| error.within("the references"))?;
        for kind in &mut table.types {
            let Some(blob) = kind.blob.take() else { continue };
            let nodes = shared.fields_of(&blob).map_err(within_type)?;
            kind.tree = nodes.and_then(|nodes| TypeTree::new(nodes, kind.class));
        }
        Ok(table)
    }

    /// A type that `is_reference` describes a field marked `[SerializeReference]`.
    fn read_type(
        &self,
        cursor: &mut Cursor,
        is_reference: bool,
        model: &mut Model,
    ) -> Result<Type> {
        let (format, key) = (self.header.format, cursor.word()? as i32);
        cursor.skip((format >= 16).into())?;
        let has_script = format >= 17 && cursor.number(2)? < 0x8000;
        let is_script = if format < 16 { key < 0 } else { key == MONO_BEHAVIOUR };
        let class = if is_script { MONO_BEHAVIOUR } else { key };
        // The hash of the script comes before that of the type.
        cursor.skip(if is_script || is_reference && has_script { 32 } else { 16 })?;
        let blob = if self.has_type_trees { Blob::of_type(cursor, format, model)? } else { None };
        if self.has_type_trees && format >= 21 {
            for _ in 0..if is_reference { 3 } else { 0 } {
                cursor.terminated()?;
            }
            let dependencies = if is_reference { 0 } else { cursor.word()? };
            cursor.skip(4 * dependencies)?;
        }
        let known = classes::find(class);
        let name = match (known, blob.as_ref().and_then(|blob| blob.class.clone())) {
            (Some((name, _)), _) => name.into(),
            (None, Some(name)) => name,
            (None, None) => format!("class#{class}"),
        };
        let is_named = known.is_some_and(|(_, is_named)| is_named);
        Ok(Type { class, key, name, is_named, blob, tree: None })
    }

    fn read_objects(&mut self, cursor: &mut Cursor) -> Result<()> {
        let (format, data) = (self.header.format, &self.header.data);
        if format < 16 {
            self.types.sort_unstable_by_key(|kind| kind.key);
        }
        for _ in 0..cursor.word()? {
            cursor.align();
            let (at, id) = (cursor.offset(), cursor.number(8)? as i64);
            let start = cursor.number(if format >= LARGE_FILES { 8 } else { 4 })?;
            let start = start.saturating_add(data.start);
            let range = start..start.saturating_add(cursor.word()?);
            let kind = cursor.word()?;
            let kind = match format {
                ..16 => self.types.binary_search_by_key(&(kind as i32), |kind| kind.key).ok(),
                _ => Some(kind as usize).filter(|&index| index < self.types.len()),
            };
            let kind = kind.ok_or_else(|| Error::at(at, format!("object {id} has no type")))?;
            if range.end > data.end {
                return Err(Error::at(at, format!("object {id} runs past the end of the file")));
            }
            // Older formats repeat the class and the script here.
            cursor.skip(match format {
                14 => 4,
                15 => 5,
                16 => 3,
                _ => 0,
            })?;
            self.objects.push(Object { id, range, kind });
        }
        self.objects.sort_unstable_by_key(|object| (object.range.start, object.range.end));
        match self.objects.array_windows().find(|[a, b]| b.range.start < a.range.end) {
            Some([a, b]) => {
                Err(Error::at(b.range.start, format!("objects {} and {} overlap", a.id, b.id)))
            }
            None => Ok(()),
        }
    }

    /// Of all that follows the objects, only the shared parts of type trees are kept.
    fn read_references(&self, cursor: &mut Cursor, model: &mut Model) -> Result<Shared> {
        let format = self.header.format;
        // Each script is the index of a file, and an object in it.
        for _ in 0..cursor.word()? {
            cursor.skip(4)?;
            cursor.align();
            cursor.skip(8)?;
        }
        // Each file has a GUID and a kind between two paths.
        for _ in 0..cursor.word()? {
            cursor.terminated()?;
            cursor.skip(20)?;
            cursor.terminated()?;
        }
        for _ in 0..if format >= 20 { cursor.word()? } else { 0 } {
            self.read_type(cursor, true, model)?;
        }
        let mut shared = Shared { parts: HashMap::new(), left: MAX_SHARED_FIELDS };
        for _ in 0..if format >= SHARED_SUBTREES { cursor.word()? } else { 0 } {
            shared.parts.insert(blob::hash(cursor)?, Blob::read_sized(cursor, format, model)?);
        }
        cursor.terminated().map(|_| shared)
    }
}
