//! Tells quickly whether an assembly may refer to anything that the user searches for.

use crate::dotnet::metadata::{Column, Metadata, Row, Table};
use crate::model::Result;
use crate::words::{Mask, Words};

/// The words of names that no metadata has.
pub const KEYWORDS: &str = "dll void bool char uint float string typedref native object \
    method instance explicit vararg unmanaged cdecl stdcall thiscall fastcall";

/// The rows whose name is all of the name of a symbol.
const NAMED_ALONE: [Table; 5] =
    [Table::Assembly, Table::AssemblyRef, Table::Module, Table::ModuleRef, Table::ImplMap];

pub fn may_match(metadata: &Metadata, words: &Words) -> Result<bool> {
    let own = |row: Row, column| row.string(column).map(|name| words.mask(name.rest()));
    let of_type = |class: Row| {
        class.outwards().try_fold(0, |mask, it| -> Result<Mask> {
            Ok(mask | own(it, Column::Name)? | own(it, Column::Namespace)?)
        })
    };
    for table in NAMED_ALONE.into_iter().chain([Table::TypeRef, Table::TypeDef]) {
        for row in metadata.rows(table) {
            if words.accepts(if NAMED_ALONE.contains(&table) {
                own(row, Column::Name)?
            } else {
                of_type(row)?
            }) {
                return Ok(true);
            }
        }
    }
    for table in [Table::MemberRef, Table::MethodDef, Table::Field] {
        for member in metadata.rows(table) {
            let name @ 1.. = own(member, Column::Name)? else { continue };
            let parent =
                if table == Table::MemberRef { member.follow(Column::Parent)? } else { member };
            let class = match parent.table {
                Table::TypeDef | Table::TypeRef | Table::TypeSpec => {
                    parent.named_types()?.first().copied()
                }
                _ => parent.owner(),
            };
            if words.accepts(name | class.map_or(Ok(0), of_type)?) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
