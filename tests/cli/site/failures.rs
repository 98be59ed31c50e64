//! What goes wrong in a visit, and what is left afterwards.

use super::*;

#[track_caller]
fn fails(page: &str, flags: &[&str]) -> Ran {
    let scratch = Scratch::new();
    let (site, path) = (site(&scratch, "site", page), scratch.path("site.profile"));
    let ran = hints(["record", &site, "-o", &path]).args(flags).exits(1);
    assert!(
        !fs::exists(path).unwrap() && ran.stderr.matches("error: ").count() == 1,
        "{}",
        ran.stderr
    );
    ran
}

#[test]
fn what_is_missing_is_named_before_a_browser_starts() {
    says(&fails("", &[UNTIL, "--browser=no-such-browser"]), "there is no browser no-such-browser");
    says(&fails("", &["--manual", "--entry=other.html"]), "has no other.html; name the first page");
    says(&fails("", &["--manual", "--entry=orders/7"]), "add --fallback index.html");
    says(&hints(["record", "Cargo.toml", UNTIL]).exits(1), "Cargo.toml is no folder");
    says(&hints(["record", "testdata", "--", "node"]).exits(2), "a folder is a site");
    says(&hints(["bench", "testdata", "testdata"]).exits(2), "say with --until when");
    hints(["bench", "testdata", UNTIL, "--fail-if-slower"]).exits(2);
    hints(["bench", "testdata/pgo/filter.wasm", "--", "node"]).exits(2);
}

#[test]
#[cfg(unix)]
fn a_browser_that_does_not_start_is_quoted() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    let browser = scratch.file("browser", "#!/bin/sh\necho no display >&2\nexit 3\n");
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    says(
        &fails("", &[UNTIL, "--browser", &browser]),
        "the browser ended (exit status: 3)\n  no display",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_error_is_quoted() {
    let ran = fails("<script>WebAssembly.compileStreaming(fetch('gone.wasm'))</script>", &[UNTIL]);
    says(&ran, "HTTP status code is not ok");
    says(&ran, "/gone.wasm is missing");
    let ran = fails("<script>fetch('http://127.0.0.1:1/a.json')</script>", &[UNTIL]);
    says(&ran, "no readable reply from http://127.0.0.1:1/a.json");
    assert!(!ran.stderr.contains("recorder.js"), "{}", ran.stderr);
    let ran = fails("<script src=/shop/app.wasm></script>", &[UNTIL]);
    says(&ran, "if the site lives under /shop/, add --base /shop/");
    let worker = "new Worker(URL.createObjectURL(new Blob(['Promise.reject(Error(`lost`))'])))";
    says(&fails(&format!("<script>{worker}</script>"), &[UNTIL]), "in a worker: Error: lost");
    says(&fails("<script>new Worker('gone.js')</script>", &[UNTIL]), "/gone.js is missing");
    says(&fails("", &["--until=window.ready ==="]), "--until is not JavaScript");
    says(&fails("\n\n<script>null.a</script>", &["--until=false"]), "/:3:");
}

#[test]
#[ignore = "needs Chromium"]
fn a_timeout_says_what_the_expression_gives_and_saves_a_screenshot() {
    let ran = fails("<script>app = {}</script>", &["--until=app.state.ready", "--timeout=4s"]);
    says(&ran, "no result after 4s: `app.state.ready` throws TypeError");
    assert!(take_screenshot(&ran).starts_with(b"\x89PNG"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_site_may_have_errors_but_must_run_a_module() {
    let scratch = Scratch::new();
    let site =
        site(&scratch, "site", &format!("<script>{RUN}; throw new Error('harmless')</script>"));
    let (_, ran) = record(&scratch, &site, &[UNTIL, "--runs=1", "--ignore-errors"]);
    says(&ran, "warning: the page failed: Error: harmless");
    says(&fails("", &["--until=true", "--runs=1"]), "no module was recorded");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Chromium"]
fn the_browser_ends_with_the_command_however_that_ends() {
    use std::os::unix::process::ExitStatusExt;
    use std::time::{Duration, Instant};

    for (name, number) in [("-INT", 2), ("-KILL", 9)] {
        let (scratch, temporary) = (Scratch::new(), Scratch::new());
        // Each of the browser's processes has the path of its profile among its arguments.
        let processes = || {
            let lines =
                fs::read_dir("/proc").unwrap().flatten().map(|it| it.path().join("cmdline"));
            let lines = lines.filter_map(|path| fs::read_to_string(path).ok());
            Vec::from_iter(lines.filter(|line| line.contains(temporary.root())))
        };
        let wait = |is_done: &dyn Fn(Vec<String>) -> bool| {
            let deadline = Instant::now() + Duration::from_secs(60);
            while !is_done(processes()) {
                assert!(Instant::now() < deadline, "after {name}: {:?}", processes());
                std::thread::sleep(Duration::from_millis(50));
            }
        };
        let mut command = hints(["record", &site(&scratch, "site", ""), UNTIL]);
        let mut running = Running::start(command.env("TMPDIR", temporary.root()));
        wait(&|lines| lines.iter().any(|line| line.contains("--type=renderer")));
        assert_eq!(running.signal(name).signal(), Some(number));
        wait(&|lines| lines.is_empty());
        if name == "-INT" {
            assert_eq!(fs::read_dir(temporary.root()).unwrap().count(), 0);
        }
    }
}
