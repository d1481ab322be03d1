//! Plays the game with scripted keys, and checks what is drawn.

use std::time::Duration;

use crate::field::{LANES, SHIP_ROW};
use crate::menu::Key::{self, *};
use crate::scenes::{Arcade, ArcadeEvent, ArcadePlayingData, ArcadeState};
use crate::screen::{Ink, Screen};

const FRAME: Duration = Duration::from_millis(20);
const TITLE: &str = "M E T E O R   R U N";
const GAME_OVER: &str = "G A M E   O V E R";
const GUNNER: usize = 0;
const RAMMER: usize = 1;
const MAGPIE: usize = 2;

struct Cabinet(Arcade);

impl Cabinet {
    /// At the first frame of a round.
    fn racing(seed: u64, pilot: usize) -> Self {
        let mut game = Self(Arcade::new(seed));
        game.press(&[Accept]);
        game.wait_for("> Gunner");
        game.press(&vec![Down; pilot]);
        game.press(&[Accept]);
        game.wait_for("Time  59.9");
        game
    }

    fn press(&mut self, keys: &[Key]) {
        for &key in keys {
            self.0.update(Some(key), FRAME);
        }
    }

    fn wait(&mut self, frames: u32) {
        for _ in 0..frames {
            self.0.update(None, FRAME);
        }
    }

    /// The number of frames that it took.
    fn wait_for(&mut self, text: &str) -> u32 {
        let found = (1..4000).find(|_| {
            self.wait(1);
            self.shows(text)
        });
        found.unwrap_or_else(|| panic!("no {text:?} in\n{}", self.picture()))
    }

    fn screen(&self) -> Screen {
        let mut screen = Screen::new();
        self.0.draw(&mut screen);
        screen
    }

    fn picture(&self) -> String {
        let rows = self
            .screen()
            .cells
            .map(|row| String::from_iter(row.map(|cell| cell.0)));
        rows.join("\n")
    }

    fn shows(&self, text: &str) -> bool {
        self.picture().contains(text)
    }

    #[track_caller]
    fn expect(&self, shown: &[&str], hidden: &[&str]) {
        let as_expected = shown.iter().all(|text| self.shows(text))
            && !hidden.iter().any(|text| self.shows(text));
        assert!(
            as_expected,
            "wanted {shown:?} without {hidden:?} in\n{}",
            self.picture()
        );
    }

    fn number_after(&self, label: &str) -> u32 {
        let picture = self.picture();
        let (_, rest) = picture.split_once(label).unwrap();
        rest.split_whitespace().next().unwrap().parse().unwrap()
    }

    fn ink_used(&self) -> usize {
        self.picture().split_whitespace().map(str::len).sum()
    }

    /// Steers for one frame toward the closest `target` of the next wave that has one.
    fn chase(&mut self, target: char) {
        let rows = self
            .screen()
            .cells
            .map(|row| std::array::from_fn::<_, LANES, _>(|lane| row[3 + 5 * lane].0));
        let ship = rows[SHIP_ROW].iter().position(|&symbol| symbol == 'A');
        let key = ship
            .filter(|_| !rows[SHIP_ROW].contains(&'#'))
            .and_then(|ship| {
                let wave = rows[..SHIP_ROW].iter().rfind(|row| row.contains(&target))?;
                let lane = (0..LANES)
                    .filter(|&lane| wave[lane] == target)
                    .min_by_key(|lane| lane.abs_diff(ship))?;
                (lane != ship).then_some(if lane < ship { Left } else { Right })
            });
        self.0.update(key, FRAME);
    }

    fn chase_until(&mut self, target: char, text: &str) {
        let found = (0..4000).any(|_| {
            self.chase(target);
            self.shows(text)
        });
        assert!(found, "no {text:?} in\n{}", self.picture());
    }
}

#[test]
fn the_title_fades_in_and_out() {
    let mut game = Cabinet(Arcade::new(1));
    let fade = |game: &mut Cabinet| -> Vec<usize> {
        let frames = (0..16).map(|_| {
            game.wait(1);
            game.ink_used()
        });
        frames.collect()
    };
    let rising = fade(&mut game);
    game.expect(&[TITLE, "Best 0"], &[]);
    game.press(&[Accept]);
    let falling = fade(&mut game);
    assert!(
        rising.is_sorted() && falling.iter().rev().is_sorted(),
        "{rising:?} {falling:?}"
    );
    assert_eq!((rising[0], falling[15]), (0, 0));
    assert!(0 < rising[8] && rising[8] < rising[15] && 0 < falling[8] && falling[8] < falling[0]);
}

