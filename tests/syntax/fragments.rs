//! A fragment of a user's `macro_rules!` means in both macros what it means in plain Rust.

#![allow(clippy::nonminimal_bool, reason = "the spelling is what is tested")]

use std::fmt::Debug;
use std::time::Duration;

use statechart_runtime::{Sequence, sequence, state_machine};

/// Defines a macro with this matcher, which evaluates the block in plain Rust, in a block of a
/// machine, in a `run` and in a `sequence!`, and calls it. Each must give the text on the right.
macro_rules! same {
    ($(($($matcher:tt)*) $body:tt, ($($input:tt)*) => $expected:literal;)*) => {$({
        macro_rules! case {
            ($($matcher)*) => {
                state_machine! {
                    machine Case(seen: &mut Vec<String>) {
                        state Only {
                            enter { seen.push(text($body)); }
                            run { seen.push(text($body)); }
                        }
                    }
                }
                let mut seen = vec![text($body)];
                Case::new(&mut seen).update(&mut seen);
                let mut steps = sequence!(|seen: &mut Vec<String>| { seen.push(text($body)); });
                steps.update(&mut seen, Duration::ZERO);
                assert_eq!(seen, [$expected; 4], "{}", stringify!($body));
            };
        }
        case!($($input)*);
    })*};
}

fn text(value: impl Debug) -> String {
    format!("{value:?}")
}

#[derive(Debug, Default, PartialEq)]
struct Point {
    x: i32,
}

#[derive(Debug)]
struct Wrapper<T>(T);

struct Both {
    number: fn() -> i32,
}

impl Both {
    fn number(&self) -> i32 {
        2
    }
}

const BOTH: Both = Both { number: || 1 };

#[test]
fn an_expression_keeps_its_grouping() {
    assert_eq!(BOTH.number(), 2);
    same! {
        ($e:expr) { $e * 10 }, (1 + 2) => "30";
        ($e:expr) { $e() }, (BOTH.number) => "1";
        ($f:expr) { $f(2) }, (|x: i32| x + 1) => "3";
        ($e:expr) { $e.count() }, (1..4) => "3";
        ($e:expr) { !$e }, (true || true) => "false";
        ($e:expr) { false == $e }, (true && false) => "true";
        ($e:expr) { $e < 3 }, (2.5 as i32) => "true";
        ($e:expr) { $e }, (match 1 { 1 => 5, _ => 0 } - 1) => "4";
        ($e:expr) { if $e == Point::default() { 1 } else { 2 } }, (Point { x: 0 }) => "1";
        ($e:expr) { match $e { 4 => 1, _ => 2 } }, (Point { x: 4 }.x) => "1";
        ($x:ident, $e:expr) { let mut $x = 1; let unit = &$e; (*unit, $x) }, (x, x += 2) => "((), 3)";
    }
}

#[test]
fn an_if_or_a_match_ends_a_statement_where_it_does_in_plain_rust() {
    same! {
        ($e:expr) { $e - 1 }, (if text(1).is_empty() { panic!() }) => "-1";
        ($e:expr) { $e.pow(2) }, (match 1 { 1 => 5i32, _ => 0 }) => "25";
        ($e:expr) { 0 + $e - 1 }, (match 1 { 1 => 5, _ => 0 }) => "4";
        ($e:expr) { $e }, (match 1 { 1 => [5], _ => [0] }[0]) => "5";
        ($e:expr) { $e - 1 }, (if true { i32::abs } else { i32::signum }(-3)) => "2";
        ($e:expr) { match 1 { 1 => $e, _ => 0 } }, (match 1 { 1 => [5], _ => [0] }[0]) => "5";
        ($e:expr) { $e == [1] }, (vec! { 1 }) => "true";
    }
}

