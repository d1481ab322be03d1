//! Calls the user's closures, and hears what the machines do meanwhile.

use std::panic::{self, AssertUnwindSafe};
use std::{cell::Cell, ptr, sync::Once, time::Duration};

use statechart_runtime::__private::explore::{Mark, Tally, Tallying, identity, with_tally};
use statechart_runtime::{__private::Lap, __private::Nanos, trace::Chart};

use crate::{Call, Explorer};

const NOT_GIVEN: &str = "has taken a step, but gets no updates; give each to `Explorer::machine`";

/// Why a step has no next world.
pub enum Stop {
    Broken(String),
    Unsure(String),
}

/// One step of the world: the time that passes, and the calls that are then made.
pub type Move = (Duration, Vec<Call>);

pub struct Host<'e, W> {
    pub explorer: &'e Explorer<'e, W>,
    /// What the machines have done since this was last emptied.
    pub marks: Vec<(&'static Chart, Mark)>,
    /// A world whose clocks have the fixed instant as their reading.
    origin: Option<W>,
    _tallying: Tallying,
}

thread_local! {
    /// In [`catch`], the text of the panic, which is empty until there is one.
    static PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// A panic in `work` is not printed, since a search may run into it many times.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Stop> {
    let outer = PANIC.replace(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let text = PANIC.replace(outer).filter(|text| !text.is_empty());
    result.map_err(|_| Stop::Broken(text.unwrap_or_else(|| "panicked".into())))
}

impl<'e, W> Host<'e, W> {
    pub fn new(explorer: &'e Explorer<'e, W>) -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |info| match PANIC.try_with(Cell::take) {
                Ok(Some(_)) => PANIC.set(Some(info.to_string().replacen(":\n", ": ", 1))),
                _ => earlier(info),
            }));
        });
        let (_tallying, mut origin) = (Tallying::begin(), catch(&explorer.start).ok());
        for machine in explorer.machines.iter().filter(|it| it.time_use.has_clock) {
            // What fails here fails again in the search, which reports it.
            let _ = catch(|| Some((machine.update)(origin.as_mut()?, Duration::ZERO)));
        }
        Self {
            explorer,
            marks: Vec::new(),
            origin,
            _tallying,
        }
    }

    pub fn deadline(&self, world: &mut W, machine: usize) -> Nanos {
        (self.explorer.machines[machine].get)(world).__deadline(true)
    }

    /// Makes a new world and runs `script` on it. `after` hears of each call, also of one that fails.
    pub fn play(
        &mut self,
        script: &[Move],
        mut after: impl FnMut(&Self, &mut W, Duration, Call),
    ) -> Result<W, Stop> {
        with_tally(Tally::forget);
        let (mut world, mut now) = (catch(&self.explorer.start)?, Duration::ZERO);
        let start = (now, vec![Call::Start]);
        for (wait, calls) in [&start].into_iter().chain(script) {
            now = now.saturating_add(*wait);
            with_tally(|tally| tally.now = now);
            for &call in calls {
                self.marks.clear();
                let result = self.call(&mut world, call);
                after(self, &mut world, now, call);
                result?;
            }
            self.perform(&mut world, &[])?;
        }
        Ok(world)
    }

    /// Makes one step's calls, and checks what must always hold.
    pub fn perform(&mut self, world: &mut W, calls: &[Call]) -> Result<(), Stop> {
        calls.iter().try_for_each(|&call| self.call(world, call))?;
        let explorer = self.explorer;
        for machine in explorer.machines.iter().filter(|it| it.time_use.has_clock) {
            (self.origin.iter_mut()).for_each(|origin| (machine.copy_reading)(world, origin));
        }
        match catch(|| explorer.invariants.iter().find(|(_, holds)| !holds(world)))? {
            Some((name, _)) => Err(Stop::Broken(format!("broken: {name}"))),
            None => Ok(()),
        }
    }

    pub fn call(&mut self, world: &mut W, call: Call) -> Result<(), Stop> {
        let (actions, machines) = (&self.explorer.actions, &self.explorer.machines);
        let result = catch(|| match call {
            Call::Start => Ok(()),
            Call::Action(index) => (actions[index].1)(world),
            Call::Update(index, dt) => (machines[index].update)(world, dt),
            Call::Pass(index, dt) => {
                (machines[index].get)(world).__pass_time(Lap::exact(Nanos::new(dt)));
                Ok(())
            }
        });
        with_tally(|tally| self.hear(world, tally)).unwrap_or(Ok(()))?;
        result?.map_err(Stop::Broken)
    }

    /// Takes over what has been tallied in a call.
    fn hear(&mut self, world: &mut W, tally: &mut Tally) -> Result<(), Stop> {
        self.marks.append(&mut tally.marks);
        tally.old_stamps = tally.stamps;
        for (chart, called) in tally.calls.drain(..) {
            let is_given = self.explorer.machines.iter().any(|machine| {
                let machine = (machine.get)(world).__observed_mut();
                let (address, stamp) = identity(machine.tag_mut());
                ptr::eq(machine.chart(), chart) && (address == called.0 || stamp == called.1)
            });
            tally.refusal = tally.refusal.or((!is_given).then_some((chart, NOT_GIVEN)));
        }
        match (tally.refusal, tally.fault.take()) {
            (Some((chart, why)), _) => Err(Stop::Unsure(format!("`{}` {why}", chart.name))),
            (_, Some(fault)) => Err(Stop::Broken(format!("fault: {fault}"))),
            _ => Ok(()),
        }
    }

    /// The calls, rules and edges among the marks. A `defer` has fired if its event was not handled.
    pub fn fired(&self) -> impl Iterator<Item = (&'static Chart, Mark)> {
        let marks = self.marks.iter().enumerate();
        marks.filter_map(|(at, &(chart, mark))| match mark {
            Mark::Answer(_) => None,
            Mark::SelectDefer(rule) => {
                let mut later = self.marks[at..].iter().filter(|it| ptr::eq(it.0, chart));
                let answer = later.find(|it| matches!(it.1, Mark::Answer(_)));
                (answer?.1 == Mark::Answer(false)).then_some((chart, Mark::Fire(rule)))
            }
            _ => Some((chart, mark)),
        })
    }
}
