//! Shares out the functions that can wait among the later parts.
//!
//! A call between two parts is slower than one inside a part, and the engine cannot inline it. So
//! callers stay with their callees. The order of the module says little of that, since wasm-opt sorts
//! functions by how often they are named. Copies of small callees in each part gain nothing more.

use super::uses::Body;
use crate::wasm::Module;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// A stub would be no shorter than a body of this size.
const TINY_BYTES: usize = 12;

/// The call graph of the declared functions, and the room that each takes in a later part.
pub struct Graph<'g, 'a> {
    first: u32,
    bodies: &'g [Body<'a>],
    weights: Vec<usize>,
}

impl<'g, 'a> Graph<'g, 'a> {
    pub fn new(module: &Module, bodies: &'g [Body<'a>]) -> Self {
        let first = module.functions.start;
        // An index can be two bytes longer in the part.
        let weigh = |body: &Body| body.range().len() + 2 * body.uses.functions.len();
        let mut weights = Vec::from_iter(bodies.iter().map(weigh));
        for (function, name) in module.names().all() {
            if module.functions.contains(function) {
                weights[(function - first) as usize] += name.len();
            }
        }
        Graph { first, bodies, weights }
    }

    /// Shares out the functions that are not needed. The likeliest part is the first, and each is in rising order.
    /// `roots` are the functions of the tables, in whose order related ones are close.
    pub fn parts(
        &self,
        needed: &BTreeSet<u32>,
        next: &[&[u32]],
        roots: &[u32],
        part_bytes: usize,
    ) -> Vec<Vec<u32>> {
        let can_wait = |(function, Body { bytes, uses, .. }): (u32, &Body)| {
            let is_tiny = bytes.len() <= TINY_BYTES && uses.functions.is_empty();
            !needed.contains(&function) && !uses.segments && !is_tiny
        };
        let mut waiting = Vec::from_iter((self.first..).zip(self.bodies).map(can_wait));
        let mut parts = Vec::new();
        for list in next {
            let take = |it: &u32| std::mem::take(&mut waiting[(it - self.first) as usize]);
            parts.extend(self.cut(list.iter().copied().filter(take).collect(), part_bytes));
        }
        let mut others = self.cut(self.in_call_order(waiting, roots), part_bytes);
        let ran = needed.iter().chain(next.iter().copied().flatten()).copied().collect();
        let near = self.near(&ran, roots);
        others.sort_by_cached_key(|part| Reverse(part.iter().filter(|f| near.contains(f)).count()));
        parts.extend(others);
        parts
    }

    /// The functions that those which ran could call, or that lie beside one of them in a table.
    fn near(&self, ran: &BTreeSet<u32>, roots: &[u32]) -> BTreeSet<u32> {
        let pairs = roots.windows(2).filter(|pair| pair.iter().any(|it| ran.contains(it)));
        let declared = ran.range(self.first..self.first + self.bodies.len() as u32);
        declared.flat_map(|caller| self.callees(*caller)).chain(pairs.flatten().copied()).collect()
    }

    /// Cuts a list into parts of even size.
    fn cut(&self, later: Vec<u32>, part_bytes: usize) -> Vec<Vec<u32>> {
        let total: usize = later.iter().map(|function| self.weight(*function)).sum();
        let share = total.div_ceil(total.div_ceil(part_bytes).max(1));
        let (mut parts, mut filled) = (Vec::<Vec<u32>>::new(), usize::MAX);
        for function in later {
            if filled >= share || filled + self.weight(function) > part_bytes {
                parts.push(Vec::new());
                filled = 0;
            }
            filled += self.weight(function);
            parts.last_mut().expect("the first function starts a part").push(function);
        }
        parts.iter_mut().for_each(|part| part.sort_unstable());
        parts
    }

    /// The functions that are still `waiting`, each followed by those that it is the first to call.
    fn in_call_order(&self, mut waiting: Vec<bool>, roots: &[u32]) -> Vec<u32> {
        let all = self.first..self.first + self.bodies.len() as u32;
        let (mut order, mut stack) = (Vec::new(), Vec::new());
        for root in roots.iter().copied().filter(|root| *root >= self.first).chain(all) {
            stack.push(root);
            while let Some(function) = stack.pop() {
                if std::mem::take(&mut waiting[(function - self.first) as usize]) {
                    order.push(function);
                    stack.extend(self.callees(function));
                }
            }
        }
        order
    }

    fn callees(&self, caller: u32) -> impl Iterator<Item = u32> {
        let calls =
            self.bodies[(caller - self.first) as usize].uses.functions.iter().filter(|m| m.is_call);
        calls.map(|call| call.function).filter(|callee| *callee >= self.first)
    }

    fn weight(&self, function: u32) -> usize {
        self.weights[(function - self.first) as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wasm::{Binary, Spaces};

    #[test]
    fn a_caller_shares_its_part_with_its_callees_and_the_likeliest_part_is_the_first() {
        let function = |callee: Option<u32>| {
            let call = callee.map_or("nop nop".into(), |callee| format!("call {callee}"));
            format!("(func {} {call})", "nop ".repeat(100))
        };
        let calls = [Some(5), Some(2), Some(4), None, None, Some(3), Some(0)];
        let bytes = wat::parse_str(format!("(module {})", calls.map(function).concat())).unwrap();
        let binary = Binary::parse(&bytes).unwrap();
        let bodies = Body::read_all(&Spaces::read(&binary.modules[0]).unwrap()).unwrap();
        let graph = Graph::new(&binary.modules[0], &bodies);
        // The function that ran calls 0, and so its part is likelier than that of the table's function.
        assert_eq!(graph.parts(&[6].into(), &[], &[1], 400), [[0, 3, 5], [1, 2, 4]]);
        let parts = graph.parts(&[6].into(), &[&[4, 6], &[], &[3, 4]], &[1], 220);
        assert_eq!(parts, [&[4][..], &[3], &[0, 5], &[1, 2]]);
    }
}
