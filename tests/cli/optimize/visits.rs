//! The plain site is the oracle: `tests/visits` makes the same visits to it and to the optimized one.

use crate::support::{Run, hints, own, tool};
use std::process::Command;

#[test]
#[ignore = "needs Chromium, Firefox, WebKitGTK, Node 24 and wabt"]
fn an_optimized_site_gives_what_the_plain_one_does_in_three_engines() {
    let program = hints([""; 0]);
    let mut node = Command::new(tool("node24/bin/node"));
    node.envs(program.get_envs().filter_map(|(key, value)| Some((key, value?))));
    node.env("HINTS", program.get_program()).arg(own("tests/visits/run.mjs"));
    // With `--nocapture`, this names each case that an engine cannot run.
    print!("{}", node.succeeds().text());
}
