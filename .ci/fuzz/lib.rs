//! What every target holds a format to.

use hints_guest::format::{Confidence, Format, Options, Role, Want};
use hints_guest::input::{Input, Memory, Output};
use hints_guest::model::{Model, Result};

/// Unpacking is the host's to limit. Here, an input that unpacks to more is not worth the time.
const MAX_UNPACKED: usize = 4 << 20;

/// Does all that the host would do with `input`, in each of these formats that claims it.
pub fn exercise(formats: &[&str], input: &Memory) {
    for name in formats {
        let format = hints_guest::find(name).unwrap();
        if matches!(format.probe(input).confidence, Confidence::No | Confidence::Namesake) {
            continue;
        }
        match format.about().role {
            Role::Decoder => decode(format, input),
            Role::Archive | Role::Compression => unpack(format, input),
        }
    }
}

pub fn options(pairs: &[(&str, &str)]) -> Options {
    Options(pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect())
}

fn located<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert!(error.0.offset.is_some(), "no offset: {error:?}")).ok()
}

fn decode(format: &dyn Format, input: &Memory) {
    for want in [Want::Facts, Want::Check, Want::Structure, Want::Owners, Want::Items] {
        if let Some(model) = located(format.decode(input, want, &Options::default())) {
            assert_accepted(&model, input);
        }
    }
    for view in ["disasm", "graph"] {
        let _ = format.render(input, view, &options(&[("stack", "true")]));
    }
}

/// The host calls a model that breaks one of these rules `crashed`.
fn assert_accepted(model: &Model, input: &Memory) {
    let covered = input.companions.iter().filter(|other| model.covers.contains(&other.path));
    let size = input.size() + covered.map(Input::size).sum::<u64>();
    assert!(model.nodes.iter().map(|node| node.bytes).sum::<u64>() <= size);
    let mut depths = Vec::new();
    for node in &model.nodes {
        depths.push(node.parent.map_or(0, |parent| depths[parent as usize]) + 1);
    }
    assert!(depths.iter().all(|&depth: &u32| depth <= 64));
}

fn unpack(format: &dyn Format, input: &Memory) {
    let (mut cursor, mut output) = (Some(0), Counter(0));
    while let Some(page) = cursor.and_then(|at| located(format.entries(input, at))) {
        for entry in page.entries.iter().filter(|entry| entry.packing != 0) {
            if output.0 < MAX_UNPACKED {
                located(format.unpack(input, entry, &mut output));
            }
        }
        cursor = page.next;
    }
}

struct Counter(usize);

impl Output for Counter {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }
}
