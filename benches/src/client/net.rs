//! A network that follows a script.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

const LATENCY: Duration = Duration::from_millis(7);

type Log = Arc<Mutex<Vec<(Instant, String)>>>;

fn note(log: &Log, entry: &str) {
    log.lock().unwrap().push((Instant::now(), entry.into()));
}

/// Makes connections, and takes the lines that they bring.
#[derive(Default)]
pub struct Net {
    /// For each attempt, how long it takes, and how long the connection lasts unless it is refused.
    pub attempts: VecDeque<(Duration, Option<Duration>)>,
    /// All that the client has done.
    pub log: Log,
}

impl Net {
    pub(super) async fn connect(&mut self) -> io::Result<Link> {
        note(&self.log, "connect");
        let (delay, life) = self.attempts.pop_front().unwrap_or_default();
        sleep(delay).await;
        Ok(Link {
            end: Instant::now() + life.ok_or(io::ErrorKind::ConnectionRefused)?,
            has_greeted: false,
            log: self.log.clone(),
        })
    }

    pub(super) fn deliver(&mut self, line: String) {
        note(&self.log, &line);
    }
}

/// A connection that brings one line.
pub struct Link {
    end: Instant,
    has_greeted: bool,
    log: Log,
}

impl Link {
    pub(super) async fn next_line(&mut self) -> io::Result<String> {
        if !std::mem::replace(&mut self.has_greeted, true) {
            return Ok("hello".into());
        }
        sleep_until(self.end).await;
        Err(io::ErrorKind::UnexpectedEof.into())
    }

    pub(super) async fn write(&mut self, text: &str) -> io::Result<()> {
        sleep(LATENCY).await;
        note(&self.log, text);
        Ok(())
    }

    pub(super) async fn ping(&mut self) -> io::Result<()> {
        self.write("ping").await
    }

    pub(super) async fn close(&mut self) {
        sleep(LATENCY).await;
        note(&self.log, "close");
    }
}
