//! How deep the stack can get, and whether it can be emptied.
//!
//! A layer begins in some states and moves by ordinary transitions. Following those from each
//! beginning finds the `push`es and `pop`s that the layer can come to; the pushes then form a graph
//! between beginnings, whose longest path is the deepest stack.

use std::collections::VecDeque;

use super::shadowing;
use crate::machine::chart::{Chart, EdgeId, ROOT, Recall, Rule, StateId, Target, Trigger};
use crate::machine::ids::IdVec;
use crate::sorted::{SortedMap, SortedSet};

/// The edges that can be taken while `leaf` is active. An unguarded rule hides its ancestors'.
fn open_edges(chart: &Chart, leaf: StateId) -> Vec<EdgeId> {
    let mut inner = Vec::new();
    let mut edges = Vec::new();
    for state in chart
        .ancestry(leaf)
        .filter(|_| !chart.is_top_level_final(leaf))
    {
        let above = inner.len();
        for (id, rule) in chart.rules_of(state) {
            if matches!(rule.trigger, Trigger::Done)
                || shadowing(rule, inner[..above].iter().copied()).is_none()
            {
                edges.extend(rule.edges());
            }
            inner.extend(chart.holds_while(id).is_none().then_some(rule));
        }
    }
    edges
}

/// What one layer can come to.
struct Layer {
    /// The leaves that it can be in, each with the one before on a shortest way there.
    came_from: SortedMap<StateId, Option<StateId>>,
    /// Its `push`, `pop` and `clear_to` edges, each with the first leaf that can take it.
    stack_edges: SortedMap<EdgeId, StateId>,
}

struct Analysis<'a> {
    chart: &'a Chart,
    open_edges: SortedMap<StateId, Vec<EdgeId>>,
    /// By edge, the leaves that it may enter.
    leaves: IdVec<EdgeId, Vec<StateId>>,
}

fn only_leaves(chart: &Chart, mut states: Vec<StateId>) -> Vec<StateId> {
    states.retain(|&state| chart.is_leaf(state));
    states
}

impl<'a> Analysis<'a> {
    fn new(chart: &'a Chart) -> Self {
        Self {
            chart,
            open_edges: chart
                .leaves()
                .map(|leaf| (leaf, open_edges(chart, leaf)))
                .collect(),
            leaves: chart
                .edges
                .map(|edge, _| only_leaves(chart, chart.entered_by(edge, Recall::Anything))),
        }
    }

    fn layer(&self, beginnings: &[StateId]) -> Layer {
        let mut layer = Layer {
            came_from: beginnings.iter().map(|&leaf| (leaf, None)).collect(),
            stack_edges: SortedMap::new(),
        };
        let mut pending: VecDeque<_> = beginnings.iter().copied().collect();
        let mut followed = SortedSet::new();
        let mut backs = Vec::new();
        while let Some(leaf) = pending.pop_front() {
            let mut onward = Vec::new();
            for &edge in self.open_edges[&leaf]
                .iter()
                .filter(|&&edge| followed.insert(edge))
            {
                match self.chart.edges[edge].target {
                    Target::Push(_) | Target::Pop | Target::ClearTo(_) => {
                        layer.stack_edges.insert(edge, leaf);
                    }
                    Target::Back => backs.push((leaf, edge)),
                    _ => onward.push((leaf, edge)),
                }
            }
            self.follow(&onward, &mut layer, &mut pending);
            // Where a `back` leads grows with where the layer has been.
            if pending.is_empty() {
                self.follow(&backs, &mut layer, &mut pending);
            }
        }
        layer
    }

    /// Adds the new leaves that `edges` lead to, each edge with the leaf that takes it.
    fn follow(&self, edges: &[(StateId, EdgeId)], layer: &mut Layer, new: &mut VecDeque<StateId>) {
        for &(leaf, edge) in edges {
            for next in self.leads_to(edge, layer) {
                layer.came_from.get_or_insert(next, || {
                    new.push_back(next);
                    Some(leaf)
                });
            }
        }
    }

    /// `back` leads to a state that this layer has been in, but by default entry. Only a layer that
    /// began without a `push` goes to the initial state, where it has been too.
    fn leads_to(&self, edge: EdgeId, layer: &Layer) -> Vec<StateId> {
        let chart = self.chart;
        let has_been_in = |&leaf: &StateId| {
            let scene = chart.child_toward(ROOT, leaf);
            let inside = layer
                .came_from
                .key_after(&scene)
                .is_some_and(|&leaf| chart.contains(scene, leaf));
            inside || layer.came_from.contains_key(&scene)
        };
        let is_back = matches!(chart.edges[edge].target, Target::Back);
        self.leaves[edge]
            .iter()
            .copied()
            .filter(|leaf| !is_back || has_been_in(leaf))
            .collect()
    }
}

impl Layer {
    /// The leaves on the way to the one that takes `edge`.
    fn way_to(&self, edge: EdgeId) -> Vec<StateId> {
        let way = std::iter::successors(Some(self.stack_edges[&edge]), |leaf| self.came_from[leaf]);
        Vec::from_iter(way).into_iter().rev().collect()
    }
}

#[derive(Default)]
pub(crate) struct StackDepth {
    /// How many layers to store. `None` if no edge pushes or pops.
    pub layers: Option<usize>,
    /// Each `pop` that can empty the stack, with the leaves on the way to it.
    pub emptying_pops: Vec<(EdgeId, Vec<StateId>)>,
    /// Each `push` that can recurse, with the leaves on the way to it and beyond, layer by layer.
    pub recursing_pushes: Vec<(EdgeId, Vec<Vec<StateId>>)>,
}

