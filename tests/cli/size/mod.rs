//! `size`, `diff`, budgets and their reports.
