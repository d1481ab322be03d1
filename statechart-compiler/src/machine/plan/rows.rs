//! The tables of a machine with regions, for the runtime's `Regions`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::cells::own_tries;
use super::{Chain, Move, Reaction, Router, StackLimit};
use crate::machine::chart::{Body, Chart, EdgeId, Rule, RuleId, StateId, Trigger};

pub(crate) struct Row {
    pub rule: RuleId,
    /// Whether some link needs the rule's test from this row.
    pub is_tested: bool,
    pub work: RowWork,
}

pub(crate) enum RowWork {
    Transition {
        edge: EdgeId,
        limit: Option<StackLimit>,
        chain: Chain,
    },
    Block(Vec<Choice>),
    Back(Choice),
    Defer,
}

/// An edge that is chosen at run time. Its chains are the rows from `first_row` on.
pub(crate) struct Choice {
    pub edge: EdgeId,
    pub movement: Move,
    pub first_row: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Link {
    pub row: usize,
    pub is_tested: bool,
    /// Counts from 1; 0 is the end.
    pub next: usize,
}

#[derive(Default)]
pub(crate) struct Rows {
    pub rows: Vec<Row>,
    pub links: Vec<Link>,
    /// For each state, the first link for each column.
    pub on_event: Vec<Vec<usize>>,
    /// For each state, the first link of the `always` rules.
    pub always: Vec<usize>,
    /// The rules that get a clone of the event, since another region's may bind it too.
    pub cloning: BTreeSet<RuleId>,
    row_of: BTreeMap<RuleId, usize>,
    link_of: HashMap<Link, usize>,
}

impl Rows {
    pub fn new(router: Router) -> Self {
        let Router { chart, plan } = router;
        let mut rows = Self {
            cloning: cloning_rules(chart),
            ..Self::default()
        };
        for (id, state) in chart.states.iter().enumerate() {
            let inherited = |index: usize| {
                rows.on_event
                    .get(state.parent)
                    .map_or(0, |links| links[index])
            };
            let inherited: Vec<_> = (0..plan.columns.len()).map(inherited).collect();
            let links = (plan.columns.iter().zip(inherited))
                .map(|(&column, then)| rows.link(router, &own_tries(chart, id, column), then))
                .collect();
            rows.on_event.push(links);

            // Even an unguarded one is tested, to count it against the call's limit.
            let always = chart
                .rules_of(id)
                .filter(|(_, rule)| matches!(rule.trigger, Trigger::Always));
            let always: Vec<_> = always.map(|(rule, _)| (rule, true)).collect();
            let first = rows.link(
                router,
                &always,
                rows.always.get(state.parent).copied().unwrap_or(0),
            );
            rows.always.push(first);
        }
        rows
    }

    /// For the runtime's `Start`: a leaf's first link, and the row (counting from 1) that it is sure
    /// to select, if that is a transition which can conflict with no other.
    pub fn start(
        &self,
        Router { chart, plan }: Router,
        state: StateId,
        link: usize,
    ) -> (usize, usize) {
        let Some(first) = self
            .links
            .get(link.wrapping_sub(1))
            .filter(|_| chart.is_leaf(state))
        else {
            return (0, 0);
        };
        let is_local = matches!(&self.rows[first.row].work, RowWork::Transition { chain, .. } if plan.states[chain.domain].width == 1);
        (
            link,
            if is_local && !first.is_tested {
                first.row + 1
            } else {
                0
            },
        )
    }

    fn link(&mut self, router: Router, tries: &[(RuleId, bool)], then: usize) -> usize {
        tries.iter().rfold(then, |next, &(rule, is_tested)| {
            let row = self.row(router, rule);
            self.rows[row].is_tested |= is_tested;
            let link = Link {
                row,
                is_tested,
                next: if is_tested { next } else { 0 },
            };
            *self.link_of.entry(link).or_insert_with(|| {
                self.links.push(link);
                self.links.len()
            })
        })
    }

    fn row(&mut self, router: Router, rule: RuleId) -> usize {
        if let Some(&row) = self.row_of.get(&rule) {
            return row;
        }
        let work = match router.reaction(rule, None) {
            Reaction::Move(mut movement) => match router.chart.rules[rule].edges()[0] {
                edge if movement.back.is_some() => RowWork::Back(self.choice(rule, edge, movement)),
                edge => RowWork::Transition {
                    edge,
                    limit: movement.limit,
                    chain: movement.chains.remove(0),
                },
            },
            Reaction::Block { gotos, .. } => RowWork::Block(
                gotos
                    .into_iter()
                    .map(|(edge, movement)| self.choice(rule, edge, movement))
                    .collect(),
            ),
            Reaction::Defer => RowWork::Defer,
        };
        self.row_of.insert(rule, self.rows.len());
        self.rows.push(Row {
            rule,
            is_tested: false,
            work,
        });
        self.rows.len() - 1
    }

    fn choice(&mut self, rule: RuleId, edge: EdgeId, movement: Move) -> Choice {
        let first_row = self.rows.len();
        let work = |chain: &Chain| RowWork::Transition {
            edge,
            limit: movement.limit,
            chain: chain.clone(),
        };
        self.rows.extend(movement.chains.iter().map(|chain| Row {
            rule,
            is_tested: false,
            work: work(chain),
        }));
        Choice {
            edge,
            movement,
            first_row,
        }
    }
}

fn cloning_rules(chart: &Chart) -> BTreeSet<RuleId> {
    let binding: Vec<_> = (0..chart.rules.len())
        .filter(|&rule| chart.binds_payload(rule))
        .collect();
    let shares = |a: RuleId| {
        binding
            .iter()
            .any(|&b| a != b && can_both_run(chart, &chart.rules[a], &chart.rules[b]))
    };
    binding
        .iter()
        .copied()
        .filter(|&rule| shares(rule))
        .collect()
}

/// Whether two regions can select the two rules for one event, and both then run.
fn can_both_run(chart: &Chart, a: &Rule, b: &Rule) -> bool {
    let overlap = a
        .pattern()
        .zip(b.pattern())
        .is_some_and(|(a, b)| a.alternatives.iter().any(|a| b.may_match(a.event)));
    let (outer, inner): (StateId, StateId) = (a.state.min(b.state), a.state.max(b.state));
    let mut above = chart.ancestry(inner).skip(1);
    overlap
        && if chart.contains(outer, inner) {
            // The outer rule's transition would conflict with the inner one's.
            [a, b]
                .iter()
                .any(|rule| matches!(rule.body, Body::Block(_)))
                && above.any(|state| state >= outer && chart.is_forked(state))
        } else {
            above
                .find(|&state| chart.contains(state, outer))
                .is_some_and(|common| chart.is_parallel(common))
        }
}
