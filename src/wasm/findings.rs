//! A list of problems that cannot grow without bound.

use super::limits::MAX_PROBLEMS;
use crate::model::Problem;

#[derive(Default)]
pub struct Findings {
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    left_out: u64,
}

impl Findings {
    /// Errors and warnings are capped apart, so that no number of warnings hides an error.
    pub fn push(&mut self, problem: Problem) {
        let list = if problem.is_error() { &mut self.errors } else { &mut self.warnings };
        if list.len() < MAX_PROBLEMS {
            list.push(problem);
        } else {
            self.left_out += 1;
        }
    }

    pub fn error(&mut self, offset: u64, message: String) {
        self.push(Problem::error(message).at(offset));
    }

    pub fn warning(&mut self, offset: u64, message: String) {
        self.push(Problem::warning(message).at(offset));
    }

    /// Fails with the first error, if there is one.
    pub fn into_result(self) -> Result<(), Problem> {
        self.errors.into_iter().next().map_or(Ok(()), Err)
    }

    /// The errors, then the warnings.
    pub fn into_problems(self) -> Vec<Problem> {
        let rest = (self.left_out > 0)
            .then(|| Problem::warning(format!("further problems not shown: {}", self.left_out)));
        self.errors.into_iter().chain(self.warnings).chain(rest).collect()
    }
}
