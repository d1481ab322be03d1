//! What the macro knows of a machine that a save is checked against.

use serde::de::Error;

use super::ROOT;
use super::data_struct::FieldNames;
use super::fields::Names;
use super::read::refuse;
use super::timer::TimerSchema;
use crate::machine::Shape;

#[derive(Clone, Copy)]
pub struct Schema {
    /// The key of a packed save: the format's number, and the machine's name.
    pub key: &'static str,
    /// By number, so the root is first.
    pub states: &'static [StateSchema],
    pub histories: &'static [HistorySchema],
    pub layers: usize,
    /// The capacity for deferred events.
    pub deferred: usize,
    /// Whether there is room for one more, which a stream has given.
    pub has_spare_slot: bool,
    pub can_be_unstarted: bool,
    /// Whether any state has a `done` rule.
    pub hears_done: bool,
    pub has_runs: bool,
    /// The states whose first `done` rule has no guard and exits them.
    pub left_when_done: &'static [usize],
    /// The states that keep a `previous!()` or a `back`.
    pub remembering: &'static [usize],
    pub with_on_changed: &'static [usize],
}

pub struct StateSchema {
    pub aliases: &'static [&'static str],
    pub has_record: bool,
    pub data: &'static [DatumSchema],
    pub old_data: OldData,
    /// Whether its `run` has no `?` or `goto!`, and so can end only by making the state done.
    pub run_completes: bool,
    pub has_machine: bool,
    pub timers: &'static [TimerSchema],
    pub keeps_previous: bool,
    pub back: Option<Back>,
    pub hears_done: bool,
    /// Whether a layer that enters it by default can come to a `pop`, and how many layers can then
    /// be put on that one. Both are left out where the machine expects faults of the stack.
    pub pops: bool,
    pub pushes: usize,
    pub has_on_load: bool,
    /// Whether it has an `enter` or an `exit`.
    pub has_blocks: bool,
    /// The leaves that its default entry comes to.
    pub default_leaves: &'static [usize],
}

impl StateSchema {
    pub const PLAIN: Self = Self {
        aliases: &[],
        has_record: false,
        data: &[],
        old_data: OldData::Fields(&[]),
        run_completes: false,
        has_machine: false,
        timers: &[],
        keeps_previous: false,
        back: None,
        hears_done: false,
        pops: false,
        pushes: 0,
        has_on_load: false,
        has_blocks: false,
        default_leaves: &[],
    };
}

pub struct DatumSchema {
    pub names: Names,
    pub fallback: Fallback,
    /// Whether its attributes explain why a save may lack it, so that it is no lost datum under a new name.
    pub may_be_missing: bool,
}

/// What a datum becomes if a save lacks it.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    /// Its `default`, which `skip` implies.
    Default,
    /// Its `let`, which computes nothing.
    Let,
    /// `None`, if it is an `Option`.
    None,
    /// The same, unless its state is new too: the entry would have given it a value.
    Parameter,
}

/// How formats 1 and 2 hold a state's data.
pub enum OldData {
    /// The runtime reads the struct, and the machine each field.
    Fields(FieldNames),
    /// The struct's derive reads it.
    Whole,
}

pub struct Back {
    pub targets: &'static [usize],
    /// Whether it can go to the initial state, which it cannot if that takes arguments.
    pub can_restart: bool,
}

pub struct HistorySchema {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub parent: usize,
    pub deep: bool,
}

impl Schema {
    #[inline]
    pub(super) fn name(&self) -> &'static str {
        &self.key[1..]
    }

    #[inline]
    pub(super) fn find_state<S: Shape>(&self, name: &str) -> Option<usize> {
        let by_name = S::NAMES.iter().position(|known| *known == name);
        let by_alias = || {
            self.states[1..]
                .iter()
                .position(|state| state.aliases.contains(&name))
        };
        Some(by_name.or_else(by_alias)? + 1)
    }

    #[inline]
    pub(super) fn state<S: Shape, E: Error>(&self, name: &str) -> Result<usize, E> {
        let unknown = || {
            refuse!(
                "unknown state `{name}`; if it was renamed, give it `#[serde(alias = \"{name}\")]`, and otherwise keep it"
            )
        };
        self.find_state::<S>(name).map_or_else(unknown, Ok)
    }

    /// As [`Self::state`], where `""` is the root.
    pub(super) fn state_or_root<S: Shape, E: Error>(&self, name: &str) -> Result<usize, E> {
        if name.is_empty() {
            Ok(ROOT)
        } else {
            self.state::<S, E>(name)
        }
    }

    /// The nearest state at or above `state` that has an `on_changed`.
    #[inline]
    pub(super) fn way_out<S: Shape>(&self, state: usize) -> Option<usize> {
        self.with_on_changed
            .iter()
            .copied()
            .rfind(|&outer| S::contains(outer, state))
    }

    pub(super) fn history(&self, name: &str) -> Option<usize> {
        let is_named = |it: &HistorySchema| it.name == name || it.aliases.contains(&name);
        self.histories.iter().position(is_named)
    }
}
