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
