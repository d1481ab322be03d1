use statechart_runtime::Outcome;

use crate::hero::HeroEvent::{Crouch, Dodge, Fire, Hit, Jump};
use crate::hero::HeroState::{self, *};
use crate::hero::{CRAWL_SPEED, DODGE_SPEED, RUN_SPEED};
use crate::{Game, play};

const BEFORE_THE_PIT: f32 = 11.0;
const IN_THE_OPEN: f32 = 30.0;

impl Game {
    fn frames(&mut self, count: u32) {
        (0..count).for_each(|_| self.frame());
    }

    fn frames_until(&mut self, state: HeroState) -> u32 {
        let found = (1..500).find(|_| {
            self.frame();
            self.hero.is_in(state)
        });
        found.unwrap_or_else(|| panic!("never {state}: {:?}", self.hero))
    }
}

fn off_the_ledge() -> Game {
    let mut game = Game::new(BEFORE_THE_PIT);
    game.stick = 1.0;
    game.frames_until(Air);
    game
}

fn jumping() -> Game {
    let mut game = Game::new(IN_THE_OPEN);
    game.send(Jump);
    game
}

#[test]
fn a_jump_counts_for_100_ms_past_a_ledge() {
    for late in 0..10 {
        let mut game = off_the_ledge();
        game.frames(late);
        game.send(Jump);
        assert_eq!(game.body.vy > 0.0, late < 5, "{late} frames late");
        game.frames(100);
        assert_eq!(game.hero.state(), if late < 5 { Running } else { Dead });
    }
}

#[test]
fn a_jump_gives_no_coyote_time() {
    for late in 1..30 {
        let mut game = jumping();
        game.frames(late);
        let before = game.body.vy;
        game.send(Jump);
        assert_eq!(game.body.vy, before, "{late} frames into the jump");
    }
}

#[test]
fn a_jump_is_kept_for_120_ms_before_landing() {
    let flight = jumping().frames_until(Ground);
    for early in 1..12 {
        let mut game = jumping();
        game.frames(flight - early);
        game.send(Jump);
        game.frames(early);
        let expected = if early <= 6 { Rising } else { Idle };
        assert_eq!(game.hero.state(), expected, "{early} frames early");
    }
}

#[test]
fn a_second_press_renews_the_buffer_and_gives_one_jump() {
    let flight = jumping().frames_until(Ground);
    let mut game = jumping();
    game.frames(flight - 8);
    for _ in 0..2 {
        game.send(Jump);
        game.frames(4);
    }
    assert_eq!(game.hero.state(), Rising);
    assert_eq!(game.frames_until(Ground), flight);
}

#[test]
fn two_presses_in_the_buffer_give_one_jump() {
    let flight = jumping().frames_until(Ground);
    let mut game = jumping();
    game.frames(flight - 2);
    for _ in 0..2 {
        assert!(matches!(game.send(Jump), Outcome::Deferred));
        game.frame();
    }
    assert_eq!(game.hero.state(), Rising);
    assert_eq!(game.frames_until(Ground), flight);
}

#[test]
fn nothing_interrupts_a_dodge() {
    let mut game = Game::new(IN_THE_OPEN);
    game.send(Dodge);
    game.stick = -1.0;
    for _ in 0..12 {
        for event in [Hit, Crouch, Dodge] {
            assert!(matches!(game.send(event), Outcome::Ignored(_)));
        }
        assert_eq!((game.hero.state(), game.body.vx), (Dodging, DODGE_SPEED));
        game.frame();
    }
    assert_eq!((game.hero.state(), game.body.health), (Idle, 3));
}

#[test]
fn a_jump_and_a_shot_wait_for_the_end_of_a_dodge() {
    let mut game = Game::new(IN_THE_OPEN);
    game.send(Dodge);
    assert!(matches!(game.send(Jump), Outcome::Deferred));
    assert!(matches!(game.send(Fire), Outcome::Deferred));
    game.frames(11);
    assert_eq!((game.leaves(), game.body.shots), (vec![Dodging, Ready], 0));
    game.frame();
    assert_eq!((game.leaves(), game.body.shots), (vec![Rising, Recoil], 1));
}

