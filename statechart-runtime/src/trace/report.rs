//! Where a machine stands.

use core::fmt::{self, Debug, Display, Write};
use core::time::Duration;
use std::boxed::Box;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::hooks::{Observed, text_of};
use super::step::OneLine;
use super::{Chart, Location, Rule, State, recorder};
use crate::machine::{After, Every, Nanos};
use crate::shown::Shown;

/// Where one instance stands. It displays as a tree, with a line for each thing in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The chart of the machine.
    pub chart: &'static Chart,
    /// From [`Traced::set_name`](super::Traced::set_name).
    pub name: Option<Arc<str>>,
    /// Whether it has reached a top-level `final` or been stopped.
    pub is_finished: bool,
    /// The root, with the top layer's states below it. `None` if the machine has not started.
    pub root: Option<ActiveState>,
    /// The top-level state of each covered layer, lowest first.
    pub covered: Vec<ActiveState>,
    /// The deferred events, oldest first, as steps show them.
    pub deferred: Vec<String>,
}

/// An active or covered state.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ActiveState {
    /// The state in the chart.
    pub state: &'static State,
    /// Its updates since it was entered.
    pub frames: u32,
    /// The time spent in it, if the machine has a `dt`.
    pub elapsed: Option<Duration>,
    /// Its `after` and `every` rules that are still to fire.
    pub timers: Vec<Timer>,
    /// Its parameters and `let`s.
    pub data: Vec<Datum>,
    /// Where its `run` waits, from its first update until it ends.
    pub waiting_at: Option<Location>,
    /// Its inner machine.
    pub inner: Option<Box<Report>>,
    /// Its active children.
    pub children: Vec<ActiveState>,
}

/// An `after` or `every` rule that is still to fire.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timer {
    /// Which one it is.
    pub rule: &'static Rule,
    /// Zero if it is due, as it stays while its guard refuses.
    pub left: TimeLeft,
}

/// How long a timer has to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeLeft {
    /// Of one that counts updates.
    Frames(u32),
    /// Of one that counts `dt`.
    Time(Duration),
}

/// A parameter or `let` of a state.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Datum {
    /// As it is declared.
    pub name: &'static str,
    /// Its `Debug` text, cut off after 1,000 bytes, if it has one.
    pub value: Option<String>,
}

impl Report {
    pub(super) fn of(machine: &dyn Observed) -> Self {
        let chart = machine.chart();
        let layers = machine.layers();
        let top = layers.len() - 1;
        let tree = |layer: usize, state| ActiveState::tree(machine, layer, &layers[layer], state);
        let has_started = machine.is_finished() || !layers[top].is_empty();
        let mut deferred = Vec::new();
        machine.for_each_deferred(&mut |event| deferred.push(text_of(event)));
        Self {
            chart,
            name: recorder::with(|recorder| recorder.records.name(&machine.tag())),
            is_finished: machine.is_finished(),
            root: has_started.then(|| tree(top, 0)),
            covered: (0..top)
                .map(|layer| tree(layer, layers[layer][0]))
                .collect(),
            deferred,
        }
    }

    /// The state of that name, in the highest layer where it is active.
    pub fn state(&self, name: &str) -> Option<&ActiveState> {
        let mut layers = self.root.iter().chain(self.covered.iter().rev());
        layers.find_map(|layer| layer.find(name))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        f.write_str(self.chart.name)?;
        if let Some(name) = &self.name {
            write!(f, " {name:?}")?;
        }
        let Some(root) = &self.root else {
            return f.write_str(" (unstarted)");
        };
        if self.is_finished {
            f.write_str(" (finished)")?;
        }
        root.write(f, depth + 1, !self.is_finished)?;
        for layer in self.covered.iter().rev() {
            line(f, depth + 1, format_args!("covered {}", layer.state.name))?;
            layer.write(f, depth + 2, true)?;
        }
        for event in &self.deferred {
            line(f, depth + 1, format_args!("deferred {event}"))?;
        }
        Ok(())
    }
}

