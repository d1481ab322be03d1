//! When each kind of wait ends.

use std::time::Duration;

use statechart_runtime::{Sequence, Status, sequence};

use crate::support::{TICK, log, logged, trace};

#[test]
fn four_steps_run_for_98_updates() {
    let mut chain = sequence!(|calls: &mut u32| {
        step!(|f| {
            *calls += 1;
            f == 10
        });
        step!(|f| {
            *calls += 1;
            f == 15
        });
        step!(|f| {
            *calls += 1;
            f == 72
        });
        step!(|_| {
            *calls += 1;
            true
        });
    });
    let mut calls = 0;
    for update in 1..=98 {
        assert_eq!(chain.update(&mut calls, TICK), Status::Running);
        assert_eq!(calls, update);
    }
    assert_eq!(chain.update(&mut calls, TICK), Status::Finished);
    assert_eq!(chain.update(&mut calls, TICK), Status::Finished);
    assert_eq!(calls, 98);
}

#[test]
fn nothing_runs_before_the_first_update_and_plain_statements_cost_no_time() {
    let plain = sequence!(|_: &mut u32| {
        log("a");
        log("b");
    });
    assert_eq!(logged(), "");
    assert_eq!(trace(plain), "a b");
    assert_eq!(trace(sequence!(|_: &mut u32| {})), "");
    assert_eq!(trace(sequence!(|_: &mut u32| wait!(1 frame))), "|");
}

#[test]
fn frames_count_later_updates() {
    let frames = 2;
    let waits = sequence!(|now: &mut u32| {
        wait!(3 frames);
        log(*now);
        wait!(1 frame);
        log(*now);
        wait!(frames frames);
        log(*now);
        wait!(frames + 1 frames);
        log(*now);
    });
    assert_eq!(trace(waits), "|||4|5||7|||10");
}

#[test]
fn time_counts_from_the_next_update_and_loses_its_overshoot() {
    let until = Duration::from_millis(150);
    let waits = sequence!(|now: &mut u32| {
        wait!(0.2s);
        log(*now);
        wait!(150ms);
        log(*now);
        wait!(TICK + TICK / 2);
        log(*now);
        wait!((until));
        log(*now);
    });
    assert_eq!(trace(waits), "||3||5||7||9");
}

#[test]
fn time_is_exact_and_saturates() {
    let tenths = sequence!(|now: &mut u32| {
        wait!(1min);
        log(*now);
    });
    assert!(trace(tenths).ends_with("|601"));
    let mut endless = sequence!(|_: &mut u32| wait!(Duration::MAX));
    for _ in 0..3 {
        assert!(endless.update(&mut 0, Duration::MAX).is_running());
        assert_eq!(endless.next_deadline(), None);
    }
}

#[test]
fn two_untils_need_two_presses() {
    let mut dialogue = sequence!(|pressed: &mut bool| {
        wait!(until * pressed);
        log("one");
        wait!(until * pressed);
        log("two");
    });
    let heard = [true, false, true, false, true].map(|mut pressed| {
        dialogue.update(&mut pressed, TICK);
        logged()
    });
    assert_eq!(heard, ["", "", "one", "", "two"]);
}

#[test]
fn a_loop_of_zero_waits_yields() {
    let mut spin = sequence!(|count: &mut u32| {
        loop {
            *count += 1;
            wait!(0 frames);
            *count += 1;
            wait!(0s);
            *count += 1;
            wait!(until true);
            *count += 1;
            over!(0s, |_| ());
            *count += 1;
            step!(|_| true);
        }
    });
    let mut count = 0;
    for update in 1..=12 {
        assert!(spin.update(&mut count, TICK).is_running());
        assert_eq!(count, update);
    }
}

#[test]
fn a_step_counts_from_one_each_time_and_may_return() {
    let steps = sequence!(|_: &mut u32| {
        for _ in 0..2 {
            step!(|f: u32| {
                log(f);
                if f == 2 {
                    return true;
                }
                false
            });
            log("next");
        }
    });
    assert_eq!(trace(steps), "1|2|next 1|2|next");
}

