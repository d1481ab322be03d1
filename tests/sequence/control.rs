//! Ordinary control flow around waits.

use statechart_runtime::sequence;

use crate::support::{log, trace};

#[test]
fn if_chains_and_matches() {
    let body = sequence!(|_: &mut u32| {
        for n in 0..4 {
            if n == 0 {
                log("zero");
            } else if let 1 | 2 = n {
                wait!(1 frame);
                log("small");
            } else {
                match Some(n) {
                    None => log("none"),
                    Some(big) if big > 5 => wait!(9 frames),
                    Some(_) => wait!(2 frames),
                }
            }
            log(n);
        }
    });
    assert_eq!(trace(body), "zero 0|small 1|small 2||3");
}

#[test]
fn while_and_while_let() {
    let body = sequence!(|now: &mut u32| {
        while *now < 3 {
            wait!(1 frame);
        }
        let mut stack = vec![1, 2, 7];
        while let Some(top) = stack.pop()
            && top > 1
        {
            wait!(1 frame);
            log(top);
        }
    });
    assert_eq!(trace(body), "|||7|2");
}

#[test]
fn labels_break_and_continue() {
    let body = sequence!(|_: &mut u32| {
        'rows: for row in 0.. {
            for column in 0..3 {
                // A loop without a wait keeps its own `break`, and can leave ours.
                for probe in 0..9 {
                    if row == 2 {
                        break 'rows;
                    } else if probe == 1 {
                        break;
                    }
                }
                wait!(1 frame);
                let 0 = column else { continue 'rows };
                log(format!("{row}{column}"));
            }
        }
        'block: {
            wait!(1 frame);
            if true {
                break 'block;
            }
            log("skipped");
        }
        log("end");
    });
    assert_eq!(trace(body), "|00||10||end");
}

#[test]
fn return_ends_the_whole_sequence_but_not_from_a_closure() {
    let body = sequence!(|now: &mut u32| {
        let halve = |n: u32| {
            let half = n.checked_div(2)?;
            if half == 0 {
                return None;
            }
            Some(half)
        };
        log(format!("{:?}", halve(*now)));
        all!({ wait!(9 frames) }, {
            race!({ wait!(9 frames) }, {
                wait!(1 frame);
                log(format!("{}", if *now > 2 { 0 } else { return }));
            });
        });
        log("unreached");
    });
    assert_eq!(trace(body), "None|");
}

#[test]
fn branches_break_and_continue_outer_loops() {
    let body = sequence!(|_: &mut u32| {
        for round in 0..9 {
            all!({ wait!(2 frames) }, {
                wait!(1 frame);
                match round {
                    0 => continue,
                    2 => break,
                    _ => {}
                }
            });
            log(round);
        }
        log("end");
    });
    assert_eq!(trace(body), "|||1|end");
}

#[test]
fn items_are_seen_on_both_sides_of_a_wait() {
    let body = sequence!(|_: &mut u32| {
        let point = Point(LIMIT);
        macro_rules! show {
            () => {
                log(point.0)
            };
        }
        {
            use std::cmp::max;
            const LIMIT: u32 = 7;
            log(max(LIMIT, 1));
            wait!(1 frame);
            log(max(LIMIT, 9));
        }
        wait!(1 frame);
        show!();
        log(LIMIT);
        struct Point(u32);
        const LIMIT: u32 = 3;
    });
    assert_eq!(trace(body), "7|9|3 3");
}

#[test]
fn a_users_macro_can_write_a_sequence() {
    macro_rules! twice {
        ($name:ident, $count:expr, $time:literal, $body:block) => {
            sequence!(|_: &mut u32| {
                let x = "inner";
                let $name = $count * 10;
                wait!($count frames);
                $body
                wait!($time);
                log(format!("{} {}", x, $name));
            })
        };
    }
    let body = twice!(x, 1 + 1, 100ms, { wait!(1 frame) });
    assert_eq!(trace(body), "||||inner 20");
}

#[test]
fn a_loop_of_sequences_that_end_at_once_gives_up_the_update() {
    use statechart_runtime::Sequence;

    use crate::support::TICK;

    sequence! {
        fn count() |rounds: &mut u32| { *rounds += 1; }
        fn forever() |_: &mut u32| { loop { run!(count()); } }
    }
    let closure = sequence!(|rounds: &mut u32| while *rounds < 1_500_000 {
        all!({ run!(count()) }, {});
    });
    fn two_updates(mut body: impl Sequence<u32>) -> [(bool, u32); 2] {
        let mut rounds = 0;
        [(); 2].map(|()| (body.update(&mut rounds, TICK).is_running(), rounds))
    }
    assert_eq!(
        two_updates(forever()),
        [(true, 1_000_000), (true, 2_000_001)]
    );
    assert_eq!(
        two_updates(closure),
        [(true, 1_000_000), (false, 1_500_000)]
    );
}
