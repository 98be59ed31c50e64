use super::{module, wrap};
use crate::model::Want;
use crate::wasm::hints::module_hints::{Site, Target};
use crate::wasm::{self, Binary, Dialect, Findings, Hints, Listing, Rule, Rules};
use fastrand::Rng;

const DIALECTS: [Dialect; 4] = [Dialect::V8, Dialect::Legacy, Dialect::Priority, Dialect::Proposal];

/// A module, at times inside components, whose size fields are near a step in their length.
fn random_file(rng: &mut Rng) -> Vec<u8> {
    let filler = vec![7; rng.usize(..20) + 16_200 * rng.usize(..2)];
    let place = rng.choice(["before first", "after func", "before code", "after last"]).unwrap();
    let bytes = module(&[("filler", place, &filler)]);
    (0..rng.u8(..3)).fold(bytes, |inner, _| wrap(&inner))
}

fn random_hints(rng: &mut Rng, binary: &Binary) -> Vec<Hints> {
    let mut rules = Rules::default();
    for _ in 0..rng.u8(1..4) {
        let hint = match rng.u8(..3) {
            0 => rng.choice(["eager", "optimize", "lazy", "default"]).unwrap().to_owned(),
            1 => format!("byte={}", rng.choice([0x02, 0x08, 0x23, 0x2a, 0xc6]).unwrap()),
            _ => format!(
                "compilation_priority={},optimization_priority={}",
                rng.u32(..),
                rng.u8(..128)
            ),
        };
        rules.0.push(Rule::new(rng.choice(["all", "1", "2-", "f*"]).unwrap(), &hint).unwrap());
    }
    let mut hints = vec![Hints::none(&binary.modules[0])];
    rules.apply(binary, None, &mut hints).unwrap();
    hints[0].convert(rng.choice(DIALECTS).unwrap());
    if rng.bool() {
        let site = |offset| Site { function: 1, offset };
        hints[0].branches.insert(site(3), rng.bool());
        hints[0].frequencies.insert(site(10), rng.u8(..=64));
        hints[0].targets.insert(site(10), vec![Target { function: 2, percent: rng.u32(..=100) }]);
    }
    hints
}

fn inject(binary: &Binary, hints: &[Hints]) -> Vec<u8> {
    wasm::Edit::new(binary, wasm::insertions(binary, hints).unwrap()).unwrap().apply(binary.bytes)
}

#[test]
fn inject_is_undone_by_strip_and_repeated_from_a_listing() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let original = random_file(&mut rng);
        let plain = Binary::parse(&original).unwrap();
        let hints = random_hints(&mut rng, &plain);
        let bytes = inject(&plain, &hints);
        let hinted = Binary::parse(&bytes).unwrap();

        let problems =
            wasm::describe(&bytes, Want::Check, &wasm::Extras::default()).unwrap().problems;
        assert!(!problems.iter().any(|problem| problem.is_error()), "{problems:?}");
        assert!(crate::strip(&bytes).unwrap().bytes == original);
        assert!(inject(&hinted, &hints) == bytes, "a second inject replaces the first");

        let decoded = [wasm::decode(&hinted.modules[0], &mut Findings::default())];
        assert!(decoded[0].iter().eq(hints[0].iter()));
        let json = Listing::new(String::new(), &hinted, &decoded).unwrap().tied_to(&hinted);
        let json = serde_json::to_string(&json.unwrap());
        let listing = Listing::from_json(&json.unwrap()).unwrap();
        let restored = listing.restore(&plain).unwrap();
        assert!(inject(&plain, &restored.0) == bytes);
    }
}

/// Whether `bytes` passed for Wasm.
fn exercise(bytes: &[u8], rules: &crate::Rules) -> bool {
    let described = [Want::Check, Want::Items, Want::Structure]
        .map(|w| wasm::describe(bytes, w, &wasm::Extras::default()));
    for problem in described.iter().filter_map(|result| result.as_ref().err()) {
        assert!(problem.offset.is_none_or(|at| at <= bytes.len() as u64), "{problem}");
    }
    if let Ok(edited) = crate::inject(bytes, rules, Dialect::V8) {
        assert!(Binary::parse(&edited.bytes).is_ok());
    }
    if let Ok(edited) = crate::strip(bytes) {
        assert_eq!(crate::read(&edited.bytes).unwrap(), []);
    }
    described[0].is_ok()
}

#[test]
fn truncations_and_mutations_never_panic() {
    let mut rng = Rng::with_seed(2);
    let rules = crate::Rules::new().set("*", "optimize").unwrap();
    let mut passed = 0;
    for original in [module(&[]), wrap(&module(&[]))].iter().cycle().take(12) {
        let plain = Binary::parse(original).unwrap();
        let bytes = inject(&plain, &random_hints(&mut rng, &plain));
        for length in 0..bytes.len() {
            exercise(&bytes[..length], &rules);
        }
        for _ in 0..500 {
            let mut mutant = bytes.clone();
            for _ in 0..rng.u8(1..3) {
                let any = rng.u8(..);
                mutant[rng.usize(..bytes.len())] = rng.choice([0, 1, 0x7f, 0xff, any]).unwrap();
            }
            passed += u32::from(exercise(&mutant, &rules));
        }
    }
    assert!(passed > 1000, "only {passed} mutants got past the framing");
}
