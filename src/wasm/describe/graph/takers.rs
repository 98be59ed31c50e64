//! Who takes the address of a function in a table. To the code, that address is a number like any other.
//!
//! A linker leaves five bytes for each number that it fills in, so until an optimizer has shortened those, a padded
//! constant is an address. It is a function's if no data lies that low.

use crate::wasm::Result;
use crate::wasm::module::Module;
use crate::wasm::references::{self, Holder, Reference};
use foldhash::HashMap;
use wasm_encoder::SectionId;
use wasmparser::{Data, DataKind};

const PADDED_BYTES: usize = 5;
/// More places than these with the same number say little about an address.
const FEW: usize = 3;

/// Where a number occurs. Each list stops growing once it has more than a few.
#[derive(Default)]
struct Places {
    padded: Vec<u32>,
    plain: Vec<u32>,
    data: Vec<u32>,
}

fn add(places: &mut Vec<u32>, place: u32) {
    if places.len() <= FEW && places.last() != Some(&place) {
        places.push(place);
    }
}

#[derive(Default)]
pub struct Takers {
    /// The first slot of each function.
    slots: HashMap<u32, u32>,
    places: HashMap<u32, Places>,
    is_padded: bool,
    lowest_data: Option<u32>,
}

impl Takers {
    pub fn read(module: &Module) -> Result<Self> {
        let mut takers = Takers::default();
        references::outside_code(module, |holder, reference, _| {
            if let (Holder::Table(0, Some(slot)), Reference::Address(function)) =
                (holder, reference)
            {
                takers.places.entry(*takers.slots.entry(function).or_insert(slot)).or_default();
            }
        })?;
        for (function, body) in module.functions.clone().zip(module.bodies()?) {
            references::in_code(body.get_operators_reader()?, |reference, range| {
                let Reference::Constant(value) = reference else { return };
                let is_padded = range.len() == PADDED_BYTES && (0..1 << 27).contains(&value);
                takers.is_padded |= is_padded;
                if let Some(places) = takers.places.get_mut(&(value as u32)) {
                    add(if is_padded { &mut places.padded } else { &mut places.plain }, function);
                }
            })?;
        }
        for segment in module.entries::<Data>(SectionId::Data)? {
            let Data { kind, data, .. } = segment?;
            let start = match &kind {
                DataKind::Active { offset_expr, .. } => references::constant(offset_expr),
                DataKind::Passive => None,
            };
            // An optimizer cuts the zeros off a segment, and with them the high bytes of its last word.
            let skipped = (start.unwrap_or(0).wrapping_neg() % 4) as usize;
            for (at, word) in
                (skipped..).step_by(4).zip(data.get(skipped..).unwrap_or_default().chunks(4))
            {
                let value = word.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
                if let Some(places) = takers.places.get_mut(&value) {
                    places.data.extend((places.data.len() <= FEW).then_some(at as u32));
                }
            }
            takers.lowest_data =
                Some(takers.lowest_data.unwrap_or(u32::MAX).min(start.unwrap_or(0)));
        }
        Ok(takers)
    }

    /// A note on who takes the address of a function, if that can be told.
    pub fn tell(&self, module: &Module, function: u32) -> Option<String> {
        let slot = self.slots.get(&function)?;
        let Places { padded, plain, data } = &self.places[slot];
        let is_sure = self.is_padded && self.lowest_data.is_none_or(|lowest| *slot < lowest);
        let code = if self.is_padded { padded } else { plain };
        let mut names = Vec::from_iter(code.iter().take(FEW).map(|&it| module.names().label(it)));
        match (is_sure, code.len()) {
            (true, 0) if !data.is_empty() => {
                Some("its address is in the data, as in a vtable".into())
            }
            (true, 1..) => {
                names.extend((code.len() > FEW).then(|| "others".into()));
                Some(format!("its address is taken by {}", names.join(" and ")))
            }
            (false, count) if (1..=FEW).contains(&(count + data.len())) => {
                names.extend((!data.is_empty()).then(|| "the data".into()));
                Some(format!("its slot, {slot}, is a number only in {}", names.join(" and ")))
            }
            _ => None,
        }
    }
}
