//! How a machine stores its time, and the longest that it can.

use crate::support::*;

state_machine! {
    machine Oven {
        update(dt: Duration);
        state Heating { after 3min => Baking; after 1h { log("cold"); } }
        state Baking { after 40min => Heating; }
    }
}

#[test]
#[cfg_attr(feature = "trace", ignore = "a report shows more clocks")]
fn a_state_with_literal_timers_stores_one_count_of_nanoseconds() {
    assert!(size_of::<Oven>() <= 2 * size_of::<u64>());
}

const LONGEST: Duration = Duration::from_nanos(u64::MAX - 1);
const NEVER: Duration = Duration::from_nanos(u64::MAX);

state_machine! {
    machine Patient(time: Duration) {
        update(dt: Duration);
        events { Keep, Take }
        parallel Both {
            state Timers {
                after (time) { log("after"); }
                every (time) { log("every"); }
                defer Keep for (time);
            }
            state Script { run { wait!(time); log("wait"); } }
        }
        on Take => Taking;
        state Taking { on Keep { log("kept"); } }
    }
}

fn waiting_for(time: Duration) -> Patient {
    let mut patient = Patient::new(time);
    patient.update(time, NO_TIME);
    patient.send(time, PatientEvent::Keep);
    patient
}

#[test]
fn the_longest_time_is_exact() {
    let mut patient = waiting_for(LONGEST);
    assert_eq!(patient.next_deadline(), Some(LONGEST));
    logs(patient.update(LONGEST, LONGEST - NANOSECOND), "");
    logs(patient.update(LONGEST, NANOSECOND), "after every wait");
}

#[test]
fn a_longer_time_never_comes_and_is_no_deadline() {
    for time in [NEVER, NEVER + NANOSECOND, Duration::MAX] {
        let mut patient = waiting_for(time);
        assert_eq!(patient.next_deadline(), None);
        assert_eq!(each(3, || patient.update(time, Duration::MAX)), "||");
        assert_eq!(patient.next_deadline(), None);
        logs(patient.send(time, PatientEvent::Take), "kept");
    }
}

state_machine! {
    machine Ancient {
        update(dt: Duration);
        state Ticking { every 7ms { log(elapsed!().as_nanos()); } }
    }
}

#[test]
fn a_states_clock_saturates_and_its_every_goes_on() {
    let mut ancient = Ancient::new();
    let saturated = u64::MAX.to_string();
    logs(ancient.update(Duration::MAX), &saturated);
    logs(ancient.update(Duration::MAX), &saturated);
    ancient.update(ancient.next_deadline().unwrap());
    assert_eq!(logs(ancient.next_deadline(), &saturated), Some(ms(7)));
}

state_machine! {
    machine Periods {
        update(dt: Duration);
        every 7ms { log(0); }
        every 1000003us { log(1); }
        state Only { every 1000000000s { log(2); } }
    }
}

#[test]
fn a_period_keeps_its_phase_over_any_dt() {
    let periods: [u64; 3] = [7_000_000, 1_000_003_000, 1_000_000_000_000_000_000];
    let mut random = fastrand::Rng::with_seed(1);
    let (mut machine, mut left) = (Periods::new(), periods);
    for _ in 0..3000 {
        let dt = match random.u8(..4) {
            0 => left.into_iter().min().unwrap(),
            _ => random.u64(..) >> random.u32(..64),
        };
        let due = names((0..3).filter(|&index| dt >= left[index]));
        for (left, period) in left.iter_mut().zip(periods) {
            *left = match dt.checked_sub(*left) {
                Some(late) => period - late % period,
                None => *left - dt,
            };
        }
        logs(machine.update(Duration::from_nanos(dt)), &due);
        let deadline = left.into_iter().min().map(Duration::from_nanos);
        assert_eq!(machine.next_deadline(), deadline);
    }
}
