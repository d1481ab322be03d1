//! What the macro knows of a machine that a save is checked against.

use super::fields::FieldNames;
use super::problem::Problem;
use super::timer::TimerSchema;
use crate::machine::Shape;

#[derive(Clone, Copy)]
pub struct Schema {
    /// By number, so the root is first.
    pub states: &'static [StateSchema],
    pub histories: &'static [HistorySchema],
    pub layers: usize,
    /// The capacity for deferred events.
    pub deferred: usize,
    /// Whether there is room for one more, which a stream has given.
    pub has_spare_slot: bool,
    pub can_be_unstarted: bool,
}

pub struct StateSchema {
    pub aliases: &'static [&'static str],
    pub has_record: bool,
    pub data: DataSchema,
    /// The shape of its `run`.
    pub run: Option<&'static str>,
    pub has_machine: bool,
    /// Whether its record can have a key that version 1 lacks.
    pub needs_version_2: bool,
    pub timers: &'static [TimerSchema],
    pub keeps_previous: bool,
    pub back: Option<Back>,
    pub hears_done: bool,
    /// Whether a layer that enters it by default can come to a `pop`, and how many layers can then
    /// be put on that one. Both are left out where the machine expects faults of the stack.
    pub pops: bool,
    pub pushes: usize,
}

impl StateSchema {
    pub const PLAIN: Self = Self {
        aliases: &[],
        has_record: false,
        data: DataSchema::None,
        run: None,
        has_machine: false,
        needs_version_2: false,
        timers: &[],
        keeps_previous: false,
        back: None,
        hears_done: false,
        pops: false,
        pushes: 0,
    };
}

pub enum DataSchema {
    None,
    /// The runtime writes and reads the struct, and the machine each field.
    Fields(FieldNames),
    /// The struct's own traits do.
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
    pub(super) fn state<'a, S: Shape>(&self, name: &'a str) -> Result<usize, Problem<'a>> {
        let is_named = |&state: &usize| {
            S::name_of(state) == name || self.states[state].aliases.contains(&name)
        };
        let found = (1..self.states.len()).find(is_named);
        found.ok_or(Problem::UnknownState(name))
    }

    pub(super) fn history(&self, name: &str) -> Option<usize> {
        let is_named = |it: &HistorySchema| it.name == name || it.aliases.contains(&name);
        self.histories.iter().position(is_named)
    }
}
