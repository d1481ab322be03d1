//! The rows of the table: each piece of work, its contenders and their targets.

use crate::agents::{CROWD, alone, boxed, crowd, hand_written, statechart};
use crate::driving::{BURST, PACED};
use crate::events::{self, RANDOM, REPEATING};
use crate::features::{deferring, history, raising, stack};
use crate::saves::{self, Derived, Guard, LOAD_JSON, LOAD_POSTCARD, SAVE_JSON};
use crate::sentries::statechart::{Carrying, OnClock, Plain};
use crate::sentries::{asked, clocked, crowded, hand_written::Sentry, on_instants, sent, updated};
use crate::{Start, driving, inner, sequences, tasks};

/// One piece of work.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its description in the table.
    pub work: &'static str,
    /// How many steps are timed at once: few enough that most rounds run undisturbed.
    pub steps: usize,
    /// How many machines a step drives.
    pub machines: usize,
    /// Ours, then those that it is measured against.
    pub contenders: &'static [Contender],
    /// The harness alone, whose code is not counted in a contender's size.
    pub empty: Start,
}

/// One way to do a row's work.
#[derive(Clone, Copy, Debug)]
pub struct Contender {
    /// Its name in the table and on the command line.
    pub name: &'static str,
    /// Sets it up.
    pub start: Start,
    /// The most that our time over this one's may be, in this kind of build.
    pub target: Option<f64>,
}

const fn shown(name: &'static str, start: Start) -> Contender {
    Contender {
        name,
        start,
        target: None,
    }
}

/// With a target for a release build.
const fn at_most(target: f64, name: &'static str, start: Start) -> Contender {
    Contender {
        target: if IS_DEBUG { None } else { Some(target) },
        ..shown(name, start)
    }
}

/// With targets for a release and a debug build.
const fn in_both([release, debug]: [f64; 2], name: &'static str, start: Start) -> Contender {
    Contender {
        target: Some(if IS_DEBUG { debug } else { release }),
        ..shown(name, start)
    }
}

const IS_DEBUG: bool = cfg!(debug_assertions);
const OURS: &str = "ours";
const HAND_WRITTEN: &str = "hand-written";
const DECLARED: &str = "the same with declared events";
const SELECT: &str = "a loop around `select!`";
const DERIVED: &str = "a derived enum";
const ROUND: usize = 1 << 15;

const fn of_events(
    name: &'static str,
    work: &'static str,
    contenders: &'static [Contender],
) -> Row {
    Row {
        name,
        work,
        steps: ROUND,
        machines: 1,
        contenders,
        empty: events::empty::feed::<RANDOM>,
    }
}

