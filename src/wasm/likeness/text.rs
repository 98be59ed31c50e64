//! A likeness to and from the string that a file holds.

use super::sketch::Sketch;
use super::{Likeness, Traits};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

impl Likeness {
    fn to_bytes(&self) -> Vec<u8> {
        let Traits { shape, operands, signature, bytes, sketch, callees } = &self.traits;
        let mut out = [
            &shape.to_le_bytes()[..],
            &operands.to_le_bytes(),
            &signature.to_le_bytes(),
            &sketch.0,
        ]
        .concat();
        let calls =
            callees.iter().zip(&self.marks).flat_map(|(callee, mark)| [*callee, u32::from(*mark)]);
        let steps =
            self.sites.iter().scan(0, |last, site| Some(site - std::mem::replace(last, *site)));
        for number in
            [self.rival.into(), *bytes, callees.len() as u32].into_iter().chain(calls).chain(steps)
        {
            leb128::write::unsigned(&mut out, number.into()).expect("a vector takes any bytes");
        }
        out
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (shape, rest) = bytes.split_first_chunk()?;
        let (operands, rest) = rest.split_first_chunk()?;
        let (signature, rest) = rest.split_first_chunk()?;
        let (sketch, mut rest) = rest.split_first_chunk()?;
        let mut numbers = Vec::with_capacity(rest.len());
        while !rest.is_empty() {
            numbers.push(u32::try_from(leb128::read::unsigned(&mut rest).ok()?).ok()?);
        }
        let (&[rival, bytes, count], lists) = numbers.split_first_chunk()?;
        let (calls, steps) = lists.split_at_checked((count as usize).checked_mul(2)?)?;
        let (callees, marks) = calls.chunks(2).map(|call| (call[0], call[1] as u16)).unzip();
        let mut offset = 0u32;
        let site = |step: &u32| offset.checked_add(*step).inspect(|sum| offset = *sum);
        let traits = Traits {
            shape: u64::from_le_bytes(*shape),
            operands: u32::from_le_bytes(*operands),
            signature: u16::from_le_bytes(*signature),
            bytes,
            sketch: Sketch(*sketch),
            callees,
        };
        Some(Likeness {
            traits,
            rival: rival.try_into().ok()?,
            marks,
            sites: steps.iter().map(site).collect::<Option<_>>()?,
        })
    }
}

impl Serialize for Likeness {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64.encode(self.to_bytes()))
    }
}

impl<'de> Deserialize<'de> for Likeness {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64.decode(String::deserialize(deserializer)?).ok();
        let likeness = bytes.and_then(|bytes| Likeness::from_bytes(&bytes));
        likeness.ok_or_else(|| D::Error::custom("a `likeness` is damaged"))
    }
}
