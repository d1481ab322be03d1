//! Saves from before a state's timers were edited.

use crate::patching::*;

versions! {
    chest { state Open { after 1s { log("pay"); } after 3s { log("shut"); } every 1s { log("hum"); } } }
    retuned { state Open { every 200ms { log("hum"); } after 1s { log("shut"); } after 2.5s { log("pay"); } } }
    rewritten { state Open { after 1s { log("pay more"); } after 3s { log("slam"); } } }
    replaced { state Open { after 2s { log("pay more"); } after 3s { log("shut"); } } }
    aliased { state Open { #[serde(alias = "#2131f8fc990")] after 2s { log("pay more"); } after 3s { log("shut"); } } }
    renamed { state Open { #[serde(rename = "bonus")] after 2s { log("bonus"); } after 3s { log("shut"); } } }
    named_retuned { state Open { #[serde(rename = "gift", alias = "bonus")] after 4s { log("gift"); } } }
    computed { state Open { after (ms(2000)) { log("new"); } on_changed => Open { log("again"); } } }
    leaving { state Open { after 1s => Gone { log("pay"); } } state Gone; }
}

#[test]
fn a_timer_is_known_by_its_block_or_by_its_amount() {
    let saved = chest::M::after(15);
    assert_eq!(
        postcard::<retuned::M>(&saved).unwrap().play(4),
        "shut hum hum"
    );
    assert_eq!(
        json::<retuned::M>(&json::<retuned::M>(&saved).unwrap())
            .unwrap()
            .play(20)
            .matches("pay")
            .count(),
        0
    );
    assert_eq!(future::<rewritten::M>(&saved), "slam");
}

#[test]
fn one_that_had_fired_cannot_be_lost_beside_a_new_one() {
    assert_eq!(future::<replaced::M>(&chest::M::after(5)), "pay more shut");
    let saved = chest::M::after(15);
    assert_refused(
        json::<replaced::M>(&saved),
        "gained `after 2s`; if that is the same timer give it `#[serde(alias = \"#2131f8fc990\")]`",
    );
    assert_eq!(future::<aliased::M>(&saved), "shut");
    assert_eq!(future::<renamed::M>(&saved), "bonus shut");
    assert_refused(
        json::<leaving::M>(&saved),
        "has fired, and would now have left the state",
    );
}

#[test]
fn a_name_outlasts_any_edit() {
    let saved = renamed::M::after(25);
    assert_eq!(postcard::<named_retuned::M>(&saved).unwrap().play(30), "");
    assert_refused(json::<chest::M>(&saved), "alias = \"bonus\"");
}

#[test]
fn a_new_computed_timer_takes_on_changed_in_any_format() {
    assert_eq!(future::<computed::M>(&chest::M::after(5)), "again new");
    assert_eq!(
        from_json::<computed::M>(&old_format(r#""Open": {}"#))
            .unwrap()
            .play(30),
        "again new"
    );
}

versions! {
    in_time { state S { #[serde(rename = "pay")] after 100ms { log("pay"); } } }
    in_frames { state S { #[serde(rename = "pay")] after 1 frame { log("pay"); } } }
}

#[test]
fn a_named_timer_that_has_fired_does_not_fire_again_in_another_unit() {
    assert_refused(
        json::<in_frames::M>(&in_time::M::after(3)),
        "another keyword or unit",
    );
}
