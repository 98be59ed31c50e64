//! The rows that describe a type, a field or a method.

use crate::dotnet::metadata::Table::*;
use crate::dotnet::metadata::{ByRow, Column, Metadata, Row, Table, Token};

const LISTS: [(Table, Column); 3] =
    [(PropertyMap, Column::Properties), (EventMap, Column::Events), (MethodDef, Column::Params)];

/// Custom attributes come last, because their parent may be a row of any other table here, whose
/// owner must be known by then.
const TABLES: [Table; 10] = [
    InterfaceImpl,
    MethodImpl,
    MethodSemantics,
    GenericParam,
    GenericParamConstraint,
    ClassLayout,
    FieldRva,
    ImplMap,
    Constant,
    CustomAttribute,
];

/// Each such row, after the token of what it describes.
pub fn parts(metadata: &Metadata) -> impl Iterator<Item = (Token, Row<'_>)> {
    let with_parent = |table| {
        metadata.rows(table).filter_map(|row| Some((row.follow(Column::Parent).ok()?, row)))
    };
    let maps = with_parent(PropertyMap).chain(with_parent(EventMap));
    let listed = LISTS.into_iter().flat_map(|(table, list)| metadata.members(table, list));
    let mut owners = ByRow::default();
    maps.chain(listed).chain(TABLES.into_iter().flat_map(with_parent)).filter_map(
        move |(parent, part)| {
            let owner = match parent.table {
                TypeDef | Field | MethodDef => parent.token(),
                _ => (*owners.at(parent))?,
            };
            *owners.at(part) = Some(owner);
            Some((owner, part))
        },
    )
}
