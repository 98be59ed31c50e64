//! The objects of a file, each with what could be read of it.

use super::cursor::Cursor;
use super::fields::{Fields, Streamed};
use super::release::{OPTION, Releases};
use super::table::{Object, Table};
use crate::model::{Error, Model};

pub struct Asset<'a> {
    pub class: &'a str,
    pub object: &'a Object,
    /// `None` if its class has no names.
    pub name: Option<String>,
    /// Few objects have more than a name.
    pub details: Option<Box<Fields>>,
}

impl Asset<'_> {
    pub fn streamed(&self) -> Option<&Streamed> {
        self.details.as_ref()?.streamed.as_ref()
    }
}

/// Every object, with as much as can be read of it. What cannot is a problem.
pub fn read_all<'a>(
    table: &'a Table,
    releases: &Releases,
    cursor: &mut Cursor,
    is_thorough: bool,
    model: &mut Model,
) -> Vec<Asset<'a>> {
    let mut misfits = vec![0_u64; table.types.len()];
    let mut assets = Vec::with_capacity(table.objects.len());
    for object in &table.objects {
        let (kind, mut fields) = (&table.types[object.kind], Fields::default());
        cursor.rest = object.range.clone();
        if let Some(tree) = &kind.tree {
            if let Err(error) = tree.walk(cursor, is_thorough, &mut fields) {
                model.problem(error.within(format_args!("{} {}", kind.name, object.id)));
                fields = Fields { name: fields.name, ..Fields::default() };
            }
        } else {
            let (read, fits) = releases.read(cursor, table, object);
            misfits[object.kind] += u64::from(!fits);
            fields = if fits { read } else { Fields { name: read.name, ..fields } };
        }
        let (name, has_more) =
            (fields.name.take(), fields.width.is_some() || fields.streamed.is_some());
        let details = has_more.then(|| Box::new(fields));
        assets.push(Asset { class: &kind.name, object, name, details });
    }
    if misfits.iter().any(|&count| count > 0) {
        model.fact("hints:unread", "has assets whose fields are not known");
    }
    for object in &table.objects {
        let (class, count) =
            (&table.types[object.kind].name, std::mem::take(&mut misfits[object.kind]));
        if count > 0 {
            let why = match &releases.told {
                Some(unity) => format!("fit no layout that is known for Unity {unity}"),
                None => format!("do not tell which Unity wrote them (--{OPTION} does)"),
            };
            let message = format!(
                "the fields of {count} of its {class} objects {why}, so their sizes lack any data in \
                 other files"
            );
            model.problem(Error::at(object.range.start, message).warning());
        }
    }
    assets
}
