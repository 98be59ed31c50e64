//! Commands, flags, exit statuses, JSON fields and CSV columns.

use super::released_text;
use crate::support::{Run, Scratch, hints, own, tool};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;

/// `--proxy` has taken its place.
const WITHDRAWN: (&str, &str) = ("record ", "--page=1");

#[test]
fn every_command_takes_its_flags_and_their_values() {
    let flags = released_text("flags.txt");
    assert_eq!(flags.lines().count(), 21);
    for (command, arguments) in flags.lines().map(|line| line.split_once(':').unwrap()) {
        // The parser judges the arguments before `--help`, and then nothing runs.
        let status =
            |argument| hints(command.split_whitespace()).args([argument, "--help"]).run().code;
        assert_eq!(status("--no-such-flag"), 2, "hints {command}");
        for argument in arguments.split_whitespace() {
            let expected = if (command, argument) == WITHDRAWN { 2 } else { 0 };
            assert_eq!(status(argument), expected, "hints {command}{argument}");
        }
    }
}

/// What a command did when it ran in `testdata`.
#[derive(Deserialize)]
struct Outcome {
    command: String,
    exit: i32,
    header: Option<String>,
    fields: Option<BTreeSet<String>>,
}

/// Adds the path and the type of each value. All levels below the root of a tree count as one.
fn add_fields(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    match value {
        Value::Object(members) => members.iter().for_each(|(key, inner)| match key.as_str() {
            "children" if path.ends_with(".children") => add_fields(inner, path, fields),
            _ => add_fields(inner, &format!("{path}.{key}"), fields),
        }),
        Value::Array(all) => all.iter().for_each(|inner| add_fields(inner, path, fields)),
        Value::Bool(_) => fields.extend([format!("{path}:boolean")]),
        Value::Number(_) => fields.extend([format!("{path}:number")]),
        Value::String(_) => fields.extend([format!("{path}:string")]),
        Value::Null => {}
    }
}

/// Runs again either the commands that start Node or the others, and gives their number.
fn repeat(with_node: bool) -> usize {
    let recorded = released_text("outcomes.jsonl");
    let outcomes = recorded.lines().map(|line| serde_json::from_str::<Outcome>(line).unwrap());
    let outcomes: Vec<_> = outcomes.filter(|o| o.command.contains("NODE") == with_node).collect();
    for Outcome { command, exit, header, fields } in &outcomes {
        let scratch = Scratch::new();
        let words = command.split(' ').map(|word| match word {
            "OUT" => scratch.path("out"),
            "NODE" => tool("node24/bin/node"),
            // Windows takes the name that this sample had for that of a device.
            "jit-profile/nul.profile" => "jit-profile/with-nul.profile".into(),
            _ => word.into(),
        });
        let ran = hints(words).current_dir(own("testdata")).run();
        assert_eq!(ran.code, *exit, "hints {command}: {}", ran.stderr);
        if let Some(header) = header {
            // People count columns, so a new one goes last.
            let now = ran.text().lines().next().unwrap_or_default().to_owned() + ",";
            assert!(now.starts_with(&format!("{header},")), "hints {command}: {now}");
        }
        if let Some(fields) = fields {
            let mut now = BTreeSet::new();
            for document in serde_json::Deserializer::from_slice(&ran.stdout).into_iter() {
                add_fields(&document.unwrap(), "", &mut now);
            }
            let lost: Vec<_> = fields.difference(&now).collect();
            assert!(lost.is_empty(), "hints {command} has lost {lost:?}");
        }
    }
    outcomes.len()
}

#[test]
fn every_exit_status_field_and_column_is_still_there() {
    assert_eq!(repeat(false), 54);
}

#[test]
#[ignore = "needs Node 24"]
fn so_are_those_of_record_and_bench() {
    assert_eq!(repeat(true), 2);
}
