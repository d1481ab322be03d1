//! The dispatch of a machine with regions: the tables of the runtime's `Regions`.
//!
//! Rows and links count from 1, so that 0 is none.

use std::collections::HashMap;
use std::iter::successors;

use super::select::{Gate, Occasion, Subject, gates};
use super::{Chain, Column, Move, Op, Reaction, Router, StackLimit};
use crate::machine::analysis::{cloning_rules, shares_event};
use crate::machine::chart::{Chart, EdgeId, ROOT, StateId};
use crate::machine::ids::IdVec;
use crate::sorted::{SortedMap, SortedSet};

/// A rule, or a transition that a rule may choose.
pub(crate) struct Row {
    pub subject: Subject,
    /// Sure, unless some link needs it.
    pub gate: Gate,
    pub work: RowWork,
    /// The phases in which the row has something to do.
    pub phases: Vec<Phase>,
}

/// One of the runtime's `Phases`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Test,
    Withdraw,
    Choose,
    Admit,
    Announce,
    Exit,
    Act,
    Enter,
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

/// One rule in the list that a leaf tries.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Link {
    pub row: usize,
    pub is_gated: bool,
    pub next: usize,
}

/// Where a leaf begins to look for a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Start {
    pub link: usize,
    /// The row of the first link.
    pub row: usize,
    pub search: Search,
}

/// What it takes to find a leaf's rule, as the runtime's `Search`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Search {
    /// The leaf has no rule, or an untested transition within its region.
    #[default]
    None,
    /// The row's rules have tests, but all are transitions within its region.
    Tests,
    Full,
}

#[derive(Default)]
pub(crate) struct Rows {
    pub rows: Vec<Row>,
    pub links: Vec<Link>,
    /// By column.
    pub on_event: Vec<IdVec<StateId, Start>>,
    pub always: IdVec<StateId, Start>,
    /// The rules that get a clone of the event.
    pub cloning: SortedSet<Subject>,
    row_of: SortedMap<Subject, usize>,
    link_of: HashMap<Link, usize>,
}

impl Row {
    /// Whether it is a transition that can conflict with no other region's, costs no step and cannot fail.
    fn is_local(&self, router: Router) -> bool {
        let RowWork::Transition { chain, .. } = &self.work else {
            return false;
        };
        self.gate.cost.is_none()
            && self.gate.on_failure.is_none()
            && router.layout.slots[chain.domain].len() == 1
    }

    /// Whether it is a `defer` that notes its expiry or tells a trace when it is selected, which it can only do in its test.
    fn notes_selection(&self, router: Router) -> bool {
        matches!(self.work, RowWork::Defer) && (router.listeners.trace || router.layout.has_expiry)
    }

    fn find_phases(&self, router: Router) -> Vec<Phase> {
        let own = match &self.work {
            RowWork::Transition { limit, chain, .. } => vec![
                (Phase::Admit, limit.is_some()),
                (Phase::Announce, !chain.announce.is_empty()),
                (Phase::Exit, !chain.exit.is_empty()),
                (Phase::Act, !chain.act.is_empty()),
                (Phase::Enter, true),
            ],
            RowWork::Block(_) if self.subject.rule().is_none() => vec![(Phase::Withdraw, true)],
            RowWork::Block(_) | RowWork::Back(_) => vec![(Phase::Choose, true)],
            RowWork::Defer => Vec::new(),
        };
        let test = (
            Phase::Test,
            !self.gate.is_sure() || self.notes_selection(router),
        );
        [test]
            .into_iter()
            .chain(own)
            .filter_map(|(phase, is_needed)| is_needed.then_some(phase))
            .collect()
    }
}

impl Rows {
    pub(super) fn new(router: Router, columns: &[Column]) -> Self {
        let mut rows = Self {
            cloning: cloning(router.chart),
            ..Self::default()
        };
        rows.on_event = columns
            .iter()
            .map(|&column| rows.starts(router, Occasion::Event(column)))
            .collect();
        rows.always = rows.starts(router, Occasion::Always);
        for row in &mut rows.rows {
            row.phases = row.find_phases(router);
        }
        rows
    }

