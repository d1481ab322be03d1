//! `examples/cutscene`, played with scripted presses.

#[path = "../../examples/cutscene/scene.rs"]
mod scene;
#[path = "../../examples/cutscene/stage.rs"]
pub mod stage;

use statechart_runtime::Sequence;

use self::stage::Stage;
use crate::support::TICK;

const TIDY: &str = " ..................K..S..................  ";

/// The lines shown, and the frames played, before the scene ends or is skipped.
fn play(presses: &[u32], skip: u32) -> (Vec<String>, u32) {
    let (mut stage, mut scene) = (Stage::new(), scene::meeting("sword".into()));
    let (mut lines, mut frame) = (Vec::new(), 1);
    while scene.update(&mut stage, TICK).is_running() && frame < skip {
        assert!(stage.letterbox);
        lines.extend(stage.dialogue.clone());
        frame += 1;
        stage.pressed = presses.contains(&frame);
    }
    scene.cancel(&mut stage);
    assert_eq!(stage.to_string(), TIDY);
    assert_eq!(stage.knight.items, ["sword"]);
    lines.dedup();
    (lines, frame)
}

#[test]
fn each_line_waits_for_a_press() {
    let (lines, frames) = play(&[5, 40, 41, 42], 999);
    assert_eq!(lines[1..], ["Smith: Will you take it?", "Knight: Gladly."]);
    assert_eq!(frames, 42);
}

#[test]
fn the_question_times_out() {
    let (lines, frames) = play(&[20, 51], 999);
    assert_eq!(lines[2..], ["Smith: Speechless, eh? Take it anyway."]);
    assert_eq!(frames, 51);
}

#[test]
fn a_skip_on_any_frame_leaves_the_world_tidy() {
    for skip in 1..60 {
        assert_eq!(play(&[20], skip).1, skip);
    }
}
