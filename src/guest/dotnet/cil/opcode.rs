//! Every opcode, with its operand, its effect on the stack and its way of ending (ECMA-335 III).

/// The first byte of each opcode that has two.
pub const ESCAPE: u8 = 0xfe;

/// What follows an opcode.
#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Shape {
    Nothing,
    U8, I8, I32, I64, F32, F64,
    /// The index of an argument or a local.
    Variable, ShortVariable,
    Target, ShortTarget,
    /// A count, and then that many targets.
    Targets,
    Method, Field, Type, Signature, Text,
    /// A method, a field or a type.
    Member,
}

impl Shape {
    pub const fn is_token(self) -> bool {
        use Shape::*;
        matches!(self, Method | Field | Type | Signature | Text | Member)
    }

    /// The size of the operand in bytes. For `Targets` it covers only the count.
    pub const fn size(self) -> u8 {
        match self {
            Shape::Nothing => 0,
            Shape::U8 | Shape::I8 | Shape::ShortVariable | Shape::ShortTarget => 1,
            Shape::Variable => 2,
            Shape::I64 | Shape::F64 => 8,
            _ => 4,
        }
    }
}

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flow {
    Next,
    /// The opcode modifies the next instruction, so nothing may jump between the two.
    Prefix,
    /// The signature of the callee says what is popped and pushed.
    Call,
    /// Control goes to a target or to the next instruction.
    Choose,
    Branch,
    /// The stack is emptied, and control goes to a target that may be outside the region.
    Leave,
    Return,
    /// Control goes to another method and does not come back.
    Jump,
    Throw,
    EndFinally,
    EndFilter,
}

#[derive(Debug, PartialEq)]
pub struct Op {
    pub code: u16,
    pub name: &'static str,
    pub shape: Shape,
    /// How many values it pops, not counting the arguments of a call.
    pub pops: u8,
    pub pushes: u8,
    pub flow: Flow,
}

impl Op {
    /// Finds an opcode by its name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Op> {
        OPS.iter().find(|op| op.name.eq_ignore_ascii_case(name))
    }

    pub fn of(code: u16) -> Option<&'static Op> {
        OPS.get(usize::from(INDEXES[slot(code)]))
    }

    /// The form of this opcode that has a larger operand, or the opcode itself if there is none.
    pub fn long(&'static self) -> &'static Op {
        self.name.strip_suffix(".s").and_then(Op::named).unwrap_or(self)
    }

    /// The size of the opcode and its operand in bytes, without the targets of a `switch`.
    pub const fn size(&self) -> u8 {
        1 + (self.code > 0xff) as u8 + self.shape.size()
    }

    pub fn falls_through(&self) -> bool {
        matches!(self.flow, Flow::Next | Flow::Prefix | Flow::Call | Flow::Choose)
    }

    /// Whether it reads, writes or takes the address of a local.
    pub fn is_about_local(&self) -> bool {
        self.name.starts_with("ldloc") || self.name.starts_with("stloc")
    }

    pub fn is_about_argument(&self) -> bool {
        self.name.starts_with("ldarg") || self.name.starts_with("starg")
    }

    /// Whether this prefix can stand before `next`, which is no prefix (III.2).
    pub fn can_modify(&self, next: &Op) -> bool {
        let family = next.name.split('.').next().unwrap_or_default();
        let touches_memory = matches!(
            family,
            "ldind" | "stind" | "ldfld" | "stfld" | "ldobj" | "stobj" | "initblk" | "cpblk"
        );
        match self.name {
            "tail." => matches!(family, "call" | "calli" | "callvirt"),
            "constrained." => matches!(family, "callvirt" | "call" | "ldftn"),
            "readonly." => matches!(family, "ldelema" | "call" | "callvirt"),
            "unaligned." => touches_memory,
            "volatile." => touches_memory || matches!(family, "ldsfld" | "stsfld"),
            _ => true,
        }
    }
}

const fn slot(code: u16) -> usize {
    (code & 0xff) as usize + if code > 0xff { 256 } else { 0 }
}

/// The place in `OPS` of each opcode.
static INDEXES: [u8; 512] = {
    let (mut indexes, mut index) = ([u8::MAX; 512], 0);
    while index < OPS.len() {
        indexes[slot(OPS[index].code)] = index as u8;
        index += 1;
    }
    indexes
};

/// The size of the instruction that each byte begins, or 0 if that byte alone does not tell.
pub static SIZES: [u8; 256] = {
    let (mut sizes, mut index) = ([0; 256], 0);
    while OPS[index].code <= 0xff {
        if !matches!(OPS[index].shape, Shape::Targets) {
            sizes[OPS[index].code as usize] = OPS[index].size();
        }
        index += 1;
    }
    sizes
};

