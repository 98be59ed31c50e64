//! The ways to rank functions, which a treemap shows as colours.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub enum Scale {
    /// How much a function ran.
    Heat,
    /// What its hint asks of an engine.
    Hint,
}

impl Scale {
    /// The kind of node that the scales rank.
    pub const KIND: &str = "function";

    pub fn title(self) -> &'static str {
        match self {
            Scale::Heat => "Heat",
            Scale::Hint => "Hint",
        }
    }

    /// The name of each grade, from the highest down.
    pub fn grades(self) -> &'static [&'static str] {
        match self {
            Scale::Heat => &["hot", "warm", "cold", "not run"],
            Scale::Hint => &["optimize", "eager", "lazy"],
        }
    }

    /// What to call a function that has no grade, if there can be one.
    pub fn ungraded(self) -> Option<&'static str> {
        (self == Scale::Hint).then_some("no hint")
    }
}

/// A place on a scale. Nodes that are joined keep the highest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Grade {
    /// An index into [`Scale::grades`].
    pub rank: u8,
    pub scale: Scale,
}
