//! What a jar, an APK or an app bundle says of itself: its facts, and its entry points.

use super::directory::{Directory, Record};
use super::{DEFLATED, STORED, data_offset, jar};
use crate::android;
use crate::containers::inflate;
use crate::format::Options;
use crate::input::{Input, Output, Stream, copy};
use crate::java::references::References;
use crate::model::{Error, Model, Result};

/// A larger file is not read to its end.
const MAX_BYTES: usize = 8 << 20;
/// The manifest of a signed jar lists every entry, after the part that matters here.
const MAX_MANIFEST_BYTES: usize = 256 << 10;
const MAX_VALUE_BYTES: usize = 1024;
const AGENTS: [(&str, &str); 3] = [
    ("Premain-Class", "premain"),
    ("Agent-Class", "agentmain"),
    ("Launcher-Agent-Class", "agentmain"),
];

/// The kinds of entry that describe their archive.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    JarManifest,
    Services,
    Pom,
    ApkManifest,
    BundleManifest,
}

impl Kind {
    fn of(path: &str) -> Option<Self> {
        let is_in = |folder| path.split_once(folder).is_some_and(|(_, name)| !name.contains('/'));
        Some(match path.split_once('/') {
            None if path == "AndroidManifest.xml" => Kind::ApkManifest,
            Some((_, "manifest/AndroidManifest.xml")) => Kind::BundleManifest,
            _ if path.eq_ignore_ascii_case(jar::MANIFEST) => Kind::JarManifest,
            _ if path.starts_with("META-INF/maven/") && path.ends_with("/pom.properties") => {
                Kind::Pom
            }
            _ if !path.ends_with(".class") && is_in("META-INF/services/") => Kind::Services,

            _ => return None,
        })
    }
}

struct Start(Vec<u8>, usize);

impl Output for Start {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(&bytes[..bytes.len().min(self.room())]);
    }

    fn room(&self) -> usize {
        self.1 - self.0.len()
    }
}

pub fn describe(input: &dyn Input, options: &Options) -> Result<Model> {
    let directory = Directory::find(input)?;
    let (mut records, mut cursor) = (Vec::new(), Some(0));
    while let Some(at) = cursor {
        // Damage in the directory was reported when the entries were listed.
        let add =
            |record: Record| records.extend(Kind::of(&record.path).map(|kind| (kind, record)));
        cursor = directory.page(input, at, add).ok().flatten();
    }
    let pom = own_pom(&input.name(), &records);
    let (found, seen) = (References::new(options), Vec::new());
    let mut package = Package { model: Model::default(), found, seen };
    for (kind, record) in &records {
        let is_first = !package.seen.contains(kind);
        let is_wanted = match kind {
            Kind::Services => options.wants_entry_points(),
            Kind::Pom => is_first && pom == Some(&*record.path),
            Kind::BundleManifest => true,
            Kind::JarManifest | Kind::ApkManifest => is_first,
        };
        let room = if *kind == Kind::JarManifest { MAX_MANIFEST_BYTES } else { MAX_BYTES };
        let read = match is_wanted.then(|| content(input, &directory, record, room)) {
            Some(Ok(bytes)) => package.add(*kind, &record.path, &bytes),
            // Otherwise only some facts are missing, and `check` tells of every entry that cannot be unpacked.
            Some(Err(error)) if options.wants_entry_points() => Err(error),
            _ => Ok(()),
        };
        read.unwrap_or_else(|error| package.model.problem(error.within(&record.path)));
    }
    let Package { mut model, found, seen } = package;
    if !seen.is_empty() {
        model.fact("hints:package", true);
    }
    if options.wants_entry_points() {
        model.graph = found.graph;
    }
    Ok(model)
}

struct Package {
    model: Model,
    found: References,
    /// The kinds that have given their facts.
    seen: Vec<Kind>,
}