macro_rules! ops {
    ($($code:literal $name:literal $shape:ident $pops:literal $pushes:literal $flow:ident,)*) => {
        pub static OPS: [Op; 219] = [$(
            Op { code: $code, name: $name, shape: Shape::$shape, pops: $pops, pushes: $pushes, flow: Flow::$flow },
        )*];
    };
}

ops! {
    0x00 "nop" Nothing 0 0 Next,              0x01 "break" Nothing 0 0 Next,
    0x02 "ldarg.0" Nothing 0 1 Next,          0x03 "ldarg.1" Nothing 0 1 Next,
    0x04 "ldarg.2" Nothing 0 1 Next,          0x05 "ldarg.3" Nothing 0 1 Next,
    0x06 "ldloc.0" Nothing 0 1 Next,          0x07 "ldloc.1" Nothing 0 1 Next,
    0x08 "ldloc.2" Nothing 0 1 Next,          0x09 "ldloc.3" Nothing 0 1 Next,
    0x0a "stloc.0" Nothing 1 0 Next,          0x0b "stloc.1" Nothing 1 0 Next,
    0x0c "stloc.2" Nothing 1 0 Next,          0x0d "stloc.3" Nothing 1 0 Next,
    0x0e "ldarg.s" ShortVariable 0 1 Next,    0x0f "ldarga.s" ShortVariable 0 1 Next,
    0x10 "starg.s" ShortVariable 1 0 Next,    0x11 "ldloc.s" ShortVariable 0 1 Next,
    0x12 "ldloca.s" ShortVariable 0 1 Next,   0x13 "stloc.s" ShortVariable 1 0 Next,
    0x14 "ldnull" Nothing 0 1 Next,           0x15 "ldc.i4.m1" Nothing 0 1 Next,
    0x16 "ldc.i4.0" Nothing 0 1 Next,         0x17 "ldc.i4.1" Nothing 0 1 Next,
    0x18 "ldc.i4.2" Nothing 0 1 Next,         0x19 "ldc.i4.3" Nothing 0 1 Next,
    0x1a "ldc.i4.4" Nothing 0 1 Next,         0x1b "ldc.i4.5" Nothing 0 1 Next,
    0x1c "ldc.i4.6" Nothing 0 1 Next,         0x1d "ldc.i4.7" Nothing 0 1 Next,
    0x1e "ldc.i4.8" Nothing 0 1 Next,         0x1f "ldc.i4.s" I8 0 1 Next,
    0x20 "ldc.i4" I32 0 1 Next,               0x21 "ldc.i8" I64 0 1 Next,
    0x22 "ldc.r4" F32 0 1 Next,               0x23 "ldc.r8" F64 0 1 Next,
    0x25 "dup" Nothing 1 2 Next,              0x26 "pop" Nothing 1 0 Next,
    0x27 "jmp" Method 0 0 Jump,               0x28 "call" Method 0 0 Call,
    0x29 "calli" Signature 0 0 Call,          0x2a "ret" Nothing 0 0 Return,
    0x2b "br.s" ShortTarget 0 0 Branch,       0x2c "brfalse.s" ShortTarget 1 0 Choose,
    0x2d "brtrue.s" ShortTarget 1 0 Choose,   0x2e "beq.s" ShortTarget 2 0 Choose,
    0x2f "bge.s" ShortTarget 2 0 Choose,      0x30 "bgt.s" ShortTarget 2 0 Choose,
    0x31 "ble.s" ShortTarget 2 0 Choose,      0x32 "blt.s" ShortTarget 2 0 Choose,
    0x33 "bne.un.s" ShortTarget 2 0 Choose,   0x34 "bge.un.s" ShortTarget 2 0 Choose,
    0x35 "bgt.un.s" ShortTarget 2 0 Choose,   0x36 "ble.un.s" ShortTarget 2 0 Choose,
    0x37 "blt.un.s" ShortTarget 2 0 Choose,   0x38 "br" Target 0 0 Branch,
    0x39 "brfalse" Target 1 0 Choose,         0x3a "brtrue" Target 1 0 Choose,
    0x3b "beq" Target 2 0 Choose,             0x3c "bge" Target 2 0 Choose,
    0x3d "bgt" Target 2 0 Choose,             0x3e "ble" Target 2 0 Choose,
    0x3f "blt" Target 2 0 Choose,             0x40 "bne.un" Target 2 0 Choose,
    0x41 "bge.un" Target 2 0 Choose,          0x42 "bgt.un" Target 2 0 Choose,
    0x43 "ble.un" Target 2 0 Choose,          0x44 "blt.un" Target 2 0 Choose,
    0x45 "switch" Targets 1 0 Choose,         0x46 "ldind.i1" Nothing 1 1 Next,
    0x47 "ldind.u1" Nothing 1 1 Next,         0x48 "ldind.i2" Nothing 1 1 Next,
    0x49 "ldind.u2" Nothing 1 1 Next,         0x4a "ldind.i4" Nothing 1 1 Next,
    0x4b "ldind.u4" Nothing 1 1 Next,         0x4c "ldind.i8" Nothing 1 1 Next,
    0x4d "ldind.i" Nothing 1 1 Next,          0x4e "ldind.r4" Nothing 1 1 Next,
    0x4f "ldind.r8" Nothing 1 1 Next,         0x50 "ldind.ref" Nothing 1 1 Next,
    0x51 "stind.ref" Nothing 2 0 Next,        0x52 "stind.i1" Nothing 2 0 Next,
    0x53 "stind.i2" Nothing 2 0 Next,         0x54 "stind.i4" Nothing 2 0 Next,
    0x55 "stind.i8" Nothing 2 0 Next,         0x56 "stind.r4" Nothing 2 0 Next,
    0x57 "stind.r8" Nothing 2 0 Next,         0x58 "add" Nothing 2 1 Next,
    0x59 "sub" Nothing 2 1 Next,              0x5a "mul" Nothing 2 1 Next,
    0x5b "div" Nothing 2 1 Next,              0x5c "div.un" Nothing 2 1 Next,
    0x5d "rem" Nothing 2 1 Next,              0x5e "rem.un" Nothing 2 1 Next,
    0x5f "and" Nothing 2 1 Next,              0x60 "or" Nothing 2 1 Next,
    0x61 "xor" Nothing 2 1 Next,              0x62 "shl" Nothing 2 1 Next,
    0x63 "shr" Nothing 2 1 Next,              0x64 "shr.un" Nothing 2 1 Next,
    0x65 "neg" Nothing 1 1 Next,              0x66 "not" Nothing 1 1 Next,
    0x67 "conv.i1" Nothing 1 1 Next,          0x68 "conv.i2" Nothing 1 1 Next,
    0x69 "conv.i4" Nothing 1 1 Next,          0x6a "conv.i8" Nothing 1 1 Next,
    0x6b "conv.r4" Nothing 1 1 Next,          0x6c "conv.r8" Nothing 1 1 Next,
    0x6d "conv.u4" Nothing 1 1 Next,          0x6e "conv.u8" Nothing 1 1 Next,
    0x6f "callvirt" Method 0 0 Call,          0x70 "cpobj" Type 2 0 Next,
    0x71 "ldobj" Type 1 1 Next,               0x72 "ldstr" Text 0 1 Next,
    0x73 "newobj" Method 0 1 Call,            0x74 "castclass" Type 1 1 Next,
    0x75 "isinst" Type 1 1 Next,              0x76 "conv.r.un" Nothing 1 1 Next,
    0x79 "unbox" Type 1 1 Next,               0x7a "throw" Nothing 1 0 Throw,
    0x7b "ldfld" Field 1 1 Next,              0x7c "ldflda" Field 1 1 Next,
    0x7d "stfld" Field 2 0 Next,              0x7e "ldsfld" Field 0 1 Next,
    0x7f "ldsflda" Field 0 1 Next,            0x80 "stsfld" Field 1 0 Next,
    0x81 "stobj" Type 2 0 Next,               0x82 "conv.ovf.i1.un" Nothing 1 1 Next,
    0x83 "conv.ovf.i2.un" Nothing 1 1 Next,   0x84 "conv.ovf.i4.un" Nothing 1 1 Next,
    0x85 "conv.ovf.i8.un" Nothing 1 1 Next,   0x86 "conv.ovf.u1.un" Nothing 1 1 Next,
    0x87 "conv.ovf.u2.un" Nothing 1 1 Next,   0x88 "conv.ovf.u4.un" Nothing 1 1 Next,
    0x89 "conv.ovf.u8.un" Nothing 1 1 Next,   0x8a "conv.ovf.i.un" Nothing 1 1 Next,
    0x8b "conv.ovf.u.un" Nothing 1 1 Next,    0x8c "box" Type 1 1 Next,
    0x8d "newarr" Type 1 1 Next,              0x8e "ldlen" Nothing 1 1 Next,
    0x8f "ldelema" Type 2 1 Next,             0x90 "ldelem.i1" Nothing 2 1 Next,
    0x91 "ldelem.u1" Nothing 2 1 Next,        0x92 "ldelem.i2" Nothing 2 1 Next,
    0x93 "ldelem.u2" Nothing 2 1 Next,        0x94 "ldelem.i4" Nothing 2 1 Next,
    0x95 "ldelem.u4" Nothing 2 1 Next,        0x96 "ldelem.i8" Nothing 2 1 Next,
    0x97 "ldelem.i" Nothing 2 1 Next,         0x98 "ldelem.r4" Nothing 2 1 Next,
    0x99 "ldelem.r8" Nothing 2 1 Next,        0x9a "ldelem.ref" Nothing 2 1 Next,
    0x9b "stelem.i" Nothing 3 0 Next,         0x9c "stelem.i1" Nothing 3 0 Next,
    0x9d "stelem.i2" Nothing 3 0 Next,        0x9e "stelem.i4" Nothing 3 0 Next,
    0x9f "stelem.i8" Nothing 3 0 Next,        0xa0 "stelem.r4" Nothing 3 0 Next,
    0xa1 "stelem.r8" Nothing 3 0 Next,        0xa2 "stelem.ref" Nothing 3 0 Next,
    0xa3 "ldelem" Type 2 1 Next,              0xa4 "stelem" Type 3 0 Next,
    0xa5 "unbox.any" Type 1 1 Next,           0xb3 "conv.ovf.i1" Nothing 1 1 Next,
    0xb4 "conv.ovf.u1" Nothing 1 1 Next,      0xb5 "conv.ovf.i2" Nothing 1 1 Next,
    0xb6 "conv.ovf.u2" Nothing 1 1 Next,      0xb7 "conv.ovf.i4" Nothing 1 1 Next,
    0xb8 "conv.ovf.u4" Nothing 1 1 Next,      0xb9 "conv.ovf.i8" Nothing 1 1 Next,
    0xba "conv.ovf.u8" Nothing 1 1 Next,      0xc2 "refanyval" Type 1 1 Next,
    0xc3 "ckfinite" Nothing 1 1 Next,         0xc6 "mkrefany" Type 1 1 Next,
    0xd0 "ldtoken" Member 0 1 Next,           0xd1 "conv.u2" Nothing 1 1 Next,
    0xd2 "conv.u1" Nothing 1 1 Next,          0xd3 "conv.i" Nothing 1 1 Next,
    0xd4 "conv.ovf.i" Nothing 1 1 Next,       0xd5 "conv.ovf.u" Nothing 1 1 Next,
    0xd6 "add.ovf" Nothing 2 1 Next,          0xd7 "add.ovf.un" Nothing 2 1 Next,
    0xd8 "mul.ovf" Nothing 2 1 Next,          0xd9 "mul.ovf.un" Nothing 2 1 Next,
    0xda "sub.ovf" Nothing 2 1 Next,          0xdb "sub.ovf.un" Nothing 2 1 Next,
    0xdc "endfinally" Nothing 0 0 EndFinally, 0xdd "leave" Target 0 0 Leave,
    0xde "leave.s" ShortTarget 0 0 Leave,     0xdf "stind.i" Nothing 2 0 Next,
    0xe0 "conv.u" Nothing 1 1 Next,           0xfe00 "arglist" Nothing 0 1 Next,
    0xfe01 "ceq" Nothing 2 1 Next,            0xfe02 "cgt" Nothing 2 1 Next,
    0xfe03 "cgt.un" Nothing 2 1 Next,         0xfe04 "clt" Nothing 2 1 Next,
    0xfe05 "clt.un" Nothing 2 1 Next,         0xfe06 "ldftn" Method 0 1 Next,
    0xfe07 "ldvirtftn" Method 1 1 Next,       0xfe09 "ldarg" Variable 0 1 Next,
    0xfe0a "ldarga" Variable 0 1 Next,        0xfe0b "starg" Variable 1 0 Next,
    0xfe0c "ldloc" Variable 0 1 Next,         0xfe0d "ldloca" Variable 0 1 Next,
    0xfe0e "stloc" Variable 1 0 Next,         0xfe0f "localloc" Nothing 1 1 Next,
    0xfe11 "endfilter" Nothing 1 0 EndFilter, 0xfe12 "unaligned." U8 0 0 Prefix,
    0xfe13 "volatile." Nothing 0 0 Prefix,    0xfe14 "tail." Nothing 0 0 Prefix,
    0xfe15 "initobj" Type 1 0 Next,           0xfe16 "constrained." Type 0 0 Prefix,
    0xfe17 "cpblk" Nothing 3 0 Next,          0xfe18 "initblk" Nothing 3 0 Next,
    0xfe19 "no." U8 0 0 Prefix,               0xfe1a "rethrow" Nothing 0 0 Throw,
    0xfe1c "sizeof" Type 0 1 Next,            0xfe1d "refanytype" Nothing 1 1 Next,
    0xfe1e "readonly." Nothing 0 0 Prefix,
}
