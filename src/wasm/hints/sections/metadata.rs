//! The framing that all `metadata.code.*` sections share.

use super::{Kind, Layout, REDO};
use crate::model::Problem;
use crate::wasm::binary::number;
use crate::wasm::hints::module_hints::Site;
use crate::wasm::section::Section;
use crate::wasm::{Findings, Result, within};
use wasmparser::BinaryReader;

/// Calls `visit` with the place and the data of each hint.
///
/// Broken framing is an error, and a wrong order is a finding.
pub fn walk<'a>(
    section: &Section<'a>,
    layout: Layout,
    findings: &mut Findings,
    mut visit: impl FnMut(Site, BinaryReader<'a>, &mut Findings),
) -> Result<()> {
    let name = section.name.unwrap_or_default();
    let disorder = |what: String, value: u32, previous: Option<u32>| {
        let flaw = if previous == Some(value) { "is listed twice" } else { "is out of order" };
        format!(
            "{name}: {what} {flaw}, so engines drop the section; \
             sort it with `hints read --format json` and `hints inject --from`"
        )
    };
    let mut reader = section.reader();
    let mut last_function = None;
    for _ in 0..reader.read_var_u32()? {
        let at = reader.original_position();
        let function = reader.read_var_u32()?;
        if last_function >= Some(function) {
            findings.error(at, disorder(format!("function {function}"), function, last_function));
        }
        last_function = Some(function);
        let count = if layout == Layout::V8 { 1 } else { reader.read_var_u32()? };
        let mut last_offset = None;
        for _ in 0..count {
            let at = reader.original_position();
            let offset = reader.read_var_u32()?;
            if last_offset >= Some(offset) {
                let what = format!("offset {offset} of function {function}");
                findings.error(at, disorder(what, offset, last_offset));
            }
            last_offset = Some(offset);
            visit(Site { function, offset }, reader.read_reader()?, findings);
        }
    }
    if !reader.eof() {
        return Err(Problem::error("bytes follow the last hint").at(reader.original_position()));
    }
    Ok(())
}

/// The layout that accounts for every byte of the section.
pub fn layout(section: &Section, kind: Kind) -> Result<Layout> {
    let fits =
        |layout| walk(section, layout, &mut Findings::default(), |_, _, _| {}).map(|()| layout);
    // After the count and the first index, V8 has an offset of 0 where the proposal has a count.
    let mut reader = section.reader();
    let third = (0..3).try_fold(0, |_, _| reader.read_var_u32()).unwrap_or(0);
    let result = match (kind, third) {
        (Kind::Priority, 0) => fits(Layout::V8).or_else(|e| fits(Layout::Proposal).or(Err(e))),
        (Kind::Priority, _) => fits(Layout::Proposal).or_else(|e| fits(Layout::V8).or(Err(e))),
        _ => fits(Layout::Proposal),
    };
    result.map_err(|problem| {
        let (name, cause) = (kind.name(), &problem.message);
        let message = format!("{name} is malformed ({cause}), so engines drop it; {REDO}");
        Problem { message, ..problem }
    })
}

/// The payload of a section of any name, with the place and the data that `to` gives each hint.
pub fn move_hints(
    section: &Section,
    to: impl Fn(Site, &[u8]) -> Option<(Site, Vec<u8>)>,
) -> Result<Option<Vec<u8>>> {
    let layout = Kind::of(section).map_or(Ok(Layout::Proposal), |kind| layout(section, kind))?;
    let mut hints = Vec::new();
    walk(section, layout, &mut Findings::default(), |site, mut data, _| {
        hints.extend(to(site, data.read_bytes(data.bytes_remaining()).unwrap_or_default()));
    })
    .map_err(|p| within(format_args!("{} is malformed", section.name.unwrap_or_default()), p))?;
    hints.sort_by_key(|(site, _)| *site);
    Ok(payload(layout, hints.into_iter(), |data, out| out.extend(data)))
}

/// The payload for hints in rising order, or `None` if there are none.
pub fn payload<T>(
    layout: Layout,
    hints: impl Iterator<Item = (Site, T)>,
    write: impl Fn(T, &mut Vec<u8>),
) -> Option<Vec<u8>> {
    let mut hints = hints.peekable();
    let (mut functions, mut entries, mut data) = (0, Vec::new(), Vec::new());
    while let Some(function) = hints.peek().map(|(site, _)| site.function) {
        number(function, &mut entries);
        let (mut count, start) = (0, entries.len());
        while let Some((site, hint)) = hints.next_if(|(site, _)| site.function == function) {
            write(hint, &mut data);
            number(site.offset, &mut entries);
            number(data.len() as u32, &mut entries);
            entries.append(&mut data);
            count += 1;
        }
        if layout == Layout::Proposal {
            number(count, &mut data);
            entries.splice(start..start, data.drain(..));
        }
        functions += 1;
    }
    (functions > 0).then(|| {
        number(functions, &mut data);
        data.append(&mut entries);
        data
    })
}