#[test]
fn the_menus_lead_to_a_round_and_out_of_the_program() {
    let mut game = Cabinet(Arcade::new(1));
    game.press(&[Accept]);
    game.wait(40);
    game.expect(&["> Gunner", "laser"], &[TITLE]);
    game.press(&[Up]);
    game.expect(&["> Magpie", "magnet"], &["laser"]);
    game.press(&[Back]);
    game.wait_for(TITLE);
    assert!(!game.0.is_finished());
    game.press(&[Quit]);
    assert!(game.0.is_finished());
}

#[test]
fn one_press_opens_the_pause_screen_and_does_not_close_it() {
    let mut game = Cabinet::racing(1, GUNNER);
    game.press(&[Back]);
    game.expect(&["Paused", "Score 0", "/A\\"], &[]);
    game.wait(10);
    game.expect(&["Paused"], &[]);
    game.press(&[Back]);
    game.expect(&["Score 0"], &["Paused"]);
}

#[test]
fn a_paused_round_goes_on_exactly_where_it_stopped() {
    let [mut paused, mut unbroken] = [1, 1].map(|seed| Cabinet::racing(seed, RAMMER));
    let mut yet_to_pause = vec![
        "Power ON",
        "Power [",
        "/x\\",
        "-*-",
        "WRECKED",
        "Time  60.0",
    ];
    for frame in 0..1500 {
        if paused.shows("Esc: pause") && frame % 7 == 0 {
            yet_to_pause.retain(|text| !paused.shows(text));
            // The time of the update that pauses still belongs to the round.
            paused.0.update(Some(Back), Duration::ZERO);
            paused.press(&[Down, Accept]);
            paused.wait(50);
            paused.press(&[Back, Back]);
        }
        let key = [Power, Accept][frame % 2];
        paused.press(&[key]);
        unbroken.press(&[key]);
        assert_eq!(paused.picture(), unbroken.picture(), "frame {frame}");
    }
    assert!(yet_to_pause.is_empty(), "{yet_to_pause:?}");
}

#[test]
fn a_menu_keeps_its_cursor_under_another() {
    let mut game = Cabinet::racing(1, GUNNER);
    game.press(&[Back, Down, Accept]);
    game.expect(&["> Pace: Normal", "Score 0"], &["Paused"]);
    game.press(&[Down, Down, Accept]);
    game.expect(
        &["Forget the best score?", "> No", "- Options -", "Score 0"],
        &[],
    );
    game.press(&[Accept]);
    game.expect(&["> Forget best"], &["score?"]);
    game.press(&[Back]);
    game.expect(&["Paused", "> Options"], &["Pace"]);
}

#[test]
fn quit_to_title_takes_one_update_and_draws_nothing_in_between() {
    // Three layers deep by way of `Paused`, and four by way of `Options`.
    for path in [&[Back, Up, Accept][..], &[Back, Down, Accept, Quit]] {
        let mut game = Cabinet::racing(1, GUNNER);
        game.press(path);
        game.press(&[Down]);
        game.expect(&["Quit to title?", "> Yes", "Score 0"], &[]);
        game.press(&[Accept]);
        assert_eq!(game.0.state(), ArcadeState::Waiting);
        assert!(game.0.data::<ArcadePlayingData>().is_none());

        let mut fresh = Cabinet(Arcade::new(1));
        for _ in 0..20 {
            assert_eq!(game.picture(), fresh.picture());
            game.wait(1);
            fresh.wait(1);
        }
        game.expect(&[TITLE], &["Score", "Paused"]);
    }
}

#[test]
fn a_refused_quit_returns_to_the_pause_screen() {
    for refusal in [&[Accept][..], &[Down, Back]] {
        let mut game = Cabinet::racing(1, GUNNER);
        game.press(&[Back, Quit]);
        game.press(refusal);
        game.expect(&["Paused", "Score 0"], &["title?"]);
    }
}

