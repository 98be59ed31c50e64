//! `record` and `bench` on a site, in a real browser.

mod backend;
mod bench;
mod failures;
mod guess;
mod isolation;
mod packages;
mod record;
mod service_workers;
mod uses;
mod visit;

use crate::support::{Ran, Run, Scratch, hints};
use serde_json::{Value, json};
use std::fs;

const UNTIL: &str = "--until=window.ready";

/// The plain site waits, so that a busy machine cannot make the one in parts seem slower.
pub const UNTIL_SOONER_IN_PARTS: &str = "--until=window.ready && (performance.now() > 3000 \
    || performance.getEntries().some(({ name }) => name.includes('.first-')))";

const OPENER: &str = "cross-origin-opener-policy: same-origin";
const EMBEDDER: &str = "cross-origin-embedder-policy: credentialless";
/// The flags for a site with threads.
pub const ISOLATED: [&str; 4] = ["--header", OPENER, "--header", EMBEDDER];

/// A script that runs `app.wasm`.
const RUN: &str = "WebAssembly.instantiateStreaming(fetch('app.wasm'))
    .then(({ instance }) => { window.ready = instance.exports.main() })";

/// `main` gives `count`, by calling function 0 so often. Function 2 never runs.
fn module(count: usize, tag: &str) -> Vec<u8> {
    let calls = "call $next ".repeat(count);
    let mark: String = tag.bytes().map(|byte| format!("i32.const {byte} drop ")).collect();
    wat::parse_str(format!(
        r#"(module (func $next (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
            (func (export "main") (result i32) i32.const 0 {calls}) (func {mark}))"#
    ))
    .unwrap()
}

/// A site of one page and `app.wasm`, in the folder `name`. Gives its path.
fn site(scratch: &Scratch, name: &str, page: &str) -> String {
    scratch.file(&format!("{name}/index.html"), page);
    scratch.file(&format!("{name}/app.wasm"), module(5, ""));
    scratch.path(name)
}

#[track_caller]
fn record(scratch: &Scratch, site: &str, flags: &[&str]) -> (Value, Ran) {
    let path = scratch.path("site.profile");
    let ran = hints(["record", site, "-o", &path]).args(flags).succeeds();
    (serde_json::from_slice(&fs::read(path).unwrap()).unwrap(), ran)
}

/// How often function 0 of a module of a profile was called.
fn calls(module: &Value) -> u64 {
    let first = module["called"].as_array().unwrap().iter().find(|row| row["function"] == 0);
    first.map_or(0, |row| row["calls"].as_u64().unwrap())
}

#[track_caller]
fn says(ran: &Ran, text: &str) {
    assert!(ran.stderr.contains(text), "no `{text}` in: {}", ran.stderr);
}

/// Reads and removes the file that a failed command has named.
#[track_caller]
fn take_screenshot(ran: &Ran) -> Vec<u8> {
    let path = ran.stderr.split_once("a screenshot is in ").expect(&ran.stderr).1.trim_end();
    let picture = fs::read(path).unwrap();
    fs::remove_file(path).unwrap();
    picture
}

/// The program, running, with its standard error to read.
#[cfg(unix)]
struct Running(std::process::Child);

#[cfg(unix)]
impl Running {
    fn start(command: &mut std::process::Command) -> Self {
        Running(command.stderr(std::process::Stdio::piped()).spawn().unwrap())
    }

    fn signal(&mut self, name: &str) -> std::process::ExitStatus {
        std::process::Command::new("kill").args([name, &self.0.id().to_string()]).succeeds();
        self.0.wait().unwrap()
    }
}

#[cfg(unix)]
impl Drop for Running {
    fn drop(&mut self) {
        // It has ended already, unless the test failed.
        let _ = self.0.kill();
    }
}
