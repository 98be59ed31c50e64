//! Several inputs as one.

use super::request::Analysis;
use crate::model::{Figure, Hides, Node, Report, Status, Unread};

impl Analysis {
    /// Each input becomes an entry of the result, unless there is only one. With `merge`, their owners are joined.
    pub fn together(mut each: Vec<Analysis>, merge: bool) -> Analysis {
        if each.len() == 1 {
            return each.remove(0);
        }
        let mut all = Analysis::from(Report::new(format!("({} files)", each.len()), 0));
        let statuses = || each.iter().map(|analysis| analysis.report.status);
        all.report.status = match statuses().max().unwrap_or(Status::Ok) {
            worst if worst != Status::Ok && statuses().any(Status::is_described) => Status::Partial,
            worst => worst,
        };
        let (mut roots, mut files) = (Vec::new(), Vec::new());
        let is_compressed = each.iter().any(|one| one.survey.compressor.is_some());
        let has_profile = each.iter().any(|one| one.survey.coverage.is_some());
        for Analysis { mut report, tree, mut items, mut survey, mut whys, .. } in each {
            let whole = |entry: Option<&str>| match entry {
                Some(entry) => format!("{}!/{entry}", report.path),
                None => report.path.clone(),
            };
            for problem in &mut report.problems {
                problem.entry = Some(whole(problem.entry.as_deref()));
            }
            whys.iter_mut().for_each(|why| why.entry = Some(whole(why.entry.as_deref())));
            all.whys.append(&mut whys);
            items.move_to(|entry| whole(entry).into());
            for unread in survey.unread.iter_mut().filter(|unread| unread.path != report.path) {
                unread.path = whole(Some(&unread.path));
            }
            if tree.is_none() {
                let (path, reason) = (report.path.clone(), "could not be read".into());
                survey.unread.push(Unread { path, hides: Hides::Anything, reason, within: None });
            }
            files.extend(survey.files.take());
            all.survey.add(survey);
            // An input that could not be read still counts toward the total, as one leaf.
            roots.push(tree.unwrap_or_else(|| {
                let compressed = is_compressed.then_some(report.size);
                let unread = Node { compressed, ..Node::leaf("file", &report.path, report.size) };
                if merge { Node::branch("file", "", vec![unread]) } else { unread }
            }));
            all.report.size += report.size;
            all.report.facts.add(report.facts);
            all.report.problems.extend(report.problems);
            all.items.append(items);
        }
        if has_profile {
            roots.iter_mut().for_each(|root| root.total_up(Figure::Ran));
        }
        all.survey.files = (!files.is_empty()).then(|| Node::branch("folder", "", files));
        let described = all.report.status.is_described();
        all.tree = described.then(|| Node::together(all.report.path.clone(), roots, merge));
        all
    }
}