#[test]
fn the_best_score_stays_until_the_dialog_answers_yes() {
    let mut game = Cabinet::racing(1, GUNNER);
    game.chase_until('$', "Combo x2");
    game.chase_until('#', "WRECKED");
    let score = game.number_after("Score");
    game.wait_for("Enter: again    Esc: title");
    game.wait(20);
    game.expect(&[GAME_OVER, &format!("Score {score} "), "A new best!"], &[]);

    let kept = format!("Forget best: {score} ");
    game.press(&[Accept, Back, Down, Accept, Down, Down]);
    game.press(&[Accept, Accept]);
    game.expect(&[&kept], &[]);
    game.press(&[Accept, Down, Accept]);
    game.expect(&["Forget best: 0 "], &[&kept]);
}

#[test]
fn the_options_change_the_pace_and_the_colours() {
    let is_plain = |game: &Cabinet| {
        game.screen()
            .cells
            .as_flattened()
            .iter()
            .all(|cell| cell.1 == Ink::Plain)
    };
    let [mut normal, mut wild] = [1, 1].map(|seed| Cabinet::racing(seed, GUNNER));
    wild.press(&[Back, Down, Accept, Accept, Down, Accept]);
    wild.expect(&["Pace: Wild", "Colour: off"], &[]);
    wild.press(&[Back, Back]);
    assert!(is_plain(&wild) && !is_plain(&normal));
    assert!(wild.wait_for("Score 10") < normal.wait_for("Score 10"));
}

#[test]
fn a_hidden_round_pauses_once() {
    let mut game = Cabinet::racing(1, GUNNER);
    assert!(game.0.send(ArcadeEvent::Hidden).is_handled());
    assert!(!game.0.send(ArcadeEvent::Hidden).is_handled());
    game.expect(&["Paused"], &[]);
    game.press(&[Accept]);
    game.expect(&["Score 0"], &["Paused"]);
}

#[test]
fn a_crash_costs_a_life_and_the_combo_and_gives_a_moment_of_safety() {
    let mut game = Cabinet::racing(1, GUNNER);
    game.chase_until('$', "Combo x2");
    game.chase_until('#', "/x\\");
    game.expect(&["Lives <3 <3  ", "Combo x1"], &[]);
    assert_eq!(game.wait_for("/A\\"), 75);
    game.expect(&["Lives <3 <3  "], &[]);
}

#[test]
fn the_laser_turns_the_rocks_ahead_into_gems_and_then_charges() {
    let mut game = Cabinet::racing(1, GUNNER);
    (0..90).for_each(|_| game.chase('#'));
    let count =
        |game: &Cabinet| ["(###)", "$"].map(|sprite| game.picture().matches(sprite).count());
    let [rocks, gems] = count(&game);
    game.0.update(Some(Power), Duration::ZERO);
    let [rocks_now, gems_now] = count(&game);
    assert!(rocks_now < rocks && rocks_now + gems_now == rocks + gems);

    assert_eq!(game.wait_for("Power ["), 10);
    game.press(&[Power]);
    assert_eq!(game.wait_for("Power READY"), 99);
}

#[test]
fn the_shield_smashes_the_rock_that_would_have_hit() {
    for shielded in [false, true] {
        let mut game = Cabinet::racing(1, RAMMER);
        (0..90).for_each(|_| game.chase('#'));
        game.press(if shielded { &[Power] } else { &[] });
        game.wait(40);
        assert_eq!(game.shows("<3 <3 <3"), shielded);
        assert_eq!(game.shows("(/A\\)"), shielded);
    }
}

#[test]
fn the_magnet_takes_the_gems_of_other_lanes() {
    let mut game = Cabinet::racing(1, MAGPIE);
    game.press(&[Left, Left, Left, Left, Power]);
    game.wait(100);
    let gems = game
        .picture()
        .lines()
        .rev()
        .find(|row| row.contains('$'))
        .unwrap()
        .matches('$')
        .count();
    game.wait(25);
    assert_eq!(game.number_after("Score"), 10 * gems as u32);
}

#[test]
fn a_careful_pilot_gets_home_with_a_bonus() {
    for seed in 0..3 {
        let mut game = Cabinet::racing(seed, GUNNER);
        game.chase_until('$', "Time  0.0");
        let before = game.number_after("Score");
        game.wait_for("HOME!");
        assert!(game.number_after("Score") >= before + 1500, "seed {seed}");
        game.wait_for(GAME_OVER);
        game.press(&[Back]);
        game.wait_for(TITLE);
    }
}
