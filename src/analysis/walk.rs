//! Reads one input, going down into its containers.

use super::archive::Archive;
use super::claim::{self, Detected, Reader};
use super::cores::Cores;
use super::debug_info;
use super::found::Found;
use super::lanes::{Junction, Lane};
use super::locate::Located;
use super::native::{self, Copies, Native};
use super::obfuscation;
use super::pieces;
use super::reading::Reading;
use super::recognize::Outcome;
use super::request::{Analysis, Request};
use super::scope::Scope;
use super::tree::{self, Body, Costs, Part, Seat};
use crate::model::{Hides, Model, Node, Problem, Report, Signal, Status, Survey, Want};
use crate::sandbox::{Exceeded, Fault, Format, Input, Limit, Options, Role, Source};
use crate::wasm;
use sha2::{Digest, Sha256};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub struct Walk<'a> {
    pub session: &'a Arc<Reading>,
    pub request: &'a Request,
    pub copies: Option<&'a Copies>,
    pub cores: &'a Cores,
    /// The path that the user gave.
    pub root: &'a str,
    /// Gets the text of a view.
    pub out: Lane<'a>,
}

/// Where a file is.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    /// Inside the input that the user named; `None` for that input itself.
    path: Option<&'a str>,
    /// The containers around it.
    depth: u32,
    scope: &'a Arc<Scope>,
    /// What joins [`Walk::root`] to `path`.
    joint: &'static str,
    seat: Seat,
    lane: Lane<'a>,
    /// Whether the entries of containers are only sized.
    hides_entries: bool,
}

