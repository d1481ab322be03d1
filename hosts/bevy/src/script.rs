//! A sequence as a component, and the system that plays it.

use std::time::Duration;

use bevy_ecs::prelude::*;
use statechart_runtime::{Sequence, sequence};

use crate::world::{FrameTime, Hidden, Noise, Position};

/// What a script is lent on each frame.
pub struct Actor<'a> {
    commands: EntityCommands<'a>,
    position: Mut<'a, Position>,
}

#[derive(Component)]
pub struct Script(Box<dyn for<'a> Sequence<Actor<'a>> + Send + Sync>);

/// Throws a stone, walks in until the guard gives chase, hides, and comes out too early.
pub fn burglary() -> Script {
    Script(Box::new(sequence!(|actor: &mut Actor, dt: Duration| {
        wait!(1s);
        actor.commands.commands().write_message(Noise(16.0));
        wait!(6s);
        step!(|_| actor.position.approach(7.0, 2.0, dt));
        actor.commands.insert(Hidden);
        finally!({
            actor.commands.remove::<Hidden>();
        });
        wait!(6s);
    })))
}

pub fn play(
    mut commands: Commands,
    time: Res<FrameTime>,
    mut scripts: Query<(Entity, &mut Script, &mut Position)>,
) {
    for (entity, mut script, position) in &mut scripts {
        let commands = commands.entity(entity);
        let mut actor = Actor { commands, position };
        if script.0.update(&mut actor, time.0).is_finished() {
            actor.commands.remove::<Script>();
        }
    }
}
