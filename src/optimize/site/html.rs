//! Adds the loader's tag to a page, and points its preloads at the first parts.

use super::loader::Loader;
use super::parts::Parted;
use super::reference::{self, split_name};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use percent_encoding::percent_decode_str;
use std::collections::BTreeMap;

type Tag = StartTag<usize>;

pub struct Document<'a> {
    path: &'a str,
    html: &'a [u8],
    files: &'a BTreeMap<String, u64>,
    tags: Vec<Tag>,
    has_doctype: bool,
}

/// The tag that a page needs which a server makes.
pub struct TemplateTag {
    pub(super) loader: String,
    pub(super) early: bool,
}

impl TemplateTag {
    /// `base` is the path of the site, with a `/` at each end.
    pub fn under(&self, base: &str) -> String {
        let mut attributes = vec![("src".into(), format!("{base}{}", self.loader))];
        attributes.extend(self.early.then(|| ("data-page".into(), "0".into())));
        start_tag("script", attributes) + "</script>"
    }
}

impl<'a> Document<'a> {
    pub fn read(path: &'a str, html: &'a [u8], files: &'a BTreeMap<String, u64>) -> Self {
        let mut emitter = DefaultEmitter::<usize>::new_with_span();
        emitter.naively_switch_states(true);
        let mut document = Document { path, html, files, tags: Vec::new(), has_doctype: false };
        for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
            match token {
                Token::StartTag(tag) => document.tags.push(tag),
                Token::Doctype(_) => document.has_doctype = true,
                _ => {}
            }
        }
        document
    }

    /// A fragment that a script puts into another page is none of these.
    pub fn can_run_scripts(&self) -> bool {
        let has = |name| self.named(name).next().is_some();
        has("script") && (self.has_doctype || has("html") || has("head"))
    }

    /// `page` is the page's place in the loader's list. Gives `None` if no script runs in the page.
    ///
    /// The tag comes before the page's own policy, which holds only for what follows it. So no list
    /// of hashes or nonces has to change.
    pub fn with_loader(
        &self,
        loader: &Loader,
        page: Option<usize>,
        parted: &[Parted],
    ) -> Option<Vec<u8>> {
        self.named("script").next()?;
        let is_harmless = |tag: &&Tag| {
            ["html", "head", "title", "meta"].iter().any(|name| is(tag, name))
                && policy(tag).is_none()
        };
        let mut position = self.tags.iter().find(|tag| !is_harmless(tag))?.span.start;
        let root = self.root();
        let mut new =
            [&self.html[..position], self.loader_tag(loader, page, &root).as_bytes()].concat();
        for link in
            self.named("link").filter(|link| has_word(link, "rel", &["preload", "prefetch"]))
        {
            let href = attribute(link, "href").unwrap_or_default();
            let file = self.resolve(&href, &root);
            if let Some(parted) =
                parted.iter().find(|parted| Some(parted.original) == file.as_deref())
            {
                new.extend(&self.html[position..link.span.start]);
                new.extend(preload(link, &href, parted).bytes());
                position = link.span.end;
            }
        }
        new.extend(&self.html[position..]);
        Some(new)
    }

    fn loader_tag(&self, loader: &Loader, page: Option<usize>, root: &str) -> String {
        let mut attributes = vec![("src".into(), format!("{root}{}", loader.name))];
        if self.tags.iter().any(|tag| attribute(tag, "integrity").is_some()) {
            attributes.extend([
                ("integrity".into(), loader.integrity.clone()),
                ("crossorigin".into(), String::new()),
            ]);
        }
        // A server that sends a policy replaces the nonce wherever it stands.
        attributes.extend(
            self.tags.iter().find_map(|tag| Some(("nonce".into(), attribute(tag, "nonce")?))),
        );
        attributes.extend(page.map(|page| ("data-page".into(), page.to_string())));
        if !self.tags.iter().filter_map(policy).all(|policy| allows_workers(&policy)) {
            attributes.push(("data-no-workers".into(), String::new()));
        }
        start_tag("script", attributes) + "</script>"
    }

    fn named(&self, name: &'static str) -> impl Iterator<Item = &Tag> {
        self.tags.iter().filter(move |tag| is(tag, name))
    }

    /// The URL of the site's folder. A page that names its files by absolute URLs may be served
    /// under any path, so the loader is then named in the same way.
    fn root(&self) -> String {
        let base = self
            .named("base")
            .find_map(|tag| attribute(tag, "href"))
            .filter(|url| is_absolute(url));
        let base = base.map(|base| split_name(&base).0.to_owned());
        let scripts = self.named("script").filter_map(|tag| attribute(tag, "src"));
        let mut urls = scripts.chain(self.named("link").filter_map(|tag| attribute(tag, "href")));
        let from_files = urls.find_map(|url| {
            let url = if is_absolute(&url) {
                url
            } else {
                format!("{}{}", base.as_ref()?, url.trim_start_matches("./"))
            };
            let mut folders = url.match_indices('/').map(|(at, _)| url.split_at(at + 1));
            folders
                .find(|(_, rest)| self.files.contains_key(&file_path(rest)))
                .map(|(root, _)| root.to_owned())
        });
        // A library on another host may have the name of one of the site's files.
        let is_own =
            |root: &String| base.is_some() || root.starts_with('/') && !root.starts_with("//");
        from_files
            .filter(is_own)
            .or(base)
            .unwrap_or_else(|| "../".repeat(self.path.matches('/').count()))
    }

    /// The file of the site that a URL in the page names.
    fn resolve(&self, url: &str, root: &str) -> Option<String> {
        if is_absolute(url) {
            return url.strip_prefix(if is_absolute(root) { root } else { "/" }).map(file_path);
        }
        let (path, mut steps) = (file_path(url), Vec::from_iter(self.path.split('/')));
        steps.pop();
        for step in path.split('/') {
            match step {
                "." => {}
                ".." => _ = steps.pop()?,
                _ => steps.push(step),
            }
        }
        Some(steps.join("/"))
    }
}

