use super::*;
use crate::wasm::Binary;
use fastrand::Rng;

/// The text of each function of a made-up program. Each is named by its number, and calls only lower ones.
fn program(rng: &mut Rng, count: usize) -> Vec<String> {
    let step = |rng: &mut Rng, own: usize| match rng.usize(..5) {
        0 if own > 0 => format!("call $n{}", rng.usize(..own)),
        1 => format!("i32.load offset={}", rng.usize(..200)),
        2 => format!("local.get 0 (if (then (local.set 0 (i32.const {}))))", rng.usize(..500)),
        _ => {
            format!("i32.const {} i32.{}", rng.usize(..500), ["add", "xor", "mul"][rng.usize(..3)])
        }
    };
    let function = |own: usize| {
        let steps = Vec::from_iter((0..rng.usize(8..40)).map(|_| step(rng, own)));
        format!("(func $n{own} (param i32) (result i32) local.get 0 {})", steps.join(" "))
    };
    (0..count).map(function).collect()
}

/// With no name section.
fn assemble<'a>(functions: impl IntoIterator<Item = &'a String>) -> Vec<u8> {
    let named = wat::parse_str(format!(
        "(module (memory 1) {})",
        String::from_iter(functions.into_iter().cloned())
    ))
    .unwrap();
    let end = Binary::parse(&named).unwrap().modules[0].custom("name").unwrap().range.start;
    named[..end].into()
}

fn find(old: &[u8], kept: &[u32], new: &[u8], least: Confidence) -> Matches {
    let (old, new) = (Binary::parse(old).unwrap(), Binary::parse(new).unwrap());
    let likenesses = Likeness::of(&old.modules[0], kept.iter().copied()).unwrap();
    let earlier = kept.iter().zip(&likenesses).map(|(&function, it)| Earlier {
        function,
        name: None,
        likeness: Some(it),
        bytes: None,
    });
    Later::scan(&new.modules[0]).unwrap().find(earlier.collect(), least).unwrap()
}

