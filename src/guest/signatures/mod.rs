//! Tells from the start of a file whether a built-in format may read it and, if none does, whether
//! it holds code or further files all the same.
//!
//! It claims no file. The host calls it with the first [`HEAD_BYTES`] of one.

mod unread;

use crate::format::{About, Claim, Confidence, Format, HEAD_BYTES, Options, Role, Want};
use crate::input::{Input, Memory};
use crate::model::{Model, Result};

/// It has the formats that it asks.
pub struct Signatures(pub &'static [&'static [&'static dyn Format]]);

impl Format for Signatures {
    fn about(&self) -> About {
        About {
            name: "signatures",
            description: "Knows archives and code by their first bytes, those that nothing reads too",
            role: Role::Decoder,
            patterns: &[],
        }
    }

    fn traits(&self) -> &'static [&'static str] {
        &["signatures"]
    }

    fn probe(&self, _: &dyn Input) -> Claim {
        Confidence::No.into()
    }

    /// The fact `readable` is there if the file is worth opening, and is true if its format is beyond
    /// doubt. `holds` is `files`, `code` or `native code` for a kind that nothing reads, which `what`
    /// names. `by_name` says that only its name tells so, which a text may have as well.
    fn decode(&self, input: &dyn Input, _: Want, _: &Options) -> Result<Model> {
        let (name, mut model) = (input.name(), Model::default());
        let head = Memory::new(&name, &input.read(0, HEAD_BYTES));
        let claims = self.0.iter().copied().flatten().map(|format| format.probe_head(&head));
        if let Some(best @ (Confidence::Possible | Confidence::Likely | Confidence::Certain)) =
            claims.max_by_key(|&confidence| confidence as u8)
        {
            model.fact("readable", best == Confidence::Certain);
        }
        let name = name.to_ascii_lowercase();
        let known = unread::by_bytes(&head.bytes).or_else(|| unread::piece(&name));
        if let Some((holds, what)) = known.or_else(|| unread::by_name(&name)) {
            model.fact("holds", holds.label());
            model.fact("what", what);
            model.fact("by_name", known.is_none());
        }
        Ok(model)
    }
}
