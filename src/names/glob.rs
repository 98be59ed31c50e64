//! The one matcher of `--set`, `--why`, `--filter`, `--exclude` and budgets. `docs/size.md` states its rules.

use super::rust_name::respell;
use super::spellings::{any_spelling, has_other_letters, is_made_up, outer_of};
use crate::model::outline::Reached;
use crate::model::{Alias, EXCLUDED};
use wildmatch::WildMatch;

/// Each list in a glob multiplies their number.
const MAX_ALTERNATIVES: usize = 1000;

#[derive(Clone, Debug)]
pub struct Glob {
    text: String,
    /// One for each of its [`Glob::spellings`], or none if only files are meant.
    names: Vec<WildMatch>,
    /// The longest run of letters in each of those. A name without any of them is not worth spelling out.
    words: Vec<String>,
    /// These match a path with a `/` before it, by its end or by a folder on its way.
    paths: Vec<[WildMatch; 2]>,
    has_slash: bool,
    takes_made_up: bool,
}

impl Glob {
    pub fn new(text: &str) -> Self {
        let spellings = Glob::spellings(text);
        let paths = spellings.iter().map(|it| {
            let (start, path) = match it.strip_prefix("./").or(it.strip_prefix('/')) {
                Some(path) => ("/", path),
                None => ("*/", &**it),
            };
            ["", "/*"]
                .map(|below| WildMatch::new(&[start, path.trim_end_matches('/'), below].concat()))
        });
        let names = spellings.iter().filter(|it| !it.starts_with("./"));
        Glob {
            text: text.into(),
            words: names.clone().map(|it| longest_word(it)).collect(),
            names: names.map(|it| WildMatch::new(it)).collect(),
            paths: paths.collect(),
            has_slash: text.contains('/'),
            // Otherwise `f*` would select each function that has no name.
            takes_made_up: text.starts_with('(') || text.contains("func[") || text == "*",
        }
    }

    /// One of the [`Glob::spellings`] of a glob, for names alone.
    pub fn of_spelling(spelling: &str) -> Self {
        let names = Vec::from_iter((!spelling.starts_with("./")).then(|| WildMatch::new(spelling)));
        Glob {
            text: spelling.into(),
            names,
            words: vec![longest_word(spelling)],
            paths: Vec::new(),
            has_slash: false,
            takes_made_up: false,
        }
    }

    /// A glob as it was typed, and each simple one that it stands for. A profiler writes a Rust name as its mangling has it.
    pub fn spellings(text: &str) -> Vec<String> {
        let mut all = Glob::alternatives(text);
        if !all.iter().any(|it| it == text) {
            all.push(text.into());
        }
        all.extend(respell(text));
        // Names have a space after each comma between parameters.
        let spaced = all
            .iter()
            .filter(|it| it.contains('('))
            .map(|it| it.replace(", ", ",").replace(',', ", "));
        all.extend(Vec::from_iter(spaced.filter(|it| !all.contains(it))));
        all
    }

    /// One glob for each choice in `{a,b}`, and for `**/` with and without a folder in its place.
    pub fn alternatives(text: &str) -> Vec<String> {
        let (mut done, mut open) = (Vec::new(), vec![text.trim_start_matches("**/").to_owned()]);
        while let Some(glob) = open.pop() {
            // An inner list comes first.
            let list = glob.match_indices('{').find_map(|(at, _)| {
                let (inside, after) = glob[at + 1..].split_once('}')?;
                (inside.contains(',') && !inside.contains('{'))
                    .then_some((&glob[..at], (inside, after)))
            });
            match (list, glob.split_once("/**/")) {
                _ if done.len() + open.len() > MAX_ALTERNATIVES => done.push(glob),
                (Some((before, (inside, after))), _) => open.extend(
                    inside.split(',').map(|choice| [before, choice.trim(), after].concat()),
                ),
                (None, Some((before, after))) => {
                    open.extend(["/", "/*/"].map(|it| [before, it, after].concat()))
                }
                (None, None) => done.push(glob),
            }
        }
        done
    }

    /// The same glob for files and folders alone.
    pub fn for_files(&self) -> Self {
        Glob { names: Vec::new(), ..self.clone() }
    }

