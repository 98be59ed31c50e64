//! Hints for whole functions, by name or by index.

use super::Error;
use crate::wasm::{self, Rule};

/// Which functions get which hint. Where several rules match a function, the last one wins.
#[derive(Clone, Debug, Default)]
pub struct Rules(pub(super) wasm::Rules);

impl Rules {
    /// No rules.
    pub fn new() -> Self {
        Rules::default()
    }

    /// Reads the rules file that `hints inject --from` takes.
    ///
    /// ```
    /// let rules = hints::Rules::from_toml(r#"
    ///     version = 1
    ///
    ///     [[rule]]
    ///     select = ["main", "parse_*"]
    ///     hint = "eager"
    /// "#)?;
    /// # Ok::<(), hints::Error>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        wasm::Rules::from_toml(text).map(Rules).map_err(Error)
    }

    /// Adds a rule, as `hints inject --set SELECTOR=HINT` does.
    ///
    /// A selector is `all`, an index, a range such as `10-20`, or a name with `*` and `?`. A hint is
    /// `eager`, `optimize`, `lazy` or `default`, or exact fields such as `compilation_priority=2`.
    ///
    /// ```
    /// let rules = hints::Rules::new().set("all", "eager")?.set("*::fmt", "lazy")?;
    /// assert!(rules.set("main", "fast").is_err());
    /// # Ok::<(), hints::Error>(())
    /// ```
    pub fn set(mut self, selector: &str, hint: &str) -> Result<Self, Error> {
        self.0.0.push(Rule::new(selector, hint).map_err(Error)?);
        Ok(self)
    }
}
