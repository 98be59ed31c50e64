//! `hints record SITE`.

use super::*;
use crate::support::own;
use base64::Engine;
use sha2::{Digest, Sha256};
use std::io::Write;

/// In the order in which `ways/index.html` compiles them.
const WAYS: &str =
    "streaming xhr base64 unity frame srcdoc classic nested module shared blob thread";

fn ways(scratch: &Scratch) -> String {
    for entry in fs::read_dir(own("tests/cli/site/ways")).unwrap().map(Result::unwrap) {
        let name = format!("ways/{}", entry.file_name().display());
        scratch.file(&name, fs::read(entry.path()).unwrap());
    }
    for way in WAYS.split(' ') {
        let bytes = module(way.len(), way);
        match way {
            "base64" => {
                let text = base64::engine::general_purpose::STANDARD.encode(bytes);
                scratch.file("ways/base64.js", format!("var BASE64 = '{text}';"))
            }
            "unity" => {
                let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
                gzip.write_all(&bytes).unwrap();
                scratch.file("ways/Build/unity.loader.js", "");
                scratch.file("ways/Build/unity.wasm.gz", gzip.finish().unwrap())
            }
            _ => scratch.file(&format!("ways/{way}.wasm"), bytes),
        };
    }
    scratch.path("ways")
}

fn finds_every_module(browser: &str) {
    let scratch = Scratch::new();
    let flags = [[UNTIL, "--runs=1", "--browser", browser], ISOLATED].concat();
    let (profile, ran) = record(&scratch, &ways(&scratch), &flags);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let modules = profile["modules"].as_array().unwrap();
    let (page, frame) = (json!({"kind": "page"}), json!({"kind": "frame"}));
    let worker = |script: &str| json!({"kind": "worker", "script": script});
    let compiles = [
        ("instantiateStreaming", page.clone()),
        ("instantiate", page.clone()),
        ("Module", page.clone()),
        ("instantiateStreaming", page.clone()),
        ("instantiateStreaming", frame.clone()),
        ("instantiateStreaming", frame),
        ("instantiateStreaming", worker("classic.js")),
        ("instantiateStreaming", worker("classic.js")),
        ("instantiateStreaming", json!({"kind": "worker", "script": "module.js", "module": true})),
        ("instantiateStreaming", json!({"kind": "shared_worker", "script": "shared.js"})),
        ("instantiateStreaming", json!({"kind": "worker", "module": true})),
        ("compileStreaming", page.clone()),
    ];
    assert_eq!(modules.len(), compiles.len(), "{}", ran.stderr);
    for ((way, found), (api, thread)) in WAYS.split(' ').zip(modules).zip(compiles) {
        assert_eq!(
            found["sha256"],
            format!("{:x}", Sha256::digest(module(way.len(), way))),
            "{way}"
        );
        assert_eq!(found["compiles"], json!([{"api": api, "thread": thread}]), "{way}");
        let instances = if way == "thread" { 2 } else { 1 };
        assert_eq!(
            (calls(found), &found["instances"]),
            (way.len() as u64 * instances, &json!(instances))
        );
        match way {
            "base64" => assert_eq!(
                [&found["file"], &found["base64_in"]],
                [&json!(null), &json!("base64.js")]
            ),
            "unity" => assert_eq!(found["file"], "Build/unity.wasm.gz"),
            _ => assert_eq!(found["file"], format!("{way}.wasm")),
        }
        let posted_to = (way == "thread").then(|| [worker("thread.js")]);
        assert_eq!(found["posted_to"], json!(posted_to), "{way}");
    }
    assert_eq!(profile["pages"][1], json!({"path": "frame.html", "frame": true, "requests": []}));
    let requests = profile["pages"][0]["requests"].as_array().unwrap();
    let xhr = json!({"url": "/xhr.wasm?v=1", "file": "xhr.wasm", "destination": "empty", "by": "xhr", "thread": page});
    assert_eq!(requests[3], xhr);
    crate::schemas::assert_fits("profile", profile.to_string().as_bytes());
}

