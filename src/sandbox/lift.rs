//! Turns what a guest returned into the model: bounded in size, and checked in shape.

use super::bindings::{listing, ranges, types};
use super::fault::Fault;
use super::limits::{
    Account, Exceeded, MAX_FACT_BYTES, MAX_LABEL_BYTES, MAX_PAIRS, MAX_TREE_DEPTH,
};
use crate::model::items::{Cell, Content, Page, Row};
use crate::model::{Item, Model, Node, Pairs, Problem, Severity, Value};

pub fn invalid(problem: types::Problem, account: &Account) -> Fault {
    match problems([problem], account) {
        Ok(mut lifted) => Fault::Invalid(Problem { severity: Severity::Error, ..lifted.remove(0) }),
        Err(exceeded) => exceeded.into(),
    }
}

pub fn problems(
    all: impl IntoIterator<Item = types::Problem>,
    account: &Account,
) -> Result<Vec<Problem>, Exceeded> {
    let model = Model { problems: all.into_iter().map(problem).collect(), ..Model::default() };
    account.spend_output(model.weight())?;
    Ok(model.problems)
}

fn problem(problem: types::Problem) -> Problem {
    let severity = match problem.severity {
        types::Severity::Warning => Severity::Warning,
        types::Severity::Error => Severity::Error,
    };
    Problem { severity, entry: None, offset: problem.offset, message: problem.message }
}

/// Wasmtime bounds the size of each result alone. This also counts it against the input's account.
pub fn model(
    result: Result<types::Model, types::Problem>,
    mut listed: Model,
    ranges: Vec<ranges::Range>,
    account: &Account,
) -> Result<Model, Fault> {
    let model = result.map_err(|problem| invalid(problem, account))?;
    let model = Model {
        facts: pairs(model.facts)?,
        problems: model.problems.into_iter().map(problem).collect(),
        nodes: tree(model.nodes, ranges)?,
        items: model.items.into_iter().map(item).collect::<Result<_, _>>()?,
        covers: model.covers,
        ..Model::default()
    };
    // Facts have a cap of their own and are not counted, since those of a container's entries fold into one list.
    if model
        .facts
        .iter()
        .any(|(_, value)| matches!(value, Value::Label(label) if label.len() > MAX_FACT_BYTES))
    {
        return Err(Fault::malformed("a fact is too long"));
    }
    account.spend_output(model.weight())?;
    listed.items.append(model.items);
    Ok(Model { items: listed.items, references: listed.references, ..model })
}

fn check_keys<'a, T>(pairs: &'a [T], key: impl Fn(&'a T) -> &'a str) -> Result<(), Fault> {
    if pairs.len() > MAX_PAIRS {
        return Err(Fault::malformed("too many facts or attributes"));
    }
    for (index, own) in pairs.iter().map(&key).enumerate() {
        if own.len() > MAX_LABEL_BYTES || pairs[..index].iter().any(|earlier| key(earlier) == own) {
            return Err(Fault::malformed("a key is too long, or comes twice"));
        }
    }
    Ok(())
}

fn check_attribute(key: &str) -> Result<(), Fault> {
    match Item::FIELDS.contains(&key) {
        true => Err(Fault::malformed("an attribute has the name of a field of its item")),
        false => Ok(()),
    }
}

fn pairs(pairs: types::Pairs) -> Result<Pairs, Fault> {
    check_keys(&pairs, |(key, _)| key)?;
    let lift = |value| match value {
        types::Value::Count(count) => Value::Count(count),
        types::Value::Number(number) => Value::Number(number),
        types::Value::Label(label) => Value::Label(label),
        types::Value::Flag(flag) => Value::Flag(flag),
    };
    Ok(Pairs(pairs.into_iter().map(|(key, value)| (key.into(), lift(value))).collect()))
}

fn item(item: types::Item) -> Result<Item, Fault> {
    item.attributes.iter().try_for_each(|(key, _)| check_attribute(key))?;
    let attributes = pairs(item.attributes)?.into_shown();
    Ok(Item { kind: item.kind.into(), name: item.name, bytes: item.bytes, attributes })
}

