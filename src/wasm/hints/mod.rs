//! Hints: what they say, the sections that hold them, and the rules and listings that make them.

pub mod function_hint;
pub mod instructions;
mod kind;
pub mod legacy;
pub mod listing;
pub mod module_hints;
pub mod rules;
mod rules_file;
pub mod sections;
pub mod write;
