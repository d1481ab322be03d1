//! Results, `?`, and `wait!(until let ..)`.

use std::fmt::Debug;
use std::num::ParseIntError;

use statechart_runtime::traits::Resume;
use statechart_runtime::{Sequence, sequence, state_machine};

use crate::support::{Noisy, TICK, log, logged, trace};

/// The update that gave the result, the result, and the log.
fn outcome<T: Debug>(mut sequence: impl Sequence<u32, T>) -> String {
    let found = (1..100).find_map(|now| Some((now, sequence.resume(&mut { now }, TICK)?)));
    assert!(sequence.resume(&mut 0, TICK).is_none());
    let (now, result) = found.unwrap();
    format!("{now}: {result:?} {}", logged()).trim().into()
}

fn parse_later(text: &'static str) -> impl Sequence<u32, Result<u32, ParseIntError>> {
    sequence!(|_: &mut u32| -> Result<u32, ParseIntError> {
        wait!(1 frame);
        text.parse()
    })
}

#[test]
fn the_value_of_the_body_is_the_result() {
    let choose = |choice: u8| {
        sequence!(|now: &mut u32| -> u32 {
            let _guard = Noisy("guard");
            match choice {
                0 => 10,
                1 => {
                    wait!(1 frame);
                    if *now == 2 {
                        wait!(1 frame);
                        11
                    } else {
                        unreachable!()
                    }
                }
                2 => loop {
                    wait!(1 frame);
                    if *now == 4 {
                        break 12;
                    }
                },
                3 => 'found: {
                    wait!(1 frame);
                    if *now == 2 {
                        break 'found 13;
                    }
                    0
                }
                4 => {
                    wait!(1 frame);
                    std::convert::identity(14)
                }
                _ => {
                    wait!(1 frame);
                    return 15;
                }
            }
        })
    };
    let outcomes = [0, 1, 2, 3, 4, 5].map(|it| outcome(choose(it)).replace(" -guard", "."));
    assert_eq!(
        outcomes,
        ["1: 10.", "3: 11.", "4: 12.", "2: 13.", "2: 14.", "2: 15."]
    );
}

#[test]
fn a_result_may_be_unit_or_never_come() {
    assert_eq!(
        outcome(sequence!(|_: &mut u32| -> () { wait!(1 frame) })),
        "2: ()"
    );
    assert_eq!(
        outcome(sequence!(|_: &mut u32| {
            wait!(1 frame);
        })),
        "2: ()"
    );
    fn quit() -> ! {
        panic!()
    }
    let mut never = sequence!(|_: &mut u32| -> u8 {
        wait!(1h);
        quit();
    });
    assert_eq!(never.resume(&mut 0, TICK), None);
    never.cancel(&mut 0);
    assert_eq!(never.resume(&mut 0, TICK), None);
}

#[test]
fn a_return_from_a_branch_gives_the_result_and_cancels_the_others() {
    let body = sequence!(|_: &mut u32| -> String {
        let word = String::from("kept");
        finally!({ log(cancelled!()) });
        race!(
            {
                finally!({ log(cancelled!()) });
                wait!(1h);
            },
            {
                wait!(1 frame);
                return word;
            }
        );
        String::new()
    });
    assert_eq!(outcome(body), "2: \"kept\" true false");
}

#[test]
fn each_way_to_take_a_result() {
    let body = sequence!(|now: &mut u32| -> Result<u32, Box<dyn std::error::Error>> {
        let first = run!(parse_later("1"))?;
        let Ok(second) = run!(parse_later("2")) else {
            return Ok(0);
        };
        let (third, mut fourth);
        third = run!(parse_later("3"))?;
        fourth = run!(parse_later("x"));
        if fourth.is_err() {
            fourth = run!(parse_later("4"));
        }
        run!(parse_later("5"))?;
        *now = run!(parse_later("6"))?;
        Ok(first + second + third + fourth? + *now)
    });
    assert_eq!(outcome(body), "8: Ok(16)");
    let tail = sequence!(|_: &mut u32| -> Result<u32, ParseIntError> { run!(parse_later("7")) });
    assert_eq!(outcome(tail), "2: Ok(7)");
}

#[test]
fn a_question_mark_leaves_as_return_does() {
    let failing = sequence!(|_: &mut u32| -> Result<(), Box<dyn std::error::Error>> {
        finally!({ log(cancelled!()) });
        run!(parse_later(""))?;
        log("unreached");
        Ok(())
    });
    assert_eq!(
        outcome(failing),
        "2: Err(ParseIntError { kind: Empty }) false"
    );
    let absent = sequence!(|now: &mut u32| -> Option<u32> {
        wait!(until 3u32.checked_sub(*now)? == 9);
        Some(0)
    });
    assert_eq!(outcome(absent), "4: None");
}

#[test]
fn a_run_takes_a_result_and_its_error() {
    sequence! {
        fn read(text: &'static str) |_: &mut ()| -> Result<u32, ParseIntError> {
            wait!(1 frame);
            Ok(text.parse::<u32>()? + 1)
        }
    }
    state_machine! {
        machine Reader {
            error: ParseIntError;
            state Reading {
                run {
                    let number = run!(read("1"), &mut ())?;
                    log(number);
                    run!(read("x"), &mut ())?;
                    log("unreached");
                }
            }
        }
    }
    let mut reader = Reader::new().unwrap();
    let errors = [(); 4].map(|()| reader.update().is_err());
    assert_eq!(
        (errors, logged()),
        ([false, false, true, false], "2".into())
    );
}

#[test]
#[should_panic(expected = "had already ended")]
fn a_result_cannot_be_taken_twice() {
    trace(sequence!(|_: &mut u32| {
        let mut inner = parse_later("1");
        let _ = run!(&mut inner);
        let _ = run!(&mut inner);
    }));
}

#[test]
fn until_let_binds_for_what_follows() {
    let body = sequence!(|now: &mut u32| {
        let word = "outer";
        wait!(until let Some(word) = (*now > 2).then(|| { log(word); Noisy("inner") }));
        log("found");
        wait!(1 frame);
        word.touch();
    });
    assert_eq!(trace(body), "||outer found|inner -inner");
}

#[test]
fn until_let_takes_a_chain_and_always_yields_first() {
    let body = sequence!(|now: &mut u32| {
        for _ in 0..2 {
            wait!(until *now > 0 && let Some(_tried) = Some(Noisy("tried")) && let 0 = *now % 3);
            log(*now);
        }
    });
    assert_eq!(trace(body), "|-tried|3 -tried|-tried|-tried|6 -tried");
}

#[test]
fn what_until_let_binds_may_borrow_the_context() {
    sequence! {
        fn first_word() |words: &mut Vec<String>| -> usize {
            wait!(until let [first, ..] = &mut words[..]);
            first.push('!');
            first.len()
        }
    }
    let mut body = first_word();
    assert_eq!(body.resume(&mut vec!["early".into()], TICK), None);
    assert_eq!(body.resume(&mut Vec::new(), TICK), None);
    assert_eq!(body.resume(&mut vec!["hi".into()], TICK), Some(3));
}
