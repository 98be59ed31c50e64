//! Puts together the scripts that run inside an engine. `scripts.d.ts` has their types.

use serde_json::Value;

pub(super) const COUNTERS: &str =
    concat!(include_str!("built_ins.js"), "\n", include_str!("counters.js"));
pub(super) const HAND_OVER: &str = include_str!("hand_over.js");

/// Joins scripts into one that leaks no names, and gives them the constant `config`.
pub(super) fn join(config: &Value, parts: &[&str]) -> String {
    format!("(() => {{\n\"use strict\";\nconst config = {config};\n\n{}}})();\n", parts.join("\n"))
}

/// One of our scripts on one line, so that it hardly moves the line numbers in the site's own errors.
pub(super) fn on_one_line(script: &str) -> String {
    let lines = script.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    Vec::from_iter(lines).join(" ")
}
