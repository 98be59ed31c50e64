//! Method bodies as text, in the syntax of ILAsm (ECMA-335 II.5 to II.19): printing it, and assembling it again.

mod assemble;
mod print;
mod references;
mod scanner;
mod symbols;

pub use assemble::assemble;
pub use print::{Printer, token_text};
pub use symbols::Symbols;
