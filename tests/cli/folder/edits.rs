//! `optimize` replaces an earlier result only if nothing is lost with it.

use super::*;
use std::time::{Duration, SystemTime};

const RECEIPT: &str = "fast/.hints-optimize.json";

/// A site with `docs/notes.txt`, and its result.
fn optimized_once() -> Scratch {
    let scratch = site();
    scratch.file("dist/docs/notes.txt", "old");
    optimize(&scratch).succeeds();
    scratch
}

fn notes(scratch: &Scratch) -> String {
    fs::read_to_string(scratch.path("fast/docs/notes.txt")).unwrap()
}

fn set_time(path: &str, time: SystemTime) {
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

#[test]
fn an_edit_is_kept_even_with_the_old_size_and_time() {
    let scratch = optimized_once();
    let time = fs::metadata(scratch.path("fast/docs/notes.txt")).unwrap().modified().unwrap();
    set_time(&scratch.file("fast/docs/notes.txt", "new"), time);
    says(&optimize(&scratch).exits(2), "fast has a file, docs/notes.txt, that has an edit");
    assert_eq!(notes(&scratch), "new");
    assert_eq!(names(scratch.root()), ["app.profile", "dist", "fast"]);
}

#[test]
fn an_edit_that_the_plain_site_has_too_or_that_was_removed_stops_nothing() {
    let scratch = optimized_once();
    for name in ["fast/docs/notes.txt", "dist/docs/notes.txt", "fast/added", "dist/added"] {
        scratch.file(name, "new");
    }
    optimize(&scratch).succeeds();
    fs::remove_file(scratch.path("fast/docs/notes.txt")).unwrap();
    optimize(&scratch).succeeds();
    assert_eq!(notes(&scratch), "new");
}

#[test]
fn a_new_build_replaces_a_result_that_only_has_new_times() {
    let scratch = optimized_once();
    set_time(&scratch.path("fast/docs/notes.txt"), SystemTime::now() + Duration::from_secs(60));
    scratch.file("dist/docs/notes.txt", "next");
    optimize(&scratch).succeeds();
    assert_eq!(notes(&scratch), "next");
}

#[test]
fn the_receipt_shows_neither_a_path_nor_the_digest_of_a_known_file() {
    let receipt = fs::read_to_string(optimized_once().path(RECEIPT)).unwrap();
    let known = format!("{:x}", Sha256::digest("old"));
    for secret in ["notes", "index", &known[..12]] {
        assert!(!receipt.contains(secret), "{receipt}");
    }
}

#[test]
fn a_receipt_of_version_1_opens_and_goes_by_the_times() {
    let scratch = optimized_once();
    let key = |file| format!("{:x}", Sha256::digest(file))[..12].to_string();
    let files = ["index.html", "app.js", "app.wasm", "docs/notes.txt"].map(key);
    let downgrade = || scratch.file(RECEIPT, json!({"version": 1, "files": files}).to_string());
    downgrade();
    scratch.file("dist/docs/notes.txt", "next");
    optimize(&scratch).succeeds();
    assert_eq!(notes(&scratch), "next");

    // Every file is now newer than the receipt, but only one differs from the plain site's.
    set_time(&downgrade(), SystemTime::now() - Duration::from_secs(60));
    scratch.file("fast/docs/notes.txt", "mine");
    says(&optimize(&scratch).exits(2), "docs/notes.txt, that is newer than the rest");
    assert_eq!(notes(&scratch), "mine");

    downgrade();
    scratch.file("fast/added", "");
    says(&optimize(&scratch).exits(2), "added, that hints did not write");
}

#[test]
fn a_receipt_that_does_not_open_protects_the_folder() {
    let scratch = optimized_once();
    for receipt in [r#"{"version": 3, "files": {}}"#, "{"] {
        scratch.file(RECEIPT, receipt);
        says(&optimize(&scratch).exits(2), "fast has files that hints did not write");
    }
}

#[test]
#[cfg(unix)]
fn a_link_that_was_added_is_kept() {
    let scratch = optimized_once();
    fs::create_dir(scratch.path("empty")).unwrap();
    for target in ["../empty", "nothing", "index.html"] {
        std::os::unix::fs::symlink(target, scratch.path("fast/link")).unwrap();
        says(&optimize(&scratch).exits(2), "link, that hints did not write");
        fs::remove_file(scratch.path("fast/link")).unwrap();
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs Chromium"]
fn an_edit_during_the_visits_is_kept() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = optimized_once();
    let script = "#!/bin/sh\nprintf mine > fast/docs/notes.txt\nexec chromium \"$@\"\n";
    fs::set_permissions(scratch.file("browser", script), PermissionsExt::from_mode(0o755)).unwrap();
    let flags = ["--until=window.ready", "--runs=1", "--browser", &scratch.path("browser")];
    says(&optimize(&scratch).args(flags).exits(2), "docs/notes.txt, that has an edit");
    assert_eq!(notes(&scratch), "mine");
}
