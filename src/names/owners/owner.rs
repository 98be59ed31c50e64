//! Whom a function belongs to, and what the readers of names share.

use crate::model::Node;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    /// `crate`, `namespace` or `package`.
    pub kind: &'static str,
    pub outer: String,
    /// The type or module inside it.
    pub inner: Option<String>,
}

impl Owner {
    pub fn package(package: &str, inner: Option<&str>) -> Option<Self> {
        let inner = inner.filter(|name| !name.is_empty()).map(String::from);
        (!package.is_empty()).then(|| Owner { kind: "package", outer: package.into(), inner })
    }

    /// For the functions that have no package, for the reason that `name` gives.
    pub fn remark(name: &str) -> Self {
        Owner { kind: "namespace", outer: name.into(), inner: None }
    }

    /// Its node, with these functions below it.
    pub fn node(self, mut children: Vec<Node>) -> Node {
        let count = children.len() as u64;
        if let Some(inner) = self.inner {
            children = vec![Node { count, ..Node::branch("type", inner, children) }];
        }
        Node { count, ..Node::branch(self.kind, self.outer, children) }
    }
}

/// A name up to its arguments.
pub fn bare(name: &str) -> &str {
    name.split(['<', '[', '(']).next().unwrap_or(name)
}

/// Whether it starts as the name of a type does, in the languages that have such a custom.
pub fn is_capitalized(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}
