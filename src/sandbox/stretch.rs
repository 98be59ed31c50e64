//! Serves `input.read` with one copy, from the file straight into the guest's memory.
//!
//! The generated bindings want the bytes as a vector, which for a large read costs fresh pages and a
//! second copy. This uses the items that wasmtime exports for its own macros.

#![allow(unsafe_code)]

use super::host::State;
use super::input::Input;
use super::limits::Limit;
use super::source::Source;
use super::system;
use std::mem::MaybeUninit;
use wasmtime::component::__internal::{
    CanonicalAbiInfo, InstanceType, InterfaceType, LowerContext,
};
use wasmtime::component::{ComponentType, Linker, Lower, Resource};
use wasmtime::{Result, StoreContextMut, ValRaw, bail};

/// Puts this `read` in the place of the generated one.
pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    linker
        .allow_shadowing(true)
        .instance("hints:plugin/host@1.0.0")?
        .func_wrap("[method]input.read", read)
}

fn read(
    store: StoreContextMut<State>,
    (input, offset, length): (Resource<Input>, u64, u32),
) -> Result<(Stretch,)> {
    let State { table, account, .. } = store.data();
    let source = table.get(&input)?.source.clone();
    let offset = offset.min(source.size());
    let length = (source.size() - offset).min(length.into());
    if length > account.limits.memory {
        bail!(account.exceed(Limit::Memory));
    }
    Ok((Stretch { source, offset, length: length as usize },))
}

/// A part of an input, which the guest sees as a `list<u8>`.
struct Stretch {
    source: Source,
    offset: u64,
    length: usize,
}

impl Stretch {
    /// Gives the address and the length. Wasmtime checks that what the guest allocates is in its memory.
    fn copy<T>(&self, guest: &mut LowerContext<'_, T>) -> Result<[u32; 2]> {
        let address = guest.realloc(0, 0, 1, self.length)?;
        let rest = &mut guest.as_slice_mut()[address..];
        // What a decoder makes of a large read is large too, and comes after it.
        if self.length >= system::HUGE_PAGE {
            system::prefer_huge_pages(rest.as_mut_ptr(), rest.len());
        }
        self.source.read_into(self.offset, &mut rest[..self.length])?;
        Ok([address.try_into()?, self.length.try_into()?])
    }
}

// SAFETY: The type and the layout are those of a slice of bytes.
unsafe impl ComponentType for Stretch {
    type Lower = <[u8] as ComponentType>::Lower;
    const ABI: CanonicalAbiInfo = <[u8]>::ABI;
    const MAY_REQUIRE_REALLOC: bool = true;

    fn typecheck(ty: &InterfaceType, types: &InstanceType<'_>) -> Result<()> {
        <[u8]>::typecheck(ty, types)
    }
}

// SAFETY: Each method writes the whole pair of numbers that stands for a list.
unsafe impl Lower for Stretch {
    fn linear_lower_to_flat<T>(
        &self,
        guest: &mut LowerContext<'_, T>,
        _: InterfaceType,
        to: &mut MaybeUninit<Self::Lower>,
    ) -> Result<()> {
        to.write(self.copy(guest)?.map(ValRaw::u32));
        Ok(())
    }

    fn linear_lower_to_memory<T>(
        &self,
        guest: &mut LowerContext<'_, T>,
        _: InterfaceType,
        at: usize,
    ) -> Result<()> {
        let [address, length] = self.copy(guest)?;
        *guest.get(at) = address.to_le_bytes();
        *guest.get(at + 4) = length.to_le_bytes();
        Ok(())
    }
}
