//! Names as Java source spells them.

use super::class::{Class, Member};
use crate::java::descriptor::{field_type, member_name, method_type};
use crate::java::mutf8::text;

/// The element type of `newarray`.
pub fn primitive(code: u8) -> Option<&'static str> {
    let types = ["boolean", "char", "float", "double", "byte", "short", "int", "long"];
    types.get(usize::from(code).checked_sub(4)?).copied()
}

/// These never fail. A name that is missing from the pool is shown as its index.
impl Class<'_> {
    pub fn text(&self, index: u16) -> String {
        self.pool.utf8(index).map_or_else(|| format!("#{index}"), text)
    }

    /// The name of a class as source spells it, such as `java.util.Map$Entry` or `int[]`.
    pub fn class_name(&self, index: u16) -> String {
        let Some(name) = self.pool.class(index).map(text) else { return format!("#{index}") };
        let array = name.starts_with('[').then(|| field_type(&name)).flatten();
        array.unwrap_or_else(|| name.replace('/', "."))
    }

    /// What follows the name of a member: `: int`, or `(long, long): int`.
    pub fn signature(&self, descriptor: u16) -> String {
        let descriptor = self.text(descriptor);
        match method_type(&descriptor) {
            Some((parameters, result)) => format!("({}): {result}", parameters.join(", ")),
            None => format!(": {}", field_type(&descriptor).unwrap_or(descriptor)),
        }
    }

    pub fn member_name(&self, member: &Member) -> String {
        member_name(self.text(member.name), &self.text(member.descriptor))
    }
}
