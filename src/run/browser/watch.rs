//! Follows one visit from the navigation to its result, by what `watch.js` tells the server.

use super::Options;
use super::actions::Actions;
use super::driver::Driver;
use super::quiet::Quiet;
use super::screenshot;
use super::stage::Stage;
use super::stop::POLL;
use crate::optimize::site::reference::cuts;
use crate::run::script;
use crate::run::server::{self, Purpose, Transfer, script_element};
use anyhow::{Result, bail};
use hyper::body::Bytes;
use serde::Deserialize;
use serde_json::json;
use std::sync::Mutex;
use std::time::Instant;

/// A page that fails in a loop would otherwise fill the terminal.
const MAX_LISTED: usize = 5;
const MAX_ERROR_LINES: usize = 8;

/// What a page tells. Times are those of [`server::now`].
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum News {
    Opened(f64),
    Error(String),
    /// What the page waits for, and what that gives instead of a truthy value.
    Waiting(String, String),
    /// The start of this page's navigation, and the milliseconds from there.
    Result(f64, f64),
}

pub struct Watch {
    pub actions: Actions,
    scripts: String,
    news: Mutex<Vec<News>>,
    quiet: Quiet,
}

/// A visit that has reached its result. Times are those of [`server::now`].
pub struct Reached {
    /// The start of the navigation to the entry page.
    pub start: f64,
    pub end: f64,
    /// The requests before the result, in order.
    pub transfers: Vec<Transfer>,
    /// Page errors that were ignored, and missing files.
    pub warnings: Vec<String>,
}

impl Watch {
    pub fn new(options: &Options, private_path: &str) -> Self {
        let given = match (&options.until, &options.actions) {
            (_, None) => "--until",
            (None, _) => "--actions",
            _ => "--until or --actions",
        };
        let config = json!({"endpoint": private_path, "given": given});
        let helpers = options.actions.as_ref().map_or("", |_| include_str!("actions.js"));
        let watch = script::join(&config, &[helpers, include_str!("watch.js")]);
        let actions = options.actions.as_deref().unwrap_or_default();
        let until = options.until.as_deref().unwrap_or("true").trim().trim_end_matches(';');
        let [actions, until] = [actions, until]
            .map(|code| [code, if code.contains("//") { "\n" } else { "" }].concat());
        let start = format!(
            "globalThis[Symbol.for('hints.watch')](async ({{ click, fill, waitFor, visitor }}) => {{{{\
             {actions}}}}}, () => ({until}))"
        );
        // With a name of its own, a hook on the stack does not pass for a script of the page.
        let guess = options.guess.iter().map(|guess| {
            script::on_one_line(&guess.script(private_path)) + "//# sourceURL=hints:guess"
        });
        let scripts = guess.chain([script::on_one_line(&watch), start]);
        let scripts = scripts.map(|script| script_element(&script)).collect();
        Watch {
            actions: Actions::new(options.timeout),
            scripts,
            news: Mutex::default(),
            quiet: Quiet::default(),
        }
    }

