//! Keeps the estimated shares of a packed file from showing a change that did not happen.
//!
//! Inside an entry, the stored size is shared out by size. If the entry packs better than before,
//! every share falls, also that of a package that grew. Both sides are then priced at one rate,
//! and what the better packing saved gets a row of its own.

use super::{Amounts, Change, Delta, SAME_SIZE};

/// Reprices the estimates below a node whose own stored size is measured.
pub(super) fn reprice(parent: &mut Delta) {
    let is_misled = parent.children.iter().any(|child| child.is_estimate && is_misleading(child));
    let mut packing = 0;
    for child in &mut parent.children {
        match child.stored {
            Some(before) if child.is_estimate && is_misled => {
                let (stored, bytes) =
                    if child.new > 0 { (before.new, child.new) } else { (before.old, child.old) };
                price(child, stored as f64 / bytes.max(1) as f64, &mut 0);
                packing += before.delta - child.stored.map_or(0, |after| after.delta);
            }
            _ if child.is_estimate => {}
            _ => reprice(child),
        }
    }
    if packing != 0 {
        let same = parent.children.extract_if(.., |child| child.name == SAME_SIZE).next();
        let mut row = same.unwrap_or_else(|| Delta {
            compressed: parent.compressed.map(|_| Amounts::new(0, 0)),
            ..Delta::leaf("other".into(), SAME_SIZE.into(), 0, 0)
        });
        let Amounts { old, new, .. } = row.stored.unwrap_or(Amounts::new(0, 0));
        let [less, more] = [-packing, packing].map(clamped);
        row.stored = Some(Amounts::new(old.saturating_add(less), new.saturating_add(more)));
        parent.children.extend(Some(row).filter(Delta::is_repacked));
        Delta::sort(&mut parent.children);
    }
}

fn clamped(amount: i128) -> u64 {
    amount.clamp(0, u64::MAX.into()) as u64
}

/// Whether a stored size in it moved against the size, or further than rounding and the size explain.
fn is_misleading(node: &Delta) -> bool {
    let is_off = |stored: Amounts| {
        stored.delta.signum() * node.delta.signum() < 0 || stored.delta.abs() > node.delta.abs() + 1
    };
    node.name != SAME_SIZE && node.stored.is_some_and(is_off)
        || node.children.iter().any(is_misleading)
}

/// `so_far` is the change of all that comes before the node. Rounding that running total makes the
/// children sum to their parent, and gives none the wrong sign.
fn price(node: &mut Delta, rate: f64, so_far: &mut i128) {
    let cost = |bytes: i128| (bytes as f64 * rate).round() as i128;
    let start = *so_far;
    node.children.iter_mut().for_each(|child| price(child, rate, so_far));
    *so_far = start + node.delta;
    let delta = cost(*so_far) - cost(start);
    let old = match node.change {
        Change::Removed => -delta,
        _ => cost(node.old.into()).max(-delta),
    };
    node.stored = Some(Amounts::new(clamped(old), clamped(old + delta)));
    node.children.retain(|child| child.name != SAME_SIZE || child.is_repacked());
}
