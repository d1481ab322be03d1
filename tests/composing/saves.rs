//! Inner machines and scopes in a save.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::*;

state_machine! { trait Timed { update(dt: Duration); } }

state_machine! {
    #[snapshot]
    machine Fuse: Timed {
        update(dt: Duration);
        state Burning { enter { log(">Burning"); } after 100ms => Out; }
        final Out;
    }
}

state_machine! {
    #[snapshot]
    #[serde(alias = "Old")]
    machine Bomb<T: Timed> {
        update(dt: Duration);
        events { Light }
        state Safe { on Light => Lit; }
        state Lit { machine fuse: T { update(dt); } done { log("done"); } }
    }
}

fn through_json<Old: Serialize, New: DeserializeOwned>(old: &Old) -> serde_json::Result<New> {
    serde_json::from_str(&serde_json::to_string(old)?)
}

fn lit() -> Bomb<Fuse> {
    let mut bomb = Bomb::new();
    quietly(bomb.send(BombEvent::Light));
    bomb
}

#[test]
fn a_save_includes_the_inner_machine() {
    let mut bomb = lit();
    bomb.update(ms(60));
    let bytes = postcard::to_allocvec(&bomb).unwrap();
    let copies: [Bomb<Fuse>; 2] = [
        through_json(&bomb).unwrap(),
        postcard::from_bytes(&bytes).unwrap(),
    ];
    for mut copy in logs(copies, "") {
        assert_eq!(each(3, || copy.update(ms(20))), "|done|");
    }
}

#[test]
fn done_does_not_fire_again_after_a_load() {
    let mut bomb = lit();
    logs(bomb.update(ms(100)), "done");
    let mut copy: Bomb<Fuse> = through_json(&bomb).unwrap();
    logs(copy.update(ms(100)), "");
}

#[test]
fn a_save_from_before_it_was_added_is_refused_if_its_state_was_active() {
    state_machine! {
        #[snapshot]
        machine Old { events { Light } state Safe { on Light => Lit; } state Lit; }
    }
    let mut old = Old::new();
    let loaded: Bomb<Fuse> = through_json(&old).unwrap();
    assert_eq!(loaded.state(), BombState::Safe);

    old.send(OldEvent::Light);
    let error = through_json::<_, Bomb<Fuse>>(&old).unwrap_err().to_string();
    assert!(error.contains("Lit"), "{error}");
}

#[test]
fn a_scope_renames_what_is_below_it() {
    state_machine! { #[snapshot] machine Old { state Phase { state Idle; } } }
    state_machine! { #[snapshot] #[serde(alias = "Old")] machine Scoped { #[scope] state Phase { state Idle; } } }
    state_machine! {
        #[snapshot]
        #[serde(alias = "Old", alias = "Scoped")]
        machine Aliased { #[scope] state Phase { #[serde(alias = "Idle")] state Idle; } }
    }
    let save = serde_json::to_value(Scoped::new()).unwrap();
    assert!(
        save["Scoped"]["layers"][0]["states"]
            .get("Phase::Idle")
            .is_some(),
        "{save}"
    );
    assert!(through_json::<_, Scoped>(&Old::new()).is_err());
    let aliased: [Aliased; 2] = [
        through_json(&Old::new()).unwrap(),
        through_json(&Scoped::new()).unwrap(),
    ];
    assert_eq!(aliased.map(|it| it.state()), [AliasedState::PhaseIdle; 2]);
}
