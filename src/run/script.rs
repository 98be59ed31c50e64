//! Puts together the scripts that run inside an engine. `scripts.d.ts` has their types.

use crate::optimize::HOOKS;
use crate::optimize::counters::Instrumented;
use serde_json::{Value, json};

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

/// The script with which a page on any server saves the profile of a module, as `download`.
pub fn page_recorder(module: &Instrumented, download: &str) -> String {
    let mut config = json!({"layout": module.config});
    config["layout"]["download"] = download.into();
    format!(
        "// Written by `hints record --page`. Load it before the module is instantiated.\n{}",
        join(&config, &[HOOKS, COUNTERS, HAND_OVER, include_str!("page.js")])
    )
}
