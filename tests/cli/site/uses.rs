//! What a recording says that a site did with the bytes and the `Module` of each of its modules.

use super::*;
use crate::support::own;
use sha2::{Digest, Sha256};

fn finds_each_use(browser: &str, in_worker: bool) {
    let expected = [
        ("streamed", json!({"query": "?v=1", "kept": []})),
        ("dying", json!({"reads_body": true, "kept": []})),
        ("bytes", json!({"reads_body": true, "kept": ["bytes"]})),
        ("module", json!({"kept": ["module"]})),
        ("stored", json!({"reads_body": true, "hazards": ["stored"], "kept": []})),
    ];
    let (scratch, script) = (Scratch::new(), fs::read(own("tests/cli/site/uses.js")).unwrap());
    let (page, place) = match in_worker {
        true => (
            "<script>(window.worker = new Worker('uses.js')).onmessage = () => (window.ready = true)</script>",
            json!({"thread": {"kind": "worker", "script": "uses.js"}}),
        ),
        false => (
            "<script src=uses.js></script>",
            json!({"thread": {"kind": "page"}, "page": "index.html"}),
        ),
    };
    scratch.file("site/index.html", page);
    scratch.file("site/uses.js", &script);
    for (way, _) in &expected {
        scratch.file(&format!("site/{way}.wasm"), module(1, way));
    }
    let (profile, ran) =
        record(&scratch, &scratch.path("site"), &[UNTIL, "--runs=1", "--browser", browser]);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);

    let scripts = json!({"uses.js": format!("{:x}", Sha256::digest(&script))});
    let common =
        json!({"callers": ["uses.js"], "scripts": scripts, "requests": 1, "compiled": true});
    let expected = expected.map(|(way, own)| {
        let fields = [&place, &common, &own].map(|fields| fields.as_object().unwrap().clone());
        json!([format!("{way}.wasm"), [Value::from_iter(fields.into_iter().flatten())]])
    });
    let modules = profile["modules"].as_array().unwrap();
    assert_eq!(modules.len(), expected.len(), "{}", ran.stderr);
    for (module, expected) in modules.iter().zip(expected) {
        assert_eq!(json!([module["file"], module["uses"]]), expected);
    }
    crate::schemas::assert_fits("profile", profile.to_string().as_bytes());
}

#[test]
#[ignore = "needs Chromium, and Python's jsonschema"]
fn each_use_in_a_page_is_found() {
    finds_each_use("chromium", false);
}

#[test]
#[ignore = "needs Chromium, and Python's jsonschema"]
fn each_use_in_a_worker_is_found() {
    finds_each_use("chromium", true);
}

#[test]
#[ignore = "needs Firefox, and Python's jsonschema"]
fn long_each_use_in_a_page_is_found_in_firefox_too() {
    finds_each_use("firefox-esr", false);
}

#[test]
#[ignore = "needs Firefox, and Python's jsonschema"]
fn long_each_use_in_a_worker_is_found_in_firefox_too() {
    finds_each_use("firefox-esr", true);
}
