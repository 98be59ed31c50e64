//! Tries a glob on each function in turn, which for a few globs is much faster than making an index.

use super::sieve::Sieve;
use crate::model::Alias;
use crate::model::outline::Reached;
use crate::names::Owners;
use crate::names::{Glob, any_spelling};
use crate::wasm::module::Module;
use std::cell::{Cell, OnceCell, RefCell};

/// Spelling out a name costs about as much as sifting so many.
const SIFTS_PER_SPELLING: usize = 32;

pub struct Scanner<'m, 'a> {
    module: &'m Module<'a>,
    owners: OnceCell<RefCell<Owners<'a>>>,
    /// The work so far, counted in names that were sifted.
    work: Cell<usize>,
}

impl<'m, 'a> Scanner<'m, 'a> {
    pub fn new(module: &'m Module<'a>) -> Self {
        Scanner { module, owners: OnceCell::new(), work: Cell::new(0) }
    }

    /// The functions that a glob selects, in order. `None` once the scans have cost as much as an index.
    pub fn find(&self, pattern: &str) -> Option<Vec<u32>> {
        let symbols = self.module.names().all();
        if self.work.get() >= symbols.len() * SIFTS_PER_SPELLING {
            return None;
        }
        if pattern == "*" {
            return Some(self.module.functions.clone().collect());
        }
        let (glob, spellings) = (Glob::new(pattern), Glob::spellings(pattern));
        if glob.takes_made_up() {
            return None;
        }
        self.work.update(|work| work + symbols.len() * spellings.len());
        let mut sieve = Sieve::new(&glob, &spellings);
        let found = symbols.chunk_by(|a, b| a.0 == b.0).filter(|of_one| {
            let (function, first) = of_one[0];
            of_one.iter().any(|(_, symbol)| sieve.may_select(symbol))
                && (sieve.surely_selects(first) || self.selects(&glob, function))
        });
        Some(found.map(|of_one| of_one[0].0).collect())
    }

    fn selects(&self, glob: &Glob, function: u32) -> bool {
        self.work.update(|work| work + SIFTS_PER_SPELLING);
        let names = self.module.names();
        let symbols = names.all().iter().map(|&(_, symbol)| symbol);
        let mut owners = self.owners.get_or_init(|| Owners::new(symbols).into()).borrow_mut();
        let name = &names.label(function);
        glob.selects(&Reached { kind: "function", name, parent: "", aliases: owners.of(name) })
            || names
                .others(function)
                .any(|other| any_spelling(Alias::EXPORT, &other, "", &mut |it| glob.matches(it)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wasm::Binary;
    use crate::wasm::select::named::Named;

    const SYMBOLS: &str = "_ZN4shop4Cart5totalEv _ZNK4shop4Cart4sizeEv _ZN4shop4CartC2ERKS0_ \
        _ZN4shop4CartplERKS0_ _ZN4shop5parseEPKc _ZN4shop5parseIiEEvT_ _ZN4shop4ListIiE4pushEi \
        _ZN4shop4Cart4eachIiEEPFviET_ _ZN4shop12_GLOBAL__N_14helpEv orig$_ZN4shop5priceEx \
        _ZNSt3__26vectorIN4shop4CartENS_9allocatorIS2_EEE5clearEv _Z5printRSoSsPKwy _ZdlPv \
        _ZN4shop4Cart3mapITtTpTyENS_4ListEEEvv \
        _ZNSt3__24moveIN4shop4CartEEEPS2_T_ _ZThn8_N4shop4Cart4drawEv _ZTW5count _ZN4shop4nameB5cxx11Ev \
        _ZZN4shop3runEvENKUlvE_clEv _ZN4shop4Cart3addEi.1 _ZN4shop4Cart3get17h35d5089f63d0e091E \
        _ZN4core3ptr25drop_in_place$LT$a..B$GT$17h35d5089f63d0e091E _RNvMCs1234_4shopj5count \
        _RINvNtCs1234_4core3ptr13drop_in_placeNtCs5678_1a1BE <[u8]>::first::{closure#0} \
        shop::cart::Cart::total::h35d5089f63d0e091 $s4Shop8LineItemV0B5TotalV5priceSiyF \
        example.com/shop.(*Cart).Total shop.Set`1.Add -[Cart] main";

    #[test]
    fn a_scan_finds_what_the_index_finds() {
        let functions = SYMBOLS.split_whitespace().map(|it| format!(r#"(func (export "{it}"))"#));
        let twice = r#"(func $inner (export "_ZN4shop5outer4callEv")) (func)"#;
        let bytes = wat::parse_str(format!("(module {} {twice})", String::from_iter(functions)));
        let bytes = bytes.unwrap();
        let module = &Binary::parse(&bytes).unwrap().modules[0];
        let (named, mut rng) = (Named::new(module), fastrand::Rng::with_seed(5));
        let mut names = Vec::from_iter(named.own.names.iter().map(|(name, _)| &**name));
        names.extend(["core::slice", "shop::Cart", "Shop.LineItem.LineTotal", "(Objective-C)"]);
        let mut hits = 0;
        for _ in 0..3000 {
            let name = rng.choice(&names).unwrap();
            let start = if rng.bool() { 0 } else { rng.usize(..name.len()) };
            let end = if rng.bool() { name.len() } else { rng.usize(start..name.len()) + 1 };
            let star = |is_cut: bool| if is_cut { "*" } else { "" };
            let pattern = [star(start > 0), &name[start..end], star(rng.bool())].concat();
            // A module has only so much time for demangling, which all the rounds together could use up.
            let binary = Binary::parse(&bytes).unwrap();
            if let Some(found) = Scanner::new(&binary.modules[0]).find(&pattern) {
                assert_eq!(found, named.find(&pattern), "{pattern}");
                hits += usize::from(!found.is_empty());
            }
        }
        assert!(hits > 1500);
    }
}
