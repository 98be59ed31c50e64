//! The results of `hints bench`.

pub mod html;
pub mod program;
pub mod site;
#[cfg(test)]
mod tests;
mod timeline;
pub(super) mod visit;

use crate::model::bench::{Comparison, Estimate, Speed};

const COMPARISON_TITLES: [&str; 5] = ["", "A, ms", "B, ms", "B / A", ""];

/// `201 (160 to 262)`.
fn interval(Estimate { median, low, high }: &Estimate, digits: usize) -> String {
    format!("{median:.digits$} ({low:.digits$} to {high:.digits$})")
}

/// The cells under [`COMPARISON_TITLES`].
fn comparison_row(name: &str, Comparison { a, b, ratio, verdict }: &Comparison) -> [String; 5] {
    let digits = usize::from(a.median.min(b.median) < 10.0);
    let verdict = match verdict {
        Speed::Faster => "B is faster",
        Speed::Slower => "B is slower",
        Speed::Unclear => "no clear difference",
    };
    [name.into(), interval(a, digits), interval(b, digits), interval(ratio, 2), verdict.into()]
}
