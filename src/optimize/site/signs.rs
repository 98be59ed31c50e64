//! What the text of a site's scripts says of things that a recording may not have seen.
//!
//! These are searches for words, so they err on the side of leaving a module alone.

use super::reference::split_name;
use super::{Original, is_page, is_script};
use crate::optimize::profile::evidence::Use;
use crate::optimize::profile::site::SiteModule;

/// The site's pages and scripts, as text.
pub fn code<'s>(site: &'s Original) -> impl Iterator<Item = (&'s str, &'s [u8])> {
    let code = site.texts.iter().filter(|(path, _)| is_page(path) || is_script(path));
    code.map(|(path, text)| (&path[..], &text[..]))
}

pub fn has(text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| memchr::memmem::find(text, word.as_bytes()).is_some())
}

/// A script that answers requests, and that names the file itself or names a list which does.
pub fn service_worker_with<'s>(site: &'s Original, file: &str) -> Option<&'s str> {
    let name = split_name(file).1;
    let mut workers = code(site).filter(|(_, text)| has(text, &["respondWith("])).peekable();
    workers.peek()?;
    // Glue names its module too, and a service worker may keep the glue without the module.
    let lists = site.texts.iter().filter(|(path, text)| {
        !is_page(path) && has(text, &[name]) && !has(text, &["WebAssembly."])
    });
    let names = Vec::from_iter(lists.map(|(path, _)| split_name(path).1).chain([name]));
    workers.find(|(_, text)| has(text, &names)).map(|(path, _)| path)
}

/// A script that registers a service worker which the site has.
///
/// Flutter's builds have one that only removes itself, to be rid of that of an earlier build. It does not count.
pub fn service_worker_registrar<'s>(site: &'s Original) -> Option<&'s str> {
    let only_leaves = |text: &[u8]| {
        has(text, &["self.registration.unregister("])
            && !has(text, &["respondWith(", "importScripts(", "import ", "import("])
    };
    let scripts = || code(site).filter(|(path, text)| is_script(path) && !only_leaves(text));
    let has_worker = scripts().any(|(_, text)| {
        has(text, &["respondWith(", "skipWaiting(", "showNotification(", "workbox"])
    });
    let scripts = Vec::from_iter(scripts().map(|(path, _)| split_name(path).1));
    let registers = |&(_, text): &(&str, &[u8])| {
        let mut calls = memchr::memmem::find_iter(text, b"serviceWorker.register(");
        // Godot's glue has such a call, and most of its sites have nothing to register.
        calls.any(|at| has_worker || has(&text[at..text.len().min(at + 200)], &scripts))
    };
    code(site).find(registers).map(|(path, _)| path)
}

/// How far a search for code that could be handed a module must look.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    /// The loader cannot see what goes to a frame or into the options of a worklet.
    FramesAndWorklets,
    /// It swaps a `Module` that is posted to a worker for the original, but it cannot do that for bytes.
    OtherWorkers,
    /// That swap also takes the network and an unchanged file, which a site that keeps the `Module` may outlast.
    OwnThreads,
}

/// A file with code that could be handed the module and instantiate it, where the recording did not see that.
pub fn receiver<'s>(site: &'s Original, module: &SiteModule, reach: Reach) -> Option<&'s str> {
    let can_post = code(site).any(|(_, text)| has(text, &["postMessage", "processorOptions"]));
    let is_glue_of = |module: &SiteModule, path: &str| {
        module.uses.iter().any(|seen| seen.scripts.contains_key(path))
    };
    let glue =
        Vec::from_iter(module.uses.iter().flat_map(|seen| seen.scripts.keys()).map(String::as_str));
    let glue_names = glue.iter().filter(|it| is_script(it)).map(|it| split_name(it).1);
    let glue_names = Vec::from_iter(glue_names);
    let receives = |&(path, text): &(&str, &[u8])| {
        let has = |words: &[&str]| has(text, words);
        let listens = can_post
            && has(&["onmessage", "\"message\"", "'message'", "`message`", "registerProcessor"]);
        let instantiates = has(&["WebAssembly.instantiate(", "WebAssembly.Instance("]);
        let windows = ["contentWindow", "]"];
        if windows.iter().any(|it| {
            has(&[&format!("{it}.WebAssembly.instantiate"), &format!("{it}.WebAssembly.Instance")])
        }) {
            true
        } else if glue.contains(&path) {
            // It may start another thread with its own code or with a string. wasm-bindgen keeps the
            // `Module` of every site, and has a use for it only with threads.
            let is_unused = has(&["__wbindgen_"]) && !has(&["__wbindgen_module"]);
            let starts_thread = reach == Reach::OwnThreads && has(&["Worker(", "addModule("]);
            listens && instantiates && !is_unused && (starts_thread || has(&["srcdoc"]))
        } else if reach < Reach::OtherWorkers && !is_page(path) && !has(&["registerProcessor"]) {
            false
        } else if site.profile.modules.iter().any(|other| is_glue_of(other, path)) {
            // What it instantiates is a module of its own.
            false
        } else if instantiates {
            listens || has(&["parent.", "opener.", "top."]) && is_page(path)
        } else {
            // This is a worker that imports the glue.
            listens && has(&glue_names) && !is_page(path) && !has(&["document.", "Worker("])
        }
    };
    code(site).find(receives).map(|(path, _)| path)
}

