//! What is in an archive is read whatever its name, or else is known not to have been read.

mod checksums;
mod jars;
mod libraries;
mod stand_ins;
mod unity;
mod unnamed;

use crate::support::{Run, Scratch, assert_sums, hints};
use serde_json::Value;

/// The JSON of `size`, which must succeed.
#[track_caller]
fn size(path: &str, flags: &[&str]) -> Value {
    let answer = hints(["size", path, "--format=json"]).args(flags).succeeds().json();
    assert_sums(&answer["tree"]);
    answer
}

/// The paths of the files that were not read, each with what it may hide.
#[track_caller]
fn unread(path: &str) -> Vec<String> {
    let answer = size(path, &[]);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let files = answer["unread"].as_array().into_iter().flatten();
    files.map(|file| format!("{}: {}", text(&file["path"]), text(&file["hides"]))).collect()
}

/// The bytes that a budget on this name finds, or `None` if it cannot be checked.
#[track_caller]
fn budgeted(args: &[&str], name: &str) -> Option<u64> {
    let scratch = Scratch::new();
    let budget = scratch.file("b.toml", format!("[[budget]]\nname = '{name}'\nsize = 100000000"));
    let ran = hints(["size", "--format=json", "--budget", &budget]).args(args).run();
    let standing = &ran.json()["budgets"][0];
    assert_eq!(ran.code == 0, standing["unchecked"].is_null(), "{standing}: {}", ran.stderr);
    standing["actual"].as_u64().filter(|_| ran.code == 0)
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(7).fill(&mut bytes);
    bytes
}