#[test]
fn functions_that_were_shuffled_and_edited_are_found_and_no_clear_pair_is_wrong() {
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let mut functions = program(&mut rng, 220);
        let old = assemble(&functions[..200]);
        let edited = Vec::from_iter((0..40).map(|_| rng.usize(..200)));
        for it in &edited {
            functions[*it] = functions[*it].replacen("local.get 0", "local.get 0 i32.clz", 1);
        }
        // Over 127 functions, so that the length of a call changes with the order.
        let mut order = Vec::from_iter(0..220);
        rng.shuffle(&mut order);
        let new = assemble(order.iter().map(|it| &functions[*it]));
        let kept = Vec::from_iter((0..200).filter(|_| rng.bool()));
        let matches = find(&old, &kept, &new, Confidence::Clear);
        assert!(matches.found.share > 0.95, "seed {seed}: {}", matches.found);

        let (old, new) = (Binary::parse(&old).unwrap(), Binary::parse(&new).unwrap());
        let bodies = [&old, &new].map(|it| it.modules[0].bodies().unwrap());
        for (before, now) in kept.iter().filter_map(|it| Some((*it, matches.function(*it)?))) {
            assert_eq!(order[now as usize], before as usize, "seed {seed}");
            let branches = |side: usize, function: u32| {
                let body = &bodies[side][function as usize];
                let all = body
                    .get_operators_reader()
                    .unwrap()
                    .into_iter_with_offsets()
                    .map(|it| it.unwrap());
                let branches = all.filter(|it| matches!(it.0, wasmparser::Operator::If { .. }));
                Vec::from_iter(branches.map(|it| (it.1 - body.range().start) as u32))
            };
            for (offset, moved) in branches(0, before).into_iter().zip(branches(1, now)) {
                let expected = (!edited.contains(&(before as usize))).then_some(moved);
                let calls = |it: &usize| {
                    functions[before as usize].replace(')', " ").contains(&format!("call $n{it} "))
                };
                let carried = matches.offset(before, offset);
                assert!(
                    carried == expected || carried.is_none() && edited.iter().any(calls),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn a_function_that_is_gone_does_not_become_its_twin_or_its_near_twin() {
    let text = program(&mut Rng::with_seed(1), 1).remove(0);
    let twin = text.replace("$n0", "$twin");
    for other in [twin.clone(), twin.replacen("local.get 0", "local.get 0 i32.clz", 1)] {
        let matches =
            find(&assemble([&text, &other]), &[0], &assemble([&other]), Confidence::Clear);
        assert_eq!(matches.function(0), None);
    }
}

#[test]
fn little_is_found_in_another_program() {
    let [one, other] = [1, 2].map(|seed| assemble(&program(&mut Rng::with_seed(seed), 200)));
    let found = find(&one, &Vec::from_iter(0..200), &other, Confidence::Guess).found;
    assert_eq!(found.functions, 0, "{found}");
}

#[test]
fn a_likeness_comes_back_from_its_text_and_a_cut_one_does_not_panic() {
    let bytes = assemble(&program(&mut Rng::with_seed(3), 30));
    for likeness in Likeness::of(&Binary::parse(&bytes).unwrap().modules[0], 0..30).unwrap() {
        let text = serde_json::to_string(&likeness).unwrap();
        assert_eq!(serde_json::from_str::<Likeness>(&text).unwrap(), likeness);
        for end in 1..text.len() - 1 {
            let cut = serde_json::from_str::<Likeness>(&format!("{}\"", &text[..end]));
            assert!(cut.is_err() || cut.unwrap().sites.len() < likeness.sites.len());
        }
    }
}

/// Files hold this text, so a release that takes another from the same code would find nothing by them.
#[test]
fn the_likeness_of_some_code_is_what_it_always_was() {
    let bytes = wat::parse_str(
        r#"(module (import "env" "log" (func $log (param i32))) (memory 1) (data (i32.const 2048) "greeting")
            (func (param i32 f64) (result i64)
                (block (br_if 0 (local.get 0)) (call $log (i32.const 2048)))
                (i32.store offset=4 (i32.const 100000) (i32.trunc_sat_f64_s (f64.add (local.get 1) (f64.const 0.5))))
                (i64.const 65536)))"#,
    );
    let likeness = Likeness::of(&Binary::parse(&bytes.unwrap()).unwrap().modules[0], [1]).unwrap();
    assert_eq!(
        serde_json::json!(likeness[0]),
        "s4gKkJ4xWCeTuvQzD3NdAAAAAAAAAAAAAAAAAAAAAAARAAAAAAAAAAoAAAAA3i8AvwAAAABHAAAAS7gAAIUAJwEA8nQFBQ"
    );
}

#[test]
fn instructions_start_where_wasmparser_has_them_in_any_module() {
    let (mut rng, mut count) = (Rng::with_seed(4), 0);
    for _ in 0..300 {
        let noise = Vec::from_iter(std::iter::repeat_with(|| rng.u8(..)).take(4000));
        let mut noise = arbitrary::Unstructured::new(&noise);
        let config = noise.arbitrary().unwrap();
        let Ok(module) = wasm_smith::Module::new(config, &mut noise) else { continue };
        count += compare_offsets(&module.to_bytes());
    }
    let legacy = "(module (tag) (func try nop catch 0 rethrow 0 catch_all try delegate 0 end))";
    assert_eq!(compare_offsets(&wat::parse_str(legacy).unwrap()), 9);
    assert!(count > 10_000, "{count}");
}

fn compare_offsets(bytes: &[u8]) -> usize {
    let compare = |body: &wasmparser::FunctionBody| {
        let mut ours = Vec::new();
        instructions::each(body, |offset, _, _| ours.push(body.range().start + offset as u64))
            .unwrap();
        let theirs = body.get_operators_reader().unwrap().into_iter_with_offsets();
        assert_eq!(ours, Vec::from_iter(theirs.map(|it| it.unwrap().1)));
        ours.len()
    };
    Binary::parse(bytes).unwrap().modules[0].bodies().unwrap().iter().map(compare).sum()
}
