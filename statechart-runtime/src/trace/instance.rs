//! What the recorder remembers of one instance, to say why an event was ignored and to leave out
//! what has not changed.

use std::collections::VecDeque;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::{Chart, Location, Reason, Rule, State, StepKind};

/// How many offers that changed nothing are remembered.
const IDLE_OFFERS: usize = 64;

/// What a polled rule did when it was last tried.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Polled {
    Refused,
    Passed,
    Holds,
    WaitsAt(Location),
    Ended,
}

/// An event whose reply is still to come.
pub(super) struct Offer {
    pub event: String,
    /// Why it will have been ignored, if it is.
    pub why: Reason,
    /// Whether `defer .. for` keeps it, even if it is ignored.
    pub is_kept: bool,
    /// The `defer` rules selected. They fire unless another region handles it.
    pub defers: Vec<&'static Rule>,
    /// Its guards' answers and `defer`s so far, or `None` once anything else has happened.
    pub idle_steps: Option<Vec<StepKind>>,
    /// The `Offer` step of an event that is offered on every update. It and `idle_steps` are
    /// withheld until they prove to be news.
    pub withheld: Option<StepKind>,
}

pub(super) struct Record {
    pub chart: &'static Chart,
    pub name: Option<Arc<str>>,
    pub turn: u32,
    pub copy_of: Option<u32>,
    /// The outer instance, and its state that holds this one.
    pub outer: Option<(u32, usize)>,
    pub frames: u64,
    pub calls: u64,
    pub has_appeared_in_output: bool,
    pub is_finished: bool,
    /// Lowest first, each in the order written.
    pub layers: Vec<Vec<&'static State>>,
    pub offer: Option<Offer>,
    polled: Vec<(&'static Rule, Polled)>,
    /// The last steps of each event that was deferred or ignored since the last transition.
    idle_offers: VecDeque<(String, Vec<StepKind>)>,
}

impl Record {
    pub fn new(chart: &'static Chart, copy_of: Option<u32>) -> Self {
        Self {
            chart,
            name: None,
            turn: 0,
            copy_of,
            outer: None,
            frames: 0,
            calls: 0,
            has_appeared_in_output: false,
            is_finished: false,
            layers: Vec::new(),
            offer: None,
            polled: Vec::new(),
            idle_offers: VecDeque::new(),
        }
    }

    /// Makes every answer news again, for a listener that has not heard them.
    pub fn forget_answers(&mut self) {
        self.polled = Vec::new();
        self.idle_offers = VecDeque::new();
    }

    pub fn polled(&self, rule: &Rule) -> Option<Polled> {
        let mut known = self.polled.iter();
        known
            .find(|(known, _)| known.number == rule.number)
            .map(|&(_, polled)| polled)
    }

    /// Says whether this is news.
    pub fn set_polled(&mut self, rule: &'static Rule, polled: Polled) -> bool {
        let is_news = self.polled(rule) != Some(polled);
        if is_news {
            self.polled.retain(|(known, _)| known.number != rule.number);
            self.polled.push((rule, polled));
        }
        is_news
    }

    /// Remembers what an offer came to, and says whether that is news.
    pub fn set_idle_offer(&mut self, event: &str, steps: &[StepKind]) -> bool {
        let place = self.idle_offers.iter().position(|(last, _)| last == event);
        let last = place.and_then(|place| self.idle_offers.remove(place));
        self.idle_offers.truncate(IDLE_OFFERS - 1);
        self.idle_offers.push_front((event.into(), steps.into()));
        last.is_none_or(|(_, last)| last != steps)
    }

    pub fn active(&self) -> Vec<&'static State> {
        self.layers.last().cloned().unwrap_or_default()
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
        self.idle_offers.clear();
    }
}
