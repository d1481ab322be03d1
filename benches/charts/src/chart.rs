//! The charts, in terms that every library shares.

use std::ops::Range;

use fastrand::Rng;

/// How many events every chart has.
pub(crate) const EVENTS: usize = 8;

/// The methods of `Trace` that blocks call. With only one, the compiler would fold a hand-written
/// `match` into a table of constants, which it cannot do with real blocks.
const OPERATIONS: [&str; 4] = ["add", "flip", "scale", "fold"];

const DEPTH: u32 = 4;

/// A machine's states and rules. States are numbered in the order written.
#[derive(Debug)]
pub struct Chart {
    pub(crate) states: Vec<State>,
    /// The states of each region. A chart that is not parallel has one.
    pub(crate) regions: Vec<Range<usize>>,
    rng: Rng,
}

#[derive(Debug)]
pub(crate) struct State {
    pub parent: Option<usize>,
    pub blocks: Option<Blocks>,
    pub rules: Vec<Rule>,
}

/// Method calls on a `Trace`.
#[derive(Debug)]
pub(crate) struct Blocks {
    pub enter: String,
    pub exit: String,
}

/// The target is a leaf outside the rule's own state: there, all the libraries exit the same states.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub event: usize,
    pub target: usize,
    /// Both are method calls on a `Trace`.
    pub guard: Option<String>,
    pub action: Option<String>,
}

impl Chart {
    /// Flat states, each with an enter block, an exit block and four rules.
    pub fn flat(states: usize) -> Self {
        Self::flat_with_seed(states, 1)
    }

    /// Another such chart for each `seed`.
    pub fn flat_with_seed(states: usize, seed: u64) -> Self {
        let mut chart = Self::empty();
        chart.rng.seed(seed);
        chart.with_region(&vec![None; states], 4)
    }

    /// A tree four deep, with three rules in each leaf and one in every other state.
    pub fn nested(states: usize) -> Self {
        let capacity = |width: usize| (1..=DEPTH).map(|level| width.pow(level)).sum::<usize>();
        let mut width = 2;
        while capacity(width) < states {
            width += 1;
        }
        let mut parents = Vec::new();
        grow(&mut parents, None, width, DEPTH);
        Self::empty().with_region(&parents[..states], 3)
    }

    /// Regions of four flat states, each with three rules.
    pub fn parallel(regions: usize) -> Self {
        (0..regions).fold(Self::empty(), |chart, _| chart.with_region(&[None; 4], 3))
    }

    /// The same, with an action in every rule and a guard, true three times in four, in every second.
    pub fn with_guards_and_actions(mut self) -> Self {
        let mut is_guarded = false;
        for (lane, region) in self.regions.clone().into_iter().enumerate() {
            for state in region {
                for rule in 0..self.states[state].rules.len() {
                    is_guarded = !is_guarded;
                    let guard = format!("allows({lane}, {})", self.rng.u32(..62));
                    let action = self.block(lane);
                    let rule = &mut self.states[state].rules[rule];
                    rule.guard = is_guarded.then_some(guard);
                    rule.action = Some(action);
                }
            }
        }
        self
    }

    /// The same states and rules with no blocks.
    pub fn without_blocks(mut self) -> Self {
        for state in &mut self.states {
            state.blocks = None;
        }
        self
    }

    fn empty() -> Self {
        Self {
            states: Vec::new(),
            regions: Vec::new(),
            rng: Rng::with_seed(1),
        }
    }

    fn with_region(mut self, parents: &[Option<usize>], rules_per_leaf: usize) -> Self {
        let region = self.states.len()..self.states.len() + parents.len();
        for parent in parents {
            let blocks = Blocks {
                enter: self.block(self.regions.len()),
                exit: self.block(self.regions.len()),
            };
            self.states.push(State {
                parent: parent.map(|parent| region.start + parent),
                blocks: Some(blocks),
                rules: Vec::new(),
            });
        }
        let leaves = self.leaves(&region);
        for state in region.clone() {
            self.states[state].rules = self.rules(state, &leaves, rules_per_leaf);
        }
        self.regions.push(region);
        self
    }

    fn block(&mut self, lane: usize) -> String {
        let operation = OPERATIONS[self.rng.usize(..OPERATIONS.len())];

        format!("{operation}({lane}, {})", self.rng.u32(1000..1_000_000))
    }

    fn rules(&mut self, state: usize, leaves: &[usize], rules_per_leaf: usize) -> Vec<Rule> {
        let mut outside = leaves.to_vec();
        outside.retain(|&leaf| !self.ancestry(leaf).contains(&state));
        // A leaf's first rule goes to the next leaf, so that every state can be reached.
        let mut targets = Vec::new();
        let mut count = 1;
        if let Some(position) = leaves.iter().position(|&leaf| leaf == state) {
            targets.push(leaves[(position + 1) % leaves.len()]);
            count = rules_per_leaf;
        }
        targets.resize_with(count, || outside[self.rng.usize(..outside.len())]);

        let mut events: Vec<usize> = (0..EVENTS).collect();
        self.rng.shuffle(&mut events);
        let rules = events.into_iter().zip(targets);
        rules
            .map(|(event, target)| Rule {
                event,
                target,
                guard: None,
                action: None,
            })
            .collect()
    }

    pub(crate) fn is_leaf(&self, state: usize) -> bool {
        let next = self.states.get(state + 1);
        next.is_none_or(|next| next.parent != Some(state))
    }

    /// The first is the region's initial leaf.
    pub(crate) fn leaves(&self, region: &Range<usize>) -> Vec<usize> {
        region
            .clone()
            .filter(|&state| self.is_leaf(state))
            .collect()
    }

    /// The state and its ancestors, innermost first.
    pub(crate) fn ancestry(&self, state: usize) -> Vec<usize> {
        std::iter::successors(Some(state), |&state| self.states[state].parent).collect()
    }

    /// Every state that has blocks, with them.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (usize, &Blocks)> {
        let states = self.states.iter().enumerate();
        states.filter_map(|(index, state)| Some((index, state.blocks.as_ref()?)))
    }

    /// Every rule, with the state that it stands in.
    pub(crate) fn transitions(&self) -> impl Iterator<Item = (usize, &Rule)> {
        let states = self.states.iter().enumerate();
        states.flat_map(|(index, state)| state.rules.iter().map(move |rule| (index, rule)))
    }
}

/// Appends a full tree in the order written.
fn grow(parents: &mut Vec<Option<usize>>, parent: Option<usize>, width: usize, levels: u32) {
    for _ in 0..width {
        parents.push(parent);
        if levels > 1 {
            grow(parents, Some(parents.len() - 1), width, levels - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_large_flat_chart_has_the_rules_that_the_table_claims() {
        let chart = Chart::flat(500);
        assert_eq!(chart.states.len(), 500);
        assert_eq!(chart.transitions().count(), 2000);
    }

    #[test]
    fn nested_charts_are_four_deep_at_every_size() {
        for states in [30, 100, 300, 1000] {
            let chart = Chart::nested(states);
            assert_eq!(chart.states.len(), states);
            let depth = (0..states).map(|state| chart.ancestry(state).len()).max();
            assert_eq!(depth, Some(4));
        }
    }
}
