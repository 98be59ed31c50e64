//! References: `--why`, `--by retained`, `--uses`, the reasons in a diff, and what a package says of itself.

mod packages;
mod peers;
mod reach;
mod uses;

use crate::support::{Run, hints};
use serde_json::Value;
use std::collections::BTreeSet;

const APP: &str = "testdata/graph/app.jar";
const LIB: &str = "testdata/graph/lib.jar";

#[track_caller]
fn json(args: &[&str]) -> Value {
    hints(args).arg("--format=json").succeeds().json()
}

#[track_caller]
fn all(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The `name` of each object in a list.
#[track_caller]
fn names(list: &Value) -> Vec<&str> {
    all(list).iter().map(|it| it["name"].as_str().unwrap()).collect()
}

/// The qualified names of the nodes of these kinds under `(not reached)`.
#[track_caller]
fn not_reached(args: &[&str], kinds: &[&str]) -> BTreeSet<String> {
    let text = hints(["size", "--by=retained", "--format=csv"]).args(args).succeeds().text();
    let rows = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap);
    let below = rows.skip_while(|row| &row[3] != "(not reached)").skip(1);
    let below = below.take_while(|row| &row[0] != "1");
    below.filter(|row| kinds.contains(&&row[2])).map(|row| row[3].into()).collect()
}
