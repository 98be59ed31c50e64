//! Adds the loader's tag to a page, and turns off its preloads of the originals.

use super::NewFile;
use super::markup::{Markup, Tag, start_tag};
use super::reference::{Address, cuts, decoded, integrity, is_on_own_host, split_name};
use std::collections::BTreeMap;

pub struct Document<'a> {
    path: &'a str,
    html: &'a [u8],
    files: &'a BTreeMap<String, u64>,
    markup: Markup,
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
    fn with(&self, root: &str, more: &[(&str, &str)]) -> String {
        let tag = |(name, integrity): &(String, String)| {
            let own = [("src", &*format!("{root}{name}")), ("integrity", integrity)];
            start_tag("script", [&own, more].concat()) + "</script>"
        };
        self.0.iter().map(tag).collect()
    }
}

impl<'a> Document<'a> {
    pub fn read(path: &'a str, html: &'a [u8], files: &'a BTreeMap<String, u64>) -> Self {
        Document { path, html, files, markup: Markup::scan(html) }
    }

    /// A fragment that a script puts into another page is none of these.
    pub fn can_run_scripts(&self) -> bool {
        let has = |name| self.markup.named(name).next().is_some();
        has("script") && (self.markup.doctype_end.is_some() || has("html") || has("head"))
    }

    /// Whether the page's own policies let a script start a worker from a file of the site.
    pub fn allows_workers(&self) -> bool {
        self.markup.tags.iter().filter_map(Tag::policy).all(|policy| policy.allows_workers())
    }

    /// `answered` are the modules that will come in parts. Gives `None` if no script runs in the page.
    ///
    /// The tag comes before the page's own policy, which holds only for what follows it. So no list
    /// of hashes or nonces has to change.
    pub fn with_tags(&self, tags: &Tags, answered: &[&str]) -> Option<Vec<u8>> {
        self.markup.named("script").next()?;
        let is_harmless = |tag: &&Tag| {
            ["html", "head", "title", "meta"].contains(&&*tag.name) && tag.policy().is_none()
        };
        let mut position = self.markup.tags.iter().find(|tag| !is_harmless(tag))?.span.start;
        let root = self.root();
        let mut more = Vec::new();
        more.extend(root.as_ref().filter(|it| !is_on_own_host(it)).map(|_| ("crossorigin", "")));
        // A server that sends a policy replaces the nonce wherever it stands.
        more.extend(self.markup.tags.iter().find_map(|it| Some(("nonce", it.attribute("nonce")?))));
        let relative = "../".repeat(self.path.matches('/').count());
        let tag = tags.with(root.as_ref().map_or(&relative, |it| self.as_written(it)), &more);
        let mut new = [&self.html[..position], tag.as_bytes()].concat();
        for link in self.markup.named("link").filter(|it| it.has_relation(&["preload", "prefetch"]))
        {
            let file = self.file_of(link, root.as_deref().unwrap_or("/"));
            if file.is_some_and(|file| answered.contains(&&file[..])) {
                new.extend(&self.html[position..link.span.start]);
                new.extend(turned_off(link).bytes());
                position = link.span.end;
            }
        }
        new.extend(&self.html[position..]);
        Some(new)
    }

    /// What the addresses at this place in the page start from.
    fn base_at(&self, position: usize) -> Address {
        let page = Address::of(self.path);
        let base = self.markup.base().filter(|(tag, _)| tag.span.start < position);
        base.and_then(|(_, href)| page.join(href)).unwrap_or(page)
    }

    fn addresses(&self) -> impl Iterator<Item = &str> {
        let scripts = self.markup.named("script").filter_map(|tag| tag.attribute("src"));
        scripts.chain(self.markup.named("link").filter_map(|tag| tag.attribute("href")))
    }

    /// The absolute URL of the site's folder, if the page names its files in that way. It may
    /// then be served under any path, so the loader is named in the same way.
    fn root(&self) -> Option<String> {
        let base = self.base_at(self.html.len());
        let from_files = self.addresses().find_map(|address| {
            let address = base.join(address)?;
            let mut cuts = cuts(address.absolute()?);
            Some(cuts.find(|(_, rest)| self.files.contains_key(&decoded(rest)))?.0.to_owned())
        });
        let of_base = base.absolute().map(|base| split_name(base).0.to_owned());
        // A library on another host may have the name of one of the site's files.
        from_files.filter(|root| of_base.is_some() || is_on_own_host(root)).or(of_base)
    }

    /// The page's own spelling of a folder, which may have a placeholder that a deploy fills in.
    fn as_written<'s>(&'s self, folder: &'s str) -> &'s str {
        let page = Address::of(self.path);
        let is_same = |start: &&str| {
            !start.contains(['?', '#'])
                && page.join(start).is_some_and(|it| it.absolute() == Some(folder))
        };
        let all = self.markup.base().map(|(_, href)| href).into_iter().chain(self.addresses());
        all.flat_map(cuts).map(|(start, _)| start).find(is_same).unwrap_or(folder)
    }

    /// The file of the site that a link names.
    fn file_of(&self, link: &Tag, root: &str) -> Option<String> {
        let address = self.base_at(link.span.start).join(link.attribute("href")?)?;
        address.file().or_else(|| address.absolute()?.strip_prefix(root).map(decoded))
    }
}

/// The same tag for no kind of screen. It stays, since a script may read the module's URL from it.
fn turned_off(link: &Tag) -> String {
    let kept = link.attributes.iter().filter_map(|(name, value)| match &name[..] {
        "media" => None,
        // A prefetch heeds no screen, so it becomes a preload.
        "rel" if link.has_relation(&["prefetch"]) => Some(("rel", "preload")),
        name => Some((name, &value[..])),
    });
    start_tag("link", kept.chain([("media", "not all")]))
}
