//! What `optimize --from` writes and refuses. No engine is needed for these.

use super::*;

#[track_caller]
fn refused(ran: Ran, code: i32, reason: &str) {
    assert!(ran.code == code && ran.stderr.contains(reason), "{}: {}", ran.code, ran.stderr);
}

#[test]
fn the_result_is_the_old_site_plus_a_tag_and_files_that_are_named_by_their_content() {
    let scratch = app_site(PAGE);
    scratch.file("dist/docs/notes.txt", "notes");
    let before = tree(&scratch.path("dist"));
    assert!(optimized(&scratch, &[]).text().contains("(split, data last, warm-up, early start)"));
    let mut after = tree(&scratch.path("fast"));
    for (name, old) in &before {
        assert_eq!(after.remove(name).unwrap() == *old, name != "index.html", "{name}");
    }
    for (start, ending) in [
        ("app.first-", ".wasm"),
        ("app.data-", ".wasm"),
        ("app.rest-", ".wasm"),
        ("hints-early.", ".js"),
        ("hints-files.", ".json"),
        ("hints-loader.", ".js"),
        ("hints-warm-up.", ".js"),
    ] {
        let name = named(&scratch, start, ending);
        let digest = format!("{:x}", Sha256::digest(after.remove(&name).unwrap()));
        assert_eq!(name, format!("{start}{digest:.16}{ending}"));
        if ending == ".wasm" {
            hints(["check", &scratch.path(&format!("fast/{name}"))]).succeeds();
        }
    }
    assert_eq!(Vec::from_iter(after.keys()), [".hints-optimize.json", "app.hints.app.wasm"]);
    assert!(tree(&scratch.path("dist")) == before);
}

#[test]
fn the_same_input_gives_the_same_bytes_in_any_folder_and_over_an_earlier_result() {
    let files = [
        ("app.js.gz", "old".into()),
        ("404.html", PAGE.into()),
        ("docs/index.html", format!("{PAGE}<p>")),
        ("list.txt", format!("{:x} {:x}", Sha256::digest(PAGE), Sha256::digest(GLUE))),
    ];
    let [one, other] = [script_site(GLUE), script_site(GLUE)];
    // A folder may list its files in the order in which they were made.
    for ((name, text), (last, last_text)) in files.iter().zip(files.iter().rev()) {
        one.file(&format!("dist/{name}"), text);
        other.file(&format!("dist/{last}"), last_text);
    }
    let result = |scratch: &Scratch| {
        optimized(scratch, &[]);
        tree(&scratch.path("fast"))
    };
    let first = result(&one);
    assert!(written(&one, "app.js").starts_with(LOADER_COMMENT));
    assert!(result(&other) == first);
    one.file("fast/docs/.DS_Store", "");
    assert!(result(&one) == first);
}

#[test]
fn each_lever_can_be_turned_off_and_a_small_module_is_left_alone() {
    let scratch = script_site(GLUE);
    let marks = [".rest-", ".data-", "hints-warm-up", "hints-early"];
    let flags = ["--no-split", "--no-data-last", "--no-warmup", "--no-early-start"];
    for (flag, gone) in flags.into_iter().zip(marks) {
        optimized(&scratch, &[flag]);
        let files = tree(&scratch.path("fast"));
        for mark in marks {
            assert_eq!(
                files.keys().any(|name| name.contains(mark)),
                mark != gone,
                "{flag}: {mark}"
            );
        }
    }

    let summary = optimize(&scratch, &[]).text();
    assert!(summary.contains("app.wasm: left alone, since it is too small to gain"), "{summary}");
    assert!(is_copy_of(&scratch, &scratch.path("dist")));
}

#[test]
fn a_stale_profile_is_refused() {
    let scratch = app_site(PAGE);
    edit_use(&scratch, json!({"thread": {"kind": "worker", "script": "worker.js"}}));
    refused(optimize(&scratch, &[]), 1, "stale: worker.js is not in the site");
    // The code is the same, and only the data differs.
    scratch.file("dist/app.wasm", wat::parse_str(APP.replace("2a", "2b")).unwrap());
    refused(optimize(&scratch, &[]), 1, "stale: app.wasm has changed");
    fs::rename(scratch.path("dist/app.wasm"), scratch.path("dist/app-2.wasm")).unwrap();
    refused(optimize(&scratch, &[]), 1, "stale: app.wasm is not in the site");
    scratch.file("app.profile", crate::support::testdata("pgo/filter.profile"));
    refused(optimize(&scratch, &[]), 1, "hints record SITE");
    assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 2);
}

