//! The types that a `clock` can have.

use std::cmp::Ordering;
use std::ops::Sub;

use crate::support::*;

state_machine! {
    machine Supply<T: Copy + PartialOrd + Sub<Output: Into<Duration>>>(now: T) {
        clock now;
        events { PowerOn }
        state Off { on PowerOn => Settling; }
        state Settling { after 200ms => On; }
        state On;
    }
}

/// `at` gives the instant so many milliseconds after the start.
fn settles_on_time<T: Copy + PartialOrd + Sub<Output: Into<Duration>>>(at: impl Fn(u64) -> T) {
    let mut supply = Supply::new(at(0));
    supply.send(at(97), SupplyEvent::PowerOn);
    supply.update(at(50));
    supply.update(at(296));
    assert_eq!(supply.next_deadline(), Some(ms(1)));
    supply.update(at(297));
    assert_eq!(supply.state(), SupplyState::On);
}

#[test]
fn a_duration_and_the_instants_of_std_and_tokio_are_clocks() {
    let start = std::time::Instant::now();
    settles_on_time(ms);
    settles_on_time(|at| start + ms(at));
    settles_on_time(|at| tokio::time::Instant::from_std(start) + ms(at));
}

/// Milliseconds that wrap after 65,536.
#[derive(Clone, Copy, PartialEq)]
struct Counter(u16);

impl PartialOrd for Counter {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.0.wrapping_sub(other.0).cast_signed().cmp(&0))
    }
}

impl Sub for Counter {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        ms(self.0.wrapping_sub(earlier.0).into())
    }
}

#[test]
fn a_counter_may_wrap_at_any_point() {
    for start in u16::MAX - 300..=u16::MAX {
        settles_on_time(|at| Counter(start.wrapping_add(at as u16)));
    }
}

#[test]
fn a_counter_need_not_be_read_while_there_is_no_deadline() {
    for idle in [20_000, 40_000, 65_500, 200_000] {
        let at = |time: u64| Counter((idle + time) as u16);
        let mut supply = Supply::new(Counter(0));
        supply.send(at(0), SupplyEvent::PowerOn);
        supply.update(at(150));
        assert_eq!(supply.next_deadline(), Some(ms(50)), "after {idle} ms");
    }
}