/// The same tag for the first part, which lies beside the original.
fn preload(link: &Tag, href: &str, parted: &Parted) -> String {
    let first = &parted.files[0];
    let path = href.split(['?', '#']).next().unwrap_or_default();
    let (folder, _) = split_name(path);
    let attributes = link.attributes.iter().map(|(name, value)| {
        let value = match &name[..] {
            b"href" => format!("{folder}{}", reference::url(split_name(&first.path).1)),
            b"integrity" => reference::integrity(&first.bytes),
            _ => String::from_utf8_lossy(value).into(),
        };
        (String::from_utf8_lossy(name).into(), value)
    });
    start_tag("link", attributes.collect())
}

fn start_tag(name: &str, attributes: Vec<(String, String)>) -> String {
    let attribute = |(name, value): &(String, String)| match value.is_empty() {
        true => format!(" {name}"),
        false => format!(r#" {name}="{}""#, value.replace('&', "&amp;").replace('"', "&quot;")),
    };
    format!("<{name}{}>", attributes.iter().map(attribute).collect::<String>())
}

fn is(tag: &Tag, name: &str) -> bool {
    tag.name[..] == *name.as_bytes()
}

fn attribute(tag: &Tag, name: &str) -> Option<String> {
    tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value).trim().into())
}

fn has_word(tag: &Tag, name: &str, words: &[&str]) -> bool {
    let value = attribute(tag, name).unwrap_or_default().to_ascii_lowercase();
    value.split_ascii_whitespace().any(|word| words.contains(&word))
}

fn is_absolute(url: &str) -> bool {
    url.starts_with('/') || url.contains("://")
}

/// A relative URL without its query and its escapes.
fn file_path(url: &str) -> String {
    percent_decode_str(url.split(['?', '#']).next().unwrap_or_default()).decode_utf8_lossy().into()
}

fn policy(tag: &Tag) -> Option<String> {
    let is_policy = is(tag, "meta") && has_word(tag, "http-equiv", &["content-security-policy"]);
    attribute(tag, "content").filter(|_| is_policy).map(|policy| policy.to_ascii_lowercase())
}

/// Whether a script may start a worker from a file of the site.
fn allows_workers(policy: &str) -> bool {
    let sources = |name: &str| {
        let mut directives = policy.split(';').map(str::split_ascii_whitespace);
        directives.find_map(|mut words| (words.next()? == name).then_some(words))
    };
    let deciding =
        ["worker-src", "child-src", "script-src", "default-src"].into_iter().find_map(sources);
    sources("require-trusted-types-for").is_none()
        && deciding.is_none_or(|mut sources| {
            sources.any(|it| ["'self'", "*", "'strict-dynamic'"].contains(&it))
        })
}
