//! Named sequences, alone and inside a `run`.

use std::fmt::{Display, Write};
use std::time::Duration;

use statechart_runtime::traits::Resume;
use statechart_runtime::{Sequence, Tasks, sequence, state_machine};

use crate::support::{Noisy, TICK, cancelled_after, log, logged, trace};

const SECOND: Duration = Duration::from_secs(1);

mod steps {
    use super::{Duration, log};

    statechart_runtime::sequence! {
        /// Logs `name` after `time`.
        #[derive(Clone, Debug, PartialEq)]
        pub fn pause(name: &'static str, time: Duration) |_: &mut u32| {
            finally!({ if cancelled!() { log(format!("!{name}")) } });
            wait!(time);
            log(name);
        }

        #[derive(Clone, Debug, PartialEq)]
        pub fn count(mut from: u32) |now: &mut u32| -> u32 {
            while from > 0 {
                wait!(1 frame);
                from -= 1;
            }
            *now
        }

        #[cfg(any())]
        pub fn count() |_: &mut Missing| {}
    }
}

use steps::{count, pause};

sequence! {
    #[derive(Clone, Debug, PartialEq)]
    fn errand() |_: &mut u32| -> u32 {
        run!(pause("a", TICK));
        all!({ run!(pause("b", 2 * TICK)) }, { run!(steps::pause("c", TICK)) });
        let first: u32 = run!(count(1));
        let second = run!(count(2));
        first * 10 + second
    }
}

#[test]
fn one_use_brings_the_function_and_the_type() {
    let body: pause = pause("a", 2 * TICK);
    assert_eq!(body, body.clone());
    assert_eq!(trace(body), "||a");
}

#[test]
fn named_sequences_run_each_other() {
    let mut body = errand();
    let result = (1..).find_map(|mut now| body.resume(&mut now, TICK));
    assert_eq!((result, logged()), (Some(57), "a c b".into()));
}

#[test]
fn cancelling_reaches_the_sequences_inside() {
    assert_eq!(cancelled_after(1, errand()), "!a");
    assert_eq!(cancelled_after(2, errand()), "!c !b");
}

#[test]
fn a_clone_holds_the_sequences_inside() {
    let mut original = errand();
    original.update(&mut 0, TICK);
    original.update(&mut 0, TICK);
    logged();
    assert_eq!(trace(original.clone()), "c|b|||");
    assert_eq!(trace(original), "c|b|||");
}

#[test]
fn calls_of_one_sequence_in_a_row_share_their_room() {
    sequence! {
        fn once() |_: &mut u32| { run!(pause("a", TICK)); }
        fn twice() |_: &mut u32| { run!(pause("a", TICK)); run!(pause("b", TICK)); }
    }
    assert_eq!(size_of_val(&once()), size_of_val(&twice()));
    assert_eq!(trace(twice()), "|a|b");
}

#[test]
fn parameters_are_kept_locals() {
    sequence! {
        fn give(gift: Noisy, spare: Noisy, _guard: Noisy) |_: &mut u32, dt: Duration| {
            drop(spare);
            wait!(1 frame);
            drop(gift);
            log(dt.as_millis());
            wait!(1 frame);
        }
    }
    let body = || give(Noisy("gift"), Noisy("spare"), Noisy("guard"));
    assert_eq!(trace(body()), "-spare|-gift 100|-guard");
    assert_eq!(cancelled_after(0, body()), "-guard -spare -gift");
}

#[test]
fn it_runs_in_a_closure_a_box_and_a_task_list() {
    let body = sequence!(|_: &mut u32| {
        let at = run!(count(2));
        log(at);
    });
    assert_eq!(trace(body), "||3");
    let boxed: Box<dyn Sequence<u32>> = Box::new(pause("boxed", TICK));
    assert_eq!(trace(boxed), "|boxed");
    let mut tasks = Tasks::new();
    tasks.spawn(pause("task", TICK));
    tasks.update(&mut 0u32, TICK);
    tasks.update(&mut 0, TICK);
    assert_eq!((tasks.len(), logged()), (0, "task".into()));
}

#[test]
fn it_may_be_generic() {
    sequence! {
        fn say<'a, L: Display, W, const TIMES: usize>(prefix: &'a str, line: L) |out: &mut W|
        where
            W: Write + ?Sized,
        {
            for _ in 0..TIMES {
                wait!(1 frame);
                write!(out, "{prefix}{line} ").unwrap();
            }
        }

        fn chat<'a, L: Display>(prefix: &'a str, line: L) |out: &mut String| {
            run!(say::<'a, L, String, 2>(prefix, line));
            run!(say::<'static, char, String, 1>("", '!'));
        }
    }
    let prefix = String::from(">");
    let mut body = chat(&prefix, 7);
    let mut text = String::new();
    while body.update(&mut text, TICK).is_running() {}
    assert_eq!(text, ">7 >7 ! ");
}

