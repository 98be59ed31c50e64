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
            Role::Decoder => decode(name, input),
            Role::Archive | Role::Compression => unpack(format, input),
        }
    }
}

pub fn options(pairs: &[(&str, &str)]) -> Options {
    Options(pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect())
}

pub fn located<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert!(error.0.offset.is_some(), "no offset: {error:?}")).ok()
}

/// One thing that the host asks of a decoder.
#[derive(Clone, Copy)]
pub enum Request {
    Decode(Want),
    Render(&'static str),
}

pub const REQUESTS: [Request; 7] = [
    Request::Decode(Want::Facts),
    Request::Decode(Want::Check),
    Request::Decode(Want::Structure),
    Request::Decode(Want::Owners),
    Request::Decode(Want::Items),
    Request::Render("disasm"),
    Request::Render("graph"),
];

/// Makes one request of a decoder, whether or not it claims the input.
pub fn ask(format: &str, input: &Memory, request: Request, options: &Options) {
    let format = hints_guest::find(format).unwrap();
    match request {
        Request::Decode(want) => {
            if let Some(model) = located(format.decode(input, want, options)) {
                assert_accepted(&model, input);
            }
        }
        Request::Render(view) => drop(format.render(input, view, options)),
    }
}

fn decode(format: &str, input: &Memory) {
    for request in REQUESTS {
        let stack = matches!(request, Request::Render(_)).then_some(("stack", "true"));
        ask(format, input, request, &options(stack.as_slice()));
    }
    for references in ["uses", "graph"] {
        ask(format, input, Request::Decode(Want::Facts), &options(&[("references", references)]));
    }
    // With these, a decoder first looks for the types that may use a matching type or member.
    for words in ["Object *", "* ctor", "* init"] {
        let search = options(&[("references", "uses"), ("words", words)]);
        ask(format, input, Request::Decode(Want::Facts), &search);
    }
}

/// Asks for a module's source files and Go's names. These errors are about a whole table, and have no offset.
pub fn read_debug_info(input: &Memory, options: &Options) {
    for want in [Want::Structure, Want::Items] {
        if let Ok(model) = hints_guest::find("wasm-debug").unwrap().decode(input, want, options) {
            assert_accepted(&model, input);
        }
    }
}

/// Changes up to four bytes. `change` has two bytes for the place, one for the way, and the value.
pub fn edit(bytes: &mut [u8], change: &[u8]) {
    let ([low, high, way, value @ ..], 1..) = (change, bytes.len()) else { return };
    let at = usize::from(u16::from_le_bytes([*low, *high])) % bytes.len();
    for (byte, new) in bytes[at..].iter_mut().zip(value).take(usize::from(way % 4) + 1) {
        // Adding finds the neighbours of a count or an index, and setting finds the extremes.
        *byte = if way & 4 == 0 { *new } else { byte.wrapping_add(*new) };
    }
}

/// The host calls a model that breaks one of these rules `crashed`.
fn assert_accepted(model: &Model, input: &Memory) {
    let covered = input.companions.iter().filter(|other| model.covers.contains(&other.path));
    let size = input.size() + covered.map(Input::size).sum::<u64>();
    assert!(model.nodes.iter().map(|node| node.bytes).sum::<u64>() <= size);
    assert!(model.graph.is_sound());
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
