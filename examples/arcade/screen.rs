//! A grid of characters. The views draw on it; the terminal and the tests read it.

pub const WIDTH: usize = 58;
pub const HEIGHT: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Dim,
    Red,
    Green,
    Gold,
    Cyan,
}

const BLANK: (char, Ink) = (' ', Ink::Plain);

#[derive(PartialEq, Eq)]
pub struct Screen {
    pub cells: [[(char, Ink); WIDTH]; HEIGHT],
    pub colour: bool,
}

impl Screen {
    pub const fn new() -> Self {
        Self {
            cells: [[BLANK; WIDTH]; HEIGHT],
            colour: true,
        }
    }

    pub fn text(&mut self, x: usize, y: usize, ink: Ink, text: &str) {
        let ink = if self.colour { ink } else { Ink::Plain };
        for (cell, symbol) in self.cells[y][x..].iter_mut().zip(text.chars()) {
            *cell = (symbol, ink);
        }
    }

    pub fn centre(&mut self, y: usize, ink: Ink, text: &str) {
        self.text(WIDTH.saturating_sub(text.len()) / 2, y, ink, text);
    }

    /// Keeps a share `light` of what has been drawn so far: nothing at 0, everything at 1.
    pub fn dissolve(&mut self, light: f32) {
        // The same noise on every frame, so that a fade does not flicker.
        let mut noise = fastrand::Rng::with_seed(0);
        for cell in self.cells.as_flattened_mut() {
            if noise.f32() >= light {
                *cell = BLANK;
            }
        }
    }
}
