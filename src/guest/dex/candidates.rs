//! Tells quickly which classes may refer to anything that the user searches for.

use super::class::{Class, Id};
use super::container::{Container, File};
use super::kind::Kind;
use super::visitor::Visitor;
use super::{bytecode, item};
use crate::model::Result;
use crate::reader::Reader;
use crate::words::{Mask, Words};
use std::collections::BTreeSet;

/// A class that cannot be read is among them, so that the search for its references tells of the damage.
pub fn classes<'c, 'a>(
    container: &Container,
    classes: &'c [Class<'a>],
    words: &Words,
) -> Vec<&'c Class<'a>> {
    if words.accepts(0) {
        return classes.iter().collect();
    }
    let name = |class: &Class| container.files[class.file].descriptor(class.own_type).ok();
    let mut names = BTreeSet::new();
    for classes in classes.chunk_by(|a, b| a.file == b.file) {
        match Rows::of(&container.files[classes[0].file], words) {
            Ok(None) => {}
            Ok(Some(rows)) => names.extend(classes.iter().filter(|it| rows.touch(it)).map(name)),
            Err(_) => names.extend(classes.iter().map(name)),
        }
    }
    // The host tells classes of one name apart by their order, so it needs all of them or none.
    classes.iter().filter(|class| names.contains(&name(class))).collect()
}

/// For each row of a file, whether it may be a match or have one in its signature.
struct Rows<'f, 'a> {
    file: &'f File<'a>,
    words: &'f Words<'f>,
    strings: Vec<Mask>,
    types: Vec<bool>,
    prototypes: Vec<bool>,
    fields: Vec<bool>,
    methods: Vec<bool>,
}

impl<'f, 'a> Rows<'f, 'a> {
    /// `None` if nothing in the file can match.
    fn of(file: &'f File<'a>, words: &'f Words<'f>) -> Result<Option<Self>> {
        let strings = rows(file, Kind::String, |index| Ok(words.mask(file.string(index)?)))?;
        let mask = |masks: &[Mask], at: u32| masks.get(at as usize).copied().unwrap_or(Mask::MAX);
        let descriptors = rows(file, Kind::Type, |index| {
            Ok(mask(&strings, file.row(Kind::Type, index)?.u32()?))
        })?;
        let types = Vec::from_iter(descriptors.iter().map(|&it| words.accepts(it)));
        let parameters = rows(file, Kind::Prototype, |index| {
            let prototype = file.prototype(index)?;
            let all = prototype.parameters.iter().chain([prototype.result]);
            Ok(all.fold((0, false), |(words, is_match), it| {
                (words | mask(&descriptors, it), is_match || has(&types, it))
            }))
        })?;
        let (parameters, prototypes): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
        let members = |kind, masks: &[Mask], matches: &[bool]| {
            rows(file, kind, |index| {
                let Id { class, name, signature } = Id::read(file, kind, index)?;
                let own = mask(&descriptors, class) | mask(&strings, name);
                Ok(words.accepts_member(own, mask(masks, signature)) || has(matches, signature))
            })
        };
        let fields = members(Kind::Field, &descriptors, &types)?;
        let methods = members(Kind::Method, &parameters, &prototypes)?;
        // Any string may name a type, in a generic signature.
        let may_match = strings.iter().any(|&it| words.accepts(it))
            || fields.contains(&true)
            || methods.contains(&true);
        Ok(may_match.then_some(Rows { file, words, strings, types, prototypes, fields, methods }))
    }

    fn touch(&self, class: &Class) -> bool {
        let mut seeker = Seeker { rows: self, is_found: false, strings: 0, depth: 0 };
        seeker.follow(Kind::Class, class.row, class.offset).is_err()
            || seeker.is_found
            || self.words.accepts(seeker.strings)
    }
}

fn rows<T>(file: &File, kind: Kind, each: impl FnMut(u32) -> Result<T>) -> Result<Vec<T>> {
    (0..file.count(kind)).map(each).collect()
}

/// A row that is not there counts as a match.
#[inline(always)]
fn has(rows: &[bool], index: u32) -> bool {
    rows.get(index as usize) != Some(&false)
}

struct Seeker<'r> {
    rows: &'r Rows<'r, 'r>,
    is_found: bool,
    /// The words of all strings so far, since a generic signature comes in pieces.
    strings: Mask,
    depth: u32,
}

impl Seeker<'_> {
    fn follow(&mut self, kind: Kind, target: u32, from: u64) -> Result<()> {
        let file = self.rows.file;
        let mut item = file.item(kind, target, from)?;
        item::expect_depth(self.depth, from)?;
        self.depth += 1;
        item::read(file, kind, &mut item, self).map(|()| self.depth -= 1)
    }
}

impl Visitor for Seeker<'_> {
    #[inline(always)]
    fn refer(&mut self, kind: Kind, target: u32, from: u64) -> Result<()> {
        let Rows { strings, types, prototypes, fields, methods, .. } = self.rows;
        match kind {
            Kind::String => self.strings |= strings.get(target as usize).unwrap_or(&0),
            Kind::Type => self.is_found |= has(types, target),
            Kind::Prototype => self.is_found |= has(prototypes, target),
            Kind::Field => self.is_found |= has(fields, target),
            Kind::Method => self.is_found |= has(methods, target),
            Kind::DebugInfo => {}
            _ if self.is_found => {}
            _ => return self.follow(kind, target, from),
        }
        Ok(())
    }

    fn instructions(&mut self, instructions: Reader) -> Result<()> {
        bytecode::walk(instructions, self)
    }
}
