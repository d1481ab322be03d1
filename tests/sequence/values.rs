//! A sequence as a value: its traits, and the contexts that it takes.

use std::fmt::Write;

use statechart_runtime::{Sequence, sequence};

use crate::support::{TICK, log, trace};

#[test]
fn a_clone_goes_on_apart_from_its_original() {
    let mut original = sequence!(|_: &mut u32| {
        let mut text = String::new();
        for letter in ['a', 'b', 'c'] {
            text.push(letter);
            wait!(1 frame);
        }
        log(text);
    });
    original.update(&mut 0, TICK);
    let copy = original.clone();
    original.update(&mut 0, TICK);
    assert_eq!(trace(original), "|abc");
    assert_eq!(trace(copy), "||abc");
}

#[test]
fn it_moves_between_threads_while_it_runs() {
    let mut body = sequence!(|_: &mut u32| {
        let not_send: *const u32 = std::ptr::null();
        let kept = 5 + not_send.addr();
        wait!(1 frame);
        log(kept);
    });
    body.update(&mut 0, TICK);
    assert_eq!(std::thread::spawn(|| trace(body)).join().unwrap(), "5");
}

#[test]
fn boxes_and_borrows_are_sequences() {
    let mut boxed: Box<dyn Sequence<u32>> = Box::new(sequence!(|_: &mut u32| wait!(2 frames)));
    boxed.update(&mut 0, TICK);
    assert_eq!(trace(&mut boxed), "|");
    assert_eq!(trace(boxed), "");
}

#[test]
fn it_holds_only_what_it_needs() {
    assert_eq!(
        size_of_val(&sequence!(|on: &mut bool| wait!(until * on))),
        1
    );
    let steps = sequence!(|_: &mut ()| {
        step!(|f| f == 2);
        wait!(3 frames);
    });
    assert_eq!(size_of_val(&steps), 8);
}

struct Stage<'a> {
    lines: &'a mut Vec<&'static str>,
}

fn speak() -> impl for<'a> Sequence<Stage<'a>> {
    sequence!(|stage: &mut Stage| {
        stage.lines.push("one");
        wait!(1 frame);
        stage.lines.push("two");
    })
}

#[test]
fn the_context_is_lent_afresh_and_may_borrow() {
    let mut play = sequence!(|_: &mut Stage<'_>| run!(speak()));
    for expected in ["one", "two"] {
        let mut lines = Vec::new();
        play.update(&mut Stage { lines: &mut lines }, TICK);
        assert_eq!(lines, [expected]);
    }
}

#[test]
fn the_context_may_be_unsized_or_generic() {
    fn fill<T: Copy>(value: T) -> impl Sequence<[T]> {
        sequence!(|slice: &mut [T]| {
            wait!(1 frame);
            slice.fill(value);
        })
    }
    let (mut filling, mut numbers) = (fill(7), [0; 2]);
    while filling.update(&mut numbers, TICK).is_running() {}
    assert_eq!(numbers, [7, 7]);

    let mut writing = sequence!(|out: &mut dyn Write| {
        wait!(1 frame);
        out.write_str("hi").unwrap();
    });
    let mut text = String::new();
    while writing
        .update(&mut text as &mut dyn Write, TICK)
        .is_running()
    {}
    assert_eq!(text, "hi");
}
