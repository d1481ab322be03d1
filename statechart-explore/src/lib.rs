//! Runs your own machines through every order of actions and timers, in an ordinary test.
//!
//! Begin with [`Explorer`]. The manual is `docs/exploring.md` in the repository.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod clocks;
mod counterexample;
mod goals;
mod host;
mod limit;
mod proof;
mod results;
mod search;
mod timing;
mod walk;
mod zone;

use std::{fmt::Debug, rc::Rc, time::Duration};

use statechart_runtime::__private::{explore::TimeUse, facts};
use statechart_runtime::{Outcome, Status, traits::Machine};

pub use results::{Call, Counterexample, Failure, Proof, Step};

/// When actions come and timers fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    /// Actions come at any instant, and timers fire exactly on time.
    Any,
    /// The host updates each machine with this `dt`, and actions come between the updates.
    Step(Duration),
}

/// What an action or an update gives: `()`, a `Status`, an `Outcome`, or a `Result` of one.
#[diagnostic::on_unimplemented(
    message = "an action or an update cannot give `{Self}`",
    label = "expected `()`, a `Status`, an `Outcome`, or a `Result` of one",
    note = "an async machine cannot be explored"
)]
pub trait Returned: Sized {
    #[doc(hidden)]
    fn __checked(self) -> Checked {
        Ok(())
    }
}

impl Returned for () {}
impl Returned for Status {}
impl<E> Returned for Outcome<E> {}

impl<T: Returned, E: Debug> Returned for Result<T, E> {
    fn __checked(self) -> Checked {
        self.map_or_else(|error| Err(format!("error: {error:?}")), T::__checked)
    }
}

type Checked = Result<(), String>;
type Action<'a, W> = Box<dyn Fn(&mut W) -> Checked + 'a>;
type Update<'a, W> = Box<dyn Fn(&mut W, Duration) -> Checked + 'a>;
type CopyReading<'a, W> = Box<dyn Fn(&mut W, &mut W) + 'a>;
type Property<'a, W> = (String, Box<dyn Fn(&W) -> bool + 'a>);

/// A machine that was given to [`Explorer::machine`].
struct Given<'a, W> {
    get: Box<dyn (Fn(&mut W) -> &mut dyn Machine) + 'a>,
    update: Update<'a, W>,
    /// Copies its clock's reading to the first world from the second.
    copy_reading: CopyReading<'a, W>,
    time_use: TimeUse,
}

/// A world `W` that holds machines and their context, what can happen to it, and what must hold.
#[must_use = "an explorer does nothing until `prove`, `run` or `walk`"]
pub struct Explorer<'a, W> {
    start: Box<dyn Fn() -> W + 'a>,
    actions: Vec<(String, Action<'a, W>)>,
    machines: Vec<Given<'a, W>>,
    invariants: Vec<Property<'a, W>>,
    goals: Vec<Property<'a, W>>,
    time: Time,
    max_states: usize,
}

impl<'a, W> Explorer<'a, W> {
    /// `start` makes the first world, and the same one each time.
    pub fn new(start: impl Fn() -> W + 'a) -> Self {
        Self {
            start: Box::new(start),
            actions: Vec::new(),
            machines: Vec::new(),
            invariants: Vec::new(),
            goals: Vec::new(),
            time: Time::Any,
            max_states: 5_000_000,
        }
    }

    /// Adds what may happen at any moment. An `Err` from it is a failure.
    pub fn action<R: Returned>(mut self, name: &str, act: impl Fn(&mut W) -> R + 'a) -> Self {
        let act = move |world: &mut W| act(world).__checked();
        self.actions.push((name.into(), Box::new(act)));
        self
    }

    /// Adds an action for each value, which its `Debug` names.
    pub fn actions<T: Clone + Debug + 'a, R: Returned>(
        self,
        values: impl IntoIterator<Item = T>,
        act: impl Fn(&mut W, T) -> R + 'a,
    ) -> Self {
        let act = Rc::new(act);
        values.into_iter().fold(self, |explorer, value| {
            let (name, act) = (format!("{value:?}"), act.clone());
            explorer.action(&name, move |world| act(world, value.clone()))
        })
    }

    /// Adds a machine, and how time is given to it. One with `clock` has its reading put back after each step, so
    /// actions pass a fixed instant, and `update` that instant plus `dt`.
    pub fn machine<M: Machine + 'static, R: Returned>(
        mut self,
        get: impl Fn(&mut W) -> &mut M + 'a,
        update: impl Fn(&mut W, Duration) -> R + 'a,
    ) -> Self {
        let get = Rc::new(get);
        let typed = get.clone();
        self.machines.push(Given {
            get: Box::new(move |world| get(world)),
            update: Box::new(move |world, dt| update(world, dt).__checked()),
            copy_reading: Box::new(move |to, from| typed(to).__copy_reading(typed(from))),
            time_use: facts::<M>().time_use,
        });
        self
    }

    /// [`Time::Any`] unless set.
    pub fn time(self, time: Time) -> Self {
        Self { time, ..self }
    }

    /// Adds what must hold after every step.
    pub fn always(mut self, name: &str, holds: impl Fn(&W) -> bool + 'a) -> Self {
        self.invariants.push((name.into(), Box::new(holds)));
        self
    }

    /// Adds what some steps must still be able to bring about, whatever has happened.
    pub fn can_always_reach(mut self, name: &str, holds: impl Fn(&W) -> bool + 'a) -> Self {
        self.goals.push((name.into(), Box::new(holds)));
        self
    }

    /// A search that finds more states is inconclusive. 5,000,000 unless set.
    pub fn max_states(mut self, limit: usize) -> Self {
        self.max_states = limit.min(u32::MAX as usize / 2);
        self
    }

    fn name(&self, call: Call) -> &str {
        match call {
            Call::Start => "start",
            Call::Action(index) => &self.actions[index].0,
            Call::Update(..) | Call::Pass(..) => "update",
        }
    }
}
