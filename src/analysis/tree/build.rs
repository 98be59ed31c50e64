//! From the files of an input to its tree, step by step.

use super::costs::Method;
use super::covers::{self, Cover};
use super::part::{Body, Part};
use super::{duplicates, price, spread, survey, views};
use crate::model::outline::REST;
use crate::model::{Figure, Node, Problem, Report, Survey};

/// How the files of an input make up its tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// Each has a node.
    #[default]
    Files,
    /// Their nodes are joined.
    Joined,
    /// Only what is there more than once has a node.
    Duplicates,
}

/// What is asked of a tree.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub layout: Layout,
    pub compress: Option<Method>,
    /// Whether the survey is to have the tree of files.
    pub keeps_files: bool,
    /// The same, with the nodes inside each file.
    pub keeps_owners: bool,
    /// Whether nothing inside the entries of a container is wanted: no node, and no fact.
    pub hides_entries: bool,
    /// Whether small files and types may lose the nodes inside them.
    pub closes_small: bool,
}

/// Makes the tree of `root` and of the companions from outside it that its decoders cover.
/// Any warnings go to `problems`.
pub fn build(
    (mut root, mut given): (Part, Vec<Part>),
    covers: Vec<Cover>,
    plan: &Plan,
    report: &Report,
    problems: &mut Vec<Problem>,
) -> (Node, Survey) {
    problems.extend(covers::apply(&mut root, &mut given, covers));
    spread::over_pieces(&mut root);
    let mut survey = Survey { unread: survey::unread(&root, problems), ..Survey::default() };
    let is_container = matches!(root.body, Body::Entries { .. });
    let is_archive = matches!(root.body, Body::Entries { size, .. } if size == root.stored);
    let mut parts: Vec<Part> = [root].into_iter().chain(given).collect();
    survey.coverage = survey::coverage(&mut parts);

    let stored = parts.iter().map(|part| part.stored).sum();
    let is_packed = stored != parts.iter().map(Part::bytes).fold(0, u64::saturating_add);
    for (index, part) in parts.iter_mut().enumerate() {
        if is_archive && is_packed {
            price::share(part, Figure::Stored, part.stored);
        }
        if plan.compress.is_some() {
            let download = price::download(part, index == 0 && report.format == "folder");
            price::share(part, Figure::Compressed, download);
        }
    }
    survey.compressor = plan.compress.map(Method::compressor);
    if plan.keeps_files || plan.keeps_owners {
        let mut files = views::files(&parts[0], plan.keeps_owners);
        files.children.extend(parts[1..].iter().map(|part| views::files(part, plan.keeps_owners)));
        survey.files = Some(files);
    }

    let mut tree =
        Node::summary("file", &report.path, &Vec::from_iter(parts.iter().map(Part::leaf)));
    match plan.layout {
        Layout::Files => {
            let mut each = parts.into_iter().map(views::by_entry);
            tree.children = each.next().map(|root| root.children).unwrap_or_default();
            let has_stored = tree.children.iter().any(|child| child.stored.is_some());
            tree.children.extend(
                each.map(|file| Node { stored: file.stored.filter(|_| has_stored), ..file }),
            );
        }
        Layout::Joined => tree.children = views::joined(parts),
        Layout::Duplicates => {
            tree.children = duplicates::find(&parts);
            let rest = tree.rest(REST, "(everything else)");
            tree.children.extend((!rest.is_nothing()).then_some(rest));
        }
    }
    tree.stored = (is_container || is_packed).then_some(stored);
    if survey.coverage.is_some() {
        tree.total_up(Figure::Ran);
    }
    tree.sort();
    (tree, survey)
}
