//! A name without the numbers and hashes that a compiler gives out anew in each build.

use std::borrow::Cow;

const BLANK: char = '#';
/// Shorter runs of hex digits are often part of a real name.
const MIN_HASH_DIGITS: usize = 16;
/// Bundlers put shorter hashes into the names of files.
const MIN_FILE_HASH_DIGITS: usize = 8;

/// What comes just before a serial number.
const MARKERS: [&str; 17] = [
    // javac, Kotlin, Scala and D8: `Outer$1`, `lambda$run$0`, `$$ExternalSyntheticLambda3`.
    "$",
    "SyntheticLambda",
    // C# and F#: `<>c__DisplayClass4_0`, `<Main>g__Local|4_0`, `clo@12-1`.
    "DisplayClass",
    "AnonymousType",
    "|",
    "@",
    // C++, Rust, Go and wasm-bindgen: `$_0`, `'lambda1'`, `{closure#0}`, `main.func1`.
    "$_",
    "'lambda",
    "#",
    ".func",
    "__wbg_adapter_",
    // What has no name at all.
    "func[",
    "data[",
    "element[",
    // The second of two numbers.
    "#_",
    "#-",
    "#.",
];

/// `lambda$run$0` and `lambda$run$7` both give `lambda$run$#`.
pub fn stem<'a>(kind: &str, name: &'a str) -> Cow<'a, str> {
    if !name.contains(|c: char| c.is_ascii_digit()) {
        return name.into();
    }
    let is_file = matches!(kind, "file" | "folder");
    let least = if is_file { MIN_FILE_HASH_DIGITS } else { MIN_HASH_DIGITS };
    let unhashed = blank(name, u8::is_ascii_hexdigit, |_, run, _| run.len() >= least);
    // Roslyn's names start with `<`, and end in `d__12`, `b__3_0` and the like.
    let is_roslyn = name.contains('>');
    let mut stem = blank(&unhashed, u8::is_ascii_digit, |before, _, after| {
        let goes_on =
            after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_numeric));
        MARKERS.iter().any(|marker| before.ends_with(marker))
            || (is_roslyn && before.ends_with("__") && !before.ends_with("::__"))
            // LLVM tells functions of one name apart as `name.12`.
            || (before.ends_with('.') && (after.is_empty() || goes_on))
            // The version in `guava-31.1.jar`.
            || (is_file && before.ends_with('-') && goes_on)
    });
    // A version may gain a part.
    while stem.contains("#.#") {
        stem = stem.replace("#.#", "#");
    }
    stem.into()
}

/// The name of a file with a `#` for what may be a bundler's fingerprint, as in `app.juov5x1i7w.wasm`
/// or `index-BxQ3k_9z.js`. Also says whether that part looks random, and not like a word.
pub fn without_fingerprint(name: &str) -> Option<(String, bool)> {
    /// Vite and Rollup write this many characters of base64url, which has `-` among its digits.
    const AFTER_DASH: usize = 8;
    const MAX_ENDING: usize = 7;
    let mut base = name;
    // An ending such as `.wasm.br` or `.js.map` has several parts.
    while let Some((before, ending)) = base.rsplit_once('.')
        && ending.len() <= MAX_ENDING
    {
        base = before;
    }
    let dashed = base.len().checked_sub(AFTER_DASH + 1).filter(|&at| base.as_bytes()[at] == b'-');
    let start = dashed.or(base.rfind('.')).filter(|_| base.len() < name.len())? + 1;
    let print = &base[start..];
    let is_digit = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let capitals = print.chars().filter(char::is_ascii_uppercase).count();
    let is_random = print.contains(|c: char| c.is_ascii_digit()) || capitals * 3 > print.len();
    let blanked = format!("{}{BLANK}{}", &name[..start], &name[base.len()..]);
    (print.len() >= AFTER_DASH && print.chars().all(is_digit)).then_some((blanked, is_random))
}

/// Whether the name of a file has a hash or a bundler's fingerprint in it.
pub fn is_named_by_content(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split(|c: char| !c.is_ascii_hexdigit()).any(|run| run.len() >= MIN_FILE_HASH_DIGITS)
        || without_fingerprint(name).is_some_and(|(_, is_random)| is_random)
}

/// Replaces the runs of `digits` that are `chosen`, given the result so far, the run and the rest.
fn blank(name: &str, digits: fn(&u8) -> bool, chosen: impl Fn(&str, &str, &str) -> bool) -> String {
    let (mut out, mut rest) = (String::with_capacity(name.len()), name);
    while let Some(start) = rest.as_bytes().iter().position(digits) {
        let end = start + rest.as_bytes()[start..].iter().take_while(|byte| digits(byte)).count();
        out.push_str(&rest[..start]);
        if chosen(&out, &rest[start..end], &rest[end..]) {
            out.push(BLANK);
        } else {
            out.push_str(&rest[start..end]);
        }
        rest = &rest[end..];
    }
    out + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serial_numbers_and_hashes_go() {
        for (name, expected) in [
            ("Cart$12", "Cart$#"),
            ("lambda$total$0(int)", "lambda$total$#(int)"),
            ("access$100(Cart)", "access$#(Cart)"),
            ("<>c__DisplayClass4_0", "<>c__DisplayClass#_#"),
            ("<ReadAsync>d__12", "<ReadAsync>d__#"),
            ("<Main>g__Local|4_0(Int32)", "<Main>g__Local|#_#(Int32)"),
            ("__cxx_global_array_dtor.177.1", "__cxx_global_array_dtor.#"),
            ("run()::$_3::operator()()", "run()::$_#::operator()()"),
            ("a::f::{closure#1}", "a::f::{closure##}"),
            ("__wbg_new_8a6f238a6ece86ea", "__wbg_new_#"),
            ("Foo_Bar_m77A8FB895932D0F3BBD80E2DD6246562AF03000D", "Foo_Bar_m#"),
            ("func[12]", "func[#]"),
        ] {
            assert_eq!(stem("method", name), expected);
        }
        assert_eq!(stem("file", "guava-31.1.2-jre.jar"), "guava-#-jre.jar");
        assert_eq!(stem("file", "app.3f2a9c1b.wasm"), "app.#.wasm");
    }

    #[test]
    fn numbers_that_people_wrote_stay() {
        for name in ["sha256", "Vector3", "Func`2", "utf_8", "std::__2::get<0>()", "[u8; 32]"] {
            assert_eq!(stem("method", name), name);
        }
        assert_eq!(stem("file", "level-1.png"), "level-1.png");
    }
}
