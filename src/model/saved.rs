//! The JSON of `size`, read back as the old side of a diff.

use super::outline::is_owner;
use super::tree::total;
use super::{Facts, Figure, Node, Problem, Report, Status, Survey, VARIANT};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// What a diff needs besides the tree. Only the JSON of a whole tree has it.
#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    /// The view, as `--by` names it.
    pub by: String,
    format: String,
    size: u64,
    facts: Facts,
    /// The one variant that all its code is in, which the tree does not show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    variant: Option<String>,
    /// Its folders and files, for budgets on those, if the view joins them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    files: Option<Node>,
}

impl Baseline {
    pub fn new(by: String, report: &Report, root: &Node, survey: &Survey) -> Self {
        Baseline {
            version: VERSION,
            by,
            format: report.format.clone(),
            size: report.size,
            facts: report.facts.clone(),
            variant: root.only_variant().map(String::from),
            files: survey.files.as_ref().map(Node::only_files),
        }
    }
}

pub struct Saved {
    pub by: String,
    pub report: Report,
    pub tree: Node,
    pub survey: Survey,
}

/// This much is read first, so that a newer file is refused for its version and not for its shape.
#[derive(Deserialize)]
struct Head {
    #[serde(rename = "schema")]
    _schema: u32,
    #[serde(rename = "tree")]
    _tree: IgnoredAny,
    baseline: Option<Versioned>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
struct Document {
    path: String,
    status: Status,
    tree: Node,
    baseline: Baseline,
    #[serde(flatten)]
    survey: Survey,
}

impl Saved {
    /// `None` for any other JSON.
    pub fn parse(json: &str) -> Result<Option<Saved>, Problem> {
        let malformed = |error| Problem::error(format!("the saved sizes are malformed: {error}"));
        let baseline = match serde_json::from_str(json) {
            Ok(Head { baseline, .. }) => baseline,
            Err(error) if error.is_eof() => return Err(malformed(error)),
            Err(_) => return Ok(None),
        };
        match baseline {
            Some(Versioned { version: VERSION }) => {}
            Some(Versioned { version }) => {
                return Err(Problem::error(format!(
                    "the saved sizes have version {version}, and this release reads version {VERSION}"
                )));
            }
            None => {
                return Err(Problem::error(
                    "it has no whole tree; save one with `hints size FILE --by owner --format json`, \
                     without --depth, --top, --filter or --nest",
                ));
            }
        }
        let Document { path, status, mut tree, baseline, survey } =
            serde_json::from_str(json).map_err(malformed)?;
        if !sums(&tree) || !baseline.files.iter().all(sums) {
            return Err(Problem::error("the saved sizes do not add up; were they edited?"));
        }
        let Baseline { by, format, size, facts, variant, files, .. } = baseline;
        let survey = Survey { files, ..survey };
        if let Some(name) = variant {
            let code = tree.children.extract_if(.., |node| is_owner(&node.kind)).collect();
            tree.children.push(Node::branch(VARIANT, name, code));
        }
        let problems = (status != Status::Ok).then(|| Problem::error("it was read only in part"));
        let problems = problems.into_iter().collect();
        let report = Report { format, status, facts, problems, ..Report::new(path, size) };
        Ok(Some(Saved { by, report, tree, survey }))
    }
}

fn sums(node: &Node) -> bool {
    let figure_sums =
        |figure: &Figure| figure.sum(&node.children).is_none_or(|sum| figure.of(node) == Some(sum));
    node.children.is_empty()
        || total(&node.children) == node.bytes
            && Figure::ALL.iter().all(figure_sums)
            && node.children.iter().all(sums)
}