#[test]
#[ignore = "needs Chromium, and Python's jsonschema"]
fn every_way_of_loading_is_found_and_counted_exactly() {
    finds_every_module("chromium");
}

#[test]
#[ignore = "needs Firefox, and Python's jsonschema"]
fn long_every_way_of_loading_is_found_in_firefox_too() {
    finds_every_module("firefox-esr");
}

#[test]
#[ignore = "needs Chromium"]
fn visits_add_up_under_a_base_path_and_a_strict_policy() {
    let scratch = Scratch::new();
    let policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'";
    let page = format!(
        r#"<meta http-equiv="Content-Security-Policy" content="{policy}"><script src="/app/main.js"></script>"#
    );
    let site = site(&scratch, "site", &page);
    scratch.file("site/main.js", RUN);
    let header = format!("--header=Content-Security-Policy: {policy}");
    let (profile, ran) = record(&scratch, &site, &[UNTIL, "--base=app", &header]);
    assert_eq!(calls(&profile["modules"][0]), 3 * 5);
    says(&ran, "app.wasm: 2 of 3 functions ran, in 3 instances");
    let (profile, _) = record(&scratch, &site, &[UNTIL, "--base=/app/", "--runs=1", "--append"]);
    assert_eq!(calls(&profile["modules"][0]), 4 * 5);

    scratch.file("site/app.wasm", module(6, ""));
    let path = scratch.path("site.profile");
    let ran =
        hints(["record", &site, UNTIL, "--base=app", "--runs=1", "--append", "-o", &path]).exits(1);
    says(&ran, "different builds of app.wasm");
}

#[test]
#[ignore = "needs Chromium"]
fn actions_are_played_across_pages() {
    let scratch = Scratch::new();
    let page = "<input><button disabled></button><script type=module>
        const { instance } = await WebAssembly.instantiateStreaming(fetch('../app.wasm'));
        const [input, button] = document.querySelectorAll('input, button');
        input.oninput = () => setTimeout(() => (button.disabled = false), 50);
        button.onclick = () => {
            for (let i = 0; i < input.value; i++) instance.exports.main();
            location = '../';
        };
        window.isLoaded = true;</script>";
    let site = site(&scratch, "site", &format!("<script>{RUN}</script>"));
    scratch.file("site/form/index.html", page);
    let actions = "\u{feff}// Only the first page has a form: '</script>'.\r\n\
                   if (location.search) {\r\n await waitFor(() => window.isLoaded);\r\n await fill('input', '7');\r\n await click('button');\r\n}";
    let actions = scratch.file("actions.js", actions);
    let flags = [UNTIL, "--runs=1", "--entry=form?first", "--actions", &actions];
    let (profile, ran) = record(&scratch, &site, &flags);
    assert_eq!(calls(&profile["modules"][0]), 7 * 5 + 5, "{}", ran.stderr);
    let pages = profile["pages"].as_array().unwrap().iter().map(|page| &page["path"]);
    assert_eq!(Vec::from_iter(pages), ["form/index.html", "index.html"]);
}

