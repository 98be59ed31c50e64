//! A type tree, in which a file describes the fields of a class. Bundles mostly have them.

use super::classes::{self, MONO_BEHAVIOUR};
use super::cursor::Cursor;
use super::fields::{Fields, Streamed};
use crate::model::{Error, Result};

const IS_ARRAY: u64 = 1;
/// The field holds objects that other trees describe, under `[SerializeReference]`. From format 25
/// on, those lie before the field with the last of these flags, and no tree describes that place.
/// Only a script has any, and its name comes before them.
const IS_REFERENCE: u64 = 2 | 4 | 0x10;

/// What a field tells of an asset.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Nothing,
    Name,
    /// A shader keeps its real name in here.
    ParsedForm,
    /// An offset, a size and a path.
    StreamData,
    /// A path, an offset and a size.
    Resource,
    Width,
    Height,
    Depth,
    Format,
}

const MEANINGS: &[(&[u8], Meaning)] = &[
    (b"m_Name\0", Meaning::Name),
    (b"m_ParsedForm\0", Meaning::ParsedForm),
    (b"m_StreamData\0", Meaning::StreamData),
    (b"m_Resource\0", Meaning::Resource),
    (b"m_ExternalResources\0", Meaning::Resource),
    (b"m_Width\0", Meaning::Width),
    (b"m_Height\0", Meaning::Height),
    (b"m_Depth\0", Meaning::Depth),
    (b"m_CubemapCount\0", Meaning::Depth),
    (b"m_TextureFormat\0", Meaning::Format),
    (b"m_Format\0", Meaning::Format),
];

impl Meaning {
    /// `name` goes on after its zero.
    pub fn of(name: &[u8]) -> Meaning {
        let known = MEANINGS.iter().find(|(known, _)| name.starts_with(known));
        known.map_or(Meaning::Nothing, |&(_, meaning)| meaning)
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    pub level: u64,
    pub flags: u64,
    pub is_aligned: bool,
    /// Its bytes, if it has no children.
    pub size: u64,
    pub meaning: Meaning,
    /// The index after its last descendant, once it is in a tree.
    pub end: usize,
}

pub struct TypeTree {
    /// Each comes before its children. The first is the class itself.
    nodes: Vec<Node>,
    /// The index after the last field that tells something.
    telling_end: usize,
    has_references: bool,
}

impl TypeTree {
    /// Gives `None` if there are no fields. No field is more than one level below the one before it.
    pub fn new(mut nodes: Vec<Node>, class: i32) -> Option<TypeTree> {
        let mut open = Vec::<usize>::new();
        for index in 0..nodes.len() {
            open.drain(nodes[index].level as usize..).for_each(|closed| nodes[closed].end = index);
            open.push(index);
            nodes[index].end = nodes.len();
        }
        let has_references = nodes.iter().any(|node| node.flags & IS_REFERENCE != 0);
        let mut tree = TypeTree { nodes, telling_end: 0, has_references };
        tree.keep_meanings(class);
        Some(tree).filter(|tree| !tree.nodes.is_empty())
    }

    /// Takes the meaning from each field that only has the name of one that tells something.
    fn keep_meanings(&mut self, class: i32) {
        let (is_texture, mut in_parsed_form) = (classes::is_texture(class), false);
        let (is_script, mut has_name) = (class == MONO_BEHAVIOUR, false);
        for (index, node) in self.nodes.iter_mut().enumerate() {
            let descendants = node.end - index - 1;
            let fits = match node.meaning {
                Meaning::Nothing => false,
                // A string has an array, which has a size and an element.
                Meaning::Name => descendants == 3 && !(is_script && has_name),
                _ if is_script => false,
                Meaning::ParsedForm => node.level == 1,
                Meaning::StreamData | Meaning::Resource => descendants == 6,
                _ => is_texture && descendants == 0 && node.size == 4,
            };
            let is_inner_name = node.level == 2 && in_parsed_form && node.meaning == Meaning::Name;
            if fits && (node.level == 1 || is_inner_name) {
                has_name |= node.meaning == Meaning::Name;
                self.telling_end = node.end;
            } else {
                node.meaning = Meaning::Nothing;
            }
            if node.level == 1 {
                in_parsed_form = node.meaning == Meaning::ParsedForm;
            }
        }
    }

    /// Reads an object as far as it tells something, or to its end if `is_thorough`.
    pub fn walk(&self, cursor: &mut Cursor, is_thorough: bool, fields: &mut Fields) -> Result<()> {
        let is_whole = is_thorough && !self.has_references;
        let steps = 256 + 16 * cursor.left();
        let end = if is_whole { self.nodes.len() } else { self.telling_end };
        Walk { nodes: &self.nodes, end, cursor, fields, steps }.siblings(1, end)?;
        match cursor.left() {
            left @ 4.. if is_whole => {
                Err(Error::at(cursor.offset(), format!("{left} bytes follow its last field")))
            }
            _ => Ok(()),
        }
    }
}

struct Walk<'a, 'input> {
    nodes: &'a [Node],
    /// The index of the first field that is not wanted.
    end: usize,
    cursor: &'a mut Cursor<'input>,
    fields: &'a mut Fields,
    /// Fields may be empty, so this keeps the time in proportion to the object.
    steps: u64,
}

impl Walk<'_, '_> {
    fn siblings(&mut self, mut index: usize, end: usize) -> Result<()> {
        while index < end.min(self.end) {
            self.field(index)?;
            index = self.nodes[index].end;
        }
        Ok(())
    }

    fn field(&mut self, index: usize) -> Result<()> {
        let (node, cursor, fields) = (&self.nodes[index], &mut *self.cursor, &mut *self.fields);
        let Some(steps) = self.steps.checked_sub(1) else {
            return Err(Error::at(
                cursor.offset(),
                "its type has far more fields than it has bytes",
            ));
        };
        self.steps = steps;
        match node.meaning {
            Meaning::Name => fields.name = Some(cursor.string()?),
            Meaning::StreamData => {
                let is_wide = self.nodes[index + 1].size == 8;
                fields.streamed = Streamed::read_stream_data(cursor, is_wide)?;
            }
            Meaning::Resource => fields.streamed = Streamed::read_resource(cursor)?,
            Meaning::Width => fields.width = Some(cursor.word()?),
            Meaning::Height => fields.height = Some(cursor.word()?),
            Meaning::Depth => fields.depth = Some(cursor.word()?),
            Meaning::Format => fields.read_format(cursor)?,
            _ if node.end == index + 1 => cursor.skip(node.size)?,
            // The children of an array are its size and its element.
            _ if node.flags & IS_ARRAY != 0 && node.end > index + 2 => self.array(index + 2)?,
            _ => self.siblings(index + 1, node.end)?,
        }
        if node.is_aligned {
            self.cursor.align();
        }
        Ok(())
    }

    fn array(&mut self, index: usize) -> Result<()> {
        let (element, count) = (&self.nodes[index], self.cursor.word()?);
        if element.end == index + 1 && !element.is_aligned {
            return self.cursor.skip(count * element.size);
        }
        (0..count).try_for_each(|_| self.field(index))
    }
}
