//! Tells from the option `words` whether a file may refer to anything that the user searches for.
//!
//! Each value has the words of one glob. Those before a `*` are in the name of a match or of its type. Those after
//! it may also be among its parameters.

use crate::format::Options;
use memchr::memmem::Finder;

/// A bit for each of the first 64 words. Any later word counts as present everywhere.
pub type Mask = u64;

pub struct Words<'a> {
    finders: Vec<Finder<'a>>,
    /// For each glob, its words before the `*`, and all its words.
    needed: Vec<[Mask; 2]>,
}

impl<'a> Words<'a> {
    /// `None` if no references are wanted, or if each glob has a word that is neither in `names` nor in `keywords`.
    /// Those are the words that a name may be spelled with although the file does not have them.
    pub fn of(options: &'a Options, names: &[u8], keywords: &str) -> Option<Self> {
        options.get("references")?;
        let mut words = Words { finders: Vec::new(), needed: Vec::new() };
        for glob in options.all("words").chain(options.get("words").is_none().then_some("")) {
            let own = glob.split(' ').filter(|word| !keywords.contains(word));
            if !own
                .clone()
                .all(|word| word == "*" || memchr::memmem::find(names, word.as_bytes()).is_some())
            {
                continue;
            }
            let (mut start, mut all) = (None, 0);
            for word in own {
                if word == "*" {
                    start = Some(all);
                } else if words.finders.len() < Mask::BITS as usize {
                    all |= 1 << words.finders.len();
                    words.finders.push(Finder::new(word));
                }
            }
            words.needed.push([start.unwrap_or(all), all]);
        }
        (!words.needed.is_empty()).then_some(words)
    }

    #[inline]
    pub fn mask(&self, name: &[u8]) -> Mask {
        let has =
            |finder: &Finder| name.len() >= finder.needle().len() && finder.find(name).is_some();
        self.finders.iter().rev().fold(0, |mask, finder| mask << 1 | Mask::from(has(finder)))
    }

    /// Whether a glob may select a type or a library whose name has these words.
    #[inline]
    pub fn accepts(&self, name: Mask) -> bool {
        self.accepts_member(name, 0)
    }

    /// The same for a member. `own` has the words of its name and of its type's name.
    #[inline]
    pub fn accepts_member(&self, own: Mask, parameters: Mask) -> bool {
        self.needed.iter().any(|[start, all]| start & !own | all & !(own | parameters) == 0)
    }
}
