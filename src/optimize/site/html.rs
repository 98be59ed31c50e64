//! Adds the loader's tag to a page, and turns off its preloads of the originals.

use super::NewFile;
use super::reference::{file_path, integrity, join, split_name};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use std::collections::BTreeMap;

type Tag = StartTag<usize>;

pub struct Document<'a> {
    path: &'a str,
    html: &'a [u8],
    files: &'a BTreeMap<String, u64>,
    tags: Vec<Tag>,
    has_doctype: bool,
}

/// The tags that a page needs, as the name and the integrity of each script.
pub struct Tags(Vec<(String, String)>);

impl Tags {
    pub(super) fn of(scripts: &[NewFile]) -> Self {
        Tags(scripts.iter().map(|script| (script.path.clone(), integrity(&script.bytes))).collect())
    }

    /// For a page that a server makes. `base` is the path of the site, with a `/` at each end.
    pub fn under(&self, base: &str) -> String {
        self.with(base, &[])
    }

    /// A host with a fallback page sends that for a script which is gone, and the digest keeps it from running.
    fn with(&self, root: &str, more: &[(String, String)]) -> String {
        let tag = |(name, integrity): &(String, String)| {
            let own =
                [("src".into(), format!("{root}{name}")), ("integrity".into(), integrity.clone())];
            start_tag("script", [&own, more].concat()) + "</script>"
        };
        self.0.iter().map(tag).collect()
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

    /// Whether the page's own policies let a script start a worker from a file of the site.
    pub fn allows_workers(&self) -> bool {
        self.tags.iter().filter_map(policy).all(|policy| allows_workers(&policy))
    }

    /// `answered` are the modules that will come in parts. Gives `None` if no script runs in the page.
    ///
    /// The tag comes before the page's own policy, which holds only for what follows it. So no list
    /// of hashes or nonces has to change.
    pub fn with_tags(&self, tags: &Tags, answered: &[&str]) -> Option<Vec<u8>> {
        self.named("script").next()?;
        let is_harmless = |tag: &&Tag| {
            ["html", "head", "title", "meta"].iter().any(|name| is(tag, name))
                && policy(tag).is_none()
        };
        let mut position = self.tags.iter().find(|tag| !is_harmless(tag))?.span.start;
        let root = self.root();
        let tag = tags.with(&root, &self.attributes_for(&root));
        let mut new = [&self.html[..position], tag.as_bytes()].concat();
        for link in
            self.named("link").filter(|link| has_word(link, "rel", &["preload", "prefetch"]))
        {
            let href = attribute(link, "href").unwrap_or_default();
            if self.resolve(&href, &root).is_some_and(|file| answered.contains(&&file[..])) {
                new.extend(&self.html[position..link.span.start]);
                new.extend(turned_off(link).bytes());
                position = link.span.end;
            }
        }
        new.extend(&self.html[position..]);
        Some(new)
    }

    fn attributes_for(&self, root: &str) -> Vec<(String, String)> {
        let mut attributes = Vec::new();
        if root.contains("//") {
            attributes.push(("crossorigin".into(), String::new()));
        }
        // A server that sends a policy replaces the nonce wherever it stands.
        attributes.extend(
            self.tags.iter().find_map(|tag| Some(("nonce".into(), attribute(tag, "nonce")?))),
        );
        attributes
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
        join(self.path, &file_path(url))
    }
}

/// The same tag for no kind of screen. It stays, since a script may read the module's URL from it.
fn turned_off(link: &Tag) -> String {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    // A prefetch heeds no screen, so it becomes a preload.
    let attribute = |(name, value): (String, String)| match &name[..] {
        "rel" if has_word(link, "rel", &["prefetch"]) => (name, "preload".into()),
        _ => (name, value),
    };
    let attributes = link.attributes.iter().map(|(name, value)| (text(name), text(value)));
    let kept = attributes.filter(|(name, _)| name != "media").map(attribute);
    start_tag("link", kept.chain([("media".into(), "not all".into())]).collect())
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

fn policy(tag: &Tag) -> Option<String> {
    let is_policy = is(tag, "meta") && has_word(tag, "http-equiv", &["content-security-policy"]);
    attribute(tag, "content").filter(|_| is_policy).map(|policy| policy.to_ascii_lowercase())
}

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
