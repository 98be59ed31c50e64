//! The logical files in one physical file, and their sections. Before version 041 there is one.

use super::header::{Header, Span};
use super::kind::{Kind, Shape};
use crate::model::{Error, Result};
use crate::reader::Reader;
use std::collections::BTreeMap;

pub struct Container<'a> {
    /// All the bytes, even those past the size that the header gives.
    pub bytes: &'a [u8],
    pub files: Vec<File<'a>>,
    /// In the order of their offsets. A section that several files share is here once.
    pub sections: Vec<Section>,
}

pub struct Section {
    pub kind: Kind,
    pub offset: usize,
    pub count: u32,
    /// Where the next section starts.
    pub limit: usize,
    /// The first file that lists it, whose tables its indexes refer to.
    pub file: usize,
}

pub struct File<'a> {
    bytes: &'a [u8],
    pub header: Header,
    /// The count and the offset of the items of each kind.
    spans: [Span; Kind::COUNT],
    /// Where the section of each kind is in [`Container::sections`].
    sections: [Option<usize>; Kind::COUNT],
}

impl<'a> Container<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let first = Header::read(bytes, 0)?;
        let content = &bytes[..first.container_size];
        let mut next = first.file_size;
        let mut files = vec![File::read(content, first)?];
        while next < content.len() {
            let header = Header::read(content, next)?;
            let is_alike =
                header.version == files[0].header.version && header.container_size == content.len();
            if !is_alike {
                return Err(Error::at(next as u64, "this header belongs to another container"));
            }
            next += header.file_size;
            files.push(File::read(content, header)?);
        }
        let sections = sections(&files, content.len())?;
        for file in &mut files {
            file.sections = file.spans.map(|span| {
                let found = sections.binary_search_by_key(&(span.offset as usize), |s| s.offset);
                found.ok().filter(|_| span.size > 0)
            });
        }
        Ok(Container { bytes, files, sections })
    }

    /// The bytes that the items of a section must lie in.
    pub fn content(&self, section: &Section) -> Reader<'a> {
        Reader::new(&self.bytes[section.offset..section.limit], section.offset as u64)
    }
}

fn sections(files: &[File], end: usize) -> Result<Vec<Section>> {
    let mut by_offset = BTreeMap::new();
    for (index, file) in files.iter().enumerate() {
        for (kind, span) in Kind::ALL.into_iter().zip(file.spans).filter(|(_, span)| span.size > 0)
        {
            let offset = span.offset as usize;
            let section = Section { kind, offset, count: span.size, limit: end, file: index };
            let known = by_offset.entry(offset).or_insert(section);
            if (known.kind, known.count) != (kind, span.size) {
                return Err(Error::at(offset as u64, "two different sections start here"));
            }
        }
    }
    let (mut sections, mut limit) = (Vec::from_iter(by_offset.into_values()), end);
    for section in sections.iter_mut().rev() {
        (section.limit, limit) = (limit, section.offset);
    }
    Ok(sections)
}

impl<'a> File<'a> {
    fn read(bytes: &'a [u8], header: Header) -> Result<Self> {
        let (spans, sections) = ([Span::default(); Kind::COUNT], [None; Kind::COUNT]);
        let mut file = File { bytes, header, spans, sections };
        file.read_map().map_err(|error| error.within("the map"))?;
        Ok(file)
    }

    fn read_map(&mut self) -> Result<()> {
        let map = u64::from(self.header.map);
        let mut reader = self.at(self.header.map, self.header.offset as u64 + 52)?;
        let mut previous = None;
        for _ in 0..reader.u32()? {
            let entry = reader;
            let (code, _unused) = (reader.u16()?, reader.u16()?);
            let span = Span { size: reader.u32()?, offset: reader.u32()? };
            let unknown = || entry.error(format!("unknown kind of section {code:#06x}"));
            let kind = Kind::of(code).ok_or_else(unknown)?;
            let fault = match span.offset as usize {
                _ if self.count(kind) > 0 => "come twice",
                _ if span.size == 0 => "are empty",
                _ if previous.replace(span.offset) >= Some(span.offset) => "are out of order",
                offset if offset >= self.bytes.len() => "start past the end of the file",
                offset if offset % kind.alignment() != 0 => "are not aligned",
                _ => {
                    self.spans[kind as usize] = span;
                    continue;
                }
            };
            return Err(entry.error(format!("the items of `{}` {fault}", kind.name())));
        }
        let one = |offset| Span { size: 1, offset };
        let own =
            [(Kind::Header, one(self.header.offset as u32)), (Kind::Map, one(self.header.map))];
        match own
            .into_iter()
            .chain(self.header.tables)
            .find(|&(kind, span)| self.span(kind) != span)
        {
            Some((kind, _)) => {
                Err(Error::at(map, format!("it and the header disagree on `{}`", kind.name())))
            }
            None => Ok(()),
        }
    }

    pub fn span(&self, kind: Kind) -> Span {
        self.spans[kind as usize]
    }

    #[inline]
    pub fn count(&self, kind: Kind) -> u32 {
        self.spans[kind as usize].size
    }

    /// Where the section of this kind is in [`Container::sections`].
    #[inline]
    pub fn section(&self, kind: Kind) -> Option<usize> {
        self.sections[kind as usize]
    }

    /// A cursor at `offset`, which was read at `from`.
    #[inline]
    pub fn at(&self, offset: u32, from: u64) -> Result<Reader<'a>> {
        #[cold]
        fn outside(offset: u32, from: u64) -> Error {
            Error::at(from, format!("offset {offset:#x} is past the end of the file"))
        }
        match self.bytes.get(offset as usize..) {
            Some(rest) => Ok(Reader::new(rest, offset.into())),
            None => Err(outside(offset, from)),
        }
    }

    /// Reads an offset, and gives a cursor there unless it is 0.
    pub fn follow(&self, reader: &mut Reader) -> Result<Option<Reader<'a>>> {
        let (from, offset) = (reader.offset(), reader.u32()?);
        (offset != 0).then(|| self.at(offset, from)).transpose()
    }

    /// Fails unless the table of this kind has the row `index`, which was read at `from`.
    #[inline]
    pub fn expect_row(&self, kind: Kind, index: u32, from: u64) -> Result<()> {
        #[cold]
        fn missing(kind: Kind, index: u32, from: u64) -> Error {
            Error::at(from, format!("`{}` has no row {index}", kind.name()))
        }
        if index < self.count(kind) { Ok(()) } else { Err(missing(kind, index, from)) }
    }

    /// A cursor at the item that `target` names, by index or by offset as its kind has it. That was read at `from`.
    #[inline(always)]
    pub fn item(&self, kind: Kind, target: u32, from: u64) -> Result<Reader<'a>> {
        match kind.shape() {
            Shape::Row(_) => {
                self.expect_row(kind, target, from)?;
                self.row(kind, target)
            }
            Shape::Aligned(_) => self.at(target, from),
        }
    }

    /// A cursor at a row of a table.
    #[inline(always)]
    pub fn row(&self, kind: Kind, index: u32) -> Result<Reader<'a>> {
        let (span, Shape::Row(size)) = (self.span(kind), kind.shape()) else { unreachable!() };
        self.expect_row(kind, index, span.offset.into())?;
        let mut table = self.at(span.offset, span.offset.into())?;
        table.table(index as usize, size)?;
        table.take(size)
    }
}
