//! A native file in the neutral model.

use super::image::{Image, Section};
use super::symbols::{Symbol, Symbols};
use super::window::hex;
use crate::format::{Options, Want};
use crate::model::{Error, Extent, Model};
use std::ops::Range;

const ADVICE: &str = "--symbols takes them from an unstripped copy";

/// A section with its symbols, or a part that is in no section.
struct Piece<'a> {
    name: &'a str,
    section: Option<&'a Section>,
    /// Its bytes in the file, without those of an earlier piece.
    range: Range<u64>,
    /// The bytes in the file of each symbol that lies in it.
    shares: Vec<(&'a Symbol, Range<u64>)>,
}

/// The tree is the same by structure and by owner, since the host regroups it once it has the names.
pub fn all(image: &Image, symbols: &Symbols, want: Want, options: &Options, model: &mut Model) {
    let pieces = pieces(image, symbols, want == Want::Check, model);
    facts(image, symbols, &pieces, model);
    // Stripping is no fault, so `check` says nothing of it.
    if let Some(gap) = symbols.gap.as_ref().filter(|_| want != Want::Check) {
        model.problem(Error::new(format!("{gap}; {ADVICE}")).warning());
    }
    match want {
        Want::Facts | Want::Check => {}
        Want::Structure | Want::Owners => pieces.iter().for_each(|one| nodes(one, symbols, model)),
        Want::Items => pieces.iter().for_each(|one| items(one, symbols, options, model)),
    }
}

/// The top of that tree, for which no symbol is read.
pub fn sections(image: &Image, model: &mut Model) {
    let none = Symbols::default();
    pieces(image, &none, false, model).iter().for_each(|one| nodes(one, &none, model));
}

/// Cuts the file into pieces that do not overlap, in their order.
fn pieces<'a>(
    image: &'a Image,
    symbols: &'a Symbols,
    checks: bool,
    model: &mut Model,
) -> Vec<Piece<'a>> {
    let parts = image.parts.iter().map(|(name, range)| (*name, None, range));
    let sections = image.sections.iter().enumerate();
    let sections = sections.map(|(index, one)| (&*one.name, Some((index, one)), &one.stored));
    let all: Vec<_> = parts.chain(sections).filter(|(.., range)| !range.is_empty()).collect();
    let mut order: Vec<(u64, u64)> = (0..).zip(&all).map(|(at, one)| (one.2.start, at)).collect();
    order.sort_unstable();
    // The first segment of a file without sections rightly holds the headers.
    let checks = checks && image.sections.first().is_none_or(|first| first.name != "segment 0");
    let (mut pieces, mut end) = (Vec::<Piece>::new(), 0);
    for (name, section, stored) in order.into_iter().map(|(_, at)| all[at as usize]) {
        if let Some(before) = pieces.last().filter(|_| checks && stored.start < end) {
            model.problem(Error::at(stored.start, format!("{name} overlaps {}", before.name)));
        }
        let range = stored.start.max(end)..stored.end;
        if range.is_empty() {
            continue;
        }
        let mut shares = section.map_or(Vec::new(), |(at, one)| symbols.shares(at, one.bytes()));
        let place = |offset: u64| range.start.max(stored.start + offset);
        shares.iter_mut().for_each(|(_, share)| *share = place(share.start)..place(share.end));
        end = range.end;
        pieces.push(Piece { name, section: section.map(|(_, one)| one), range, shares });
    }
    pieces
}

fn length(range: &Range<u64>) -> u64 {
    range.end - range.start
}

fn facts(image: &Image, symbols: &Symbols, pieces: &[Piece], model: &mut Model) {
    let (mut functions, mut code, mut named, mut debug) = (0_u64, 0, 0, 0);
    for piece in pieces {
        let sized = piece.shares.iter().filter(|(_, share)| !share.is_empty());
        functions += sized.clone().filter(|(symbol, _)| symbol.is_function).count() as u64;
        if piece.section.is_some_and(|section| section.is_code) {
            code += length(&piece.range);
            named += sized.map(|(_, share)| length(share)).sum::<u64>();
        } else if piece.section.is_some_and(Section::is_debug) {
            debug += length(&piece.range);
        }
    }
    model.fact("binaries", 1_u64);
    model.fact("format", image.kind.label());
    model.fact("processor", &*image.processor);
    if !image.id.is_empty() {
        model.fact("build_id", hex(&image.id));
    }
    if image.is_encrypted {
        model.fact("encrypted", true);
    }
    model.fact("stripped", symbols.is_stripped);
    model.fact("functions", functions);
    model.fact("code_bytes", code);
    model.fact("named_code_bytes", named);
    model.fact("debug_bytes", debug);
    // Stubs and padding have no name in any file.
    if symbols.gap.is_some() || symbols.is_stripped && named < code / 10 * 9 {
        model.fact("hints:nameless", ADVICE);
    }
}

fn kind(symbol: &Symbol) -> &'static str {
    if symbol.is_function { "function" } else { "data" }
}

fn nodes(piece: &Piece, symbols: &Symbols, model: &mut Model) {
    let mut sized = piece.shares.iter().filter(|(_, share)| !share.is_empty()).peekable();
    if sized.peek().is_none() {
        let kind = if piece.name == "(headers)" { "header" } else { "section" };
        return model.node_at(None, kind, piece.name, vec![piece.range.clone()], 1);
    }
    let parent = model.node(None, "section", piece.name, 0, 1);
    let (mut gaps, mut end) = (Extent::new(), piece.range.start);
    for (symbol, share) in sized {
        gaps.extend(Some(end..share.start).filter(|gap| !gap.is_empty()));
        let node = model.node(parent, kind(symbol), symbols.name(symbol), length(share), 1);
        model.place(node, [share.clone()]);
        end = share.end;
    }
    gaps.extend(Some(end..piece.range.end).filter(|gap| !gap.is_empty()));
    if !gaps.is_empty() {
        model.node_at(parent, "other", "(no symbol)", gaps, 1);
    }
}

fn items(piece: &Piece, symbols: &Symbols, options: &Options, model: &mut Model) {
    let Some(section) = piece.section else { return };
    if options.wants("section") {
        model.item("section", piece.name, Some(section.bytes())).with("address", section.address);
    }
    let mut end = 0;
    for (symbol, share) in &piece.shares {
        let is_alias = share.is_empty() && section.stored.start + symbol.offset < end;
        let kind = if is_alias { "alias" } else { kind(symbol) };
        let bytes = Some(length(share)).filter(|&bytes| bytes > 0);
        if options.wants(kind) {
            model
                .item(kind, symbols.name(symbol), bytes)
                .with("address", section.address.wrapping_add(symbol.offset))
                .with("section", piece.name);
        }
        end = bytes.map_or(end, |_| share.end);
    }
}