impl ActiveState {
    fn tree(machine: &dyn Observed, layer: usize, active: &[usize], number: usize) -> Self {
        let states = machine.chart().states;
        let children = active
            .iter()
            .filter(|&&child| states[child].parent == Some(number))
            .map(|&child| Self::tree(machine, layer, active, child));
        let mut state = Self {
            state: &states[number],
            frames: 0,
            elapsed: None,
            timers: Vec::new(),
            data: Vec::new(),
            waiting_at: machine.waiting_at(layer, number),
            inner: None,
            children: children.collect(),
        };
        machine.describe(layer, &mut state);
        if machine.is_finished() {
            // Only data outlasts the machine.
            state.timers.clear();
            state.waiting_at = None;
        }
        state
    }

    fn find(&self, name: &str) -> Option<&Self> {
        let below = self.children.iter().find_map(|child| child.find(name));
        below.or((self.state.name == name).then_some(self))
    }

    /// Writes all that follows the state's name.
    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize, with_time: bool) -> fmt::Result {
        if with_time {
            write!(f, " ({}", TimeLeft::Frames(self.frames))?;
            if let Some(elapsed) = self.elapsed {
                write!(f, ", {}", TimeLeft::Time(elapsed))?;
            }
            f.write_str(")")?;
        }
        for Datum { name, value } in &self.data {
            let value = value.as_deref().unwrap_or("..");
            line(f, depth, format_args!("{name} = {value}"))?;
        }
        for Timer { rule, left } in &self.timers {
            line(f, depth, format_args!("{left} left of {rule}"))?;
        }
        if let Some(at) = self.waiting_at {
            line(f, depth, format_args!("run waits at {at}"))?;
        }
        if let Some(inner) = &self.inner {
            line(f, depth, format_args!("machine "))?;
            inner.write(f, depth)?;
        }
        for child in &self.children {
            line(f, depth, format_args!("{}", child.state.name))?;
            child.write(f, depth + 1, with_time)?;
        }
        Ok(())
    }
}

#[doc(hidden)]
impl ActiveState {
    pub fn __add_datum(&mut self, name: &'static str, debug: Option<&dyn Debug>) {
        let value = debug.map(|_| text_of(Shown { debug, name }));
        self.data.push(Datum { name, value });
    }

    pub fn __add_after<T: Amount>(&mut self, rule: &'static Rule, timer: &After, due: T, now: T) {
        let left = due.less(now);
        self.timers
            .extend((*timer != After::Fired).then_some(Timer { rule, left }));
    }

    pub fn __add_every<T: Amount>(&mut self, rule: &'static Rule, timer: &Every<T>) {
        let left = timer
            .count
            .less(if timer.is_due { timer.count } else { T::ZERO });
        self.timers.push(Timer { rule, left });
    }

    pub fn __set_inner(&mut self, machine: Option<&dyn Observed>) {
        self.inner = machine.map(Report::of).map(Box::new);
    }
}

/// What a timer counts in.
pub trait Amount: Copy {
    const ZERO: Self;

    /// Saturates at zero.
    fn less(self, passed: Self) -> TimeLeft;
}

impl Amount for u32 {
    const ZERO: Self = 0;

    fn less(self, passed: Self) -> TimeLeft {
        TimeLeft::Frames(self.saturating_sub(passed))
    }
}

impl Amount for Nanos {
    const ZERO: Self = Self::ZERO;

    fn less(self, passed: Self) -> TimeLeft {
        TimeLeft::Time(self.get().saturating_sub(passed.get()))
    }
}

/// Begins another line.
fn line(f: &mut fmt::Formatter<'_>, depth: usize, text: fmt::Arguments<'_>) -> fmt::Result {
    write!(f, "\n{:width$}", "", width = 2 * depth)?;
    OneLine(f).write_fmt(text)
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl Display for TimeLeft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Frames(1) => f.write_str("1 frame"),
            Self::Frames(frames) => write!(f, "{frames} frames"),
            Self::Time(time) => write!(f, "{:.3}s", time.as_secs_f64()),
        }
    }
}
