//! Measures what follows the result of a timed visit, by asking `probe.js`.
//!
//! Each answer is `None` if the page has gone elsewhere since its result, or does not answer.

use super::driver::Driver;
use super::find::Family;
use super::guard::{self, Guard};
use super::input::{Button, Input, Point};
use crate::optimize::HOOKS;
use crate::run::script;
use crate::run::server::Server;
use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::rc::Rc;

/// How long after the click a freeze still counts.
const AFTER_CLICK_MS: u32 = 400;
/// How far the pointer moves on its way to the click.
const APPROACH_PIXELS: f64 = 40.0;

#[derive(Deserialize)]
pub struct Shown {
    /// From the result to the third frame after it.
    pub frames_ms: f64,
    /// What the expression gave, as text.
    pub value: String,
}

#[derive(Deserialize)]
pub struct Frozen {
    /// The longest time since the result in which the page's thread took no other task.
    pub longest_ms: f64,
    /// All its time in synchronous requests, from the navigation on.
    pub blocked_ms: f64,
}

/// Opens the tab of a visit. With a server, it has a guard if the browser allows one.
pub fn new_tab(driver: &mut Driver, server: Option<&Server>) -> Result<Option<Rc<Guard>>> {
    let guard = match server.filter(|_| driver.family() == Family::Chromium) {
        Some(server) => {
            let parts = [HOOKS, guard::SCRIPT, "guard(() => false);\n"];
            let script = script::join(&json!({"endpoint": server.endpoint()}), &parts);
            let guard = Guard::with_new_tab(driver, server)?;
            driver.run_in_every_frame(&script)?;
            Some(guard)
        }
        None => driver.new_tab().map(|()| None)?,
    };
    driver.run_in_every_frame(&script::join(&Value::Null, &[include_str!("probe.js")]))?;
    driver.settle()?;
    Ok(guard)
}

/// Waits for the third frame after the result.
pub fn shown(driver: &mut Driver) -> Result<Option<Shown>> {
    ask(driver, "shown")
}

/// Moves the pointer and clicks on an empty place, as a visitor may do at once. The guard stays raised.
pub fn click(driver: &mut Driver, guard: &Guard) -> Result<Option<Frozen>> {
    let clicked = guard.raise(driver).and_then(|()| {
        let place @ Point(x, y) = driver.empty_place()?;
        driver.play(&Input::Move(Point((x - APPROACH_PIXELS).abs(), y)))?;
        driver.play(&Input::Click(place, Button::Left))
    });
    match driver.unless_fatal(clicked)? {
        Some(()) => ask(driver, &format!("frozen({AFTER_CLICK_MS})")),
        None => Ok(None),
    }
}

/// The state of each of the site's service workers, once it has settled.
pub fn service_workers(driver: &mut Driver) -> Result<Option<String>> {
    ask(driver, "serviceWorkers()")
}

fn ask<T: DeserializeOwned>(driver: &mut Driver, member: &str) -> Result<Option<T>> {
    let value = driver.evaluate(&format!("globalThis[Symbol.for('hints.probe')].{member}"));
    Ok(driver.unless_fatal(value)?.and_then(|value| serde_json::from_value(value).ok()))
}
