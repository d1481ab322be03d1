//! Bodies written to fool the lowering. Each must log what the same tokens log as a plain function.

#![allow(unused, non_snake_case, clippy::all)]

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use statechart_runtime::{Sequence, sequence, state_machine};

use crate::support::{Noisy, TICK, log, logged};

fn renew(guard: Noisy) -> Noisy {
    guard
}

fn yes() -> bool {
    true
}

struct Point {
    x: u32,
    y: u32,
}

macro_rules! double { ($name:ident) => { let $name = $name * 2; } }
macro_rules! show { ($value:expr) => { log(&$value) } }
macro_rules! refill { ($name:ident) => { $name = Noisy("refilled") } }
macro_rules! times { ($count:expr, $body:block) => { for _ in 0..$count $body } }
macro_rules! or_else { ($value:expr, $jump:expr) => { match $value { Some(it) => it, None => $jump } } }
macro_rules! let_or { ($name:ident, $value:expr, $jump:expr) => { let Some($name) = $value else { $jump }; } }
macro_rules! count_matches { ($text:expr, $pattern:expr) => { $text.matches($pattern).count() } }
macro_rules! pair { ($first:expr => $second:expr) => { ($first, $second) } }
macro_rules! say { ($($argument:tt)*) => { log(format!($($argument)*)) } }
macro_rules! say_all { ([$($text:literal),*]) => { $(log(format!($text));)* } }

mod other {
    macro_rules! evaluate { ($value:expr) => { $value } }
    pub(super) use {evaluate as matches, evaluate as stringify};
}

pub fn played(mut update: impl FnMut() -> bool) -> String {
    while update() {
        log("|");
    }
    logged()
}

pub fn as_closure(mut sequence: impl Sequence<()>) -> String {
    played(|| sequence.update(&mut (), TICK).is_running())
}

macro_rules! as_function {
    ($body:tt) => {{
        macro_rules! wait { (1 frame) => { log("|") } }
        (|| $body)();
        let expected = logged();
        assert!(expected.contains('|') && expected.len() > 2, "{expected}");
        expected
    }};
}

/// Each case is the outer variables, which a wrong lowering would find, and then the body.
macro_rules! in_a_closure {
    ($($name:ident [$($outer:tt)*] $body:tt)*) => {$(
        #[test]
        fn $name() {
            let expected = { $($outer)* crate::plain_rust::as_function!($body) };
            $($outer)*
            assert_eq!(as_closure(sequence!(|_: &mut ()| $body)), expected);
        }
    )*};
}

macro_rules! in_every_form {
    ($($name:ident $body:tt)*) => {$(
        #[test]
        fn $name() {
            sequence! { fn named() |_: &mut ()| $body }
            state_machine! { machine Running { state Busy { run $body done => Over; } final Over; } }
            let expected = crate::plain_rust::as_function!($body);
            assert_eq!(as_closure(sequence!(|_: &mut ()| $body)), expected);
            assert_eq!(as_closure(named()), expected);
            let mut machine = Running::new();
            assert_eq!(played(|| machine.update().is_running()), expected);
        }
    )*};
}

pub(crate) use {as_function, in_a_closure, in_every_form};

