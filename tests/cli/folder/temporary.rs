//! The staging folder and the temporary folders.

use super::*;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

/// Sends Ctrl-C to runs of `optimize` at moments that are spread over the time of a whole run.
fn interrupt(flags: &[&str], tries: u32) {
    let (scratch, temporary) = (site(), Scratch::new());
    for index in 0..300 {
        scratch.file(&format!("dist/{}/{index}.txt", index % 30), "text");
    }
    let start = || {
        let mut command = optimize(&scratch);
        command.args(flags).env("TMPDIR", temporary.root());
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let began = Instant::now();
    assert!(start().wait().unwrap().success());
    let (whole, mut stopped): (Duration, _) = (began.elapsed(), 0);
    for step in 0..tries {
        let mut child = start();
        std::thread::sleep(whole * step / tries);
        Command::new("kill").args(["-INT", &child.id().to_string()]).succeeds();
        let status = child.wait().unwrap();
        assert!(status.success() || status.signal() == Some(2), "{status}");
        stopped += u32::from(!status.success());
        assert_eq!(names(scratch.root()), ["app.profile", "dist", "fast"], "try {step}");
        assert_eq!(names(temporary.root()), [""; 0], "try {step}");
        assert_eq!(names(&scratch.path("fast"))[1..], names(&scratch.path("dist")), "try {step}");
    }
    assert!(stopped > 0, "no run was interrupted");
}

#[test]
fn ctrl_c_at_any_moment_leaves_no_staging_folder() {
    interrupt(&[], 40);
}

#[test]
#[ignore = "needs Chromium"]
fn long_ctrl_c_at_any_moment_of_a_trial_leaves_no_temporary_folder() {
    interrupt(&["--until=window.ready", "--runs=1", "--link=local"], 30);
}

#[test]
#[ignore = "needs Chromium"]
fn a_long_path_for_temporary_files_does_not_end_the_browser() {
    let scratch = site();
    let temporary = scratch.path(&"long".repeat(40));
    fs::create_dir(&temporary).unwrap();
    let mut record = command(&scratch, "record dist --until=window.ready --runs=1");
    says(&record.env("TMPDIR", &temporary).succeeds(), "app.wasm: 1 of 2 functions ran");
    assert_eq!(names(&temporary), [""; 0]);
}
