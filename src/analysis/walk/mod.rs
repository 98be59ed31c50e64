//! Reads one input, going down into its containers.

mod decode;
mod entries;
mod recognize;
mod references;

use super::archive::Archive;
use super::claim::{self, Detected, Reader};
use super::cores::Cores;
use super::found::Found;
use super::lanes::Lane;
use super::linked::Copies;
use super::locate::Located;
use super::reading::Reading;
use super::request::{Analysis, Request};
use super::scope::Scope;
use super::tree::{self, Body, Costs, Part, Plan, Seat};
use super::{closing, obfuscation, pieces};
use crate::model::{Node, Problem, Report, Survey};
use crate::sandbox::{Fault, Format, Input, Limit, Role, Source};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub struct Walk<'a> {
    pub session: &'a Arc<Reading>,
    pub request: &'a Request,
    pub copies: Option<&'a Copies>,
    pub cores: &'a Cores,
    /// The path that the user gave.
    pub root: &'a str,
    /// Gets the text of a view, or the items.
    pub out: Lane<'a>,
}

/// Where a file is.
#[derive(Clone, Copy)]
struct Place<'a> {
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
    /// A smaller file or type need not keep the nodes inside it.
    closes_below: u64,
}

impl Walk<'_> {
    /// The place of the input itself, which has this size.
    fn top<'a>(&'a self, scope: &'a Arc<Scope>, joint: &'static str, size: u64) -> Place<'a> {
        // A decoder may add a companion from outside the input to the tree.
        let hides_entries = self.request.plan.hides_entries && scope.is_empty();
        Place {
            path: None,
            depth: 0,
            scope,
            joint,
            seat: Seat::Alone,
            lane: self.out,
            hides_entries,
            closes_below: closing::threshold(&self.request.plan, size),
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
                self.entries(archive, self.top(&scope, joint, report.size))?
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
                let mut found = self.read(&reader, input, self.top(&scope, "!/", report.size))?;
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
        let (has_view, entries) = (found.has_view, std::mem::take(&mut found.reports));
        let whys = std::mem::take(&mut found.whys);
        let (report, survey) = (found.into_report(report.clone()), survey.unwrap_or_default());
        Ok(Analysis { tree, survey, has_view, entries, whys, ..report.into() })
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
        let plan = Plan { layout: self.request.layout(), ..self.request.plan };
        let (tree, mut survey) =
            tree::build((root, given), covers, &plan, report, &mut found.problems);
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
        let part = walk.entry(&single, 0, &readers, self.top(&alone, "/", 0), &mut own)?;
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

    fn read(&self, reader: &Reader, input: Input, place: Place) -> Result<Found, Fault> {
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
                let mut found =
                    self.entries(Archive::packed(self.session, format, &input, prefix)?, place)?;
                self.describe_package(format, &input, place, &mut found)?;
                Ok(found)
            }
            _ if place.path.is_some() && place.hides_entries => {
                let body = Body::Opaque { size: input.source.size(), hides: None };
                Ok(Found { body, ..Found::default() })
            }
            _ => self.decoded(reader, &place.scope.attach(input), place),
        }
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
                found.uses.is_partial = hides.is_some() && self.request.searches_uses();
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
}
