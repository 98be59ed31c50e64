//! One instance of a plugin, in a store of its own.

use super::bindings::{ReferringPlugin, catalog, container, decoder, editor, ranges, traits};
use super::fault::Fault;
use super::host::State;
use super::input::Input;
use super::limits::{Account, Limit, Limits};
use super::source::{Source, Spool};
use super::stretch;
use super::system::{self, Shortage};
use crate::model::Model;
use std::sync::Arc;
use wasmtime::component::{Component, HasSelf, InstancePre, Linker, Resource};
use wasmtime::{Result, Store, Trap, UpdateDeadline, format_err};

/// A component that is linked, and knows where its exports are.
pub struct Linked {
    pre: InstancePre<State>,
    catalog: catalog::GuestIndices,
    container: Option<container::GuestIndices>,
    decoder: Option<decoder::GuestIndices>,
    editor: Option<editor::GuestIndices>,
    ranges: Option<ranges::GuestIndices>,
    traits: Option<traits::GuestIndices>,
}

impl Linked {
    pub fn new(component: &Component) -> Result<Self> {
        let mut linker = Linker::new(component.engine());
        ReferringPlugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        stretch::add_to_linker(&mut linker)?;
        let pre = linker.instantiate_pre(component)?;
        Ok(Linked {
            catalog: catalog::GuestIndices::new(&pre)?,
            container: container::GuestIndices::new(&pre).ok(),
            decoder: decoder::GuestIndices::new(&pre).ok(),
            editor: editor::GuestIndices::new(&pre).ok(),
            ranges: ranges::GuestIndices::new(&pre).ok(),
            traits: traits::GuestIndices::new(&pre).ok(),
            pre,
        })
    }

    /// Whether it exports the interface that `role` is read through.
    pub fn serves(&self, role: catalog::Role) -> bool {
        if role == catalog::Role::Decoder {
            self.decoder.is_some()
        } else {
            self.container.is_some()
        }
    }

    pub fn edits(&self) -> bool {
        self.editor.is_some()
    }

    /// Whether wasmtime refused to copy a result for its size. It exports no type for that error,
    /// so this provokes one, by a call that may copy nothing, and compares the two.
    fn is_result_too_large(self: &Arc<Self>, error: &wasmtime::Error, limits: Limits) -> bool {
        self.instantiate(&Account::new(Limits { output: 0, ..limits })).is_ok_and(|mut instance| {
            let (catalog, store) = instance.catalog();
            let sample = catalog.call_formats(store).err();
            sample.is_some_and(|sample| {
                sample.root_cause().to_string() == error.root_cause().to_string()
            })
        })
    }

    pub fn instantiate(self: &Arc<Self>, account: &Arc<Account>) -> Result<Instance, Fault> {
        let mut store = Store::new(self.pre.engine(), State::new(account));
        store.limiter(|state| state);
        store.set_hostcall_fuel(account.limits.output.try_into().unwrap_or(usize::MAX));
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store.data().account.check()?;
            Ok(UpdateDeadline::Continue(1))
        });
        let started = self
            .pre
            .instantiate(&mut store)
            .and_then(|raw| Ok((raw, self.catalog.load(&mut store, &raw)?)));
        match started {
            Ok((raw, catalog)) => Ok(Instance {
                linked: self.clone(),
                store,
                raw,
                catalog,
                container: None,
                decoder: None,
                ranges: None,
            }),
            Err(error) if system::limits_memory() && !error.is::<Trap>() => {
                Err(account.exceed_system(Shortage).into())
            }
            Err(error) => Err(fault(store.data_mut(), &error)),
        }
    }
}

pub struct Instance {
    pub linked: Arc<Linked>,
    store: Store<State>,
    raw: wasmtime::component::Instance,
    catalog: catalog::Guest,
    // Most inputs need one of these, and checking its types takes a good part of a small file's time.
    container: Option<container::Guest>,
    decoder: Option<decoder::Guest>,
    ranges: Option<ranges::Guest>,
}

