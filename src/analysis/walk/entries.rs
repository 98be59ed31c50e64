//! Reads the entries of a container, on as many threads as are idle.

use super::recognize::Outcome;
use super::{Place, Walk};
use crate::analysis::archive::Archive;
use crate::analysis::claim::{self, Reader};
use crate::analysis::found::Found;
use crate::analysis::lanes::{Junction, Lane};
use crate::analysis::tree::{Body, Part, Seat};
use crate::model::{Hides, Problem, Report, Status, Want};
use crate::sandbox::{Exceeded, Fault, Input};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

impl Walk<'_> {
    pub(super) fn entries(&self, mut archive: Archive, place: Place) -> Result<Found, Fault> {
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
        let is_folded = place.hides_entries && place.path.is_some();
        let step = if is_folded { 256 } else { (count / 256).clamp(1, 64) };
        let some = |range: Range<usize>, lane: Lane| -> Result<(Found, Vec<Part>), Exceeded> {
            let (mut found, mut parts) = (Found::default(), Vec::new());
            // No entry of an inner container is shown if they are hidden, so one part stands for the plain ones.
            let (mut stored, mut size) = (0_u64, 0_u64);
            for index in range {
                if is_folded && let Some(own) = self.known_size(&archive, index, &readers, place) {
                    stored = stored.saturating_add(archive.entries[index].stored);
                    size = size.saturating_add(own);
                    continue;
                }
                parts.extend(self.entry(
                    &archive,
                    index,
                    &readers,
                    Place { lane, ..place },
                    &mut found,
                )?);
            }
            let plain =
                || Part { stored, body: Body::Opaque { size, hides: None }, ..Part::default() };
            parts.extend((stored > 0 || size > 0).then(plain));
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
    pub(super) fn verify(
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
    pub(super) fn entry(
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
                found.uses.is_partial = hides.is_some() && self.request.searches_uses();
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
