//! Drives a browser: Chromium by the DevTools protocol, and Firefox by WebDriver BiDi.
//!
//! Pages report to the server by themselves, so this mostly opens them, and takes Chromium's trace.
//! It never attaches a debugger, which would make Wasm run more slowly.

use super::find::{Executable, Family};
use super::process::Process;
use super::stop::{POLL, Stopped, Waiter};
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::net::TcpStream;
use std::time::{Duration, Instant};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Message, WebSocket};

const REPLY_PATIENCE: Duration = Duration::from_secs(120);

/// The browser has settled once it uses less than this share of a core, for one such step.
const SETTLED_LOAD: f64 = 0.15;
const SETTLE_STEP: Duration = Duration::from_millis(200);
const MAX_SETTLE_STEPS: u32 = 25;
/// Firefox does not tell its load.
const FIREFOX_SETTLING: Duration = Duration::from_secs(3);

pub struct Driver<'a> {
    /// Such as `Chrome 140.0.7339.80`.
    pub version: String,
    /// How long a command may take.
    pub(super) patience: Duration,
    family: Family,
    waiter: &'a Waiter,
    socket: WebSocket<TcpStream>,
    last_id: u64,
    tab: Option<Tab>,
    trace: Vec<Value>,
    process: Process,
    responder: Option<Responder>,
    /// The ids of the submitted commands that have no reply yet.
    responses: HashSet<u64>,
}

/// Gives the commands that answer an event of the browser.
pub type Responder = Box<dyn Fn(&Value) -> Vec<Command>>;

pub struct Command {
    pub method: &'static str,
    pub params: Value,
    pub session: Option<Value>,
}

#[derive(Clone)]
struct Tab {
    id: Value,
    /// In Chromium, commands for a tab name its session.
    session: Option<Value>,
}

impl<'a> Driver<'a> {
    pub fn launch(executable: &Executable, flags: &[OsString], waiter: &'a Waiter) -> Result<Self> {
        let (mut process, family) = (Process::start(executable, flags)?, executable.family);
        let address = process.address(waiter)?;
        let socket = connect(&address, family).context("cannot connect to the browser")?;
        let (version, trace) = (String::new(), Vec::new());
        let mut driver = Driver {
            version,
            family,
            waiter,
            socket,
            last_id: 0,
            tab: None,
            trace,
            process,
            patience: REPLY_PATIENCE,
            responder: None,
            responses: HashSet::new(),
        };
        let word = |value: &Value| value.as_str().unwrap_or_default().to_string();
        driver.version = match family {
            Family::Chromium => {
                word(&driver.call("Browser.getVersion", json!({}))?["product"]).replace('/', " ")
            }
            Family::Firefox => {
                // The server's certificate is signed by nobody.
                let wanted = json!({"alwaysMatch": {"acceptInsecureCerts": true}});
                let session = driver.call("session.new", json!({"capabilities": wanted}))?;
                format!("Firefox {}", word(&session["capabilities"]["browserVersion"]))
            }
        };
        Ok(driver)
    }

    /// Fails if the browser has ended. It also answers the events that have come.
    pub fn check(&mut self) -> Result<()> {
        while self.responder.is_some() && self.next_message()?.is_some() {}
        self.process.check()
    }

