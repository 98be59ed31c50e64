//! Which functions go to which part, in which order those come, and that they stay as they are.

use super::host::manifest;
use super::{PAGE, edit_profile, optimize, optimized, profile, tree, written};
use crate::support::{Run, Scratch, hints};
use serde_json::json;
use std::collections::BTreeSet;

const FUNCTIONS: u32 = 200;

/// A site whose functions are each known by a constant, and of which those below `ran` are in the profile.
fn site(ran: u32) -> Scratch {
    let function = |index: u32| {
        format!(
            "(func (export \"{index}\") (result f64) {} f64.const {index}.5)",
            "nop ".repeat(90)
        )
    };
    let module = format!("(module {})", String::from_iter((0..FUNCTIONS).map(function)));
    let scratch = Scratch::new();
    scratch.file("dist/index.html", PAGE);
    scratch.file("dist/app.wasm", wat::parse_str(module).unwrap());
    record(&scratch, "app.profile", |function| function < ran);
    scratch
}

fn record(scratch: &Scratch, name: &str, mut ran: impl FnMut(u32) -> bool) {
    let module = std::fs::read(scratch.path("dist/app.wasm")).unwrap();
    scratch.file(name, profile(&[("app.wasm".into(), module)], &mut ran));
}

/// The functions of the first part and of each share of the rest, in the order of the manifest.
fn contents(scratch: &Scratch) -> Vec<Vec<u32>> {
    let (files, manifest) = (tree(&scratch.path("fast")), manifest(&scratch.path("fast")));
    let parts = manifest["parts"].as_array().unwrap().iter().filter(|it| it["role"] != "whole");
    let functions = |part: &serde_json::Value| {
        let bytes = &files[part["file"].as_str().unwrap()];
        let has = |index: &u32| {
            let constant = [&[0x44][..], &(f64::from(*index) + 0.5).to_le_bytes()].concat();
            bytes.windows(constant.len()).any(|window| window == constant)
        };
        Vec::from_iter((0..FUNCTIONS).filter(has))
    };
    parts.map(functions).collect()
}

fn part_names(scratch: &Scratch) -> BTreeSet<String> {
    tree(&scratch.path("fast")).into_keys().filter(|name| name.ends_with(".wasm")).collect()
}

/// Functions 10 to 19 then ran in the first frames, and 20 to 29 for input.
fn add_phases(scratch: &Scratch) {
    edit_profile(scratch, |profile| {
        for index in 10..30 {
            profile["modules"][0]["called"][index]["phase"] =
                if index < 20 { "frames" } else { "input" }.into();
        }
    });
}

/// Adds a file of a megabyte that this thread fetched after the module.
fn add_request(scratch: &Scratch, thread: serde_json::Value) {
    scratch.file("dist/level.bin", vec![0; 1_000_000]);
    let request = json!({"url": "/level.bin", "file": "level.bin", "destination": "empty", "by": "fetch", "thread": thread});
    edit_profile(scratch, |it| it["pages"][0]["requests"].as_array_mut().unwrap().push(request));
}

#[test]
fn the_first_frames_are_in_the_first_part_and_input_is_the_next() {
    let scratch = site(30);
    add_phases(&scratch);
    optimized(&scratch, &[]);
    assert_eq!(contents(&scratch), [0..20, 20..30, 30..FUNCTIONS].map(Vec::from_iter));
}

#[test]
fn the_rest_waits_for_the_files_of_the_result() {
    let loader =
        |scratch: &Scratch| written(scratch, &super::named(scratch, "hints-loader", ".js"));
    let scratch = site(30);
    add_request(&scratch, json!({"kind": "page"}));
    optimized(&scratch, &[]);
    assert!(loader(&scratch).contains(r#""others":{"files":["level.bin"],"ms":5400}"#));

    // The page cannot see that one arrive, and input must not wait for so long.
    let scratch = site(30);
    add_phases(&scratch);
    add_request(&scratch, json!({"kind": "worker"}));
    optimized(&scratch, &[]);
    assert!(loader(&scratch).contains(r#""others":{"ms":5400}"#));
    assert_eq!(contents(&scratch), [0..30, 30..FUNCTIONS].map(Vec::from_iter));
}

#[test]
fn a_recording_that_differs_a_little_gives_the_parts_of_the_earlier_result() {
    let (scratch, flags) = (site(100), ["--max-part=3kB"]);
    optimized(&scratch, &flags);
    let earlier = part_names(&scratch);
    assert!(!contents(&scratch)[1].contains(&199));

    record(&scratch, "app.profile", |function| (2..100).contains(&function) || function == 199);
    edit_profile(&scratch, |it| it["modules"][0]["called"].as_array_mut().unwrap().reverse());
    scratch.file("dist/index.html", format!("{PAGE}<p>"));
    for _ in 0..2 {
        let warning = optimized(&scratch, &flags).stderr;
        assert!(warning.contains("leave 1 function that ran for later"), "{warning}");
        assert_eq!(part_names(&scratch), earlier);
        assert!(contents(&scratch)[1].contains(&199));
    }

    record(&scratch, "app.profile", |function| function < 110);
    optimized(&scratch, &flags);
    assert_eq!(contents(&scratch)[0], Vec::from_iter(0..110));
}

#[test]
fn an_earlier_profile_does_the_same_for_a_new_folder() {
    let scratch = site(100);
    optimized(&scratch, &[]);
    let earlier = part_names(&scratch);
    std::fs::remove_dir_all(scratch.path("fast")).unwrap();
    record(&scratch, "new.profile", |function| (2..102).contains(&function));
    let both =
        ["optimize", "dist", "--from=app.profile", "--from=new.profile", "--always", "-o=fast"];
    hints(both).current_dir(scratch.root()).succeeds();
    assert_eq!(part_names(&scratch), earlier);
}

#[test]
fn a_module_whose_parts_would_be_much_larger_is_left_alone() {
    // Each part of such code imports all the globals.
    let globals = "(global (mut i32) (i32.const 0))".repeat(20_000);
    let function = |index| {
        format!("(func (export \"{index}\") {} global.get 19999 drop)", "nop ".repeat(6000))
    };
    let module = format!("(module {globals} {})", String::from_iter((0..100).map(function)));
    let scratch = site(0);
    scratch.file("dist/app.wasm", wat::parse_str(module).unwrap());
    record(&scratch, "app.profile", |function| function == 0);
    let summary = optimize(&scratch, &[]).text();
    assert!(summary.contains("left alone") && summary.contains("would grow to"), "{summary}");
    assert!(super::is_copy_of(&scratch, &scratch.path("dist")));
}