    /// Opens the entry page in the driver's tab, and waits for the result.
    pub fn visit(&self, driver: &mut Driver, stage: &Stage) -> Result<Reached> {
        let Stage { options, site, server, waiter, .. } = stage;
        self.news.lock().unwrap().clear();
        self.quiet.reset();
        self.actions.begin();
        let (began, mut deadline) = (server::now(), Instant::now() + options.timeout);
        driver.navigate(&server.url(&options.entry))?;
        let (mut start, mut errors, mut waiting) = (f64::INFINITY, Vec::new(), None);
        let missing = || missing_files(stage, &server.transfers_since(began));
        loop {
            let before = Instant::now();
            waiter.sleep(POLL)?;
            for news in std::mem::take(&mut *self.news.lock().unwrap()) {
                match news {
                    News::Opened(origin) => start = start.min(origin),
                    News::Waiting(what, state) => waiting = Some((what, state)),
                    News::Error(error) if options.ignore_errors => note(&mut errors, &error, stage),
                    News::Error(error) => {
                        note(&mut errors, &error, stage);
                        bail!("{}: {}", site.name, [errors, missing()].concat().join("\n"));
                    }
                    News::Result(origin, time) => {
                        let (start, end) = (start.min(origin), origin + time);
                        let mut transfers = server.transfers_since(began);
                        transfers.retain(|transfer| transfer.asked <= end);
                        errors
                            .extend(options.guess.as_ref().and_then(|it| self.quiet.conclude(it)));
                        let warnings = [errors, missing_files(stage, &transfers)].concat();
                        return Ok(Reached { start, end, transfers, warnings });
                    }
                }
            }
            self.actions.play(driver)?;
            driver.check()?;
            if let Some(guess) = &options.guess {
                self.quiet.judge(guess, driver, stage)?;
            }
            // A page hears nothing of these unless it listens, so it would wait until the timeout.
            if !options.ignore_errors && server.has_missed(&["worker", "sharedworker", "document"])
            {
                bail!("{}: {}", site.name, missing().join("\n"));
            }
            if (stage.is_held_up)() {
                deadline += before.elapsed();
            } else if Instant::now() > deadline {
                let state = match waiting {
                    Some(_) if let Some(guess) = &options.guess => guess.awaited(),
                    Some((what, state)) => format!("`{}` {state}", expression(&what)),
                    None if start.is_finite() => "the page is busy, or a promise is pending".into(),
                    None => "the page did not open".into(),
                };
                let timeout = humantime::format_duration(options.timeout);
                let summary = format!("{}: no result after {timeout}: {state}", site.name);
                let picture = vec![screenshot::save(driver)];
                bail!("{}", [vec![summary], errors, missing(), picture].concat().join("\n"));
            }
        }
    }

    /// The page errors since the last call, for a visit that is not waiting for its result.
    pub fn errors(&self, stage: &Stage) -> Vec<String> {
        let mut errors = Vec::new();
        for news in std::mem::take(&mut *self.news.lock().unwrap()) {
            if let News::Error(error) = news {
                note(&mut errors, &error, stage);
            }
        }
        errors
    }
}

impl Purpose for Watch {
    fn page_scripts(&self, _: &str) -> String {
        self.scripts.clone()
    }

    fn answer(&self, name: &str, body: Bytes, _: &str) -> Result<Bytes> {
        if name == "pulse" {
            return Ok(self.quiet.hear(&body)?.to_string().into());
        }
        if name == "act" {
            return Ok(self.actions.answer(&body));
        }
        self.news.lock().unwrap().push(serde_json::from_slice(&body)?);
        Ok(Bytes::new())
    }
}

/// Adds a page error, with the site's files named by their paths.
fn note(errors: &mut Vec<String>, error: &str, stage: &Stage) {
    let error = error.replace(&stage.server.url(""), "/");
    let is_ours = |line: &str| line.contains("/recorder.js:") || line.contains("hints:guess:");
    let lines: Vec<_> = error.lines().filter(|it| !is_ours(it)).take(MAX_ERROR_LINES).collect();
    let error = format!("the page failed: {}", lines.join("\n"));
    if errors.len() < MAX_LISTED && !errors.contains(&error) {
        errors.push(error);
    }
}

/// The body of a short arrow function, and any other text as it is.
fn expression(function: &str) -> &str {
    let body = function.strip_prefix("() => ").unwrap_or(function);
    body.strip_prefix('(').and_then(|body| body.strip_suffix(')')).unwrap_or(body).trim_end()
}

/// A line for each file that was asked for and is not there.
pub fn missing_files(stage: &Stage, transfers: &[Transfer]) -> Vec<String> {
    let mut lines = Vec::new();
    for transfer in transfers.iter().filter(|transfer| transfer.is_missing()) {
        let path = transfer.path();
        let base = cuts(path).find_map(|(base, rest)| stage.site.resolve(rest).map(|_| base));
        let in_site = path.strip_prefix(&stage.options.hosting.base);
        let line = match (in_site.and_then(|path| stage.site.bad_link(path)), base) {
            _ if let Some(failure) = &transfer.failure => format!("{path}: {failure}"),
            (Some(cause), _) => format!("{path} is not served, since {cause}"),
            (_, Some(base)) if !path.ends_with('/') => {
                format!("{path} is missing; if the site lives under {base}, add --base {base}")
            }
            _ => format!("{path} is missing"),
        };
        if lines.len() < MAX_LISTED && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}
