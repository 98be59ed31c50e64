//! Each reason to leave a module alone, beside the nearest site that is safe. `--always` overrides none of them.

use super::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use wasm_encoder::{CustomSection, Section};

/// A site that is split with no flag, since its module has so much debug data. `glue` is its `app.js`.
fn site_with(glue: &str) -> Scratch {
    let (scratch, mut module) = (script_site(glue), app());
    CustomSection { name: ".debug_str".into(), data: vec![0; 600_000].into() }
        .append_to(&mut module);
    scratch.file("dist/app.wasm", &module);
    edit_profile(&scratch, |profile| {
        profile["modules"][0]["sha256"] = json!(format!("{:x}", Sha256::digest(&module)));
        profile["modules"][0]["bytes"] = json!(module.len());
    });
    scratch
}

fn site() -> Scratch {
    site_with(GLUE)
}

/// The same, where the recording saw this.
fn site_that_saw(fields: Value) -> Scratch {
    let scratch = site();
    edit_use(&scratch, fields);
    scratch
}

/// The same, where the profile has these fields for the module.
fn site_whose_module_has(fields: Value) -> Scratch {
    let scratch = site();
    edit_profile(&scratch, |profile| {
        profile["modules"][0].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    });
    scratch
}

/// A site whose module is fetched and compiled by a worker that runs this script.
fn site_with_worker(script: Option<&str>) -> Scratch {
    let thread = json!({"kind": "worker", "script": script});
    let scratch =
        site_whose_module_has(json!({"compiles": [{"api": "compile", "thread": thread}]}));
    edit_use(&scratch, json!({"thread": thread, "page": null, "callers": Vec::from_iter(script)}));
    scratch
}

#[track_caller]
fn is_left_alone(scratch: &Scratch, reason: &str) {
    for flags in [&[][..], &["--always"]] {
        let ran = optimize(scratch, flags);
        let summary = ran.text();
        let given = summary.split_once(": left alone, since ").map_or("", |(_, given)| given);
        assert!(
            ran.code == 0 && given.contains(reason),
            "no `{reason}` in: {summary}{}",
            ran.stderr
        );
        assert!(is_copy_of(scratch, &scratch.path("dist")), "{reason}");
    }
}

#[track_caller]
fn is_split(scratch: &Scratch) {
    let ran = optimize(scratch, &[]);
    assert!(ran.code == 0 && ran.text().contains("(split"), "{}{}", ran.text(), ran.stderr);
    named(scratch, "app.first-", ".wasm");
}

#[test]
fn a_module_that_is_no_file() {
    is_split(&site());
    let in_base64 = site_whose_module_has(json!({"file": null, "base64_in": "app.js"}));
    is_left_alone(&in_base64, "no file of its own");
    is_left_alone(&site_whose_module_has(json!({"file": null})), "a script makes or unpacks it");
}

#[test]
fn each_hazard_that_a_recording_notes() {
    for (hazard, reason) in [
        ("stored", "stores its bytes"),
        ("sent", "posts or sends it"),
        ("read", "reads its bytes"),
        ("measured", "measures"),
        ("integrity", "with `integrity`"),
        ("headers", "with headers or a method"),
        ("of a later release", "a use that this release does not know"),
    ] {
        is_left_alone(&site_that_saw(json!({"hazards": [hazard]})), reason);
    }
}

#[test]
fn a_hazard_in_one_of_several_visits() {
    let scratch = site();
    let safe = scratch.file("safe.profile", fs::read(scratch.path("app.profile")).unwrap());
    edit_use(&scratch, json!({"hazards": ["stored"]}));
    for [one, other] in [[&safe[..], "app.profile"], ["app.profile", &safe]] {
        let words = ["optimize", "dist", "--from", one, "--from", other, "-o", "fast", "--always"];
        let summary = hints(words).current_dir(scratch.root()).succeeds().text();
        assert!(summary.contains("left alone, since the site stores its bytes"), "{summary}");
    }
}

