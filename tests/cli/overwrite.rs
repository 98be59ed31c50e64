//! No slip with an output destroys another of the user's files.

use crate::hints_fixtures::{PLAIN, plain, refused};
use crate::pack::zip;
use crate::support::{Run, Scratch, hints, testdata};
use std::fs;

const SHOP: &str = "testdata/dotnet/Shop.dll";
const FILTER: &str = "testdata/pgo/filter.wasm";

/// Runs the words, in which `@` stands for a file with this content, and gives the message.
#[track_caller]
fn survives(name: &str, content: &[u8], words: &str) -> String {
    let scratch = Scratch::new();
    let path = scratch.file(name, content);
    let words = words.split(' ').map(|word| word.replace('@', &path).replace('%', scratch.root()));
    let ran = hints(words).exits(2);
    assert_eq!(fs::read(path).unwrap(), content);
    ran.stderr
}

#[test]
fn no_file_that_a_command_reads_is_replaced() {
    for words in [
        "size @ -o @".into(),
        "list @ -o @".into(),
        "inspect @ -o @".into(),
        "check @ -o @".into(),
        "batch @ -o @".into(),
        "read @ -o @".into(),
        "disasm @ -o %/./a.zip".into(),
        "size @!/a.wasm -o @".into(),
        "strip @!/a.wasm -o @".into(),
        "batch % -o @".into(),
        "size % -o @".into(),
        "batch --files-from @ -o @".into(),
        format!("inspect {PLAIN} --plugin @ -o @"),
        format!("diff {PLAIN} {PLAIN} --budget @ -o @"),
        format!("diff {PLAIN} {PLAIN} --old-with @ -o @"),
        format!("inject {PLAIN} --from @ -o @"),
        format!("strip {PLAIN} --source-map @ -o @"),
        format!("inject {PLAIN} --names-from @ -o @"),
        format!("patch {SHOP} --method Tax --il @ -o @"),
        format!("record {PLAIN} -o @ -- node @"),
        format!("bench {PLAIN} @ -o @ -- node"),
        "profile repair testdata/jit-profile/net10.profile --with @ -o @".into(),
    ] {
        let message = survives("a.zip", &zip(&[("a.wasm", &plain())]), &words);
        assert!(message.contains("both an input and the output"), "{words}: {message}");
    }
}

#[test]
fn each_edit_may_replace_what_it_edits() {
    let profile = "jit-profile/net10.profile";
    for (source, words) in [
        ("wasm/demo.wasm", "strip @"),
        ("wasm/plain.wasm", "inject @ --set all=eager"),
        ("wasm/plain.wasm", "inject -i @ --set all=eager"),
        ("dotnet/Shop.dll", "patch @ --method Tax --il -"),
        ("jit-profile/with-nul.profile", "profile repair @"),
        (profile, "profile prune @ --keep App"),
        ("jit-profile/pack.profile", "profile merge testdata/jit-profile/weigh.profile @"),
    ] {
        let scratch = Scratch::new();
        let path = scratch.file("file", testdata(source));
        let mut command = hints(words.split(' ').map(|word| word.replace('@', &path)));
        let ran = command.args(["-o", &path]).feed(b"ldarg.0\nret");
        assert_ne!(fs::read(path).unwrap(), testdata(source), "{words}: {}", ran.stderr);
    }
}

#[test]
fn no_name_or_content_makes_a_file_in_an_input_folder_pass_for_an_output() {
    let line = hints(["batch", PLAIN]).succeeds().stdout;
    let profile = testdata("jit-profile/pack.profile");
    for (name, content, words) in [
        ("README.md", &b"# Shop"[..], "size % -o @"),
        ("notes", b"Shop", "list % -o @"),
        ("data.json", &line, "batch % -o @"),
        ("index.html", b"<title>hints</title>", "size % --format html -o @"),
        ("a.profile", &profile, "profile repair testdata/jit-profile/net10.profile --with % -o @"),
    ] {
        assert!(survives(name, content, words).contains("remove it"), "{words}");
    }
}

#[test]
fn an_output_in_an_input_folder_is_replaced_by_the_next_until_it_is_edited() {
    for words in [
        "batch % -o @",
        "size % --format html -o @",
        "profile repair testdata/jit-profile/net10.profile --with % -o @",
    ] {
        let scratch = Scratch::new();
        scratch.file("a.wasm", plain());
        let path = scratch.path("reports/out");
        let words = words.split(' ').map(|it| it.replace('@', &path).replace('%', scratch.root()));
        for _ in 0..3 {
            hints(words.clone()).succeeds();
        }
        let edited = [fs::read(&path).unwrap(), b"mine".into()].concat();
        fs::write(&path, &edited).unwrap();
        hints(words).exits(2);
        assert_eq!(fs::read(&path).unwrap(), edited);
    }
}

#[test]
fn the_output_of_another_command_and_an_edited_file_stay_inputs() {
    let other = "profile repair testdata/jit-profile/net10.profile --with % -o @";
    for (first, second) in [(other, "size % -o @"), ("profile repair @ --with % -o @", other)] {
        let scratch = Scratch::new();
        let is_edit = first != other;
        let content = if is_edit { testdata("jit-profile/with-nul.profile") } else { Vec::new() };
        let path = scratch.file("a.profile", content);
        let command = |words: &str| {
            hints(words.split(' ').map(|it| it.replace('@', &path).replace('%', scratch.root())))
        };
        command(first).succeeds();
        let written = fs::read(&path).unwrap();
        command(second).exits(2);
        assert_eq!(fs::read(&path).unwrap(), written);
    }
}

#[test]
fn a_missing_folder_is_made_only_for_an_output_that_appears() {
    let site = "tests/released/stored/site";
    for words in [
        format!("size {PLAIN} -o @"),
        format!("batch {PLAIN} -o @"),
        format!("batch {PLAIN} --resume -o @"),
        format!("inject {FILTER} --set all=eager --warmup @.mjs -o @"),
        "profile repair testdata/jit-profile/net10.profile -o @".into(),
        format!("optimize {site} --from {site}.profile -o @"),
        "man @".into(),
    ] {
        let scratch = Scratch::new();
        let path = scratch.path("new/er/out");
        hints(words.split(' ').map(|word| word.replace('@', &path))).succeeds();
        assert!(fs::exists(path).unwrap(), "{words}");
        assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 1, "{words}");
    }
    let scratch = Scratch::new();
    hints(["list", "testdata/jvm/shop.jar", "--max-entries=1", "-o", &scratch.path("new/out")])
        .exits(1);
    assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 0);
}

#[test]
fn no_path_leads_to_an_input_through_a_missing_folder() {
    let scratch = Scratch::new();
    let path = scratch.file("a.wasm", plain());
    assert_ne!(hints(["size", &path, "-o", &scratch.path("new/../a.wasm")]).run().code, 0);
    assert_eq!(fs::read(path).unwrap(), plain());
}

#[test]
fn a_script_replaces_only_one_that_hints_wrote() {
    let warm = format!("inject {FILTER} --set all=eager -o %/out.wasm --warmup %/app.mjs");
    for name in ["app.mjs", "app.d.mts"] {
        assert!(survives(name, b"export {};", &warm).contains("would be lost"));
        let scratch = Scratch::new();
        for _ in 0..2 {
            hints(warm.split(' ').map(|word| word.replace('%', scratch.root()))).succeeds();
        }
    }
}

#[test]
fn a_recording_does_not_start_if_it_cannot_be_saved() {
    let ran = hints(["record", FILTER, "-o", "README.md/a.profile", "--", "no-such-program"]).run();
    refused(ran, 1, "cannot write README.md/a.profile");
}
