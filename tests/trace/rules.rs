//! Conditions that bind, caught errors, events that keep for a while, and asking first.

use crate::support::*;

#[test]
fn a_condition_that_binds_reports_as_any_other() {
    state_machine! {
        machine M(seen: Option<u8>) {
            events: u8;
            state Idle {
                when let Some(foe) = seen && foe > 0 => Chase(foe);
                on 1 if let Some(_) = seen {}
            }
            state Chase(foe: u8);
        }
    }
    let mut m = M::new(None);
    assert_eq!(
        steps(|| [(None, 0), (None, 1), (Some(0), 1)].map(|(seen, event)| m.send(seen, event))),
        "event 0; ignored 0 in Idle: no rule matches; \
         event 1; guard is false: `on 1 if let Some(_) = seen`; ignored 1 in Idle: a guard refused; \
         event 1; guard is true: `on 1 if let Some(_) = seen`; fire `on 1 if let Some(_) = seen`; handled 1"
    );
    let rule = "`when let Some(foe) = seen && foe > 0`";
    assert_eq!(
        steps(|| [None, Some(0), Some(2)].map(|seen| m.update(seen))),
        format!(
            "guard is false: {rule}; guard is true: {rule}; fire {rule}; take `=> Chase`; exit Idle; enter Chase"
        )
    );
}

#[test]
fn an_error_is_followed_by_the_rule_that_takes_it() {
    state_machine! {
        machine M {
            error: u8;
            state A {
                run { Err(7)?; }
                on_error 1 => A;
                on_error 2 if true => A;
                on_error code if code > 9 => A;
                on_error _ => B;
            }
            state B;
        }
    }
    let mut m = M::new().unwrap();
    assert_eq!(
        steps(|| m.update()),
        "error in A: 7; run of A ended; guard is false: `on_error code if code > 9`; \
         fire `on_error _`; take `=> B`; exit A; enter B"
    );
}

state_machine! {
    machine Buffer(ready: bool) {
        update(dt: Duration);
        events: char;
        state Air { defer 'j' for 20ms; on 'l' => Ground; }
        state Ground { on 'j' if ready {} }
    }
}

#[test]
fn a_kept_event_is_reported_when_what_becomes_of_it_changes() {
    let mut m = Buffer::new(false);
    let all = steps(|| {
        m.send(false, 'j');
        m.update(false, ms(1));
        m.send(false, 'l');
        m.update(false, ms(1));
        m.update(false, ms(1));
        m.update(true, ms(1));
    });
    assert_eq!(
        all.replace(" for 20ms", ""),
        "event 'j'; fire `defer 'j'`; deferred 'j'; \
         event 'l'; fire `on 'l'`; take `=> Ground`; exit Air; enter Ground; handled 'l'; \
         deferred event 'j'; guard is false: `on 'j' if ready`; \
         ignored 'j' in Ground: a guard refused; it stays deferred; \
         deferred event 'j'; guard is true: `on 'j' if ready`; fire `on 'j' if ready`; handled 'j'"
    );
}

#[test]
fn an_event_expires_in_an_update() {
    let mut m = Buffer::new(false);
    m.send(false, 'j');
    assert_eq!(steps(|| m.update(false, ms(30))), "expired 'j'");
    assert_eq!(m.report().state("Air").unwrap().elapsed, Some(ms(30)));
}

#[test]
fn asking_first_is_no_step() {
    state_machine! { #[can_send] machine M { events: u8; state A { on n if n > 0 => A; } } }
    let mut m = M::new();
    assert_eq!(steps(|| assert!(m.can_send(&1))), "");
}

#[test]
fn a_report_shows_timers_that_carry_time() {
    state_machine! { #[carry_time] machine M { update(dt: Duration); state A { every 30ms {} } } }
    let mut m = M::new();
    assert_eq!(
        steps(|| m.update(ms(70))),
        "fire `every 30ms`; fire `every 30ms`"
    );
    assert_eq!(
        m.report().state("A").unwrap().timers[0].left,
        TimeLeft::Time(ms(20))
    );
}

#[test]
fn a_dt_of_another_type_gives_no_time() {
    type Duration = f32;
    state_machine! { machine Named { update(dt: Duration); state A; } }
    state_machine! { machine Float { update(dt: f32); state A; } }
    let mut named = Named::new();
    named.update(0.5);
    let mut float = Float::new();
    float.update(0.5);
    for report in [named.report(), float.report()] {
        assert_eq!(report.state("A").unwrap().elapsed, None);
    }
}
