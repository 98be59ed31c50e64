//! A few bytes from which to estimate how much two sets share: a MinHash with one permutation.

use super::MAX_SHARING;

const BINS: usize = 48;

/// For each bin, a byte of the least digest that fell into it, or zero if none did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sketch(pub [u8; BINS]);

impl Default for Sketch {
    fn default() -> Self {
        Sketch([0; BINS])
    }
}

pub struct Sketching([u32; BINS]);

impl Sketching {
    pub fn new() -> Self {
        Sketching([u32::MAX; BINS])
    }

    pub fn add(&mut self, digest: u64) {
        let least = &mut self.0[(((digest >> 32) * BINS as u64) >> 32) as usize];
        *least = (*least).min(digest as u32);
    }

    pub fn finish(&self) -> Sketch {
        Sketch(self.0.map(|least| if least == u32::MAX { 0 } else { (least as u8).max(1) }))
    }
}

impl Sketch {
    /// About the size of the sets' intersection over that of their union.
    pub fn overlap(&self, other: &Sketch) -> f32 {
        let (mut shared, mut used) = (0u8, 0u8);
        for (a, b) in self.0.iter().zip(&other.0) {
            shared += u8::from((a == b) & (*a != 0));
            used += u8::from(a | b != 0);
        }
        f32::from(shared) / f32::from(used.max(1))
    }

    /// Sets that share much are likely to have one of these keys in common, and others are not.
    fn keys(&self) -> impl Iterator<Item = usize> {
        let pairs = self.0.as_chunks().0.iter().enumerate();
        let filled = pairs.filter(|(_, pair)| !pair.contains(&0));
        filled.map(|(band, pair)| band << 16 | usize::from(u16::from_le_bytes(*pair)))
    }
}

/// Finds the sketches that may be like a given one, without a look at the others.
pub struct Index {
    /// For each key: zero if nobody will ask for it, or else the number of its list.
    keys: Vec<u32>,
    lists: Vec<Vec<usize>>,
}

impl Index {
    /// It answers only for the `wanted`, and with the positions that `among` gives.
    pub fn new<'a>(
        wanted: impl Iterator<Item = &'a Sketch>,
        among: impl Iterator<Item = (usize, &'a Sketch)>,
    ) -> Self {
        let (mut keys, mut lists) = (vec![0; (BINS / 2) << 16], vec![Vec::new()]);
        for key in wanted.flat_map(Sketch::keys) {
            if keys[key] == 0 {
                keys[key] = lists.len() as u32;
                lists.push(Vec::new());
            }
        }
        for (position, sketch) in among {
            for list in sketch.keys().map(|key| keys[key] as usize).filter(|list| *list > 0) {
                lists[list].push(position);
            }
        }
        Index { keys, lists }
    }

    /// A key that very many share says little, so only its first few holders count.
    pub fn like(&self, sketch: &Sketch) -> Vec<usize> {
        let lists = sketch.keys().map(|key| &self.lists[self.keys[key] as usize]);
        let few = |list: &Vec<usize>| if list.len() > MAX_SHARING { 2 } else { MAX_SHARING };
        let mut found = Vec::from_iter(lists.flat_map(|list| list.iter().take(few(list))).copied());
        found.sort_unstable();
        found.dedup();
        found
    }
}
