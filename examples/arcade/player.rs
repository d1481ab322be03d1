//! The ship's own machine, which the scene `Playing` holds as data.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::field::{Field, LANES, PANEL, SHIP_ROW, Tile};
use crate::menu::Key;
use crate::screen::{Ink, Screen};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pilot {
    Gunner,
    Rammer,
    Magpie,
}

impl Pilot {
    pub const ALL: [Self; 3] = [Self::Gunner, Self::Rammer, Self::Magpie];

    pub const fn power(self) -> &'static str {
        match self {
            Self::Gunner => "A laser turns the rocks ahead into gems.",
            Self::Rammer => "A shield smashes every rock it meets.",
            Self::Magpie => "A magnet takes the gems of every lane.",
        }
    }

    const fn charge_time(self) -> Duration {
        Duration::from_secs(match self {
            Self::Gunner => 2,
            Self::Rammer | Self::Magpie => 4,
        })
    }
}

state_machine! {
    /// Hull and power are regions: a hit does not stop the power from charging.
    pub machine Player(field: &mut Field) {
        new(pilot: Pilot);
        update(key: Option<Key>, dt: Duration);
        view draw(screen: &mut Screen, sky: &Field);

        let pilot: Pilot = pilot;
        let lives: u32 = 3;
        let lane: usize = LANES / 2;

        draw {
            screen.text(
                PANEL,
                7,
                Ink::Red,
                &format!("Lives {}", "<3 ".repeat(*lives as usize)),
            );
        }

        parallel Flying {
            execute {
                match key {
                    Some(Key::Left) => *lane = lane.saturating_sub(1),
                    Some(Key::Right) => *lane = (*lane + 1).min(LANES - 1),
                    _ => {}
                }
                field.collect(*lane, Tile::Gem);
            }

            state Power {
                state Ready {
                    draw { screen.text(PANEL, 9, Ink::Green, "Power READY"); }
                    when key == Some(Key::Power) => Active;
                }
                state Active {
                    draw { screen.text(PANEL, 9, Ink::Gold, "Power ON"); }
                    state Choice {
                        always if *pilot == Pilot::Gunner => Laser;
                        always if *pilot == Pilot::Rammer => Shield;
                        always => Magnet;
                    }
                    state Laser {
                        enter { field.blast(*lane); }
                        execute { field.blast(*lane); }
                        draw {
                            (0..SHIP_ROW).for_each(|row| {
                                sky.paint_behind(screen, *lane, row, Ink::Red, "|")
                            });
                        }
                        after 200ms => Charging;
                    }
                    state Shield {
                        execute { field.collect(*lane, Tile::Rock); }
                        draw { Field::paint(screen, *lane, SHIP_ROW, Ink::Green, "(   )"); }
                        after 2s => Charging;
                    }
                    state Magnet {
                        execute { (0..LANES).for_each(|lane| field.collect(lane, Tile::Gem)); }
                        draw {
                            (0..LANES).for_each(|lane| {
                                sky.paint_behind(screen, lane, SHIP_ROW, Ink::Gold, "~~~~~")
                            });
                        }
                        after 4s => Charging;
                    }
                }
                state Charging {
                    draw {
                        let bars =
                            (8.0 * elapsed!().div_duration_f32(pilot.charge_time())) as usize;
                        screen.text(
                            PANEL,
                            9,
                            Ink::Dim,
                            &format!("Power [{:8}]", "=".repeat(bars)),
                        );
                    }
                    after (pilot.charge_time()) => Ready;
                }
            }

            // After `Power`, so that a shield has smashed the rock before the hull meets it.
            state Hull {
                state Sound {
                    draw { Field::paint(screen, *lane, SHIP_ROW, Ink::Cyan, "/A\\"); }
                    when field.at_ship(*lane) == Tile::Rock => Blinking {
                        *lives -= 1;
                        field.crash(*lane);
                    }
                }
                /// Rocks pass through for a moment after a hit.
                state Blinking {
                    draw {
                        let ship = if elapsed!().as_millis() % 200 < 100 {
                            "/x\\"
                        } else {
                            ". ."
                        };
                        Field::paint(screen, *lane, SHIP_ROW, Ink::Red, ship);
                    }
                    always if *lives == 0 => Exploding;
                    after 1.5s => Sound;
                }
            }
        }
        state Exploding {
            let debris: &'static str = "*";
            draw { Field::paint(screen, *lane, SHIP_ROW, Ink::Red, debris); }
            run {
                for stage in 0..3 {
                    wait!(150ms);
                    *debris = ["-*-", "* * *", ".   ."][stage];
                }
                wait!(150ms);
            }
            done => Wrecked;
        }
        final Wrecked;
    }
}

impl Player {
    pub fn lives(&self) -> u32 {
        self.data::<PlayerData>().map_or(0, |data| data.lives)
    }
}
