//! A machine as a component, and the systems that drive it.

use std::time::Duration;

use bevy_ecs::prelude::*;
use statechart_runtime::state_machine;

use crate::world::{Alerted, FrameTime, Hidden, Journal, Noise, Player, Position, Route};

const SIGHT: f32 = 4.0;
const HEARING: f32 = 12.0;
const REACH: f32 = 0.5;

/// The players who can be seen. `Without<Enemy>` keeps it apart from the enemies' `&mut Position`.
type Targets<'w, 's> = Query<'w, 's, (Entity, &'static Position), Visible>;
type Visible = (With<Player>, Without<Hidden>, Without<Enemy>);

fn spot(targets: &Targets, from: Position) -> Option<(Entity, f32)> {
    let mut places = targets.iter().map(|(player, at)| (player, at.0));
    places.find(|&(_, at)| from.distance(at) <= SIGHT)
}

state_machine! {
    /// Patrols, investigates noises and chases a player in sight.
    ///
    /// The position is lent as a `Mut`, so that it counts as changed only when a block moves it.
    #[snapshot]
    #[derive(Component)]
    pub machine Enemy(commands: &mut Commands, me: Entity, position: &mut Mut<Position>) {
        update(route: &Route, targets: &Targets, dt: Duration);
        events { Heard(f32) }

        on_transition(from, to) {
            commands.queue(move |world: &mut World| {
                let name = world.get::<Name>(me).map_or("an enemy", Name::as_str);
                let line = format!("{name}: {from} -> {to}");
                world.resource_mut::<Journal>().0.push(line);
            });
        }

        state Watchful {
            when let Some((_, at)) = spot(targets, **position) => Chase(at);
            on Heard(at) if position.distance(at) <= HEARING => Investigate(at);

            state Patrol {
                let end: usize = 0;
                execute {
                    if position.approach(route.0[*end], 1.0, dt) {
                        *end = 1 - *end;
                    }
                }
            }
            state Investigate(place: f32) {
                run {
                    step!(|_| position.approach(*place, 2.0, dt));
                    wait!(2s);
                }
                done => Patrol;
            }
        }
        state Chase(last_seen: f32) {
            enter { commands.entity(me).insert(Alerted); }
            // Loading runs no `enter`.
            on_load { commands.entity(me).insert(Alerted); }
            exit { commands.entity(me).remove::<Alerted>(); }
            execute {
                let Some((player, at)) = spot(targets, **position) else {
                    goto!(Investigate(*last_seen))
                };
                *last_seen = at;
                position.approach(at, 3.0, dt);
                if position.distance(at) <= REACH {
                    commands.entity(player).try_despawn();
                    goto!(Patrol)
                }
            }
        }
    }
}

/// Marks the machine as changed only if `call` leaves it in another state.
fn call_quietly(enemy: &mut Mut<Enemy>, call: impl FnOnce(&mut Enemy)) {
    let before = enemy.state();
    call(enemy.bypass_change_detection());
    if enemy.state() != before {
        enemy.set_changed();
    }
}

/// Runs after `think`, since an event happens where the last update ended.
pub fn hear(
    mut commands: Commands,
    mut noises: MessageReader<Noise>,
    mut enemies: Query<(Entity, &mut Enemy, &mut Position)>,
) {
    for &Noise(at) in noises.read() {
        for (me, mut enemy, mut position) in &mut enemies {
            call_quietly(&mut enemy, |enemy| {
                enemy.send(&mut commands, me, &mut position, EnemyEvent::Heard(at));
            });
        }
    }
}

pub fn think(
    mut commands: Commands,
    time: Res<FrameTime>,
    targets: Targets,
    mut enemies: Query<(Entity, &mut Enemy, &mut Position, &Route)>,
) {
    for (me, mut enemy, mut position, route) in &mut enemies {
        call_quietly(&mut enemy, |enemy| {
            enemy.update(&mut commands, me, &mut position, route, &targets, time.0);
        });
    }
}
