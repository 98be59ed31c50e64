//! The toolchains whose runtime says when an app has started, and how a site is known for one of theirs.

use crate::optimize::site::is_script;
use crate::optimize::site::reference::{cuts, split_name, url};
use crate::run::server::Site;
use memchr::memmem;
use std::collections::BTreeSet;

pub struct Toolchain {
    pub name: &'static str,
    /// What counts as the result.
    pub moment: &'static str,
    /// The first page, or one script that it names, has all of these words. A `|` parts alternatives.
    signs: &'static [&'static str],
    /// JavaScript that runs before the page's own, and makes `hasStarted` true at that moment.
    /// `guess.js` has the functions that it may call.
    pub hook: &'static str,
}

/// The first row that fits counts. A game comes before the frameworks whose page may hold it, and
/// Emscripten is last, since most others are built on it.
static TOOLCHAINS: [Toolchain; 6] = [
    Toolchain {
        name: "Unity",
        moment: "the promise of createUnityInstance is fulfilled",
        signs: &["createUnityInstance"],
        hook: "after(() => globalThis, 'createUnityInstance', (game) => game.then(start))",
    },
    Toolchain {
        name: "Godot",
        moment: "the engine has run its first frame",
        signs: &["godot_js_", "callMain"],
        // `Engine` is a constant, but it makes its runtime with the variable `Godot`.
        hook: "after(() => globalThis, 'Godot', (made) => \
               made.then((runtime) => after(() => runtime, 'callMain', start), () => {}))",
    },
    Toolchain {
        name: "Flutter",
        moment: "it sends flutter-first-frame",
        signs: &["_flutter", "main.dart"],
        hook: "addEventListener('flutter-first-frame', start)",
    },
    Toolchain {
        name: "Blazor",
        moment: "the first components have been rendered",
        signs: &["Blazor", ".renderBatch"],
        hook: "after(() => globalThis.Blazor?._internal, 'renderBatch', start)",
    },
    Toolchain {
        name: "trunk",
        moment: "it sends TrunkApplicationStarted",
        signs: &["TrunkApplicationStarted"],
        hook: "addEventListener('TrunkApplicationStarted', start)",
    },
    Toolchain {
        name: "Emscripten",
        moment: "main has been called",
        // A library has no `main`, and its work comes later.
        signs: &["calledRun", "function callMain|._main="],
        hook: "hasStarted = () => globalThis.Module?.calledRun",
    },
];

impl Toolchain {
    /// The one that seems to have made the page, which is a file of the site.
    pub fn of(site: &Site, page: &str) -> Option<&'static Toolchain> {
        let read = |file: &str| site.stored(file, &[])?.decoded().ok();
        let html = read(page)?;
        let scripts = scripts_named(site, page, &String::from_utf8_lossy(&html));
        let texts = Vec::from_iter(scripts.iter().filter_map(|file| read(file)).chain([html]));
        TOOLCHAINS.iter().find(|toolchain| texts.iter().any(|text| toolchain.has_signs_in(text)))
    }

    fn has_signs_in(&self, text: &[u8]) -> bool {
        let has = |word: &str| memmem::find(text, word.as_bytes()).is_some();
        self.signs.iter().all(|sign| sign.split('|').any(has))
    }
}

/// The site's scripts whose paths are in a page, be that in a tag, an `import` or a string.
fn scripts_named(site: &Site, page: &str, html: &str) -> BTreeSet<String> {
    let folder = url(split_name(page).0);
    let words = html.split(['"', '\'', '`', '=', '<', '>', '?', '#', '\n']);
    let paths = words.flat_map(|word| word.split_whitespace().chain([word]));
    let paths = BTreeSet::from_iter(paths.filter(|path| is_script(path)));
    // A path may start with `..` or with that of the site on its host, so its ends are tried too.
    let find = |path: &str| {
        let mut ends = [path].into_iter().chain(cuts(path).map(|(_, end)| end));
        ends.find_map(|end| site.resolve(&format!("{folder}{end}")).or_else(|| site.resolve(end)))
    };
    paths.into_iter().filter_map(find).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk::Links;
    use std::fs;

    #[test]
    fn only_the_page_and_the_scripts_that_it_names_count() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("app")).unwrap();
        let program = "Module['calledRun'] = true; function callMain() {}";
        for (file, text) in [
            ("app/My Game.js", format!("{program} _godot_js_os_finish_async")),
            ("app/program.js", program.into()),
            ("library.js", "Module['calledRun'] = true".into()),
            ("shell.js", "window.Blazor = a; a._internal.renderBatch = b".into()),
        ] {
            fs::write(folder.path().join(file), text).unwrap();
        }
        let site = Site::open(folder.path(), Links::Inside).unwrap();
        for (html, expected) in [
            ("<script async src=program.js></script>", Some("Emscripten")),
            ("<script src='./program.js?v=2'></script>", Some("Emscripten")),
            (r#"<script src="My Game.js"></script>"#, Some("Godot")),
            (r#"<script src="/shop/shell.js"></script>"#, Some("Blazor")),
            ("<script src=../shell.js></script><script>createUnityInstance()", Some("Unity")),
            ("<script src=../library.js></script>", None),
            ("<script src=gone.js></script> Blazor", None),
        ] {
            fs::write(folder.path().join("app/index.html"), html).unwrap();
            let found = Toolchain::of(&site, "app/index.html").map(|toolchain| toolchain.name);
            assert_eq!(found, expected, "{html}");
        }
    }
}
