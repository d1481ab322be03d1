//! The cutscene, from top to bottom, and the steps that it is made of.

use std::time::Duration;

use crate::stage::{Actor, Stage};

const KNIGHT_MARK: f32 = 18.0;
const SMITH_MARK: f32 = 21.0;
const STRIDE: Duration = Duration::from_millis(1500);
const HURRY: Duration = Duration::from_millis(800);

statechart_runtime::sequence! {
    #[cfg_attr(feature = "serde", snapshot)]
    pub fn meeting(gift: String) |stage: &mut Stage| {
        let mut is_accepted: bool = true;
        stage.letterbox = true;
        // Watched or skipped, the scene leaves the world as its end does.
        finally!({
            stage.letterbox = false;
            stage.knight.x = KNIGHT_MARK;
            stage.smith.x = SMITH_MARK;
            if is_accepted {
                stage.knight.items.push(gift);
            }
        });

        all!({ run!(walk_to(KNIGHT_MARK, STRIDE), &mut stage.knight) }, {
            wait!(0.5s);
            run!(walk_to(SMITH_MARK, HURRY), &mut stage.smith);
        });
        run!(say("Smith: You came. I finished it last night.".into()));

        let answer = run!(ask("Smith: Will you take it? 1. Yes 2. No".into(), 2));
        is_accepted = answer != Some(2);
        let reply = match answer {
            Some(1) => "Knight: Gladly.",
            Some(_) => "Knight: Keep it for a better knight.",
            None => "Smith: Speechless, eh? Take it anyway.",
        };
        run!(say(reply.into()));
    }

    #[cfg_attr(feature = "serde", snapshot)]
    fn walk_to(mark: f32, time: Duration) |actor: &mut Actor| {
        actor.walking = true;
        finally!({ actor.walking = false });
        let start: f32 = actor.x;
        over!(time, |t| actor.x = start + (mark - start) * t);
    }

    /// Shows a line until the player presses the button.
    #[cfg_attr(feature = "serde", snapshot)]
    pub fn say(line: String) |stage: &mut Stage| {
        stage.dialogue = Some(line);
        finally!({ stage.dialogue = None });
        wait!(until stage.pressed);
    }

    /// Gives the number of the player's answer, unless the player takes too long.
    #[cfg_attr(feature = "serde", snapshot)]
    fn ask(question: String, answers: usize) |stage: &mut Stage| -> Option<usize> {
        stage.dialogue = Some(question);
        finally!({ stage.dialogue = None });
        race!(
            {
                wait!(until let Some(choice) = stage.choice && (1..=answers).contains(&choice));
                return Some(choice);
            },
            { wait!(8s) }
        );
        None
    }
}
