//! A profile of an earlier build beside a recording of this one.

use super::{APP, PAGE, app_site, profile};
use crate::support::{Run, hints};

#[test]
fn an_older_profile_adds_to_a_recording_and_is_none_by_itself() {
    let scratch = app_site(PAGE);
    // The added function never ran.
    let never = "(func (export \"never\") (result i32) (i32.add (call $read (i32.const 0)) (i32.const 1))))";
    let new = wat::parse_str(format!("{}{never}", APP.strip_suffix(')').unwrap())).unwrap();
    scratch.file("dist/app.wasm", &new);
    scratch.file("app.profile", profile(&[("app.wasm".into(), new)], &mut |it| it < 2));
    // There `rare` was function 3, and it alone ran.
    let old = wat::parse_str(APP.replacen("(func", "(func $gone) (func", 1)).unwrap();
    let mut older: serde_json::Value =
        serde_json::from_str(&profile(&[("app.wasm".into(), old)], &mut |it| it == 3)).unwrap();
    older["modules"][0]["called"][0]["name"] = "rare".into();
    let older = scratch.file("older.profile", older.to_string());
    let optimize = |profiles: &[&str]| {
        let mut command = hints([
            "optimize",
            &scratch.path("dist"),
            "--always",
            "--format=json",
            "-o",
            &scratch.path("fast"),
        ]);
        command.args(profiles.iter().flat_map(|it| ["--from", it])).run()
    };
    let rests = || {
        let files = std::fs::read_dir(scratch.path("fast")).unwrap().flatten();
        files.filter(|it| it.file_name().to_string_lossy().contains(".rest-")).count()
    };

    let current = scratch.path("app.profile");
    assert!(optimize(&[&current]).code == 0 && rests() == 1);
    let both = optimize(&[&older, &current]);
    assert!(
        both.code == 0 && both.stderr.contains("1 of 1 functions") && rests() == 2,
        "{}",
        both.stderr
    );
    // Of the two parts, that of `rare` comes first. Only it has a multiplication.
    let next = &super::host::manifest(&scratch.path("fast"))["parts"][2];
    let next = scratch.path(&format!("fast/{}", next["file"].as_str().unwrap()));
    assert!(wasmprinter::print_file(next).unwrap().contains("i32.mul"));
    let alone = optimize(&[&older]);
    assert!(alone.code == 1 && alone.stderr.contains("the profile is stale"), "{}", alone.stderr);
}
