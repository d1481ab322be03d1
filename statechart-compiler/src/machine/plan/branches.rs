//! The dispatch of a small machine with few regions: branches on the active states, which take less room than tables.
//!
//! It serves only where no transitions can conflict. Those that regions take together are joined into one chain.

use super::select::{Gate, Occasion, Subject, gates};
use super::{Chain, Column, FEW_REGIONS, Reaction, Router, Try};
use crate::machine::analysis::{can_both_be_active, takes_payload};
use crate::machine::chart::StateId;

/// How many tries may be printed in all. A table finds one among more sooner.
const FEW_TRIES: usize = 32;

pub(crate) struct Branches {
    /// Each list with the columns that it serves.
    pub on_event: Vec<(Vec<usize>, Vec<Branch>)>,
    pub always: Vec<Branch>,
}

/// If `state` is active and `gate` opens, the branches of the later regions are asked, and then `tries`.
#[derive(PartialEq)]
pub(crate) struct Branch {
    pub state: StateId,
    pub gate: Gate,
    pub later: Vec<Branch>,
    pub tries: Vec<Try>,
}

/// A rule, with its state and its gate.
type Candidate = (StateId, Subject, Gate);

impl Branches {
    /// `None` if the machine needs tables.
    pub(super) fn new(router: Router, columns: &[Column]) -> Option<Self> {
        let is_small = router.layout.regions <= FEW_REGIONS && router.inlines_transitions;
        if !is_small || router.chart.header.is_async() {
            return None;
        }
        let mut builder = Builder { router, tries: 0 };
        let mut on_event: Vec<(Vec<usize>, Vec<Branch>)> = Vec::new();
        for (index, &column) in columns.iter().enumerate() {
            let before = builder.tries;
            let branches = builder.list(Occasion::Event(column))?;
            match on_event.iter_mut().find(|(_, known)| *known == branches) {
                Some((columns, _)) => {
                    columns.push(index);
                    builder.tries = before;
                }
                None => on_event.push((vec![index], branches)),
            }
        }
        let always = builder.list(Occasion::Always)?;
        Some(Self { on_event, always })
    }
}

struct Builder<'a> {
    router: Router<'a>,
    tries: usize,
}

impl Builder<'_> {
    fn list(&mut self, occasion: Occasion) -> Option<Vec<Branch>> {
        let Router { chart, layout, .. } = self.router;
        let mut candidates = Vec::new();
        for state in chart.states.ids().rev() {
            let own = gates(chart, state, occasion).into_iter();
            candidates.extend(own.map(|(subject, gate)| (state, subject, gate)));
        }
        if candidates.len() > FEW_TRIES {
            return None;
        }
        let are_rivals = |&(a, ..): &Candidate, &(b, ..): &Candidate| {
            layout.slots[a] != layout.slots[b] && can_both_be_active(chart, a, b)
        };
        if (candidates.iter()).any(|a| candidates.iter().any(|b| are_rivals(a, b))) {
            return self.joined(&candidates, None, false);
        }
        // All that can be active together are on one path, as in a machine without regions.
        self.count(candidates.len())?;
        let branches = candidates.chunk_by(|a, b| a.0 == b.0).map(|own| Branch {
            state: own[0].0,
            gate: Gate::default(),
            later: Vec::new(),
            tries: self.router.tries(own[0].0, occasion),
        });
        Some(branches.collect())
    }

    /// The branches of `candidates`, once earlier regions have selected the transitions of `earlier`.
    /// `has_values` says whether one of those has arguments or takes the event, as only one in a chain can.
    fn joined(
        &mut self,
        candidates: &[Candidate],
        earlier: Option<&Chain>,
        has_values: bool,
    ) -> Option<Vec<Branch>> {
        let Router { chart, layout, .. } = self.router;
        let slot = |&(state, ..): &Candidate| layout.slots[state].start;
        let by_region = (0..layout.regions)
            .flat_map(|region| candidates.iter().filter(move |it| slot(it) == region));
        let mut branches = Vec::new();
        for candidate @ (state, subject, gate) in by_region {
            self.count(1)?;
            let mut attempt = self.router.attempt(*subject, Gate::default(), None);
            let Reaction::Move(movement) = &mut attempt.reaction else {
                return None;
            };
            let ([chain], None) = (&mut movement.chains[..], movement.limit) else {
                return None;
            };
            let takes_values = takes_payload(chart, subject.rule()?)
                || !self.router.edges[subject.edges(chart)[0]]
                    .arguments()
                    .is_empty();
            let is_local = gate.is_plain() && layout.slots[chain.domain].len() == 1;
            if !is_local || movement.back.is_some() || has_values && takes_values {
                return None;
            }
            if let Some(earlier) = earlier {
                *chain = earlier.join(chain);
            }
            let later = candidates.iter().filter(|other| {
                slot(other) > slot(candidate) && can_both_be_active(chart, *state, other.0)
            });
            let later = Vec::from_iter(later.cloned());
            branches.push(Branch {
                state: *state,
                gate: gate.clone(),
                later: self.joined(&later, Some(chain), has_values || takes_values)?,
                tries: vec![attempt],
            });
        }
        Some(branches)
    }

    fn count(&mut self, tries: usize) -> Option<()> {
        self.tries += tries;
        (self.tries <= FEW_TRIES).then_some(())
    }
}
