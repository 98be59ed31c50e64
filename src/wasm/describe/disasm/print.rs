//! The text of functions. wasmprinter prints only whole modules, so it is given one that has the
//! types, the names of all but functions, and the wanted bodies alone.

use crate::model::Problem;
use crate::model::code::Routine;
use crate::wasm::{Module, Result};
use std::collections::HashMap;
use std::io;
use wasm_encoder::{
    CodeSection, FunctionSection, IndirectNameMap, NameMap, NameSection, RawSection, SectionId,
};
use wasmparser::{BinaryReader, RecGroup};

/// The subsections of the name section that are ordered by function.
const FUNCTION_NAMES: u8 = 1;
const NAMES_INSIDE_FUNCTIONS: [u8; 2] = [2, 3];

/// The module and the function are around each instruction.
const OUTER_NESTING: usize = 2;

pub struct Printer<'m, 'a> {
    module: &'m Module<'a>,
    /// The type of each declared function.
    types: Vec<u32>,
    names: Vec<(u8, Subsection<'a>)>,
}

enum Subsection<'a> {
    Whole(&'a [u8]),
    ByFunction(HashMap<u32, wasmparser::NameMap<'a>>),
}

impl<'m, 'a> Printer<'m, 'a> {
    pub fn new(module: &'m Module<'a>) -> Result<Self> {
        // Here a flaw still has its offset in the file.
        module.entries::<RecGroup>(SectionId::Type)?.try_for_each(|group| group.map(drop))?;
        let types = module.entries(SectionId::Function)?.collect::<Result<_>>()?;
        let mut reader = module.custom("name").map(|section| section.reader());
        let names = std::iter::from_fn(|| subsection(reader.as_mut()?).ok());
        Ok(Printer { module, types, names: names.filter(|it| it.0 != FUNCTION_NAMES).collect() })
    }

    /// Gives the functions their declarations, and their steps their text.
    pub fn print(&self, file: &[u8], routines: &mut [Routine]) -> Result<()> {
        let (module, starts) = self.excerpt(file, routines);
        let mut lines = Lines::default();
        if let Err(error) = wasmprinter::Config::new().indent_text(" ").print(&module, &mut lines) {
            let last = lines.starts.iter().rev().find_map(|line| line.0);
            let at = starts.partition_point(|&start| Some(start) <= last).saturating_sub(1);
            let problem = Problem::error(format!("the code cannot be printed: {error}"));
            return Err(Problem { offset: routines.get(at).map(|it| it.start), ..problem });
        }
        let mut lines = lines.iter().peekable();
        for (routine, start) in routines.iter_mut().zip(starts) {
            let mut next = 0;
            while let Some((at, text)) = lines.next_if(|(at, _)| *at < start + routine.bytes) {
                if let Some(offset) = at.checked_sub(start) {
                    place(routine, &mut next, offset as u32, text);
                }
            }
            if let Some(last) = routine.steps.last_mut() {
                // The last `end` is printed as a bracket, which shares its line if nothing else follows the type.
                if let ("", Some(head)) = (&*last.text, routine.declarations.last_mut()) {
                    head.pop();
                }
                (last.text, last.nesting) = ("end".into(), 0);
            }
        }
        Ok(())
    }

    /// The module to print, and the place of each body in it.
    fn excerpt(&self, file: &[u8], routines: &[Routine]) -> (Vec<u8>, Vec<u64>) {
        let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
        let mut starts = Vec::new();
        for Routine { index, start, bytes, .. } in routines {
            functions.function(self.types[(index - self.module.functions.start) as usize]);
            code.raw(&file[*start as usize..][..*bytes as usize]);
            starts.push(code.byte_len() as u64 - bytes);
        }
        let mut module = wasm_encoder::Module::new();
        if let Some(types) = self.module.section(SectionId::Type) {
            module.section(&RawSection { id: types.id, data: types.payload });
        }
        module.section(&functions).section(&code);
        let first = (module.len() - code.byte_len()) as u64;
        module.section(&self.names_for(routines));
        (module.finish(), starts.into_iter().map(|start| first + start).collect())
    }

    fn names_for(&self, routines: &[Routine]) -> NameSection {
        let mut section = NameSection::new();
        for (id, subsection) in &self.names {
            match subsection {
                Subsection::Whole(bytes) => section.raw(*id, bytes),
                Subsection::ByFunction(all) => {
                    let mut kept = IndirectNameMap::new();
                    for (position, routine) in (0..).zip(routines) {
                        let mut names = NameMap::new();
                        let own = all.get(&routine.index).cloned().into_iter().flatten();
                        own.map_while(|it| it.ok()).for_each(|it| names.append(it.index, it.name));
                        kept.append(position, &names);
                    }
                    match *id == NAMES_INSIDE_FUNCTIONS[0] {
                        true => section.locals(&kept),
                        false => section.labels(&kept),
                    }
                }
            }
        }
        section
    }
}

fn subsection<'a>(reader: &mut BinaryReader<'a>) -> wasmparser::Result<(u8, Subsection<'a>)> {
    let (id, size) = (reader.read_u8()?, reader.read_var_u32()?);
    let bytes = reader.read_bytes(size as usize)?;
    if !NAMES_INSIDE_FUNCTIONS.contains(&id) {
        return Ok((id, Subsection::Whole(bytes)));
    }
    let all = wasmparser::IndirectNameMap::new(BinaryReader::new(bytes, 0))?;
    let all = all.map_while(|it| it.ok()).map(|it| (it.index, it.names));
    Ok((id, Subsection::ByFunction(all.collect())))
}

/// `next` is the step after the one that was placed last, which is nearly always the right one.
fn place(routine: &mut Routine, next: &mut usize, offset: u32, line: &str) {
    let text = line.trim_ascii_start();
    let found = match routine.steps.get(*next) {
        Some(step) if step.offset == offset => Ok(*next),
        _ => routine.steps.binary_search_by_key(&offset, |step| step.offset),
    };
    match found {
        Ok(at) => {
            *next = at + 1;
            routine.steps[at].nesting = (line.len() - text.len()).saturating_sub(OUTER_NESTING);
            routine.steps[at].text = text.into();
        }
        // It starts as `(func (;0;) `, with an index that is not the function's own.
        Err(_) if offset == 0 => {
            routine.declarations.extend(text.split_once(";) ").map(|(_, rest)| rest.into()));
        }
        Err(_) => routine.declarations.push(text.into()),
    }
}

#[derive(Default)]
struct Lines {
    text: String,
    /// For each, the offset of what it shows, and its place in the text.
    starts: Vec<(Option<u64>, usize)>,
}

impl Lines {
    /// Those that have an offset.
    fn iter(&self) -> impl Iterator<Item = (u64, &str)> {
        let ends = self.starts.iter().skip(1).map(|next| next.1).chain([self.text.len()]);
        self.starts
            .iter()
            .zip(ends)
            .filter_map(|(&(at, start), end)| Some((at?, &self.text[start..end])))
    }
}

impl wasmprinter::Print for Lines {
    fn write_str(&mut self, text: &str) -> io::Result<()> {
        self.text.push_str(text);
        Ok(())
    }

    fn newline(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn start_line(&mut self, offset: Option<u64>) {
        self.starts.push((offset, self.text.len()));
    }

    fn print_custom_section(&mut self, _: &str, _: u64, _: &[u8]) -> io::Result<bool> {
        Ok(true)
    }
}
