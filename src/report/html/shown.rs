//! How much of a tree the user asked to see, and what a page says of that.

use super::notice::{Notice, Tone};
use crate::model::outline::{Outline, REST};

#[derive(Clone, Copy)]
pub struct Shown<'a> {
    /// The glob of `--filter`.
    pub filter: Option<&'a str>,
    /// Whether `--depth` or `--top` was given.
    pub is_cut: bool,
}

impl Shown<'_> {
    /// The children of the root that get rows. What a filter leaves out gets none, as it would take the whole map.
    pub(super) fn top_level<T: Outline>(self, root: &T) -> &[T] {
        match root.children() {
            [matches @ .., last] if self.filter.is_some() && last.label().0 == REST => matches,
            all => all,
        }
    }

    /// One node with the figures of all that the filter keeps, if there is a filter and it keeps anything.
    pub(super) fn matches<T: Outline>(self, root: &T) -> Option<T> {
        let matches = self.filter.map(|_| self.top_level(root)).filter(|all| !all.is_empty())?;
        Some(T::fold(root.label().1.into(), matches))
    }

    pub(super) fn title(self, name: &str) -> String {
        self.filter.map_or(name.into(), |glob| format!("{name}, only {glob}"))
    }

    /// Names the filter. `amount` says how much of the whole the matches are, and `nothing` that there are none.
    pub(super) fn filter_notice<T: Outline>(
        self,
        root: &T,
        amount: impl FnOnce(T) -> String,
        nothing: &str,
    ) -> Option<Notice> {
        let glob = self.filter?;
        let found = match self.matches(root) {
            Some(matches) => format!(": {}.", amount(matches)),
            // At a depth of 0, the tree does not tell.
            None if self.is_cut && root.children().is_empty() => ".".into(),
            None => format!(", and {nothing}."),
        };
        let text = format!("this page shows only what matches --filter {glob}{found}");
        Some(Notice::new(Tone::Blue, "Filtered:", &text))
    }

    pub(super) fn cut_notice(self) -> Option<Notice> {
        let text = "--depth or --top left rows out, so lists and searches do not see them.";
        self.is_cut.then(|| Notice::new(Tone::Grey, "Shortened:", text))
    }
}