#[test]
fn an_if_or_a_match_may_begin_a_condition_a_value_or_a_closure() {
    macro_rules! counter {
        ($limit:expr) => {{
            state_machine! {
                machine Counter(seen: &mut Vec<u32>) {
                    state Counting {
                        let start: u32 = $limit - 1;
                        run {
                            step!(|f| $limit - 1 == f);
                            wait!(until $limit * 2 > *start);
                            goto!(Counted($limit + *start));
                        }
                        when $limit * 2 < frame!() => Counted(0);
                    }
                    state Counted(total: u32) {
                        enter { seen.push(*total); }
                    }
                }
            }
            let mut seen = Vec::new();
            let mut counter = Counter::new(&mut seen);
            for _ in 0..4 {
                assert_eq!(seen, []);
                counter.update(&mut seen);
            }
            seen
        }};
    }
    assert_eq!(counter!(if text(1).is_empty() { 0 } else { 3 }), [5]);
}

#[test]
fn a_negative_literal_is_one_value_and_still_a_literal() {
    same! {
        ($x:literal) { $x.pow(2) }, (-3i32) => "9";
        ($x:literal) { 1 - $x }, (-3) => "4";
        ($a:literal, $b:literal) { match -2 { $a..=$b => 1, _ => 2 } }, (-5, -1) => "1";
        ($x:literal) { concat!($x, "!") }, (-3) => "\"-3!\"";
    }
}

#[test]
fn patterns_and_types_keep_their_grouping() {
    same! {
        ($p:pat) { match Some(2) { whole @ $p => whole, _ => None } }, (Some(1) | Some(2)) => "Some(2)";
        ($p:pat, $x:ident) { let &$p = &Err::<u8, u8>(3); *$x }, (Ok(ref x) | Err(ref x), x) => "3";
        ($p:pat, $x:ident) { let &$p = &1; $x += 1; $x }, (mut x, x) => "2";
        ($p:pat) { match (1, 2, 3) { (first, $p) => first } }, (..) => "1";
        ($t:ty) { let value: &$t = &7; value }, (dyn Debug + Send) => "7";
        ($t:ty) { 2u8 as $t << 8 }, (u16) => "512";
        ($p:path) { $p(7) }, (Wrapper<u8>) => "Wrapper(7)";
    }
}

#[test]
fn statements_need_no_semicolons() {
    same! {
        ($x:ident, $a:stmt, $b:stmt, $c:stmt) { $a $b $c $x }, (x, let mut x = 1, x += 2, if x > 0 { x *= 2 }) => "6";
    }
}

#[test]
fn a_macro_in_a_block_is_given_the_fragment_itself() {
    macro_rules! kind {
        ($literal:literal) => {
            "literal"
        };
        ($tree:tt) => {
            "one tree"
        };
        ($($trees:tt)*) => {
            "several"
        };
    }
    same! {
        ($x:literal) { kind!($x) }, (-3) => "\"literal\"";
        ($e:expr) { kind!($e) }, (a.b()) => "\"one tree\"";
        ($t:ty) { kind!($t) }, (Vec<u8>) => "\"one tree\"";
        ($e:expr) { stringify!($e) }, (a | b) => "\"a | b\"";
        ($e:expr) { vec![$e * 10] }, (1 + 2) => "[30]";
    }
}

#[test]
fn fragments_work_in_rules() {
    macro_rules! thermostat {
        ($low:literal, $high:literal, $scale:expr, $offset:expr) => {
            state_machine! {
                machine Thermostat(seen: &mut Vec<i32>) {
                    events { Reading(i32) }
                    state Watching {
                        on Reading(degrees @ $low..=$high) if $scale(degrees) != 0 => Within($scale(degrees));
                    }
                    state Within(value: i32) {
                        execute { seen.extend(vec![*value, frame!() as i32 * $offset]); }
                    }
                }
            }
        };
    }
    macro_rules! forward {
        ($low:literal, $scale:expr) => {
            thermostat!($low, 5, $scale, 1 - 3);
        };
    }
    forward!(-5, |degrees: i32| degrees * 2);

    let mut seen = Vec::new();
    let mut thermostat = Thermostat::new(&mut seen);
    let handled = [-6, 0, -5].map(|degrees| {
        let outcome = thermostat.send(&mut seen, ThermostatEvent::Reading(degrees));
        outcome.is_handled()
    });
    assert_eq!(handled, [false, false, true]);
    thermostat.update(&mut seen);
    thermostat.update(&mut seen);
    assert_eq!(seen, [-10, -2, -10, -4]);
}
