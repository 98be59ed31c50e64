//! Which attributes a JVM reads, how often each may come, and whether it fits its layout (JVMS 4.7).

use super::context::Context;
use super::grammar::Form;
use super::inner_classes;
use crate::java::mutf8;
use crate::jvm::attribute::{Attribute, Attributes, Holder};
use crate::jvm::class::{ACC_STATIC, Member};
use crate::jvm::layout::{self, Element, MAX_NESTING, element_value, target};
use crate::jvm::pool::Tag;
use crate::jvm::version::{JAVA_5, JAVA_6, JAVA_7, JAVA_11, JAVA_16, JAVA_17};
use crate::model::{Error, Result};
use crate::reader::Reader;

/// Checks the attributes of the class, or those of `member` or of its code.
pub fn list<'a>(
    cx: &mut Context<'a>,
    list: Attributes<'a>,
    holder: Holder,
    member: Option<&Member>,
) -> Result<()> {
    let (class, mut seen) = (cx.class, Vec::new());
    for attribute in list.iter(&class.pool) {
        let Attribute { name, body } = attribute?;
        let Some(layout) = layout::of(name, holder).filter(|_| is_read(cx, name, member)) else {
            continue;
        };
        let within = |error: Error| error.within(mutf8::text(name));
        if !may_repeat(name, holder) {
            if seen.contains(&name) {
                return Err(within(Error::at(body.offset() - 6, "there may be only one")));
            }
            seen.push(name);
        }
        match name {
            b"InnerClasses" => inner_classes::table(cx, body).map_err(within)?,
            b"MethodParameters" => {
                let length_alone = [Element::ShortList(&[Element::Bytes(4)])];
                content(cx, &length_alone, body).map_err(within)?;
            }
            _ if !is_annotation(name) => content(cx, layout, body).map_err(within)?,
            _ => {}
        }
        if (is_annotation(name) || name == b"MethodParameters")
            && let Err(error) = content(cx, layout, body)
        {
            let mut error = within(error);
            error.0.message += "; a JVM loads this, but tools and reflection may fail on it";
            let owner = member.map(|member| class.member_name(member));
            cx.model.problem(owner.into_iter().fold(error, Error::within).warning());
        }
    }
    Ok(())
}

/// A JVM skips an attribute that is newer than the class, as it skips one that it does not know.
fn is_read(cx: &Context, name: &[u8], member: Option<&Member>) -> bool {
    let since = match name {
        b"ConstantValue" => return member.is_some_and(|field| field.access & ACC_STATIC != 0),
        b"StackMap" => return false,
        _ if name.starts_with(b"Module") => return cx.is_module(),
        _ if is_annotation(name) => JAVA_5,
        b"Signature" | b"EnclosingMethod" | b"LocalVariableTypeTable" => JAVA_5,
        b"StackMapTable" => JAVA_6,
        b"BootstrapMethods" => JAVA_7,
        b"NestHost" | b"NestMembers" => JAVA_11,
        b"Record" => JAVA_16,
        b"PermittedSubclasses" => JAVA_17,
        _ => 0,
    };
    cx.class.major >= since
}

fn is_annotation(name: &[u8]) -> bool {
    name.ends_with(b"Annotations") || name == b"AnnotationDefault"
}

fn may_repeat(name: &[u8], holder: Holder) -> bool {
    match holder {
        Holder::Code => name != b"StackMapTable",
        _ => matches!(name, b"Synthetic" | b"Deprecated"),
    }
}

fn content<'a>(cx: &mut Context<'a>, layout: &[Element], mut body: Reader<'a>) -> Result<()> {
    elements(cx, layout, &mut body, 0)?;
    body.finish("its content")
}

fn elements<'a>(
    cx: &mut Context<'a>,
    layout: &[Element],
    body: &mut Reader<'a>,
    depth: u32,
) -> Result<()> {
    if depth > MAX_NESTING {
        return Err(body.error("annotations nest too deeply"));
    }
    for element in layout {
        let offset = body.offset();
        match element {
            Element::Bytes(length) => body.skip(*length)?,
            Element::OptionalRef(_) if body.rest().starts_with(&[0, 0]) => body.skip(2)?,
            Element::Ref(tags) | Element::OptionalRef(tags) => {
                cx.class.pool.reference(body, tags)?
            }
            Element::Type => cx.class.pool.reference(body, &[Tag::Utf8])?,
            Element::FieldName => _ = cx.string(body.u16_be()?, Form::FieldName, offset)?,
            Element::FieldDescriptor => {
                cx.string(body.u16_be()?, Form::FieldDescriptor, offset)?;
            }
            Element::List(item) => {
                (0..body.u16_be()?).try_for_each(|_| elements(cx, item, body, depth + 1))?
            }
            Element::ShortList(item) => {
                (0..body.u8()?).try_for_each(|_| elements(cx, item, body, depth + 1))?
            }
            Element::AnnotationValue => elements(cx, element_value(body)?, body, depth + 1)?,
            Element::Target => elements(cx, target(body)?, body, depth + 1)?,
            Element::Attributes => {
                list(cx, Attributes::read(body)?, Holder::RecordComponent, None)?
            }
            Element::Opaque => body.skip(body.rest().len())?,
        }
    }
    Ok(())
}
