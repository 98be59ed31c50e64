//! Moves what a portable PDB says of one method along with its instructions.

use crate::dotnet::cil::{Body, Instruction};
use crate::dotnet::metadata::pdb::{CUSTOM, METHODS, PARENT_TAG_BITS, Pdb, SCOPES};
use crate::dotnet::metadata::{MAX_COMPRESSED, push_compressed, push_compressed_signed};
use crate::model::{Error, Result};
use crate::reader::Reader;

/// The kinds of custom information that hold offsets, as the bytes of their GUIDs.
const AWAITS: u128 = 0xc52afd54_25e9_1a40_9c2a_f94f171072f8;
const HOISTED_SCOPES: u128 = 0x1ea6a96d_c7f8_7448_be62_68bc5630df71;

/// Where the instructions of a method went.
pub struct Moves {
    /// The offset of each new instruction, and the old offset whose line it has.
    places: Vec<(u32, u32)>,
    /// For each, the highest of those old offsets so far.
    reached: Vec<u32>,
    end: u32,
    /// The row of the signature of its locals.
    locals: u32,
}

impl Moves {
    /// `None` if every offset still means what it did.
    pub fn between(old: &[(u32, Instruction)], new: &Body) -> Option<Self> {
        let offsets = new.offsets();
        let end = offsets[new.code.len()];
        let is_in_place = |(it, at): (&Instruction, &u32)| it.origin.is_none_or(|it| it == *at);
        let old_end = old.last().map_or(0, |(offset, last)| offset + last.size());
        if end == old_end && new.code.iter().zip(&offsets).all(is_in_place) {
            return None;
        }
        let mut kept = Vec::from_iter(new.code.iter().filter_map(|it| it.origin));
        kept.sort_unstable();
        // New code has the line of what it replaces, or else of what comes before it.
        let (mut places, mut for_new) = (Vec::new(), 0);
        for (instruction, offset) in new.code.iter().zip(offsets) {
            places.push((offset, instruction.origin.unwrap_or(for_new)));
            if let Some(origin) = instruction.origin {
                let next = old.get(old.partition_point(|it| it.0 <= origin)).map(|it| it.0);
                for_new = next.filter(|it| kept.binary_search(it).is_err()).unwrap_or(origin);
            }
        }
        let reached = places.iter().scan(0, |most, place| {
            *most = place.1.max(*most);
            Some(*most)
        });
        let locals = new.header.locals.map_or(0, |token| token.row());
        Some(Moves { reached: reached.collect(), places, end, locals })
    }

    /// It keeps the order of offsets, so scopes stay inside each other.
    fn offset(&self, old: u32) -> u32 {
        let place = self.places.get(self.reached.partition_point(|&it| it < old));
        place.map_or(self.end, |place| place.0)
    }

    fn range(&self, start: u32, length: u32) -> [u32; 2] {
        [self.offset(start), self.offset(start.saturating_add(length)) - self.offset(start)]
    }

    /// `method` is the number of its row.
    pub fn apply(&self, pdb: &mut Pdb, method: u32) -> Result<()> {
        let row = method as usize - 1;
        if let Some(&[document, blob @ 1..=u32::MAX]) = pdb.rows(METHODS).get(row) {
            let points = self.points(pdb.blob(blob)?, document)?;
            pdb.rows::<2>(METHODS)[row][1] = pdb.add_blob(&points);
        }
        for [_, _, _, _, start, length] in pdb.rows(SCOPES).iter_mut().filter(|it| it[0] == method)
        {
            [*start, *length] = self.range(*start, *length);
        }
        // A method has one row of each kind.
        for wanted in [AWAITS, HOISTED_SCOPES] {
            let mut rows = pdb.rows::<3>(CUSTOM).to_vec().into_iter().enumerate();
            let found = rows.find(|(_, [parent, kind, _])| {
                *parent == method << PARENT_TAG_BITS && pdb.guid_at(*kind) == Some(wanted)
            });
            if let Some((row, [_, _, blob])) = found {
                let moved = self.custom(pdb.blob(blob)?, wanted == AWAITS)?;
                pdb.rows::<3>(CUSTOM)[row][2] = pdb.add_blob(&moved);
            }
        }
        Ok(())
    }

