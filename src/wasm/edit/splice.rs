//! Changes to a file, kept as a list so that all other bytes can be copied as they are.

use crate::model::Problem;
use crate::wasm::Result;
use crate::wasm::binary::{Binary, number};
use std::ops::Range;

/// Puts `bytes` in the place of `range` of the old file.
pub struct Splice {
    pub range: Range<usize>,
    pub bytes: Vec<u8>,
}

impl Splice {
    pub fn removal(range: Range<usize>) -> Self {
        Splice { range, bytes: Vec::new() }
    }

    pub fn growth(&self) -> i64 {
        self.bytes.len() as i64 - self.range.len() as i64
    }
}

/// A stretch of the new file.
pub enum Piece<'a> {
    /// This range of the old one.
    Kept(Range<usize>),
    New(&'a [u8]),
}

impl<'a> Piece<'a> {
    fn len(&self) -> usize {
        match self {
            Piece::Kept(range) => range.len(),
            Piece::New(bytes) => bytes.len(),
        }
    }

    fn slice(&self, part: Range<usize>) -> Piece<'a> {
        match self {
            Piece::Kept(range) => Piece::Kept(range.start + part.start..range.start + part.end),
            Piece::New(bytes) => Piece::New(&bytes[part]),
        }
    }
}

/// The difference between two files, which is also the map from the offsets of one to the other's.
pub struct Edit {
    /// In the order of the file.
    splices: Vec<Splice>,
    /// The growth up to and including each splice.
    grown: Vec<i64>,
    old_len: usize,
}

impl Edit {
    /// Takes splices that lie inside modules and do not overlap, and corrects the sizes around them.
    ///
    /// Insertions at the same place keep their order.
    pub fn new(binary: &Binary, mut splices: Vec<Splice>) -> Result<Self> {
        for enclosure in &binary.enclosures {
            let content = enclosure.payload_range();
            let is_inside =
                |s: &&Splice| content.start <= s.range.start && s.range.end <= content.end;
            let growth: i64 = splices.iter().filter(is_inside).map(Splice::growth).sum();
            if growth != 0 {
                let size = u32::try_from(content.len() as i64 + growth).map_err(|_| {
                    Problem::error("a section would exceed 4 GiB").at(enclosure.offset())
                })?;
                let range = enclosure.range.start + 1..content.start;
                splices.push(Splice { bytes: resize(&binary.bytes[range.clone()], size), range });
            }
        }
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        Ok(Edit::of_sorted(splices, binary.bytes.len()))
    }

    /// The edit that leaves a file as it is.
    pub fn none(old: &[u8]) -> Self {
        Edit::of_sorted(Vec::new(), old.len())
    }

    fn of_sorted(splices: Vec<Splice>, old_len: usize) -> Self {
        let grown = splices.iter().scan(0, |sum, splice| {
            *sum += splice.growth();
            Some(*sum)
        });
        Edit { grown: grown.collect(), splices, old_len }
    }

    /// The one edit that does what this one does and then what `next` does to the result.
    pub fn then(&self, next: Edit) -> Edit {
        if self.is_empty() {
            return next;
        }
        let (mut splices, mut open) = (Vec::new(), Splice::removal(0..0));
        let mut add = |piece: Piece| match piece {
            Piece::New(bytes) => open.bytes.extend_from_slice(bytes),
            Piece::Kept(range) => {
                open.range.end = range.start;
                let closed = std::mem::replace(&mut open, Splice::removal(range.end..range.end));
                splices.extend(Some(closed).filter(|s| !s.range.is_empty() || !s.bytes.is_empty()));
            }
        };
        // `start` is where the first of the remaining pieces lies in the file between the edits.
        let (mut earlier, mut start) = (self.pieces().into_iter().peekable(), 0);
        for piece in next.pieces() {
            let Piece::Kept(mut wanted) = piece else {
                add(piece);
                continue;
            };
            while let Some(piece) = earlier.peek().filter(|_| !wanted.is_empty()) {
                let end = start + piece.len();
                if wanted.start < end {
                    add(piece.slice(wanted.start - start..wanted.end.min(end) - start));
                    wanted.start = wanted.end.min(end);
                } else {
                    start = end;
                    earlier.next();
                }
            }
        }
        add(Piece::Kept(self.old_len..self.old_len));
        Edit::of_sorted(splices, self.old_len)
    }

