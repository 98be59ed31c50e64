//! A value for each row of one file's metadata.

use super::{Row, Table};

pub struct ByRow<T>(Vec<Vec<Option<T>>>);

impl<T: Clone> Default for ByRow<T> {
    fn default() -> Self {
        ByRow(vec![Vec::new(); Table::ALL.len()])
    }
}

impl<T: Clone> ByRow<T> {
    /// The room for a table's values is made when one of them is first asked for.
    #[inline]
    pub fn at(&mut self, row: Row) -> &mut Option<T> {
        let rows = &mut self.0[row.table as usize];
        if rows.is_empty() {
            rows.resize(row.metadata.count(row.table) as usize + 1, None);
        }
        &mut rows[row.number as usize]
    }
}
