//! Real input, which the browser takes through its protocol as it would from a mouse, a finger or a keyboard.
//!
//! Unlike events that a script makes, these are trusted, find their own target, and have their default actions.

use super::driver::Driver;
use super::find::Family;
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

/// In CSS pixels from the top left corner of the viewport.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Point(pub f64, pub f64);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    Move(Point),
    /// Moves there first.
    Click(Point, Button),
    /// With the left button held.
    Drag(Point, Point),
    /// So many pixels down.
    Wheel(Point, f64),
    Tap(Point),
    Swipe(Point, Point),
    /// A character, or a name of [`NAMED_KEYS`].
    Key(String),
}

/// Each has its `KeyboardEvent.key`, its `keyCode`, and the character that stands for it in WebDriver.
const NAMED_KEYS: [(&str, u32, char); 16] = [
    ("Backspace", 8, '\u{e003}'),
    ("Tab", 9, '\u{e004}'),
    ("Enter", 13, '\u{e006}'),
    ("Shift", 16, '\u{e008}'),
    ("Control", 17, '\u{e009}'),
    ("Alt", 18, '\u{e00a}'),
    ("Escape", 27, '\u{e00c}'),
    ("PageUp", 33, '\u{e00e}'),
    ("PageDown", 34, '\u{e00f}'),
    ("End", 35, '\u{e010}'),
    ("Home", 36, '\u{e011}'),
    ("ArrowLeft", 37, '\u{e012}'),
    ("ArrowUp", 38, '\u{e013}'),
    ("ArrowRight", 39, '\u{e014}'),
    ("ArrowDown", 40, '\u{e015}'),
    ("Delete", 46, '\u{e017}'),
];

/// The least that either protocol can send.
#[derive(Clone, Copy)]
enum Step<'a> {
    /// With the button that is held.
    Move(Point, Option<Button>),
    Press(Point, Button),
    Release(Point, Button),
    Wheel(Point, f64),
    Touch(Point),
    Slide(Point),
    Lift,
    Key(&'a str),
}

impl Input {
    fn steps(&self) -> Vec<Step<'_>> {
        use Step::{Lift, Move, Press, Release, Slide, Touch};
        let middle = |a: Point, b: Point| Point((a.0 + b.0) / 2.0, (a.1 + b.1) / 2.0);
        match *self {
            Input::Move(to) => vec![Move(to, None)],
            Input::Click(at, button) => {
                vec![Move(at, None), Press(at, button), Release(at, button)]
            }
            Input::Drag(from, to) => {
                let held = |to| Move(to, Some(Button::Left));
                let (press, release) = (Press(from, Button::Left), Release(to, Button::Left));
                vec![Move(from, None), press, held(middle(from, to)), held(to), release]
            }
            Input::Wheel(at, down) => vec![Step::Wheel(at, down)],
            Input::Tap(at) => vec![Touch(at), Lift],
            Input::Swipe(from, to) => vec![Touch(from), Slide(middle(from, to)), Slide(to), Lift],
            Input::Key(ref key) => vec![Step::Key(key)],
        }
    }
}

impl Driver<'_> {
    /// Returns once the page's listeners have run.
    pub fn play(&mut self, input: &Input) -> Result<()> {
        for step in input.steps() {
            match self.family() {
                Family::Chromium => {
                    for (method, params) in step.for_chromium()? {
                        self.call_in_tab(method, params)?;
                    }
                }
                Family::Firefox => {
                    let params =
                        json!({"context": self.tab_id()?, "actions": [step.for_firefox()?]});
                    self.call("input.performActions", params)?;
                }
            }
        }
        Ok(())
    }

    /// The place nearest to the middle of the page that has no link or control. What a canvas shows is not known.
    pub fn empty_place(&mut self) -> Result<Point> {
        Ok(serde_json::from_value(self.evaluate(include_str!("empty_place.js"))?)?)
    }
}