/// Every row that is timed at run time.
pub const ROWS: &[Row] = &[
    of_events(
        "flat",
        "12 flat states, enter and exit blocks, random events",
        &[
            shown(OURS, events::flat_statechart::feed::<RANDOM>),
            at_most(1.0, HAND_WRITTEN, events::flat_hand_written::feed::<RANDOM>),
            shown("statig", events::flat_statig::feed::<RANDOM>),
            shown("smlang", events::flat_smlang::feed::<RANDOM>),
        ],
    ),
    of_events(
        "flat-second",
        "12 flat states of a second seed, random events",
        &[
            shown(OURS, events::second_statechart::feed::<RANDOM>),
            at_most(
                1.0,
                HAND_WRITTEN,
                events::second_hand_written::feed::<RANDOM>,
            ),
        ],
    ),
    of_events(
        "flat-third",
        "12 flat states of a third seed, random events",
        &[
            shown(OURS, events::third_statechart::feed::<RANDOM>),
            at_most(
                1.0,
                HAND_WRITTEN,
                events::third_hand_written::feed::<RANDOM>,
            ),
        ],
    ),
    of_events(
        "repeating",
        "12 flat states, enter and exit blocks, a short repeating stream",
        &[
            shown(OURS, events::flat_statechart::feed::<REPEATING>),
            at_most(
                1.3,
                HAND_WRITTEN,
                events::flat_hand_written::feed::<REPEATING>,
            ),
            shown("statig", events::flat_statig::feed::<REPEATING>),
            shown("smlang", events::flat_smlang::feed::<REPEATING>),
        ],
    ),
    of_events(
        "bare",
        "12 flat states, no blocks, random events",
        &[
            shown(OURS, events::bare_statechart::feed::<RANDOM>),
            at_most(0.4, HAND_WRITTEN, events::bare_hand_written::feed::<RANDOM>),
            shown("rust-fsm", events::bare_rust_fsm::feed::<RANDOM>),
        ],
    ),
    of_events(
        "nested",
        "30 states, 4 deep, random events",
        &[
            shown(OURS, events::nested_statechart::feed::<RANDOM>),
            at_most(
                1.1,
                HAND_WRITTEN,
                events::nested_hand_written::feed::<RANDOM>,
            ),
            at_most(0.22, "statig", events::nested_statig::feed::<RANDOM>),
        ],
    ),
    of_events(
        "nested-repeating",
        "30 states, 4 deep, a short repeating stream",
        &[
            shown(OURS, events::nested_statechart::feed::<REPEATING>),
            at_most(
                1.0,
                HAND_WRITTEN,
                events::nested_hand_written::feed::<REPEATING>,
            ),
        ],
    ),
    of_events(
        "flat-type",
        "12 flat states over `events: Type;`, random events",
        &[
            shown(OURS, events::flat_over_type::feed::<RANDOM>),
            at_most(1.1, DECLARED, events::flat_statechart::feed::<RANDOM>),
        ],
    ),
    of_events(
        "nested-type",
        "30 states, 4 deep, over `events: Type;`, random events",
        &[
            shown(OURS, events::nested_over_type::feed::<RANDOM>),
            at_most(1.1, DECLARED, events::nested_statechart::feed::<RANDOM>),
        ],
    ),
    of_events(
        "async",
        "30 states, 4 deep, random events, async blocks that are ready",
        &[
            shown(OURS, events::nested_async_statechart::feed::<RANDOM>),
            shown(HAND_WRITTEN, events::nested_hand_written::feed::<RANDOM>),
            at_most(
                0.5,
                "async statig",
                events::nested_async_statig::feed::<RANDOM>,
            ),
        ],
    ),
    of_events(
        "parallel",
        "three regions, random events",
        &[
            shown(OURS, events::parallel_statechart::feed::<RANDOM>),
            at_most(
                0.95,
                HAND_WRITTEN,
                events::parallel_hand_written::feed::<RANDOM>,
            ),
            shown("stateforward-sml", events::parallel_sml::feed::<RANDOM>),
        ],
    ),
    of_events(
        "parallel-repeating",
        "three regions, a short repeating stream",
        &[
            shown(OURS, events::parallel_statechart::feed::<REPEATING>),
            at_most(
                1.2,
                HAND_WRITTEN,
                events::parallel_hand_written::feed::<REPEATING>,
            ),
        ],
    ),
    of_events(
        "guarded",
        "three regions with guards and actions, random events",
        &[
            shown(OURS, events::guarded_statechart::feed::<RANDOM>),
            at_most(
                1.1,
                HAND_WRITTEN,
                events::guarded_hand_written::feed::<RANDOM>,
            ),
        ],
    ),
    of_events(
        "wide",
        "eight regions, random events",
        &[
            shown(OURS, events::wide_statechart::feed::<RANDOM>),
            at_most(1.2, HAND_WRITTEN, events::wide_hand_written::feed::<RANDOM>),
        ],
    ),
    of_events(
        "history",
        "history, random events",
        &[
            shown(OURS, history::statechart::feed::<RANDOM>),
            in_both(
                [1.3, 4.0],
                HAND_WRITTEN,
                history::hand_written::feed::<RANDOM>,
            ),
        ],
    ),
    of_events(
        "stack",
        "`push` and `pop`, random events",
        &[
            shown(OURS, stack::statechart::feed::<RANDOM>),
            in_both(
                [1.3, 4.0],
                HAND_WRITTEN,
                stack::hand_written::feed::<RANDOM>,
            ),
        ],
    ),
    of_events(
        "raise",
        "`raise!`, random events",
        &[
            shown(OURS, raising::statechart::feed::<RANDOM>),
            in_both(
                [1.5, 4.0],
                HAND_WRITTEN,
                raising::hand_written::feed::<RANDOM>,
            ),
        ],
    ),
    of_events(
        "defer",
        "`defer`, random events",
        &[
            shown(OURS, deferring::statechart::feed::<RANDOM>),
            in_both(
                [1.5, 4.0],
                HAND_WRITTEN,
                deferring::hand_written::feed::<RANDOM>,
            ),
        ],
    ),
    Row {
        name: "update",
        work: "`update` of a sentry with data, timers and nesting",
        steps: ROUND,
        machines: 1,
        contenders: &[
            shown(OURS, updated::<Plain>),
            in_both([1.05, 1.6], HAND_WRITTEN, updated::<Sentry<false>>),
        ],
        empty: updated::<()>,
    },
    Row {
        name: "send",
        work: "`send` to it, random events",
        steps: ROUND,
        machines: 1,
        contenders: &[
            shown(OURS, sent::<Plain>),
            in_both([1.2, 2.0], HAND_WRITTEN, sent::<Sentry<false>>),
        ],
        empty: sent::<()>,
    },
    Row {
        name: "clock",
        work: "the same sentry on a `clock`",
        steps: ROUND,
        machines: 1,
        contenders: &[
            shown(OURS, clocked::<OnClock>),
            in_both(
                [1.3, 3.0],
                "stored instants",
                clocked::<on_instants::Sentry>,
            ),
        ],
        empty: updated::<()>,
    },
    Row {
        name: "deadline",
        work: "`next_deadline` of 100,000 sentries",
        steps: 1,
        machines: CROWD,
        contenders: &[
            shown(OURS, asked::<Plain>),
            in_both([1.5, 3.0], HAND_WRITTEN, asked::<Sentry<false>>),
        ],
        empty: asked::<()>,
    },
    Row {
        name: "carry",
        work: "`update` of 100,000 sentries with `#[carry_time]`",
        steps: 1,
        machines: CROWD,
        contenders: &[
            shown(OURS, crowded::<Carrying>),
            in_both([1.5, 3.0], HAND_WRITTEN, crowded::<Sentry<true>>),
        ],
        empty: crowded::<()>,
    },
    Row {
        name: "agent",
        work: "`update`, one agent",
        steps: ROUND,
        machines: 1,
        contenders: &[
            shown(OURS, alone::<statechart::Brain>),
            at_most(1.05, HAND_WRITTEN, alone::<hand_written::State>),
        ],
        empty: alone::<()>,
    },
    Row {
        name: "crowd",
        work: "`update_each`, 100,000 agents in 8 mixed states",
        steps: 1,
        machines: CROWD,
        contenders: &[
            shown(OURS, statechart::grouped),
            at_most(0.33, HAND_WRITTEN, crowd::<hand_written::State>),
            at_most(0.3, "`Box<dyn State>`", crowd::<Box<dyn boxed::State>>),
            shown("a plain loop of our `update`", crowd::<statechart::Brain>),
        ],
        empty: crowd::<()>,
    },
    Row {
        name: "sequence",
        work: "four-step sequence",
        steps: ROUND,
        machines: 1,
        contenders: &[
            shown(OURS, sequences::statechart),
            at_most(1.1, HAND_WRITTEN, sequences::hand_written),
            at_most(0.55, "boxed closures", sequences::boxed_closures),
        ],
        empty: sequences::empty,
    },
    Row {
        name: "named-sequence",
        work: "named sequences in a `run`",
        steps: ROUND,
        machines: 1,
        contenders: &[
            shown(OURS, sequences::named),
            at_most(1.2, "the same waits inline", sequences::inline),
        ],
        empty: sequences::empty,
    },
    Row {
        name: "tasks",
        work: "10,000 tasks",
        steps: 1,
        machines: tasks::LAMPS,
        contenders: &[
            shown(OURS, tasks::statechart),
            in_both([1.5, 2.0], "boxed closures", tasks::boxed_closures),
        ],
        empty: tasks::empty,
    },
    Row {
        name: "inner",
        work: "an inner machine, updates and random events",
        steps: ROUND,
        machines: 1,
        contenders: &[
            shown(OURS, inner::composed),
            at_most(1.2, "the same states in place", inner::in_place),
        ],
        empty: inner::empty,
    },
    Row {
        name: "burst",
        work: "`drive` on tokio, a burst of events",
        steps: ROUND / 8,
        machines: 1,
        contenders: &[
            shown(OURS, driving::statechart::<BURST>),
            at_most(2.0, SELECT, driving::hand_written::<BURST>),
        ],
        empty: driving::empty::<BURST>,
    },
    Row {
        name: "paced",
        work: "`drive` on tokio, a wait for each event",
        steps: ROUND / 8,
        machines: 1,
        contenders: &[
            shown(OURS, driving::statechart::<PACED>),
            at_most(1.5, SELECT, driving::hand_written::<PACED>),
        ],
        empty: driving::empty::<PACED>,
    },
    Row {
        name: "load-postcard",
        work: "loading a small machine from postcard",
        steps: ROUND / 64,
        machines: 1,
        contenders: &[
            shown(OURS, saves::start::<Guard, LOAD_POSTCARD>),
            at_most(7.0, DERIVED, saves::start::<Derived, LOAD_POSTCARD>),
        ],
        empty: saves::start::<(), LOAD_POSTCARD>,
    },
    Row {
        name: "load-json",
        work: "loading it from JSON",
        steps: ROUND / 64,
        machines: 1,
        contenders: &[
            shown(OURS, saves::start::<Guard, LOAD_JSON>),
            shown(DERIVED, saves::start::<Derived, LOAD_JSON>),
        ],
        empty: saves::start::<(), LOAD_JSON>,
    },
    Row {
        name: "save-json",
        work: "saving it as JSON",
        steps: ROUND / 64,
        machines: 1,
        contenders: &[
            shown(OURS, saves::start::<Guard, SAVE_JSON>),
            shown(DERIVED, saves::start::<Derived, SAVE_JSON>),
        ],
        empty: saves::start::<(), SAVE_JSON>,
    },
];
