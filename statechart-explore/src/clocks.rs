//! Reads and sets the clocks of the machines in a world.
//!
//! In a search with `Time::Any`, a zone says how long each timer has left. The timer itself holds a
//! **marker**: a time that stands for its index. So a world does not depend on time, and after a step
//! it shows which timers have gone on.

use statechart_runtime::__private::explore::{Mark, Part, with_tally};
use statechart_runtime::__private::{After, Count};
use statechart_runtime::trace::Chart;

use crate::host::{Host, Stop};
use crate::zone::Source;

/// The markers of a timer that counts down lie just below this, which is 478 years.
const FAR: u64 = 0xD1CE_5EED_0B5E_55ED;
/// A set of timers is a `u64`, and index 0 stands for zero.
const MOST_TIMERS: u64 = 63;
const SHOWN: &str = "code reads `next_deadline`, or a sequence's `dt`";
const CROWDED: &str = "there are over 63 timers, or one of a few nanoseconds";

pub enum Seen<'a> {
    /// A deadline that has yet to come: the time left, the most that it may be set to, and whether it stands still.
    Timer(&'a mut u64, u64, bool),
    /// The value of any clock, with the name of its state.
    Count(&'static str, u64),
    Place(Target),
    /// What `Time::Any` cannot treat, in the machine of that name.
    Obstacle(&'static str, &'static str),
}

/// What some path of a proof has to do, with the address of its chart or body.
pub type Target = (usize, Mark);

pub fn target(chart: &Chart, mark: Mark) -> Target {
    (std::ptr::from_ref(chart).addr(), mark)
}

pub fn unsure(problem: &str) -> Stop {
    Stop::Unsure(problem.to_owned() + ", so `Time::Any` cannot treat it; use `Time::Step`")
}

/// Stops a state's clock at its last `after`. Gives the amounts around it, if one waits and none is due.
fn window<T: Count>(now: &mut T, afters: &[(After, T)], is_read: bool) -> Option<(u64, u64)> {
    let (time, amounts) = (now.count(), afters.iter().map(|it| it.1.count()));
    let last = amounts.clone().filter(|&it| it <= time).max().unwrap_or(0);
    let next = amounts.filter(|&it| it > time && it != u64::MAX).min();
    if next.is_none() && !is_read {
        *now = T::new(last);
    }
    let is_due = |&(after, amount): &(After, T)| after == After::Waiting && amount.count() <= time;
    (!afters.iter().any(is_due)).then_some((last, next?))
}

impl<W> Host<'_, W> {
    /// Also clears the clocks and memories that can no longer matter.
    pub fn visit(&self, world: &mut W, mut see: impl FnMut(Seen<'_>)) {
        for machine in &self.explorer.machines {
            let root = (machine.get)(world);
            let (mut name, mut state, mut is_still) = (root.name(), "", false);
            (machine.time_use.obstacle.iter()).for_each(|what| see(Seen::Obstacle(name, what)));
            root.__visit(false, &mut |part| {
                let mut timer = |mut left, longest| {
                    if left != 0 && left != u64::MAX {
                        see(Seen::Timer(&mut left, longest, is_still));
                    }
                    left
                };
                let count = match part {
                    Part::State(chart, at, stands_still) => {
                        (name, state, is_still) = (chart.name, chart.states[at].name, stands_still);
                        return see(Seen::Place(target(chart, Mark::Place(at))));
                    }
                    Part::Wait(body, at) => return see(Seen::Place((body, Mark::Place(at)))),
                    Part::Obstacle(what) => return see(Seen::Obstacle(name, what)),
                    Part::Frames(now, afters, is_read) => {
                        window(now, afters, is_read);
                        u64::from(*now)
                    }
                    Part::Elapsed(now, afters, is_read) => {
                        if let Some((last, next)) = window(now, afters, is_read) {
                            now.0 = next - timer(next - now.0, next - last);
                        }
                        now.0
                    }
                    Part::Left(left, extra) => {
                        if left.0 < u64::MAX - extra {
                            left.0 = timer(left.0 + extra, FAR) - extra;
                        }
                        left.0
                    }
                };
                see(Seen::Count(state, count));
            });
        }
    }

    /// Sets the time that each timer has left, given its index from 1, that time, and the most that it may be.
    /// Gives those that stand still.
    pub fn set_timers(&self, world: &mut W, mut set: impl FnMut(usize, u64, u64) -> u64) -> u64 {
        let (mut index, mut still) = (0, 1);
        self.visit(world, |seen| {
            if let Seen::Timer(left, longest, is_still) = seen {
                index += 1;
                *left = set(index, *left, longest);
                still |= u64::from(is_still) << index;
            }
        });
        still
    }

    /// Gives each timer its marker, and says where each comes from. There were `before` markers.
    pub fn mark(&self, world: &mut W, before: usize) -> Result<Vec<Source>, Stop> {
        let has_shown_time = with_tally(|tally| tally.has_shown_time) == Some(true);
        let (mut sources, mut obstacle) = (vec![(0, 0)], has_shown_time.then(|| SHOWN.into()));
        self.visit(world, |seen| match (seen, sources.len() as u64) {
            // Markers are two apart, since a nanosecond passes to make a timer due.
            (Seen::Timer(left, most, _), index) if index <= MOST_TIMERS && most > 2 * index => {
                let old = most.saturating_sub(*left).div_ceil(2);
                let goes_on = (1..=before as u64).contains(&old).then_some(old as usize);
                sources.push(goes_on.map_or((0, i128::from(*left)), |old| (old, 0)));
                *left = most + 1 - 2 * index;
            }
            (Seen::Timer(..), _) => obstacle = Some(CROWDED.into()),
            (Seen::Obstacle(name, what), _) => obstacle = Some(format!("`{name}` {what}")),
            _ => {}
        });
        obstacle.map_or(Ok(sources), |obstacle| Err(unsure(&obstacle)))
    }
}
