//! A random tree of states, and the constructs that it may use.

use fastrand::Rng;

use super::harness::{Kind, ROOT};

pub struct State {
    pub parent: usize,
    pub kind: Kind,
    pub children: Vec<usize>,
    /// Whether it tells the harness of `enter`, `exit`, `pause` and `resume`.
    pub is_observed: bool,
    pub has_data: bool,
    pub has_parameter: bool,
    pub has_history: bool,
    pub is_pushed: bool,
}

/// Each construct is left out of some charts, since the macro then generates other code.
pub struct Uses {
    pub regions: bool,
    pub history: bool,
    pub back: bool,
    pub stack: bool,
    pub raise: bool,
    pub defer: bool,
    pub always: bool,
    pub run: bool,
    pub errors: bool,
}

pub struct Chart {
    pub states: Vec<State>,
    pub uses: Uses,
}

impl Chart {
    pub fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let mut usually = || random.u8(..5) < 3;
        let uses = Uses {
            regions: usually(),
            history: usually(),
            back: usually(),
            stack: usually(),
            raise: usually(),
            defer: usually(),
            always: usually(),
            run: usually(),
            errors: usually(),
        };
        let states = Vec::new();
        let mut chart = Self { states, uses };
        chart.grow(random, ROOT, Kind::Plain, 0);
        chart
    }

    fn grow(&mut self, random: &mut Rng, parent: usize, kind: Kind, depth: usize) {
        let id = self.states.len();
        let is_region = depth > 0 && self.states[parent].kind == Kind::Parallel;
        let has_room = depth < 4 && id < 14;
        let count = match kind {
            _ if depth == 0 => random.usize(2..5),
            Kind::Parallel => random.usize(2..4),
            Kind::Plain if has_room && random.u8(..5) < if is_region { 4 } else { 2 } => {
                random.usize(1..4)
            }
            _ => 0,
        };
        let is_first = depth == 0 || self.states[parent].children.is_empty();
        let is_end = depth == 1 && kind == Kind::Final;
        // Nothing may enter a state with a parameter without naming it.
        let is_always_named = !is_first
            && !is_region
            && !self.uses.back
            && self.ancestry(parent).all(|s| !self.states[s].has_history);
        self.states.push(State {
            parent,
            kind,
            children: Vec::new(),
            is_observed: !is_end && random.u8(..4) > 0,
            has_data: !is_end && random.bool(),
            has_parameter: count == 0 && is_always_named && random.bool(),
            has_history: self.uses.history && depth > 0 && count > 0 && random.bool(),
            is_pushed: self.uses.stack && depth == 1 && !is_first && !is_end && random.u8(..4) > 0,
        });
        if depth > 0 {
            self.states[parent].children.push(id);
        }
        for index in 0..count {
            let may_be_final = kind == Kind::Plain && index == count - 1;
            let kind = match random.u8(..6) {
                0 | 1 if self.uses.regions && depth < 3 && self.states.len() < 12 => Kind::Parallel,
                2 if may_be_final => Kind::Final,
                3 | 4 if may_be_final && depth > 0 => Kind::Final,
                _ => Kind::Plain,
            };
            self.grow(random, id, kind, depth + 1);
        }
    }

    /// `state` and its ancestors, without the root.
    pub fn ancestry(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&s| self.states.get(s).map(|s| s.parent))
            .take_while(|&state| state != ROOT)
    }

    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        outer == ROOT || self.ancestry(inner).any(|state| state == outer)
    }

    pub fn within(&self, outer: usize) -> Vec<usize> {
        let all = 1..self.states.len();
        all.filter(|&state| self.contains(outer, state)).collect()
    }

    pub fn is_end(&self, state: usize) -> bool {
        self.states[state].kind == Kind::Final && self.states[state].parent == ROOT
    }

    /// Whether a rule of `source` must say `reenter` to go to a child or a history of `parent`.
    pub fn restarts(&self, source: usize, parent: usize) -> bool {
        self.ancestry(source).any(|parallel| {
            let holds_both =
                |&region: &usize| self.contains(region, source) && self.contains(region, parent);
            let state = &self.states[parallel];
            state.kind == Kind::Parallel
                && self.contains(parallel, parent)
                && !state.children.iter().any(holds_both)
        })
    }
}
