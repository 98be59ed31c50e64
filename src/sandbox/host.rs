//! All that a guest can call, and the state of its store.

use super::bindings::{host, listing, nearby, references, types};
use super::fault::Fault;
use super::input::Input;
use super::limits::{Account, Held, MAX_CORE_ITEMS, MAX_HANDLES};
use super::source::Spool;
use super::system::{self, Shortage};
use super::{lift, lift_graph};
use crate::model::Model;
use std::sync::Arc;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime::{ResourceLimiter, Result, bail};

pub struct State {
    pub table: ResourceTable,
    pub account: Arc<Account>,
    /// Why the host stopped the guest, when that was not the guest's doing.
    pub fault: Option<Fault>,
    /// The items and the references that the running call has handed over. They count against the output limit already.
    pub listed: Model,
    memory: Held,
    /// Whether the growth that is under way is within all limits but the system's.
    may_grow: bool,
}

impl State {
    pub fn new(account: &Arc<Account>) -> Self {
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        State {
            table,
            account: account.clone(),
            fault: None,
            listed: Model::default(),
            memory: Held::new(account),
            may_grow: false,
        }
    }

    fn stop<T>(&mut self, fault: impl Into<Fault>) -> Result<T> {
        self.fault = Some(fault.into());
        bail!("stopped by the host")
    }
}

impl types::Host for State {}

impl host::Host for State {}

impl host::HostInput for State {
    fn name(&mut self, input: Resource<Input>) -> Result<String> {
        Ok(self.table.get(&input)?.name.to_string())
    }

    fn size(&mut self, input: Resource<Input>) -> Result<u64> {
        Ok(self.table.get(&input)?.source.size())
    }

    fn read(&mut self, _: Resource<Input>, _: u64, _: u32) -> Result<Vec<u8>> {
        unreachable!("the linker has the function of `stretch` in its place")
    }

    fn companions(&mut self, input: Resource<Input>) -> Result<Vec<String>> {
        Ok(self.table.get(&input)?.companions.as_ref().map(|all| all.paths()).unwrap_or_default())
    }

    fn companion(
        &mut self,
        input: Resource<Input>,
        path: String,
    ) -> Result<Option<Resource<Input>>> {
        let Some(companions) = &self.table.get(&input)?.companions else { return Ok(None) };
        Ok(companions.open(&path)?.map(|companion| self.table.push(companion)).transpose()?)
    }

    fn drop(&mut self, input: Resource<Input>) -> Result<()> {
        self.table.delete(input)?;
        Ok(())
    }
}

impl nearby::Host for State {
    fn find(
        &mut self,
        input: Resource<Input>,
        patterns: Vec<String>,
        limit: u32,
    ) -> Result<Vec<String>> {
        let companions = self.table.get(&input)?.companions.as_ref();
        Ok(companions.map(|all| all.nearby(&patterns, limit as usize)).unwrap_or_default())
    }
}

impl listing::Host for State {
    fn add(&mut self, page: listing::Page) -> Result<()> {
        let page = lift::page(page, &self.account).or_else(|fault| self.stop(fault))?;
        self.listed.items.add_page(page);
        Ok(())
    }
}

impl references::Host for State {
    fn set(&mut self, graph: references::Graph) -> Result<()> {
        let lifted =
            lift_graph::references(graph, &self.account).or_else(|fault| self.stop(fault))?;
        self.listed.references = Some(lifted);
        Ok(())
    }
}

impl host::HostOutput for State {
    fn write(&mut self, output: Resource<Spool>, bytes: Vec<u8>) -> Result<()> {
        self.table.get_mut(&output)?.push(&bytes).or_else(|fault| self.stop(fault))
    }

    fn drop(&mut self, output: Resource<Spool>) -> Result<()> {
        self.table.delete(output)?;
        Ok(())
    }
}

/// Growth past the limit traps, so that it ends as `limit` and not as whatever the guest does when out of memory.
impl ResourceLimiter for State {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> Result<bool> {
        self.memory.grow((desired - current) as u64)?;
        self.may_grow = maximum.is_none_or(|maximum| desired <= maximum);
        Ok(true)
    }

    fn memory_grow_failed(&mut self, _: wasmtime::Error) -> Result<()> {
        if std::mem::take(&mut self.may_grow) && system::limits_memory() {
            bail!(self.account.exceed_system(Shortage));
        }
        Ok(())
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> Result<bool> {
        self.memory.grow(((desired - current) as u64).saturating_mul(size_of::<usize>() as u64))?;
        Ok(true)
    }

    fn instances(&self) -> usize {
        MAX_CORE_ITEMS
    }

    fn tables(&self) -> usize {
        MAX_CORE_ITEMS
    }

    fn memories(&self) -> usize {
        MAX_CORE_ITEMS
    }
}
