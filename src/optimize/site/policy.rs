//! The one parser of content security policies.

use std::str::SplitAsciiWhitespace;

#[derive(Clone, Copy)]
pub struct Policy<'a>(pub &'a str);

impl<'a> Policy<'a> {
    /// A header may hold several, and each of them holds.
    pub fn in_header(value: &'a str) -> impl Iterator<Item = Self> {
        value.split(',').map(Policy)
    }

    /// The sources of the first of these directives that it has. Of two with one name, the first counts.
    fn sources(self, names: &[&str]) -> Option<SplitAsciiWhitespace<'a>> {
        names.iter().find_map(|name| {
            let mut directives = self.0.split(';').map(str::split_ascii_whitespace);
            directives.find_map(|mut it| it.next()?.eq_ignore_ascii_case(name).then_some(it))
        })
    }

    /// Whether it lets a script start a worker from a file of the site.
    pub fn allows_workers(self) -> bool {
        let is_enough = |source: &str| {
            ["'self'", "*", "'strict-dynamic'"].iter().any(|it| it.eq_ignore_ascii_case(source))
        };
        let deciding = self.sources(&["worker-src", "child-src", "script-src", "default-src"]);
        self.sources(&["require-trusted-types-for"]).is_none()
            && deciding.is_none_or(|mut sources| sources.any(is_enough))
    }

    /// The same policy, but it also lets the page connect to `source`.
    pub fn with_connection(self, source: &str) -> String {
        let Some(sources) = self.sources(&["connect-src", "default-src"]) else {
            return self.0.into();
        };
        let allowed: Vec<_> = sources.filter(|word| !word.eq_ignore_ascii_case("'none'")).collect();
        format!("connect-src {source} {}; {}", allowed.join(" "), self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_gains_one_source_and_nothing_else() {
        for (policy, added) in [
            ("img-src a", ""),
            ("default-src 'none'", "connect-src ours ; "),
            (
                "default-src a;; Connect-Src 'self' /B; connect-src c",
                "connect-src ours 'self' /B; ",
            ),
        ] {
            assert_eq!(Policy(policy).with_connection("ours"), format!("{added}{policy}"));
        }
    }

    #[test]
    fn the_first_of_the_closest_directives_decides_on_workers_in_any_case() {
        assert!(
            Policy("default-src 'none'; WORKER-SRC 'SELF'; worker-src 'none'").allows_workers()
        );
        assert!(!Policy("script-src 'self'; Child-Src 'none'").allows_workers());
    }
}
