//! Values that are in scope at a wait. Each body must build, and log what the same tokens log as a
//! plain function. tests/ui/sequence/guards.rs has the bodies that are refused.

#![allow(unused, clippy::all)]

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::{Display, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use statechart_runtime::{Sequence, sequence, state_machine, traits::Inert};

use crate::plain_rust::{as_closure, in_a_closure, in_every_form, played};
use crate::support::{Noisy, cancelled_after, log, logged, trace};

#[derive(Clone, Copy, Debug)]
struct Point { x: u32 }
struct Line { text: String }
struct Holder { guard: Noisy, count: u32 }
enum Command { Say(String), Hold(Noisy), Walk { to: Point }, Pause }

impl Inert for Line {}

const NAMES: [&str; 2] = ["a", "b"];
static SHARED: Mutex<Vec<Noisy>> = Mutex::new(Vec::new());

fn yes() -> bool { true }
fn give(guard: Noisy) { guard.touch(); }
fn holder() -> Holder { Holder { guard: Noisy("held"), count: 1 } }
fn words() -> Vec<String> { vec!["a".into(), "b".into()] }
fn guards() -> Vec<Noisy> { vec![Noisy("a"), Noisy("b")] }
fn commands() -> [Command; 4] {
    [Command::Say("hi".into()), Command::Hold(Noisy("g")), Command::Walk { to: Point { x: 1 } }, Command::Pause]
}

macro_rules! info { ($($argument:tt)*) => {{ log(format!($($argument)*)); }} }
macro_rules! twice { ($value:expr) => { log($value); log($value); } }
macro_rules! text { ($value:expr) => { $value.to_string() } }
macro_rules! lock { () => { let _guard = Noisy("lock"); } }
macro_rules! count { () => { holder().count } }

// Each remedy that a refusal names.
in_every_form! {
    a_guard_is_dropped_first { let g = Noisy("g"); g.touch(); drop(g); wait!(1 frame); log("end"); }
    a_guard_has_a_block { { let g = Noisy("g"); g.touch(); } wait!(1 frame); log("end"); }
    a_guard_has_an_underscore { let _g: Noisy = Noisy("g"); wait!(1 frame); log("end"); }
    a_type_is_marked { let line = Line { text: "hi".into() }; log(&line.text); wait!(1 frame); }
    a_temporary_is_named { let _h: Holder = holder(); match _h.count { n => { log(n); wait!(1 frame); } } log("end"); }
    a_head_is_taken_first { let value = count!(); match value { n => { log(n); wait!(1 frame); } } }
    a_macro_has_a_block { { lock!(); twice!("in"); } wait!(1 frame); log("end"); }
    a_method_consumes_in_a_block { let all = guards(); { let last = all; log(last.into_iter().count()); } wait!(1 frame); }
    an_underscore_is_renamed_first { let _g: Noisy = Noisy("g"); let last = _g; if yes() { give(last) } else { drop(last) } wait!(1 frame); }
    a_pinned_value_has_a_block { { let g = std::pin::pin!(Noisy("g")); g.touch(); } wait!(1 frame); }
    a_bound_guard_is_bound_again { if let Some(_g) = Some(Noisy("g")) { let _g: Noisy = _g; wait!(1 frame); log("end"); } }
}

// A guard that every path passes on is out of scope, and one that no wait drops lasts as in Rust.
in_every_form! {
    passed_on_in_both_arms { let g = Noisy("g"); if yes() { give(g) } else { drop(g) } wait!(1 frame); }
    passed_on_in_each_arm_that_goes_on {
        let g = Noisy("g"); match 1 { 0 => return, 1 => give(g), 2 => panic!(), _ => { log(2); drop(g); } } wait!(1 frame);
    }
    logged_and_passed_on { let g = Noisy("g"); { info!("{}", g.0); give(g); } wait!(1 frame); }
    passed_on_in_a_condition { let g = Noisy("g"); if Some(g).is_some() { wait!(1 frame); } log("end"); }
    passed_on_in_a_list { let (a, b) = (Noisy("a"), Noisy("b")); log(vec![a].len() + [b].len()); wait!(1 frame); }
    passed_on_to_a_closure { let g = Noisy("g"); (move || g.touch())(); wait!(1 frame); }
    passed_on_after_a_wait { let g: Noisy = Noisy("g"); wait!(1 frame); give(g); if yes() { wait!(1 frame); } wait!(1 frame); }
    passed_on_before_a_break {
        let g: Noisy = Noisy("g"); loop { wait!(1 frame); if yes() { give(g); break } } wait!(1 frame); log("end");
    }
    used_in_each_round { let g: Noisy = Noisy("g"); for _ in 0..2 { g.touch(); wait!(1 frame); } log("end"); }
    used_in_a_condition_of_each_round {
        let g: Noisy = Noisy("g");
        loop { wait!(1 frame); if g.0.len() > 0 { break } } log("end");
    }
    passed_on_only_where_the_body_ends {
        let g: Noisy = Noisy("g"); for _ in 0..2 { wait!(1 frame); if !yes() { give(g); return } } log("end");
    }
    given_its_value_after_a_wait { let g: Noisy; if yes() { wait!(1 frame); g = Noisy("a") } else { g = Noisy("b") } give(g); }
    removed_by_cfg { #[cfg(any())] let g = Noisy("g"); #[cfg(any())] let r = &Noisy("r"); log("on"); wait!(1 frame); }
    a_temporary_of_a_plain_condition { if holder().count > 0 { log("in"); wait!(1 frame); } }
    a_temporary_of_a_head_without_a_wait { match holder().count { n => log(n) } wait!(1 frame); }
    a_temporary_before_an_else_that_waits { if let 0 = holder().count { log("no") } else { log("else"); wait!(1 frame); } }
    bound_and_passed_on { if let Some(g) = guards().into_iter().last() { give(g); wait!(1 frame); } }
}

in_a_closure! {
    an_underscore_passed_on_in_both_arms [] { let _g = Noisy("g"); if yes() { give(_g) } else { drop(_g) } wait!(1 frame); }
    each_item_passed_on [] { for (i, g) in guards().into_iter().enumerate() { give(g); wait!(1 frame); } log("end"); }
    the_rest_of_an_iterator_after_a_break [] { for _g in guards() { wait!(1 frame); if yes() { break } } log("end"); }
    variants_that_leave_nothing [] {
        for i in 0..4 { match commands().into_iter().skip(i).collect::<Vec<_>>().into_iter().take(1).last().unwrap() {
            Command::Say(text) => { log(&text); wait!(1 frame); }
            Command::Hold(_g) => wait!(1 frame),
            Command::Walk { to: _ } | Command::Pause => wait!(1 frame),
        } }
    }
    a_lock_on_a_static [] { if let Ok(_g) = SHARED.lock() { wait!(1 frame); log(SHARED.try_lock().is_err()); } }
    a_method_of_a_static [] { match SHARED.is_poisoned() { poisoned => { log(poisoned); wait!(1 frame); } } }
}

// Ordinary bodies, with strings, lists and logging.
in_every_form! {
    a_string { let name = String::from("a"); log(&name); wait!(1 frame); }
    a_formatted_string { let line = format!("{}!", 1); log(&line); wait!(1 frame); log("end"); }
    a_string_that_grows { let mut line = String::new(); write!(line, "{}", 1).unwrap(); log(&line); wait!(1 frame); }
    a_string_that_is_added_to { let a = String::from("a"); let b = a + "b"; log(b.len()); wait!(1 frame); }
    a_string_that_a_method_consumes { let a = String::from("a"); log(a.into_bytes().len()); wait!(1 frame); }
    a_string_consumed_on_one_path { let a: String = "a".into(); if yes() { wait!(1 frame); log(a.into_bytes().len()); } log("end"); }
    a_string_used_after_one_wait { let a: String = "a".into(); wait!(1 frame); log(&a); wait!(1 frame); }
    a_borrowed_string { let a = &format!("{}", 1); log(a); wait!(1 frame); }
    a_slice_of_a_temporary { let a: &str = &words()[0]; log(a); wait!(1 frame); }
    a_cow { let a = String::from_utf8_lossy(b"a"); let b: Cow<[Point]> = Cow::Owned(vec![]); log(&a); wait!(1 frame); }
    a_path { let path = PathBuf::from("a").join("b"); log(path.display()); wait!(1 frame); }
    a_boxed_text { let a: Box<str> = "a".into(); let b: Box<[Point]> = Box::new([]); log(&a); wait!(1 frame); }
    a_list_of_strings { let all = words(); log(all.join(",")); wait!(1 frame); }
    a_list_whose_type_comes_later { let mut all = Vec::new(); if !yes() { wait!(1 frame); return } all.push(Point { x: 1 }); log(all.len()); wait!(1 frame); }
    a_list_three_deep { let all = vec![vec![Some(Point { x: 1 })]]; log(all.len()); wait!(1 frame); }
    a_list_of_pairs { let all = vec![(String::new(), Point { x: 1 })]; log(all.len()); wait!(1 frame); }
    a_list_of_marked_values { let all = vec![Line { text: "a".into() }]; log(&all[0].text); wait!(1 frame); }
    a_collected_list { let all: Vec<_> = [1, 2].iter().map(|it| it * 2).collect(); log(all[1]); wait!(1 frame); }
    a_map { let all = HashMap::from([(String::new(), vec![Point { x: 1 }])]); log(all.len()); wait!(1 frame); }
    a_sorted_map { let all = BTreeMap::from([(1, words())]); log(all.len()); wait!(1 frame); }
    sets { let (a, b) = (HashSet::from([1]), BTreeSet::from_iter(words())); log(a.len() + b.len()); wait!(1 frame); }
    a_queue { let mut all = VecDeque::from(words()); let first = all.pop_front(); log(all.len()); wait!(1 frame); }
    a_cell { let cell = RefCell::new(words()); log(cell.borrow().len()); wait!(1 frame); }
    a_result { let number = "1".parse::<u32>().map(|it| it.to_string()); log(number.is_ok()); wait!(1 frame); }
    numbers_of_no_written_type { let (a, b) = (1, 2.0); let c = &a + 1; log(c); wait!(1 frame); }
    a_closure_that_borrows { let all = words(); let first = || &all[0]; log(first()); wait!(1 frame); }
    an_iterator_that_borrows { let all = words(); let mut rest = all.iter().map(String::len); log(rest.next().unwrap()); wait!(1 frame); }
    references_to_objects { let all: &[&dyn Display] = &[&1, &"a"]; log(all[1]); wait!(1 frame); }
    a_kept_constant { let all: &'static [Point] = &[Point { x: 1 }]; wait!(1 frame); log(all[0].x); }
    a_match_on_text { match words()[0].to_uppercase().as_str() { "A" => { log("a"); wait!(1 frame); } _ => {} } }
    a_match_on_formatted_text { match format!("{}", 1).len() { 1 => { log(1); wait!(1 frame); } _ => {} } }
    a_match_on_a_pair { match (words().pop(), yes()) { (Some(_), true) => { log(1); wait!(1 frame); } _ => {} } }
    a_parse_in_a_head { match "1".parse() { Ok(n) => { log(u8::count_ones(n)); wait!(1 frame); } Err(_) => wait!(1 frame) } }
    a_first_word { if let Some(word) = words().first() { log(word); wait!(1 frame); } }
    a_count_of_words { for i in 0..words().len() { log(i); wait!(1 frame); } }
    a_let_else { let Some(word) = words().pop() else { return }; log(&word); wait!(1 frame); }
    standard_macros { assert!(yes()); debug_assert_eq!(1, 1); print!(""); log("on"); wait!(1 frame); }
    a_logging_macro { let n = 1; info!("{n} {}", words().len()); wait!(1 frame); info!("end"); }
    a_macro_in_braces { info! { "a" } wait!(1 frame); }
    a_removed_macro { #[cfg(any())] info!("no"); info!("yes"); wait!(1 frame); }
    macros_after_the_last_wait { wait!(1 frame); lock!(); twice!("a"); }
    the_value_of_a_macro { let a = text!(1); let b: String = if yes() { text!(2) } else { a.clone() }; wait!(1 frame); log(b); }
}

in_a_closure! {
    each_word [] { for word in words() { log(&word); wait!(1 frame); } }
    each_word_of_a_literal [] { for word in vec![String::from("a"), 1.to_string()] { log(&word); wait!(1 frame); } }
    only_the_first_word [] { for (i, word) in words().into_iter().enumerate() { log(&word); wait!(1 frame); break } }
    each_promoted_constant [] { for word in ["a", "b"].iter().chain(&NAMES) { log(word); wait!(1 frame); } }
    each_promoted_struct [] { for point in &[Point { x: 1 }] { log(point.x); wait!(1 frame); } }
    each_character [] { for letter in concat!("a", "b").chars().rev() { log(letter); wait!(1 frame); } }
    each_pair_of_a_map [] { for (_, all) in BTreeMap::from([(1, words())]) { log(all.len()); wait!(1 frame); } }
    a_queue_that_empties [] { let mut all = words(); while let Some(word) = all.pop() { log(&word); wait!(1 frame); } log("end"); wait!(1 frame); }
    a_copy_of_a_capture [let all = words();] { let copy = all.clone(); log(copy.concat()); wait!(1 frame); log(all.len()); }
}

#[test]
fn a_guard_lasts_through_a_race_and_its_clean_up() {
    let body = || sequence!(|now: &mut u32| {
        let (job, prize) = (Noisy("job"), Noisy("prize"));
        finally!({ log("last") });
        race!({ wait!(until job.0.len() < *now as usize) }, { wait!(until *now == 9); return });
        log("won");
        give(prize);
    });
    assert_eq!(trace(body()), "|||won prize -prize last -job");
    assert_eq!(cancelled_after(1, body()), "last -prize -job");
}

#[test]
fn a_branch_or_a_clean_up_may_pass_a_guard_on() {
    let body = sequence!(|_: &mut u32| {
        let (a, b) = (Noisy("a"), Noisy("b"));
        all!({ drop(a); wait!(1 frame); }, { finally!({ drop(b) }); wait!(1 frame); });
        wait!(1 frame);
    });
    assert_eq!(trace(body), "-a|-b|");
}

#[test]
fn a_type_parameter_is_inert_by_its_bound() {
    sequence! { fn say<T: Display + Inert, N: Display + Copy>(line: T, number: N) |_: &mut u32| {
        log(format!("{line}{number}"));
        wait!(1 frame);
    } }
    assert_eq!(trace(say(String::from("a"), 1)), "a1|");
}
