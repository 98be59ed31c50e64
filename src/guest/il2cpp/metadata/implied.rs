//! What the rows no longer say from version 110 on: their tokens, and which of a type's methods
//! IL2CPP has generated and put at the end of the table.

use super::layout::{Column, IMPLIED_TOKENS, Table};
use super::rows::{Metadata, Row};
use crate::model::Result;

/// The tables whose tokens are implied, each with the top byte of those, and the column of an image
/// that says where they count from, unless it has a list of them.
const TOKENS: [(Table, u32, Option<Column>); 5] = [
    (Table::Types, 0x02, None),
    (Table::Fields, 0x04, Some(Column::FirstField)),
    (Table::Methods, 0x06, Some(Column::FirstMethod)),
    (Table::Events, 0x14, Some(Column::FirstEvent)),
    (Table::Properties, 0x17, Some(Column::FirstProperty)),
];

/// Also takes the generated methods out of each type's count, which is then the length of one list.
pub fn restore(metadata: &mut Metadata) -> Result<()> {
    if metadata.version() < IMPLIED_TOKENS {
        return Ok(());
    }
    for (table, _, column) in TOKENS {
        let start = |image: Row| match column {
            Some(column) => image.index_in(column),
            None => image.list_start(table),
        };
        let mut starts = Vec::from_iter(metadata.rows(Table::Images).filter_map(start));
        starts.sort_unstable();
        metadata.implied.starts.push(starts);
    }
    let place = metadata.stored(Table::Types).places[Column::CountOfMethods as usize];
    for index in 0..metadata.count(Table::GeneratedMethods) {
        let row = metadata.row(Table::GeneratedMethods, index).expect("it is below the count");
        let owner = row.follow(Column::Owner, Table::Types);
        let owner = owner.filter(|owner| !metadata.implied.generated.contains_key(&owner.index));
        let own = owner
            .and_then(|one| one.get(Column::CountOfMethods).checked_sub(row.get(Column::Count)));
        let Some((owner, own)) = owner.zip(own) else {
            return Err(row.error("it does not fit its type; the file is damaged or protected"));
        };
        let (owner, at) = (owner.index, owner.offset() + usize::from(place.at));
        metadata.file[at..][..2].copy_from_slice(&(own as u16).to_le_bytes());
        metadata.implied.generated.insert(owner, index);
    }
    Ok(())
}

impl Metadata {
    /// The token of a row that stores none.
    pub(super) fn implied_token(&self, table: Table, index: u32) -> Option<u32> {
        let (&(_, kind, _), starts) =
            TOKENS.iter().zip(&self.implied.starts).find(|(known, _)| known.0 == table)?;
        let generated =
            self.count(Table::Methods).saturating_sub(self.count(Table::GeneratedTokens));
        if table == Table::Methods && index >= generated {
            return self.row(Table::GeneratedTokens, index - generated).map(Row::token);
        }
        let start = starts[..starts.partition_point(|&start| start <= index)].last()?;
        Some(kind << 24 | (index - start + 1))
    }
}
