//! Carries a model from a forked child to its parent. Both are the same program at the same
//! addresses, so the encoding has no version, and static data is sent as its address.

use crate::model::{
    Alias, Aliases, Grade, Item, Items, Model, Node, Pairs, Problem, Scale, Severity, Value,
};
use std::borrow::Cow;
use std::io::{Error, Read, Result, Write};
use std::num::NonZeroU64;
use std::ops::Range;

pub(super) trait Wire: Sized {
    fn send(&self, out: &mut impl Write) -> Result<()>;
    /// Must be given only what `send` wrote in a child of this process.
    fn receive(from: &mut impl Read) -> Result<Self>;
}

/// Lists the fields of a struct. A field that is missing here does not compile.
macro_rules! structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Wire for $name {
            fn send(&self, out: &mut impl Write) -> Result<()> {
                $(self.$field.send(out)?;)*
                Ok(())
            }

            fn receive(from: &mut impl Read) -> Result<Self> {
                Ok($name { $($field: Wire::receive(from)?),* })
            }
        }
    )*};
}

structs! {
    Model { facts, problems, nodes, items, covers, text }
    Node { name, kind, bytes, stored, compressed, ran, count, index, notes, aliases, grade, ranges, digest, is_estimate, children }
    Item { kind, name, bytes, attributes }
    Problem { severity, entry, offset, message }
    Grade { rank, scale }
    Alias { kind, name }
}

/// Lists the variants of an enum, each with a tag and a name for its content.
macro_rules! variants {
    ($([$($generic:ident),*] $type:ty { $($tag:literal: $($path:ident)::+ $(($content:ident))?),* })*) => {$(
        impl<$($generic: Wire),*> Wire for $type {
            fn send(&self, out: &mut impl Write) -> Result<()> {
                match self {$(
                    $($path)::+ $(($content))? => {
                        u64::send(&$tag, out)?;
                        $($content.send(out)?;)?
                    }
                )*}
                Ok(())
            }

            fn receive(from: &mut impl Read) -> Result<Self> {
                match u64::receive(from)? {
                    $($tag => {
                        $(let $content = Wire::receive(from)?;)?
                        Ok($($path)::+ $(($content))?)
                    })*
                    _ => Err(Error::other("unknown variant")),
                }
            }
        }
    )*};
}

variants! {
    [] Value {
        0: Value::Count(count), 1: Value::Number(number), 2: Value::Label(label),
        3: Value::Flag(flag), 4: Value::Path(steps), 5: Value::Mixed
    }
    [] Severity { 0: Severity::Warning, 1: Severity::Error }
    [] Cow<'static, str> { 0: Cow::Borrowed(text), 1: Cow::Owned(text) }
    [T] Option<T> { 0: None, 1: Some(value) }
    [T, E] std::result::Result<T, E> { 0: Ok(value), 1: Err(error) }
}

/// Lists types that travel as another, with the conversions there and back.
macro_rules! converted {
    ($($type:ty as $other:ty: |$this:ident| $there:expr, |$sent:pat_param| $back:expr;)*) => {$(
        impl Wire for $type {
            fn send(&self, out: &mut impl Write) -> Result<()> {
                let $this = self;
                <$other>::send(&$there, out)
            }

            #[allow(unsafe_code)]
            fn receive(from: &mut impl Read) -> Result<Self> {
                let $sent = <$other>::receive(from)?;
                Ok($back)
            }
        }
    )*};
}

converted! {
    usize as u64: |number| *number as u64, |number| number as usize;
    u32 as u64: |number| u64::from(*number), |number| number as u32;
    i64 as u64: |number| number.cast_unsigned(), |number| number.cast_signed();
    bool as u64: |flag| u64::from(*flag), |number| number != 0;
    Range<u64> as (u64, u64): |range| (range.start, range.end), |(start, end)| start..end;
    NonZeroU64 as u64: |number| number.get(), |number| number.try_into().map_err(Error::other)?;
    Pairs as Vec<(Cow<'static, str>, Value)>: |pairs| pairs.0, |pairs| Pairs(pairs);
    Aliases as Vec<Alias>: |aliases| aliases.to_vec(), |list| list.into();
    // SAFETY of both: Readers leak nothing, so what is static in the child was there before the fork.
    &'static Scale as usize: |scale| std::ptr::from_ref(*scale).expose_provenance(),
        |address| unsafe { &*std::ptr::with_exposed_provenance(address) };
    &'static str as (usize, usize): |text| (text.as_ptr().expose_provenance(), text.len()),
        |(address, length)| unsafe {
            let start = std::ptr::with_exposed_provenance(address);
            str::from_utf8_unchecked(std::slice::from_raw_parts(start, length))
        };
}

impl Wire for u64 {
    fn send(&self, out: &mut impl Write) -> Result<()> {
        leb128::write::unsigned(out, *self).map(drop)
    }

    fn receive(from: &mut impl Read) -> Result<Self> {
        leb128::read::unsigned(from).map_err(Error::other)
    }
}

impl Wire for String {
    fn send(&self, out: &mut impl Write) -> Result<()> {
        self.len().send(out)?;
        out.write_all(self.as_bytes())
    }

    fn receive(from: &mut impl Read) -> Result<Self> {
        let mut bytes = vec![0; usize::receive(from)?];
        from.read_exact(&mut bytes)?;
        String::from_utf8(bytes).map_err(Error::other)
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn send(&self, out: &mut impl Write) -> Result<()> {
        self.len().send(out)?;
        self.iter().try_for_each(|element| element.send(out))
    }

    fn receive(from: &mut impl Read) -> Result<Self> {
        let length = usize::receive(from)?;
        let mut elements = Vec::with_capacity(length);
        for _ in 0..length {
            elements.push(T::receive(from)?);
        }
        Ok(elements)
    }
}

impl Wire for Items {
    fn send(&self, out: &mut impl Write) -> Result<()> {
        self.len().send(out)?;
        self.iter().try_for_each(|item| Item::from(item).send(out))
    }

    fn receive(from: &mut impl Read) -> Result<Self> {
        (0..usize::receive(from)?).map(|_| Item::receive(from)).collect()
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn send(&self, out: &mut impl Write) -> Result<()> {
        self.0.send(out)?;
        self.1.send(out)
    }

    fn receive(from: &mut impl Read) -> Result<Self> {
        Ok((A::receive(from)?, B::receive(from)?))
    }
}
