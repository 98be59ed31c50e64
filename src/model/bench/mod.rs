//! What `hints bench` found. Times are milliseconds.

mod likeness;
mod site;
mod statistics;
mod timeline;

pub use likeness::{Alike, Likeness, Sameness};
pub use site::{Advice, Link, ModuleUse, SiteBench, TimedSite, Visits};
pub use statistics::{CONFIDENCE, Comparison, Estimate, MAX_RUNS, MIN_RUNS, Speed};
pub use timeline::{Activity, Lane, Phases, Timeline};

use serde::Serialize;

/// A program, timed with each of two modules.
#[derive(Serialize)]
pub struct ProgramBench {
    pub schema: u32,
    pub engine: NodeVersion,
    pub runs: u32,
    pub confidence: f64,
    pub a: Hinted,
    pub b: Hinted,
    pub compile: Comparison,
    /// From the compiled module to the end of its process.
    pub run: Comparison,
    pub total: Comparison,
}

/// The Node that compiled the module.
#[derive(Clone, Serialize, serde::Deserialize)]
pub struct NodeVersion {
    pub node: String,
    pub v8: String,
    /// The flags that were set to make it honour hints.
    pub flags: Vec<String>,
}

/// What the engine did with the hints of a module.
#[derive(Serialize)]
pub struct Hinted {
    pub path: String,
    /// The functions whose hints ask for code before the first call.
    pub eager_functions: u64,
    /// How many of those the engine compiled then. `None` if it cannot compile the module alone.
    pub honoured: Option<u64>,
    /// Whether they were counted after a warm-up.
    pub warm_up: bool,
}
