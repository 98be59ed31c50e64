//! The views `disasm` and `graph`: the declarations of a class and the code of its methods.

use super::class::{
    ACC_ABSTRACT, ACC_ANNOTATION, ACC_ENUM, ACC_INTERFACE, ACC_MODULE, Class, Member, indexes,
};
use super::code::{Code, Instruction};
use super::debug_info::DebugInfo;
use super::operands::Operands;
use super::stack::{self, Descriptors};
use crate::format::{Options, Rendering};
use crate::listing::{Selection, dot, escape};
use crate::model::{Model, Result};

/// The words for the bits of `access_flags`, from the lowest (JVMS 4.1, 4.5, 4.6).
const CLASS_FLAGS: &str = "public - - - final - - - - - abstract - synthetic";
const FIELD_FLAGS: &str =
    "public private protected static final - volatile transient - - - - synthetic - enum";
const METHOD_FLAGS: &str = "public private protected static final synchronized bridge varargs \
    native - abstract strictfp synthetic";

/// Room for most instructions.
const LINE_BYTES: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Listing,
    Graph,
}

/// The options are those of [`Selection`], and `stack`.
pub fn render(class: &Class, view: View, options: &Options) -> Result<Rendering> {
    let (selection, owner) = (Selection::new(options), class.class_name(class.this));
    if !selection.has_type(&owner) {
        return Ok(Rendering { text: String::new(), problems: Vec::new() });
    }
    let mut printer = Printer {
        class,
        view,
        operands: Operands::of(class),
        descriptors: options.get("stack").map(|_| Descriptors::of(&class.pool)),
        text: String::new(),
        findings: Model::default(),
    };
    if view == View::Listing && !selection.names_methods() {
        printer.declaration();
    }
    for method in &class.methods {
        let (name, signature) = (class.text(method.name), class.signature(method.descriptor));
        if selection.has_method(&owner, &name, &signature) {
            printer.method(method).map_err(|error| error.within(class.member_name(method)))?;
        }
    }
    Ok(Rendering { text: printer.text, problems: printer.findings.problems })
}

struct Printer<'a> {
    class: &'a Class<'a>,
    view: View,
    operands: Operands<'a>,
    /// This is present only if the listing is to show the depth of the stack.
    descriptors: Option<Descriptors<'a>>,
    text: String,
    findings: Model,
}

impl<'a> Printer<'a> {
    fn declaration(&mut self) {
        let class = self.class;
        let (kind, implied, supertypes) = match class.access {
            access if access & ACC_MODULE != 0 => ("module", 0, ""),
            access if access & ACC_ANNOTATION != 0 => ("@interface", ACC_ABSTRACT, "extends"),
            access if access & ACC_INTERFACE != 0 => ("interface", ACC_ABSTRACT, "extends"),
            access if access & ACC_ENUM != 0 => ("enum", 0, "implements"),
            _ => ("class", 0, "implements"),
        };
        let superclass = Some(class.superclass).filter(|&index| index != 0 && implied == 0);
        self.text += &format!(
            "{}{kind} {}{}{}  // Java {}\n",
            modifiers(class.access & !implied, CLASS_FLAGS),
            self.operands.class_name(class.this),
            self.clause("extends", superclass),
            self.clause(supertypes, indexes(class.interfaces)),
            class.java(),
        );
        for field in &class.fields {
            let value =
                field.attributes.named(b"ConstantValue", &class.pool).flat_map(indexes).next();
            self.text += &format!(
                "  {}{}{}\n",
                modifiers(field.access, FIELD_FLAGS),
                self.operands.name_and_type(field.name, field.descriptor),
                value
                    .map(|index| format!(" = {}", self.operands.constant(index)))
                    .unwrap_or_default(),
            );
        }
        self.text += "\n";
    }

    /// Formats a clause such as ` implements A, B`. It is empty if there are no classes.
    fn clause(&self, keyword: &str, classes: impl IntoIterator<Item = u16>) -> String {
        let names: Vec<_> = classes.into_iter().map(|i| self.operands.class_name(i)).collect();
        if names.is_empty() { String::new() } else { format!(" {keyword} {}", names.join(", ")) }
    }