    /// Makes `None` of an error, unless the browser has ended or the user has stopped the command.
    pub fn unless_fatal<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if error.is::<Stopped>() => Err(error),
            result => self.process.check().map(|()| result.ok()),
        }
    }

    /// Events are answered only while a command, [`Self::check`] or [`Self::idle`] is under way.
    pub fn respond_with(&mut self, responder: Responder) {
        self.responder = Some(responder);
    }

    /// Waits a moment, or until the browser has said something.
    pub fn idle(&mut self) -> Result<()> {
        self.next_message().map(drop)
    }

    /// Sends commands whose results do not matter.
    pub fn submit(&mut self, commands: Vec<Command>) -> Result<()> {
        for Command { method, params, session } in commands {
            self.send(method, params, session)?;
            self.responses.insert(self.last_id);
        }
        Ok(())
    }

    /// Waits until the browser has done what was submitted, but no longer than this.
    pub fn await_responses(&mut self, limit: Duration) -> Result<()> {
        let deadline = Instant::now() + limit;
        while !self.responses.is_empty() && Instant::now() < deadline {
            self.idle()?;
        }
        Ok(())
    }

    /// Opens an empty tab, and closes the one before. Only the caches on the disk are left of it.
    pub fn new_tab(&mut self) -> Result<()> {
        let tab = match self.family {
            Family::Chromium => {
                let id =
                    self.call("Target.createTarget", json!({"url": "about:blank"}))?["targetId"]
                        .take();
                let mut attached =
                    self.call("Target.attachToTarget", json!({"targetId": id, "flatten": true}))?;
                Tab { id, session: Some(attached["sessionId"].take()) }
            }
            Family::Firefox => {
                let mut created = self.call("browsingContext.create", json!({"type": "tab"}))?;
                Tab { id: created["context"].take(), session: None }
            }
        };
        let Some(Tab { id, .. }) = self.tab.replace(tab) else { return Ok(()) };
        match self.family {
            Family::Chromium => self.call("Target.closeTarget", json!({"targetId": id})),
            Family::Firefox => self.call("browsingContext.close", json!({"context": id})),
        }
        .map(drop)
    }

    /// Runs a script first in each of the tab's documents, even in those that no server sent.
    pub fn run_in_every_frame(&mut self, script: &str) -> Result<()> {
        match self.family {
            Family::Chromium => {
                self.call_in_tab("Page.enable", json!({}))?;
                self.call_in_tab("Page.addScriptToEvaluateOnNewDocument", json!({"source": script}))
            }
            Family::Firefox => {
                let function = format!("() => {{ {script} }}");
                self.call("script.addPreloadScript", json!({"functionDeclaration": function}))
            }
        }
        .map(drop)
    }

    /// Waits until the browser's own start no longer competes with a page for the processor.
    pub fn settle(&mut self) -> Result<()> {
        if self.family == Family::Firefox {
            return self.waiter.sleep(FIREFOX_SETTLING);
        }
        let mut used = f64::NEG_INFINITY;
        for _ in 0..MAX_SETTLE_STEPS {
            let total = self.processor_time()?.unwrap_or_default();
            if total - std::mem::replace(&mut used, total)
                < SETTLED_LOAD * SETTLE_STEP.as_secs_f64()
            {
                break;
            }
            self.waiter.sleep(SETTLE_STEP)?;
        }
        Ok(())
    }

    /// The seconds that all the browser's processes have used, if it tells them.
    pub fn processor_time(&mut self) -> Result<Option<f64>> {
        if self.family == Family::Firefox {
            return Ok(None);
        }
        let info = self.call("SystemInfo.getProcessInfo", json!({}))?;
        let processes = info["processInfo"].as_array().into_iter().flatten();
        Ok(Some(processes.filter_map(|process| process["cpuTime"].as_f64()).sum()))
    }

    /// Starts to load a page in the tab, and does not wait for it.
    pub fn navigate(&mut self, url: &str) -> Result<()> {
        let Tab { id, session } = self.tab.clone().context("no tab is open")?;
        match self.family {
            Family::Chromium => self.send("Page.navigate", json!({"url": url}), session),
            Family::Firefox => {
                self.send("browsingContext.navigate", json!({"context": id, "url": url}), None)
            }
        }
    }

    /// The value of an expression in the tab's top page, as JSON has it. A promise counts as its value.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let expression = expression.trim_end().trim_end_matches(';');
        let expression = format!("(async () => JSON.stringify(await ({expression}\n)))()");
        let mut params = json!({"expression": expression, "awaitPromise": true});
        let reply = match self.family {
            Family::Chromium => self.call_in_tab("Runtime.evaluate", params),
            Family::Firefox => {
                params["target"] = json!({"context": self.tab_id()?});
                self.call("script.evaluate", params)
            }
        }?;
        let thrown = &reply["exceptionDetails"];
        ensure!(thrown.is_null(), "a script failed in the page: {}", thrown["text"]);
        Ok(serde_json::from_str(reply["result"]["value"].as_str().unwrap_or("null"))?)
    }

    pub fn start_trace(&mut self, categories: &[&str]) -> Result<()> {
        let config = json!({"includedCategories": categories, "excludedCategories": ["*"]});
        self.call("Tracing.start", json!({"traceConfig": config})).map(drop)
    }

    /// The events since [`Self::start_trace`], in Chromium's trace event format.
    pub fn end_trace(&mut self) -> Result<Vec<Value>> {
        self.send("Tracing.end", json!({}), None)?;
        let end = self.receive(|message| message["method"] == "Tracing.tracingComplete")?;
        let is_cut_short = end["params"]["dataLossOccurred"] == true;
        let events = std::mem::take(&mut self.trace);
        Ok(if is_cut_short { Vec::new() } else { events })
    }

    pub(super) fn family(&self) -> Family {
        self.family
    }

    pub(super) fn tab_id(&self) -> Result<Value> {
        Ok(self.tab.as_ref().context("no tab is open")?.id.clone())
    }

    pub(super) fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(method, params, None)?;
        self.result(method)
    }

    pub(super) fn call_in_tab(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(method, params, self.tab.clone().and_then(|tab| tab.session))?;
        self.result(method)
    }

    fn send(&mut self, method: &str, params: Value, session: Option<Value>) -> Result<()> {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = session {
            command["sessionId"] = session;
        }
        self.socket.send(Message::text(command.to_string())).context("the browser has gone")
    }

    /// The result of the last command.
    fn result(&mut self, method: &str) -> Result<Value> {
        let id = self.last_id;
        let mut reply = self.receive(|message| message["id"] == id)?;
        ensure!(reply["error"].is_null(), "the browser refused {method}: {}", reply["error"]);
        Ok(reply["result"].take())
    }

    fn receive(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Result<Value> {
        let mut deadline = Instant::now() + self.patience;
        while Instant::now() < deadline {
            let Some(mut message) = self.next_message()? else { continue };
            if is_awaited(&message) {
                return Ok(message);
            }
            if message["method"] == "Tracing.dataCollected" {
                self.trace
                    .extend(serde_json::from_value::<Vec<_>>(message["params"]["value"].take())?);
                deadline = Instant::now() + self.patience;
            }
        }
        bail!("the browser did not answer within {:?}", self.patience)
    }

    fn next_message(&mut self) -> Result<Option<Value>> {
        self.waiter.sleep(Duration::ZERO)?;
        let message: Value = match self.socket.read() {
            Ok(Message::Text(text)) => serde_json::from_str(&text)?,
            Ok(_) => return Ok(None),
            Err(tungstenite::Error::Io(error)) if is_timeout(error.kind()) => return Ok(None),
            Err(error) => {
                self.process.check()?;
                return Err(error).context("the browser has gone");
            }
        };
        message["id"].as_u64().inspect(|id| _ = self.responses.remove(id));
        let commands = self.responder.as_ref().map(|respond| respond(&message));
        self.submit(commands.unwrap_or_default())?;
        Ok(Some(message))
    }
}

fn connect(address: &str, family: Family) -> Result<WebSocket<TcpStream>> {
    let stream = TcpStream::connect(address.split('/').next().unwrap_or(address))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(REPLY_PATIENCE))?;
    let path = if family == Family::Firefox { "/session" } else { "" };
    // The event of a request that is held back has its whole body.
    let config = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
    let url = format!("ws://{address}{path}");
    let (socket, _) = tungstenite::client::client_with_config(url, stream, Some(config))?;
    // Between reads, the driver looks whether the user has stopped the command.
    socket.get_ref().set_read_timeout(Some(POLL))?;
    Ok(socket)
}

fn is_timeout(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}