in_every_form! {
    a_guard_passed_on_and_put_back {
        let mut _g: Noisy = Noisy("g"); _g = renew(_g); wait!(1 frame); log("work");
    }
    a_guard_dropped_and_taken_again {
        let mut _g: Noisy = Noisy("a"); drop(_g); _g = Noisy("b"); wait!(1 frame); log("work");
    }
    a_guard_taken_again_in_both_arms {
        let mut _g: Noisy = Noisy("a"); drop(_g);
        if yes() { _g = Noisy("b") } else { _g = Noisy("c") }
        wait!(1 frame); log("work");
    }
    a_guard_taken_again_by_a_macro {
        let mut _g: Noisy = Noisy("a"); drop(_g); refill!(_g); wait!(1 frame); log("work");
    }
    a_guard_taken_again_before_a_break {
        let mut _g: Noisy = Noisy("a");
        loop { if !yes() { wait!(1 frame); } drop(_g); if yes() { _g = Noisy("b"); break } _g = Noisy("c"); }
        wait!(1 frame); log("work");
    }
    a_guard_assigned_to_a_wildcard {
        let _g: Noisy = Noisy("g"); _ = _g; wait!(1 frame); log("work");
    }
    a_guard_behind_a_removed_argument {
        let _g: Noisy = Noisy("g"); log(#[cfg(any())] _g, "one"); wait!(1 frame); log("work");
    }
    a_guard_that_may_get_a_value {
        let _a: Noisy; let _b: Noisy;
        if yes() { _a = Noisy("a"); }
        if !yes() { _b = Noisy("b"); }
        wait!(1 frame); log("work");
    }
    a_deferred_guard_replaced_after_a_wait {
        let mut _g: Noisy; _g = Noisy("a"); wait!(1 frame); _g = Noisy("b"); log("work"); wait!(1 frame);
    }
    a_deferred_guard_that_is_read_and_replaced {
        let mut _g: Noisy; _g = Noisy("a"); _g.touch(); wait!(1 frame);
        _g = Noisy("b"); log("work"); wait!(1 frame); log("end");
    }
    a_deferred_guard_set_in_some_rounds {
        let mut _g: Noisy;
        for round in 0..4 { if round % 2 == 1 { _g = Noisy(["a", "b"][round / 2]); } log(round); wait!(1 frame); }
    }
    guards_swapped_by_destructuring {
        let mut _a: Noisy = Noisy("a"); let mut _b: Noisy = Noisy("b");
        (_a, _b) = (_b, _a); wait!(1 frame); log("work");
    }
    a_shadowed_guard_lives_on {
        let _g: Noisy = Noisy("a"); let _g: Noisy = Noisy("b"); wait!(1 frame); drop(_g); wait!(1 frame); log("end");
    }
    a_pattern_guard_bound_again {
        let Some(_g) = Some(Noisy("g")) else { return }; let _g: Noisy = _g; wait!(1 frame); log("work");
    }
    a_macro_only_reads_an_outer_local {
        let mut x: u32 = 1; for _ in 0..2 { show!(x); wait!(1 frame); x += 1; } log(x);
    }
    a_break_in_a_looping_macro {
        for i in 0..2 { times!(5, { log("in"); break; }); log(i); wait!(1 frame); } log("end");
    }
    a_break_in_a_looping_macro_outside_any_loop {
        times!(5, { log("in"); break; }); wait!(1 frame); times!(2, { continue; }); log("end");
    }
    a_break_in_a_looping_macro_in_a_condition {
        for i in 0..2 { if { times!(5, { break; }); yes() } { log(i); wait!(1 frame); } } log("end");
    }
    a_break_through_a_macro_without_a_loop {
        for i in 0..9 { let _g: Noisy = Noisy("g"); wait!(1 frame); log(or_else!(1usize.checked_sub(i), break)); } log("end");
    }
    a_continue_through_a_macro_that_moves_a_value {
        for i in 0..3 { let word: String = i.to_string(); wait!(1 frame); log(or_else!(Some(word).filter(|it| it != "1"), continue)); }
    }
    a_labelled_break_out_of_a_looping_macro {
        'outer: for i in 0..3 { wait!(1 frame); times!(2, { log(i); if i == 1 { break 'outer; } }); } log("end");
    }
    a_macro_declares_names_after_the_last_wait {
        let x: u32 = 1; for i in 0..9 { wait!(1 frame); double!(x); let_or!(left, 1usize.checked_sub(i), break); log((x, left).0); }
    }
    a_static_in_a_function {
        fn id() -> u32 { static NEXT: AtomicU32 = AtomicU32::new(0); NEXT.fetch_add(1, Relaxed) }
        log(id()); wait!(1 frame); log(id());
    }
    a_thread_local {
        thread_local!(static COUNT: std::cell::Cell<u32> = 1.into());
        COUNT.set(2); wait!(1 frame); log(COUNT.get());
    }
    a_named_argument_called_like_a_local {
        let n: u32; if yes() { n = 1 } else { n = 2 } wait!(1 frame); log(format!("{}", n = n)); say!("{}", n = n);
    }
}

