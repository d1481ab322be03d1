//! Traits of machines, and the one trait that every machine has.

use statechart_runtime::traits::Machine;

use crate::support::*;

struct Blow(u8);

state_machine! {
    #[can_send]
    trait Style(health: &mut u8) {
        new(reach: u8);
        update(dt: Duration);
        events: Blow;
        error: String;
        view draw(names: &mut Vec<String>);
    }
}

state_machine! {
    #[can_send]
    machine Melee(health: &mut u8): Style {
        new(reach: u8);
        update(dt: Duration);
        events: Blow;
        error: String;
        view draw(names: &mut Vec<String>);
        let length: u8 = reach;
        state Swinging {
            draw { names.push(format!("melee{length}")); }
            exit { log("<Swinging"); }
            on Blow(damage) { *health = health.checked_sub(damage).ok_or("dead")?; }
            after 100ms => Over;
        }
        final Over;
    }
}

state_machine! {
    #[can_send]
    machine Ranged(health: &mut u8): Style {
        new(reach: u8);
        update(dt: Duration);
        events: Blow;
        error: String;
        view draw(names: &mut Vec<String>);
        state Aiming { draw { names.push("ranged".into()); } }
    }
}

state_machine! {
    machine Enemy<S: Style>(health: &mut u8) {
        update(dt: Duration);
        events: Blow;
        error: String;
        view draw(names: &mut Vec<String>);
        state Fighting {
            machine style: S(health) { new(3); update(dt); events; view draw(names); }
            on _ { log(format!("missed:{}", style.state_name())); }
            done => Resting;
        }
        state Resting;
    }
}

fn boxed<S: Style + 'static>(health: &mut u8) -> Box<dyn Style> {
    Box::new(S::new(health, 2).unwrap())
}

#[test]
fn a_box_holds_any_machine_of_a_trait() {
    let health = &mut 5;
    let mut styles = [boxed::<Melee>(health), boxed::<Ranged>(health)];
    let mut names = Vec::new();
    styles.iter().for_each(|style| style.draw(&mut names));
    assert_eq!(names, ["melee2", "ranged"]);
    assert_eq!(
        styles.each_ref().map(|style| style.name()),
        ["Melee", "Ranged"]
    );
    assert_eq!(
        styles
            .each_mut()
            .map(|style| style.can_send(health, &Blow(1))),
        [true, false]
    );

    let [melee, ranged] = &mut styles;
    assert!(melee.send(health, Blow(2)).unwrap().is_handled());
    assert_eq!(melee.send(health, Blow(9)).err().as_deref(), Some("dead"));
    assert_eq!(
        logs(melee.update(health, ms(100)), "<Swinging"),
        Ok(Status::Finished)
    );
    assert_eq!(ranged.stop(health), Ok(()));
    assert_eq!((*health, ranged.is_finished()), (3, true));
}

#[test]
fn a_type_parameter_can_be_an_inner_machine() {
    let health = &mut 5;
    let mut grunt = Enemy::<Melee>::new(health).unwrap();
    let mut archer = Enemy::<Ranged>::new(health).unwrap();
    let mut names = Vec::new();
    grunt.draw(&mut names);
    archer.draw(&mut names);
    assert_eq!(names, ["melee3", "ranged"]);

    assert!(logs(archer.send(health, Blow(1)), "missed:Aiming").is_ok());
    assert!(logs(grunt.send(health, Blow(1)), "").is_ok());
    assert_eq!(grunt.send(health, Blow(9)).err().as_deref(), Some("dead"));
    assert_eq!(grunt.next_deadline(), Some(ms(100)));
    assert!(logs(grunt.update(health, ms(100)), "<Swinging").is_ok());
    assert_eq!((grunt.state(), *health), (EnemyState::Resting, 4));
}

#[test]
fn a_trait_may_be_generic_and_take_any_context() {
    state_machine! { trait Source<T>(sink: &mut impl Extend<T>) {} }
    state_machine! {
        machine Ones(sink: &mut impl Extend<u8>): Source<u8> {
            state Only { enter { sink.extend([0]); } execute { sink.extend([1]); } exit { sink.extend([2]); } }
        }
    }
    state_machine! {
        machine Pump<S>(bytes: &mut Vec<u8>) where S: Source<u8> { state Only { machine source: S(bytes); } }
    }
    let mut bytes = Vec::new();
    let mut pump = Pump::<Ones>::new(&mut bytes);
    pump.update(&mut bytes);
    pump.stop(&mut bytes);
    assert_eq!(bytes, [0, 1, 2]);
}

state_machine! {
    machine Kettle(beeps: &mut u32) {
        update(dt: Duration);
        #[scope]
        state On { state Heating { execute { *beeps += 1; } after 100ms => Off; } }
        final Off;
    }
}

#[test]
fn every_machine_is_a_dyn_machine() {
    let mut beeps = 0;
    let mut kettle = Kettle::new(&mut beeps);
    let any: &dyn Machine = &kettle;
    assert_eq!(
        (any.name(), any.state_name(), any.is_finished()),
        ("Kettle", "On::Heating", false)
    );
    assert!(format!("{any:?}").contains("Heating"));

    assert_eq!(any.next_deadline(), Some(ms(100)));
    assert!(kettle.update(&mut beeps, ms(100)).is_finished());
    assert_eq!(kettle.state_name(), "Off");
}

#[test]
fn a_users_method_of_the_same_name_keeps_its_meaning() {
    state_machine! { machine Named { view state_name(); state Only { state_name { log("view"); } } } }
    impl Named {
        fn name(&self) -> u8 {
            7
        }
    }
    let named = Named::new();
    logs(named.state_name(), "view");
    assert_eq!((named.name(), Machine::name(&named)), (7, "Named"));
}
