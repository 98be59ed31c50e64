//! What a command can ask of references: who uses a name, or the graph of a whole input.

use super::analyzer::Analyzer;
use super::request::{Ask, Request};
use crate::model::graph::{EntryPoint, Graph, Linker};
use crate::names::Search;
use crate::sandbox::{Exceeded, Fault};
use anyhow::{Result, anyhow, ensure};
use std::sync::{Arc, Mutex};

impl Request {
    /// The same, and the uses of what these globs select. Any mapping must be there already.
    pub fn with_uses(mut self, globs: &[String]) -> Self {
        if globs.is_empty() {
            return self;
        }
        let search = Search::new(globs);
        // An obfuscated file lacks the words of the names that it stands for.
        let words = search.words().filter(|_| self.mapping.is_none());
        self.options.extend(Vec::from_iter(words.map(|words| ("words".into(), words))));
        Arc::make_mut(&mut self.wasm).uses = globs.into();
        Request { references: Some(Ask::Uses(search.into())), ..self }.option("references", "uses")
    }
}

impl Analyzer {
    /// Joins the references of all that `read` analyses with the request that it gets. There is no graph if
    /// none of that has any. What `roots` select are further entry points.
    pub fn with_graph<T>(
        &self,
        request: &Request,
        roots: &[String],
        read: impl FnOnce(&Request) -> Result<T>,
    ) -> Result<(T, Option<Graph>)> {
        let linker = Arc::new(Mutex::new(Linker::default()));
        let references = Some(Ask::Graph(linker.clone()));
        let result =
            read(&Request { references, ..request.clone() }.option("references", "graph"))?;
        let linker = std::mem::take(&mut *linker.lock().unwrap());
        if !linker.has_code() {
            return Ok((result, None));
        }
        let account = self.session().account.clone();
        let spend = |bytes| account.check().and_then(|()| account.spend_output(bytes));
        let failure = |exceeded: Exceeded| anyhow!(Fault::from(exceeded).explain().1);
        let mut program = linker.finish(&spend).map_err(failure)?;
        request.mapping.iter().for_each(|mapping| mapping.restore_symbols(&mut program.symbols));
        for glob in roots {
            let selected = Search::new(std::slice::from_ref(glob)).select(&program.symbols);
            let is_root = |&id: &u32| selected[id as usize] && program.symbols[id].is_defined;
            let root = |symbol| EntryPoint { symbol, reason: "--root".into(), is_program: false };
            let found = Vec::from_iter(program.symbols.ids().filter(is_root).map(root));
            ensure!(!found.is_empty(), "--root {glob} matches no type or member of the input");
            program.entry_points.extend(found);
        }
        Ok((result, Some(program.reach())))
    }
}
