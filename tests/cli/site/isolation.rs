//! A visit gets the isolation headers only if the site needs them or the user asks.

use super::*;

const NEEDS_THREADS: &str = "if (!crossOriginIsolated) throw Error('no threads');";

/// A site whose page runs `app.wasm` after this code.
fn site_that(scratch: &Scratch, name: &str, code: &str) -> String {
    site(scratch, name, &format!("<script>{code}\n{RUN}</script>"))
}

#[track_caller]
fn warns_once(ran: &Ran) {
    let flags = format!("To save the first try, add --header '{OPENER}' --header '{EMBEDDER}'");
    assert_eq!(ran.stderr.matches(&flags).count(), 1, "{}", ran.stderr);
}

#[test]
#[ignore = "needs Chromium"]
fn a_site_that_works_either_way_is_isolated_only_when_the_user_asks() {
    let scratch = Scratch::new();
    let page = RUN.replace("'app.wasm'", "crossOriginIsolated ? 'threads.wasm' : 'app.wasm'");
    let site = site(&scratch, "site", &format!("<script>{page}</script>"));
    scratch.file("site/threads.wasm", module(5, "threads"));
    for (flags, file) in [(&[][..], "app.wasm"), (&ISOLATED, "threads.wasm")] {
        let (profile, ran) = record(&scratch, &site, &[&[UNTIL, "--runs=1"], flags].concat());
        assert_eq!(profile["modules"][0]["file"], file);
        assert!(!ran.stderr.contains("isolation"), "{}", ran.stderr);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn shared_memory_shows_only_in_an_isolated_site_and_a_terminated_worker_is_counted_either_way() {
    for (flags, expected) in [(&[][..], "undefined"), (&ISOLATED, "function")] {
        let scratch = Scratch::new();
        let page = format!(
            "<script>const worker = new Worker('worker.js');
            worker.onmessage = ({{ data }}) => {{
                worker.terminate();
                const types = `${{typeof SharedArrayBuffer}} ${{data}}`;
                if (types !== '{expected} {expected}') throw Error(types);
                window.ready = true;
            }}</script>"
        );
        let site = site(&scratch, "site", &page);
        // The worker never returns to its event loop, so it cannot report its own counts.
        scratch.file(
            "site/worker.js",
            "WebAssembly.instantiateStreaming(fetch('app.wasm')).then(({ instance }) => {
                instance.exports.main();
                postMessage(typeof SharedArrayBuffer);
                for (;;);
            })",
        );
        let (profile, ran) = record(&scratch, &site, &[&[UNTIL, "--runs=1"], flags].concat());
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
        assert_eq!(calls(&profile["modules"][0]), 5, "{expected}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_site_that_needs_the_headers_gets_them_and_its_first_try_counts_for_nothing() {
    let scratch = Scratch::new();
    let site = site_that(&scratch, "site", NEEDS_THREADS);
    let (profile, ran) = record(&scratch, &site, &[UNTIL, "--runs=2"]);
    assert_eq!(calls(&profile["modules"][0]), 2 * 5);
    warns_once(&ran);
}

#[test]
#[ignore = "needs Chromium"]
fn the_first_failure_stands_unless_a_second_try_is_due_and_works() {
    let scratch = Scratch::new();
    for (code, flags) in [
        (&format!("{NEEDS_THREADS} throw Error('later');")[..], &[][..]),
        (NEEDS_THREADS, &["--header=Cross-Origin-Embedder-Policy:"]),
        // This one shows no sign of threads.
        ("if (!self['crossOrigin' + 'Isolated']) throw Error('no threads');", &[]),
    ] {
        let site = site_that(&scratch, "site", code);
        let ran = hints(["record", &site, UNTIL, "--runs=1"]).args(flags).exits(1);
        says(&ran, "Error: no threads");
        assert!(
            !ran.stderr.contains("later") && !ran.stderr.contains("--header"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_trial_has_the_headers_for_the_plain_and_the_optimized_site() {
    let scratch = Scratch::new();
    let site = site_that(&scratch, "site", NEEDS_THREADS);
    record(&scratch, &site, &[&[UNTIL, "--runs=1"], &ISOLATED[..]].concat());
    let only_one_lever = ["--always", "--no-warmup", "--no-data-last", "--no-early-start"];
    for from in [&[][..], &["--from", &scratch.path("site.profile")]] {
        let mut optimize =
            hints(["optimize", &site, UNTIL_SOONER_IN_PARTS, "-o", &scratch.path("fast")]);
        optimize.args(["--runs=1", "--link=local", "--format=json"]).args(only_one_lever);
        let ran = optimize.args(from).succeeds();
        warns_once(&ran);
        let document = ran.json();
        assert!(document["trial"]["after"].is_object(), "{document}");
        assert!(document["warnings"][0].as_str().unwrap().contains(OPENER), "{document}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn long_both_sides_of_a_bench_get_the_headers_if_the_second_needs_them() {
    let scratch = Scratch::new();
    // A visit without the headers would leave a warning of the missing file.
    let a = site_that(&scratch, "a", "if (!crossOriginIsolated) fetch('gone');");
    let b = site_that(&scratch, "b", NEEDS_THREADS);
    let flags = [UNTIL, "--runs=8", "--no-repeat", "--link=local", "--format=json"];
    let ran = hints(["bench", &a, &b]).args(flags).succeeds();
    warns_once(&ran);
    let bench = ran.json();
    assert_eq!(bench["a"]["warnings"], json!([]));
    assert!(bench["b"]["warnings"][0].as_str().unwrap().contains(OPENER), "{bench}");
}

#[test]
#[cfg(unix)]
fn a_manual_recording_has_the_headers_only_for_shared_memory() {
    use std::io::{BufRead, BufReader, Read, Write};

    let scratch = Scratch::new();
    let site = site_that(&scratch, "site", NEEDS_THREADS);
    // Gives what the command said before its address, and the reply for the first page.
    let serve = |flags: &[&str]| {
        let mut running = Running::start(hints(["record", &site, "--manual"]).args(flags));
        let (mut stderr, mut said) =
            (BufReader::new(running.0.stderr.take().unwrap()), String::new());
        while !said.contains("http://") {
            assert!(stderr.read_line(&mut said).unwrap() > 0, "{said}");
        }
        let (said, rest) = said.split_once("http://").unwrap();
        let (address, mut reply) = (rest.split('/').next().unwrap(), String::new());
        let mut stream = std::net::TcpStream::connect(address).unwrap();
        write!(stream, "GET / HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
        running.signal("-INT");
        [
            said.contains("a module with shared memory"),
            reply.contains(OPENER),
            reply.contains(EMBEDDER),
        ]
    };
    assert_eq!(serve(&[]), [false; 3]);
    scratch.file("site/threads.wasm", wat::parse_str("(module (memory 1 1 shared))").unwrap());
    assert_eq!(serve(&[]), [true; 3]);
    assert_eq!(serve(&["--header=cross-origin-opener-policy:"]), [false; 3]);
}
