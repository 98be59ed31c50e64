//! What the tests of every format share.

use crate::format::{Confidence, Format, Options, Role, Want};
use crate::input::{Input, Memory};
use crate::model::{Model, Result, Value};

pub fn testdata(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../testdata/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn decode(format: &dyn Format, bytes: &[u8], want: Want) -> Result<Model> {
    format.decode(&Memory::new("", bytes), want, &Options::default())
}

#[track_caller]
pub fn count(model: &Model, key: &str) -> u64 {
    match model.facts.iter().find(|(k, _)| k == key) {
        Some((_, Value::Count(count))) => *count,
        other => panic!("{key} is {other:?}"),
    }
}

/// The path and content of each entry.
pub fn unpack_all(
    format: &dyn Format,
    input: &dyn Input,
) -> Result<Vec<(String, Result<Vec<u8>>)>> {
    let (mut found, mut cursor) = (Vec::new(), Some(0));
    while let Some(at) = cursor {
        let page = format.entries(input, at)?;
        for entry in page.entries {
            let mut content = Vec::new();
            let content = match entry.packing {
                0 => input.read_exact(entry.offset, entry.stored, "the entry"),
                _ => format.unpack(input, &entry, &mut content).map(|()| content),
            };
            found.push((entry.path, content));
        }
        cursor = page.next;
    }
    Ok(found)
}

/// Damages a file in many seeded ways. None may panic, an error must have an offset, and a tree must fit the file.
pub fn survives_damage(format: &dyn Format, bytes: &[u8], rounds: u64) {
    for seed in 0..rounds {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = bytes.to_vec();
        for _ in 0..rng.usize(..4) {
            let at = rng.usize(..bytes.len());
            bytes[at] = [0, 0xff, 0x80, rng.u8(..)][rng.usize(..4)];
        }
        if rng.u8(..4) == 0 {
            bytes.truncate(rng.usize(..bytes.len()));
        }
        let input = Memory::new("", &bytes);
        if matches!(format.probe(&input).confidence, Confidence::No | Confidence::Namesake) {
            continue;
        }
        if format.about().role != Role::Decoder {
            let error = unpack_all(format, &input).err();
            assert!(error.as_ref().is_none_or(|e| e.0.offset.is_some()), "seed {seed}: {error:?}");
            continue;
        }
        for want in [Want::Facts, Want::Check, Want::Structure, Want::Owners, Want::Items] {
            let references = ["uses", "graph"][seed as usize % 2];
            let option = (want == Want::Facts).then(|| ("references".into(), references.into()));
            match format.decode(&input, want, &Options(Vec::from_iter(option))) {
                Ok(model) => {
                    assert!(model.graph.is_sound(), "seed {seed}");
                    let total: u64 = model.nodes.iter().map(|node| node.bytes).sum();
                    assert!(total <= input.size(), "seed {seed}: {want:?} is larger than the file");
                }
                Err(error) => assert!(error.0.offset.is_some(), "seed {seed}: {error:?}"),
            }
        }
    }
}