    /// Whether it matches this very text.
    pub fn matches(&self, text: &str) -> bool {
        self.names.iter().any(|name| name.matches(text))
    }

    pub fn takes_made_up(&self) -> bool {
        self.takes_made_up
    }

    /// Whether it selects the file at this path, or the folder if that ends in `/`.
    /// An extension also counts in lower case, so that `*.dll` selects `SHOP.DLL`.
    pub fn selects_path(&self, path: &str) -> bool {
        let fits = |rooted: &str| self.paths.iter().flatten().any(|it| it.matches(rooted));
        let rooted = format!("/{path}");
        let lowered = rooted.rsplit_once('.').and_then(|(stem, extension)| {
            let is_upper = !extension.contains('/') && extension.contains(char::is_uppercase);
            is_upper.then(|| format!("{stem}.{}", extension.to_lowercase()))
        });
        fits(&rooted) || lowered.is_some_and(|it| fits(&it)) || self.matches(path)
    }

    /// Whether it selects the file by the end of its path, and not by a folder on its way.
    pub fn selects_file(&self, path: &str) -> bool {
        let rooted = format!("/{path}");
        self.paths.iter().any(|[by_end, _]| by_end.matches(&rooted))
    }

    /// If it starts with the path of a folder, the glob for the rest from the top of that folder. A shell
    /// completes `dist/maps` in that way. Of the first of the folder's `spellings`, any end will do.
    pub fn below(&self, spellings: &[String]) -> Option<Self> {
        let (text, typed) = (self.text.trim_start_matches("./"), spellings.first()?);
        let ends = typed.trim_end_matches('/').match_indices('/').map(|(at, _)| &typed[at + 1..]);
        let mut starts = spellings.iter().map(String::as_str).chain(ends);
        let rest =
            starts.find_map(|it| text.strip_prefix(it.trim_end_matches('/'))?.strip_prefix('/'))?;
        (!rest.is_empty()).then(|| Glob::new(&format!("./{rest}")))
    }

    /// As [`Self::selects`], for a tree that has both files and owners. The folders of class files spell
    /// packages there, and `core` does not mean the package `com.example.core`.
    pub fn selects_once(&self, node: &Reached) -> bool {
        match node.kind {
            "folder" if !self.has_slash => false,
            "file" if !self.has_slash && node.name.ends_with(".class") => {
                let mut parts = node.name.split('/');
                [parts.next(), parts.next_back()]
                    .into_iter()
                    .flatten()
                    .any(|end| self.selects_path(end))
            }
            _ => self.selects(node),
        }
    }

    /// Whether it selects a node of a tree, and with that all that is in it.
    pub fn selects(&self, node: &Reached) -> bool {
        match node.kind {
            "file" | "folder" | EXCLUDED => self.selects_path(node.name),
            _ => self.selects_named(node),
        }
    }

    fn selects_named(&self, &Reached { kind, name, parent, aliases }: &Reached) -> bool {
        let answers = |kind: &str, name: &str, outer: &str| {
            (has_other_letters(kind, name) || self.words.iter().any(|word| name.contains(word)))
                && (self.takes_made_up || !is_made_up(kind, name))
                && any_spelling(kind, name, outer, &mut |spelling| self.matches(spelling))
        };
        let alias = |(at, Alias { kind, name }): (usize, &Alias)| {
            answers(kind, name, outer_of(&aliases[..at]).unwrap_or_default())
        };
        answers(kind, name, outer_of(aliases).unwrap_or(parent))
            || aliases.iter().enumerate().any(alias)
    }
}