    fn starts(&mut self, router: Router, occasion: Occasion) -> IdVec<StateId, Start> {
        let chart = router.chart;
        let mut firsts = IdVec::default();
        for (id, state) in chart.states.enumerate() {
            let inherited = if id == ROOT { 0 } else { firsts[state.parent] };
            let own = gates(chart, id, occasion).into_iter();
            firsts.push(own.rfold(inherited, |next, (subject, gate)| {
                self.link(router, subject, gate, next)
            }));
        }
        firsts.map(|state, &link| {
            if link == 0 || !chart.is_leaf(state) {
                return Start::default();
            }
            let first = self.links[link - 1];
            let following = |link: &Link| self.links.get(link.next.checked_sub(1)?).copied();
            let is_local = successors(Some(first), following)
                .all(|link| self.rows[link.row - 1].is_local(router));
            let search = match (is_local, first.is_gated) {
                (true, false) => Search::None,
                (true, true) => Search::Tests,
                (false, _) => Search::Full,
            };
            Start {
                link,
                row: first.row,
                search,
            }
        })
    }

    /// The most that any leaf needs.
    pub fn search(&self) -> Search {
        let starts = self.on_event.iter().chain([&self.always]).flatten();
        starts.map(|start| start.search).max().unwrap_or_default()
    }

    /// The bits of a row's number, and how many 64-bit words hold one for each of `regions`.
    pub fn packing(&self, regions: usize) -> (usize, usize) {
        let bits = if self.rows.len() <= u8::MAX.into() {
            8
        } else {
            16
        };
        (bits, (bits * regions).div_ceil(64))
    }

    fn link(&mut self, router: Router, subject: Subject, gate: Gate, next: usize) -> usize {
        let row = self.row(router, subject);
        let is_gated = !gate.is_sure() || self.rows[row - 1].notes_selection(router);
        if !gate.is_sure() {
            self.rows[row - 1].gate = gate;
        }
        let link = Link {
            row,
            is_gated,
            next: if is_gated { next } else { 0 },
        };
        *self.link_of.entry(link).or_insert_with(|| {
            self.links.push(link);
            self.links.len()
        })
    }

    fn row(&mut self, router: Router, subject: Subject) -> usize {
        if let Some(&row) = self.row_of.get(&subject) {
            return row;
        }
        let work = match router.attempt(subject, Gate::default(), None).reaction {
            Reaction::Move(mut movement) => match subject.edges(router.chart)[0] {
                edge if movement.back.is_some() => {
                    RowWork::Back(self.choice(subject, edge, movement))
                }
                edge => RowWork::Transition {
                    edge,
                    limit: movement.limit,
                    chain: movement.chains.remove(0),
                },
            },
            Reaction::Handled => RowWork::Block(Vec::new()),
            Reaction::Block { gotos, .. } => {
                let choices = gotos
                    .into_iter()
                    .map(|(edge, movement)| self.choice(subject, edge, movement));
                RowWork::Block(choices.collect())
            }
            Reaction::Defer(_) => RowWork::Defer,
        };
        self.add(subject, work);
        self.row_of.insert(subject, self.rows.len());
        self.rows.len()
    }

    fn choice(&mut self, subject: Subject, edge: EdgeId, movement: Move) -> Choice {
        let first_row = self.rows.len() + 1;
        for chain in movement.chains.iter().cloned() {
            self.add(
                subject,
                RowWork::Transition {
                    edge,
                    limit: movement.limit,
                    chain,
                },
            );
        }
        Choice {
            edge,
            movement,
            first_row,
        }
    }

    fn add(&mut self, subject: Subject, mut work: RowWork) {
        // The step notes that once for all its rows.
        if let RowWork::Transition { chain, .. } = &mut work {
            chain.announce.retain(|op| *op != Op::NoteMove);
        }
        self.rows.push(Row {
            subject,
            gate: Gate::default(),
            work,
            phases: Vec::new(),
        });
    }
}

fn cloning(chart: &Chart) -> SortedSet<Subject> {
    let takes_all = |&state: &StateId| {
        chart.states[state]
            .inner
            .as_ref()
            .is_some_and(|inner| inner.takes_all_events())
    };
    let offers = chart
        .states
        .ids()
        .filter(takes_all)
        .filter(|&state| shares_event(chart, state, None));
    offers
        .map(Subject::Inner)
        .chain(cloning_rules(chart).into_iter().map(Subject::Rule))
        .collect()
}
