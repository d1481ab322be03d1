//! Keys, menus and what they set.

use crate::field::Pace;
use crate::screen::{Ink, Screen};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Left,
    Right,
    Up,
    Down,
    Power,
    Accept,
    Back,
    Quit,
}

pub struct Settings {
    pub pace: Pace,
    pub colour: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            pace: Pace::Normal,
            colour: true,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Question {
    Quit,
    ForgetBest,
}

impl Question {
    pub const fn text(self) -> &'static str {
        match self {
            Self::Quit => "Quit to title?",
            Self::ForgetBest => "Forget the best score?",
        }
    }
}

pub struct Menu<T: 'static> {
    items: &'static [T],
    cursor: usize,
}

impl<T: Copy + Eq> Menu<T> {
    pub const fn new(items: &'static [T]) -> Self {
        Self { items, cursor: 0 }
    }

    pub const fn chosen(&self) -> T {
        self.items[self.cursor]
    }

    pub fn picks(&self, key: Option<Key>, item: T) -> bool {
        key == Some(Key::Accept) && self.chosen() == item
    }

    pub const fn steer(&mut self, key: Option<Key>) {
        let count = self.items.len();
        match key {
            Some(Key::Up) => self.cursor = (self.cursor + count - 1) % count,
            Some(Key::Down) => self.cursor = (self.cursor + 1) % count,
            _ => {}
        }
    }

    /// Draws a box with its top left corner at `(left, top)`.
    pub fn draw(
        &self,
        screen: &mut Screen,
        (left, top): (usize, usize),
        title: &str,
        label: impl Fn(T) -> String,
    ) {
        let mut lines = vec![(Ink::Cyan, format!("+{:-^26}+", format!(" {title} ")))];
        let blank = (Ink::Cyan, format!("|{:26}|", ""));
        lines.push(blank.clone());
        for &item in self.items {
            let (ink, cursor) = if item == self.chosen() {
                (Ink::Gold, '>')
            } else {
                (Ink::Cyan, ' ')
            };
            lines.push((ink, format!("|  {cursor} {:22}|", label(item))));
        }
        lines.extend([blank, (Ink::Cyan, format!("+{:-^26}+", ""))]);
        for (y, (ink, line)) in (top..).zip(&lines) {
            screen.text(left, y, *ink, line);
        }
    }
}
