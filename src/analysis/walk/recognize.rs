//! Decides whether a file is read, by its name and by its first bytes, and what it may hide if it is not.

use super::{Place, Walk};
use crate::analysis::archive::Archive;
use crate::analysis::claim::{self, Detected, Reader};
use crate::analysis::found::Found;
use crate::analysis::sniff::{self, Sniffed, sniff};
use crate::model::{Hides, Problem, Report, Want};
use crate::sandbox::{Fault, HEAD_BYTES, Input, Role, Trait};

/// A smaller entry is unpacked whole, since a look at its start would save little.
const LARGE_BYTES: u64 = 64 << 10;

#[allow(clippy::large_enum_variant, reason = "it is matched at once, for each entry")]
pub enum Outcome {
    Read(Found),
    /// Only its size is known. It may hold code or files all the same.
    Sized(Option<Hides>),
}

impl Walk<'_> {
    /// Reads an entry, if it is for a reader. Otherwise `report` may gain a warning.
    pub(super) fn open(
        &self,
        archive: &Archive,
        index: usize,
        readers: &[Reader],
        place: Place,
        report: &mut Report,
    ) -> Result<Outcome, Fault> {
        if archive.is_elsewhere(index) {
            return Ok(Outcome::Sized(Some(Hides::Anything)));
        }
        if archive.is_piece(index) || self.known_size(archive, index, readers, place).is_some() {
            return Ok(Outcome::Sized(None));
        }
        let listing = claim::listing(readers, &archive.entries[index].path);
        if listing.is_empty() && !self.request.deep {
            return self.unlisted(archive, index, place, report);
        }
        if place.hides_entries && self.is_leaf_by_head(archive, index, &listing)? {
            return Ok(Outcome::Sized(None));
        }
        let input = archive.open(self.session, index)?;
        report.size = input.source.size();
        if claim::is_apple_double(&input)? {
            let message = "it only holds what macOS knows of another file";
            report.problems.push(Problem::warning(message));
            return Ok(Outcome::Sized(None));
        }
        let detected = match claim::among(self.session, &input, &listing)? {
            // It may be another kind of file, such as one that a web server has unpacked but not renamed.
            Detected::Unclaimed => claim::by_bytes(self.session, &input)?,
            Detected::Namesake if self.request.deep => claim::by_bytes(self.session, &input)?,
            detected => detected,
        };
        match (detected, claim::meant(&listing)) {
            (Detected::Claimed(reader, label), _) => {
                report.format = label;
                Ok(Outcome::Read(self.read(&reader, input, place)?))
            }
            (Detected::Unclaimed, Some(reader)) => Err(misnamed(&input, Some(reader))?),
            (Detected::Namesake, _) if self.goes_by_name(archive, index) => {
                Ok(Outcome::Sized(Some(Hides::Anything)))
            }
            (Detected::Namesake | Detected::Unclaimed, reader) => {
                let sniffed = sniff(self.session, &input)?;
                self.check_not_lost(&input, &sniffed, reader)?;
                let is_expected = archive.may_be_program(index) && sniffed.is_sure;
                self.by_bytes(sniffed, || Ok(input), is_expected, place, report)
            }
        }
    }

    /// The size that its archive declares for an entry, if nothing else is wanted and its name rules out a container.
    pub(super) fn known_size(
        &self,
        archive: &Archive,
        index: usize,
        readers: &[Reader],
        place: Place,
    ) -> Option<u64> {
        let entry = &archive.entries[index];
        let is_strict = || matches!(claim::listing(readers, &entry.path)[..], [only] if only.has(Trait::StrictPatterns));
        let is_own = || archive.pieces.of(index).is_empty();
        entry.size.filter(|_| place.hides_entries && !self.request.deep && is_own() && is_strict())
    }

    /// Whether the start of an entry with a declared size shows it to be for a decoder, so that the rest need not be
    /// unpacked. A compression and a file of slices show at their start, but another archive may show only at its end.
    fn is_leaf_by_head(
        &self,
        archive: &Archive,
        index: usize,
        listing: &[&Reader],
    ) -> Result<bool, Fault> {
        let shows_at_start = |it: &&Reader| it.role() != Role::Archive || it.has(Trait::Slices);
        let is_large = archive.entries[index].size.is_some_and(|size| size > LARGE_BYTES);
        if self.request.deep
            || !is_large
            || !archive.pieces.of(index).is_empty()
            || !listing.iter().all(shows_at_start)
        {
            return Ok(false);
        }
        let detected = claim::among(self.session, &archive.head(self.session, index)?, listing)?;
        Ok(matches!(detected, Detected::Claimed(reader, _) if reader.role() == Role::Decoder))
    }

    /// Facts alone are wanted of many files at a time, so they go by names, and only programs may lack one.
    fn goes_by_name(&self, archive: &Archive, index: usize) -> bool {
        self.wants_facts_alone() && !archive.may_be_program(index)
    }

    /// Looks at the start of an entry whose name no reader lists.
    fn unlisted(
        &self,
        archive: &Archive,
        index: usize,
        place: Place,
        report: &mut Report,
    ) -> Result<Outcome, Fault> {
        if self.goes_by_name(archive, index) {
            return Ok(Outcome::Sized(Some(Hides::Anything)));
        }
        let head = match archive.head(self.session, index) {
            Ok(head) => head,
            Err(Fault::Invalid(problem)) => return Ok(self.given_up(problem, report)),
            Err(fault) => return Err(fault),
        };
        let sniffed = sniff(self.session, &head)?;
        self.check_not_lost(&head, &sniffed, None)?;
        let is_expected = sniffed.is_sure && archive.may_be_program(index);
        self.by_bytes(sniffed, || archive.open(self.session, index), is_expected, place, report)
    }

    /// A check fails for an entry whose ending is loose, if no file with that ending is so.
    fn check_not_lost(
        &self,
        input: &Input,
        sniffed: &Sniffed,
        reader: Option<&Reader>,
    ) -> Result<(), Fault> {
        match sniffed.is_lost && self.request.want == Want::Check {
            true => Err(misnamed(input, reader)?),
            false => Ok(()),
        }
    }

    /// Holds the content of a compressed file, which no reader takes, to the rules for a plain file
    /// of its name. Those are stricter for a whole input than for an entry.
    pub(super) fn unclaimed_content(
        &self,
        content: &Input,
        detected: &Detected,
        is_entry: bool,
    ) -> Result<Sniffed, Fault> {
        let readers = claim::all_readers(self.session)?;
        // The name still has an ending of a compression if that was not the one that it has.
        let reader = claim::meant(&claim::listing(&readers, &content.name))
            .filter(|reader| reader.role() != Role::Compression);
        let sniffed = sniff(self.session, content)?;
        match (is_entry, detected, reader) {
            (false, ..) => check_name(content, detected, &sniffed, reader)?,
            (true, Detected::Unclaimed, Some(_)) => return Err(misnamed(content, reader)?),
            (true, ..) => self.check_not_lost(content, &sniffed, reader)?,
        }
        Ok(sniffed)
    }

    /// Reads a file for its first bytes. An app may hold damaged samples, and data that only starts
    /// like an archive. So a failure is no error, unless the file `is_expected` to be what it seems.
    fn by_bytes(
        &self,
        sniffed: Sniffed,
        open: impl FnOnce() -> Result<Input, Fault>,
        is_expected: bool,
        place: Place,
        report: &mut Report,
    ) -> Result<Outcome, Fault> {
        let read = || {
            let input = open()?;
            let Detected::Claimed(reader, label) = claim::by_bytes(self.session, &input)? else {
                return Ok(None);
            };
            (report.size, report.format) = (input.source.size(), label);
            self.read(&reader, input, place).map(Some)
        };
        match sniffed.is_readable.then(read).unwrap_or(Ok(None)) {
            Ok(Some(found)) => Ok(Outcome::Read(found)),
            Ok(None) => Ok(Outcome::Sized(self.closed(sniffed, &mut report.problems))),
            Err(Fault::Invalid(problem)) if !is_expected => Ok(self.given_up(problem, report)),
            Err(fault) => Err(fault),
        }
    }

    fn given_up(&self, problem: Problem, report: &mut Report) -> Outcome {
        if !self.wants_facts_alone() {
            let message = format!("it is not read: {}", problem.message);
            report.problems.push(Problem { offset: problem.offset, ..Problem::warning(message) });
        }
        Outcome::Sized(Some(Hides::Anything))
    }

    /// What a file hides that no reader takes. A size tree says so in its survey, and a list or a
    /// check in a warning.
    pub(super) fn closed(&self, sniffed: Sniffed, problems: &mut Vec<Problem>) -> Option<Hides> {
        let (hides, what) = sniffed.closed?;
        if matches!(self.request.want, Want::Check | Want::Items) || self.request.searches_uses() {
            problems.push(no_decoder(&what));
        }
        Some(hides)
    }

    fn wants_facts_alone(&self) -> bool {
        self.request.want == Want::Facts
            && self.request.view.is_none()
            && self.request.references.is_none()
    }

    /// Says what is known of a whole input that no reader takes. It is `invalid` if its name promises more.
    pub(super) fn refuse(
        &self,
        input: &Input,
        detected: &Detected,
        report: &mut Report,
    ) -> Result<(), Fault> {
        let readers = claim::all_readers(self.session)?;
        let reader = claim::meant(&claim::listing(&readers, &input.name));
        let sniffed = sniff(self.session, input)?;
        check_name(input, detected, &sniffed, reader)?;
        let mistake = match claim::is_named_like_a_format(self.session, &input.name)? {
            true => claim::mistake(input)?.map(Problem::warning),
            false => None,
        };
        report.problems.extend(mistake.or(sniffed.closed.map(|(_, what)| no_decoder(&what))));
        Ok(())
    }
}

