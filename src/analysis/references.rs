//! What a command can ask of references: who uses a name, or the graph of a whole input.
//!
//! A search for uses joins no files, so a decoder may skip a file that lacks a word of the glob. A Wasm
//! module is a whole program, so its reader calls the algorithms of `model::graph` itself.

use super::analyzer::Analyzer;
use super::request::{Ask, Request};
use crate::model::Want;
use crate::model::graph::{EntryPoint, Graph, Linker, Program};
use crate::names::Search;
use crate::names::mapping::Inherited;
use crate::sandbox::{Exceeded, Fault};
use anyhow::{Result, anyhow, ensure};
use std::path::Path;
use std::sync::{Arc, Mutex};

impl Request {
    /// The same, and the uses of what these globs select. Any mapping must be there already.
    pub fn with_uses(mut self, globs: &[String], inherited: Inherited) -> Self {
        if globs.is_empty() {
            return self;
        }
        let search = Search::new(globs);
        // An obfuscated file lacks the words of the names that it stands for.
        let words = search.words().filter(|_| self.mapping.is_none());
        self.options.extend(Vec::from_iter(words.map(|words| ("words".into(), words))));
        Arc::make_mut(&mut self.wasm).uses = globs.into();
        Request { references: Some(Ask::Uses(search.into(), inherited.into())), ..self }
            .option("references", "uses")
    }
}

impl Analyzer {
    /// Joins the references of all that `read` analyses with the request that it gets. There is no program if
    /// none of that has any.
    fn link<T>(
        &self,
        request: &Request,
        read: impl FnOnce(&Request) -> Result<T>,
    ) -> Result<(T, Option<Program>)> {
        let linker = Arc::new(Mutex::new(Linker::default()));
        let references = Some(Ask::Graph(linker.clone()));
        let result =
            read(&Request { references, ..request.clone() }.option("references", "graph"))?;
        let linker = std::mem::take(&mut *linker.lock().unwrap());
        let account = self.session().account.clone();
        let spend = |bytes| account.check().and_then(|()| account.spend_output(bytes));
        let failure = |exceeded: Exceeded| anyhow!(Fault::from(exceeded).explain().1);
        Ok((result, linker.has_code().then(|| linker.finish(&spend)).transpose().map_err(failure)?))
    }

    /// The same as a graph, with the names of any mapping. What `roots` select are further entry points.
    pub fn with_graph<T>(
        &self,
        request: &Request,
        roots: &[String],
        read: impl FnOnce(&Request) -> Result<T>,
    ) -> Result<(T, Option<Graph>)> {
        let (result, program) = self.link(request, read)?;
        let Some(mut program) = program else { return Ok((result, None)) };
        request.mapping.iter().for_each(|mapping| _ = mapping.restore_program(&mut program));
        for glob in roots {
            let Program { symbols, inherited, entry_points, .. } = &mut program;
            let selected =
                Search::new(std::slice::from_ref(glob)).select_declared(symbols, inherited);
            let found = symbols.ids().filter(|&id| selected[id as usize] && symbols[id].is_defined);
            let root = |symbol| EntryPoint { symbol, reason: "--root".into(), is_program: false };
            let found = Vec::from_iter(found.map(root));
            ensure!(!found.is_empty(), "--root {glob} matches no type or member of the input");
            entry_points.extend(found);
        }
        Ok((result, Some(program.reach())))
    }

    /// What a search for uses must know beforehand if the request has a mapping. The problems of this reading are
    /// left to the search.
    pub fn inherited(&self, path: &Path, request: &Request) -> Result<Inherited> {
        let Some(mapping) = &request.mapping else { return Ok(Inherited::new()) };
        let request = Request { want: Want::Facts, ..request.clone() };
        let (_, program) = self.link(&request, |request| Ok(self.analyze(path, request)))?;
        Ok(program.map(|mut program| mapping.restore_program(&mut program)).unwrap_or_default())
    }
}
