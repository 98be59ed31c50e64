//! Hands on the references of one file, and what an archive says of itself.

use super::{Place, Walk};
use crate::analysis::claim::Reader;
use crate::analysis::found::Found;
use crate::analysis::lanes::Chunk;
use crate::analysis::request::Ask;
use crate::analysis::users::keep_users;
use crate::model::graph::Uses;
use crate::model::{Facts, Model, Problem, Severity, Signal, Want};
use crate::sandbox::{Exceeded, Fault, Format, Input, Trait};

impl Walk<'_> {
    pub(super) fn take_references(
        &self,
        reader: &Reader,
        model: &mut Model,
        place: Place,
        found: &mut Found,
    ) -> Result<(), Exceeded> {
        let Some(Ask::Uses(search, inherited)) = &self.request.references else {
            self.send_references(model, place);
            return Ok(());
        };
        let mut file = model.references.take().unwrap_or_default();
        if let Some(mapping) = self.mapping_for(reader) {
            mapping.restore_file(&mut file.symbols, inherited);
        }
        let selected = file.selected.take().unwrap_or_else(|| search.select(&file.symbols));
        let pairs = file.uses(&selected);
        if self.request.want == Want::Items {
            keep_users(&mut model.items, &file, &pairs);
        } else {
            found.uses = Uses::new(&file, &pairs, place.path);
            self.session.account.spend_output(found.uses.weight())?;
        }
        let gap = match matches!(reader, Reader::Guest(_)) && !reader.has(Trait::References) {
            true => Some(format!("it is not searched: `{}` gives no references", reader.name())),
            false => model
                .facts
                .signal(Signal::Unread)
                .map(|it| format!("not all its code is searched: it {it}")),
        };
        found.uses.is_partial = gap.is_some();
        model.problems.extend(gap.map(Problem::warning));
        Ok(())
    }

    fn send_references(&self, model: &mut Model, place: Place) {
        if let Some(file) = model.references.take().filter(|_| self.request.references.is_some()) {
            place.lane.send(Chunk::References(file, place.depth));
        }
    }

    /// Its own facts take the place of those of the packages inside it.
    pub(super) fn describe_package(
        &self,
        format: &Format,
        input: &Input,
        place: Place,
        found: &mut Found,
    ) -> Result<(), Fault> {
        if !format.has(Trait::Package) || self.request.view.is_some() || place.hides_entries {
            return Ok(());
        }
        let mut model = self.session.decode(format, input, Want::Facts, &self.request.options)?;
        self.send_references(&mut model, place);
        if model.facts.signal(Signal::Package).is_some() {
            found.package = Facts::default();
        }
        for (key, value) in model.facts.iter() {
            let (group, key) = key.split_once('.').unwrap_or((&format.name, key));
            found
                .package
                .0
                .entry(group.into())
                .or_default()
                .0
                .push((key.to_owned().into(), value.clone()));
        }
        // A tree or a list is whole without it, unless the entry points are wanted.
        let want = self.request.want;
        if (want.is_tree() || want == Want::Items)
            && !matches!(self.request.references, Some(Ask::Graph(_)))
        {
            model.problems.iter_mut().for_each(|problem| problem.severity = Severity::Warning);
        }
        found.partial |= want != Want::Check && model.problems.iter().any(Problem::is_error);
        Ok(found.add_problems(model.problems, place.path, &self.session.account)?)
    }
}
