use super::*;

fn random(rng: &mut fastrand::Rng) -> Profile {
    let mut functions: Vec<u32> = (2..12).filter(|_| rng.bool()).collect();
    rng.shuffle(&mut functions);
    let built_ins =
        rng.bool().then(|| vec![BuiltIn("e".into(), rng.u8(..2).to_string(), "Math.sin".into())]);
    let called = functions.into_iter().map(|function| Called {
        name: None,
        phase: *rng.choice(&[Phase::Start, Phase::Frames, Phase::Input]).unwrap(),
        likeness: None,
        function,
        calls: rng.u64(1..100),
        instructions: rng.u64(..1 << 40),
        branches: (0..rng.u32(..3)).map(|at| Branch(at, rng.u64(..9), rng.u64(..9))).collect(),
        call_sites: vec![CallSite(rng.u32(..2), 9, vec![(rng.u32(2..4), rng.u64(..9))])],
    });
    let code = Code {
        sha256: "ab".repeat(32),
        imports_sha256: None,
        imported_functions: 2,
        functions: 10,
    };
    let mut called = Vec::from_iter(called);
    called.sort_by_key(|it| it.phase);
    Profile { code, instances: 1, built_ins, called, found: None }
}

fn written(profile: &Profile) -> Vec<u8> {
    let mut bytes = Vec::new();
    SiteProfile::from(profile.clone()).write(&mut bytes).unwrap();
    bytes
}

fn totals(profile: &Profile) -> [u64; 4] {
    let called = || profile.called.iter();
    [
        profile.instructions(),
        called().map(|called| called.calls).sum(),
        called().flat_map(|called| &called.branches).map(|branch| branch.1 * 100 + branch.2).sum(),
        called().flat_map(|called| &called.call_sites).flat_map(|site| &site.2).map(|t| t.1).sum(),
    ]
}

#[test]
fn files_round_trip_and_joined_ones_sum_in_either_order() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let (a, b) = (random(&mut rng), random(&mut rng));
        assert_eq!(Profile::parse(&written(&a)).unwrap(), a);
        let both = Profile::parse(&[written(&a), written(&b)].concat()).unwrap();
        assert_eq!(totals(&both), [0, 1, 2, 3].map(|i| totals(&a)[i] + totals(&b)[i]));
        assert!(both.called.is_sorted_by_key(|it| it.phase));
        for called in &both.called {
            let same = a.called.iter().chain(&b.called).filter(|it| it.function == called.function);
            assert_eq!(Some(called.phase), same.map(|it| it.phase).min());
        }
        assert_eq!(Profile::parse(&[written(&b), written(&a)].concat()).unwrap(), both);
    }
}

#[test]
fn a_cut_file_is_refused_and_a_damaged_one_never_panics() {
    let mut rng = fastrand::Rng::with_seed(4);
    let bytes = written(&random(&mut rng));
    for length in 0..bytes.len() - 1 {
        assert!(Profile::parse(&bytes[..length]).is_err());
    }
    for _ in 0..2000 {
        let mut damaged = bytes.clone();
        damaged[rng.usize(..bytes.len())] = *rng.choice(b"09-e[]{},\"\xff").unwrap();
        if let Err(problem) = describe(&damaged, crate::model::Want::Items) {
            assert!(problem.offset.is_none_or(|at| at <= bytes.len() as u64 + 2), "{problem}");
        }
    }
}
