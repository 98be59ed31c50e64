//! No command reads through a link that leads out of a folder, unless the user asks.

use super::*;
use crate::support::testdata;

const FOLLOW: &str = "--follow-links";
const LEADS_OUT: &str = "it is a link that leads out of the folder; --follow-links allows that";

fn link(scratch: &Scratch, name: &str, target: &str) {
    std::os::unix::fs::symlink(target, scratch.path(name)).unwrap();
}

/// A site with `dist/file.wasm` and `dist/folder`, which lead to `private/demo.wasm` and `private`.
fn site_with_links_out() -> Scratch {
    let scratch = site();
    scratch.file("private/demo.wasm", testdata("wasm/demo.wasm"));
    link(&scratch, "dist/file.wasm", "../private/demo.wasm");
    link(&scratch, "dist/folder", "../private");
    scratch
}

/// Each line of a batch as its path and its status.
fn outline(ran: &Ran) -> Vec<String> {
    let word = |line: &serde_json::Value, key| line[key].as_str().unwrap().to_string();
    ran.json_lines().iter().map(|line| word(line, "path") + " " + &word(line, "status")).collect()
}

#[test]
fn optimize_refuses_a_link_out_and_copies_through_it_when_asked() {
    let scratch = site_with_links_out();
    says(&optimize(&scratch).exits(1), &format!("cannot copy dist/file.wasm: {LEADS_OUT}"));
    fs::rename(scratch.path("dist/file.wasm"), scratch.path("dist/later.wasm")).unwrap();
    says(&optimize(&scratch).exits(1), &format!("cannot copy dist/folder: {LEADS_OUT}"));
    assert_eq!(names(scratch.root()), ["app.profile", "dist", "private"]);

    optimize(&scratch).arg(FOLLOW).succeeds();
    for copy in ["fast/later.wasm", "fast/folder/demo.wasm"].map(|name| scratch.path(name)) {
        assert!(fs::symlink_metadata(&copy).unwrap().is_file());
        assert_eq!(fs::read(copy).unwrap(), testdata("wasm/demo.wasm"));
    }
}

#[test]
fn optimize_copies_through_links_that_stay_inside() {
    let scratch = site();
    scratch.file("dist/v2/a.txt", "a");
    link(&scratch, "dist/latest", "v2");
    link(&scratch, "dist/b.txt", &scratch.path("dist/latest/a.txt"));
    link(&scratch, "current", "dist");
    command(&scratch, "optimize current --from app.profile -o fast").succeeds();
    for copy in ["fast/v2/a.txt", "fast/latest/a.txt", "fast/b.txt"] {
        assert_eq!(fs::read(scratch.path(copy)).unwrap(), b"a", "{copy}");
    }
}

#[test]
fn optimize_names_what_it_cannot_copy() {
    for (links, message) in [
        (&[("dist/a", "gone")][..], "dist/a: it is a link that leads to nothing"),
        (&[("dist/a", "a")], "dist/a: it is a link that leads round in a loop"),
        (&[("dist/a", ".")], "dist/a: it is a link that leads round in a loop"),
        (&[("dist/a", "..")], "dist/a: it is a link that leads round in a loop"),
        (
            &[("dist/x/a", "../y"), ("dist/y/b", "../x")],
            "dist/x/a/b: it is a link that leads round",
        ),
        (&[("dist/a", "/dev/null")], "dist/a: it is not a regular file"),
    ] {
        let scratch = site();
        for folder in ["dist/x", "dist/y"] {
            fs::create_dir(scratch.path(folder)).unwrap();
        }
        links.iter().for_each(|(name, target)| link(&scratch, name, target));
        says(&optimize(&scratch).arg(FOLLOW).exits(1), message);
    }
}

#[test]
fn what_is_read_through_a_link_is_spared_like_any_input() {
    let scratch = site_with_links_out();
    fs::remove_file(scratch.path("dist/file.wasm")).unwrap();
    for words in [
        "optimize dist --from app.profile -o private/fast",
        "optimize dist --from app.profile -o private",
        "batch dist -o private/demo.wasm",
        "size dist -o private/demo.wasm",
    ] {
        command(&scratch, words).arg(FOLLOW).exits(2);
    }
    assert_eq!(names(&scratch.path("private")), ["demo.wasm"]);
    assert_eq!(fs::read(scratch.path("private/demo.wasm")).unwrap(), testdata("wasm/demo.wasm"));
}

