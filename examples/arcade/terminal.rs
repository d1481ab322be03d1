//! Takes over the terminal, and gives it back however the program ends.

use std::io::{self, Write};
use std::time::Duration;
use std::{panic, thread};

use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::style::{Color, Print, ResetColor, SetForegroundColor};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{execute, queue};

use crate::menu::Key;
use crate::screen::{HEIGHT, Ink, Screen, WIDTH};

pub enum Input {
    Nothing,
    Key(Key),
    /// Ctrl-C, which raw mode delivers as a key.
    Interrupt,
}

pub struct Terminal {
    size: (u16, u16),
    shown: Option<Screen>,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let size = terminal::size()?;
        #[cfg(unix)]
        restore_on_signals()?;
        // A hook, since a message printed on the alternate screen would vanish with it.
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            restore();
            report(info);
        }));

        terminal::enable_raw_mode()?;
        let terminal = Self { size, shown: None };
        execute!(io::stdout(), EnterAlternateScreen, Hide)?;
        Ok(terminal)
    }

    /// Waits for one event, but no longer than `timeout`.
    pub fn read(&mut self, timeout: Duration) -> io::Result<Input> {
        if event::poll(timeout)? {
            match event::read()? {
                Event::Key(key) if !key.is_release() => return Ok(translate(key)),
                Event::Resize(columns, rows) => (self.size, self.shown) = ((columns, rows), None),
                _ => {}
            }
        }
        Ok(Input::Nothing)
    }

    /// The corner that centres the game, if the game fits.
    fn origin(&self) -> Option<(u16, u16)> {
        let (columns, rows) = self.size;
        Some((
            columns.checked_sub(WIDTH as u16)? / 2,
            rows.checked_sub(HEIGHT as u16)? / 2,
        ))
    }

    pub fn is_too_small(&self) -> bool {
        self.origin().is_none()
    }

    /// Sends what has changed, in one write.
    pub fn show(&mut self, screen: Screen) -> io::Result<()> {
        let mut out = Vec::new();
        if self.shown.is_none() {
            queue!(out, ResetColor, Clear(ClearType::All), MoveTo(0, 0))?;
            if self.is_too_small() {
                write!(
                    out,
                    "Enlarge the terminal to {WIDTH}x{HEIGHT}.\r\nCtrl-C leaves."
                )?;
            }
        }
        if let Some((left, top)) = self.origin() {
            for (y, row) in screen.cells.iter().enumerate() {
                if self
                    .shown
                    .as_ref()
                    .is_some_and(|shown| shown.cells[y] == *row)
                {
                    continue;
                }
                queue!(out, MoveTo(left, top + y as u16))?;
                for run in row.chunk_by(|a, b| a.1 == b.1) {
                    let text: String = run.iter().map(|cell| cell.0).collect();
                    queue!(out, SetForegroundColor(colour(run[0].1)), Print(text))?;
                }
            }
        }
        self.shown = Some(screen);
        let mut stdout = io::stdout().lock();
        stdout.write_all(&out)?;
        stdout.flush()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // After the panic hook, a second restore would move the cursor back over the message.
        if !thread::panicking() {
            restore();
        }
    }
}

/// Ignores errors: the terminal may be gone, and there is nowhere else to report them.
fn restore() {
    let _ = execute!(io::stdout(), ResetColor, Show, LeaveAlternateScreen);
    let _ = terminal::disable_raw_mode();
}

/// Uses a thread of its own, so that it works wherever the game loop is waiting.
#[cfg(unix)]
fn restore_on_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _no_more_frames = io::stdout().lock();
            restore();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

fn translate(key: KeyEvent) -> Input {
    Input::Key(match key.code {
        KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return Input::Interrupt;
        }
        KeyCode::Left | KeyCode::Char('a' | 'A') => Key::Left,
        KeyCode::Right | KeyCode::Char('d' | 'D') => Key::Right,
        KeyCode::Up | KeyCode::Char('w' | 'W') => Key::Up,
        KeyCode::Down | KeyCode::Char('s' | 'S') => Key::Down,
        KeyCode::Char(' ') => Key::Power,
        KeyCode::Enter => Key::Accept,
        KeyCode::Esc | KeyCode::Char('p' | 'P') => Key::Back,
        KeyCode::Char('q' | 'Q') => Key::Quit,
        _ => return Input::Nothing,
    })
}

const fn colour(ink: Ink) -> Color {
    match ink {
        Ink::Plain => Color::Reset,
        Ink::Dim => Color::DarkGrey,
        Ink::Red => Color::Red,
        Ink::Green => Color::DarkGreen,
        Ink::Gold => Color::DarkYellow,
        Ink::Cyan => Color::DarkCyan,
    }
}
