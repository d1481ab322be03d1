//! Guards and a burglar on `bevy_ecs`, with no window: `cargo run -p statechart-bevy`.

mod enemy;
mod script;
#[cfg(test)]
mod tests;
mod world;

use std::time::Duration;

use bevy_ecs::message::{MessageRegistry, message_update_system};
use bevy_ecs::prelude::*;

use enemy::Enemy;
use world::{FrameTime, Journal, Noise, Player, Position, Route};

const FRAMES: u32 = 1000;

fn level() -> (World, Schedule) {
    let mut world = World::new();
    world.insert_resource(FrameTime(Duration::from_millis(20)));
    world.init_resource::<Journal>();
    MessageRegistry::register_message::<Noise>(&mut world);

    // An unstarted machine needs no context: it enters `Patrol` in the first system that uses it.
    for (name, route) in [("near guard", [10.0, 14.0]), ("far guard", [40.0, 44.0])] {
        world.spawn((
            Name::new(name),
            Enemy::unstarted(),
            Position(route[1]),
            Route(route),
        ));
    }
    world.spawn((Player, Position(0.0), script::burglary()));

    let mut schedule = Schedule::default();
    schedule.add_systems(
        (
            message_update_system,
            script::play,
            enemy::think,
            enemy::hear,
        )
            .chain(),
    );
    (world, schedule)
}

fn main() {
    let (mut world, mut schedule) = level();
    for frame in 1..=FRAMES {
        schedule.run(&mut world);
        for line in world.resource_mut::<Journal>().0.drain(..) {
            println!("frame {frame:4}: {line}");
        }
    }
}