pub(crate) fn stack_depth(chart: &Chart) -> StackDepth {
    let mut depth = StackDepth::default();
    let mut targets = chart.edges.iter().map(|edge| &edge.target);
    if targets.any(|target| matches!(target, Target::Push(_) | Target::Pop)) {
        depth.layers = chart
            .header
            .stack
            .or_else(|| Some(measure(chart, &mut depth)));
    }
    depth
}

/// Gives the number of layers, and notes in `depth` the edges that break any bound.
fn measure(chart: &Chart, depth: &mut StackDepth) -> usize {
    let is_push = |edge: &EdgeId| matches!(chart.edges[*edge].target, Target::Push(_));
    // A rule that was lost to a mistake may be the one that hides a `push` or a `pop`.
    let is_refused = |rule: &Rule| rule.pattern().is_some_and(|it| it.tokens.is_none());
    if !chart.skipped.is_empty() || chart.rules.iter().any(is_refused) {
        return 2;
    }
    let analysis = Analysis::new(chart);

    let mut lowest: Vec<StateId> = only_leaves(chart, chart.initial_states());
    let clears = chart
        .edges
        .ids()
        .filter(|&edge| matches!(chart.edges[edge].target, Target::ClearTo(_)));
    lowest.extend(clears.flat_map(|edge| &analysis.leaves[edge]));
    let lowest = analysis.layer(&lowest);
    for &edge in lowest
        .stack_edges
        .keys()
        .filter(|&&edge| matches!(chart.edges[edge].target, Target::Pop))
    {
        depth.emptying_pops.push((edge, lowest.way_to(edge)));
    }

    // Depth first, with a list for a stack: the chain of pushes may be as long as the machine.
    struct Frame<'a> {
        beginning: &'a [StateId],
        layer: Layer,
        /// The `push`es that are not yet measured. The last is being followed.
        pushes: Vec<EdgeId>,
        height: usize,
    }
    let frame = |beginning, layer: Layer| Frame {
        beginning,
        pushes: layer
            .stack_edges
            .keys()
            .rev()
            .copied()
            .filter(is_push)
            .collect(),
        layer,
        height: 1,
    };
    let mut heights: SortedMap<&[StateId], usize> = SortedMap::new();
    let mut reported = SortedSet::new();
    // `start_in` can begin the lowest layer anywhere. The ways from the initial state come first,
    // as the ones to show in an error.
    let anywhere = analysis.layer(&Vec::from_iter(chart.leaves()));
    let mut bases = [lowest, anywhere].into_iter();
    let mut path: Vec<Frame> = Vec::new();
    loop {
        if path.is_empty() {
            path.extend(bases.next().map(|base| frame(&[], base)));
        }
        let Some(top) = path.last() else {
            return heights[&&[][..]];
        };
        let Some(&push) = top.pushes.last() else {
            heights.insert(top.beginning, top.height);
            path.pop();
            continue;
        };
        let beginning = &analysis.leaves[push][..];
        let recurses = path.iter().any(|frame| frame.beginning == beginning);
        if recurses && reported.insert(push) {
            let ways = path
                .iter()
                .filter_map(|frame| Some(frame.layer.way_to(*frame.pushes.last()?)));
            depth
                .recursing_pushes
                .push((push, ways.chain([vec![beginning[0]]]).collect()));
        }
        match (
            heights.get(beginning).copied().or(recurses.then_some(1)),
            path.last_mut(),
        ) {
            (Some(height), Some(top)) => {
                top.height = top.height.max(height + 1);
                top.pushes.pop();
            }
            _ => path.push(frame(beginning, analysis.layer(beginning))),
        }
    }
}

/// What a layer needs of the stack once it has entered some state by default.
#[cfg(feature = "serde")]
pub(crate) struct StackNeeds {
    pub pops: bool,
    /// How many layers can be put on it, up to the whole stack.
    pub pushes: usize,
}

/// For each state. A loaded stack has not come about by transitions, so it is checked against these.
#[cfg(feature = "serde")]
pub(crate) fn stack_needs(chart: &Chart, layers: usize) -> IdVec<StateId, StackNeeds> {
    let analysis = Analysis::new(chart);
    let stack_edges =
        |leaves: &[StateId]| Vec::from_iter(analysis.layer(leaves).stack_edges.keys().copied());
    let pushes = chart
        .edges
        .ids()
        .filter(|&edge| matches!(chart.edges[edge].target, Target::Push(_)));
    let onward: Vec<_> = pushes
        .map(|push| (push, stack_edges(&analysis.leaves[push])))
        .collect();
    let highest = |heights: &IdVec<EdgeId, usize>, edges: &[EdgeId]| {
        edges.iter().map(|&edge| heights[edge]).max().unwrap_or(0)
    };
    // By edge, how many layers it can add. A push that nothing reaches may recurse.
    let mut heights = chart.edges.map(|_, _| 0);
    for _ in 0..layers {
        for (push, edges) in &onward {
            heights[*push] = layers.min(1 + highest(&heights, edges));
        }
    }
    let needs = |state| {
        let entered = chart.entered(
            &crate::machine::chart::Entry::by_default(state),
            Recall::Anything,
        );
        let edges = stack_edges(&only_leaves(chart, entered));
        StackNeeds {
            pops: edges
                .iter()
                .any(|&edge| matches!(chart.edges[edge].target, Target::Pop)),
            pushes: highest(&heights, &edges),
        }
    };
    chart.states.map(|state, _| needs(state))
}

#[cfg(test)]
mod tests;
