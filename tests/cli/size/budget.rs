//! Budgets for CI.

use super::module;
use crate::support::{Ran, Run, Scratch, hints, testdata};
use serde_json::json;
use std::process::Stdio;

/// `app` grows from 1,000 bytes to 1,100, `lib` shrinks from 500 to 400, and `extra` is new with 50.
fn check(command: &str, budget: impl AsRef<[u8]>) -> Ran {
    let scratch = Scratch::new();
    let old = scratch.file("old", module(&[("app::a", 600), ("app::b", 400), ("lib::c", 500)]));
    let new = module(&[("app::a", 700), ("app::b", 400), ("lib::c", 400), ("extra::d", 50)]);
    let mut command = hints([command].into_iter().chain((command == "diff").then_some(&*old)));
    command
        .args(["-", "--format=json", "--budget", &scratch.file("budget.toml", budget)])
        .feed(&new)
}

#[test]
fn a_budget_holds_to_the_byte() {
    for (command, name, limit, over) in [
        ("size", "app", "size = 1100", 0),
        ("size", "app::*", "size = '1.099 kB'", 1),
        ("size", "*::?", "size = '1KiB'", 1550 - 1024),
        ("diff", "lib", "size = '399 B'", 1),
        ("diff", "app", "growth = '10%'", 0),
        ("diff", "app", "growth = '9.9%'", 1),
        ("diff", "app::b", "growth = 0", 0),
        ("diff", "lib", "growth = 0", 0),
        ("diff", "extra", "growth = '500%'", 50),
    ] {
        let ran = check(command, format!("[[budget]]\nname = '{name}'\n{limit}"));
        assert_eq!(
            (ran.code, &ran.json()["budgets"][0]["over"]),
            ((over > 0).into(), &json!(over)),
            "{name} {limit}"
        );
    }
}

#[test]
fn it_names_what_is_over_and_by_how_much() {
    let ran = check(
        "diff",
        "[[budget]]\nname = 'app'\nsize = '1 kB'\ngrowth = '5%'\n[[budget]]\nname = 'ap'\nsize = 1",
    );
    let expected = "\
error: `app` is 1.1 kB, over its budget of 1.0 kB by 100 bytes
error: `app` changed by +100 B, over its budget of +50 B by 50 bytes
error: `ap` cannot be checked: it matches nothing; mend the name, or ban it with a limit of 0
";
    assert_eq!((ran.code, &*ran.stderr), (1, expected));
}

#[test]
fn the_whole_is_the_file_on_disk() {
    let (scratch, size) = (Scratch::new(), testdata("size/new.jar").len());
    for (limit, code) in [(size, 0), (size - 1, 1)] {
        let budget = scratch.file("budget.toml", format!("size = {limit}"));
        hints(["size", super::NEW_JAR, "--budget", &budget]).exits(code);
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_verdicts() {
    let clean = "version = 1\nsize = \"1.5 MB\"\n[[budget]]\nname = \"app\"\ngrowth = \"5%\"\n";
    let shouting =
        "# Limits\n\nVersion = 1\nSIZE = '1.5mb'\n\n[Budget]\n  Name = 'app '\n  Growth = '+5 %'";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = check("diff", clean).json()["budgets"].take();
    assert_eq!([&expected[0]["limit"], &expected[1]["over"]], [1_500_000, 50]);
    for saved in
        [format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(), shouting.into(), utf16]
    {
        assert_eq!(check("diff", saved).json()["budgets"], expected);
    }
}

#[test]
fn a_file_that_cannot_work_is_refused_with_its_line() {
    for (budget, cause) in [
        ("", "no `size` and no `growth`"),
        ("version = 2\nspeed = 1", "version 2"),
        ("\nsize = 1.5 MB", "line 2: "),
        ("size = 5%", "goes in quotes"),
        ("size = '1,5 MB'", "a comma is ambiguous"),
        ("size = '5%'", "needs a `name`"),
        ("name = ''\nsize = 1", "`name` takes a glob"),
        ("size = -1", "`-1` is no size"),
        ("[[budget]]\nname = 'app'\nmax = 1", "line 3: `max` is unknown"),
        ("size = 1\n[[budget]]\nname = 'app'", "line 2: a budget needs"),
        ("fact = 'functions'\nsize = 1", "such as \"dex.method_references\""),
        ("fact = 'wasm.functions'\nsize = '5%'", "needs a `name`"),
        ("fact = 'wasm.functions'\nname = 'a'\nsize = 1", "one `name` or one `fact`"),
        ("growth = '5%'", "`hints diff` checks the budgets for growth"),
    ] {
        let ran = check("size", budget);
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{budget}: {}", ran.stderr);
    }
}

#[test]
fn a_closed_pipe_does_not_pass_a_budget() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = hints(["size", super::NEW_WASM, "--budget=testdata/size/budget.toml"]);
    assert_eq!(command.stdout(writer).stderr(Stdio::null()).status().unwrap().code(), Some(1));
}

#[test]
fn a_size_never_reads_the_same_as_the_budget_that_it_is_over() {
    let ran = check("size", "[[budget]]\nname = 'app'\nsize = 1099");
    assert_eq!(
        ran.stderr,
        "error: `app` is 1,100 bytes, over its budget of 1,099 bytes by 1 byte\n"
    );
}

#[test]
fn a_budget_on_a_fact_counts_what_inspect_shows() {
    // The module has three functions before, and four after.
    for (limit, code, said) in [
        ("size = 4", 0, "`wasm.functions` is 4, within its budget of 4\n"),
        ("size = 3", 1, "error: `wasm.functions` is 4, over its budget of 3 by 1\n"),
        ("growth = '34%'", 0, "`wasm.functions` changed by +1, within its budget of +1\n"),
        ("growth = 0", 1, "error: `wasm.functions` changed by +1, over its budget of +0 by 1\n"),
    ] {
        let ran = check("diff", format!("[[budget]]\nfact = 'Wasm.Functions'\n{limit}"));
        assert_eq!((ran.code, &*ran.stderr), (code, said));
    }
    let absent = check("size", "fact = 'dex.methods'\nsize = 0");
    assert!(absent.code == 1 && absent.stderr.contains("cannot be checked"), "{}", absent.stderr);
}
