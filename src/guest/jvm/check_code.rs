//! The constraints on the code of a method that hold whatever its types are (JVMS 4.9).

use super::code::{Code, Instruction, index_at};
use super::names;
use super::opcode::{LDC2_W, Operand};
use super::pool::{LOADABLE, METHODS, Pool, Tag};
use super::stack::{self, Descriptors};
use crate::model::{Error, Result};

pub fn code(pool: &Pool, descriptors: &Descriptors, code: &Code) -> Result<()> {
    let size = code.bytecode.rest().len();
    if !(1..=0xffff).contains(&size) {
        let message = format!("{size} bytes of code, where 1 to 65,535 are allowed");
        return Err(code.bytecode.error(message));
    }
    let instructions = code.instructions()?;
    let starts = |pc: i64| index_at(&instructions, pc).is_some();
    for instruction in &instructions {
        let offset = code.offset_of(instruction);
        if let Some(index) = instruction.constant() {
            pool.expect(index, constants_of(instruction), offset + 1)?;
        }
        if let Some(target) = instruction.targets().into_iter().find(|&target| !starts(target)) {
            let message = format!("a jump to {target}, where no instruction starts");
            return Err(Error::at(offset, message));
        }
        if let Some(fault) = operand_fault(pool, descriptors, code, instruction) {
            let (mnemonic, pc) = (instruction.mnemonic(), instruction.pc);
            return Err(Error::at(offset, format!("{mnemonic} at {pc} {fault}")));
        }
    }
    for handler in code.exception_table() {
        let [start, end, target] = [handler.start, handler.end, handler.target].map(i64::from);
        if !(start < end && starts(start) && (starts(end) || end == size as i64) && starts(target))
        {
            let message =
                format!("the handler at {target} for {start}..{end} does not lie on instructions");
            return Err(Error::at(handler.offset, message));
        }
        if handler.class != 0 {
            pool.expect(handler.class, &[Tag::Class], handler.offset + 6)?;
        }
    }
    stack::depths(descriptors, code, &instructions).fault.map_or(Ok(()), Err)
}

fn constants_of(instruction: &Instruction) -> &'static [Tag] {
    match instruction.operand() {
        Operand::Field => &[Tag::Fieldref],
        Operand::Method => METHODS,
        Operand::InterfaceMethod => &[Tag::InterfaceMethodref],
        Operand::CallSite => &[Tag::InvokeDynamic],
        Operand::Class | Operand::ArrayClass => &[Tag::Class],
        _ => LOADABLE,
    }
}

fn operand_fault(
    pool: &Pool,
    descriptors: &Descriptors,
    code: &Code,
    instruction: &Instruction,
) -> Option<String> {
    if let Some(local) = instruction.local() {
        let width = if instruction.mnemonic().starts_with(['l', 'd']) { 2 } else { 1 };
        let (needed, declared) = (u32::from(local) + width, code.max_locals);
        let fault = || format!("needs {needed} locals, and max_locals is {declared}");
        return (needed > declared.into()).then(fault);
    }
    let last = instruction.last_byte();
    match instruction.operand() {
        Operand::NarrowConstant | Operand::Constant => {
            let index = instruction.constant()?;
            let slots = match pool.get(index)?.tag {
                Tag::Long | Tag::Double => 2,
                Tag::Dynamic => descriptors.slots(index)?.1,
                _ => 1,
            };
            let fits = (slots == 2) == (instruction.opcode == LDC2_W);
            (!fits).then(|| format!("cannot load constant #{index}, whose width is {slots}"))
        }
        Operand::InterfaceMethod => {
            let slots = descriptors.slots(instruction.constant()?)?.0 + 1;
            let count = u32::from(instruction.bytes[3]);
            (count != slots).then(|| format!("counts {count} slots of arguments, not {slots}"))
        }
        Operand::Primitive if names::primitive(last).is_none() => {
            Some(format!("has the unknown element type {last}"))
        }
        Operand::ArrayClass if last == 0 => Some("has no dimensions".into()),
        Operand::LookupSwitch if !instruction.keys().is_sorted_by(|a, b| a < b) => {
            Some("has keys that are not in rising order".into())
        }
        _ => None,
    }
}