    pub fn into_splices(self) -> Vec<Splice> {
        self.splices
    }

    pub fn is_empty(&self) -> bool {
        self.splices.is_empty()
    }

    /// Whether the new file differs from the old one. Splices may put back what others took out.
    pub fn changes(&self, old: &[u8]) -> bool {
        self.growth() != 0 || !self.is_empty() && self.apply(old) != old
    }

    /// By how many bytes the file grows.
    pub fn growth(&self) -> i64 {
        self.grown.last().copied().unwrap_or(0)
    }

    /// Where a kept byte of the old file ends up.
    pub fn shift(&self, offset: u64) -> u64 {
        let before = self.splices.partition_point(|splice| splice.range.end as u64 <= offset);
        offset.saturating_add_signed(self.grown[..before].last().copied().unwrap_or(0))
    }

    /// Where a byte of the new file came from. For a new byte, it is where that was put in.
    pub fn shift_back(&self, offset: u64) -> u64 {
        let mut rest = offset as usize;
        let mut old = 0;
        for piece in self.pieces() {
            if let Piece::Kept(range) = &piece {
                old = range.end.min(range.start.saturating_add(rest));
            }
            let Some(beyond) = rest.checked_sub(piece.len()) else { break };
            rest = beyond;
        }
        old as u64
    }

    /// Whether a byte of the old file is in the new one.
    pub fn keeps(&self, offset: u64) -> bool {
        let before = self.splices.partition_point(|splice| splice.range.end as u64 <= offset);
        self.splices.get(before).is_none_or(|splice| offset < splice.range.start as u64)
    }

    pub fn pieces(&self) -> Vec<Piece<'_>> {
        let mut pieces = Vec::new();
        let mut position = 0;
        for splice in &self.splices {
            pieces.extend([Piece::Kept(position..splice.range.start), Piece::New(&splice.bytes)]);
            position = splice.range.end;
        }
        pieces.push(Piece::Kept(position..self.old_len));
        pieces
    }

    /// The new file, in memory.
    pub fn apply(&self, old: &[u8]) -> Vec<u8> {
        let mut new = Vec::new();
        self.apply_into(old, &mut new);
        new
    }

    /// The same, in the place of what `new` holds.
    pub fn apply_into(&self, old: &[u8], new: &mut Vec<u8>) {
        new.clear();
        new.reserve_exact(self.old_len.saturating_add_signed(self.growth() as isize));
        for piece in self.pieces() {
            new.extend_from_slice(match piece {
                Piece::Kept(range) => &old[range],
                Piece::New(bytes) => bytes,
            });
        }
    }
}

/// A size field that stays padded if the old one was, so that undoing an edit restores it.
fn resize(old: &[u8], size: u32) -> Vec<u8> {
    let mut field = Vec::new();
    number(size, &mut field);
    let is_padded = old.len() > 1 && old.ends_with(&[0]);
    if is_padded && field.len() < old.len() {
        field.resize(old.len(), 0);
        field[..old.len() - 1].iter_mut().for_each(|byte| *byte |= 0x80);
    }
    field
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The new bytes are 255, which no old one is.
    fn random(rng: &mut fastrand::Rng, old_len: usize) -> Edit {
        let mut cuts: Vec<_> = (0..2 * rng.usize(..5)).map(|_| rng.usize(..=old_len)).collect();
        cuts.sort_unstable();
        let splice =
            |cut: &[usize]| Splice { range: cut[0]..cut[1], bytes: vec![255; rng.usize(..4)] };
        Edit::of_sorted(cuts.chunks(2).map(splice).collect(), old_len)
    }

    #[test]
    fn edits_compose_and_say_where_each_byte_went() {
        let mut rng = fastrand::Rng::with_seed(11);
        for _ in 0..2000 {
            let old: Vec<u8> = (0..rng.u8(..40)).collect();
            let (mut all, mut new) = (Edit::none(&old), old.clone());
            for _ in 0..3 {
                let next = random(&mut rng, new.len());
                new = next.apply(&new);
                all = all.then(next);
                assert_eq!(all.apply(&old), new);
            }
            for (offset, byte) in (0..).zip(&old) {
                let found = new.iter().position(|new| new == byte).map(|at| at as u64);
                assert_eq!(all.keeps(offset).then(|| all.shift(offset)), found);
                assert!(found.is_none_or(|at| all.shift_back(at) == offset));
            }
        }
    }
}
