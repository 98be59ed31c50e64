//! What HotSpot checks when it loads and links a class, short of following types (JVMS 4.8, 4.9).
//!
//! An error is something that HotSpot refuses. Where it is more lenient than the specification, so
//! is this, and damage that only reflection would meet is a warning. HotSpot skips an attribute
//! that is misplaced or newer than its class, `ConstantValue` on an instance field, and a Java 6
//! stack map that does not fit its code.
//!
//! HotSpot 17 decides for classes up to Java 17, with the checks of names that it skips for the
//! class path and applies to other class loaders. HotSpot 25 differs in three corners. It refuses a
//! class name that ends in `/` before Java 5. It accepts a `jsr` as the last instruction, and an
//! initializer with a wrong descriptor that no `Methodref` names.

mod attributes;
mod code;
mod constants;
mod context;
mod debug_tables;
mod flags;
mod frames;
mod grammar;
mod header;
mod inner_classes;
mod members;

use super::attribute::Holder;
use super::class::{Class, Member};
use super::code::Code;
use super::version::JAVA_6;
use crate::model::{Model, Result};
use code::Verifier;
use context::Context;
use frames::Refusal;

pub fn class(class: &Class, model: &mut Model) {
    let cx = &mut Context::new(class, model);
    header::version(cx);
    constants::all(cx);
    let result = header::declaration(cx);
    cx.report(result);
    members::fields(cx);
    let methods = members::methods(cx);
    for (result, (method, _)) in verify(cx, &methods).into_iter().zip(&methods) {
        cx.report(result.map_err(|error| error.within(class.member_name(method))));
    }
    let result = attributes::list(cx, class.attributes, Holder::Class, None);
    cx.report(result);
}

/// Checks the code of each method by the rules of the verifier that HotSpot would use.
fn verify<'a>(cx: &Context<'a>, methods: &[(&Member, Code<'a>)]) -> Vec<Result<()>> {
    let by = |verifier| -> Vec<_> {
        methods.iter().map(|(method, body)| code::verify(cx, method, body, verifier)).collect()
    };
    let major = cx.class.major;
    let mut results = by(if major < JAVA_6 { Verifier::Inference } else { Verifier::Frames });
    // Stack maps are optional in Java 6: if they do not fit, the whole class goes to the old verifier.
    let does_not_fit = |result: &_| matches!(result, Err(Refusal::Code(_)));
    if major == JAVA_6 && results.iter().any(does_not_fit) {
        results = by(Verifier::Inference);
    }
    let error = |(Refusal::Code(error) | Refusal::StackMap(error))| error;
    results.into_iter().map(|result| result.map_err(error)).collect()
}
