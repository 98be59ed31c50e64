//! Limits on sizes, on facts and on their growth, for CI.

mod amount;
mod check;
mod file;
mod sighting;

pub use check::{Budgets, Measure, Side, Standing};
pub use sighting::{Meant, Sighting};
