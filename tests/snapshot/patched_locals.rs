//! Edits after which a saved count, time or local could go to another place than its own.

use crate::patching::*;

versions! {
    grid { state A { run { for row in 0..2 { for column in 0..3 { #[serde(rename = "cell")] wait!(1s); log(format!("{row}{column}")); } } } } }
    wider { state A { run { for row in 0..2 { for column in 0..4 { wait!(1s); log(format!("{row}{column}")); } } } } }
    swapped { state A { run { for column in 0..3 { for row in 0..2 { wait!(1s); log(format!("{row}{column}")); } } } } }
    one_row { state A { run { for column in 0..3 { #[serde(rename = "cell")] wait!(1s); log(column); } } } }
}

#[test]
fn a_for_gets_no_count_but_its_own() {
    let old = grid::M::after(13);
    assert_eq!(future::<wider::M>(&old), "01 02 10");
    assert_refused(
        json::<swapped::M>(&old),
        "none of its waits is surely the saved one",
    );
    assert_refused(json::<one_row::M>(&old), "is in another `for`");
}

versions! {
    first { state A { run { all!({ let n: u8 = 1; wait!(1s); log(n); }, { let n: u8 = 2; wait!(1s); }); } } }
    second { state A { run { all!({ let n: u8 = 1; wait!(1s); }, { let n: u8 = 2; wait!(1s); log(n * 10); }); } } }
    both { state A { run { all!({ let n: u8 = 1; wait!(1s); log(n); }, { let n: u8 = 2; wait!(1s); log(n * 10); }); } } }
    inner { state A { run { let n: u8 = 1; { let n: u8 = 2; wait!(1s); log(n); } } } }
    outer { state A { run { let n: u8 = 1; { let n: u8 = 2; wait!(1s); } log(n * 10); } } }
}

#[test]
fn a_local_gets_no_value_of_another_with_its_name() {
    assert_refused(json::<second::M>(&first::M::after(3)), "now keeps `n`");
    assert_refused(json::<outer::M>(&inner::M::after(3)), "now keeps `n`");
    assert_eq!(future::<first::M>(&both::M::after(3)), "1");
    assert_eq!(future::<second::M>(&both::M::after(3)), "20");
}

versions! {
    before { state A { run { log("gift"); wait!(1s); step!(|_| true); wait!(1s); } } }
    within { state A { run { wait!(1s); step!(|_| { log("gift"); true }); wait!(1s); } } }
    after { state A { run { wait!(1s); step!(|_| true); wait!(1s); log("gift"); } } }
}

#[test]
fn a_statement_that_has_moved_into_or_out_of_a_step_is_noticed() {
    assert_refused(json::<within::M>(&before::M::after(3)), "has changed");
    assert_refused(json::<after::M>(&within::M::after(15)), "has changed");
    assert_eq!(future::<after::M>(&within::M::after(3)), "gift");
}

versions! {
    waiting { state A { run { #[serde(rename = "fade")] wait!(1s); log("end"); } } }
    fading { state A { run { #[serde(rename = "fade")] over!(1s, |_| {}); log("end"); } } }
    fork { state A { run { #[serde(rename = "both")] all!({ wait!(1s); log("a"); }, { wait!(3s); log("b"); }); } } }
    crossed { state A { run { #[serde(rename = "both")] all!({ wait!(3s); log("b"); }, { wait!(1s); log("a"); }); } } }
}

#[test]
fn a_named_wait_keeps_its_time_left_and_its_branches() {
    let mut fading: fading::M = json(&waiting::M::after(4)).unwrap();
    assert_eq!([fading.play(5), fading.play(2)], ["", "end"]);
    let mut waiting: waiting::M = json(&fading::M::after(4)).unwrap();
    assert_eq!([waiting.play(5), waiting.play(2)], ["", "end"]);
    assert_refused(
        json::<crossed::M>(&fork::M::after(15)),
        "keep its kind, its branches",
    );
}