impl Package {
    fn add(&mut self, kind: Kind, path: &str, bytes: &[u8]) -> Result<()> {
        let Package { model, found, seen } = self;
        let text = || String::from_utf8_lossy(bytes);
        match kind {
            Kind::Services => services(&text(), found),
            Kind::JarManifest => jar_manifest(&text(), found, model),
            Kind::Pom => coordinates(&text(), model),
            Kind::ApkManifest | Kind::BundleManifest => {
                let app = match kind {
                    Kind::ApkManifest => android::of_apk(bytes)?,
                    _ => Some(android::of_bundle(bytes)?),
                };
                let Some(app) = app else { return Ok(()) };
                app.add_entry_points(found);
                let is_base = kind == Kind::ApkManifest || path.starts_with("base/");
                if is_base && !model.facts.iter().any(|(key, _)| key == "android.id") {
                    app.add_facts(model);
                }
            }
        }
        seen.extend((kind != Kind::Services && !seen.contains(&kind)).then_some(kind));
        Ok(())
    }
}

fn content(
    input: &dyn Input,
    directory: &Directory,
    record: &Record,
    room: usize,
) -> Result<Vec<u8>> {
    let header = record.header.saturating_add(directory.shift);
    let data = data_offset(&input.read(header, 30), header)?;
    let mut stream = Stream::new(input, data..data.saturating_add(record.stored));
    let mut start = Start(Vec::new(), room);
    match record.method {
        STORED if !record.encrypted => {
            copy(&mut stream, &mut start).map_err(|error| Error::at(data, error.to_string()))?
        }
        DEFLATED if !record.encrypted => inflate(stream, &mut start)?,
        _ => return Err(Error::at(header, "the entry cannot be unpacked")),
    }
    Ok(start.0)
}

/// A jar that has others merged into it has their coordinates too. Its own are those of the longest
/// artifact that its name starts with, or else the only ones.
fn own_pom<'r>(archive: &str, records: &'r [(Kind, Record)]) -> Option<&'r str> {
    let poms = records.iter().filter(|(kind, _)| *kind == Kind::Pom).map(|(_, it)| &*it.path);
    let artifact = |path: &'r str| path.rsplit('/').nth(1).unwrap_or_default();
    let named = poms.clone().filter(|path| archive.starts_with(artifact(path)));
    match Vec::from_iter(poms.take(2))[..] {
        [only] => Some(only),
        _ => named.max_by_key(|path| artifact(path).len()),
    }
}

fn coordinates(properties: &str, model: &mut Model) {
    for (name, key) in [("groupId", "group"), ("artifactId", "artifact"), ("version", "version")] {
        let mut pairs = properties.lines().filter_map(|line| line.split_once('='));
        let value = pairs.find(|(own, _)| own.trim() == name).map(|(_, value)| value.trim());
        if let Some(value) = value.filter(|it| it.len() <= MAX_VALUE_BYTES) {
            model.fact(&format!("maven.{key}"), value);
        }
    }
}

fn jar_manifest(text: &str, found: &mut References, model: &mut Model) {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let main_section = text.split("\n\n").next().unwrap_or_default().replace("\n ", "");
    let get = |name: &str| {
        let mut pairs = main_section.lines().filter_map(|line| line.split_once(':'));
        let (_, value) = pairs.rfind(|(own, _)| own.eq_ignore_ascii_case(name))?;
        Some(value.trim()).filter(|it| (1..=MAX_VALUE_BYTES).contains(&it.len()))
    };
    // Spring Boot's launcher is the main class, and starts the other.
    for (name, key) in [("Main-Class", "jar.main_class"), ("Start-Class", "jar.start_class")] {
        if let Some(class) = get(name) {
            model.fact(key, class);
            found.enter_main(class, name);
        }
    }
    for (name, method) in AGENTS {
        let descriptors = [
            "(Ljava/lang/String;Ljava/lang/instrument/Instrumentation;)V",
            "(Ljava/lang/String;)V",
        ];
        get(name)
            .inspect(|class| found.enter(class, &descriptors.map(|it| [method, it]), name, false));
    }
}

fn services(text: &str, found: &mut References) {
    let classes = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
    classes.filter(|it| !it.is_empty()).for_each(|it| found.enter_instance(it, "service", false));
}
