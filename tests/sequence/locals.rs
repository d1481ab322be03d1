//! Which locals last across a wait, and what names mean afterwards.

use std::cell::RefCell;

use statechart_runtime::{sequence, traits::Inert};

use crate::support::{Noisy, cancelled_after, log, trace};

/// Shows when it is dropped, and claims that this does not matter.
struct Marked(Noisy);

impl Inert for Marked {}

impl Marked {
    fn new(name: &'static str) -> Self {
        Self(Noisy(name))
    }

    fn touch(&self) {
        self.0.touch();
    }
}

#[test]
fn shadowed_names_keep_their_meaning() {
    let x = "captured";
    let body = sequence!(|_: &mut u32| {
        log(x);
        let x = 1;
        {
            let x = x + 1;
            wait!(1 frame);
            let x = x.to_string() + "!";
            wait!(1 frame);
            log(x);
        }
        wait!(1 frame);
        log(x);
    });
    assert_eq!(trace(body), "captured||2!|1");
}

#[test]
fn loop_variables_and_bindings_are_kept() {
    let body = sequence!(|_: &mut u32| {
        for (index, mut word) in ["a", "b"].map(String::from).into_iter().enumerate() {
            wait!(1 frame);
            word.push('!');
            match (index, Some(word)) {
                (0, Some(word)) | (9, Some(word)) => {
                    wait!(1 frame);
                    log(word);
                }
                (index @ 1.., None) => log(index),
                (_, rest) => {
                    wait!(1 frame);
                    assert!(matches!(rest, Some(word) if word == "b!"));
                    log(index);
                }
            }
        }
    });
    assert_eq!(trace(body), "||a!||1");
}

#[test]
fn a_name_in_a_format_string_is_a_use() {
    let body = sequence!(|_: &mut u32| {
        let (home, width, digits, r#type, größe) = (1.5, 5, 2, 't', 'g');
        let (escaped, named) = (Marked::new("escaped"), Marked::new("named"));
        (escaped.touch(), named.touch());
        wait!(1 frame);
        log(format!(
            "{home:0width$.digits$}{type}{größe} {{escaped}} {named}",
            named = 0
        ));
    });
    assert_eq!(
        trace(body),
        "escaped named -named -escaped|01.50tg {escaped} 0"
    );
}

#[test]
fn an_inert_local_is_dropped_at_the_first_wait_after_its_last_use() {
    let body = sequence!(|_: &mut u32| {
        let _guard = Noisy("guard");
        let (early, late) = (Marked::new("early"), Marked::new("late"));
        early.touch();
        wait!(1 frame);
        wait!(1 frame);
        late.touch();
        log("last");
        wait!(1 frame);
        let early = 0;
        log(early);
    });
    assert_eq!(trace(body), "early -early||late last -late|0 -guard");
}

#[test]
fn locals_are_dropped_latest_first_at_the_end_of_their_block() {
    let body = || {
        sequence!(|_: &mut u32| {
            let _a = Noisy("a");
            {
                let b = Noisy("b");
                let _c = Noisy("c");
                wait!(until { b.touch(); true });
                let _d = Noisy("d");
                log("inner");
            }
            log("outer");
        })
    };
    assert_eq!(trace(body()), "|b inner -d -c -b outer -a");
    assert_eq!(cancelled_after(1, body()), "-c -b -a");
}

#[test]
fn a_loop_keeps_what_its_next_round_names() {
    let body = sequence!(|now: &mut u32| {
        let bell = Marked::new("bell");
        while *now < 3 {
            bell.touch();
            wait!(1 frame);
        }
        wait!(1 frame);
    });
    assert_eq!(trace(body), "bell|bell|-bell|");
}

#[test]
fn a_local_that_is_not_kept_may_borrow() {
    let body = sequence!(|now: &mut u32| {
        let mut cell = RefCell::new(1);
        let loan = cell.get_mut();
        *loan += 1;
        let borrowed = &mut *now;
        if *borrowed == 9 {
            wait!(1 frame);
            return;
        }
        for _ in 0..*borrowed {
            if *loan == 9 {
                wait!(1 frame);
                return;
            }
        }
        *loan += *borrowed;
        wait!(1 frame);
        log(cell.into_inner());
    });
    assert_eq!(trace(body), "|3");
}

#[test]
fn a_kept_local_can_be_consumed() {
    let body = sequence!(|_: &mut u32| {
        let _lock = Noisy("lock");
        let gift = Noisy("gift");
        wait!(1 frame);
        drop(gift);
        drop(_lock);
        log("after");
        wait!(1 frame);
    });
    assert_eq!(trace(body), "|-gift -lock after|");
}

#[test]
fn a_local_can_get_its_value_after_a_wait() {
    let body = sequence!(|now: &mut u32| {
        let (chosen, winner, left, right);
        let mut count: u8;
        wait!(1 frame);
        if *now == 2 {
            wait!(1 frame);
            chosen = "late";
            count = 1;
        } else {
            chosen = "early";
            count = 0;
        }
        race!(
            {
                wait!(2 frames);
                winner = 1;
            },
            {
                wait!(1 frame);
                winner = 2;
            }
        );
        all!({ left = 3 }, {
            wait!(1 frame);
            right = 4;
        });
        count += 1;
        log(format!("{chosen} {count} {winner} {left} {right}"));
    });
    assert_eq!(trace(body), "||||late 2 2 3 4");
}

#[test]
fn branches_share_the_locals_around_them() {
    let body = sequence!(|_: &mut u32| {
        let mut shared = String::new();
        let gift = Noisy("gift");
        all!(
            {
                shared.push('a');
                wait!(1 frame);
                drop(gift);
                shared.push('c');
            },
            {
                shared.push('b');
                wait!(2 frames);
                shared.push('d');
            }
        );
        log(shared);
    });
    assert_eq!(trace(body), "|-gift|abcd");
}

#[test]
fn captures_are_moved_in_and_borrowed() {
    let mut names = vec!["a"];
    let body = sequence!(|_: &mut u32| {
        names.push("b");
        wait!(1 frame);
        log(names.concat());
    });
    assert_eq!(trace(body), "|ab");
}

#[test]
fn listed_captures_are_kept_locals() {
    let body = || {
        let (gift, lines, spare) = (Noisy("gift"), vec!["hi", "bye"], Marked::new("spare"));
        sequence!(move(gift, lines, spare) |_: &mut u32| {
            for line in lines {
                log(line);
                wait!(1 frame);
            }
            drop(gift);
            log("given");
        })
    };
    assert_eq!(trace(body()), "hi -spare|bye|-gift given");
    assert_eq!(cancelled_after(0, body()), "-spare -gift");
}

#[test]
fn users_names_do_not_meet_generated_ones() {
    let body = sequence!(|call: &mut u32| {
        let (wait, at_0, done, argument, cancelled, dt) = (1, 2, 3, 4, 5, 6);
        finally!({ log(cancelled + dt) });
        for for_1_iterator in 0..1 {
            step!(|_| wait + at_0 + done + argument + for_1_iterator == 10);
        }
        log(*call);
    });
    assert_eq!(trace(body), "|2 11");
}