#[test]
fn a_request_that_the_loader_would_not_answer() {
    let asked_by = |scratch: Scratch, by: Value| {
        edit_profile(&scratch, |profile| profile["pages"][0]["requests"][0]["by"] = by);
        scratch
    };
    let unused = || site_whose_module_has(json!({"uses": []}));
    is_left_alone(&asked_by(site(), json!("xhr")), "XMLHttpRequest");
    is_left_alone(&asked_by(unused(), json!("xhr")), "XMLHttpRequest");
    is_left_alone(&asked_by(unused(), json!(null)), "no script was seen to ask for it");
    is_left_alone(&unused(), "does not say what the site does with its bytes");
}

#[test]
fn a_module_that_is_not_fetched_and_run_by_one_thread() {
    let worker = json!({"kind": "worker", "script": "app.js"});
    let elsewhere = "runs on a thread that did not fetch it";
    is_left_alone(&site_whose_module_has(json!({"posted_to": [worker]})), elsewhere);
    let compiles = json!({"compiles": [{"api": "compile", "thread": worker}]});
    is_left_alone(&site_whose_module_has(compiles), elsewhere);

    let scratch = site();
    edit_profile(&scratch, |profile| {
        let uses = profile["modules"][0]["uses"].as_array_mut().unwrap();
        uses.push(json!({"thread": worker, "callers": ["app.js"], "requests": 1}));
    });
    is_left_alone(&scratch, "a thread fetches it and does not compile it");
}