pub fn page(page: listing::Page, account: &Account) -> Result<Page, Fault> {
    let listing::Page { words, text, rows, cells } = page;
    let misfit = || Fault::malformed("a page of items does not fit its words, text or cells");
    let word = |index: u32| words.get(index as usize).map(|_| index).ok_or_else(misfit);
    let mut end = 0_u32;
    let mut take = |length: u32| {
        let range = end..end.checked_add(length).ok_or_else(misfit)?;
        end = range.end;
        text.is_char_boundary(end as usize).then_some(range).ok_or_else(misfit)
    };
    // Most rows have the keys of the row before, which need no second check.
    let mut checked: &[listing::Cell] = &[];
    let mut page = Page {
        rows: Vec::with_capacity(rows.len()),
        cells: Vec::with_capacity(cells.len()),
        ..Page::default()
    };
    for row in rows {
        let (name, first) = (take(row.name)?, page.cells.len());
        let own = cells[first..].get(..row.cells as usize).ok_or_else(misfit)?;
        for cell in own {
            let content = match cell.content {
                listing::Content::Count(count) => Content::Count(count),
                listing::Content::Number(number) => Content::Number(number),
                listing::Content::Label(length) => Content::Label(take(length)?),
                listing::Content::Flag(flag) => Content::Flag(flag),
            };
            page.cells.push(Cell { key: word(cell.key)?, content });
        }
        if !own.iter().map(|cell| cell.key).eq(checked.iter().take(own.len()).map(|cell| cell.key))
        {
            check_keys(own, |cell| &words[cell.key as usize])?;
            own.iter().try_for_each(|cell| check_attribute(&words[cell.key as usize]))?;
            checked = own;
        }
        let cells = first as u32..page.cells.len() as u32;
        page.rows.push(Row { kind: word(row.kind)?, name, bytes: row.bytes, cells });
    }
    let page = Page { words: words.into_iter().map(Into::into).collect(), text, ..page };
    account.spend_output(size_of::<Page>() + page.weight())?;
    Ok(page)
}

/// Builds the top level of the tree, adding each node's bytes to those of its parents.
fn tree(flat: Vec<types::Node>, ranges: Vec<ranges::Range>) -> Result<Vec<Node>, Fault> {
    let (mut depths, mut total) = (Vec::<usize>::with_capacity(flat.len()), 0_u64);
    for node in &flat {
        let above = node.parent.map_or(Some(&0), |parent| depths.get(parent as usize));
        let depth =
            above.ok_or_else(|| Fault::malformed("a node does not come after its parent"))? + 1;
        if depth > MAX_TREE_DEPTH {
            return Err(Fault::malformed("the size tree is too deep"));
        }
        depths.push(depth);
        total =
            total.checked_add(node.bytes).ok_or_else(|| Fault::malformed("the sizes overflow"))?;
    }
    let (parents, mut nodes): (Vec<_>, Vec<_>) = flat
        .into_iter()
        .map(|n| {
            (
                n.parent,
                Node {
                    name: n.name,
                    kind: n.kind.into(),
                    bytes: n.bytes,
                    count: n.count,
                    ..Node::default()
                },
            )
        })
        .unzip();
    for ranges::Range { node, offset, length } in ranges {
        let (node, end) = (nodes.get_mut(node as usize).zip(offset.checked_add(length)))
            .ok_or_else(|| Fault::malformed("a range has no node, or no end"))?;
        node.ranges.push(offset..end);
    }
    // From the back, so that a node has all its children when it joins its parent.
    let mut top = Vec::new();
    for parent in parents.into_iter().rev() {
        let Some(mut node) = nodes.pop() else { break };
        node.children.reverse();
        node.explain_rest();
        match parent {
            Some(parent) => {
                let parent = &mut nodes[parent as usize];
                parent.bytes += node.bytes;
                parent.children.push(node);
            }
            None => top.push(node),
        }
    }
    top.reverse();
    Ok(top)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Items;
    use crate::sandbox::Limits;

    type Change = fn(&mut listing::Page);

    fn lifted(change: Change) -> Result<String, Fault> {
        let mut sent = listing::Page {
            words: vec!["type".into(), "form".into(), "name".into()],
            text: "Äclass".into(),
            rows: vec![listing::Row { kind: 0, name: 2, bytes: Some(7), cells: 1 }],
            cells: vec![listing::Cell { key: 1, content: listing::Content::Label(5) }],
        };
        change(&mut sent);
        let mut items = Items::default();
        items.add_page(page(sent, &Account::new(Limits::default()))?);
        Ok(serde_json::to_string(&items).unwrap())
    }

    #[test]
    fn a_page_is_taken_only_if_its_parts_fit() {
        let expected = r#"[{"kind":"type","name":"Ä","bytes":7,"form":"class"}]"#;
        assert_eq!(lifted(|_| {}).unwrap(), expected);
        let changes: [Change; 7] = [
            |page| page.rows[0].kind = 3,
            |page| page.rows[0].name = 1,
            |page| page.rows[0].cells = 2,
            |page| page.cells[0].key = 3,
            |page| page.cells[0].key = 2,
            |page| page.cells[0].content = listing::Content::Label(u32::MAX),
            |page| {
                page.cells.push(listing::Cell { key: 1, content: listing::Content::Flag(true) });
                page.rows[0].cells = 2;
            },
        ];
        for (number, change) in changes.into_iter().enumerate() {
            assert!(matches!(lifted(change), Err(Fault::Crashed(_))), "change {number}");
        }
    }
}
