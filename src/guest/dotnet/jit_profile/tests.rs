use super::profile::{Action, Profile};
use super::*;
use crate::input::Memory;
use crate::model::Problem;
use crate::testing::{count, survives_damage, testdata};

const RECORDED: [&str; 5] = ["net10", "net3.1", "weigh", "pack", "net7"];

fn recorded(name: &str) -> Vec<u8> {
    testdata(&format!("jit-profile/{name}.profile"))
}

/// Makes an input that has the program's two assemblies as its companions.
fn input(bytes: &[u8]) -> Memory {
    let assembly = |path| Memory::new(path, &testdata(&format!("jit-profile/{path}")));
    Memory {
        companions: ["app/App.dll", "app/Post.dll"].map(assembly).into(),
        ..Memory::new("p", bytes)
    }
}

fn decode(bytes: &[u8], want: Want) -> Model {
    JitProfile.decode(&input(bytes), want, &Options::default()).unwrap()
}

fn names(bytes: &[u8]) -> Vec<String> {
    let methods =
        decode(bytes, Want::Items).items.unpack().into_iter().filter(|item| item.kind == "method");
    methods.map(|item| item.name).collect()
}

fn edited(operation: &str, files: &[&[u8]]) -> Result<(Vec<u8>, Vec<Problem>)> {
    let inputs: Vec<Memory> = files.iter().map(|bytes| input(bytes)).collect();
    let (inputs, mut output) =
        (inputs.iter().map(|input| input as _).collect::<Vec<_>>(), Vec::new());
    let report = JitProfile.edit(operation, &inputs, &Options::default(), &mut output)?;
    Ok((output, report.problems))
}

fn changed(name: &str, change: impl FnOnce(&mut Profile)) -> Vec<u8> {
    let mut profile = read::profile(&input(&recorded(name))).unwrap().0;
    change(&mut profile);
    write::profile(&profile).unwrap()
}

#[test]
fn what_a_runtime_wrote_is_written_back_byte_for_byte() {
    for name in &RECORDED[..4] {
        assert_eq!(edited("repair", &[&recorded(name)]), Ok((recorded(name), vec![])), "{name}");
    }
}

#[test]
fn net_7_names_the_same_generic_methods_as_net_10() {
    let own = |name| {
        let mut names = names(&recorded(name));
        names.retain(|name| name.starts_with("Post.") && !name.contains('['));
        names
    };
    assert!(own("net7").contains(&"Post.Scale::Count`3<bool, char, Stamp>(!!0, !!1, !!2)".into()));
    assert_eq!(own("net7"), own("net10"));
    let (repaired, _) = edited("repair", &[&recorded("net7")]).unwrap();
    assert_eq!(names(&repaired), names(&recorded("net7")));
}

#[test]
fn every_kind_of_type_is_read_named_and_written_back() {
    // `Count<int*[,], native Parcel&, delegate*<char, void>[]>`, where Parcel is in the record's own module.
    let types = [0x14, 0x0f, 8, 2, 0, 0, 0x10, 0x3d, 0x11, 4 << 2, 0x1d, 0x1b, 0, 1, 1, 3];
    let bytes = [&[0x04, 12, 3][..], &types].concat();
    let Ok(signature::Reading::Either { counted: method, .. }) =
        signature::read(crate::reader::Reader::new(&bytes, 0), 0)
    else {
        panic!("its count is also the code of `char`");
    };
    assert_eq!(method.instance.as_ref().unwrap().encode(method.token, 0), bytes);
    let profile = changed("net10", |profile| {
        let event = profile.events.last_mut().unwrap();
        event.module = profile.modules.iter().position(|module| module.name == b"Post").unwrap();
        let mut method = method;
        method.instance.as_mut().unwrap().renumber(&|_| event.module);
        event.action = Action::Compile { method, flags: 0 };
    });
    let expected =
        "Post.Scale::Count`3<int32*[,], native Post.Parcel&, method void *(char)[]>(!!0, !!1, !!2)";
    assert_eq!(names(&profile).last().unwrap(), expected);
}