/// Fails if the name of a whole input that no reader takes promises more.
fn check_name(
    input: &Input,
    detected: &Detected,
    sniffed: &Sniffed,
    reader: Option<&Reader>,
) -> Result<(), Fault> {
    let is_wrong = |_| {
        let head = input.source.read(0, HEAD_BYTES);
        matches!(detected, Detected::Unclaimed)
            || head.is_ok_and(|head| sniff::is_never_meant(&head))
    };
    match sniffed.is_stand_in || reader.is_some_and(is_wrong) {
        true => Err(misnamed(input, reader)?),
        false => Ok(()),
    }
}

fn no_decoder(what: &str) -> Problem {
    Problem::warning(format!("no decoder reads what is in it: it is {what}"))
}

/// The fault of a file that is not what its name says.
fn misnamed(input: &Input, reader: Option<&Reader>) -> Result<Fault, Fault> {
    let stand_in = sniff::stand_in(&input.source.read(0, HEAD_BYTES)?).map(String::from);
    let what =
        claim::mistake(input)?.or(stand_in).unwrap_or("its content is something else".into());
    let message = match reader {
        Some(reader) => format!("it is named like a {} file, but {what}", reader.name()),
        None => what,
    };
    Ok(Fault::Invalid(Problem::error(message).at(0)))
}