impl Walk<'_> {
    /// The place of the input itself.
    fn top<'a>(&'a self, scope: &'a Arc<Scope>, joint: &'static str) -> Place<'a> {
        // A decoder may add a companion from outside the input to the tree.
        let hides_entries = self.request.plan.hides_entries() && scope.is_empty();
        Place {
            path: None,
            depth: 0,
            scope,
            joint,
            seat: Seat::Alone,
            lane: self.out,
            hides_entries,
        }
    }

    /// Fills in the size and format of `report` as they become known, so that a failure has them too.
    pub fn run(&self, located: Located, report: &mut Report) -> Result<Analysis, Fault> {
        let (Located::Folder(_, scope) | Located::File(_, scope)) = &located;
        let scope = scope.clone();
        let mut found = match located {
            Located::Folder(archive, _) => {
                (report.size, report.format) = (archive.size(), "folder".into());
                let joint = if self.root.ends_with('/') { "" } else { "/" };
                self.entries(archive, self.top(&scope, joint))?
            }
            Located::File(input, _) => {
                report.size = input.source.size();
                if self.request.digests && !self.request.want.is_tree() {
                    report.sha256 = Some(format!("{:x}", self.sha256(&input.source)?));
                }
                if let Some(first) = pieces::first_beside(Path::new(self.root)) {
                    let message = format!("it is a piece of a file that is read through {first}");
                    report.problems.push(Problem::warning(message));
                    return Ok(report.clone().into());
                }
                let detected = claim::by_bytes(self.session, &input)?;
                let Detected::Claimed(reader, label) = detected else {
                    self.refuse(&input, &detected, report)?;
                    return Ok(report.clone().into());
                };
                report.format = label;
                let mut found = self.read(&reader, input, self.top(&scope, "!/"))?;
                if let Some((archive, index)) = scope.holder() {
                    self.verify(archive, Some(index), None, &mut found)?;
                }
                found
            }
        };
        self.session.account.check()?;
        found.problems.extend(self.request.mapping.as_ref().and_then(|it| it.doubt(&found.facts)));
        found.problems.extend(scope.unread());
        let tree = self.request.want.is_tree().then(|| self.tree(&mut found, report, &scope));
        let (tree, survey) = tree.transpose()?.unzip();
        let (items, has_view, entries) =
            (std::mem::take(&mut found.items), found.has_view, std::mem::take(&mut found.reports));
        let (report, survey) = (found.into_report(report.clone()), survey.unwrap_or_default());
        Ok(Analysis { report, tree, survey, items, has_view, entries })
    }

    fn tree(
        &self,
        found: &mut Found,
        report: &Report,
        scope: &Arc<Scope>,
    ) -> Result<(Node, Survey), Fault> {
        let root = Part {
            name: report.path.clone(),
            stored: report.size,
            costs: found.costs.take(),
            body: std::mem::take(&mut found.body),
            ..Part::default()
        };
        let (covers, mut given) = (std::mem::take(&mut found.covered), Vec::new());
        for path in BTreeSet::from_iter(covers.iter().map(|cover| &*cover.path)) {
            given.extend(self.companion(path, scope, found)?);
        }
        let obfuscated = obfuscation::unread(&root, self.request.mapping.as_deref());
        let (tree, mut survey) =
            tree::build((root, given), covers, &self.request.plan, report, &mut found.problems);
        survey.unread.extend(obfuscated);
        Ok((tree, survey))
    }

    /// Reads a companion that a tree covers, if it is outside the input.
    fn companion(
        &self,
        path: &str,
        scope: &Arc<Scope>,
        found: &mut Found,
    ) -> Result<Option<Part>, Fault> {
        let Some((around, index)) = scope.find(path) else { return Ok(None) };
        let single =
            Arc::new(Archive::single(path.into(), around.open(self.session, index)?.source));
        let (request, mut own) = (Request { deep: true, ..self.request.clone() }, Found::default());
        let (walk, readers) =
            (Walk { request: &request, ..*self }, claim::all_readers(self.session)?);
        let alone = Scope::new(self.session, Vec::new());
        let part = walk.entry(&single, 0, &readers, self.top(&alone, "/"), &mut own)?;
        // The decoder that covers it has said what it is. Only the names that the user gave can be wrong.
        if request.wasm.symbols.is_some() || self.copies.is_some() {
            found.partial |= own.partial;
            found.facts.add(own.facts);
            found.problems.extend(own.problems);
        }
        Ok(part.map(|part| Part { stored: around.entries[index].stored, ..part }))
    }

    /// What a file costs compressed, unless that is not asked or its container knows it.
    fn costs(&self, source: &Source, seat: Seat) -> Result<Option<Costs>, Fault> {
        let method = self.request.plan.compress.filter(|_| seat != Seat::InStream);
        method.map(|method| Costs::measure(source, method, seat, &self.session.account)).transpose()
    }

    fn sha256(&self, source: &Source) -> Result<sha2::digest::Output<Sha256>, Fault> {
        const BLOCK: u64 = 1 << 20;
        let mut digest = Sha256::new();
        for start in (0..source.size()).step_by(BLOCK as usize) {
            self.session.account.check()?;
            digest.update(source.read(start, BLOCK)?);
        }
        Ok(digest.finalize())
    }

    pub(super) fn read(&self, reader: &Reader, input: Input, place: Place) -> Result<Found, Fault> {
        match reader {
            Reader::Guest(format) if format.role != Role::Decoder => {
                let place = Place { depth: place.depth + 1, ..place };
                if place.depth > self.session.account.limits.depth {
                    return Err(self.session.account.exceed(Limit::Depth).into());
                }
                if format.role == Role::Compression {
                    return self.compressed(format, &input, Place { seat: Seat::Packed, ..place });
                }
                let prefix = place.path.map(|path| format!("{path}!/")).unwrap_or_default();
                self.entries(Archive::packed(self.session, format, &input, prefix)?, place)
            }
            _ if place.path.is_some() && place.hides_entries => {
                let body = Body::Opaque { size: input.source.size(), hides: None };
                Ok(Found { body, ..Found::default() })
            }
            _ => self.decoded(reader, &place.scope.attach(input), place),
        }
    }

    fn decoded(&self, reader: &Reader, input: &Input, place: Place) -> Result<Found, Fault> {
        let Request { want, view, options, .. } = self.request;
        let options: &Options = &options.iter().cloned().chain(place.scope.options()).collect();
        let mut found = Found::default();
        let threads = if place.path.is_some() { self.cores.total } else { 1 };
        let mut model = match (reader, view) {
            (Reader::Host(_), Some(_)) if !self.shows_code(reader, place) => Model::default(),
            (Reader::Host(format), _) => {
                format.read(&input.source, self.request, &self.session.account, threads)?
            }
            (Reader::Guest(format), Some(view)) => {
                let (text, problems) = self.session.render(format, input, view, options)?.unzip();
                Model { text, problems: problems.unwrap_or_default(), ..Model::default() }
            }
            (Reader::Guest(format), None) if format.name == native::DECODER => {
                let Walk { session, request, copies, root, .. } = *self;
                let path =
                    place.path.map_or(root.into(), |path| [root, place.joint, path].concat());
                Native { session, request, copies, path, threads }
                    .describe(format, input, options)?
            }
            (Reader::Guest(format), None) => self.session.decode(format, input, *want, options)?,
        };
        if let Reader::Host(_) = reader
            && let Some(request) =
                debug_info::with_names(self.session, input, self.request, &mut model)?
        {
            drop(model);
            return Walk { request: &request, ..*self }.decoded(reader, input, place);
        }
        if self.request.by_source && reader.name() == wasm::FORMAT {
            debug_info::by_source(self.session, input, options, &mut model)?;
        } else if self.request.by_source {
            (model.nodes, model.covers) = Default::default();
        }
        if let Some(mapping) = &self.request.mapping {
            found.facts = mapping.restore(reader.name(), place.path, &mut model);
        }
        if want.is_tree() {
            self.add_nodes(&mut model, &input.source, place, &mut found)?;
        }
        // What `check` finds in a file that was read whole does not make the reading partial.
        found.partial = *want != Want::Check && model.problems.iter().any(Problem::is_error);
        found.has_view = model.text.is_some();
        model.text.into_iter().filter(|it| !it.is_empty()).for_each(|it| place.lane.send(it));
        found.facts.0.insert(reader.name().into(), model.facts);
        found.add_problems(model.problems, place.path, &self.session.account)?;
        found.add_items(model.items, place.path, &self.session.account)?;
        Ok(found)
    }

    /// A Unity or Blazor build has its runtime in a module, which would bury the code that was asked
    /// for. So of a module in a container, only functions that were selected are shown.
    fn shows_code(&self, reader: &Reader, place: Place) -> bool {
        reader.name() == wasm::FORMAT
            && (place.path.is_none() || self.request.wasm.choice.functions.is_some())
    }

    /// Takes the size tree out of what a decoder said of a file.
    fn add_nodes(
        &self,
        model: &mut Model,
        source: &Source,
        place: Place,
        found: &mut Found,
    ) -> Result<(), Fault> {
        let covers = BTreeSet::from_iter(model.covers.drain(..)).into_iter().map(|path| {
            let size = place.scope.opened_size(&path);
            Ok((
                path,
                size.ok_or_else(|| Fault::malformed("it covers a companion that it did not open"))?,
            ))
        });
        let covers = covers.collect::<Result<_, Fault>>()?;
        let own = (place.path.unwrap_or_default(), source.size());
        let (mut nodes, covers) = tree::split(std::mem::take(&mut model.nodes), own, covers)?;
        if self.request.digests {
            tree::digest_functions(&mut nodes, source)?;
        }
        if place.seat == Seat::Alone || nodes.iter().any(Node::has_ranges) {
            found.costs = self.costs(source, place.seat)?;
        }
        let gap =
            [Signal::Unread, Signal::Lacks, Signal::Misnamed, Signal::Obfuscated, Signal::Nameless]
                .into_iter()
                .find_map(|signal| Some((signal, model.facts.signal(signal)?.to_string())));
        (found.body, found.covered) = (Body::Decoded { nodes, gap }, covers);
        Ok(())
    }

    /// A stream that is damaged keeps what came before the damage.
    fn compressed(&self, format: &Format, input: &Input, place: Place) -> Result<Found, Fault> {
        let (content, damage) = claim::decompress(self.session, format, input)?;
        let size = content.source.size();
        let detected = claim::by_bytes(self.session, &content)?;
        let read = match &detected {
            Detected::Claimed(reader, label) => {
                Some(self.read(reader, content.clone(), place).map(|found| (found, label.clone())))
            }
            Detected::Namesake | Detected::Unclaimed => None,
        };
        match (read, damage) {
            (None | Some(Err(Fault::Invalid(_))), Some(damage)) => Err(Fault::Invalid(damage)),
            (None, None) => {
                let mut problems = Vec::new();
                let sniffed = self.unclaimed_content(&content, &detected, place.path.is_some())?;
                let hides = self.closed(sniffed, &mut problems);
                let body = Body::Opaque { size, hides };
                let mut found = Found { body, content: Some(None), ..Found::default() };
                found.add_problems(problems, place.path, &self.session.account)?;
                Ok(found)
            }
            (Some(read), damage) => {
                let (mut found, label) = read?;
                found.content = Some(found.content.flatten().or(Some(label)));
                found.partial |= damage.is_some();
                found.add_problems(damage, place.path, &self.session.account)?;
                Ok(found)
            }
        }
    }

    fn entries(&self, mut archive: Archive, place: Place) -> Result<Found, Fault> {
        let account = &self.session.account;
        let mut found = Found { entries: Some(0), ..Found::default() };
        let is_tree = self.request.want.is_tree();
        let rest = if is_tree { archive.rest(self.session)? } else { String::new() };
        if archive.is_folder() {
            // What was not read may be a folder, which a glob for all the files in it excludes too.
            let is_excluded =
                |path: &String| self.excludes(path) || self.excludes(&format!("{path}/"));
            archive.problems.retain(|problem| !problem.entry.as_ref().is_some_and(is_excluded));
        }
        found.partial = archive.problems.iter().any(Problem::is_error);
        found.add_problems(std::mem::take(&mut archive.problems), place.path, account)?;

        let plain = archive.plain_source();
        if let Some(source) = plain {
            found.costs = self.costs(source, place.seat)?;
        }
        let seat = match plain {
            Some(_) => Seat::InStream,
            None if archive.is_folder() => Seat::Alone,
            None => Seat::Packed,
        };
        let place = Place { seat, ..place };

        let (archive, readers) = (Arc::new(archive), claim::all_readers(self.session)?);
        let count = archive.entries.len();
        let step = (count / 256).clamp(1, 64);
        let some = |range: Range<usize>, lane: Lane| -> Result<(Found, Vec<Part>), Exceeded> {
            let (mut found, mut parts) = (Found::default(), Vec::new());
            for index in range {
                parts.extend(self.entry(
                    &archive,
                    index,
                    &readers,
                    Place { lane, ..place },
                    &mut found,
                )?);
            }
            Ok((found, parts))
        };
        let (mut parts, junction) = (Vec::new(), Junction::new(place.lane));
        let job =
            |job| junction.run(job, |lane| some(job * step..count.min((job + 1) * step), lane));
        for result in self.cores.map(count.div_ceil(step), job) {
            let (more, more_parts) = result?;
            found.add(more, account)?;
            parts.extend(more_parts);
        }
        self.verify(&archive, None, place.path, &mut found)?;
        // Entries may overlap or claim to be longer than they are, and still the sums must hold.
        let mut left = archive.size();
        for part in &mut parts {
            part.stored = part.stored.min(left);
            left -= part.stored;
        }
        found.body = Body::Entries { parts, size: archive.size(), rest };
        Ok(found)
    }

    /// For a check, adds the entries whose checksums are wrong. What reading one has met is told once.
    fn verify(
        &self,
        archive: &Archive,
        only: Option<usize>,
        path: Option<&str>,
        found: &mut Found,
    ) -> Result<(), Fault> {
        if self.request.want != Want::Check {
            return Ok(());
        }
        let mut problems = archive.verify(self.session, self.cores, only)?;
        let met = found.problems.iter().filter(|problem| problem.is_error());
        let met: HashMap<_, _> = met.map(|problem| (problem.offset, &problem.message)).collect();
        problems.retain(|new| !met.get(&new.offset).is_some_and(|old| new.message.ends_with(*old)));
        Ok(found.add_problems(problems, path, &self.session.account)?)
    }

    fn excludes(&self, path: &str) -> bool {
        self.request.exclude.iter().any(|glob| glob.selects_path(path))
    }

    /// Adds one entry to `sum`. Only a limit stops the container; any other failure is one of its problems.
    fn entry(
        &self,
        archive: &Arc<Archive>,
        index: usize,
        readers: &[Reader],
        place: Place,
        sum: &mut Found,
    ) -> Result<Option<Part>, Exceeded> {
        let account = &self.session.account;
        account.check()?;
        let (entry, path) = (&archive.entries[index], archive.path(index));
        let scope = place.scope.enter(archive, index);
        let seat = if entry.packing == 0 { place.seat } else { Seat::Packed };
        let place = Place { path: Some(&path), scope: &scope, seat, ..place };
        let pieces = archive.pieces.of(index);
        let mut part = Part {
            name: entry.path.clone(),
            stored: if pieces.is_empty() { entry.stored } else { 0 },
            pieces: pieces.into(),
            offset: (seat == Seat::InStream).then_some(entry.offset),
            ..Part::default()
        };
        let is_left_out = |&piece: &usize| self.excludes(&archive.path(piece));
        if self.excludes(&path) || !pieces.is_empty() && pieces.iter().all(is_left_out) {
            let body = Body::Excluded(entry.size.unwrap_or(entry.stored));
            return Ok(Some(Part { path, body, ..part }));
        }
        let mut report = Report::new(String::new(), entry.size.unwrap_or(entry.stored));
        let (mut found, failed) = match self.open(archive, index, readers, place, &mut report) {
            Ok(Outcome::Read(found)) => (found, None),
            Ok(Outcome::Sized(hides)) => {
                let body = Body::Opaque { size: report.size, hides };
                let mut found = Found { body, ..Found::default() };
                found.add_problems(std::mem::take(&mut report.problems), place.path, account)?;
                (found, Some(Status::Unknown))
            }
            Err(Fault::Limit(exceeded)) => return Err(exceeded),
            Err(fault) => {
                let (status, problem) = fault.explain();
                let body = Body::Opaque { size: report.size, hides: Some(Hides::Anything) };
                let mut found = Found { body, partial: true, ..Found::default() };
                found.add_problems([problem], place.path, account)?;
                (found, Some(status))
            }
        };
        // Even a file that nothing reads has a digest, and a size as a download.
        let is_unmeasured =
            found.costs.is_none() && found.content.is_none() && found.entries.is_none();
        let measures = is_unmeasured && seat == Seat::Alone && self.request.plan.compress.is_some();
        if (measures || self.request.digests) && !archive.is_elsewhere(index) {
            let measured =
                archive.open(self.session, index).and_then(|Input { source, .. }| {
                    if measures {
                        found.costs = self.costs(&source, seat)?;
                    }
                    if self.request.digests {
                        let digest = self.sha256(&source)?;
                        part.digest = Part::short_digest(&digest);
                        report.sha256 = Some(format!("{digest:x}"));
                    }
                    Ok(())
                });
            match measured {
                Err(Fault::Limit(exceeded)) => return Err(exceeded),
                Err(fault) if !found.partial => {
                    found.partial = true;
                    found.add_problems([fault.explain().1], place.path, account)?;
                }
                _ => {}
            }
        }
        if self.request.each_entry {
            report.path = format!("{}{}{path}", self.root, place.joint);
            report.container = Some(self.root.into());
            found.add_report(report, failed, &path, account)?;
        }
        (part.body, part.costs) = (std::mem::take(&mut found.body), found.costs.take());
        found.entries = Some(found.entries.unwrap_or(0) + u64::from(pieces.is_empty()));
        sum.add(found, account)?;
        if !self.request.want.is_tree() {
            return Ok(None);
        }
        account.spend_output(size_of::<Part>() + path.len())?;
        Ok(Some(Part { path, ..part }))
    }
}
