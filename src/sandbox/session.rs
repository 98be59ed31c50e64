//! The calls into guests for one input. Its instances serve all its entries and threads, and no other input.
//!
//! An instance for each class of a jar would cost several times the decoding. An instance that has
//! trapped is thrown away.

use super::bindings::{catalog::Claim, container::Entry, decoder};
use super::components::Sandbox;
use super::fault::Fault;
use super::input::Input;
use super::instance::Instance;
use super::lift;
use super::limits::{Account, Limits, MAX_HANDLES, MAX_LABEL_BYTES};
use super::plugin::{Format, Plugin, Trait};
use super::source::Source;
use crate::model::{Model, Problem, Want};
use std::sync::{Arc, Mutex};
use wasmtime::component::Resource;

/// Key-value pairs for a decoder.
pub type Options = Vec<(String, String)>;

/// How much of a file is looked at to tell what it may be. The component has the same number.
pub const HEAD_BYTES: u64 = 2048;

pub struct Session {
    pub sandbox: Arc<Sandbox>,
    pub account: Arc<Account>,
    idle: Mutex<Vec<Instance>>,
}

impl Session {
    pub fn new(sandbox: &Arc<Sandbox>, limits: Limits) -> Self {
        Session { sandbox: sandbox.clone(), account: Account::new(limits), idle: Mutex::default() }
    }

    /// The built-in decoders. The time to compile them is not the input's.
    pub fn builtin(&self) -> Result<&Arc<Plugin>, Fault> {
        let builtin = match self.sandbox.has_loaded_builtin() {
            true => self.sandbox.builtin(),
            false => self.account.excuse(|| self.sandbox.builtin()),
        };
        builtin.map_err(|error| Fault::Crashed(error.into()))
    }

    /// The built-in format that does this job for the host.
    pub fn builtin_for(&self, job: Trait) -> Result<&Format, Fault> {
        let format = self.builtin()?.formats.iter().rfind(|format| format.has(job));
        format.map(|it| &**it).ok_or_else(|| Fault::malformed("a built-in decoder is missing"))
    }

    /// Whether a format is the component's own, which can be asked more than `wit` says.
    pub fn is_builtin(&self, format: &Format) -> bool {
        let first = self.builtin().ok().and_then(|builtin| builtin.formats.first());
        first.is_some_and(|first| Arc::ptr_eq(&first.linked, &format.linked))
    }

    pub fn probe(&self, format: &Format, input: &Input) -> Result<Claim, Fault> {
        let claim = self.call(format, input, |instance, input| {
            let (catalog, store) = instance.catalog();
            catalog.call_probe(store, &format.name, input)
        })?;
        match &claim.label {
            Some(label) if label.len() > MAX_LABEL_BYTES => {
                Err(Fault::malformed("a label is too long"))
            }
            _ => Ok(claim),
        }
    }

    /// All the entries of a container, and what is wrong with its list.
    pub fn entries(
        &self,
        format: &Format,
        input: &Input,
    ) -> Result<(Vec<Entry>, Vec<Problem>), Fault> {
        let (mut entries, mut problems, mut cursor) = (Vec::new(), Vec::new(), Some(0));
        while let Some(at) = cursor {
            let page = self.call(format, input, |instance, input| {
                let (container, store) = instance.container()?;
                container.call_entries(store, &format.name, input, at)
            })?;
            let page = page.map_err(|problem| lift::invalid(problem, &self.account))?;
            self.account.spend_entries(page.entries.len())?;
            self.account.spend_output(
                page.entries.iter().map(|e| size_of::<Entry>() + e.path.len()).sum(),
            )?;
            entries.extend(page.entries);
            problems.extend(lift::problems(page.problems, &self.account)?);
            cursor = page.next;
        }
        Ok((entries, problems))
    }

    /// The content of an entry, or as much as came before the problem.
    pub fn unpack(
        &self,
        format: &Format,
        input: &Input,
        entry: &Entry,
    ) -> Result<(Source, Option<Problem>), Fault> {
        self.unpack_up_to(format, input, entry, None)
    }

    /// The same, but it may end after [`HEAD_BYTES`]. A plugin can only unpack all of an entry.
    pub fn unpack_head(
        &self,
        format: &Format,
        input: &Input,
        entry: &Entry,
    ) -> Result<(Source, Option<Problem>), Fault> {
        let can_stop = entry.packing == 0 || self.is_builtin(format);
        self.unpack_up_to(format, input, entry, can_stop.then_some(HEAD_BYTES))
    }