impl Step<'_> {
    fn for_chromium(self) -> Result<Vec<(&'static str, Value)>> {
        let mouse = |kind, Point(x, y), button, is_held| {
            let (button, bit) = match button {
                None => ("none", 0),
                Some(Button::Left) => ("left", 1),
                Some(Button::Right) => ("right", 2),
            };
            let (buttons, clicks) = (if is_held { bit } else { 0 }, u8::from(kind != "mouseMoved"));
            let event = json!({
                "type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": clicks,
            });
            vec![("Input.dispatchMouseEvent", event)]
        };
        let touch = |kind, at: Option<Point>| {
            let points = Vec::from_iter(at.map(|Point(x, y)| json!({"x": x, "y": y})));
            vec![("Input.dispatchTouchEvent", json!({"type": kind, "touchPoints": points}))]
        };
        Ok(match self {
            Step::Move(to, held) => mouse("mouseMoved", to, held, true),
            Step::Press(at, button) => mouse("mousePressed", at, Some(button), true),
            Step::Release(at, button) => mouse("mouseReleased", at, Some(button), false),
            Step::Wheel(Point(x, y), down) => {
                let event =
                    json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": down});
                vec![("Input.dispatchMouseEvent", event)]
            }
            Step::Touch(at) => touch("touchStart", Some(at)),
            Step::Slide(to) => touch("touchMove", Some(to)),
            Step::Lift => touch("touchEnd", None),
            Step::Key(key) => {
                let Key { code, number, text, .. } = Key::named(key)?;
                let event = |kind, text| {
                    let event = json!({
                        "type": kind, "key": key, "code": code, "windowsVirtualKeyCode": number, "text": text,
                    });
                    ("Input.dispatchKeyEvent", event)
                };
                vec![event("keyDown", text), event("keyUp", "")]
            }
        })
    }

    /// A source of input with its actions.
    fn for_firefox(self) -> Result<Value> {
        let pointer = |kind, actions| {
            let parameters = json!({"pointerType": kind});
            json!({"type": "pointer", "id": kind, "parameters": parameters, "actions": actions})
        };
        let to = |Point(x, y)| json!({"type": "pointerMove", "x": x as i64, "y": y as i64});
        let button =
            |kind, it| json!({"type": kind, "button": if it == Button::Left { 0 } else { 2 }});
        Ok(match self {
            Step::Move(at, _) => pointer("mouse", vec![to(at)]),
            Step::Press(_, it) => pointer("mouse", vec![button("pointerDown", it)]),
            Step::Release(_, it) => pointer("mouse", vec![button("pointerUp", it)]),
            Step::Wheel(Point(x, y), down) => {
                let [x, y, down] = [x, y, down].map(|number| number as i64);
                let scroll = json!({"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": down});
                json!({"type": "wheel", "id": "wheel", "actions": [scroll]})
            }
            Step::Touch(at) => pointer("touch", vec![to(at), button("pointerDown", Button::Left)]),
            Step::Slide(at) => pointer("touch", vec![to(at)]),
            Step::Lift => pointer("touch", vec![button("pointerUp", Button::Left)]),
            Step::Key(key) => {
                let value = Key::named(key)?.character;
                let actions =
                    ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": value}));
                json!({"type": "key", "id": "key", "actions": actions})
            }
        })
    }
}

/// As on a US keyboard.
struct Key<'a> {
    code: String,
    number: u32,
    /// What it types.
    text: &'a str,
    character: char,
}

impl<'a> Key<'a> {
    fn named(key: &'a str) -> Result<Self> {
        if let Some(&(_, number, character)) = NAMED_KEYS.iter().find(|it| it.0 == key) {
            let side = if matches!(key, "Shift" | "Control" | "Alt") { "Left" } else { "" };
            let text = if key == "Enter" { "\r" } else { "" };
            return Ok(Key { code: format!("{key}{side}"), number, text, character });
        }
        let character: char = key.parse().ok().with_context(|| {
            let names = NAMED_KEYS.map(|it| it.0).join(", ");
            format!("{key:?} is no key; give one character, or one of {names}")
        })?;
        let upper = character.to_ascii_uppercase();
        let (code, number) = match upper {
            'A'..='Z' => (format!("Key{upper}"), upper.into()),
            '0'..='9' => (format!("Digit{upper}"), upper.into()),
            ' ' => ("Space".into(), upper.into()),
            _ => (String::new(), 0),
        };
        Ok(Key { code, number, text: key, character })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::browser::find::find;
    use crate::run::browser::stop::{POLL, Waiter};

    const PAGE: &str = r#"(() => {
        document.body.innerHTML = '<button style="position: fixed; inset: 25%; width: 50%; height: 50%"></button>';
        window.heard = new Set();
        for (const type of ["click", "contextmenu", "wheel", "keydown", "pointerup"]) {
          addEventListener(type, (event) => {
            event.preventDefault();
            heard.add(`${event.isTrusted} ${type} ${event.code ?? event.deltaY ?? (event.target.closest("button") ? "button" : "empty")}`);
          }, { passive: false });
        }
    })()"#;

    #[test]
    #[ignore = "needs Chromium and Firefox"]
    fn a_page_hears_trusted_events_at_an_empty_place() {
        for program in ["chromium", "firefox"] {
            Waiter::run(|waiter| {
                let mut driver = Driver::launch(&find(Some(program.as_ref()))?, &[], waiter)?;
                driver.new_tab()?;
                driver.evaluate(PAGE)?;
                let at = driver.empty_place()?;
                let expected = [
                    (Input::Click(at, Button::Left), "true click empty"),
                    (Input::Click(at, Button::Right), "true contextmenu empty"),
                    (Input::Key("a".into()), "true keydown KeyA"),
                    (Input::Key("ArrowUp".into()), "true keydown ArrowUp"),
                    (Input::Wheel(at, 120.0), "true wheel 120"),
                    (Input::Tap(at), "true pointerup empty"),
                ];
                for (input, event) in expected {
                    driver.evaluate("heard.clear()")?;
                    driver.play(&input)?;
                    let mut is_heard = || {
                        waiter.sleep(POLL).unwrap();
                        driver.evaluate(&format!("heard.has('{event}')")).unwrap() == true
                    };
                    assert!((0..500).any(|_| is_heard()), "{program}: {event}");
                }
                Ok(())
            })
            .unwrap();
        }
    }
}