#[test]
fn no_folder_or_file_of_the_user_is_replaced() {
    let scratch = app_site(PAGE);
    let to = |site: &str, output: &str| {
        hints(["optimize", site, "--from", "app.profile", "-o", output])
            .current_dir(scratch.root())
            .run()
    };
    optimized(&scratch, &[]);
    refused(to("fast", "faster"), 1, "optimized already");
    scratch.file("fast/mine.txt", "");
    scratch.file("other/mine.txt", "");
    let before = tree(scratch.root());
    for output in ["dist", "dist/fast", ".", "fast", "other", "app.profile"] {
        assert_ne!(to("dist", output).code, 0, "{output}");
    }
    assert!(to("dist", "fast").stderr.contains("fast has a file, mine.txt, that hints did not"));
    assert!(tree(scratch.root()) == before);
}

#[test]
fn an_option_that_is_likely_a_slip_gets_a_warning() {
    let scratch = app_site(PAGE);
    for (option, warning) in [
        ("--max-part=3", "parts of 3 B make very many files"),
        ("--max-part=100MB", "--max-part is taken as 6.5 MB"),
        ("--header=Cache-Control: no-store", "--header has no effect"),
    ] {
        assert!(optimized(&scratch, &[option]).stderr.contains(warning), "{option}");
    }
    assert!(!optimized(&scratch, &["--max-part=500kB"]).stderr.contains("warning"));
}

#[test]
fn a_recording_without_a_module_is_named_as_the_cause_of_a_plain_copy() {
    let scratch = app_site(PAGE);
    edit_profile(&scratch, |profile| profile["modules"] = json!([]));
    assert!(optimized(&scratch, &[]).stderr.contains("ended before any Wasm module ran"));
}

#[test]
fn compressed_siblings_stay_right() {
    let scratch = app_site(PAGE);
    for name in ["app.wasm.br", "index.html.gz", "index.html.br", "index.html.zst"] {
        scratch.file(&format!("dist/{name}"), "old");
    }
    optimized(&scratch, &[]);
    let (files, mut checked) = (tree(&scratch.path("fast")), 0);
    for (name, bytes) in files.iter().filter(|(name, _)| *name != "app.wasm.br") {
        let Some((stem, plain)) = unpacked(name, bytes) else { continue };
        assert!(plain == files[stem], "{name}");
        checked += 1;
    }
    // The three parts, the manifest and the warm-up have one each, and the page and its two scripts have both.
    assert!(checked == 11 && !files.contains_key("index.html.zst"), "{:?}", files.keys());
}

#[test]
fn the_list_of_files_gives_away_none_that_the_pages_do_not_name() {
    let scratch = app_site(&format!("{PAGE}<a href=docs/index.html>"));
    for (file, text) in [
        ("docs/index.html", "../lazy.js"),
        ("lazy.js", ""),
        ("unlisted/index.html", "key.txt"),
        ("key.txt", ""),
    ] {
        scratch.file(&format!("dist/{file}"), text);
    }
    hints([
        "optimize",
        &scratch.path("dist"),
        "--from",
        &scratch.path("app.profile"),
        "--always",
        "-o",
        &scratch.path("fast"),
    ])
    .succeeds();
    let mut files = fs::read_dir(scratch.path("fast")).unwrap().map(|it| it.unwrap().path());
    let list = files.find(|it| it.to_string_lossy().contains("hints-files.")).unwrap();
    let expected = [
        "./app.wasm",
        "./docs/index.html",
        "./docs/",
        "./index.html",
        "./",
        "./lazy.js",
        "./app.hints.app.wasm",
    ];
    assert_eq!(serde_json::from_slice::<Vec<String>>(&fs::read(list).unwrap()).unwrap(), expected);
}
