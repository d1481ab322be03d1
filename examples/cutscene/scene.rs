//! The cutscene, from top to bottom.

use std::time::Duration;

use statechart_runtime::{Sequence, sequence};

use crate::stage::{Actor, Stage};

pub const KNIGHT_MARK: f32 = 18.0;
pub const SMITH_MARK: f32 = 21.0;

pub fn meeting(gift: String) -> impl Sequence<Stage> {
    sequence!(move(gift) |stage: &mut Stage| {
        stage.letterbox = true;
        // Watched or skipped, the scene leaves the world in the same state.
        finally!({
            stage.letterbox = false;
            stage.knight.x = KNIGHT_MARK;
            stage.smith.x = SMITH_MARK;
            stage.knight.items.push(gift);
        });

        all!(
            { run!(walk_to(KNIGHT_MARK, 1500), &mut stage.knight) },
            {
                wait!(0.5s);
                run!(walk_to(SMITH_MARK, 800), &mut stage.smith);
            }
        );
        run!(say("Smith", "You came. I finished it last night."));

        let mut answered = false;
        race!(
            {
                run!(say("Smith", "Will you take it?"));
                answered = true;
            },
            { wait!(3s) }
        );
        if answered {
            run!(say("Knight", "Gladly."));
        } else {
            run!(say("Smith", "Speechless, eh? Take it anyway."));
        }
    })
}

fn walk_to(mark: f32, millis: u64) -> impl Sequence<Actor> {
    sequence!(|actor: &mut Actor| {
        actor.walking = true;
        finally!({ actor.walking = false });
        let start = actor.x;
        over!(Duration::from_millis(millis), |t| {
            actor.x = start + (mark - start) * t;
        });
    })
}

/// Shows a line until the player presses the button.
fn say(speaker: &'static str, line: &'static str) -> impl Sequence<Stage> {
    sequence!(|stage: &mut Stage| {
        stage.dialogue = Some(format!("{speaker}: {line}"));
        finally!({ stage.dialogue = None });
        wait!(until stage.pressed);
    })
}
