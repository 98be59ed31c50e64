//! Writes the loader of a site, and the scripts that bring it into workers.

use super::NewFile;
use super::parts::Parted;
use super::reference::{NAME_DIGITS, Reference, integrity, split_name, url};
use crate::model::optimized::Lever;
use crate::optimize::profile::site::{SiteModule, SiteProfile, Thread, ThreadKind, digest};
use crate::optimize::warmup;
use serde::Serialize;
use std::collections::BTreeSet;

/// A function that takes the [`Config`]. `build.mjs` makes it from the modules of this folder.
const LOADER: &str = include_str!("loader.min.js");

/// `given.d.mts` describes this type and those in it.
#[derive(Serialize)]
pub struct Config {
    id: String,
    modules: Vec<Split>,
    workers: Vec<Worker>,
    blobs: bool,
    early: bool,
    pages: Vec<PageConfig>,
    /// The file of the site whose compressed forms the scripts get too.
    #[serde(skip)]
    like: String,
}

#[derive(Serialize)]
struct Split {
    original: String,
    first: Reference,
    data: Option<Reference>,
    mark: String,
    warm: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Worker {
    #[serde(skip)]
    file: String,
    script: String,
    is_module: bool,
    wrapper: String,
}

#[derive(Default, Serialize)]
pub struct PageConfig {
    pub modules: Vec<usize>,
    pub others: Vec<String>,
}

pub struct Loader {
    /// Of the script that pages load, which is at the root of the site.
    pub name: String,
    pub integrity: String,
    pub files: Vec<NewFile>,
}

/// Every thread that downloaded, compiled or instantiated the module.
pub fn threads<'a>(
    profile: &'a SiteProfile,
    module: &'a SiteModule,
) -> impl Iterator<Item = &'a Thread> {
    let requests = profile.pages.iter().flat_map(|page| &page.requests);
    let own = requests.filter(|request| Some(&request.file) == module.file.as_ref());
    let compiling = module.compiles.iter().map(|compile| &compile.thread);
    own.filter_map(|request| request.thread.as_ref()).chain(compiling).chain(&module.posted_to)
}

impl Config {
    pub fn new(
        profile: &SiteProfile,
        parted: &[Parted],
        pages: Vec<PageConfig>,
        early: bool,
    ) -> Self {
        let split = |parted: &Parted| Split {
            original: url(parted.original),
            first: (&parted.files[0]).into(),
            data: parted.levers.contains(&Lever::DataLast).then(|| (&parted.files[1]).into()),
            mark: parted.mark.clone(),
            warm: parted.levers.contains(&Lever::WarmUp),
        };
        let threads = parted.iter().flat_map(|parted| threads(profile, parted.recorded));
        let workers =
            threads.filter(|it| matches!(it.kind, ThreadKind::Worker | ThreadKind::SharedWorker));
        let workers: BTreeSet<_> = workers.map(|it| (it.script.as_ref(), it.module)).collect();
        let with_script = |&(file, is_module): &(Option<&String>, bool)| {
            Some(Worker {
                file: file?.clone(),
                script: url(file?),
                is_module,
                wrapper: String::new(),
            })
        };
        Config {
            id: String::new(),
            modules: parted.iter().map(split).collect(),
            workers: workers.iter().filter_map(with_script).collect(),
            blobs: workers.iter().any(|(script, _)| script.is_none()),
            early,
            pages,
            like: profile.pages[0].path.clone(),
        }
    }

    pub fn into_loader(mut self) -> Loader {
        // The scripts name each other, so they share one digest of all that they are made from.
        let id = format!("{:.NAME_DIGITS$}", digest((self.script() + warmup::WORKER).as_bytes()));
        let name = format!("hints-loader.{id}.js");
        let mut scripts = Vec::new();
        for (number, worker) in self.workers.iter_mut().enumerate() {
            // A wrapper lies beside its script, since a worker's relative URLs start from there.
            let (folder, script) = split_name(&worker.file);
            let path = format!("{folder}hints-worker-{number}.{id}.js");
            let (loader, script) =
                (format!("./{}{name}", "../".repeat(folder.matches('/').count())), url(script));
            worker.wrapper = url(&path);
            scripts.push(match worker.is_module {
                true => (path, format!("import \"{loader}\";\nimport \"./{script}\";\n")),
                false => (path, format!("importScripts(\"{loader}\", \"./{script}\");\n")),
            });
        }
        if self.modules.iter().any(|module| module.warm) {
            scripts.push((format!("hints-warm-up.{id}.js"), warmup::WORKER.into()));
        }
        self.id = id;
        let script = self.script();
        let integrity = integrity(script.as_bytes());
        scripts.push((name.clone(), script));
        let file = |(path, text): (String, String)| NewFile {
            path,
            bytes: text.into(),
            like: self.like.clone(),
        };
        Loader { name, integrity, files: scripts.into_iter().map(file).collect() }
    }

    fn script(&self) -> String {
        format!(
            "// Written by `hints optimize`.\n{}({});\n",
            LOADER.trim_end(),
            serde_json::json!(self)
        )
    }
}