#[test]
fn the_context_may_hide_lifetimes_or_be_unsized() {
    struct Commands<'w, 's>(&'w mut Vec<u8>, &'s u8);
    sequence! {
        fn push() |commands: &mut Commands| {
            wait!(1 frame);
            commands.0.push(*commands.1);
        }
        fn push_twice() |_: &mut Commands<'_, '_>| { run!(push()); run!(push()); }
        fn greet() |out: &mut dyn Write| { out.write_str("hi").unwrap(); }
    }
    let mut body = push_twice();
    let mut pushed = Vec::new();
    for now in 1..=3 {
        body.update(&mut Commands(&mut pushed, &now), TICK);
    }
    assert_eq!(pushed, [2, 3]);
    let mut text = String::new();
    greet().update(&mut text as &mut dyn Write, TICK);
    assert_eq!(text, "hi");
}

#[test]
fn a_users_macro_can_declare_one() {
    macro_rules! delay {
        ($(#[$meta:meta])* $vis:vis $name:ident($ty:ty) $frames:expr) => {
            sequence! { $(#[$meta])* $vis fn $name(value: $ty) |_: &mut u32| { wait!($frames frames); log(value); } }
        };
    }
    delay!(#[derive(Clone)] late(char) 1 + 1);
    assert_eq!(trace(late('x').clone()), "||x");
}

#[test]
fn a_range_may_say_its_type() {
    sequence! {
        fn ranges(n: u32) |_: &mut u32| {
            for i in 254..=255u8 { wait!(1 frame); log(i); }
            for i in 1u32..n { wait!(1 frame); log(i); }
            for i in -1i8..-1 { wait!(1 frame); log(i); }
            for i in i64::MIN..i64::MIN + 1 { wait!(1 frame); log(i < 0); }
            for i in 65535u16.. { wait!(1 frame); log(i); }
            for i in 2..n as i128 { wait!(1 frame); log(-i); }
        }
    }
    assert_eq!(trace(ranges(3)), "|254|255|1|2|true|65535|-2");
}

#[test]
fn its_own_carry_time_reaches_the_sequences_inside() {
    sequence! {
        fn reload() |_: &mut u32| { all!({ wait!(10ms) }, { over!(30ms, |_| ()) }); wait!(0.02s); }
        #[carry_time]
        fn carrying() |shots: &mut u32| { loop { wait!(60ms); run!(reload()); *shots += 1; } }
        fn plain() |shots: &mut u32| { loop { wait!(60ms); run!(reload()); *shots += 1; } }
    }
    let shots = |gun: &mut dyn Sequence<u32>, rate: u32| {
        let mut shots = 0;
        gun.update(&mut shots, Duration::ZERO);
        for _ in 0..60 * rate {
            gun.update(&mut shots, SECOND / rate);
        }
        shots
    };
    for rate in [1, 20, 50, 250] {
        assert_eq!(shots(&mut carrying(), rate), 545);
    }
    assert_eq!(shots(&mut plain(), 20), 300);
}

state_machine! {
    #[derive(Clone)]
    machine Scene(now: &mut u32) {
        update(dt: Duration);
        events { Skip }
        on Skip => Over;
        state Playing {
            run {
                run!(pause("a", 3 * TICK));
                let code: u32 = run!(errand(), &mut *now);
                log(code);
            }
            done => Over;
        }
        final Over;
    }
}

#[test]
fn a_run_stores_one_inline() {
    let mut scene = Scene::new(&mut 0);
    let mut deadlines = Vec::new();
    for mut now in 1..=6 {
        scene.update(&mut now, TICK);
        deadlines.push(scene.next_deadline().unwrap().as_millis());
    }
    assert_eq!(deadlines, [300, 200, 100, 100, 100, 100]);
    assert_eq!(logged(), "a a c");

    let mut skipped = scene.clone();
    assert!(skipped.send(&mut 0, SceneEvent::Skip).is_handled());
    assert_eq!(logged(), "!b");
    while scene.update(&mut 1, TICK).is_running() {}
    assert_eq!(logged(), "b 11");
}

#[test]
fn a_machine_without_time_runs_one_without_timed_waits() {
    state_machine! {
        machine Counting(now: &mut u32) {
            state Busy { run { *now = run!(count(1)) ; log("done"); } done => Idle; }
            final Idle;
        }
    }
    let mut counting = Counting::new(&mut 0);
    assert!(counting.update(&mut 0).is_running());
    assert!(counting.update(&mut 0).is_finished());
    assert_eq!(logged(), "done");
}
