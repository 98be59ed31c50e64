//! A type tree as the file stores it. From format 26 on, a field may stand for a part that several
//! trees share, and that the file holds once.

use super::cursor::Cursor;
use super::header::{OWN_TREE_FORMAT, SHARED_SUBTREES, SIZED_TREES};
use super::type_tree::{Meaning, Node};
use crate::model::{Error, Model, Result};
use std::collections::HashMap;

/// That of Unity 6.7.
const NEWEST_FORMAT: u64 = 33;
const IS_SHARED: u64 = 0x20;
const IS_ALIGNED: u64 = 0x4000;
/// A name with this bit is in Unity's own list of strings, and not in the file.
const IS_COMMON: u64 = 1 << 31;
const COMMON_NAME: u64 = IS_COMMON | 427;
const MAX_CLASS_BYTES: usize = 256;
/// A field stores its level in one byte.
const MAX_LEVEL: u64 = 255;
/// How many fields the shared parts may add to all the trees of a file. The largest class, the
/// particle system, has about five thousand.
pub const MAX_SHARED_FIELDS: usize = 1 << 21;

pub type Hash = [u8; 16];

pub struct Blob {
    /// The name of its class, if the file spells that out.
    pub class: Option<String>,
    /// Each comes before its children, with its index into `shared` if it stands for such a part.
    fields: Vec<(Node, Option<u64>)>,
    shared: Vec<Hash>,
    offset: u64,
}

pub fn hash(cursor: &mut Cursor) -> Result<Hash> {
    Ok(cursor.bytes(16)?.try_into().expect("it has that length"))
}

impl Blob {
    /// Reads what follows the hash of a tree. Gives `None` if a build keeps the tree in another
    /// file, and if the tree has a newer format, which is a warning.
    pub fn read_sized(cursor: &mut Cursor, format: u64, model: &mut Model) -> Result<Option<Blob>> {
        let (size, start) = (cursor.word()?, cursor.offset());
        cursor.skip(size)?;
        if size == 0 {
            return Ok(None);
        }
        let after = cursor.rest.clone();
        cursor.rest = start..after.start;
        let (_magic, own) = (cursor.word()?, cursor.word()?);
        let blob = if format >= OWN_TREE_FORMAT && own > NEWEST_FORMAT {
            let message = format!(
                "its type trees have the format {own}, newer than the {NEWEST_FORMAT} that this reader \
                 knows, and are not used"
            );
            if model.problems.iter().all(|problem| problem.message != message) {
                model.problem(Error::at(start + 4, message).warning());
            }
            None
        } else {
            Some(Blob::read(cursor, format)?)
        };
        cursor.rest = after;
        Ok(blob)
    }

    pub fn read(cursor: &mut Cursor, format: u64) -> Result<Blob> {
        let (count, strings_size) = (cursor.word()?, cursor.word()?);
        let (offset, width) = (cursor.offset(), if format >= 19 { 32 } else { 24 });
        cursor.skip(count * width)?;
        let strings = cursor.bytes(strings_size)?.to_vec();
        let end = std::mem::replace(&mut cursor.rest.start, offset);
        let text = |at: u64| strings.get(at as usize..).unwrap_or_default();

        let mut blob = Blob { class: None, fields: Vec::new(), shared: Vec::new(), offset };
        let mut deepest = 0;
        for index in 0..count {
            let (at, _version) = (cursor.offset(), cursor.skip(2)?);
            let (level, flags) = (cursor.number(1)?, cursor.number(1)?);
            let (type_name, name, size) = (cursor.word()?, cursor.word()?, cursor.word()?);
            cursor.skip(4)?;
            let is_aligned = cursor.word()? & IS_ALIGNED != 0;
            let part = cursor.number(width - 24)?;
            if level > deepest || (level == 0) != (index == 0) {
                return Err(Error::at(at, "a field of its tree has no parent"));
            }
            deepest = level + 1;
            if index == 0 {
                let name = text(type_name).split(|&byte| byte == 0).next().unwrap_or_default();
                let fits = (1..MAX_CLASS_BYTES).contains(&name.len());
                blob.class = fits.then(|| String::from_utf8_lossy(name).into_owned());
            }
            let meaning = Meaning::of(if name == COMMON_NAME { b"m_Name\0" } else { text(name) });
            let part = (format >= SHARED_SUBTREES && flags & IS_SHARED != 0).then_some(part);
            blob.fields.push((Node { level, flags, is_aligned, size, meaning, end: 0 }, part));
        }
        cursor.rest.start = end;
        if format >= SHARED_SUBTREES && cursor.left() > 0 {
            blob.shared = (0..cursor.word()?).map(|_| hash(cursor)).collect::<Result<_>>()?;
        }
        Ok(blob)
    }

    /// Reads the tree of a type.
    pub fn of_type(cursor: &mut Cursor, format: u64, model: &mut Model) -> Result<Option<Blob>> {
        if format < SIZED_TREES {
            return Blob::read(cursor, format).map(Some);
        }
        hash(cursor)?;
        Blob::read_sized(cursor, format, model)
    }
}

/// The parts that the trees of a file share.
pub struct Shared {
    /// `None` for one that could not be read from this file.
    pub parts: HashMap<Hash, Option<Blob>>,
    /// How many more fields they may add.
    pub left: usize,
}

impl Shared {
    /// All the fields of a tree, or `None` if a part of it is in another file.
    pub fn fields_of(&mut self, blob: &Blob) -> Result<Option<Vec<Node>>> {
        let mut nodes = Vec::with_capacity(blob.fields.len());
        // Each has the fields that are still to come, and the level of the field that it is a part of.
        let mut open = vec![(blob, blob.fields.iter(), 0)];
        while let Some((own, fields, depth)) = open.last_mut() {
            let Some(&(node, part)) = fields.next() else {
                open.pop();
                continue;
            };
            let fault = |message| Error::at(own.offset, message);
            let mut node = Node { level: node.level + *depth, ..node };
            if node.level > MAX_LEVEL {
                return Err(fault("a shared part of its tree is too deep, or contains itself"));
            }
            if let Some(index) = part {
                let hash = usize::try_from(index).ok().and_then(|index| own.shared.get(index));
                let part = hash.and_then(|hash| self.parts.get(hash));
                let part = part.ok_or_else(|| fault("a shared part of its tree is missing"))?;
                let Some(part) = part else { return Ok(None) };
                let left = self.left.checked_sub(part.fields.len());
                self.left = left.ok_or_else(|| fault("its trees have too many fields"))?;
                // The field takes the place of the part's first.
                let mut fields = part.fields.iter();
                node.flags |= fields.next().map_or(0, |(first, _)| first.flags);
                open.push((part, fields, node.level));
            }
            nodes.push(node);
        }
        Ok(Some(nodes))
    }
}
