//! Joins the formats to the plugin world.

use crate::bindings;
use crate::bindings::exports::hints::extras::ranges;
use crate::bindings::exports::hints::plugin::{catalog, container, decoder, editor};
use crate::bindings::exports::hints::traits::traits;
use crate::bindings::hints::extras::nearby;
use crate::bindings::hints::plugin::{host, types};
use crate::catalog::{find, formats};
use crate::format::{Claim, Confidence, Entry, Options, Page, Rendering, Want};
use crate::input::{Input, Output};
use crate::model::{Model, Problem};
use std::cell::Cell;
use std::ops::Range;

/// This replaces the older dlmalloc in Rust's standard library, which ignores the initial heap and
/// grows the memory for every input.
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

thread_local! {
    /// The ranges of the model that `decode` returned last, kept until the host asks for them.
    static LAST_RANGES: Cell<Vec<(u32, Range<u64>)>> = const { Cell::new(Vec::new()) };
}

pub struct Component;

#[allow(unsafe_code, reason = "the exported functions are generated")]
const _: () = {
    bindings::export!(Component with_types_in bindings);
};

type Pairs = Vec<(String, String)>;

impl From<Model> for types::Model {
    fn from(Model { facts, problems, nodes, mut items, covers, graph, .. }: Model) -> Self {
        items.send();
        graph.send();
        types::Model { facts, problems, nodes, items: Vec::new(), covers }
    }
}

impl catalog::Guest for Component {
    fn formats() -> Vec<catalog::Format> {
        let abouts = formats().map(|format| format.about());
        abouts
            .map(|about| catalog::Format {
                name: about.name.into(),
                description: about.description.into(),
                role: about.role,
                patterns: about.patterns.iter().map(|&pattern| pattern.into()).collect(),
            })
            .collect()
    }

    fn probe(format: String, input: &host::Input) -> Claim {
        find(&format).map_or(Confidence::No.into(), |format| format.probe(input))
    }
}

impl traits::Guest for Component {
    fn declared() -> Pairs {
        let pairs = formats().flat_map(|format| {
            format.traits().iter().map(|&word| (format.about().name.into(), word.into()))
        });
        pairs.collect()
    }
}

impl container::Guest for Component {
    fn entries(format: String, input: &host::Input, cursor: u64) -> Result<Page, Problem> {
        Ok(find(&format)?.entries(input, cursor)?)
    }

    /// With `/head` after the name of the format, the host asks for the start of the entry alone.
    fn unpack(
        format: String,
        input: &host::Input,
        entry: Entry,
        mut output: &host::Output,
    ) -> Result<(), Problem> {
        match format.strip_suffix("/head") {
            Some(format) => Output::write(&mut output, &find(format)?.unpack_head(input, &entry)?),
            None => find(&format)?.unpack(input, &entry, &mut output)?,
        }
        Ok(())
    }
}

impl decoder::Guest for Component {
    fn decode(
        format: String,
        input: &host::Input,
        want: Want,
        options: Pairs,
    ) -> Result<types::Model, Problem> {
        let mut model = find(&format)?.decode(input, want, &Options(options))?;
        LAST_RANGES.set(std::mem::take(&mut model.ranges));
        Ok(model.into())
    }

    fn render(
        format: String,
        input: &host::Input,
        view: String,
        options: Pairs,
    ) -> Result<Option<Rendering>, Problem> {
        Ok(find(&format)?.render(input, &view, &Options(options))?)
    }
}

impl ranges::Guest for Component {
    fn last_ranges() -> Vec<ranges::Range> {
        let all = LAST_RANGES.take().into_iter();
        all.map(|(node, at)| ranges::Range { node, offset: at.start, length: at.end - at.start })
            .collect()
    }
}

impl editor::Guest for Component {
    fn edit(
        format: String,
        operation: String,
        inputs: Vec<host::Input>,
        options: Pairs,
        mut output: &host::Output,
    ) -> Result<types::Model, Problem> {
        let inputs: Vec<&dyn Input> = inputs.iter().map(|input| input as _).collect();
        Ok(find(&format)?.edit(&operation, &inputs, &Options(options), &mut output)?.into())
    }
}

impl Input for host::Input {
    fn name(&self) -> String {
        self.name()
    }

    fn size(&self) -> u64 {
        self.size()
    }

    fn read(&self, offset: u64, length: usize) -> Vec<u8> {
        self.read(offset, length as u32)
    }

    fn companions(&self, patterns: &[String], limit: usize) -> Vec<String> {
        nearby::find(self, patterns, limit as u32)
    }

    fn companion(&self, path: &str) -> Option<Box<dyn Input>> {
        Some(Box::new(self.companion(path)?))
    }
}

impl Output for &host::Output {
    fn write(&mut self, bytes: &[u8]) {
        // The host refuses a single write that is larger than its output limit, which the user may
        // have set low.
        for piece in bytes.chunks(1 << 16) {
            host::Output::write(self, piece);
        }
    }
}
