//! The few formats that are read on the host. Everything else is read in the sandbox.

use super::request::Question;
use crate::model::{Model, Problem, Want};
use crate::names::Demangler;
use crate::sandbox::{Account, Fault, Session, Source, helper};
use crate::{text, wasm};
use borsh::{BorshDeserialize, BorshSerialize};
use std::io;

/// A larger JSON document is not searched for the key that tells its format.
const MAX_JSON_BYTES: u64 = 256 << 20;

pub struct HostFormat {
    pub name: &'static str,
    pub description: &'static str,
    pub patterns: &'static [&'static str],
    /// Whether the file is certainly of this format.
    pub claims: fn(&Source, &Account) -> io::Result<bool>,
    pub describe: fn(&[u8], Question) -> Result<Model, Problem>,
    /// Whether its files have code, and so views, source files and perhaps a table of names.
    pub has_code: bool,
}

impl HostFormat {
    /// Describes the source within the limits. Up to `threads` entries of the input are read at once.
    pub(super) fn read(
        &self,
        source: &Source,
        question: Question,
        Session { sandbox, account, .. }: &Session,
        threads: usize,
    ) -> Result<Model, Fault> {
        if !is_cheap(source.size(), &question, account.limits.memory / threads as u64) {
            let task = Task::Describe(self.name.into(), question);
            return sandbox.helpers.ask(&task, source, account, threads);
        }
        let model = source.with_bytes(account, |bytes| (self.describe)(bytes, question))?;
        let model = model.map_err(Fault::Invalid)?;
        account.spend_output(model.weight())?;
        Ok(model)
    }
}

/// What a helper is to do with the bytes that it gets.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) enum Task {
    /// As the host format of this name.
    Describe(String, Question),
    /// Each symbol ends in a NUL. So does its spelling in the text of the answer, which is empty if it has none.
    Demangle,
}

/// Lives as a helper for these formats, if that is what the program was started as.
pub fn help_if_asked(formats: &[HostFormat]) {
    if std::env::args_os().nth(1).is_none_or(|first| first != helper::ARGUMENT) {
        return;
    }
    helper::serve(|task, bytes| match task {
        Task::Describe(name, question) => {
            let format = formats.iter().find(|format| format.name == name);
            (format.expect("both sides have the same formats").describe)(bytes, question)
        }
        Task::Demangle => {
            let (demangler, mut text) = (Demangler::default(), String::new());
            for symbol in String::from_utf8_lossy(bytes).split_terminator('\0') {
                text.extend(demangler.demangle(symbol).filter(|name| !name.contains('\0')));
                text.push('\0');
            }
            Ok(Model { text: Some(text), ..Model::default() })
        }
    })
}

/// Whether a file is certain to be read in a moment and in a small part of `memory`, so that it
/// is not worth a helper.
fn is_cheap(size: u64, question: &Question, memory: u64) -> bool {
    match question.want {
        // Facts take linear time. The most that a byte is known to need is 50, in call targets.
        Want::Facts
            if question.view.is_none()
                && !question.wasm.features
                && !question.wasm.gives_references() =>
        {
            size <= (4 << 20).min(memory / 256)
        }
        // Validating code and demangling names can take far more than that.
        _ => size <= 1024 && memory >= 64 << 20 && question.profile.is_none(),
    }
}

/// Whether the source is a JSON object that passes `test`. The keys may come in any order, so the
/// whole is tested if the start does not pass.
pub fn is_json(source: &Source, account: &Account, test: fn(&[u8]) -> bool) -> io::Result<bool> {
    let head = source.read(0, wasm::HEAD_BYTES as u64)?;
    if !text::decode_lossy(&head).0.trim_start().starts_with('{') {
        return Ok(false);
    }
    let fits = source.size() <= MAX_JSON_BYTES.min(account.limits.memory);
    Ok(test(&head) || fits && test(&source.read(0, source.size())?))
}
