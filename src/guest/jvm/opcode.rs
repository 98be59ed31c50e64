//! The instruction set (JVMS 6.5).

/// What follows an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    None,
    Byte,
    Short,
    Local,
    /// A local and a signed step.
    Increment,
    /// A loadable constant, by a one-byte index.
    NarrowConstant,
    Constant,
    Field,
    Method,
    InterfaceMethod,
    CallSite,
    Class,
    /// A class and a number of dimensions.
    ArrayClass,
    /// The element type of `newarray`.
    Primitive,
    Branch,
    WideBranch,
    TableSwitch,
    LookupSwitch,
    /// Another opcode, whose operands are twice as long.
    Wide,
}

impl Operand {
    /// The length of the whole instruction, or 0 if that depends on its bytes.
    const fn length(self) -> u8 {
        use Operand::*;
        match self {
            TableSwitch | LookupSwitch | Wide => 0,
            None => 1,
            Byte | Local | NarrowConstant | Primitive => 2,
            Short | Increment | Constant | Field | Method | Class | Branch => 3,
            ArrayClass => 4,
            InterfaceMethod | CallSite | WideBranch => 5,
        }
    }
}

/// What follows `opcode`, if there is such an opcode.
pub const fn operand(opcode: u8) -> Option<Operand> {
    Some(match opcode {
        16 => Operand::Byte,
        17 => Operand::Short,
        18 => Operand::NarrowConstant,
        19 | 20 => Operand::Constant,
        21..=25 | 54..=58 | 169 => Operand::Local,
        132 => Operand::Increment,
        153..=168 | 198 | 199 => Operand::Branch,
        170 => Operand::TableSwitch,
        171 => Operand::LookupSwitch,
        178..=181 => Operand::Field,
        182..=184 => Operand::Method,
        185 => Operand::InterfaceMethod,
        186 => Operand::CallSite,
        187 | 189 | 192 | 193 => Operand::Class,
        188 => Operand::Primitive,
        196 => Operand::Wide,
        197 => Operand::ArrayClass,
        200 | 201 => Operand::WideBranch,
        202.. => return None,
        _ => Operand::None,
    })
}

/// By opcode, the length of the instruction; 0 if it varies or there is none.
pub static LENGTHS: [u8; 256] = {
    let (mut lengths, mut opcode) = ([0; 256], 0);
    while let Some(operand) = operand(opcode) {
        lengths[opcode as usize] = operand.length();
        opcode += 1;
    }
    lengths
};
