//! What the recorder remembers of one instance, to say why an event was ignored and to leave out
//! what has not changed.

use std::boxed::Box;
use std::collections::VecDeque;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::hooks::Layers;
use super::tag::Tag;
use super::{Chart, Instance, Location, Reason, Rule, State, StepKind};

/// How many offers that changed nothing are remembered.
const REPEATED_OFFERS: usize = 64;

/// What a polled rule did when it was last tried.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Polled {
    Refused,
    Failed,
    Passed,
    Holds,
    WaitsAt(Location),
    Ended,
}

/// An event whose reply is still to come.
pub(super) struct Offer {
    pub event: String,
    /// The reason to report if the event is ignored.
    pub why: Reason,
    /// Whether `defer .. for` keeps it, even if it is ignored.
    pub is_kept: bool,
    /// The `defer` rules selected. They fire unless another region handles it.
    pub defers: Vec<&'static Rule>,
    /// The guards' answers and the `defer`s so far, or `None` once anything else has happened.
    pub effectless_steps: Option<Vec<StepKind>>,
    /// The `Offer` step of an event that is offered on every update. It and `effectless_steps` are
    /// withheld until they differ from those of the last offer of that event.
    pub withheld: Option<StepKind>,
}

pub(super) struct Record {
    pub chart: &'static Chart,
    pub name: Option<Arc<str>>,
    /// As the machine has it.
    pub tag: Tag,
    pub copy_of: Option<u64>,
    /// The outer instance, and its state that holds this one.
    pub outer: Option<(u64, usize)>,
    /// Since the last sweep of the records.
    pub is_used: bool,
    /// Whether the guard whose answer comes next has failed.
    pub has_guard_failed: bool,
    pub has_appeared_in_output: bool,
    pub is_finished: bool,
    /// Lowest first, each in the order written.
    pub layers: Vec<Vec<&'static State>>,
    pub offer: Option<Box<Offer>>,
    polled: Vec<(&'static Rule, Polled)>,
    /// The last steps of each event that was deferred or ignored since the last transition.
    repeated_offers: VecDeque<(String, Vec<StepKind>)>,
}

impl Record {
    pub fn new(chart: &'static Chart, tag: Tag, copy_of: Option<u64>) -> Self {
        Self {
            chart,
            name: tag.name().map(Arc::from),
            tag,
            copy_of,
            outer: None,
            is_used: true,
            has_guard_failed: false,
            has_appeared_in_output: false,
            is_finished: false,
            layers: Vec::new(),
            offer: None,
            polled: Vec::new(),
            repeated_offers: VecDeque::new(),
        }
    }

    /// Says whether they differ from those that the steps so far give.
    pub fn set_layers(&mut self, layers: Layers) -> bool {
        let states = self.chart.states;
        let resolve = |layer: Vec<usize>| layer.iter().map(|&state| &states[state]).collect();
        let layers = layers.into_iter().map(resolve).collect();
        core::mem::replace(&mut self.layers, layers) != self.layers
    }

    /// Has each guard's next answer reported, for a listener that has not had the last one.
    pub fn forget_answers(&mut self) {
        self.polled = Vec::new();
        self.repeated_offers = VecDeque::new();
    }

    pub fn polled(&self, rule: &Rule) -> Option<Polled> {
        let mut known = self.polled.iter();
        known
            .find(|(known, _)| known.number == rule.number)
            .map(|&(_, polled)| polled)
    }

    /// Says whether the rule did something else the last time.
    pub fn set_polled(&mut self, rule: &'static Rule, polled: Polled) -> bool {
        let has_changed = self.polled(rule) != Some(polled);
        if has_changed {
            self.polled.retain(|(known, _)| known.number != rule.number);
            self.polled.push((rule, polled));
        }
        has_changed
    }

    /// Remembers what an offer came to, and says whether the last offer of that event differed.
    pub fn set_repeated_offer(&mut self, event: &str, steps: &[StepKind]) -> bool {
        let place = self
            .repeated_offers
            .iter()
            .position(|(last, _)| last == event);
        let last = place.and_then(|place| self.repeated_offers.remove(place));
        self.repeated_offers.truncate(REPEATED_OFFERS - 1);
        self.repeated_offers
            .push_front((event.into(), steps.into()));
        last.is_none_or(|(_, last)| last != steps)
    }

    pub fn instance(&self) -> Instance {
        Instance {
            chart: self.chart,
            number: self.tag.instance,
            name: self.name.clone(),
        }
    }

    /// Follows a step that has been reported.
    pub fn apply(&mut self, step: &StepKind) {
        match *step {
            StepKind::Enter(state) => {
                if let Some(top) = self.layers.last_mut() {
                    let place = top.partition_point(|other| other.number < state.number);
                    top.insert(place, state);
                }
                self.forget_answers_of(state);
            }
            StepKind::Exit(state) => {
                let mut from_top = self.layers.iter_mut().rev();
                if let Some(layer) = from_top.find(|layer| layer.contains(&state)) {
                    layer.retain(|other| other.number != state.number);
                }
                self.forget_answers_of(state);
            }
            StepKind::Push => self.layers.push(Vec::new()),
            StepKind::Pop => drop(self.layers.pop()),
            StepKind::Clear => drop(self.layers.drain(..self.layers.len().saturating_sub(1))),
            StepKind::Finish(state) => {
                self.is_finished = true;
                self.layers = std::vec![Vec::from_iter(state)];
                self.forget_answers();
            }
            _ => {}
        }
    }

    fn forget_answers_of(&mut self, state: &State) {
        self.polled.retain(|(rule, _)| rule.state != state.number);
        self.repeated_offers.clear();
    }
}