#[test]
fn a_dodge_off_a_ledge_gives_no_coyote_time() {
    let mut game = Game::new(BEFORE_THE_PIT);
    game.send(Dodge);
    game.frames(12);
    assert_eq!(game.hero.state(), Falling);
}

#[test]
fn hit_stun_returns_to_the_stance_it_interrupted() {
    for (stance, stick, speed) in [
        (Idle, 0.0, 0.0),
        (Running, 1.0, RUN_SPEED),
        (Crouching, 1.0, CRAWL_SPEED),
    ] {
        let mut game = Game::new(IN_THE_OPEN);
        game.stick = stick;
        if stance == Crouching {
            game.send(Crouch);
        }
        game.frame();
        game.send(Hit);
        for event in [Jump, Dodge, Fire, Hit] {
            assert!(matches!(game.send(event), Outcome::Ignored(_)));
        }
        assert_eq!(game.frames_until(InControl), 20);
        assert_eq!((game.hero.state(), game.body.health), (stance, 2));
        assert!(game.body.x < IN_THE_OPEN, "knocked back");
        game.frame();
        assert_eq!(game.body.vx, speed);
    }
}

#[test]
fn hit_stun_in_the_air_lasts_until_the_landing() {
    let flight = jumping().frames_until(Ground);
    let mut game = jumping();
    game.send(Hit);
    assert_eq!(game.frames_until(InControl), flight);
}

#[test]
fn the_third_hit_ends_the_machine() {
    let mut game = Game::new(IN_THE_OPEN);
    for _ in 0..2 {
        game.send(Hit);
        game.frames_until(InControl);
    }
    game.send(Hit);
    assert!(game.hero.is_finished());
    assert_eq!(game.leaves(), [Dead]);
}

#[test]
fn firing_leaves_the_jump_alone() {
    let mut game = jumping();
    game.send(Fire);
    assert_eq!(game.leaves(), [Rising, Recoil]);
    assert_eq!(game.frames_until(Ground), jumping().frames_until(Ground));
}

#[test]
fn the_weapon_keeps_its_pace_and_reloads_after_three_shots() {
    let mut game = Game::new(IN_THE_OPEN);
    let shots = (0..100).filter(|_| {
        let fired = game.send(Fire).is_handled();
        game.frame();
        fired
    });
    assert_eq!(shots.collect::<Vec<_>>(), [0, 10, 20, 70, 80, 90]);
}

#[test]
fn a_reload_goes_on_through_hit_stun() {
    let mut game = Game::new(IN_THE_OPEN);
    for _ in 0..3 {
        game.frames_until(Ready);
        game.send(Fire);
    }
    game.frames(10);
    game.send(Hit);
    assert_eq!(game.leaves(), [Stunned, Reloading]);
    assert_eq!(game.frames_until(Ready), 40);
}

#[test]
fn the_script_shows_what_its_cues_say() {
    let mut lines = Vec::new();
    let game = play(|line| lines.push(line));
    let mut rest = lines.iter();
    for (state, cue) in [
        ("Coyote", ""),
        ("Rising", "already past the ledge"),
        ("Falling", "just before landing (deferred)"),
        ("Rising", ""),
        ("Dodging", "an arrow comes (ignored)"),
        ("Dodging", "fire during the dodge (deferred)"),
        ("Reloading", "fire the last round"),
        ("Stunned", "jump while stunned (ignored)"),
        ("Crouching", "fire while reloading (ignored)"),
    ] {
        let found = rest.any(|line| line.contains(state) && line.ends_with(cue));
        assert!(found, "no {state}, {cue} in {lines:#?}");
    }
    assert_eq!((game.body.health, game.body.shots), (2, 4));
}