/// The script of a worker that the recording never started, and that fetches and compiles a module.
pub fn unrecorded_worker<'s>(site: &'s Original) -> Option<&'s str> {
    let requests = || site.profile.pages.iter().flat_map(|page| &page.requests);
    let starters = Vec::from_iter(code(site).filter(|(_, text)| has(text, &["Worker("])));
    let is_one = |&(path, text): &(&str, &[u8])| {
        let is_named =
            |(other, text): &(&str, &[u8])| *other != path && has(text, &[split_name(path).1]);
        is_script(path)
            && has(text, &["fetch("])
            && has(text, &["WebAssembly.instantiate", "WebAssembly.compile"])
            && has(text, &["onmessage", "onconnect", "\"message\"", "'message'", "`message`"])
            && requests().all(|request| request.file != path)
            && starters.iter().any(is_named)
    };
    code(site).find(is_one).map(|(path, _)| path)
}

/// Unity's loader measures the bytes for its progress bar, and looks only at the first few, which a
/// stand-in has too. It keeps them for its own glue, which compiles them once.
pub fn is_unitys(site: &Original, seen: &Use) -> bool {
    let caller = seen.callers.first().and_then(|caller| site.texts.get(caller));
    caller.is_some_and(|text| has(text, &["function createUnityInstance("]))
}

/// A page or a script that names a way to store or digest bytes. A stand-in that is stored would break the
/// site for good, so it does not matter that the recorded visits did no such thing.
pub fn may_store<'s>(site: &'s Original) -> Option<&'s str> {
    let stores = |&(_, text): &(&str, &[u8])| {
        // Emscripten's file system has its own use for IndexedDB, and a service worker gets no stand-in.
        let has_database = has(text, &["indexedDB"]) && !has(text, &["IDBFS"]);
        let has_other = has(text, &["caches.open(", "getDirectory(", ".digest("]);
        (has_database || has_other) && !has(text, &["respondWith("])
    };
    code(site).find(stores).map(|(path, _)| path)
}

pub fn ends_workers<'s>(site: &'s Original) -> Option<&'s str> {
    code(site).find(|(_, text)| has(text, &[".terminate("])).map(|(path, _)| path)
}

/// Whether a script may wrap `fetch`. A loader that runs after it would answer before the wrapper has had its say.
pub fn replaces_fetch(text: &[u8]) -> bool {
    memchr::memmem::find_iter(text, b"fetch").any(|at| {
        let after = text[at + b"fetch".len()..].trim_ascii_start();
        let is_whole_word = !text[..at].last().is_some_and(u8::is_ascii_alphanumeric);
        is_whole_word && after.starts_with(b"=") && !after.starts_with(b"==")
    })
}

/// Whether a script keeps members of `WebAssembly` in variables. It would miss the hooks of a loader that runs after it.
pub fn captures_members(text: &[u8]) -> bool {
    const NAME: &[u8] = b"WebAssembly";
    memchr::memmem::find_iter(text, NAME).any(|at| {
        let (before, after) = (text[..at].trim_ascii_end(), &text[at + NAME.len()..]);
        let is_assigned =
            before.ends_with(b"=") && !before.ends_with(b"==") && !before.ends_with(b"!=");
        let length = after.iter().take_while(|it| it.is_ascii_alphabetic() || **it == b'.').count();
        let (member, after) = after.split_at(length);
        is_assigned && (member.ends_with(b".bind") || !after.starts_with(b"("))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_that_is_called_or_compared_is_not_captured() {
        for (script, captures) in [
            ("const { compile } = WebAssembly;", true),
            ("let a=WebAssembly.instantiate,b", true),
            ("let a=WebAssembly.compile.bind(WebAssembly)", true),
            ("let a=WebAssembly.instantiate(bytes)", false),
            ("let a = new WebAssembly.Module(bytes)", false),
            ("if (void 0 !== WebAssembly.compileStreaming)", false),
        ] {
            assert_eq!(captures_members(script.as_bytes()), captures, "{script}");
        }
    }
}
