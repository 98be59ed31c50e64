//! A profile in the neutral model.

use super::{Called, Profile, SiteProfile};
use crate::model::{Item, Model, Node, Pairs, Problem, Value, Want};
use crate::optimize::Result;

pub fn describe(bytes: &[u8], want: Want) -> Result<Model> {
    let (site, version) = SiteProfile::parse_with_version(bytes)?;
    let mut model = Model { facts: facts(&site, version), ..Model::default() };
    let count = site.modules.iter().map(|module| module.profile.called.len() as u64).sum();
    if count == 0 {
        model.problems.push(Problem::warning("no function ran, so it gives no hints"));
    }
    if want == Want::Items {
        for module in &site.modules {
            let name = site.as_single().is_none().then(|| module.name());
            model.items.extend(module.profile.called.iter().map(|called| item(called, &name)));
        }
    } else if want.is_tree() {
        model.nodes = vec![Node { count, ..Node::leaf("section", "counts", bytes.len() as u64) }];
    }
    Ok(model)
}

fn facts(site: &SiteProfile, version: u32) -> Pairs {
    let profiles = || site.modules.iter().map(|module| &module.profile);
    let of_modules = |count: fn(&Profile) -> u64| {
        Value::Count(profiles().map(count).fold(0, u64::saturating_add))
    };
    let sum = |count: fn(&Called) -> u64| {
        Value::Count(profiles().flat_map(|it| &it.called).map(count).fold(0, u64::saturating_add))
    };
    let mut facts = Pairs::default();
    facts.push("version", Value::Number(version.into()));
    facts.push("instances", of_modules(|profile| profile.instances));
    facts.push("functions", of_modules(|profile| profile.code.functions.into()));
    facts.push("called_functions", sum(|_| 1));
    facts.push("calls", sum(|called| called.calls));
    facts.push("instructions", sum(|called| called.instructions));
    facts.push("branches", sum(|called| called.branches.len() as u64));
    facts.push("call_sites", sum(|called| called.call_sites.len() as u64));
    match site.as_single() {
        Some(profile) => facts.push("code_sha256", Value::Label(profile.code.sha256.clone())),
        None => {
            facts.push("modules", Value::Count(site.modules.len() as u64));
            facts.push("pages", Value::Count(site.pages.len() as u64));
        }
    }
    facts
}

fn item(called: &Called, module: &Option<String>) -> Item {
    let mut attributes = Pairs::default();
    attributes.push("function", Value::Number(called.function.into()));
    attributes.push("calls", Value::Count(called.calls));
    attributes.push("instructions", Value::Count(called.instructions));
    if let Some(module) = module {
        attributes.push("module", Value::Label(module.clone()));
    }
    let name = called.name.clone().unwrap_or_else(|| format!("func[{}]", called.function));
    Item { kind: "function".into(), name, attributes, ..Item::default() }
}
