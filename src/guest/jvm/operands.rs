//! Instructions and constants as text, with their names resolved and escaped.

use super::class::{Class, indexes};
use super::code::Instruction;
use super::names;
use super::opcode::{Operand, WIDE};
use super::pool::{Constant, Tag};
use crate::java::mutf8;
use crate::listing::escape;
use crate::reader::Reader;
use std::cell::OnceCell;
use std::fmt::Debug;

/// The name of each `reference_kind` of a method handle, starting from 1.
const HANDLE_KINDS: [&str; 9] = [
    "getField",
    "getStatic",
    "putField",
    "putStatic",
    "invokeVirtual",
    "invokeStatic",
    "invokeSpecial",
    "newInvokeSpecial",
    "invokeInterface",
];

pub struct Operands<'a> {
    class: &'a Class<'a>,
    bootstrap_methods: Vec<(u16, Reader<'a>)>,
    /// By constant, the text of a field or a method, since many instructions name the same one.
    members: Vec<OnceCell<String>>,
}

impl<'a> Operands<'a> {
    pub fn of(class: &'a Class<'a>) -> Self {
        let members = vec![OnceCell::new(); class.pool.slots().len()];
        Operands { class, bootstrap_methods: class.bootstrap_methods(), members }
    }

    /// Adds the mnemonic and the operands.
    pub fn line(&self, instruction: &Instruction, out: &mut String) {
        let wide = if instruction.bytes[0] == WIDE { "wide " } else { "" };
        out.extend([wide, instruction.mnemonic()]);
        let index = instruction.constant().unwrap_or(0);
        let (local, last) = (instruction.local().unwrap_or(0), instruction.last_byte());
        let operands = match instruction.operand() {
            Operand::None | Operand::Wide | Operand::TableSwitch | Operand::LookupSwitch => return,
            Operand::Field | Operand::Method | Operand::InterfaceMethod => {
                return match self.members.get(usize::from(index)) {
                    Some(known) => out.extend([" ", known.get_or_init(|| self.member(index))]),
                    None => out.extend([" ", &self.member(index)]),
                };
            }
            Operand::Byte | Operand::Short => instruction.immediate().to_string(),
            Operand::Local => local.to_string(),
            Operand::Increment => format!("{local}, {}", instruction.immediate()),
            Operand::NarrowConstant | Operand::Constant | Operand::CallSite => self.constant(index),
            Operand::Class => self.class_name(index),
            Operand::ArrayClass => format!("{}, {last}", self.class_name(index)),
            Operand::Primitive => names::primitive(last).map_or(last.to_string(), String::from),
            Operand::Branch | Operand::WideBranch => format!("L{}", instruction.targets()[0]),
        };
        out.extend([" ", &operands]);
    }

    /// What goes under that line: the cases of a switch, or the bootstrap method of a dynamic constant.
    pub fn details(&self, instruction: &Instruction) -> Vec<String> {
        if matches!(instruction.operand(), Operand::TableSwitch | Operand::LookupSwitch) {
            let targets = instruction.targets();
            let cases = instruction.keys().into_iter().zip(&targets[1..]);
            let cases = cases.map(|(key, target)| format!("case {key}: L{target}"));
            return cases.chain([format!("default: L{}", targets[0])]).collect();
        }
        let dynamic = instruction.constant().and_then(|index| self.class.pool.get(index));
        let bootstrap = dynamic
            .filter(|constant| matches!(constant.tag, Tag::Dynamic | Tag::InvokeDynamic))
            .and_then(|constant| self.bootstrap_methods.get(usize::from(constant.index(0))));
        let Some(&(handle, arguments)) = bootstrap else { return Vec::new() };
        // The parameters of a bootstrap method are left out, because they are long and nearly the
        // same for all.
        let method = self.class.pool.get(handle).map_or(0, |handle| handle.index(1));
        let method = self.member(method);
        let method = method.split_once('(').map_or(&*method, |(name, _)| name);
        let arguments = indexes(arguments).map(|index| format!("with {}", self.constant(index)));
        [format!("via {method}")].into_iter().chain(arguments).collect()
    }

    pub fn class_name(&self, index: u16) -> String {
        escape::name(&self.class.class_name(index)).into()
    }

    /// Formats a member as `size: int` or `get(int): java.lang.Object`.
    pub fn name_and_type(&self, name: u16, descriptor: u16) -> String {
        escape::name(&(self.class.text(name) + &self.class.signature(descriptor))).into()
    }

    /// A loadable constant or a call site. Anything else shows as its index.
    pub fn constant(&self, index: u16) -> String {
        let text = self.class.pool.get(index).and_then(|constant| self.value(index, constant));
        text.unwrap_or_else(|| format!("#{index}"))
    }

    fn value(&self, index: u16, constant: Constant) -> Option<String> {
        let (pool, body) = (&self.class.pool, constant.body);
        Some(match constant.tag {
            Tag::Integer => i32::from_be_bytes(*body.first_chunk()?).to_string(),
            Tag::Long => format!("{}L", i64::from_be_bytes(*body.first_chunk()?)),
            Tag::Float => real(f32::from_be_bytes(*body.first_chunk()?), "Float", "f"),
            Tag::Double => real(f64::from_be_bytes(*body.first_chunk()?), "Double", ""),
            Tag::String => escape::quoted(mutf8::utf16(pool.utf8(constant.index(0))?), '"'),
            Tag::Class => format!("{}.class", self.class_name(index)),
            Tag::MethodType => escape::name(&self.class.signature(constant.index(0))).into(),
            Tag::MethodHandle => {
                let kind = HANDLE_KINDS.get(usize::from(body[0]).checked_sub(1)?)?;
                format!("REF_{kind} {}", self.member(constant.index(1)))
            }
            Tag::Dynamic | Tag::InvokeDynamic => {
                let (name, descriptor) = pool.name_and_type(index)?;
                self.name_and_type(name, descriptor)
            }
            _ => return None,
        })
    }

    fn member(&self, index: u16) -> String {
        let pool = &self.class.pool;
        match (pool.get(index), pool.name_and_type(index)) {
            (Some(member), Some((name, descriptor))) => {
                let owner = self.class_name(member.index(0));
                format!("{owner}.{}", self.name_and_type(name, descriptor))
            }
            _ => format!("#{index}"),
        }
    }
}

/// Formats a number as Java source spells it, with the fewest digits that give the same number
/// back.
fn real(number: impl Debug, class: &str, suffix: &str) -> String {
    match format!("{number:?}").as_str() {
        "NaN" => format!("{class}.NaN"),
        "inf" => format!("{class}.POSITIVE_INFINITY"),
        "-inf" => format!("{class}.NEGATIVE_INFINITY"),
        digits => format!("{digits}{suffix}"),
    }
}
