//! A likeness to and from the string that a file holds.

use super::sketch::Sketch;
use super::{Likeness, Traits};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::io::Read;

impl Likeness {
    fn to_bytes(&self) -> Vec<u8> {
        let Traits { shape, signature, bytes, sketch, callees } = &self.traits;
        let mut out = [&shape.to_le_bytes()[..], &signature.to_le_bytes(), &sketch.0].concat();
        let steps =
            self.sites.iter().scan(0, |last, site| Some(site - std::mem::replace(last, *site)));
        let counts = [self.rival.into(), *bytes, callees.len() as u32];
        for number in counts.into_iter().chain(callees.iter().copied()).chain(steps) {
            leb128::write::unsigned(&mut out, number.into()).expect("a vector takes any bytes");
        }
        out
    }

    fn from_bytes(mut rest: &[u8]) -> Option<Self> {
        let (mut shape, mut signature, mut sketch) = ([0; 8], [0; 2], Sketch::default());
        for field in [&mut shape[..], &mut signature, &mut sketch.0] {
            rest.read_exact(field).ok()?;
        }
        let mut numbers = Vec::new();
        while !rest.is_empty() {
            numbers.push(u32::try_from(leb128::read::unsigned(&mut rest).ok()?).ok()?);
        }
        let (&[rival, bytes, count], lists) = numbers.split_first_chunk()?;
        let (callees, steps) = lists.split_at_checked(count as usize)?;
        let mut offset = 0u32;
        let site = |step: &u32| offset.checked_add(*step).inspect(|sum| offset = *sum);
        let (shape, signature) = (u64::from_le_bytes(shape), u16::from_le_bytes(signature));
        Some(Likeness {
            traits: Traits { shape, signature, bytes, sketch, callees: callees.into() },
            rival: rival.try_into().ok()?,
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
