//! The visits by which `optimize` checks its result. No time is asserted but the least that a page must take.

use super::*;

/// A site whose page runs this script, in which `isSplit` says whether the page got parts.
fn site_that(script: &str) -> Scratch {
    app_site(&format!(
        r#"<script type=module>const {{ main, rare }} = (await {GLUE}).instance.exports;
        const isSplit = performance.getEntries().some(({{ name }}) => name.includes(".first-"));
        {script}</script>"#
    ))
}

/// Splits it, with the profile in which `rare` never ran.
fn check(scratch: &Scratch, flags: &[&str]) -> std::process::Command {
    let mut command = hints(["optimize", "dist", "--from=app.profile", "-o", "fast", "--always"]);
    command.args(["--no-warmup", "--no-data-last", "--no-early-start", "--runs=1", "--link=local"]);
    command.args(["--until=window.ready"]).args(flags).current_dir(scratch.root());
    command
}

#[track_caller]
fn is_refused(scratch: &Scratch, reason: &str) {
    let summary = check(scratch, &["--fail-if-no-gain"]).exits(1).text();
    assert!(summary.contains(&format!("dropped split: {reason}")), "{summary}");
    assert_eq!(fs::read_dir(scratch.path("fast")).unwrap().count(), {
        // The copy also has the note by which the command knows it.
        fs::read_dir(scratch.path("dist")).unwrap().count() + 1
    });
}

#[test]
fn a_flag_fails_on_a_plain_copy() {
    let scratch = script_site(GLUE);
    let command = ["optimize", "dist", "--from=app.profile", "-o", "fast", "--fail-if-no-gain"];
    let ran = hints(command).current_dir(scratch.root()).exits(1);
    assert!(ran.stderr.contains("fast gains nothing over dist"), "{}", ran.stderr);
    let ran = hints(command).arg("--always").current_dir(scratch.root()).succeeds();
    assert!(ran.stderr.contains("nothing was timed"), "{}", ran.stderr);
}

#[test]
#[ignore = "needs Chromium, and Python's jsonschema"]
fn long_the_check_goes_on_with_a_real_click_the_later_downloads_and_a_repeat_visit() {
    let scratch = site_that(
        "onclick = ({ isTrusted }) => {
            for (const end = Date.now() + 600; isTrusted && Date.now() < end; );
            const request = new XMLHttpRequest();
            request.open('GET', 'later.png?click', false);
            request.send();
            rare();
        };
        await new Promise((resume) => setTimeout(resume, isSplit ? 0 : 2000));
        window.ready = { answer: [main()] };
        setTimeout(() => fetch('later.png').then((reply) => reply.blob()), 300);",
    );
    let mut rng = fastrand::Rng::with_seed(6);
    scratch.file("dist/later.png", Vec::from_iter((0..200_000).map(|_| rng.u8(..))));
    let ran = check(&scratch, &["--format=json", "--mbit=8"]).succeeds();
    crate::schemas::assert_fits("optimize", &ran.stdout);
    let trial = &ran.json()["trial"];
    let number = |path: &str| trial.pointer(path).and_then(Value::as_f64).expect(path);
    for side in ["before", "after"] {
        let median = |name: &str| number(&format!("/{side}/{name}/median"));
        assert!(median("usable_ms") > median("ms"), "{trial}");
        assert!(median("freeze_ms") > 780.0 && median("blocked_ms") > 180.0, "{trial}");
        assert!(number(&format!("/{side}/bytes")) < 50e3, "{trial}");
        assert!((200e3..250e3).contains(&number(&format!("/{side}/all_bytes"))), "{trial}");
        assert!(number(&format!("/repeat_{side}/bytes")) < 1000.0, "{trial}");
    }
    let same = |state: &str| json!({"verdict": "same", "a": [state], "b": [state]});
    assert_eq!(
        [&trial["value"], &trial["service_worker"]],
        [&same("{answer:[42]}"), &same("none")]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn long_a_much_slower_site_is_not_written_even_with_one_run() {
    let scratch = site_that("setTimeout(() => (window.ready = true), isSplit ? 4000 : 0)");
    is_refused(&scratch, "the site was much slower");
}

#[test]
#[ignore = "needs Chromium"]
fn long_another_value_is_refused_unless_the_plain_site_varies_too() {
    let scratch = site_that("window.ready = isSplit ? 'wrong' : main()");
    is_refused(&scratch, r#"the result's value was "wrong", and not 42"#);
    let scratch = site_that("setTimeout(() => (window.ready = Math.random()), isSplit ? 0 : 2000)");
    let summary = check(&scratch, &[]).succeeds().text();
    assert!(summary.contains("varies anyway") && !summary.contains("dropped"), "{summary}");
}

#[test]
#[ignore = "needs Chromium"]
fn long_a_service_worker_that_no_longer_installs_is_refused() {
    let scratch = site_that(
        "window.ready = true;
        navigator['service' + 'Worker'].register(`offline.js?${isSplit}`);",
    );
    scratch.file(
        "dist/offline.js",
        "oninstall = (event) => location.search == '?true' && event.waitUntil(Promise.reject())",
    );
    is_refused(&scratch, "the service worker's state was none, and not activated");
}
