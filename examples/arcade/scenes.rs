//! The scenes of the game and the ways between them.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::field::Field;
use crate::menu::{Key, Menu, Question, Settings};
use crate::player::{Pilot, Player};
use crate::screen::{Ink, Screen};

const FADE: Duration = Duration::from_millis(300);

state_machine! {
    /// The whole game. An update gets at most one key press.
    pub machine Arcade {
        new(seed: u64);
        update(key: Option<Key>, dt: Duration);
        events {
            /// The player cannot see the game any more.
            Hidden,
            /// The answer of `Confirm`, for the layer beneath it.
            Confirmed(Question),
        }
        view draw(screen: &mut Screen);

        let seeds: fastrand::Rng = fastrand::Rng::with_seed(seed);
        let settings: Settings = Settings::default();
        let best: u32 = 0;

        draw { screen.colour = settings.colour; }
        on Confirmed(Question::Quit) => clear_to Title;

        state Title {
            let light: f32 = 0.0;
            draw {
                screen.centre(4, Ink::Gold, ".  *  .     *     .  *  .");
                screen.centre(6, Ink::Cyan, "M E T E O R   R U N");
                screen.centre(8, Ink::Gold, "*  .     .  *  .     .  *");
                screen.centre(
                    11,
                    Ink::Plain,
                    "Dodge the rocks, take the gems, last a minute.",
                );
                screen.centre(13, Ink::Gold, &format!("Best {best}"));
                screen.centre(16, Ink::Dim, "Enter: start    Q: leave");
                screen.dissolve(*light);
            }
            state Waiting {
                run { over!(FADE, |t| *light = t); }
                when key == Some(Key::Accept) => Starting;
                when key == Some(Key::Quit) => Closed;
            }
            state Starting {
                run {
                    let from: f32 = *light;
                    over!(FADE, |t| *light = from * (1.0 - t));
                }
                done => Select;
            }
        }

        state Select {
            let light: f32 = 0.0;
            let menu: Menu<Pilot> = Menu::new(&Pilot::ALL);
            draw {
                menu.draw(screen, (15, 6), "Choose a pilot", |pilot| {
                    format!("{pilot:?}")
                });
                screen.centre(16, Ink::Cyan, menu.chosen().power());
                screen.centre(18, Ink::Dim, "Up, Down: choose    Enter: fly    Esc: back");
                screen.dissolve(*light);
            }
            state Choosing {
                execute { menu.steer(key); }
                run { over!(FADE, |t| *light = t); }
                when key == Some(Key::Accept) => Launching;
                when key == Some(Key::Back) => Title;
            }
            state Launching {
                run {
                    let from: f32 = *light;
                    over!(FADE, |t| *light = from * (1.0 - t));
                }
                done => Playing(menu.chosen());
            }
        }

        state Playing(pilot: Pilot) {
            let light: f32 = 0.0;
            let field: Field = Field::new(seeds.fork());
            let player: Player = Player::new(field, *pilot);
            let banner: &'static str = "";
            draw {
                field.draw(screen);
                player.draw(screen, field);
                Field::announce(screen, banner);
                screen.dissolve(*light);
            }
            when matches!(key, Some(Key::Back | Key::Quit)) => push Paused;
            on Hidden => push Paused;

            state Countdown {
                run {
                    over!(FADE, |t| *light = t);
                    for count in 0..3 {
                        *banner = ["3", "2", "1"][count];
                        wait!(0.5s);
                    }
                }
                exit { *banner = ""; }
                done => Racing;
            }
            state Racing {
                execute {
                    field.advance(dt, settings.pace);
                    player.update(field, key, dt);
                }
                when player.is_finished() => Ending("WRECKED");
                when field.time_left.is_zero() => Ending("HOME!") {
                    field.score += 500 * player.lives();
                }
            }
            state Ending(verdict: &'static str) {
                run {
                    *banner = verdict;
                    wait!(1s);
                    over!(FADE, |t| *light = 1.0 - t);
                }
                done => GameOver(*pilot, field.score);
            }
        }

        state GameOver(pilot: Pilot, score: u32) {
            let light: f32 = 0.0;
            let is_record: bool = *score > *best;
            enter { *best = (*best).max(*score); }
            run { over!(FADE, |t| *light = t); }
            draw {
                screen.centre(6, Ink::Red, "G A M E   O V E R");
                screen.centre(9, Ink::Plain, &format!("Score {score}"));
                let record = if *is_record {
                    "A new best!"
                } else {
                    &format!("Best {best}")
                };
                screen.centre(11, Ink::Gold, record);
                screen.centre(16, Ink::Dim, "Enter: again    Esc: title");
                screen.dissolve(*light);
            }
            when key == Some(Key::Accept) => Playing(*pilot);
            when matches!(key, Some(Key::Back | Key::Quit)) => Title;
        }

        #[overlay]
        state Paused {
            let menu: Menu<PauseItem> =
                Menu::new(&[PauseItem::Resume, PauseItem::Options, PauseItem::Quit]);
            draw {
                menu.draw(screen, (4, 4), "Paused", |item| match item {
                    PauseItem::Resume => "Resume".into(),
                    PauseItem::Options => "Options".into(),
                    PauseItem::Quit => "Quit to title".into(),
                });
            }
            execute { menu.steer(key); }
            when key == Some(Key::Back) || menu.picks(key, PauseItem::Resume) => pop;
            when menu.picks(key, PauseItem::Options) => push Options;
            when key == Some(Key::Quit) || menu.picks(key, PauseItem::Quit)
                => push Confirm(Question::Quit);
        }

        #[overlay]
        state Options {
            let menu: Menu<OptionItem> = Menu::new(&[
                OptionItem::Pace,
                OptionItem::Colour,
                OptionItem::ForgetBest,
                OptionItem::Back,
            ]);
            draw {
                menu.draw(screen, (4, 4), "Options", |item| match item {
                    OptionItem::Pace => format!("Pace: {:?}", settings.pace),
                    OptionItem::Colour => {
                        format!("Colour: {}", if settings.colour { "on" } else { "off" })
                    }
                    OptionItem::ForgetBest => format!("Forget best: {best}"),
                    OptionItem::Back => "Back".into(),
                });
            }
            execute { menu.steer(key); }
            when menu.picks(key, OptionItem::Pace) { settings.pace = settings.pace.next(); }
            when menu.picks(key, OptionItem::Colour) { settings.colour = !settings.colour; }
            when menu.picks(key, OptionItem::ForgetBest) => push Confirm(Question::ForgetBest);
            when key == Some(Key::Back) || menu.picks(key, OptionItem::Back) => pop;
            when key == Some(Key::Quit) => push Confirm(Question::Quit);
            on Confirmed(Question::ForgetBest) { *best = 0; }
        }

        #[overlay]
        state Confirm(question: Question) {
            let menu: Menu<bool> = Menu::new(&[false, true]);
            draw {
                menu.draw(screen, (7, 10), question.text(), |yes| {
                    if yes { "Yes" } else { "No" }.into()
                });
            }
            execute { menu.steer(key); }
            when menu.picks(key, true) => pop { raise!(Confirmed(*question)); }
            when key == Some(Key::Back) || menu.picks(key, false) => pop;
        }

        final Closed;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PauseItem {
    Resume,
    Options,
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum OptionItem {
    Pace,
    Colour,
    ForgetBest,
    Back,
}
