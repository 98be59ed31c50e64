//! The kinds of section that hold hints.

use crate::wasm::section::Section;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Legacy,
    Priority,
    Frequency,
    Targets,
    Branch,
    /// The forerunner of `Priority`. It is recognized and stripped, but not decoded.
    Order,
}

impl Kind {
    pub const ALL: [Kind; 6] =
        [Kind::Legacy, Kind::Priority, Kind::Frequency, Kind::Targets, Kind::Branch, Kind::Order];

    pub fn name(self) -> &'static str {
        match self {
            Kind::Legacy => "compilationHints",
            Kind::Priority => "metadata.code.compilation_priority",
            Kind::Frequency => "metadata.code.instr_freq",
            Kind::Targets => "metadata.code.call_targets",
            Kind::Branch => "metadata.code.branch_hint",
            Kind::Order => "metadata.code.compilation_order",
        }
    }

    /// The name without `metadata.code.`.
    pub fn short_name(self) -> &'static str {
        self.name().trim_start_matches("metadata.code.")
    }

    /// By either of its names, in any letter case.
    pub fn named(name: &str) -> Option<Kind> {
        let has_it = |kind: &Kind| {
            [kind.name(), kind.short_name()].iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        Kind::ALL.into_iter().find(has_it)
    }

    pub fn of(section: &Section) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| section.name == Some(kind.name()))
    }
}

/// How a `metadata.code.*` section frames the hints of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Exactly one hint, with no count. V8 reads the priority section so, and only that one.
    V8,
    /// A count, and so many hints.
    Proposal,
}
