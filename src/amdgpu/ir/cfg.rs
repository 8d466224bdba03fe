//! Dominance and cycles in a control-flow graph. Nothing here recurses, so depth costs no stack.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::BlockId;

pub struct Cfg {
    successors: Vec<Vec<BlockId>>,
    /// The places that each block's subtree takes in a walk of the dominator tree. It is empty for
    /// an unreachable block.
    subtrees: Vec<Range<usize>>,
}

impl Cfg {
    pub(super) fn new(block_count: usize, edges: &[(BlockId, BlockId)]) -> Self {
        let mut successors = vec![Vec::new(); block_count];
        for &(from, to) in edges {
            successors[from].push(to);
        }
        let search = Search::new(&successors, &[0]);
        let dominators = search.immediate_dominators(edges);

        let mut sizes = vec![1; dominators.len()];
        for node in (1..dominators.len()).rev() {
            sizes[dominators[node]] += sizes[node];
        }
        let mut subtrees = vec![0..0; block_count];
        let mut next_free = vec![0; dominators.len()];
        for (node, &block) in search.blocks.iter().enumerate() {
            let start = next_free[dominators[node]];
            next_free[dominators[node]] += sizes[node];
            next_free[node] = start + 1;
            subtrees[block] = start..start + sizes[node];
        }
        Cfg { successors, subtrees }
    }

    /// Whether `block` is reachable, and only through `dominator`.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        !self.subtrees[block].is_empty() && self.subtrees[dominator].contains(&self.subtrees[block].start)
    }

    /// Whether a block can reach itself. This takes one pass over the graph.
    pub fn is_on_cycle(&self, block: BlockId) -> bool {
        Search::new(&self.successors, &self.successors[block]).nodes[block].is_some()
    }
}

/// A depth-first search. A node is a block's number in the order of the visit.
struct Search {
    nodes: Vec<Option<usize>>,
    blocks: Vec<BlockId>,
    parents: Vec<usize>,
}

impl Search {
    fn new(successors: &[Vec<BlockId>], roots: &[BlockId]) -> Self {
        let mut search =
            Search { nodes: vec![None; successors.len()], blocks: Vec::new(), parents: Vec::new() };
        let mut stack: Vec<_> = roots.iter().map(|&root| (root, 0)).collect();
        while let Some((block, parent)) = stack.pop() {
            if search.nodes[block].is_none() {
                let node = search.blocks.len();
                search.nodes[block] = Some(node);
                search.blocks.push(block);
                search.parents.push(parent);
                stack.extend(successors[block].iter().map(|&next| (next, node)));
            }
        }
        search
    }

    /// Lengauer and Tarjan's algorithm, which stays near linear on any shape of graph.
    fn immediate_dominators(&self, edges: &[(BlockId, BlockId)]) -> Vec<usize> {
        let count = self.blocks.len();
        let mut predecessors = vec![Vec::new(); count];
        for (from, to) in edges.iter().filter_map(|&(from, to)| self.nodes[from].zip(self.nodes[to])) {
            predecessors[to].push(from);
        }
        let mut forest = Forest {
            ancestors: vec![None; count],
            best: (0..count).collect(),
            semidominators: (0..count).collect(),
        };
        let mut buckets = vec![Vec::new(); count];
        let mut dominators = vec![0; count];
        for node in (1..count).rev() {
            for &predecessor in &predecessors[node] {
                let best = forest.evaluate(predecessor);
                forest.semidominators[node] = forest.semidominators[node].min(forest.semidominators[best]);
            }
            buckets[forest.semidominators[node]].push(node);
            let parent = self.parents[node];
            forest.ancestors[node] = Some(parent);
            for waiting in core::mem::take(&mut buckets[parent]) {
                let best = forest.evaluate(waiting);
                dominators[waiting] = if forest.semidominators[best] < parent { best } else { parent };
            }
        }
        for node in 1..count {
            if dominators[node] != forest.semidominators[node] {
                dominators[node] = dominators[dominators[node]];
            }
        }
        dominators
    }
}

struct Forest {
    ancestors: Vec<Option<usize>>,
    best: Vec<usize>,
    semidominators: Vec<usize>,
}

impl Forest {
    /// The node with the least semidominator on the path up from `node`, which is then compressed.
    fn evaluate(&mut self, node: usize) -> usize {
        let mut path = Vec::new();
        let mut at = node;
        while let Some(ancestor) = self.ancestors[at].filter(|&above| self.ancestors[above].is_some()) {
            path.push((at, ancestor));
            at = ancestor;
        }
        for (below, ancestor) in path.into_iter().rev() {
            if self.semidominators[self.best[ancestor]] < self.semidominators[self.best[below]] {
                self.best[below] = self.best[ancestor];
            }
            self.ancestors[below] = self.ancestors[ancestor];
        }
        self.best[node]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BLOCKS: usize = 9;

    fn reaches(edges: &[(usize, usize)], target: usize, avoided: Option<usize>) -> bool {
        let mut seen = [false; BLOCKS];
        seen[0] = avoided != Some(0);
        for &(from, to) in edges.iter().cycle().take(edges.len() * BLOCKS) {
            seen[to] |= seen[from] && avoided != Some(to);
        }
        seen[target]
    }

    proptest! {
        #[test]
        fn dominance_matches_its_definition(edges in prop::collection::vec((0..BLOCKS, 1..BLOCKS), 0..24)) {
            let cfg = Cfg::new(BLOCKS, &edges);
            for (above, below) in (0..BLOCKS * BLOCKS).map(|pair| (pair / BLOCKS, pair % BLOCKS)) {
                let expected = reaches(&edges, below, None) && !reaches(&edges, below, Some(above));
                prop_assert_eq!(cfg.dominates(above, below), expected);
            }
        }
    }
}