fn longest_word(glob: &str) -> String {
    glob.split(|c: char| !c.is_ascii_alphabetic()).max_by_key(|it| it.len()).unwrap_or("").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selects(glob: &str, kind: &str, name: &str, parent: &str) -> bool {
        Glob::new(glob).selects(&Reached { kind, name, parent, aliases: &[] })
    }

    #[test]
    fn a_name_answers_to_its_spellings_and_to_no_part_of_one() {
        for (kind, name, parent, yes, no) in [
            ("package", "a.b.c", "", "a a.b a.b.c a.* *.b", "b c b.c a. a.b.c.*"),
            ("package", "example.com/x/y", "", "example.com example.com/x", "example x"),
            ("assembly", "Shop", "", "Shop Shop.dll *.dll", "Sho shop"),
            ("type", "a.Cart", "a", "Cart a.Cart *Cart", "a::Cart Car"),
            (
                "method",
                "a.T.f(int)",
                "a.T",
                "f f(int) a.T.f T.f T::f a.T::f(int) *::f(*",
                "f() int T",
            ),
            ("method", "a.b.f(a.T, int)", "a.b", "f(a.T,int) {a,c}.b.f(*,int)", "b.f b.* T.f"),
            (
                "type",
                "a.Map$Entry",
                "a",
                "Entry Map.Entry a.Map.Entry Map$Entry a.Map.*",
                "a.Entry Map",
            ),
            ("type", "a.R$string", "a", "R.string a.R.string", "string"),
            ("method", "a.T$U$.f()", "a.T$U$", "U.f U$.f a.T.U.f a.T$U$::f", "T.f"),
            ("function", "x/a.(*T).F", "x/a.T", "F T.F x/a.T.F x/a.(*T).F", "a.T.F a.*"),
            ("type", "a.T$org$x$1", "a", "T$org$x$1", "org.* *.x.* 1"),
            ("type", "example.com/X.T", "example.com/X", "T", "com.* *.com.*"),
            (
                "field",
                "A.B`1/C/D.e",
                "A.B`1/C/D",
                "D.e C.D::e B+C+D.e A.B.C.D.e",
                "B.e A.D.e B.D.e",
            ),
            ("method", "a.T.<init>()", "a.T", "<init> a.T.<init> a.T::<init>()", "a.T. a.T::"),
            ("function", "a::f<u8>", "a", "f f<u8> a::f a::*", "u8 a.f"),
            ("function", "a::f(int) const", "a", "f a::f a::f(*", "const"),
            (
                "function",
                "a::B::f::{{closure}}",
                "a::B",
                "<a::B>::f::{closure#1} <a::B>::*",
                "<a::C>::*",
            ),
            ("function", "func[7]", "", "* func[7] func[*", "f* *7* func"),
            ("namespace", "(no namespace)", "", "* (no*", "*name*"),
            (
                "file",
                "lib/x/a.jar",
                "",
                "a.jar *.jar lib x x/a.jar lib/* ./lib/",
                "ib .jar x/a ./x",
            ),
            ("file", "a.jar!/b/c.png", "", "c.png b b/* a.jar!/b/*", "jar"),
            ("file", "a/core/T.class", "", "T.class *.class core/ a/* T* core", "cor"),
            (
                "file",
                "a.js.map",
                "",
                "**/*.map *.{ts,map} /a.js.map {a,b}.{c,js}.* *.{ts,{map,x}}",
                "*/a.js.map *.{ts,js}",
            ),
            ("file", "X.Y/A.DLL", "", "*.dll A.dll *.DLL", "a.dll X.y *.Dll"),
            ("file", "x/a.js", "", "x/**/*.js **/x/** /x", "/a.js y/**/*.js"),
            (
                "type",
                "core::fmt::Formatter",
                "core",
                "core::fmt fmt::Formatter",
                "core::f core::fmt::F",
            ),
            ("type", "A.Set`1", "A", "A.Set Set A.Set`1", "A.Set`2 A.Se"),
            ("method", "A.Set`1.Add(T)", "A.Set`1", "A.Set.* A.Set::Add", "A.Set`2.*"),
            ("folder", "a/b/", "", "b/ a/b a/*", "c/ a/b/c"),
        ] {
            assert_eq!(yes.split(' ').find(|it| !selects(it, kind, name, parent)), None, "{name}");
            assert_eq!(no.split(' ').find(|it| selects(it, kind, name, parent)), None, "{name}");
        }
        assert!(!selects("./a", "package", "a", ""));
        let class = Reached { kind: "file", name: "out/core/T.class", parent: "", aliases: &[] };
        let once = |glob| Glob::new(glob).selects_once(&class);
        assert_eq!(["core", "core/", "out", "*.class"].map(once), [false, true, true, true]);
    }
}
