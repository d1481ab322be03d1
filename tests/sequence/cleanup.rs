//! `finally!` on every way out.

use std::panic::{AssertUnwindSafe, catch_unwind};

use statechart_runtime::{Sequence, sequence};

use crate::support::{Noisy, TICK, cancelled_after, log, logged, trace};

#[test]
fn it_runs_once_at_the_end_latest_first() {
    let body = || {
        sequence!(|_: &mut u32| {
            let _a = Noisy("a");
            finally!({ log(format!("first:{}", cancelled!())) });
            let _b = Noisy("b");
            wait!(1 frame);
            finally!({ log(format!("second:{}", cancelled!())) });
            wait!(1 frame);
        })
    };
    assert_eq!(trace(body()), "||second:false -b first:false -a");
    assert_eq!(cancelled_after(0, body()), "");
    assert_eq!(cancelled_after(1, body()), "-b first:true -a");
    assert_eq!(cancelled_after(2, body()), "second:true -b first:true -a");
}

#[test]
fn cancelling_an_ended_sequence_does_nothing() {
    let mut body = sequence!(|_: &mut u32| finally!({ log("tidy") }));
    assert_eq!(trace(&mut body), "tidy");
    body.cancel(&mut 0);
    assert_eq!(logged(), "");
}

#[test]
fn it_runs_once_on_continue_break_and_return() {
    let body = sequence!(|_: &mut u32| {
        finally!({ log(format!("body:{}", cancelled!())) });
        for round in 0.. {
            finally!({ log(format!("{round}:{}", cancelled!())) });
            wait!(1 frame);
            match round {
                0 => continue,
                2 => break,
                _ => log("through"),
            }
        }
        {
            finally!({ log("block") });
            if true {
                return;
            }
        }
        log("unreached");
    });
    assert_eq!(
        trace(body),
        "|0:false|through 1:false|2:false block body:false"
    );
}

#[test]
fn a_lost_race_is_cancelled_before_what_follows() {
    let body = sequence!(|_: &mut u32| {
        race!(
            {
                finally!({ log(format!("slow:{}", cancelled!())) });
                wait!(9 frames);
            },
            {
                finally!({ log(format!("fast:{}", cancelled!())) });
                wait!(1 frame);
            },
            {
                run!(sequence!(|_: &mut u32| {
                    finally!({ log(format!("inner:{}", cancelled!())) });
                    wait!(9 frames);
                }));
            }
        );
        log("after");
    });
    assert_eq!(trace(body), "|fast:false inner:true slow:true after");
}

#[test]
fn leaving_from_a_branch_cancels_the_others() {
    let body = || {
        sequence!(|_: &mut u32| {
            let mut order = String::new();
            finally!({ log(format!("{order} outer:{}", cancelled!())) });
            all!(
                {
                    finally!({ order += if cancelled!() { "A" } else { "a" } });
                    wait!(9 frames);
                },
                {
                    finally!({ order += if cancelled!() { "B" } else { "b" } });
                    wait!(1 frame);
                    return;
                }
            );
        })
    };
    assert_eq!(trace(body()), "|bA outer:false");
    assert_eq!(cancelled_after(1, body()), "BA outer:true");
}

#[test]
fn a_lone_branch_leaves_its_locals_to_the_clean_up_around_it() {
    let body = sequence!(|_: &mut u32| {
        let mut count = 0;
        finally!({ log(count) });
        all!({
            finally!({ count += 1 });
            wait!(9 frames);
        });
    });
    assert_eq!(cancelled_after(1, body), "1");
}

#[test]
fn it_sees_the_context_and_the_locals_where_it_was_written() {
    let mut body = sequence!(|seen: &mut Vec<String>| {
        let mut name = String::from("old");
        finally!({ seen.push(name) });
        name.push('!');
        let name = "shadow";
        wait!(1 frame);
        seen.push(name.into());
    });
    let (mut seen, mut copy) = (Vec::new(), body.clone());
    body.update(&mut seen, TICK);
    body.cancel(&mut seen);
    while copy.update(&mut seen, TICK).is_running() {}
    assert_eq!(seen, ["old!", "shadow", "old!"]);
}

#[test]
fn without_a_wait_it_may_borrow() {
    let body = sequence!(|now: &mut u32| {
        {
            let borrowed = &mut *now;
            finally!({ *borrowed += 10 });
            *borrowed *= 2;
        }
        log(*now);
        wait!(1 frame);
    });
    assert_eq!(trace(body), "12|");
}

#[test]
fn dropping_runs_none() {
    let mut body = sequence!(|_: &mut u32| {
        let _kept = Noisy("kept");
        finally!({ log("tidy") });
        wait!(1 frame);
    });
    body.update(&mut 0, TICK);
    drop(body);
    assert_eq!(logged(), "-kept");
}

#[test]
fn a_panic_runs_none_and_ends_the_sequence() {
    let mut body = sequence!(|now: &mut u32| {
        let (_stored, _taken) = (Noisy("stored"), Noisy("taken"));
        finally!({ log("tidy") });
        all!({ wait!(9 frames) }, {
            finally!({ log("branch") });
            wait!(1 frame);
            assert_eq!(*now, 0, "{}", _taken.0);
        });
    });
    body.update(&mut 1, TICK);
    assert!(catch_unwind(AssertUnwindSafe(|| body.update(&mut 1, TICK))).is_err());
    assert!(body.update(&mut 1, TICK).is_finished());
    body.cancel(&mut 1);
    drop(body);
    assert_eq!(logged(), "-taken -stored");
}

#[test]
fn a_drop_or_a_panic_drops_the_kept_locals_latest_first() {
    struct Guard(&'static str);
    impl Drop for Guard {
        fn drop(&mut self) {
            log(self.0);
        }
    }
    sequence! {
        fn named() |_: &mut ()| { let _a: Guard = Guard("a"); let _b: Guard = Guard("b"); wait!(1 frame); panic!("planned"); }
    }
    statechart_runtime::state_machine! {
        machine M { state S { run { let _a: Guard = Guard("a"); let _b: Guard = Guard("b"); wait!(1 frame); panic!("planned"); } } }
    }
    let hosts = || -> [Box<dyn FnMut()>; 3] {
        let (mut named, mut machine) = (named(), M::new());
        let mut closure = sequence!(|_: &mut ()| {
            let _a = Guard("a");
            let _b = Guard("b");
            wait!(1 frame);
            panic!("planned");
        });
        [
            Box::new(move || _ = closure.update(&mut (), TICK)),
            Box::new(move || _ = named.update(&mut (), TICK)),
            Box::new(move || _ = machine.update()),
        ]
    };
    for mut update in hosts() {
        update();
        drop(update);
        assert_eq!(logged(), "b a");
    }
    for mut update in hosts() {
        update();
        assert!(catch_unwind(AssertUnwindSafe(&mut update)).is_err());
        assert_eq!(logged(), "b a");
    }
}
