//! The recording's own input: what any visitor may do first, at a desktop's size and at a phone's.

use super::in_page;
use crate::run::browser::driver::Driver;
use crate::run::browser::input::{Button, Input, Point};
use anyhow::Result;
use serde::Deserialize;
use serde_json::json;
use std::time::{Duration, Instant};

/// How long each round over the page may take. A frame of a large app can take a second in software.
const ROUND: Duration = Duration::from_secs(4);
/// How many places a round tries that no element points out, as in a canvas.
const SPREAD_PLACES: u32 = 24;
const KEYS: [&str; 3] = ["a", "ArrowDown", "Tab"];
const MORE_KEYS: [&str; 9] =
    ["1", " ", "Backspace", "ArrowRight", "ArrowLeft", "ArrowUp", "Shift", "Enter", "Escape"];
const WHEEL_PIXELS: f64 = 120.0;
const DRAG_PIXELS: f64 = 40.0;

/// What `survey.js` gives.
#[derive(Deserialize)]
struct Survey {
    width: f64,
    height: f64,
    controls: Vec<Point>,
    has_canvas: bool,
}

struct Tour<'a, 'b> {
    driver: &'a mut Driver<'b>,
    /// Each visit tries other places.
    visit: u32,
    /// How many functions had run before any input, and how many have by now.
    called: (u64, u64),
}

/// The guard must be raised.
pub fn play(driver: &mut Driver, visit: u32) -> Result<()> {
    let mut tour = Tour { driver, visit, called: (0, 0) };
    tour.rest(0)?;
    tour.called.0 = tour.called.1;
    tour.on_a_desktop()?;
    tour.on_a_phone()
}

impl Tour<'_, '_> {
    fn on_a_desktop(&mut self) -> Result<()> {
        let click = |at| Input::Click(at, Button::Left);
        let key = |key: &str| Input::Key(key.into());
        // The likeliest input comes first, so that its functions do too.
        let at = self.driver.empty_place()?;
        self.each([Input::Move(above(at)), click(at)])?;
        self.rest(2)?;
        let wheel = [WHEEL_PIXELS, -WHEEL_PIXELS].map(|down| Input::Wheel(at, down));
        self.each(wheel.into_iter().chain([Input::Drag(at, above(at))]).chain(KEYS.map(key)))?;

        let (controls, spread) = self.places()?;
        if !spread.is_empty() {
            self.round(spread.iter().copied().map(Input::Move))?;
            // A game looks at the buttons once in each frame, so it misses a click that is over sooner.
            self.each([Input::Drag(at, at), click(at), Input::Click(at, Button::Right)])?;
            self.round(MORE_KEYS.map(key))?;
        }
        self.round(controls.into_iter().flat_map(|at| [click(at), key("a")]))?;
        self.round(spread.into_iter().map(click))?;
        self.rest(2)
    }

    fn on_a_phone(&mut self) -> Result<()> {
        let screen = json!({"width": 390, "height": 844, "deviceScaleFactor": 2, "mobile": true});
        self.driver.call_in_tab("Emulation.setDeviceMetricsOverride", screen)?;
        self.driver.call_in_tab("Emulation.setTouchEmulationEnabled", json!({"enabled": true}))?;
        self.rest(2)?;
        let at = self.driver.empty_place()?;
        self.each([Input::Tap(at), Input::Swipe(at, above(at))])?;
        let (controls, spread) = self.places()?;
        self.round(controls.into_iter().chain(spread.into_iter().take(6)).map(Input::Tap))?;
        self.rest(2)
    }

    /// The page's controls, and places all over it if it may draw its own.
    fn places(&mut self) -> Result<(Vec<Point>, Vec<Point>)> {
        let survey = self.driver.evaluate(include_str!("survey.js"))?;
        let Survey { width, height, controls, has_canvas } = serde_json::from_value(survey)?;
        let count = if has_canvas || self.called.1 > self.called.0 { SPREAD_PLACES } else { 0 };
        // Any stretch of the sequence with these two steps covers a square evenly.
        let place = |n: u32| {
            let share = |step: f64| (f64::from(n + 1 + self.visit * count) * step).fract();
            Point((share(0.754_877_666) * width).floor(), (share(0.569_840_291) * height).floor())
        };
        Ok((controls, (0..count).map(place).collect()))
    }

    fn each(&mut self, inputs: impl IntoIterator<Item = Input>) -> Result<()> {
        for input in inputs {
            self.driver.play(&input)?;
            self.rest(1)?;
        }
        Ok(())
    }

    /// Plays as many as there is time for.
    fn round(&mut self, inputs: impl IntoIterator<Item = Input>) -> Result<()> {
        let began = Instant::now();
        self.each(inputs.into_iter().take_while(|_| began.elapsed() < ROUND))
    }

    fn rest(&mut self, frames: u32) -> Result<()> {
        let called = in_page(self.driver, &format!("rest({frames})"))?;
        self.called.1 = called.as_u64().unwrap_or_default();
        Ok(())
    }
}

fn above(Point(x, y): Point) -> Point {
    Point(x, (y - DRAG_PIXELS).max(0.0))
}
