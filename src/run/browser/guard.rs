//! Keeps the recording's own input from leaving the page, or from sending anything that could change a backend.
//!
//! Once the guard is raised, each request of the whole browser waits for our word. `guard.js` stops what is no
//! request. The guard is never lowered, so what a page sends later, or as it is left, stays in too.

use crate::optimize::HOOKS;
use crate::run::browser::driver::{Command, Driver};
use crate::run::script;
use crate::run::server::Server;
use anyhow::Result;
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;
use url::{Position, Url};

pub const SCRIPT: &str = include_str!("guard.js");

/// The targets that a page or a worker can start. A worker would wait for ever if only frames were named.
const INSIDE: [&str; 2] = ["iframe", "worker"];

/// A worker that is blocked never answers. The site's own have the script already.
const THREADS_PATIENCE: Duration = Duration::from_secs(1);

pub struct Guard {
    /// Where our own scripts reach the site's server.
    endpoint: String,
    reaches_backend: Box<dyn Fn(&str) -> bool>,
    tab: Value,
    is_raised: Cell<bool>,
    /// The session and the kind of each worker, and of each frame with a process of its own.
    targets: RefCell<Vec<(Value, Value)>>,
}

type Calls = Vec<(&'static str, Value)>;

impl Guard {
    /// Opens the driver's tab, with a guard that is not raised yet.
    pub fn with_new_tab(driver: &mut Driver, server: &Server) -> Result<Rc<Self>> {
        // Chromium can hold back only the requests of a tab that came after this.
        driver.call("Fetch.enable", json!({"patterns": [{"urlPattern": "none:"}]}))?;
        driver.new_tab()?;
        let (is_raised, targets) = Default::default();
        let (endpoint, reaches_backend) = (server.endpoint(), Box::new(server.reaches_backend()));
        let guard =
            Rc::new(Guard { endpoint, reaches_backend, tab: driver.tab_id()?, is_raised, targets });
        let responder = guard.clone();
        driver.respond_with(Box::new(move |event| responder.respond(event)));
        driver.call("Target.setAutoAttach", attach_to(&["service_worker"]))?;
        driver.call_in_tab("Target.setAutoAttach", attach_to(&INSIDE))?;
        Ok(guard)
    }

    pub fn raise(&self, driver: &mut Driver) -> Result<()> {
        self.is_raised.set(true);
        for (session, kind) in self.targets.take() {
            driver.submit(to(Some(&session), self.calls_for(&kind)))?;
        }
        driver.call("Fetch.enable", json!({"patterns": [{"urlPattern": "*"}]}))?;
        driver.call("Browser.setDownloadBehavior", json!({"behavior": "deny"}))?;
        let kinds = ["page", "shared_worker", "service_worker"];
        driver.call("Target.setAutoAttach", attach_to(&kinds))?;
        // Going back is the one navigation that no script can cancel.
        driver.call_in_tab("Page.resetNavigationHistory", json!({}))?;
        for (method, params) in self.calls_for(&json!("iframe")) {
            driver.call_in_tab(method, params)?;
        }
        driver.await_responses(THREADS_PATIENCE)
    }

    fn respond(&self, event: &Value) -> Vec<Command> {
        let params = &event["params"];
        match event["method"].as_str() {
            Some("Fetch.requestPaused") => to(None, vec![self.verdict(params)]),
            Some("Page.javascriptDialogOpening") if self.is_raised.get() => {
                let dismiss = ("Page.handleJavaScriptDialog", json!({"accept": false}));
                to(event.get("sessionId"), vec![dismiss])
            }
            Some("Target.attachedToTarget") => {
                let (id, kind) = (&params["targetInfo"]["targetId"], &params["targetInfo"]["type"]);
                self.targets.borrow_mut().push((params["sessionId"].clone(), kind.clone()));
                let mut calls = match kind == "page" {
                    true if *id == self.tab => Vec::new(),
                    true => vec![("Target.closeTarget", json!({"targetId": id}))],
                    false => self.calls_for(kind),
                };
                calls.push(("Runtime.runIfWaitingForDebugger", json!({})));
                to(params.get("sessionId"), calls)
            }
            _ => Vec::new(),
        }
    }

    /// What brings a target's guard, and that of all inside it, to the state of this one.
    fn calls_for(&self, kind: &Value) -> Calls {
        let is_raised = self.is_raised.get();
        let start = format!("guard(() => {is_raised});\n");
        let script = script::join(&json!({"endpoint": self.endpoint}), &[HOOKS, SCRIPT, &start]);
        let inside = ("Target.setAutoAttach", attach_to(&INSIDE));
        if kind != "iframe" {
            return vec![("Runtime.evaluate", json!({"expression": script})), inside];
        }
        let script = json!({"source": script, "runImmediately": true});
        vec![
            ("Page.enable", json!({})),
            ("Page.addScriptToEvaluateOnNewDocument", script),
            ("Page.setInterceptFileChooserDialog", json!({"enabled": is_raised})),
            inside,
        ]
    }

    /// Only reading a file of the site goes on. To another host or a backend, even a GET may change something.
    fn verdict(&self, paused: &Value) -> (&'static str, Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_string();
        let (url, method) = (text(&paused["request"]["url"]), text(&paused["request"]["method"]));
        let is_own = Url::parse(&url).is_ok_and(|url| {
            self.endpoint.starts_with(&format!("{}/", &url[..Position::BeforePath]))
                && !(self.reaches_backend)(url.path())
        });
        let is_read = matches!(&*method, "GET" | "HEAD") && paused["resourceType"] != "Document";
        let id = &paused["requestId"];
        match url.starts_with(&self.endpoint) || is_own && is_read {
            true => ("Fetch.continueRequest", json!({"requestId": id})),
            // With any other reason, a page would give way to an error page.
            false => ("Fetch.failRequest", json!({"requestId": id, "errorReason": "Aborted"})),
        }
    }
}

/// Each new target of these kinds waits until it has its guard.
fn attach_to(kinds: &[&str]) -> Value {
    let filter = Vec::from_iter(kinds.iter().map(|kind| json!({"type": kind})));
    json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter})
}

fn to(session: Option<&Value>, calls: Calls) -> Vec<Command> {
    let command = |(method, params)| Command { method, params, session: session.cloned() };
    calls.into_iter().map(command).collect()
}
