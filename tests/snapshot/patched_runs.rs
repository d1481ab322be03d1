//! Saves from the middle of a `run` that has been edited since.

use crate::patching::*;

versions! {
    talk { state Talk { run { log("a"); wait!(1s); log("b"); wait!(1s); log("pay"); } } }
    longer { state Talk { run { log("new"); wait!(1s); log("a"); wait!(1s); log("b"); wait!(1s); log("pay"); wait!(1s); log("bye"); } } }
    reworded { state Talk { run { log("A"); wait!(2s); log("B"); wait!(500ms); log("pay"); } } }
    swapped { state Talk { run { log("b"); wait!(2s); log("a"); wait!(3s); log("pay"); } } }
    aliased { state Talk { run { log("b"); wait!(2s); log("a"); #[serde(alias = "#d424795e-1")] wait!(3s); log("pay"); } } }
    silent { state Talk; }
}

#[test]
fn it_goes_on_past_new_and_rewritten_steps() {
    assert_eq!(future::<longer::M>(&talk::M::after(3)), "b pay bye");
    assert_eq!(
        postcard::<longer::M>(&talk::M::after(13)).unwrap().play(30),
        "pay bye"
    );
    assert_eq!(future::<reworded::M>(&talk::M::after(3)), "B pay");
    assert_eq!(future::<talk::M>(&longer::M::after(13)), "b pay");
}

#[test]
fn a_refusal_gives_the_alias_that_accepts_the_save() {
    assert_refused(
        json::<swapped::M>(&talk::M::after(3)),
        "put `#[serde(alias = \"#d424795e-1\")]` on that wait, or give the state an `on_changed`",
    );
    assert_eq!(future::<aliased::M>(&talk::M::after(3)), "pay");
    assert_eq!(future::<swapped::M>(&talk::M::after(13)), "pay");
}

#[test]
fn one_that_has_not_started_or_has_ended_always_goes_on() {
    assert_eq!(future::<swapped::M>(&talk::M::new()), "b a");
    assert_eq!(future::<swapped::M>(&talk::M::after(30)), "");
    assert_eq!(future::<silent::M>(&talk::M::after(30)), "");
    assert_refused(
        json::<silent::M>(&talk::M::after(3)),
        "the `run` of `Talk`, which no longer has one",
    );

    let at = |wait| {
        old_format(&format!(
            r#""Talk": {{"run": {{"shape": "all(step;)(time;);step;", "values": {{"wait": {wait}, "branch_1_wait": 0, "gone": 1}} }} }}"#
        ))
    };
    assert_eq!(from_json::<talk::M>(&at(0)).unwrap().play(30), "a b pay");
    assert_eq!(from_json::<talk::M>(&at(4)).unwrap().play(30), "");
    assert_refused(from_json::<talk::M>(&at(3)), "has changed its shape");
    assert_eq!(
        from_json::<rescued::M>(&at(3)).unwrap().play(1),
        "exit rescue"
    );
}

versions! {
    named { state Talk { run { log("a"); #[serde(rename = "pause")] wait!(1s); log("b"); } } }
    moved { state Talk { run { log("b"); wait!(1s); log("a"); #[serde(rename = "rest", alias = "pause")] wait!(until true); log("c"); } } }
}

#[test]
fn a_name_is_the_authors_word() {
    assert_eq!(future::<moved::M>(&named::M::after(3)), "c");
    assert_refused(json::<swapped::M>(&named::M::after(3)), "alias = \"pause\"");
}

versions! {
    guarded { state Talk { run { finally!({ log("close"); }); wait!(1s); log("b"); } } }
    rescued {
        state Talk {
            exit { log("exit"); }
            run { wait!(1s); log("b"); finally!({ log("close"); }); wait!(2s); }
            on_changed => Square { log("rescue"); }
        }
        state Square;
    }
}

#[test]
fn on_changed_drops_the_run_without_its_finally() {
    let mut loaded: rescued::M = postcard(&guarded::M::after(3)).unwrap();
    assert_eq!(
        (loaded.state(), loaded.next_deadline()),
        (rescued::MState::Talk, Some(ms(0)))
    );
    assert_eq!(future::<rescued::M>(&loaded), "exit rescue");
    assert_eq!(loaded.play(30), "exit rescue");
    assert_refused(
        json::<talk::M>(&guarded::M::after(3)),
        "none of its waits is surely the saved one",
    );
}

versions! {
    counting { state Talk { run { for i in 0..3 { wait!(2 frames); log(i); } } } }
    after_a_loop { state Talk { run { for i in 0u8..2 { wait!(1s); log(i); } for i in 0..3 { wait!(2 frames); log(i); } } } }
    new_local { state Talk { run { let gift: u8 = 1; for i in 0..3 { wait!(2 frames); log(i); } log(gift); } } }
    new_guard { state Talk { run { let _lock: u8 = 1; for i in 0..3 { wait!(2 frames); log(i); } } } }
    repeating { state Talk { run { for _ in 0..3 { wait!(2 frames); } } } }
}

#[test]
fn counters_go_by_depth_and_locals_by_name() {
    let saved = counting::M::after(3);
    assert_eq!(future::<after_a_loop::M>(&saved), "1 2");
    assert_refused(json::<new_local::M>(&saved), "now keeps `gift`");
    assert_refused(json::<new_guard::M>(&saved), "now keeps `_lock`");
    assert_eq!(future::<counting::M>(&new_local::M::after(3)), "1 2");
    assert!(postcard::<counting::M>(&new_local::M::after(3)).is_err());
    assert_eq!(
        postcard::<rescued::M>(&repeating::M::after(3))
            .unwrap()
            .play(1),
        "exit rescue"
    );
}

versions! {
    arms { state Talk { run { match true { false => { wait!(1s); log("zero"); } true => { wait!(1s); log("other"); } } } } }
    arms_reordered { state Talk { run { match true { true => { wait!(1s); log("other"); } false => { wait!(1s); log("zero"); } } } } }
    fork { state Talk { run { all!({ wait!(200ms); log("a"); }, { wait!(1s); log("b"); }); } } }
    fork_later { state Talk { run { race!({ wait!(1s) }); all!({ wait!(200ms); log("a"); }, { wait!(1s); log("B"); }); } } }
    fork_longer { state Talk { run { all!({ wait!(200ms); log("a"); wait!(1s); }, { wait!(1s); log("b"); }); } } }
    fork_crossed { state Talk { run { all!({ wait!(200ms); }, { wait!(1s); log("a"); log("b"); }); } } }
}

#[test]
fn it_stays_in_its_arm_and_its_branches() {
    assert_eq!(future::<arms_reordered::M>(&arms::M::after(3)), "other");
    let saved = fork::M::after(5);
    assert_eq!(future::<fork_later::M>(&saved), "B");
    assert!(json::<fork_longer::M>(&saved).is_err());
    assert!(json::<fork_crossed::M>(&saved).is_err());
}

sequence! { #[snapshot] fn say(line: char) |_: &mut ()| { log(line); wait!(1s); } }

versions! {
    lines { state Talk { run { run!(say('a'), &mut ()); run!(say('b'), &mut ()); } } }
    lines_swapped { state Talk { run { run!(say('b'), &mut ()); run!(say('a'), &mut ()); } } }
    lines_shifted { state Talk { run { run!(say('z'), &mut ()); run!(say('a'), &mut ()); } } }
}

#[test]
fn a_call_that_is_under_way_does_not_take_the_place_of_another() {
    let saved = lines::M::after(3);
    assert_refused(json::<lines_swapped::M>(&saved), "none of its waits");
    assert_eq!(future::<lines_shifted::M>(&saved), "");
    assert_refused(
        json::<lines::M>(&lines_shifted::M::after(3)),
        "none of its waits",
    );
}

mod first {
    use super::*;
    sequence! { #[snapshot] pub fn speech(line: u8) |_: &mut ()| { log("a"); wait!(1s); log(line); } }
    versions! { calling { state Talk { run { run!(speech(7), &mut ()); log("end"); } } } }
    pub use calling::M;
}

mod second {
    use super::*;
    sequence! { #[snapshot] pub fn speech(line: u8) |_: &mut ()| { log(line); wait!(1s); log("a"); } }
    versions! {
        calling { on_changed => Square { log("rescue"); } state Talk { run { run!(speech(7), &mut ()); } } state Square; }
    }
    pub use calling::M;
}

#[test]
fn on_changed_covers_a_sequence_that_is_stored_inline() {
    assert_eq!(future::<second::M>(&first::M::after(3)), "rescue");
    let mut alone = first::speech(7);
    statechart_runtime::Sequence::update(&mut alone, &mut (), ms(0));
    assert_refused(
        json::<second::speech>(&alone),
        "the sequence `speech` has changed",
    );
}

#[test]
#[allow(
    deprecated,
    reason = "the warning about a statement that is never reached"
)]
fn waits_that_are_never_reached_do_not_shift_the_others() {
    versions! {
        dead { state Talk { run { if false { return; wait!(9s); all!({ wait!(1s) }); } wait!(1s); log("b"); wait!(1s); log("pay"); } } }
    }
    assert_eq!(future::<talk::M>(&dead::M::after(13)), "pay");
}

versions! {
    racing { state S { run { race!({ wait!(1s); log("win"); }, { wait!(2s); log("lose"); }); } } }
    retuned_race { state S { run { race!({ wait!(2s); log("win"); log("cheer"); }, { wait!(1s); log("lose"); }); } } }
    reordered_race { state S { run { race!({ wait!(2s); log("lose"); }, { wait!(1s); log("win"); }); } } }
    named_race { state S { run { #[serde(rename = "duel")] race!({ wait!(1s); }, { wait!(2s); }); } } }
    named_all { state S { run { #[serde(rename = "duel")] all!({ wait!(1s); }, { wait!(2s); }); } } }
    named_wait { state S { run { #[serde(rename = "duel")] wait!(1s); } } }
    named_in_for { state S { run { for _ in 0..2 { #[serde(rename = "duel")] wait!(1s); } } } }
    before_finally { state S { run { finally!({ log("tidy"); }); log("pay"); wait!(1s); } } }
    in_finally { state S { run { finally!({ log("tidy"); log("pay"); }); wait!(1s); } } }
    longer_finally { state S { run { finally!({ log("tidy"); log("wave"); }); log("pay"); wait!(1s); } } }
}

#[test]
fn branches_that_have_changed_places_do_not_take_each_others_waits() {
    let saved = racing::M::after(3);
    assert_eq!(future::<retuned_race::M>(&saved), "win cheer");
    assert_refused(json::<reordered_race::M>(&saved), "has changed");
}

#[test]
fn a_statement_does_not_move_into_or_out_of_a_pending_finally() {
    let [before, inside] = [
        json::<in_finally::M>(&before_finally::M::after(3)).map(drop),
        json::<before_finally::M>(&in_finally::M::after(3)).map(drop),
    ];
    assert_refused(before, "has changed");
    assert_refused(inside, "has changed");
    assert_eq!(
        future::<longer_finally::M>(&before_finally::M::after(3)),
        "tidy wave"
    );
}

#[test]
fn a_name_that_cannot_help_is_refused_with_another_remedy() {
    assert_refused(
        json::<named_all::M>(&named_race::M::after(3)),
        "keep its kind, its branches",
    );
    assert_refused(
        json::<named_in_for::M>(&named_wait::M::after(3)),
        "is now in a `for`",
    );
}
