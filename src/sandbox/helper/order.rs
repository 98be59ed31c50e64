//! What a helper is told and how it ends. Both sides are the same program, so nothing here has a version.

use borsh::{BorshDeserialize, BorshSerialize};

/// The one argument with which the program is a helper.
pub const ARGUMENT: &str = "--as-helper";

/// The exit statuses of a helper that has met a limit.
pub const OVER_ALLOWANCE: i32 = 3;
pub const NO_MEMORY: i32 = 4;
pub const OUT_OF_TIME: i32 = 5;

/// The task follows it, and then the input unless that is in a file. The answer is the weight of a model, and then
/// the model or a problem.
#[derive(BorshSerialize, BorshDeserialize)]
pub struct Order {
    pub micros: u64,
    /// The bytes that the work may allocate.
    pub allowance: u64,
    pub size: u64,
    /// The file that has the input, and its start there.
    pub place: Option<(String, u64)>,
}
