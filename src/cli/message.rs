//! Lines for the user on standard error. Each is escaped, since it may quote an input.

use crate::report::{BOLD, RED, YELLOW, escape};
use anstyle::Style;
use std::fmt::Display;
use std::io::Write;

fn say(style: Style, label: &str, text: impl Display) {
    let text = text.to_string();
    // A line that follows is indented, so that no input can forge a message.
    let text = escape::lines(text.trim_end()).replace('\n', "\n  ");
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{text}");
}

pub fn error(text: impl Display) {
    say(RED, "error: ", text);
}

pub fn warning(text: impl Display) {
    say(YELLOW, "warning: ", text);
}

pub fn note(text: impl Display) {
    say(BOLD, "note: ", text);
}

/// What was done.
pub fn status(text: impl Display) {
    say(Style::new(), "", text);
}

/// Says that a profile or saved hints were fitted to another build.
pub fn carried_over(file: &str, found: &crate::wasm::likeness::Found) {
    note(format_args!("{file} is of another build; {found}"));
}

/// An empty answer to `--uses` may come of a glob that is only a part of a name.
pub fn note_no_user(what: &str, globs: &[String]) {
    note(format_args!(
        "no {what} refers to a whole name that matches `{}`; `*` stands for the rest of one",
        globs.join("` or `")
    ));
}