    fn method(&mut self, method: &Member<'a>) -> Result<()> {
        let pool = &self.class.pool;
        let owner = self.operands.class_name(self.class.this);
        let title =
            format!("{owner}.{}", self.operands.name_and_type(method.name, method.descriptor));
        let code = method.attributes.named(b"Code", pool).next().map(Code::read).transpose()?;
        if self.view == View::Graph {
            if let Some(code) = code {
                let steps = self.steps(method, &code)?;
                self.text += &dot::graph(&title, &steps, &self.handlers(&code));
            }
            return Ok(());
        }
        let thrown = method.attributes.named(b"Exceptions", pool).flat_map(|b| indexes(b).skip(1));
        let throws = self.clause("throws", thrown);
        self.text += &format!("{}{title}{throws}\n", modifiers(method.access, METHOD_FLAGS));
        if let Some(code) = code {
            self.text +=
                &format!("  max_stack {}, max_locals {}\n", code.max_stack, code.max_locals);
            for step in self.steps(method, &code)? {
                self.text.extend(step.text.lines().flat_map(|line| ["  ", line, "\n"]));
            }
            for dot::Handler { covers, target, label } in self.handlers(&code) {
                self.text +=
                    &format!("  try L{} to L{} {label} at L{target}\n", covers.start, covers.end);
            }
        }
        self.text += "\n";
        Ok(())
    }

    fn steps(&mut self, method: &Member, code: &Code<'a>) -> Result<Vec<dot::Instruction>> {
        let instructions = code.instructions()?;
        let debug = DebugInfo::of(code, &self.class.pool);
        let mut depths =
            self.descriptors.as_ref().map(|d| stack::depths(d, code, &instructions, &[]));
        if let Some(fault) = depths.as_mut().and_then(|depths| depths.fault.take()) {
            self.findings.problem(fault.within(self.class.member_name(method)).warning());
        }
        let width = instructions.last().map_or(0, |last| format!("L{}:", last.pc).len());
        let step = |(index, instruction): (usize, &Instruction)| {
            let mut text = String::with_capacity(LINE_BYTES);
            text.extend(["L", itoa::Buffer::new().format(instruction.pc), ":"]);
            text.extend(std::iter::repeat_n(' ', width + 1 - text.len()));
            match depths.as_ref().map(|depths| depths.before[index]) {
                Some(Some(depth)) => text += &format!("[{depth}] "),
                Some(None) => text += "[-] ",
                None => {}
            }
            self.instruction(instruction, &debug, &mut text);
            let targets = instruction.targets().into_iter().filter_map(|pc| pc.try_into().ok());
            dot::Instruction {
                offset: instruction.pc as u32,
                text,
                falls_through: instruction.falls_through(),
                targets: targets.collect(),
            }
        };
        Ok(instructions.iter().enumerate().map(step).collect())
    }

    /// `text` has the margin already.
    fn instruction(&self, instruction: &Instruction, debug: &DebugInfo, text: &mut String) {
        let (margin, mut lead) = (text.len(), "  // ");
        self.operands.line(instruction, text);
        if let Some(name) = debug.variable(instruction) {
            text.extend([
                std::mem::replace(&mut lead, ", "),
                &escape::name(&self.class.text(name)),
            ]);
        }
        if let Some(line) = debug.line(instruction) {
            text.extend([lead, "line ", itoa::Buffer::new().format(line)]);
        }
        for detail in self.operands.details(instruction) {
            *text += &format!("\n{:margin$}  {detail}", "");
        }
    }

    fn handlers(&self, code: &Code) -> Vec<dot::Handler> {
        let handlers = code.exception_table().map(|handler| dot::Handler {
            covers: handler.start.into()..handler.end.into(),
            target: handler.target.into(),
            label: match handler.class {
                0 => "catch any".into(),
                class => format!("catch {}", self.operands.class_name(class)),
            },
        });
        handlers.collect()
    }
}

fn modifiers(access: u16, words: &str) -> String {
    let set =
        words.split(' ').enumerate().filter(|&(bit, word)| access >> bit & 1 == 1 && word != "-");
    set.flat_map(|(_, word)| [word, " "]).collect()
}
