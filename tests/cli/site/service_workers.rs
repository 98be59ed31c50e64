//! Pages and workers that a service worker answers for.

use super::*;

const PASSES_ON: &str = "onfetch = (event) => event.respondWith(fetch(event.request))";
const CACHES: &str = "const files = ['./', 'worker.js', 'app.wasm'];
    oninstall = (event) => event.waitUntil(caches.open('a').then((cache) => cache.addAll(files)));
    onfetch = (event) => event.respondWith(caches.match(event.request).then((it) => it ?? Response.error()))";

fn records_a_worker_after_a_reload(flags: &[&str]) {
    for (service, kind) in [(PASSES_ON, "classic"), (CACHES, "classic"), (CACHES, "module")] {
        let scratch = Scratch::new();
        let page = format!(
            "<script>const {{ serviceWorker }} = navigator;
            if (serviceWorker.controller) {{
                new Worker('worker.js', {{ type: '{kind}' }}).onmessage = () => window.ready = true;
            }} else {{
                serviceWorker.register('service.js');
                serviceWorker.ready.then(() => location.reload());
            }}</script>"
        );
        let site = site(&scratch, "site", &page);
        let is_strict = "if ((function () { return this })()) throw new Error('sloppy');";
        scratch.file("site/service.js", format!("'use strict'; {is_strict} {service}"));
        scratch.file("site/worker.js", RUN.replace("window.ready = ", "postMessage(0); "));
        let (profile, ran) = record(&scratch, &site, &[&[UNTIL, "--runs=1"], flags].concat());
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
        assert_eq!(profile["modules"][0]["file"], "app.wasm");
        assert_eq!(calls(&profile["modules"][0]), 5, "{kind}: {service}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_service_worker_hides_no_module() {
    records_a_worker_after_a_reload(&[]);
}

#[test]
#[ignore = "needs Firefox"]
fn long_nor_does_one_in_firefox() {
    records_a_worker_after_a_reload(&["--browser=firefox-esr"]);
}