#[test]
fn a_service_worker_that_gets_the_original() {
    let with_worker = |head: &str| {
        let scratch = site();
        scratch.file(
            "dist/sw.js",
            format!("{head}; onfetch = (e) => e.respondWith(caches.match(e.request))"),
        );
        scratch.file("dist/assets.json", r#"["index.html", "app.wasm"]"#);
        scratch
    };
    for head in ["keep('app.wasm')", "keepAllIn('assets.json')"] {
        is_left_alone(&with_worker(head), "the service worker sw.js gets the original");
    }
    // The glue names the module too, but it is no list.
    is_split(&with_worker("keep('app.js')"));
}

#[test]
fn a_service_worker_that_would_cost_a_second_download() {
    let with_worker = |worker: &str| {
        let scratch = site();
        std::fs::rename(scratch.path("dist/app.wasm"), scratch.path("dist/app.0123abcd.wasm"))
            .unwrap();
        edit_profile(&scratch, |profile| {
            let renamed = profile.to_string().replace("app.wasm", "app.0123abcd.wasm");
            *profile = serde_json::from_str(&renamed).unwrap();
        });
        scratch.file("dist/install.js", "navigator.serviceWorker.register(address)");
        scratch.file("dist/sw.js", format!("oninstall = () => self.skipWaiting(); {worker}"));
        scratch
    };
    let summary = |scratch: &Scratch, flags| optimize(scratch, flags).text();
    let leaves = "onactivate = () => self.registration.unregister();";
    let answers = "onfetch = (event) => event.respondWith(fetch(event.request));";
    for worker in [answers, "onpush = () => {}", &format!("{leaves}{answers}")] {
        let scratch = with_worker(worker);
        assert!(summary(&scratch, &[]).contains("would download the original after the parts"));
        assert!(summary(&scratch, &["--always"]).contains("split"));
    }
    assert!(summary(&with_worker(leaves), &[]).contains("split"));
}

#[test]
fn a_kept_module_that_other_code_could_be_handed() {
    const RECEIVER: &str =
        "onmessage = ({ data }) => postMessage(new WebAssembly.Instance(data).exports.main())";
    let with_worker = |kept: Value, worker: &str| {
        let scratch = site_that_saw(json!({"kept": kept}));
        scratch.file("dist/worker.js", worker);
        scratch
    };
    let reason = "keeps its `Module`, and may hand that to code in worker.js";
    is_left_alone(&with_worker(json!(["module"]), RECEIVER), reason);
    // If there was no collection, the site may have kept it.
    is_left_alone(&with_worker(json!(null), RECEIVER), reason);
    let with_glue = "importScripts('app.js'); onmessage = ({ data }) => postMessage(start(data))";
    is_left_alone(&with_worker(json!(["module"]), with_glue), reason);
    is_split(&with_worker(json!([]), RECEIVER));
    is_split(&with_worker(json!(["module"]), "onmessage = ({ data }) => postMessage(data + 1)"));

    for (more, is_safe) in [
        ("", true),
        ("new Worker(import.meta.url)", false),
        ("frame.contentWindow.WebAssembly.instantiate(module)", false),
        // wasm-bindgen keeps every `Module`, and has a use for it only with threads.
        ("new Worker('other.js'); __wbindgen_start()", true),
        ("new Worker('other.js'); __wbindgen_module()", false),
    ] {
        let scratch = site_with(&format!("{GLUE}; {RECEIVER}; {more}"));
        edit_use(&scratch, json!({"kept": ["module"]}));
        match is_safe {
            true => is_split(&scratch),
            false => is_left_alone(&scratch, "may hand that to code in app.js"),
        }
    }

    let scratch = site_that_saw(json!({"kept": ["module"]}));
    scratch.file("dist/frame.html", "<script>WebAssembly.instantiate(parent.module)</script>");
    is_left_alone(&scratch, "may hand that to code in frame.html");
}

#[test]
fn bytes_that_a_script_reads_and_that_were_not_seen_to_die() {
    let reading = |kept: Value| site_that_saw(json!({"reads_body": true, "kept": kept}));
    is_left_alone(&reading(json!(null)), "before the recording could see whether they are kept");
    is_left_alone(&reading(json!(["bytes"])), "keeps its bytes after compiling them");

    let scratch = reading(json!([]));
    is_split(&scratch);
    scratch.file("dist/app.js", format!("{GLUE} // The next release."));
    is_left_alone(&scratch, "app.js has changed since the recording");
    // Glue that streams its reply gets the original if it starts to read, so it may change.
    edit_use(&scratch, json!({"reads_body": false}));
    is_split(&scratch);
}

#[test]
fn unity_s_loader_may_measure_and_keep_the_bytes_and_do_nothing_else() {
    let scratch = site_with(&format!("function createUnityInstance(canvas) {{ {GLUE} }}"));
    edit_use(&scratch, json!({"reads_body": true, "hazards": ["measured"], "kept": ["bytes"]}));
    is_split(&scratch);
    for (hazard, reason) in [("read", "reads its bytes"), ("stored", "stores its bytes")] {
        edit_use(&scratch, json!({"hazards": ["measured", hazard]}));
        is_left_alone(&scratch, reason);
    }
}

#[test]
fn a_packed_module_that_another_script_than_unity_s_unpacks() {
    let packed = |glue: &str| {
        let (scratch, file) = (site_with(glue), "app.wasm.unityweb");
        let module = fs::File::open(scratch.path("dist/app.wasm")).unwrap();
        let mut bytes = Vec::new();
        flate2::read::GzEncoder::new(module, Default::default()).read_to_end(&mut bytes).unwrap();
        fs::remove_file(scratch.path("dist/app.wasm")).unwrap();
        scratch.file(&format!("dist/{file}"), bytes);
        edit_profile(&scratch, |profile| profile["modules"][0]["file"] = file.into());
        edit_use(&scratch, json!({"reads_body": true}));
        scratch
    };
    is_split(&packed(&format!("function createUnityInstance(canvas) {{ {GLUE} }}")));
    is_left_alone(&packed(GLUE), "only Unity's own loader");
}

#[test]
fn a_thread_with_no_place_for_the_loader() {
    let scratch = site_with_worker(Some("app.js"));
    is_split(&scratch);
    let digest = BASE64_STANDARD.encode(Sha256::digest(GLUE));
    scratch.file("dist/assets.json", format!(r#"{{"app.js": "sha256-{digest}"}}"#));
    is_left_alone(&scratch, "needs the loader in app.js, and assets.json checks the integrity");

    is_left_alone(&site_with_worker(None), "its worker runs a script that cannot take the loader");
    let nowhere = site_that_saw(json!({"page": null, "callers": []}));
    is_left_alone(&nowhere, "neither its page nor the script that fetches it");
}