in_a_closure! {
    a_macro_only_reads_a_capture [let name = String::from("capture");] {
        show!(name); wait!(1 frame); log(&name);
    }
    a_macro_reads_a_local [] {
        let cell = std::cell::RefCell::new(1); show!(cell.borrow()); say!("{:?}", cell);
        wait!(1 frame); log(cell.borrow()); log("end");
    }
    pattern_guards_last_through_their_arm [] {
        if let Some(_a) = Some(Noisy("a")) { match (Noisy("b"), 1) { (_b, _) => { wait!(1 frame); log("work"); } } }
        for _c in [Noisy("c"), Noisy("d")] { wait!(1 frame); }
    }
    a_guard_refilled_by_a_macro_of_the_body [] {
        let mut _g = Noisy("a"); macro_rules! again { () => { _g = Noisy("b") } }
        drop(_g); again!(); wait!(1 frame); log("work");
    }
    a_macro_of_the_body_calls_a_later_one [let x = 40;] {
        macro_rules! first { () => { second!() } }
        let x = 1; macro_rules! second { () => { log(x) } }
        wait!(1 frame); first!();
    }
    a_removed_macro_of_the_body [let x = 40;] {
        let x = 1; macro_rules! it { () => { log(x) } } #[cfg(any())] macro_rules! it { () => {} }
        wait!(1 frame); it!();
    }
    a_macro_of_the_body_called_like_a_standard_one [let x = 40;] {
        macro_rules! matches { ($a:expr, $b:expr) => { $a + $b } }
        let x = 1; wait!(1 frame); log(matches!(1, x));
    }
    a_macro_whose_name_ends_in_matches [let c = 'a';] {
        let c = 'b'; wait!(1 frame); log(count_matches!("abb", c));
    }
    a_macro_of_another_module_called_stringify [let x = 40;] {
        let x = 1; wait!(1 frame); log(other::stringify!(x));
    }
    a_removed_let [let x = 40;] {
        let x = 1; wait!(1 frame); #[cfg(any())] let x = 2; log(x);
    }
    a_let_that_is_not_removed [let x = 40;] {
        let x = 1; wait!(1 frame); #[cfg(all())] let x = 2; log(x);
    }
    a_removed_let_in_a_plain_block [let x = 40;] {
        let x = 1; wait!(1 frame); { #[cfg(any())] let x = 2; log(x); }
    }
    a_removed_pattern [let (x, y) = (40, 41);] {
        let (x, y) = (1, 2); wait!(1 frame); #[cfg(any())] let (x, y) = (3, 4); log(x + y);
    }
    a_removed_jump [] {
        for i in 0..2 { #[cfg(any())] break; wait!(1 frame); #[cfg(any())] return; log(i); }
    }
    a_capitalised_binding_over_a_local [] {
        let T = 20; if let Some(T) = Some(90) { wait!(1 frame); log(T); } log(T);
    }
    capitalised_bindings_over_captures [let (A, I) = (40, 41);] {
        let (A, b) = (1, 2); for I in 0..2 { wait!(1 frame); log(A + I); }
    }
    a_constant_in_a_pattern [] {
        const LIMIT: u32 = 3; match 3 { LIMIT => { wait!(1 frame); log(LIMIT.pow(2)); } _ => {} }
    }
    a_brace_as_the_fill [let (x, w, v) = (40, 1, 1);] {
        let (x, w, v) = (1, 3, 4); wait!(1 frame); log(format!("{x:}>w$} {:{<v$}", 2));
    }
    escaped_braces_around_a_name [let x = 40;] {
        let x = 1; wait!(1 frame); log(format!("{{{x}}} {{{{"));
    }
    every_flag_of_a_format [let (w, p, x) = (1, 0, 40.0);] {
        let (w, p, x) = (9, 2, 1.5); wait!(1 frame); log(format!("{x :$>+#0w$.p$? }"));
    }
    a_format_string_deep_in_a_macro [let x = 40;] {
        let x = 1; wait!(1 frame); say_all!(["{x}", "and {x}"]);
    }
    a_field_called_like_a_moved_local [] {
        let x = String::new(); drop(x); wait!(1 frame); log(pair!(1 => Point { x: 1, y: 2 }).1.x);
    }
    a_field_in_shorthand [let x = 40;] {
        let x = 1; wait!(1 frame); log(pair!(1 => Point { x, y: 2 }).1.x);
    }
    deferred_locals_destructured [] {
        let (a, b, c, d); wait!(1 frame);
        [a, b] = [1, 2]; Point { x: c, y: d } = Point { x: 3, y: 4 };
        wait!(1 frame); log(a + b + c + d);
    }
    a_closure_parameter_called_like_a_local [] {
        let x = String::from("x"); drop(x); wait!(1 frame); show!([1].map(|x| x + 1)[0]); wait!(1 frame);
    }
    a_raw_name_in_a_macro [] {
        let r#type = 1; show!(r#type); wait!(1 frame); log(format!("{type}"));
    }
}