    /// Both kinds are lists of pairs: where an `await` yields and resumes, or the range of a variable.
    fn custom(&self, mut old: Reader, is_awaits: bool) -> Result<Vec<u8>> {
        let mut new = Vec::new();
        if is_awaits {
            let handler = old.u32()?.checked_sub(1).map_or(0, |it| self.offset(it) + 1);
            new.extend(handler.to_le_bytes());
        }
        while !old.is_empty() {
            let (a, b) = (old.u32()?, old.u32()?);
            let pair = if is_awaits { [a, b].map(|it| self.offset(it)) } else { self.range(a, b) };
            new.extend(pair.map(u32::to_le_bytes).concat());
            if is_awaits {
                push_compressed(&mut new, old.compressed()?);
            }
        }
        Ok(new)
    }

    /// The new blob of sequence points. `document` is 0 if the blob names it.
    fn points(&self, old: Reader, document: u32) -> Result<Vec<u8>> {
        let (points, mut new) = (Point::read_all(old, document)?, Vec::new());
        let governing = |&(offset, old): &(u32, u32)| {
            Some((offset, points.partition_point(|point| point.offset <= old).checked_sub(1)?))
        };
        let mut marks = Vec::from_iter(self.places.iter().filter_map(governing));
        marks.dedup_by_key(|(_, point)| *point);
        let Some(&(_, first)) = marks.first() else { return Ok(new) };
        push_compressed(&mut new, self.locals);
        let mut last = Point { offset: 0, document: points[first].document, span: None };
        if document == 0 {
            push_compressed(&mut new, last.document);
        } else if last.document != document {
            return Err(Error::new("its first lines are of another document"));
        }
        for (offset, point) in marks {
            Point { offset, ..points[point] }.write(&mut last, &mut new);
        }
        Ok(new)
    }
}

/// From this offset on, the code is of this stretch of source.
#[derive(Clone, Copy)]
struct Point {
    offset: u32,
    document: u32,
    /// `None` hides the code from a debugger.
    span: Option<Span>,
}

#[derive(Clone, Copy)]
struct Span {
    /// The line and the column.
    start: [u32; 2],
    lines: u32,
    columns: i32,
}

impl Point {
    /// Most numbers are distances from the point before, or from the last one that has a span.
    fn read_all(mut blob: Reader, document: u32) -> Result<Vec<Point>> {
        blob.compressed()?;
        let document = if document == 0 { blob.compressed()? } else { document };
        let (mut points, mut last) = (Vec::new(), Point { offset: 0, document, span: None });
        while !blob.is_empty() {
            let distance = blob.compressed()?;
            if distance == 0 && !points.is_empty() {
                last.document = blob.compressed()?;
                continue;
            }
            last.offset = last.offset.saturating_add(distance);
            let lines = blob.compressed()?;
            let columns =
                if lines == 0 { blob.compressed()? as i32 } else { blob.compressed_signed()? };
            if (lines, columns) == (0, 0) {
                points.push(Point { span: None, ..last });
                continue;
            }
            let mut start = [0; 2];
            for (index, number) in start.iter_mut().enumerate() {
                *number = match last.span {
                    Some(last) => last.start[index].wrapping_add_signed(blob.compressed_signed()?),
                    None => blob.compressed()?,
                };
                if *number > MAX_COMPRESSED {
                    return Err(blob.error("a line or a column is out of range"));
                }
            }
            last.span = Some(Span { start, lines, columns });
            points.push(last);
        }
        Ok(points)
    }

