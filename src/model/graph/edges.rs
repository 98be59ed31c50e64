//! A directed graph in two flat lists.

/// The outside world, which has an edge to each entry point.
pub const ROOT: u32 = 0;

#[derive(Debug)]
pub struct Edges {
    /// Where the targets of each vertex start, and then their number.
    starts: Vec<usize>,
    targets: Vec<u32>,
}

impl Edges {
    /// The targets of a vertex keep the order of the pairs.
    pub fn new(
        vertices: usize,
        pairs: impl DoubleEndedIterator<Item = (u32, u32)> + Clone,
    ) -> Self {
        let mut starts = vec![0; vertices + 1];
        pairs.clone().for_each(|(from, _)| starts[from as usize] += 1);
        (1..=vertices).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut targets = vec![0; starts[vertices]];
        for (from, to) in pairs.rev() {
            starts[from as usize] -= 1;
            targets[starts[from as usize]] = to;
        }
        Edges { starts, targets }
    }

    pub fn vertices(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, vertex: u32) -> &[u32] {
        &self.targets[self.starts[vertex as usize]..self.starts[vertex as usize + 1]]
    }

    pub fn pairs(&self) -> impl DoubleEndedIterator<Item = (u32, u32)> + Clone {
        (0..self.vertices() as u32).flat_map(|from| self.of(from).iter().map(move |&to| (from, to)))
    }
}