#[test]
#[ignore = "needs Chromium"]
fn what_a_page_runs_as_it_is_left_is_in_the_profile() {
    // The page is left either by the end of the recording, or for another page before that.
    for then in ["window.ready = true", "location = 'next.html'"] {
        let scratch = Scratch::new();
        let page = format!(
            "<script type=module>const {{ exports }} = (await WebAssembly.instantiateStreaming(fetch('app.wasm'))).instance;
            addEventListener('pagehide', exports.pagehide);
            addEventListener('beforeunload', exports.beforeunload);
            document.addEventListener('visibilitychange', () => document.hidden && exports.hidden());
            addEventListener('paste', exports.paste);
            {then}</script>"
        );
        let site = site(&scratch, "site", &page);
        scratch.file("site/next.html", "<script>window.ready = true</script>");
        let functions = ["pagehide", "beforeunload", "hidden", "paste"]
            .map(|name| format!(r#"(func (export "{name}"))"#));
        scratch.file("site/app.wasm", wat::parse_str(functions.concat()).unwrap());
        let (profile, ran) = record(&scratch, &site, &[UNTIL, "--runs=1"]);
        let called = profile["modules"][0]["called"].as_array().unwrap();
        let mut called = Vec::from_iter(called.iter().map(|row| row["function"].as_u64().unwrap()));
        called.sort();
        assert_eq!(called, [0, 1, 2], "{then}: {}", ran.stderr);
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs Chromium and Playwright"]
fn a_person_uses_their_own_browser_until_ctrl_c() {
    use crate::support::tool;
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};

    let scratch = Scratch::new();
    let site = site(&scratch, "site", &format!("<script>{RUN}</script>"));
    let path = scratch.path("site.profile");
    let mut running = Running::start(&mut hints(["record", &site, "--manual", "-o", &path]));
    let (mut stderr, mut line) = (BufReader::new(running.0.stderr.take().unwrap()), String::new());
    stderr.read_line(&mut line).unwrap();
    let url = line.split_whitespace().find(|word| word.starts_with("http://127.0.0.1:")).unwrap();

    let person = "const [playwright, url] = process.argv.slice(1);
        const browser = await require(playwright).chromium.launch({ executablePath: '/usr/bin/chromium' });
        const page = await browser.newPage();
        await page.goto(url);
        await page.waitForFunction('window.ready');
        console.log('ready');
        process.stdin.on('end', () => browser.close()).resume();";
    let mut person = Command::new(tool("node24/bin/node"))
        .args(["-e", &format!("(async () => {{ {person} }})()")])
        .args([&tool("js/node_modules/playwright-core"), url])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    person.stdout.as_mut().unwrap().read_exact(&mut [0; 5]).unwrap();
    let status = running.signal("-INT");
    person.wait().unwrap();
    stderr.read_to_string(&mut line).unwrap();
    assert!(status.success() && !line.contains("warning"), "{line}");
    let profile: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert_eq!(calls(&profile["modules"][0]), 5);
}

/// A profile of a site with `testdata/pgo/filter.wasm` and one other module.
fn two_modules(scratch: &Scratch) -> String {
    let mut filter: Value =
        serde_json::from_slice(&crate::support::testdata("pgo/filter.profile")).unwrap();
    let mut other = filter.clone();
    filter["file"] = json!("filter.wasm");
    (other["base64_in"], other["code"]["sha256"]) = (json!("main.js"), json!("0".repeat(64)));
    let profile =
        json!({"format": "hints-profile", "version": 2, "pages": [], "modules": [other, filter]});
    scratch.file("site.profile", profile.to_string())
}

#[test]
fn each_command_takes_its_own_module_from_the_profile_of_a_site() {
    let scratch = Scratch::new();
    let (site, single) = (two_modules(&scratch), "testdata/pgo/filter.profile");
    for command in [
        "inject testdata/pgo/filter.wasm --from",
        "read --with testdata/pgo/filter.wasm",
        "size testdata/pgo/filter.wasm --format=html --profile",
    ] {
        let run = |profile: &str| hints(command.split(' ')).arg(profile).succeeds().stdout;
        assert_eq!(run(&site), run(single), "{command}");
    }
    let ran = hints(["inject", "testdata/wasm/plain.wasm", "--from", &site]).exits(1);
    says(&ran, "stale, or of other modules: it has base64 in main.js, filter.wasm");

    let listed = hints(["read", &site]).succeeds().text();
    assert!(listed.contains("filter.wasm: 3 of 4 functions ran, in 1 instance"), "{listed}");
    let again = hints(["read", &site, "--format=json"]).succeeds().stdout;
    assert_eq!(hints(["read", "-"]).feed(&again).text(), listed);
    let facts =
        &hints(["inspect", &site, "--format=json"]).succeeds().json()["facts"]["wasm-profile"];
    assert_eq!([&facts["version"], &facts["modules"], &facts["calls"]], [2, 2, 2002]);
}
