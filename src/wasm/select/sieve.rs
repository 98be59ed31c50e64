//! Tells from a symbol as it is written whether a glob selects it, since demangling takes most of the time.

use crate::names::Glob;
use crate::names::tags;
use memchr::memchr2;
use memchr::memmem::Finder;

/// The words that a name or its owner may have, though its symbol does not.
const ADDED_TO_ANY: &str = "array closure core num Objective package ptr shim slice";
/// Those that the demanglers of C++ and of Rust add.
const ADDED_TO_MANGLED: &str = "abi Accum alignof allocator anonymous auto basic bfloat BitInt \
    block bool cast char class clone complex construction constructors decimal decltype delete \
    destructors double dyn dynamic enum extern false Float for Fract function global guard half \
    imaginary init inner invalid invocation iostream isize istream java keyed lambda limit literal \
    long mut namespace new noexcept non null nullptr offset operator ostream override parm \
    punycode reached recursion reference reinterpret resource restrict Sat short sizeof splat \
    static std string syntax temporary this throw thunk TLS traits transaction true typeid \
    typeinfo union unnamed unsafe unsigned usize variable vector virtual void volatile vtable vtt \
    wchar wrapper";
/// The demanglers also add shorter words, such as the suffixes of numbers.
const MIN_WORD: usize = 4;
/// Deeper scopes are left to the demangler.
const MAX_SCOPES: usize = 8;

pub struct Sieve<'g> {
    glob: &'g Glob,
    /// For each spelling of the glob, the words that a symbol must have.
    plain: Vec<Vec<Finder<'g>>>,
    mangled: Vec<Vec<Finder<'g>>>,
    path: String,
}

impl<'g> Sieve<'g> {
    pub fn new(glob: &'g Glob, spellings: &'g [String]) -> Self {
        let words = |added: &[&str]| {
            let is_own =
                |part: &str| part.len() >= MIN_WORD && !added.iter().any(|it| it.contains(part));
            let has_own = |word: &&str| word.split(|c: char| !c.is_ascii_alphabetic()).any(is_own);
            let of_one = |spelling: &'g String| {
                let words = spelling.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                words.filter(has_own).map(Finder::new).collect()
            };
            spellings.iter().map(of_one).collect()
        };
        let (plain, mangled) = (words(&[ADDED_TO_ANY]), words(&[ADDED_TO_ANY, ADDED_TO_MANGLED]));
        Sieve { glob, plain, mangled, path: String::new() }
    }

    /// False only if the glob matches no spelling of this symbol's name, or of its owners.
    pub fn may_select(&self, symbol: &str) -> bool {
        let starts_with = |first| tags::take(symbol).0.starts_with(first);
        let has = |word: &Finder| word.find(symbol.as_bytes()).is_some();
        let has_all = |spellings: &[Vec<Finder>]| spellings.iter().any(|it| it.iter().all(has));
        has_all(&self.mangled) && (starts_with('_') || has_all(&self.plain))
            // Swift builds a name of words that it has used before, and an arity may part a word in two.
            || memchr2(b'$', b'`', symbol.as_bytes()).is_some()
                && (starts_with('$') || symbol.contains('`'))
    }

    /// True only if the glob selects the function that goes by this symbol, for the scopes that it starts with.
    pub fn surely_selects(&mut self, symbol: &str) -> bool {
        let own = tags::take(symbol).0;
        let Some(mut rest) = own.strip_prefix("_ZN") else { return false };
        rest = rest.strip_prefix('K').unwrap_or(rest);
        self.path.clear();
        for _ in 0..MAX_SCOPES {
            let Some((part, after)) = identifier(rest) else { break };
            self.path.extend([if self.path.is_empty() { "" } else { "::" }, part]);
            rest = after;
            let is_spelled = match rest.as_bytes() {
                // A member, a constructor, a destructor or an operator follows, so this is a scope.
                [b'1'..=b'9' | b'C' | b'D' | b'a'..=b'z', ..] => true,
                // A function answers to its name without the parameters, unless a tag follows them.
                [b'E', _, ..] => own.len() == symbol.len(),
                _ => false,
            };
            if is_spelled && self.glob.matches(&self.path) {
                return is_simple(own, rest);
            }
        }
        false
    }
}

/// A name after its length, and what follows it.
fn identifier(mangled: &str) -> Option<(&str, &str)> {
    let (length, rest) = mangled.split_at(mangled.bytes().take_while(u8::is_ascii_digit).count());
    let (name, rest) = rest.split_at_checked(length.parse().ok()?)?;
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_plain && !name.is_empty() && !name.starts_with("_GLOBAL_")).then_some((name, rest))
}

/// Whether a symbol of C++ is sure to be demangled, into a name whose scope can be read.
/// `rest` is what follows some of its scopes.
fn is_simple(symbol: &str, mut rest: &str) -> bool {
    while let Some((part, after)) = identifier(rest) {
        // Rust's older symbols end in a hash.
        if part.len() == 17 && part.starts_with('h') {
            return false;
        }
        rest = after;
    }
    // An expression, a suffix, a return type that may be written around the name, or what C++20 has added.
    let is_odd = |pair: &[u8]| {
        matches!(pair, [b'X' | b'.', _] | [b'D', b't' | b'T'] | [b'P' | b'R', b'F' | b'A'])
            || matches!(pair, [b'T', b't' | b'p' | b'n' | b'k'] | [b'E', b'Q'])
    };
    !rest.as_bytes().windows(2).any(is_odd) && crate::names::demangle::is_shallow(symbol)
}
