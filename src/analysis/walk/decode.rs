//! Has one file decoded, and hands on what is wanted of it.

use super::{Place, Walk};
use crate::analysis::claim::Reader;
use crate::analysis::found::Found;
use crate::analysis::lanes::Chunk;
use crate::analysis::linked::Linked;
use crate::analysis::request::Request;
use crate::analysis::tree::{self, Body, Seat};
use crate::analysis::{closing, debug_info};
use crate::model::{Items, Model, Node, Problem, Signal, Want};
use crate::names::mapping::Mapping;
use crate::sandbox::{Exceeded, Fault, Input, Options, Source, Trait};
use std::collections::BTreeSet;
use std::sync::Arc;

impl Walk<'_> {
    pub(super) fn decoded(
        &self,
        reader: &Reader,
        input: &Input,
        place: Place,
    ) -> Result<Found, Fault> {
        let Request { want, view, options, .. } = self.request;
        let options: &Options = &options.iter().cloned().chain(place.scope.options()).collect();
        let mut found = Found::default();
        let threads = if place.path.is_some() { self.cores.total } else { 1 };
        let has_code = matches!(reader, Reader::Host(format) if format.has_code);
        let mut model = match (reader, view) {
            (Reader::Host(_), Some(_)) if !has_code || !self.shows_code(place) => Model::default(),
            (Reader::Host(format), _) => {
                format.read(&input.source, self.request.question(), self.session, threads)?
            }
            (Reader::Guest(format), Some(view)) => {
                let (text, problems) = self.session.render(format, input, view, options)?.unzip();
                let mut problems = problems.unwrap_or_default();
                // An app often has one stray class file, whose listing would pass for that of all its classes.
                if text.is_none() && format.has(Trait::JavaNames) && place.path.is_some() {
                    let name = reader.name();
                    problems.push(Problem::warning(format!(
                        "its classes are left out, since {name} has no listing"
                    )));
                }
                Model { text, problems, ..Model::default() }
            }
            (Reader::Guest(format), None) if format.has(Trait::LinkerSymbols) => {
                let Walk { session, request, copies, root, .. } = *self;
                let path =
                    place.path.map_or(root.into(), |path| [root, place.joint, path].concat());
                Linked { session, request, copies, path, threads }
                    .describe(format, input, options)?
            }
            (Reader::Guest(format), None) => self.session.decode(format, input, *want, options)?,
        };
        if has_code
            && let Some(request) =
                debug_info::with_names(self.session, input, self.request, &mut model)?
        {
            drop(model);
            return Walk { request: &request, ..*self }.decoded(reader, input, place);
        }
        if self.request.by_source && has_code {
            debug_info::by_source(self.session, input, options, &mut model)?;
        } else if self.request.by_source {
            (model.nodes, model.covers) = Default::default();
        }
        if let Some(mapping) = self.mapping_for(reader) {
            found.facts = mapping.restore(place.path, &mut model);
        }
        self.take_references(reader, &mut model, place, &mut found)?;
        for mut why in std::mem::take(&mut model.whys) {
            let places = place.path.into_iter().chain(why.entry.as_deref());
            why.entry = places.map(String::from).reduce(|file, part| format!("{file}!/{part}"));
            found.whys.push(why);
        }
        if want.is_tree() {
            self.add_nodes(&mut model, &input.source, place, &mut found)?;
        }
        // What `check` finds in a file that was read whole does not make the reading partial.
        found.partial = *want != Want::Check && model.problems.iter().any(Problem::is_error);
        found.has_view = model.text.is_some();
        if let Some(text) = model.text.filter(|text| !text.is_empty()) {
            place.lane.send(Chunk::Text(text));
        }
        found.facts.0.insert(reader.name().into(), model.facts);
        found.add_problems(model.problems, place.path, &self.session.account)?;
        self.hand_on(model.items, place)?;
        Ok(found)
    }

    /// The user's mapping, if this reader gives the names that it is about.
    pub(super) fn mapping_for(&self, reader: &Reader) -> Option<&Mapping> {
        self.request.mapping.as_deref().filter(|_| reader.has(Trait::JavaNames))
    }

    /// A Unity or Blazor build has its runtime in a module, which would bury the code that was asked
    /// for. So of a module in a container, only functions that were selected are shown.
    fn shows_code(&self, place: Place) -> bool {
        place.path.is_none() || self.request.wasm.choice.functions.is_some()
    }

    fn hand_on(&self, mut items: Items, place: Place) -> Result<(), Exceeded> {
        if items.is_empty() {
            return Ok(());
        }
        if let Some(entry) = place.path.map(Arc::<str>::from) {
            // The items share one copy of the path, but the output repeats it for each.
            self.session.account.spend_output(entry.len().saturating_mul(items.len()))?;
            items.move_to(|_| entry.clone());
        }
        place.lane.send(Chunk::Items(items));
        Ok(())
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
        let is_sure = model.facts.signal(Signal::SurelyPaired).is_some();
        let (mut nodes, covers) =
            tree::split(std::mem::take(&mut model.nodes), own, covers, is_sure)?;
        if covers.is_empty() {
            closing::close(&mut nodes, self.request.plan.layout, place.closes_below);
        }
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
}
