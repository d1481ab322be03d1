//! A mock sensor and button, on embassy's executor and its mock time.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::future::pending;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use embassy_executor::raw::TaskStorage;
use embassy_executor::{Executor, Spawner};
use embassy_futures::yield_now;
use embassy_time::{Duration, Instant, MockDriver, Timer};
use embedded_hal_async::digital::Wait;
use embedded_hal_async::i2c::{self, I2c, Operation};
use statechart_embassy::{Button, Report};

/// The scripts' millisecond is one tick of the mock time longer, since a machine's timers allow for a reading that was
/// rounded down. Every wait of up to a second then ends in the same millisecond for both drivers.
const TICKS_PER_MILLISECOND: u64 = 1001;

fn now() -> u64 {
    Instant::now().as_ticks() / TICKS_PER_MILLISECOND
}

/// How the sensor takes one transfer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Good,
    Refuse,
    Hang,
    /// Flips a bit of what is read.
    Garble,
}

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// Once these are used up, every answer is good.
    pub answers: Vec<Answer>,
    /// The milliseconds at which the button goes down, up, down and so on.
    pub edges: Vec<u64>,
    pub milliseconds: u64,
}

#[derive(Clone, Default)]
pub struct Log(Rc<RefCell<Vec<String>>>);

impl Log {
    fn note(&self, entry: &str) {
        self.0.borrow_mut().push(format!("{} {entry}", now()));
    }

    pub fn report(&self, report: Report) {
        self.note(&match report {
            Report::Reading(air) => format!("{}/{}", air.temperature, air.humidity),
            other => format!("{other:?}"),
        });
    }
}

pub struct Bus {
    answers: std::vec::IntoIter<Answer>,
    log: Log,
}

impl i2c::ErrorType for Bus {
    type Error = i2c::ErrorKind;
}

impl I2c for Bus {
    async fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), Self::Error> {
        assert_eq!(address, 0x44);
        let answer = self.answers.next().unwrap_or(Answer::Good);
        self.log.note(match operations {
            [Operation::Write([0x94])] => "reset",
            [Operation::Write([0xfd])] => "measure",
            [Operation::Read(bytes)] => {
                let last = 0x92 ^ u8::from(answer == Answer::Garble);
                bytes.copy_from_slice(&[0x66, 0x66, 0x93, 0xbe, 0xef, last]);
                "read"
            }
            other => panic!("the sensor does not know {other:?}"),
        });
        match answer {
            Answer::Good | Answer::Garble => Ok(()),
            Answer::Refuse => Err(i2c::ErrorKind::Bus),
            Answer::Hang => pending().await,
        }
    }
}

pub struct Pin {
    edges: Vec<u64>,
}

impl Pin {
    async fn reaches(&self, is_high: bool) -> Result<(), Infallible> {
        loop {
            let now = now();
            let passed = self.edges.partition_point(|&edge| edge <= now);
            match self.edges.get(passed) {
                _ if (passed % 2 == 0) == is_high => return Ok(()),
                Some(&next) => Timer::at(Instant::from_ticks(next * TICKS_PER_MILLISECOND)).await,
                None => pending().await,
            }
        }
    }
}

impl embedded_hal::digital::ErrorType for Pin {
    type Error = Infallible;
}

impl Wait for Pin {
    async fn wait_for_high(&mut self) -> Result<(), Infallible> {
        self.reaches(true).await
    }

    async fn wait_for_low(&mut self) -> Result<(), Infallible> {
        self.reaches(false).await
    }

    async fn wait_for_rising_edge(&mut self) -> Result<(), Infallible> {
        panic!("a wait for an edge is not safe to cancel")
    }

    async fn wait_for_falling_edge(&mut self) -> Result<(), Infallible> {
        self.wait_for_rising_edge().await
    }

    async fn wait_for_any_edge(&mut self) -> Result<(), Infallible> {
        self.wait_for_rising_edge().await
    }
}

fn spawn(spawner: Spawner, task: impl Future + 'static) {
    let storage = Box::leak(Box::new(TaskStorage::new()));
    spawner.spawn(storage.spawn(|| task).unwrap());
}

/// What the sensor is asked and what `driver` reports, each after its millisecond.
pub fn run<F: Future + 'static>(script: &Script, driver: fn(Bus, Button<Pin>, Log) -> F) -> String {
    // There is one mock time for all tests.
    static TIME: Mutex<()> = Mutex::new(());
    let _time = TIME.lock().unwrap_or_else(PoisonError::into_inner);
    MockDriver::get().reset();

    let log = Log::default();
    let bus = Bus {
        answers: script.answers.clone().into_iter(),
        log: log.clone(),
    };
    let button = Button::new(Pin {
        edges: script.edges.clone(),
    });
    let has_ended = Rc::new(Cell::new(false));
    let passing_time = {
        let has_ended = has_ended.clone();
        let milliseconds = script.milliseconds;
        async move {
            for _ in 0..milliseconds {
                // More rounds of the executor than a driver needs to come to rest.
                for _ in 0..12 {
                    yield_now().await;
                }
                MockDriver::get().advance(Duration::from_ticks(TICKS_PER_MILLISECOND));
            }
            has_ended.set(true);
        }
    };
    let start = |spawner| {
        spawn(spawner, driver(bus, button, log.clone()));
        spawn(spawner, passing_time);
    };
    Box::leak(Box::new(Executor::new())).run_until(start, || has_ended.get());
    log.0.take().join(", ")
}
