//! `#[carry_time]` and `next_deadline`.

use std::time::Duration;

use statechart_runtime::{Sequence, sequence};

use crate::support::{log, logs, ms, trace, trace_at};

const SECOND: Duration = Duration::from_secs(1);

fn count_in_a_minute(mut counter: impl Sequence<u32>, rate: u32) -> u32 {
    let mut count = 0;
    counter.update(&mut count, Duration::ZERO);
    for _ in 0..60 * rate {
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
    assert_eq!(trace(body), "a 0 1 0 0.25|0.75|1");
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
fn a_count_of_frames_ends_with_an_update() {
    let body = sequence!(
        #[carry_time]
        |_: &mut u32| {
            wait!(10ms);
            wait!(1 frame);
            wait!(10ms);
            log("a");
        }
    );
    assert_eq!(trace(body), "|a");
}

#[test]
fn a_zero_wait_takes_no_time() {
    let body = sequence!(
        #[carry_time]
        |_: &mut u32| {
            wait!(10ms);
            log("a");
            wait!(0s);
            log("b");
        }
    );
    assert_eq!(trace(body), "a b");
}

#[test]
fn after_1000_cuts_the_last_piece_takes_the_rest() {
    let mut counter = sequence!(
        #[carry_time]
        |count: &mut u32| loop {
            wait!(1ms);
            *count += 1;
        }
    );
    let mut count = 0;
    let counts = [0, 1000, 2500, 0, 1].map(|millis| {
        counter.update(&mut count, Duration::from_millis(millis));
        count
    });
    assert_eq!(counts, [0, 1000, 2001, 2001, 2002]);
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
            log(count);
        }
    );
    assert_eq!(trace_at(SECOND, body), "|2001");
}

sequence! {
    fn nap(length: Duration) |_count: &mut u32| { wait!(length); }
}

#[test]
fn time_is_carried_through_any_sequence_that_is_run() {
    let body = sequence!(
        #[carry_time]
        |_: &mut u32| {
            run!(nap(ms(30)));
            log("named");
            let boxed: Box<dyn Sequence<u32>> = Box::new(sequence!(|_: &mut u32| {
                wait!(30ms);
                wait!(30ms);
            }));
            run!(boxed);
            log("boxed");
            over!(40ms, |t| log(t));
        }
    );
    assert_eq!(trace(body), "named boxed 0 0.25|1");
}

#[test]
fn a_condition_is_polled_in_each_piece_and_a_step_once_an_update() {
    let mut body = sequence!(
        #[carry_time]
        |_: &mut u32, dt: Duration| {
            all!(
                { wait!(30ms) },
                { wait!(until { log(dt.as_millis()); false }) },
                {
                    step!(|f| {
                        log(format!("step{f}"));
                        false
                    })
                }
            );
        }
    );
    logs(body.update(&mut 0, ms(100)), "30 70 step1");
    logs(body.update(&mut 0, ms(100)), "100 step2");
}

#[test]
fn the_update_that_starts_a_sequence_inside_another_gives_it_no_time() {
    let inner = sequence!(
        #[carry_time]
        |_: &mut u32| {
            wait!(100ms);
            log("over");
        }
    );
    let outer = sequence!(move(inner) |_: &mut u32| run!(inner));
    assert_eq!(trace(outer), "|over");
}

#[test]
fn a_host_sleeps_from_deadline_to_deadline() {
    let mut body: Box<dyn Sequence<u32>> = Box::new(sequence!(|_: &mut u32| {
        wait!(10ms);
        over!(20ms, |_| ());
        all!({ wait!(70ms) }, { run!(nap(ms(30))) });
        race!({ wait!(1h) }, {
            let boxed: Box<dyn Sequence<u32>> = Box::new(nap(ms(50)));
            run!(boxed);
        });
    }));
    let mut sleeps = Vec::new();
    while let Some(sleep) = body.next_deadline() {
        sleeps.push(sleep.as_millis());
        body.update(&mut 0, sleep);
    }
    assert_eq!(sleeps, [0, 10, 20, 30, 40, 50]);
    assert!(body.update(&mut 0, Duration::ZERO).is_finished());
}

#[test]
fn what_is_polled_or_cancelled_or_never_comes_has_no_deadline() {
    let mut polled = sequence!(|count: &mut u32| {
        all!({ wait!(3 frames) }, { wait!(until * count > 0) }, {
            wait!(Duration::MAX)
        });
    });
    polled.update(&mut 0, Duration::ZERO);
    assert_eq!(polled.next_deadline(), None);

    let mut nap = nap(SECOND);
    nap.update(&mut 0, Duration::ZERO);
    nap.update(&mut 0, ms(300));
    assert_eq!(nap.next_deadline(), Some(ms(700)));
    nap.cancel(&mut 0);
    assert_eq!(nap.next_deadline(), None);
}