#[test]
fn a_batch_has_a_line_for_each_link_that_it_does_not_follow() {
    let scratch = site_with_links_out();
    let batch = |more: &str| command(&scratch, &format!("batch dist --sha256 {more}"));
    let refused = batch("--include=*.wasm").exits(1);
    let expected = ["dist/app.wasm ok", "dist/file.wasm invalid", "dist/folder invalid"];
    assert_eq!(outline(&refused), expected);
    for line in &refused.json_lines()[1..] {
        assert_eq!(line["problems"][0]["message"], LEADS_OUT);
        assert!(line["size"] == 0 && line["sha256"].is_null(), "{line}");
    }
    assert_eq!(
        outline(&batch("--include=*.js --exclude=folder").succeeds()),
        ["dist/app.js unknown"]
    );
    assert_eq!(
        outline(&batch("--include=*.wasm --follow-links").succeeds()),
        ["dist/app.wasm ok", "dist/file.wasm ok", "dist/folder/demo.wasm ok"]
    );
    // A link that the user names is theirs to follow.
    let named = command(&scratch, "batch dist/file.wasm dist/folder").succeeds();
    assert_eq!(outline(&named), ["dist/file.wasm ok", "dist/folder/demo.wasm ok"]);
}

#[test]
fn each_report_on_a_folder_says_which_links_it_did_not_follow() {
    let scratch = site_with_links_out();
    for words in ["inspect dist", "check dist", "list dist", "size dist", "diff private dist"] {
        let refused = command(&scratch, words).exits(1);
        for text in ["file.wasm", "folder", LEADS_OUT] {
            says(&refused, text);
        }
        command(&scratch, words).arg(FOLLOW).succeeds();
    }
    let inspect = || command(&scratch, "inspect dist --format=json");
    let (refused, followed) = (inspect().exits(1).json(), inspect().arg(FOLLOW).succeeds().json());
    assert_eq!((&refused["status"], &refused["entries"]), (&json!("partial"), &json!(3)));
    let added = followed["size"].as_u64().unwrap() - refused["size"].as_u64().unwrap();
    assert_eq!(added, 2 * testdata("wasm/demo.wasm").len() as u64);
    command(&scratch, "size dist --exclude=file.wasm --exclude=folder/*").succeeds();
    command(&scratch, "size dist --exclude=file.wasm --exclude=folder").succeeds();
}

#[test]
fn a_report_warns_of_links_that_hide_nothing() {
    let scratch = site();
    for (name, target) in
        [("dist/a", "gone"), ("dist/b", "b"), ("dist/c", "."), ("dist/d", "app.js")]
    {
        link(&scratch, name, target);
    }
    let report = command(&scratch, "inspect dist --format=json").succeeds().json();
    let problems = report["problems"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(problems.map(|problem| &problem["message"])),
        [
            "it is left out: it is a link that leads to nothing",
            "it is left out: it is a link that leads round in a loop",
        ]
    );
    assert_eq!(report["entries"], 4);
}

#[test]
fn a_folder_of_companions_keeps_to_the_same_rule() {
    let scratch = site_with_links_out();
    scratch.file("app.jit", testdata("jit-profile/with-nul.profile"));
    let warning = format!("the companion dist/file.wasm: it is left out: {LEADS_OUT}");
    for words in [
        "inspect private/demo.wasm --with dist",
        "size private/demo.wasm --symbols dist",
        "profile repair app.jit -o new.jit --with dist",
    ] {
        says(&command(&scratch, words).run(), &warning);
        let followed = command(&scratch, words).arg(FOLLOW).run();
        assert!(!(followed.text() + &followed.stderr).contains(LEADS_OUT), "{words}");
    }
}

#[test]
fn a_first_page_behind_a_link_out_is_named_as_that() {
    let scratch = site();
    fs::rename(scratch.path("dist/index.html"), scratch.path("page.html")).unwrap();
    link(&scratch, "dist/index.html", "../page.html");
    let ran = command(&scratch, "record dist --manual").exits(1);
    says(&ran, &format!("index.html is not served, since {LEADS_OUT}"));
}

#[test]
#[ignore = "needs Chromium"]
fn the_server_follows_a_link_out_only_when_asked() {
    let scratch = site();
    fs::rename(scratch.path("dist/app.wasm"), scratch.path("app.wasm")).unwrap();
    link(&scratch, "dist/app.wasm", "../app.wasm");
    let record = || command(&scratch, "record dist --until=window.ready --runs=1");
    says(&record().exits(1), &format!("/app.wasm is not served, since {LEADS_OUT}"));
    says(&record().arg(FOLLOW).succeeds(), "app.wasm: 1 of 2 functions ran");
}
