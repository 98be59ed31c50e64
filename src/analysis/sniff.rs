//! What the start of a file says of it. The component knows the magic numbers.

use super::claim;
use super::reading::Reading;
use crate::model::{Hides, Value, Want};
use crate::sandbox::{Fault, HEAD_BYTES, Input, Options, Trait};
use crate::{text, wasm};

#[derive(Default)]
pub struct Sniffed {
    /// Whether some reader may take it.
    pub is_readable: bool,
    /// Whether no other kind of file starts so.
    pub is_sure: bool,
    /// What it keeps from view if no reader takes it, and the words that follow "it is".
    pub closed: Option<(Hides, String)>,
    /// Whether its name promises code or files, and a checkout or a download left something else.
    pub is_stand_in: bool,
    /// Whether that is beyond doubt. An app may pass off its JSON as a library, but not an error page.
    pub is_lost: bool,
}

/// `input` need hold no more than the first [`HEAD_BYTES`] of the file.
pub fn sniff(session: &Reading, input: &Input) -> Result<Sniffed, Fault> {
    let head = input.source.read(0, HEAD_BYTES)?;
    let format = session.builtin_for(Trait::Signatures)?;
    let facts = session.decode(format, input, Want::Facts, &Options::new())?.facts;
    let is_set = |key| facts.get(key) == Some(&Value::Flag(true));
    let (is_by_name, is_module) = (is_set("by_name"), wasm::is_wasm(&head));
    let is_stand_in = is_by_name && stand_in(&head).is_some();
    let is_lost = is_by_name && (head.is_empty() || is_never_meant(&head));
    let is_harmless =
        head.is_empty() || is_by_name && !is_stand_in && text::decode_head(&head).is_some();
    let closed = facts.get("holds").zip(facts.get("what")).filter(|_| !is_harmless);
    let closed = closed.map(|(holds, what)| {
        let hides = match &*holds.to_string() {
            "native code" => Hides::Symbols,
            "code" => Hides::Code,
            _ => Hides::Anything,
        };
        (hides, if is_stand_in { "not what its name says".into() } else { what.to_string() })
    });
    let is_readable =
        is_module || facts.get("readable").is_some() || claim::is_for_plugin(session, input)?;
    let is_sure = is_module || is_set("readable");
    Ok(Sniffed { is_readable, is_sure, closed, is_stand_in, is_lost })
}

/// What a checkout or a download has left in the place of a file, if it starts so.
pub fn stand_in(head: &[u8]) -> Option<&'static str> {
    let text = text::decode_head(head)?;
    let is_json = text.trim_start().starts_with(['{', '[']);
    let json = "it looks like JSON, such as a server's error message; download it again";
    wasm::stand_in(head).or(is_json.then_some(json))
}

/// Whether no file of any format rightly starts so: it is a web page, a storage service's refusal,
/// or a pointer of Git LFS.
pub fn is_never_meant(head: &[u8]) -> bool {
    let text = text::decode_head(head).unwrap_or_default().trim_start().to_ascii_lowercase();
    ["<!doctype html", "<html", "version https://git-lfs"].iter().any(|it| text.starts_with(it))
        || text.starts_with('<') && text.contains("<error><code>")
}