#[test]
fn over_runs_from_zero_to_exactly_one() {
    let fades = sequence!(|_: &mut u32| {
        over!(0.25s, |t| log(t));
        log("next");
        over!(Duration::ZERO, |t: f32| log(t));
    });
    assert_eq!(trace(fades), "0|0.4|0.8|1 next 0|1");
}

#[test]
fn over_reaches_one_only_at_its_end() {
    let mut fade = sequence!(|last: &mut f32| over!(1h, |t| *last = t));
    let mut last = 0.0;
    fade.update(&mut last, TICK);
    fade.update(
        &mut last,
        Duration::from_secs(3600) - Duration::from_nanos(1),
    );
    assert!(last > 0.999 && last < 1.0);
}

#[test]
fn dt_is_that_of_the_present_update() {
    let mut sum = sequence!(|total: &mut Duration, dt: Duration| {
        *total += dt;
        wait!(1 frame);
        step!(|f| {
            *total += dt;
            f == 2
        });
    });
    let mut total = Duration::ZERO;
    for seconds in [1, 20, 300, 4000] {
        sum.update(&mut total, Duration::from_secs(seconds));
    }
    assert_eq!(total.as_secs(), 321);
}

fn bow() -> impl Sequence<u32> {
    sequence!(|_: &mut u32| {
        log("down");
        wait!(2 frames);
        log("up");
    })
}

#[test]
fn run_starts_now_and_goes_on_in_the_update_that_ends_it() {
    let outer = sequence!(|_: &mut u32| {
        run!(bow());
        log("between");
        run!(Box::new(bow()));
        run!(sequence!(|_: &mut u32| log("at once")));
        run!(sequence!(|_: &mut u32| wait!(0.1s)));
        log("end");
    });
    assert_eq!(trace(outer), "down||up between down||up at once|end");
}

#[test]
fn run_lends_a_part_of_the_context() {
    let mut outer = sequence!(|pair: &mut [u32; 2]| {
        for index in 0..2 {
            let count = sequence!(|part: &mut u32| step!(|f| {
                *part += f;
                f == 2
            }));
            run!(count, &mut pair[index]);
        }
    });
    let mut pair = [0, 10];
    while outer.update(&mut pair, TICK).is_running() {}
    assert_eq!(pair, [3, 13]);
}

#[test]
fn run_uses_the_context_though_its_name_is_shadowed() {
    let mut captured = bow();
    let outer = sequence!(|now: &mut u32| {
        let now = format!("at {now}");
        run!(&mut captured);
        finally!({ log(now) });
        run!(bow());
    });
    assert_eq!(trace(outer), "down||up down||up at 1");
}

#[test]
fn all_waits_for_every_branch_in_order() {
    let both = sequence!(|_: &mut u32| {
        for _ in 0..2 {
            all!(
                {
                    log("a");
                    wait!(2 frames);
                    log("A");
                },
                {
                    log("b");
                    wait!(1 frame);
                    log("B");
                },
                { log("c") }
            );
        }
        all!({}, {});
        log("end");
    });
    assert_eq!(trace(both), "a b c|B|A a b c|B|A end");
}

#[test]
fn the_first_branch_to_end_wins_a_race() {
    let races = sequence!(|_: &mut u32| {
        race!(
            {
                step!(|f| {
                    log(f);
                    false
                });
            },
            {
                wait!(1 frame);
                log("won");
            },
            {
                wait!(1 frame);
                log("tied");
            }
        );
        race!({ log("first") }, { log("unstarted") });
    });
    assert_eq!(trace(races), "1|2 won first");
}

#[test]
fn the_body_of_a_step_may_begin_with_a_block() {
    let counting = sequence!(|_: &mut u32| {
        step!(|f| if f > 1 { 2 } else { 0 } == 2);
        log("end");
    });
    assert_eq!(trace(counting), "||end");
}
