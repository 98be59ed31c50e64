//! What belongs to what: members to types, parameters to methods, and types to the types around them.

use super::root::{Metadata, Relations};
use super::row::Row;
use super::schema::{Column, Kind, Table, Token};

impl Metadata {
    /// Yields each row of `table` with each row in its list `column`. Where damaged lists overlap,
    /// a member goes to its first owner only.
    pub fn members(
        &self,
        table: Table,
        column: Column,
    ) -> impl Iterator<Item = (Row<'_>, Row<'_>)> {
        let Kind::List(target, pointers) = table.columns()[table.position(column)].1 else {
            unreachable!("the column is no list")
        };
        let listed = if self.count(pointers) > 0 { pointers } else { target };
        let (limit, mut done) = (self.count(listed) + 1, 1);
        self.rows(table).flat_map(move |owner| {
            let next = owner.next();
            let run =
                owner.get(column).max(done)..next.map_or(limit, |next| next.get(column).min(limit));
            done = done.max(run.end);
            run.filter_map(move |number| {
                let row = Row::new(self, listed, number);
                Some((owner, if listed == target { row } else { row.follow(Column::Target).ok()? }))
            })
        })
    }

    fn relations(&self) -> &Relations {
        self.relations.get_or_init(|| {
            let nested = self.rows(Table::NestedClass).filter_map(|row| {
                Some((row.follow(Column::Parent).ok()?, row.follow(Column::Target).ok()?))
            });
            Relations {
                fields: self
                    .owners(Table::Field, &mut self.members(Table::TypeDef, Column::Fields)),
                methods: self
                    .owners(Table::MethodDef, &mut self.members(Table::TypeDef, Column::Methods)),
                types: self.owners(Table::TypeDef, &mut { nested }),
            }
        })
    }

    fn owners(&self, table: Table, pairs: &mut dyn Iterator<Item = (Row, Row)>) -> Vec<u32> {
        let mut owners = vec![0; self.count(table) as usize + 1];
        pairs.for_each(|(owner, member)| owners[member.number as usize] = owner.number);
        owners
    }
}

impl<'a> Row<'a> {
    /// A type, and then each type around it. There is a limit, since damaged types can be nested in a circle.
    pub fn outwards(self) -> impl Iterator<Item = Row<'a>> {
        std::iter::successors(Some(self), |it| it.owner()).take(super::MAX_DEPTH as usize)
    }

    /// The type that a Field, a MethodDef, or a nested TypeDef or TypeRef is in.
    pub fn owner(self) -> Option<Row<'a>> {
        let owners = match self.table {
            Table::Field => &self.metadata.relations().fields,
            Table::MethodDef => &self.metadata.relations().methods,
            Table::TypeDef => &self.metadata.relations().types,
            Table::TypeRef => {
                return self
                    .follow(Column::Parent)
                    .ok()
                    .filter(|scope| scope.table == Table::TypeRef);
            }
            _ => return None,
        };
        self.metadata.get(Token::new(Table::TypeDef, owners[self.number as usize]))
    }
}
