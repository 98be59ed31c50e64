//! Tells quickly which types of an assembly may refer to anything that the user searches for.

use super::bodies::Assembly;
use super::parts::parts;
use crate::dotnet::metadata::{ByRow, Column, Metadata, Row, Table};
use crate::model::Result;
use crate::words::{Mask, Words};
use std::collections::BTreeSet;

/// The words of names that no metadata has.
pub const KEYWORDS: &str = "dll void bool char uint float string typedref native object \
    method instance explicit vararg unmanaged cdecl stdcall thiscall fastcall";

/// The rows whose name is all of the name of a symbol.
const NAMED_ALONE: [Table; 5] =
    [Table::Assembly, Table::AssemblyRef, Table::Module, Table::ModuleRef, Table::ImplMap];

/// The types whose references are worth following.
pub enum Candidates {
    /// By the number of its row, whether a type is one.
    Marked(Vec<bool>),
    All,
}

impl Candidates {
    /// `None` if nothing can match. Damage makes all types candidates, so that the search for references tells of it.
    pub fn of(assembly: &Assembly, words: &Words) -> Option<Self> {
        find(assembly, words).unwrap_or(Some(Candidates::All))
    }

    /// Whether this type, or the type of this member, is a candidate.
    #[inline]
    pub fn has(&self, row: Row) -> bool {
        match self {
            Candidates::Marked(types) => class_of(row).is_none_or(|it| types[it.number as usize]),
            Candidates::All => true,
        }
    }
}

fn class_of(row: Row) -> Option<Row> {
    match row.table {
        Table::TypeDef => Some(row),
        Table::Field | Table::MethodDef => row.owner(),
        _ => None,
    }
}

fn find(assembly: &Assembly, words: &Words) -> Result<Option<Candidates>> {
    let metadata = &assembly.metadata;
    if words.accepts(0) {
        return Ok(Some(Candidates::All));
    }
    for row in NAMED_ALONE.into_iter().flat_map(|table| metadata.rows(table)) {
        if words.accepts(mask(words, row, Column::Name)?) {
            return Ok(Some(Candidates::All));
        }
    }
    let Some(mut matches) = Matches::of(metadata, words)? else { return Ok(None) };
    let mut users = Vec::new();
    for class in metadata.rows(Table::TypeDef) {
        let base = class.follow_optional(Column::Extends)?;
        users.extend(base.map_or(Ok(false), |it| matches.touch(it))?.then_some(class));
    }
    for member in metadata.rows(Table::Field).chain(metadata.rows(Table::MethodDef)) {
        users.extend(matches.touch(member)?.then_some(member));
    }
    for (methods, body) in assembly.bodies() {
        let (body, mut is_user) = (body?, false);
        body.operands(metadata, |row| matches.touch(row).map(|it| is_user |= it))?;
        users.extend(methods.rows().filter(|_| is_user));
    }
    for (owner, part) in parts(metadata) {
        let column = match part.table {
            Table::InterfaceImpl | Table::GenericParamConstraint => Column::Type,
            Table::CustomAttribute => Column::Constructor,
            Table::MethodImpl => Column::Declaration,
            _ => continue,
        };
        if matches.touch(part.follow(column)?)? {
            users.push(metadata.row(owner)?);
            if part.table == Table::MethodImpl {
                users.push(part.follow(Column::Body)?);
            }
        }
    }
    // The host tells types of one name apart by their order, so it needs all of them or none.
    let classes = BTreeSet::from_iter(users.into_iter().filter_map(class_of).map(|it| it.number));
    let rows = || metadata.rows(Table::TypeDef);
    let names = rows().filter(|it| classes.contains(&it.number)).map(Row::full_name);
    let names = names.collect::<Result<BTreeSet<_>>>()?;
    let types = rows().map(|class| Ok(names.contains(&class.full_name()?)));
    let types = [Ok(false)].into_iter().chain(types).collect::<Result<_>>()?;
    Ok(Some(Candidates::Marked(types)))
}

fn mask(words: &Words, row: Row, column: Column) -> Result<Mask> {
    row.string(column).map(|name| words.mask(name.rest()))
}

/// The words of all the types that a row names. Those of each TypeDef and TypeRef are known already.
fn named_words(known: &mut ByRow<Mask>, row: Row) -> Result<Mask> {
    if let Some(words) = *known.at(row) {
        return Ok(words);
    }
    let all = row.named_types()?.into_iter().fold(0, |all, it| all | known.at(it).unwrap_or(0));
    Ok(*known.at(row).insert(all))
}

/// Which rows may be a match, or name one in their signature.
struct Matches {
    known: ByRow<bool>,
    /// No signature needs reading unless a type may match.
    has_types: bool,
}

impl Matches {
    /// `None` if no row may match.
    fn of(metadata: &Metadata, words: &Words) -> Result<Option<Self>> {
        let (mut types, mut known) = (ByRow::<Mask>::default(), ByRow::default());
        let (mut has_types, mut has_members, mut in_any_type) = (false, false, 0);
        for class in metadata.rows(Table::TypeRef).chain(metadata.rows(Table::TypeDef)) {
            let all = class.outwards().try_fold(0, |all, it| -> Result<Mask> {
                Ok(all | mask(words, it, Column::Name)? | mask(words, it, Column::Namespace)?)
            })?;
            in_any_type |= *types.at(class).insert(all);
            has_types |= *known.at(class).insert(words.accepts(all));
        }
        for table in [Table::MemberRef, Table::MethodDef, Table::Field] {
            for member in metadata.rows(table) {
                let name = mask(words, member, Column::Name)?;
                if !words.accepts(name | in_any_type) {
                    continue;
                }
                let parent =
                    if table == Table::MemberRef { member.follow(Column::Parent)? } else { member };
                let class = match parent.table {
                    Table::TypeDef | Table::TypeRef | Table::TypeSpec => Some(parent),
                    _ => parent.owner(),
                };
                let own = name | class.map_or(Ok(0), |it| named_words(&mut types, it))?;
                if words.accepts(own)
                    || words.accepts_member(own, in_any_type)
                        && words.accepts_member(own, named_words(&mut types, member)?)
                {
                    (*known.at(member), has_members) = (Some(true), true);
                }
            }
        }
        Ok((has_types || has_members).then_some(Matches { known, has_types }))
    }

    #[inline]
    fn touch(&mut self, row: Row) -> Result<bool> {
        if let Some(known) = *self.known.at(row) {
            return Ok(known);
        }
        // An instance of a generic method, and a call with variable arguments, have the method as their parent.
        let parent = match row.table {
            Table::MethodSpec => Some(row.follow(Column::Parent)?),
            Table::MemberRef => {
                Some(row.follow(Column::Parent)?).filter(|it| it.table == Table::MethodDef)
            }
            _ => None,
        };
        let is_match = parent.map_or(Ok(false), |it| self.touch(it))?
            || self.has_types
                && row.named_types()?.into_iter().any(|it| *self.known.at(it) == Some(true));
        Ok(*self.known.at(row).insert(is_match))
    }
}
