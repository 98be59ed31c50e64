//! Holds the tables to what their layout says of them, so that no later step can fail on an index.

use super::layout::{Field, LAYOUTS, Link, Table};
use super::{Metadata, Row};
use crate::model::{Error, Result};

pub fn verify(metadata: &Metadata) -> Result<()> {
    for layout in LAYOUTS {
        for &(place, link) in &metadata.shape(layout.table).links {
            let mut rows = metadata.rows(layout.table);
            match link {
                Link::None => {}
                Link::Row(target) => {
                    let end = metadata.count(target);
                    // A constant of no bytes may lie at the very end.
                    let end = end.saturating_add((target == Table::Constants).into());
                    if let Some(row) =
                        rows.find(|row| row.optional(place).is_some_and(|index| index >= end))
                    {
                        return Err(fault(row, "points past the end of", target));
                    }
                }
                Link::List(target, count) => {
                    let (end, mut total) = (u64::from(metadata.count(target)), 0);
                    for row in rows {
                        let count = u64::from(row.get(count));
                        if count > 0 && u64::from(row.read(place)) + count > end {
                            return Err(fault(row, "points past the end of", target));
                        }
                        // Rows that shared their lists could make the work grow with the square of the file.
                        total += count;
                        if total > end {
                            return Err(fault(row, "claims more than is left of", target));
                        }
                    }
                }
                Link::Run(target) => {
                    let mut start = 0;
                    for row in rows {
                        if !(start..=metadata.count(target)).contains(&row.read(place)) {
                            return Err(fault(
                                row,
                                "is out of order, or points past the end of",
                                target,
                            ));
                        }
                        start = row.read(place);
                    }
                }
            }
        }
    }
    if !metadata.rows(Table::Images).any(|image| image.text(Field::Name) == "mscorlib.dll") {
        let message = "the names are encrypted or damaged: no image is called mscorlib.dll";
        return Err(Error::at(metadata.shape(Table::Names).offset as u64, message));
    }
    Ok(())
}

fn fault(row: Row, what: &str, target: Table) -> Error {
    row.error(format!("it {what} the {}; the file is damaged or protected", target.title()))
}
