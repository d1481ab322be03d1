use bevy_ecs::prelude::*;

use crate::enemy::{Enemy, EnemyState};
use crate::script::Script;
use crate::world::{Alerted, Hidden, Journal, Player, Position};
use crate::{FRAMES, level};

#[test]
fn the_near_guard_investigates_loses_the_trail_and_catches_the_burglar() {
    let (mut world, mut schedule) = level();
    for _ in 0..FRAMES {
        schedule.run(&mut world);
        for (enemy, alerted) in world.query::<(&Enemy, Has<Alerted>)>().iter(&world) {
            assert_eq!(alerted, enemy.is_in(EnemyState::Chase));
        }
    }
    let states = [
        "Patrol",
        "Investigate",
        "Patrol",
        "Chase",
        "Investigate",
        "Patrol",
        "Chase",
        "Patrol",
    ];
    let moves = states
        .windows(2)
        .map(|pair| format!("near guard: {} -> {}", pair[0], pair[1]));
    assert_eq!(world.resource::<Journal>().0, Vec::from_iter(moves));
    assert_eq!(world.query::<&Player>().iter(&world).count(), 0);
}

#[test]
fn a_script_that_ends_cleans_up_and_is_removed() {
    let (mut world, mut schedule) = level();
    let burglar = world
        .query_filtered::<Entity, With<Script>>()
        .single(&world)
        .unwrap();
    world.entity_mut(burglar).remove::<Player>();
    let mut phases = Vec::new();
    for _ in 0..FRAMES {
        schedule.run(&mut world);
        let burglar = world.entity(burglar);
        phases.push((burglar.contains::<Script>(), burglar.contains::<Hidden>()));
    }
    phases.dedup();
    assert_eq!(phases, [(true, false), (true, true), (false, false)]);
    assert_eq!(world.get::<Position>(burglar).unwrap().0, 7.0);
}

#[test]
fn a_guard_is_marked_as_changed_only_with_its_state() {
    let (mut world, mut schedule) = level();
    schedule.run(&mut world);
    let mut changes = 0;
    for _ in 1..FRAMES {
        world.clear_trackers();
        schedule.run(&mut world);
        let mut guards = world.query::<Ref<Enemy>>();
        changes += guards.iter(&world).filter(Ref::is_changed).count();
    }
    assert_eq!(changes, world.resource::<Journal>().0.len());
}

#[test]
fn a_guard_that_is_loaded_in_a_chase_gets_its_marker_back() {
    let (mut world, mut schedule) = level();
    let mut chasers = world.query_filtered::<(Entity, &Enemy), With<Alerted>>();
    let (guard, save) = loop {
        schedule.run(&mut world);
        if let Ok((guard, enemy)) = chasers.single(&world) {
            break (guard, serde_json::to_string(enemy).unwrap());
        }
    };
    let loaded: Enemy = serde_json::from_str(&save).unwrap();
    world.entity_mut(guard).remove::<Alerted>().insert(loaded);
    schedule.run(&mut world);
    assert_eq!(chasers.single(&world).unwrap().0, guard);
}