    fn unpack_up_to(
        &self,
        format: &Format,
        input: &Input,
        entry: &Entry,
        head: Option<u64>,
    ) -> Result<(Source, Option<Problem>), Fault> {
        let wanted = head.unwrap_or(u64::MAX);
        if entry.packing == 0 {
            let cut_off =
                || Problem::error("the entry runs past the end of its archive").at(entry.offset);
            let window = input.source.window(entry.offset, entry.stored.min(wanted));
            return Ok((window.ok_or_else(|| Fault::Invalid(cut_off()))?.fetch_if_small()?, None));
        }
        // The declared size may be a lie, so it counts only as far as packing usually goes.
        let expected = entry.size.unwrap_or(0).min(entry.stored.saturating_mul(8)).min(wanted);
        let head = head.map(|_| format!("{}/head", format.name));
        let name = head.as_ref().unwrap_or(&format.name);
        let (result, source) = self.call(format, input, |instance, input| {
            instance.collect(expected, |instance, output| {
                let (container, store) = instance.container()?;
                container.call_unpack(store, name, input, entry, output)
            })
        })?;
        Ok((source, lift::problems(result.err(), &self.account)?.pop()))
    }

    pub fn decode(
        &self,
        format: &Format,
        input: &Input,
        want: Want,
        options: &Options,
    ) -> Result<Model, Fault> {
        let want = match want {
            Want::Facts => decoder::Want::Facts,
            Want::Check => decoder::Want::Check,
            Want::Structure => decoder::Want::Structure,
            Want::Owners => decoder::Want::Owners,
            Want::Items => decoder::Want::Items,
        };
        let is_asked = options.iter().any(|(key, _)| key == "ranges");
        let (model, items, ranges) = self.call(format, input, |instance, input| {
            let (decoder, store) = instance.decoder()?;
            let model = decoder.call_decode(store, &format.name, input, want, options)?;
            // A node that covers part of a companion is matched to that file's own nodes by its ranges.
            let is_needed = model.as_ref().is_ok_and(|model| is_asked || !model.covers.is_empty());
            Ok((
                model,
                instance.listed(),
                if is_needed { instance.last_ranges()? } else { Vec::new() },
            ))
        })?;
        lift::model(model, items, ranges, &self.account)
    }

    /// The text of a view and the problems met on the way, or `None` if the format has no such view.
    pub fn render(
        &self,
        format: &Format,
        input: &Input,
        view: &str,
        options: &Options,
    ) -> Result<Option<(String, Vec<Problem>)>, Fault> {
        let rendering = self.call(format, input, |instance, input| {
            let (decoder, store) = instance.decoder()?;
            decoder.call_render(store, &format.name, input, view, options)
        })?;
        let Some(rendering) = rendering.map_err(|problem| lift::invalid(problem, &self.account))?
        else {
            return Ok(None);
        };
        self.account.spend_output(rendering.text.len())?;
        Ok(Some((rendering.text, lift::problems(rendering.problems, &self.account)?)))
    }

    /// The new file, and the editor's report.
    pub fn edit(
        &self,
        format: &Format,
        operation: &str,
        inputs: Vec<Input>,
        options: &Options,
    ) -> Result<(Source, Model), Fault> {
        // The guest may keep these inputs, which lead back to this session, so its instance is not kept.
        let mut instance = format.linked.instantiate(&self.account)?;
        let edited = instance.collect(0, |instance, output| {
            let (editor, store) = instance.editor()?;
            store.data_mut().table.set_max_capacity(MAX_HANDLES + inputs.len());
            let inputs = inputs.into_iter().map(|input| store.data_mut().table.push(input));
            let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
            editor.call_edit(store, &format.name, operation, &inputs, options, output)
        });
        let items = instance.listed();
        let (report, bytes) = edited.map_err(|error| instance.into_fault(error))?;
        Ok((bytes, lift::model(report, items, Vec::new(), &self.account)?))
    }

    /// Takes an idle instance or makes one, and keeps it unless it trapped.
    fn call<T>(
        &self,
        format: &Format,
        input: &Input,
        call: impl FnOnce(&mut Instance, Resource<Input>) -> wasmtime::Result<T>,
    ) -> Result<T, Fault> {
        self.account.check()?;
        let idle = {
            let mut idle = self.idle.lock().unwrap();
            let found =
                idle.iter().rposition(|instance| Arc::ptr_eq(&instance.linked, &format.linked));
            found.map(|index| idle.swap_remove(index))
        };
        let mut instance = match idle {
            Some(instance) => instance,
            None => format.linked.instantiate(&self.account)?,
        };
        match instance.lend(input, call) {
            Ok(result) => {
                self.idle.lock().unwrap().push(instance);
                Ok(result)
            }
            Err(error) => Err(instance.into_fault(error)),
        }
    }
}
