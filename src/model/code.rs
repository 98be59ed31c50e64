//! The code of a function, with what is known of each instruction.

#[derive(Debug, Default)]
pub struct Routine {
    /// The position of its module, in a file that can have several.
    pub module: Option<usize>,
    pub index: u32,
    pub name: Option<String>,
    /// The place in the file from which the offsets of its steps count.
    pub start: u64,
    pub bytes: u64,
    /// Its type, and then its locals if it has any.
    pub declarations: Vec<String>,
    /// The hint of the whole function, in words.
    pub hint: Option<String>,
    /// It is there if the function has a profile.
    pub runs: Option<Runs>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Runs {
    pub calls: u64,
    /// Without those of its callees.
    pub instructions: u64,
}

/// An instruction.
#[derive(Debug, Default)]
pub struct Step {
    pub offset: u32,
    /// How many blocks are around it.
    pub nesting: usize,
    pub text: String,
    /// The name of the function that it refers to.
    pub callee: Option<String>,
    /// The depth of the stack before it, if that was asked for.
    pub stack: Option<u32>,
    /// Each in words.
    pub hints: Vec<String>,
    pub count: Option<Count>,
    /// Whether the next instruction can follow it.
    pub falls_through: bool,
    /// The offsets that it can jump to.
    pub jumps: Vec<u32>,
}

/// What a profile saw of an instruction.
#[derive(Clone, Debug)]
pub enum Count {
    /// How often the condition was true, and false.
    Branch(u64, u64),
    /// How often it ran, and where it led if it is indirect.
    Call(u64, Vec<Reached>),
}

#[derive(Clone, Debug)]
pub struct Reached {
    pub function: u32,
    pub name: Option<String>,
    pub times: u64,
}
