//! The rules that hold within one item, and that each reference leads to an item of its kind.

use crate::dex::container::File;
use crate::dex::kind::Kind;
use crate::dex::layout::{Bounds, Layout, dangling};
use crate::dex::visitor::{Rising, Visitor, uleb};
use crate::dex::{bytecode, item};
use crate::java::mutf8;
use crate::model::{Error, Model, Result};
use crate::reader::Reader;

struct Checker<'a> {
    layout: &'a Layout<'a>,
    file: &'a File<'a>,
    kind: Kind,
    model: &'a mut Model,
}

/// Says whether every reference leads to an item.
pub fn all(layout: &Layout, model: &mut Model) -> bool {
    let (container, mut end, mut is_linked) = (layout.container, 0, true);
    for (section, items) in container.sections.iter().zip(&layout.items) {
        let (file, kind) = (&container.files[section.file], section.kind);
        let mut checker = Checker { layout, file, kind, model };
        for range in items {
            let is_zero =
                container.bytes[end as usize..range.start as usize].iter().all(|&b| b == 0);
            checker.require(is_zero, end.into(), "padding is not zero");
            end = range.end;
            if let Err(error) = checker.item(layout.content(range)) {
                checker.model.problem(error.within(kind.name()));
                is_linked = false;
            }
        }
    }
    is_linked
}

impl Checker<'_> {
    fn item(&mut self, mut reader: Reader) -> Result<()> {
        item::read(self.file, self.kind, &mut { reader }, self)?;
        let offset = reader.offset();
        match self.kind {
            Kind::StringData => {
                let (units, text) = item::string_data(&mut reader)?;
                let is_sound = mutf8::first_fault(text, false).is_none();
                self.require(is_sound, offset, "a string is not modified UTF-8");
                let fits = !is_sound || mutf8::utf16(text).count() == units as usize;
                self.require(fits, offset, "a string is not as long as it says");
            }
            Kind::Set => {
                let mut types = Rising::default();
                for _ in 0..reader.u32()? {
                    let Some(mut annotation) = self.file.follow(&mut reader)? else { continue };
                    let (_visibility, own_type) = (annotation.u8()?, uleb(&mut annotation)?);
                    self.require(types.accepts(own_type), offset, "a set is not sorted by type");
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Visitor for Checker<'_> {
    fn refer(&mut self, kind: Kind, target: u32, from: u64) -> Result<()> {
        if self.layout.find(self.file, kind, target, 0).is_none() {
            let error = dangling(kind, target, from);
            // Android loads a file whose offsets of debug info lead nowhere.
            if kind != Kind::DebugInfo {
                return Err(error);
            }
            self.model.problem(error.within(self.kind.name()).warning());
        }
        Ok(())
    }

    fn instructions(&mut self, instructions: Reader) -> Result<()> {
        if let Err(error) = bytecode::walk(instructions, &mut Bounds(self.file)) {
            self.model.problem(error.within("instructions"));
        }
        Ok(())
    }

    fn require(&mut self, holds: bool, offset: u64, fault: &str) {
        if !holds {
            self.model.problem(Error::at(offset, fault).within(self.kind.name()));
        }
    }
}
