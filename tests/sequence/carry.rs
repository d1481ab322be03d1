//! `#[carry_time]`.

use std::time::Duration;

use statechart_runtime::{Sequence, sequence};

use crate::support::{log, trace, trace_at};

const SECOND: Duration = Duration::from_secs(1);

fn count_in_a_minute(mut counter: impl Sequence<u32>, rate: u32) -> u32 {
    let mut count = 0;
    for _ in 0..=60 * rate {
        counter.update(&mut count, SECOND / rate);
    }
    count
}

#[test]
fn a_loop_fires_equally_often_at_any_rate() {
    let plain = sequence!(|count: &mut u32| loop {
        wait!(110ms);
        *count += 1;
    });
    let carrying = sequence!(
        #[carry_time]
        |count: &mut u32| loop {
            wait!(110ms);
            *count += 1;
        }
    );
    let mixed = sequence!(
        #[carry_time]
        |count: &mut u32| loop {
            over!(30ms, |_| ());
            all!({ wait!(10ms) }, { wait!(50ms) }, {});
            race!({ wait!(30ms) }, { wait!(1h) });
            *count += 1;
        }
    );
    for rate in [1, 20, 50, 250] {
        assert_eq!(count_in_a_minute(carrying.clone(), rate), 545);
        assert_eq!(count_in_a_minute(mixed.clone(), rate), 545);
    }
    assert_eq!(count_in_a_minute(plain, 20), 400);
}

#[test]
fn overshoot_covers_the_waits_that_follow_in_the_same_update() {
    let body = sequence!(
        #[carry_time]
        |_: &mut u32| {
            wait!(10ms);
            log("a");
            over!(40ms, |t| log(t));
            over!(200ms, |t| log(t));
        }
    );
    assert_eq!(trace(body), "|a 0 1 0 0.25|0.75|1");
}

#[test]
fn a_chained_tween_starts_as_far_in_as_the_overshoot() {
    let mut path = sequence!(
        #[carry_time]
        |x: &mut f32| {
            over!(1s, |t| *x = t);
            over!(1s, |t| *x = 1.0 + t);
        }
    );
    let mut x = 0.0;
    let places = [0, 750, 750, 250].map(|millis| {
        path.update(&mut x, Duration::from_millis(millis));
        x
    });
    assert_eq!(places, [0.0, 0.75, 1.5, 1.75]);
}

#[test]
fn another_kind_of_wait_ends_the_carry() {
    let body = sequence!(
        #[carry_time]
        |_: &mut u32| {
            wait!(10ms);
            wait!(1 frame);
            wait!(10ms);
            log("a");
        }
    );
    assert_eq!(trace(body), "|||a");
}

#[test]
fn a_zero_wait_still_yields() {
    let body = sequence!(
        #[carry_time]
        |_: &mut u32| {
            wait!(10ms);
            log("a");
            wait!(0s);
            log("b");
        }
    );
    assert_eq!(trace(body), "|a|b");
}

#[test]
fn an_update_completes_at_most_1000_waits_and_carries_the_rest() {
    let mut counter = sequence!(
        #[carry_time]
        |count: &mut u32| loop {
            wait!(1ms);
            *count += 1;
        }
    );
    let mut count = 0;
    let counts = [0, 2500, 0, 0, 0].map(|millis| {
        counter.update(&mut count, Duration::from_millis(millis));
        count
    });
    assert_eq!(counts, [0, 1000, 2000, 2500, 2500]);
}

#[test]
fn a_busy_branch_cannot_starve_a_timeout() {
    let mut count = 0;
    let body = sequence!(
        #[carry_time]
        |_: &mut u32| {
            race!(
                {
                    loop {
                        wait!(1us);
                        count += 1;
                    }
                },
                { wait!(2s) }
            );
            log(count < 2000);
        }
    );
    assert_eq!(trace_at(SECOND, body), "||true");
}
