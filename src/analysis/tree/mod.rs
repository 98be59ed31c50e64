//! Joins what the decoders said of each file into one size tree.

mod build;
mod costs;
mod covers;
mod duplicates;
mod part;
mod price;
mod spread;
mod survey;
mod views;

pub use build::{Layout, Plan, build};
pub use costs::{Costs, Method, Seat};
pub use covers::{Cover, split};
pub use duplicates::digest_functions;
pub use part::{Body, Part};