/// Defines the method that gives an exported interface, loading it on first use.
macro_rules! interface {
    ($name:ident) => {
        pub fn $name(&mut self) -> Result<(&$name::Guest, &mut Store<State>)> {
            let guest = match self.$name.take() {
                Some(guest) => guest,
                None => exported(&self.linked.$name)?.load(&mut self.store, &self.raw)?,
            };
            Ok((self.$name.insert(guest), &mut self.store))
        }
    };
}

impl Instance {
    interface!(container);
    interface!(decoder);
    interface!(ranges);

    /// The ranges of the nodes that it has just decoded, if it exports them.
    pub fn last_ranges(&mut self) -> Result<Vec<ranges::Range>> {
        if self.linked.ranges.is_none() {
            return Ok(Vec::new());
        }
        let (ranges, store) = self.ranges()?;
        ranges.call_last_ranges(store)
    }

    /// The traits that it declares, each after the name of its format.
    pub fn traits(&mut self) -> Result<Vec<(String, String)>> {
        let Some(traits) = &self.linked.traits else { return Ok(Vec::new()) };
        traits.load(&mut self.store, &self.raw)?.call_declared(&mut self.store)
    }

    /// Takes the items and the references that it has handed over.
    pub fn listed(&mut self) -> Model {
        std::mem::take(&mut self.store.data_mut().listed)
    }

    pub fn catalog(&mut self) -> (&catalog::Guest, &mut Store<State>) {
        (&self.catalog, &mut self.store)
    }

    pub fn editor(&mut self) -> Result<(editor::Guest, &mut Store<State>)> {
        Ok((exported(&self.linked.editor)?.load(&mut self.store, &self.raw)?, &mut self.store))
    }

    /// Lets the guest borrow an input for one call.
    pub fn lend<T>(
        &mut self,
        input: &Input,
        call: impl FnOnce(&mut Self, Resource<Input>) -> Result<T>,
    ) -> Result<T> {
        let owned = self.store.data_mut().table.push(input.clone())?;
        let result = call(self, Resource::new_borrow(owned.rep()))?;
        // What a call has listed is not for the next one.
        self.listed();
        self.store.data_mut().table.delete(owned)?;
        Ok(result)
    }

    /// Lets the guest write to an output for one call. `expected` is a guess of how many bytes.
    pub fn collect<T>(
        &mut self,
        expected: u64,
        call: impl FnOnce(&mut Self, Resource<Spool>) -> Result<T>,
    ) -> Result<(T, Source)> {
        let state = self.store.data_mut();
        let owned = state.table.push(Spool::expecting(expected, &state.account))?;
        let result = call(self, Resource::new_borrow(owned.rep()))?;
        Ok((result, self.store.data_mut().table.delete(owned)?.finish()))
    }

    /// Why a call failed. The instance is of no more use.
    pub fn into_fault(mut self, error: wasmtime::Error) -> Fault {
        let error = &match error.downcast::<std::io::Error>() {
            Ok(unread) => return unread.into(),
            Err(error) => error,
        };
        let state = self.store.data_mut();
        let is_unexplained =
            state.fault.is_none() && state.account.check().is_ok() && !error.is::<Trap>();
        if is_unexplained && self.linked.is_result_too_large(error, state.account.limits) {
            return state.account.exceed(Limit::Output).into();
        }
        fault(state, error)
    }
}

fn exported<T>(interface: &Option<T>) -> Result<&T> {
    interface.as_ref().ok_or_else(|| format_err!("the plugin does not export that interface"))
}

fn fault(state: &mut State, error: &wasmtime::Error) -> Fault {
    let cause = error
        .downcast_ref::<Trap>()
        .map_or_else(|| error.root_cause().to_string(), Trap::to_string);
    match state.account.check() {
        Err(exceeded) => exceeded.into(),
        Ok(()) => state.fault.take().unwrap_or(Fault::Crashed(cause)),
    }
}
