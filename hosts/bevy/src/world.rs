//! The components and resources that a game would have with or without state machines.

use std::time::Duration;

use bevy_ecs::prelude::*;

/// The length of a frame. A whole game reads `Time::delta` instead.
#[derive(Resource)]
pub struct FrameTime(pub Duration);

/// What has happened, in order.
#[derive(Resource, Default)]
pub struct Journal(pub Vec<String>);

/// Metres along a corridor.
#[derive(Component, Clone, Copy)]
pub struct Position(pub f32);

impl Position {
    /// Moves at `speed` metres a second, and says whether it has arrived.
    pub fn approach(&mut self, goal: f32, speed: f32, dt: Duration) -> bool {
        let step = speed * dt.as_secs_f32();
        self.0 = goal.clamp(self.0 - step, self.0 + step);
        self.0 == goal
    }

    pub fn distance(self, to: f32) -> f32 {
        (self.0 - to).abs()
    }
}

/// The two ends of an enemy's patrol.
#[derive(Component)]
pub struct Route(pub [f32; 2]);

#[derive(Component)]
pub struct Player;

/// On a player whom no enemy can see.
#[derive(Component)]
pub struct Hidden;

/// On an enemy that is giving chase, for other systems to filter by.
#[derive(Component)]
pub struct Alerted;

/// A sound, and where it was made.
#[derive(Message)]
pub struct Noise(pub f32);
