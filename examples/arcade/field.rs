//! The lanes of rocks and gems that scroll past the ship, and the score.

use std::time::Duration;

use fastrand::Rng;

use crate::screen::{HEIGHT, Ink, Screen};

pub const LANES: usize = 7;
pub const SHIP_ROW: usize = HEIGHT - 2;
/// The column at which the figures beside the field start.
pub const PANEL: usize = LANES * LANE_WIDTH + 4;

const LANE_WIDTH: usize = 5;
const ROUND: Duration = Duration::from_secs(60);
const ROWS_PER_WAVE: u32 = 6;

#[derive(Clone, Copy, Debug)]
pub enum Pace {
    Calm,
    Normal,
    Wild,
}

impl Pace {
    pub const fn next(self) -> Self {
        match self {
            Self::Calm => Self::Normal,
            Self::Normal => Self::Wild,
            Self::Wild => Self::Calm,
        }
    }

    /// At the start of a round; it doubles by the end.
    const fn rows_per_second(self) -> f32 {
        match self {
            Self::Calm => 5.0,
            Self::Normal => 8.0,
            Self::Wild => 11.0,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tile {
    Empty,
    Rock,
    Gem,
}

pub struct Field {
    pub score: u32,
    pub time_left: Duration,
    rows: [[Tile; LANES]; HEIGHT],
    /// What has been collected since the last crash.
    streak: u32,
    /// The part of a row flown since the last scroll.
    travel: f32,
    scrolled: u32,
    /// A lane that is free in the latest wave. It moves one lane at most, so there is always a way.
    gap: usize,
    rng: Rng,
}

impl Field {
    pub const fn new(rng: Rng) -> Self {
        Self {
            score: 0,
            time_left: ROUND,
            rows: [[Tile::Empty; LANES]; HEIGHT],
            streak: 0,
            travel: 0.0,
            scrolled: 0,
            gap: LANES / 2,
            rng,
        }
    }

    /// Scrolls one row at most, so that nothing jumps over the ship.
    pub fn advance(&mut self, dt: Duration, pace: Pace) {
        self.time_left = self.time_left.saturating_sub(dt);
        let progress = 1.0 - self.time_left.div_duration_f32(ROUND);
        self.travel += pace.rows_per_second() * (1.0 + progress) * dt.as_secs_f32();
        if self.travel >= 1.0 {
            self.travel = self.travel.fract();
            self.rows.rotate_right(1);
            self.rows[0] = self.next_row(progress);
            self.scrolled += 1;
        }
    }

    fn next_row(&mut self, progress: f32) -> [Tile; LANES] {
        let mut row = [Tile::Empty; LANES];
        if self.scrolled.is_multiple_of(ROWS_PER_WAVE) {
            self.gap = self
                .rng
                .usize(self.gap.saturating_sub(1)..LANES.min(self.gap + 2));
            for tile in &mut row {
                match self.rng.f32() {
                    roll if roll < 0.3 + 0.4 * progress => *tile = Tile::Rock,
                    roll if roll > 0.85 => *tile = Tile::Gem,
                    _ => {}
                }
            }
            row[self.gap] = Tile::Gem;
        }
        row
    }

    pub const fn at_ship(&self, lane: usize) -> Tile {
        self.rows[SHIP_ROW][lane]
    }

    /// Scores and removes the tile beside or under the ship, if it is of this kind.
    pub fn collect(&mut self, lane: usize, kind: Tile) {
        if self.at_ship(lane) == kind {
            self.rows[SHIP_ROW][lane] = Tile::Empty;
            self.score += 10 * self.combo();
            self.streak += 1;
        }
    }

    pub const fn crash(&mut self, lane: usize) {
        self.rows[SHIP_ROW][lane] = Tile::Empty;
        self.streak = 0;
    }

    pub fn blast(&mut self, lane: usize) {
        for row in &mut self.rows[..=SHIP_ROW] {
            if row[lane] == Tile::Rock {
                row[lane] = Tile::Gem;
            }
        }
    }

    const fn combo(&self) -> u32 {
        1 + self.streak / 5
    }

    pub fn draw(&self, screen: &mut Screen) {
        for (y, row) in self.rows.iter().enumerate() {
            screen.text(0, y, Ink::Dim, ":");
            screen.text(LANES * LANE_WIDTH + 1, y, Ink::Dim, ":");
            for (lane, tile) in row.iter().enumerate() {
                match tile {
                    Tile::Empty => {}
                    Tile::Rock => Self::paint(screen, lane, y, Ink::Plain, "(###)"),
                    Tile::Gem => Self::paint(screen, lane, y, Ink::Gold, "$"),
                }
            }
        }
        screen.text(PANEL, 1, Ink::Gold, &format!("Score {}", self.score));
        screen.text(PANEL, 3, Ink::Gold, &format!("Combo x{}", self.combo()));
        screen.text(
            PANEL,
            5,
            Ink::Plain,
            &format!("Time  {:.1}", self.time_left.as_secs_f32()),
        );
        for (y, help) in (16..).zip(["Left, Right: steer", "Space: power", "Esc: pause"]) {
            screen.text(PANEL, y, Ink::Dim, help);
        }
    }

    /// Draws a sprite in the middle of a lane.
    pub fn paint(screen: &mut Screen, lane: usize, row: usize, ink: Ink, sprite: &str) {
        let middle = 1 + lane * LANE_WIDTH + LANE_WIDTH / 2;
        screen.text(middle - sprite.len() / 2, row, ink, sprite);
    }

    /// Draws a sprite where it hides no rock or gem.
    pub fn paint_behind(
        &self,
        screen: &mut Screen,
        lane: usize,
        row: usize,
        ink: Ink,
        sprite: &str,
    ) {
        if self.rows[row][lane] == Tile::Empty {
            Self::paint(screen, lane, row, ink, sprite);
        }
    }

    pub fn announce(screen: &mut Screen, banner: &str) {
        Self::paint(screen, LANES / 2, HEIGHT / 2, Ink::Green, banner);
    }
}