    fn write(self, last: &mut Point, out: &mut Vec<u8>) {
        if self.document != last.document {
            [0, self.document].into_iter().for_each(|number| push_compressed(out, number));
        }
        push_compressed(out, self.offset - last.offset);
        let before = std::mem::replace(last, Point { span: self.span.or(last.span), ..self }).span;
        let Some(Span { start, lines, columns }) = self.span else { return out.extend([0, 0]) };
        push_compressed(out, lines);
        if lines == 0 {
            push_compressed(out, columns as u32)
        } else {
            push_compressed_signed(out, columns)
        }
        for (index, number) in start.into_iter().enumerate() {
            match before {
                Some(before) => {
                    push_compressed_signed(out, number as i32 - before.start[index] as i32)
                }
                None => push_compressed(out, number),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::testdata;

    const METHOD_COUNT: u32 = 10;

    /// Code of 400 instructions of one byte, each of which is now so many bytes further on.
    fn shifted(by: u32) -> Moves {
        let places = Vec::from_iter((0..400).map(|old| (old + by, old)));
        Moves { reached: (0..400).collect(), places, end: 400 + by, locals: 0 }
    }

    /// The offset, and the line and the column, of each.
    type Points = Vec<(u32, [u32; 2])>;

    /// Each scope, and each point.
    fn offsets(pdb: &mut Pdb) -> (Vec<[u32; 6]>, Points) {
        let rows = pdb.rows(METHODS).to_vec().into_iter().filter(|[_, blob]| *blob != 0);
        let points =
            rows.flat_map(|[at, blob]| Point::read_all(pdb.blob(blob).unwrap(), at).unwrap());
        let points =
            points.map(|it| (it.offset, it.span.map_or([0; 2], |span| span.start))).collect();
        (pdb.rows(SCOPES).to_vec(), points)
    }

    #[test]
    fn points_and_scopes_move_also_where_the_heap_grows_wide() {
        for filler in [0, 1 << 16] {
            let mut pdb = Pdb::parse(testdata("dotnet/lines/Lines.pdb")).unwrap();
            let (mut scopes, mut points) = offsets(&mut pdb);
            assert!(points.iter().any(|(_, start)| *start == [500, 9]));
            pdb.add_blob(&vec![0; filler]);
            for method in 1..=pdb.rows::<2>(METHODS).len() as u32 {
                shifted(7).apply(&mut pdb, method).unwrap();
            }
            scopes.iter_mut().for_each(|scope| scope[4] += 7);
            points.iter_mut().for_each(|point| point.0 += 7);
            assert_eq!(offsets(&mut Pdb::parse(pdb.write()).unwrap()), (scopes, points));
        }
    }

    #[test]
    fn the_offsets_of_an_await_move() {
        let mut pdb = Pdb::parse(testdata("dotnet/lines/Lines.pdb")).unwrap();
        let find = |pdb: &mut Pdb, wanted| {
            let rows = pdb.rows::<3>(CUSTOM).to_vec();
            let row = rows.into_iter().find(|row| pdb.guid_at(row[1]) == Some(wanted)).unwrap();
            let mut blob = pdb.blob(row[2]).unwrap();
            (row[0] >> PARENT_TAG_BITS, [(); 2].map(|()| blob.u32().unwrap()))
        };
        let (method, [handler, yields]) = find(&mut pdb, AWAITS);
        let (_, [start, length]) = find(&mut pdb, HOISTED_SCOPES);
        shifted(7).apply(&mut pdb, method).unwrap();
        let mut pdb = Pdb::parse(pdb.write()).unwrap();
        assert_eq!(find(&mut pdb, AWAITS).1, [handler, yields + 7]);
        assert_eq!(find(&mut pdb, HOISTED_SCOPES).1, [start + 7, length]);
    }

    #[test]
    fn damage_never_panics() {
        let (whole, mut rng) = (testdata("dotnet/lines/Lines.pdb"), fastrand::Rng::with_seed(3));
        for _ in 0..3000 {
            let mut bytes = whole.clone();
            bytes[rng.usize(..whole.len().min(1500))] = [0, 0xff, rng.u8(..)][rng.usize(..3)];
            if let Ok(mut pdb) = Pdb::parse(bytes) {
                let moved = (1..=METHOD_COUNT).try_for_each(|it| shifted(1).apply(&mut pdb, it));
                assert!(moved.is_err() || Pdb::parse(pdb.write()).is_ok());
            }
        }
    }
}