#[test]
fn a_display_name_is_rebuilt_so_that_it_parses_to_the_same_name() {
    let build = identity::Build { version: [1, 2, 3, 4], flags: 1, mvid: [0; 16] };
    for name in ["Shop", "a,b=c", " it's \"\\ "] {
        let parsed = display_name::parse(&display_name::rebuild(name, &build, b"")).unwrap();
        assert_eq!((&*parsed.name, parsed.version), (name, Some(build.version)));
    }
    assert_eq!(
        display_name::rebuild("Shop", &build, b"Sh\0p, PublicKeyToken=b03f5f7f11d50a3a"),
        b"Shop, Version=1.2.3.4, Culture=neutral, PublicKeyToken=b03f5f7f11d50a3a"
    );
}

#[test]
fn merging_renumbers_modules_past_one_byte_and_keeps_to_the_limits() {
    let many = changed("weigh", |profile| {
        profile.retain_modules(|module| module == 0);
        for number in 0..200 {
            let name = format!("M{number}").into_bytes();
            let module =
                profile::Module { display_name: name.clone(), name, ..profile.modules[0].clone() };
            profile.modules.push(module);
        }
    });
    let (merged, _) = edited("merge", &[&many, &recorded("pack")]).unwrap();
    assert!(names(&recorded("pack")).iter().all(|name| names(&merged).contains(name)));

    let full = changed("weigh", |profile| {
        let mut event = profile.events.last().unwrap().clone();
        for row in 0..16_384 {
            let method = signature::Method {
                token: super::super::metadata::Token(0x0610_0000 + row),
                instance: None,
            };
            event.action = Action::Compile { method, flags: 0 };
            profile.events.push(event.clone());
        }
    });
    assert!(decode(&full, Want::Check).problems[0].message.contains("the limit is 16384"));
    let checked = decode(&edited("merge", &[&full, &recorded("pack")]).unwrap().0, Want::Check);
    assert_eq!((count(&checked, "methods"), checked.problems), (16_384, vec![]));
}

/// The limits are `MAX_METHODS` of the runtime's `multicorejitimpl.h`, before and after its change.
#[test]
fn the_limit_on_methods_is_that_of_the_runtime_that_recorded_them() {
    for (major, methods, kept) in [(10, 16_385, 16_384), (11, 65_535, 65_535), (11, 65_536, 65_535)]
    {
        let bytes = changed("net10", |profile| {
            let core = &mut profile.modules[0];
            assert_eq!(core.name, profile::CORE_LIBRARY.as_bytes());
            (core.build.version[0], core.display_name) = (major, core.name.clone());
            let last = profile.events.iter().rfind(|event| !event.is_load()).unwrap().clone();
            profile.events.resize(methods + profile.loads(), last);
        });
        let problems = decode(&bytes, Want::Check).problems;
        assert_eq!(problems.len(), usize::from(kept < methods), "{problems:?}");
        let repaired = decode(&edited("repair", &[&bytes]).unwrap().0, Want::Check);
        assert_eq!((count(&repaired, "methods"), repaired.problems), (kept as u64, vec![]));
    }
}

#[test]
fn a_long_profile_of_version_101_is_split_into_groups() {
    let long = changed("net3.1", |profile| {
        profile.events = profile.events.iter().cycle().take(1023).cloned().collect()
    });
    let tree = decode(&long, Want::Structure).nodes;
    assert_eq!(tree.iter().find(|node| node.name == "group headers").unwrap().count, 3);
    assert_eq!(tree.iter().map(|node| node.bytes).sum::<u64>(), long.len() as u64);
}

#[test]
fn whatever_the_damage_a_repair_leaves_no_problem_and_a_second_changes_nothing() {
    let (files, mut repairs) = (RECORDED.map(recorded), 0);
    for seed in 0..1500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = rng.choice(&files).unwrap().clone();
        for _ in 0..rng.usize(1..6) {
            let at = rng.usize(8..bytes.len());
            bytes[at] = [0, 0xff, rng.u8(..8), rng.u8(..)][rng.usize(..4)];
        }
        if rng.u8(..4) == 0 {
            bytes.truncate(rng.usize(profile::HEADER_SIZE..bytes.len()));
        }
        let (repaired, told) = edited("repair", &[&bytes]).unwrap();
        repairs += usize::from(!told.is_empty());
        assert_eq!(decode(&repaired, Want::Check).problems, [], "seed {seed}");
        assert_eq!(edited("repair", &[&repaired]).unwrap().0, repaired, "seed {seed}");
    }
    assert!(repairs > 1000, "{repairs}");
}

#[test]
fn damage_never_panics() {
    for name in ["net10", "net7", "net3.1"] {
        survives_damage(&JitProfile, &recorded(name), 200);
    }
}
