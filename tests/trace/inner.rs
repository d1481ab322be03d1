//! Machines inside machines.

use statechart_runtime::traits::Machine;

use crate::support::*;

state_machine! { trait Style { events: char; } }

state_machine! {
    machine Swing: Style {
        events: char;
        state Windup { defer 'd'; on 'g' => Landed; after 9 frames => Landed; }
        final Landed;
    }
}

state_machine! {
    machine Hero<S: Style> {
        events: char;
        state Attack { machine swing: S { events; } defer 'k' for 50 frames; on 'q' => Idle; done => Idle; }
        state Idle;
    }
}

#[test]
fn an_inner_machine_reports_within_its_outer_ones_steps() {
    assert_eq!(
        steps_by_machine(Hero::<Swing>::new),
        "Hero: enter Attack; Swing: enter Windup"
    );
    let mut hero = Hero::<Swing>::new();
    assert_eq!(
        steps_by_machine(|| hero.send('d')),
        "Hero: event 'd'; Swing: event 'd'; Swing: fire `defer 'd'`; Swing: deferred 'd'; Hero: deferred 'd'"
    );
    assert_eq!(
        steps_by_machine(|| hero.send('q')),
        "Hero: event 'q'; Swing: event 'q'; Swing: ignored 'q' in Windup: no rule matches; \
         Hero: fire `on 'q'`; Hero: take `=> Idle`; Swing: exit Windup; Swing: finished; \
         Hero: exit Attack; Hero: enter Idle; Hero: handled 'q'; \
         Hero: deferred event 'd'; Hero: ignored 'd' in Idle: no rule matches"
    );
}

#[test]
fn an_event_that_an_inner_guard_refuses_is_ignored_for_that_reason() {
    state_machine! { machine Bolt { events: char; state Shut { on 'o' if false {} } } }
    state_machine! { machine Lock { events: char; state In { machine bolt: Bolt { events; } } } }
    state_machine! { machine Safe { events: char; state Out { machine lock: Lock { events; } } } }
    let mut safe = Safe::new();
    assert!(steps(|| safe.send('o')).ends_with("ignored 'o' in Out: a guard refused"));
    assert!(steps(|| safe.send('x')).ends_with("ignored 'x' in Out: no rule matches"));
}

#[test]
fn each_step_of_an_inner_machine_names_the_outer_one() {
    let mut hero = Hero::<Swing>::new();
    hero.set_name("player");
    let all = capture(|| _ = hero.send('g'));
    let (inner, outer): (Vec<_>, Vec<_>) = all
        .iter()
        .partition(|step| step.instance.chart.name == "Swing");
    let holder = &outer[0].instance;
    assert!(outer.iter().all(|step| step.outer.is_none()));
    assert!(
        inner
            .iter()
            .all(|step| step.outer.as_ref().unwrap().number == holder.number)
    );
    assert_eq!(
        inner.last().unwrap().to_string(),
        format!(
            "{} in Hero#{} \"player\", frame 0: finished in Landed",
            inner[0].instance, holder.number
        )
    );
    assert_eq!(outer.last().unwrap().kind.to_string(), "enter Idle");
}

#[test]
fn a_kept_event_that_an_inner_machine_is_offered_on_each_update_is_no_news() {
    let mut hero = Hero::<Swing>::new();
    let all = steps_by_machine(|| {
        hero.send('k');
        for _ in 0..5 {
            hero.update();
        }
    });
    assert_eq!(
        all.replace(" for 50 frames", ""),
        "Hero: event 'k'; Swing: event 'k'; Swing: ignored 'k' in Windup: no rule matches; \
         Hero: fire `defer 'k'`; Hero: deferred 'k'"
    );
}

#[test]
fn a_report_includes_the_inner_machine_and_works_through_any_trait() {
    let mut hero = Hero::<Swing>::new();
    hero.update();
    hero.send('d');
    let machine: &dyn Machine = &hero;
    assert_eq!(
        without_locations(&machine.report().to_string()),
        "Hero (1 frame)
  Attack (1 frame)
    machine Swing (1 frame)
      Windup (1 frame)
        8 frames left of `after 9 frames`
      deferred 'd'"
    );
    let style: Box<dyn Style> = Box::new(Swing::new());
    assert_eq!(style.chart().name, "Swing");
}
