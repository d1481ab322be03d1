//! The cutscene, played with scripted presses.

use std::time::Duration;

use statechart_runtime::Sequence;

use crate::scene;
use crate::stage::Stage;
#[cfg(feature = "serde")]
use crate::{patched, shipped};

const TICK: Duration = Duration::from_millis(100);
const TIDY: &str = " ..................K..S..................  ";

/// The frame, and the number chosen on it. Each choice is also a press.
type Input = (u32, usize);

/// Plays until the scene ends or is skipped. Gives the lines shown, the frames played, and whether
/// the knight has the sword.
fn play(inputs: &[Input], skip: u32) -> (Vec<String>, u32, bool) {
    let mut stage = Stage::new();
    let mut scene = scene::meeting("sword".into());
    let mut lines = Vec::new();
    let mut frame = 1;
    while scene.update(&mut stage, TICK).is_running() && frame < skip {
        assert!(stage.letterbox);
        lines.extend(stage.dialogue.clone());
        frame += 1;
        stage.choice = inputs.iter().find(|it| it.0 == frame).map(|it| it.1);
        stage.pressed = stage.choice.is_some();
    }
    scene.cancel(&mut stage);
    assert_eq!(stage.to_string(), TIDY);
    lines.dedup();
    (lines, frame, stage.knight.items == ["sword"])
}

#[test]
fn the_answer_decides_the_reply_and_the_gift() {
    for (answer, reply, is_given) in [
        (1, "Knight: Gladly.", true),
        (2, "Knight: Keep it for a better knight.", false),
    ] {
        let (lines, frames, has_sword) =
            play(&[(5, 0), (40, 0), (41, 7), (42, answer), (43, 0)], 999);
        assert_eq!(lines[2..], [reply]);
        assert_eq!((frames, has_sword), (43, is_given));
    }
}

#[test]
fn the_question_times_out() {
    let (lines, frames, has_sword) = play(&[(20, 0), (101, 0)], 999);
    assert_eq!(lines[2..], ["Smith: Speechless, eh? Take it anyway."]);
    assert_eq!((frames, has_sword), (101, true));
}

#[test]
fn a_skip_on_any_frame_leaves_the_world_as_the_end_does() {
    for skip in 1..110 {
        let (_, frames, has_sword) = play(&[(20, 0)], skip);
        assert_eq!((frames, has_sword), (skip, true));
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_save_in_the_middle_of_a_walk_goes_on_from_there() {
    let mut stage = Stage::new();
    let mut scene = scene::meeting("sword".into());
    for _ in 0..9 {
        scene.update(&mut stage, TICK);
    }
    assert!(stage.knight.walking && stage.smith.walking);
    let text = serde_json::to_string(&(&stage, &scene)).unwrap();
    let (mut loaded_stage, mut loaded): (Stage, scene::meeting) =
        serde_json::from_str(&text).unwrap();
    for _ in 0..10 {
        scene.update(&mut stage, TICK);
        loaded.update(&mut loaded_stage, TICK);
        assert_eq!(loaded_stage.to_string(), stage.to_string());
    }
    assert_eq!(loaded_stage.knight.x, 18.0);
}

#[cfg(feature = "serde")]
#[test]
fn the_patched_story_opens_a_save_from_every_frame() {
    let mut stage = Stage::new();
    let mut story = shipped::Story::unstarted();
    let press = |stage: &mut Stage, frame: u32| {
        stage.pressed = frame.is_multiple_of(3);
        stage.choice = stage.pressed.then_some(1);
    };
    let mut futures = Vec::new();
    let mut frame = 0;
    while story.update(&mut stage, TICK).is_running() {
        frame += 1;
        press(&mut stage, frame);
        let save = serde_json::to_string(&(&stage, &story)).unwrap();
        let (mut stage, mut story): (Stage, patched::Story) = serde_json::from_str(&save).unwrap();
        let mut lines = Vec::from_iter(stage.dialogue.clone());
        for frame in 1..100 {
            press(&mut stage, frame);
            story.update(&mut stage, TICK);
            lines.extend(stage.dialogue.clone());
        }
        assert!(story.is_finished());
        assert_eq!(stage.knight.items, ["sword"]);
        lines.dedup();
        let first_word = |line: &String| line.split([' ', '.']).nth(1).unwrap().to_owned();
        futures.push(Vec::from_iter(lines.iter().map(first_word)).join(" "));
    }
    futures.dedup();
    assert_eq!(
        futures,
        [
            "You Will Gladly One Mind Farewell",
            "Will Gladly One Mind Farewell",
            "Gladly One Mind Farewell",
            "Mind Farewell",
            "Farewell Mind Farewell",
            "Mind Farewell",
        ]
    );
}
