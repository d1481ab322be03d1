//! Part of the generated program: `drive` on paused time, and a perfect host for the plain twin.
//!
//! The host is written from the manual. Timers last whole seconds, and each thing in a script has a millisecond of
//! the second to itself, so no ties arise.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::{pending, poll_fn};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use fastrand::Rng;
use futures_core::Stream;
use statechart_runtime::clock::TokioClock;
use statechart_runtime::traits::Machine;
use statechart_runtime::{Fault, Status};
use tokio::time::{Instant, Sleep, sleep_until, timeout_at};

use super::cuts::{IS_AT_POINT, IS_CUT, cut_by, plain_call};

const SCRIPTS: u64 = 150;
const QUEUE: usize = 3;
const LAST_MILLISECOND: u64 = 40_999;

pub enum Ev {
    A(Token),
    B(Token),
    C(Token),
    Next(Token),
    Raised,
    /// For the twin, the end of this state's `await` rule or `async` block.
    Ended(&'static str),
}

pub enum Call {
    Update(Duration),
    Send(Ev),
}

/// Logs when its event is dropped.
pub struct Token(usize);

impl Drop for Token {
    fn drop(&mut self) {
        WORLD.with_borrow_mut(|world| world.tokens -= 1);
        log(&format!("-{}", self.0));
    }
}

#[derive(Default)]
struct World {
    /// In milliseconds from the start, as are all times here.
    twin_time: u64,
    /// Only under `drive`.
    start: Option<Instant>,
    events: VecDeque<(u64, u8)>,
    does_stream_end: bool,
    /// When a source may end.
    endings: Vec<u64>,
    /// When the future of `drive` is dropped.
    drops: VecDeque<u64>,
    tosses: u64,
    fuel: u8,
    tokens: usize,
    blocks_run: usize,
    sources_waiting: usize,
    log: Vec<String>,
}

thread_local! {
    static WORLD: RefCell<World> = RefCell::default();
}

fn begin(seed: u64, start: Option<Instant>) {
    let mut random = Rng::with_seed(seed);
    let mut milliseconds = 1..;
    let mut times = |count: usize| {
        let times = milliseconds.by_ref().take(count);
        let mut times = Vec::from_iter(times.map(|it| it + 1000 * random.u64(..40)));
        times.sort_unstable();
        times
    };
    let (bursts, endings, drops) = (times(15), times(40), times(6));
    let burst = |time| Vec::from_iter((0..random.u8(1..5)).map(|_| (time, random.u8(..7))));
    WORLD.set(World {
        start,
        events: bursts.into_iter().flat_map(burst).collect(),
        does_stream_end: random.bool(),
        endings,
        drops: drops.into_iter().chain([LAST_MILLISECOND]).collect(),
        tosses: random.u64(..),
        ..World::default()
    });
    cut_by(Some(seed));
}

fn now() -> u64 {
    WORLD.with_borrow(|world| {
        world
            .start
            .map_or(world.twin_time, |start| start.elapsed().as_millis() as u64)
    })
}

fn instant(time: u64) -> Instant {
    WORLD.with_borrow(|world| world.start.unwrap()) + Duration::from_millis(time)
}

fn log(entry: &str) {
    let entry = format!("{}:{entry}", now());
    WORLD.with_borrow_mut(|world| world.log.push(entry));
}

pub fn note(block: usize) {
    WORLD.with_borrow_mut(|world| world.blocks_run += 1);
    log(&block.to_string());
}

pub fn note_fault(fault: Fault) {
    log(format!("{fault:?}").split(' ').next().unwrap());
}

pub fn toss() -> bool {
    WORLD.with_borrow_mut(|world| {
        world.tosses = world.tosses.rotate_left(1);
        world.tosses % 2 == 0
    })
}

/// What `when` and `always` rules use up, so that they come to rest.
pub fn fuel() -> u8 {
    WORLD.with_borrow(|world| world.fuel)
}

pub fn refuel() {
    WORLD.with_borrow_mut(|world| world.fuel = 3);
}

pub fn burn() {
    WORLD.with_borrow_mut(|world| world.fuel = world.fuel.saturating_sub(1));
}

fn take_event() -> Ev {
    WORLD.with_borrow_mut(|world| {
        let (_, kind) = world.events.pop_front().unwrap();
        world.tokens += 1;
        [Ev::A, Ev::B, Ev::C, Ev::Next][usize::from(kind / 2)](Token(world.events.len()))
    })
}

/// When the source of `state` ends. That depends on when it `began`, so the log shows if it was made again.
fn end_of(state: &str, began: u64) -> Option<u64> {
    // States that can be active together get different hundreds of milliseconds.
    let places = ["InLeft", "InRight", "In", ""];
    let offset = 100 + 100 * places.iter().position(|place| state.contains(place))? as u64;
    WORLD.with_borrow(|world| {
        Some(world.endings.iter().find(|&&time| time > began + 1500)? + offset)
    })
}

/// The future of an `await` rule or an `async` block.
pub async fn source(state: &str) {
    struct Waiting;

    impl Drop for Waiting {
        fn drop(&mut self) {
            WORLD.with_borrow_mut(|world| world.sources_waiting -= 1);
        }
    }

    WORLD.with_borrow_mut(|world| world.sources_waiting += 1);
    let _waiting = Waiting;
    match end_of(state, now()) {
        Some(end) => sleep_until(instant(end)).await,
        None => pending().await,
    }
}

pub struct Events(Pin<Box<Sleep>>);

impl Stream for Events {
    type Item = Ev;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Ev>> {
        match WORLD.with_borrow(|world| (world.events.front().copied(), world.does_stream_end)) {
            (None, true) => Poll::Ready(None),
            (None, false) => Poll::Pending,
            (Some((time, _)), _) => {
                if now() < time {
                    self.0.as_mut().reset(instant(time));
                    ready!(self.0.as_mut().poll(context));
                }
                Poll::Ready(Some(take_event()))
            }
        }
    }
}

/// Drops `drive` at the script's times, at the cuts in blocks, and at random where that must make no difference.
async fn run_driven<M>(
    seed: u64,
    m: &mut M,
    drive: &impl AsyncFn(&mut M, &mut TokioClock, &mut Events) -> Status,
) {
    let (mut clock, mut events) = (TokioClock::new(), Events(Box::pin(sleep_until(instant(0)))));
    let mut random = Rng::with_seed(!seed);
    let mut polls = 0;
    while let Some(time) = WORLD.with_borrow(|world| world.drops.front().copied()) {
        let mut driving = pin!(drive(m, &mut clock, &mut events));
        let until_cut = poll_fn(|context| {
            polls += 1;
            let entries = WORLD.with_borrow(|world| world.log.len());
            IS_AT_POINT.set(false);
            assert!(polls < 200 + 10 * entries, "it spins in script {seed}");
            match driving.as_mut().poll(context) {
                Poll::Ready(status) => Poll::Ready(Some(status)),
                _ if IS_CUT.take() => Poll::Ready(None),
                _ if is_between_turns() && random.u8(..8) == 0 => Poll::Ready(None),
                Poll::Pending => Poll::Pending,
            }
        });
        match timeout_at(instant(time), until_cut).await {
            Ok(Some(status)) => return log(&format!("{status:?}")),
            Ok(None) => {}
            Err(_) => drop(WORLD.with_borrow_mut(|world| world.drops.pop_front())),
        }
    }
}

/// Whether `drive` is suspended in none of the machine's code.
fn is_between_turns() -> bool {
    !IS_AT_POINT.get() && WORLD.with_borrow(|world| world.sources_waiting == 0)
}

/// What comes next to a twin at rest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Next {
    Timer,
    Event,
    Ending(&'static str),
    Drop,
}

fn run_twin<M: Machine>(m: &mut M, call: fn(&mut M, Call), active: fn(&M) -> Vec<&'static str>) {
    let blocks_run = || WORLD.with_borrow(|world| world.blocks_run);
    let is_cut = |m: &mut M, what| {
        plain_call(|| {
            call(m, what);
            String::new()
        }) == "panic"
    };
    let mut wait_began = 0;
    let mut owes_update = true;
    loop {
        // To update a machine at rest runs none of its blocks.
        while owes_update && !m.is_finished() {
            let before = blocks_run();
            owes_update = is_cut(m, Call::Update(Duration::ZERO)) || blocks_run() > before;
            wait_began = now();
        }
        // No machine here has a `final` at the top, so only a cut in a transition finishes one.
        if m.is_finished() {
            log("Interrupted");
            return log("Finished");
        }
        let mut sources = active(m);
        sources.retain(|state| state.starts_with("Await") || state.starts_with("Job"));
        let timer = m
            .next_deadline()
            .map(|left| (now() + left.as_millis() as u64, Next::Timer));
        let (is_held, event, has_stream_ended, drop_time) = WORLD.with_borrow(|world| {
            let event = world
                .events
                .front()
                .map(|&(time, _)| (time.max(world.twin_time), Next::Event));
            (
                world.tokens > QUEUE,
                event,
                world.does_stream_end && world.events.is_empty(),
                world.drops[0],
            )
        });
        if timer.is_none() && sources.is_empty() && (is_held || has_stream_ended) {
            return log(if is_held { "QueueFull" } else { "Running" });
        }
        let endings = sources
            .iter()
            .filter_map(|&state| Some((end_of(state, wait_began)?, Next::Ending(state))));
        let others = [
            timer,
            event.filter(|_| !is_held),
            Some((drop_time, Next::Drop)),
        ];
        let (time, next) = endings.chain(others.into_iter().flatten()).min().unwrap();

        let dt = Duration::from_millis(time - now());
        WORLD.with_borrow_mut(|world| world.twin_time = time);
        let blocks_before = blocks_run();
        let mut was_cut = is_cut(m, Call::Update(dt));
        match next {
            Next::Timer => {}
            Next::Event => was_cut = is_cut(m, Call::Send(take_event())),
            Next::Ending(state) => was_cut = is_cut(m, Call::Send(Ev::Ended(state))),
            Next::Drop if time == LAST_MILLISECOND => return,
            Next::Drop => {
                WORLD.with_borrow_mut(|world| world.drops.pop_front());
                if sources.contains(&"Job") {
                    log("Interrupted");
                }
            }
        }
        // An event for which no code runs does not end the wait.
        owes_update = next != Next::Event || was_cut || blocks_run() > blocks_before;
    }
}

/// Runs both machines through the same scripts, and adds what they logged to `seen`.
pub fn compare<D, T: Machine>(
    seed: u64,
    seen: &mut String,
    driven: fn() -> D,
    drive: impl AsyncFn(&mut D, &mut TokioClock, &mut Events) -> Status,
    twin: fn() -> T,
    call: fn(&mut T, Call),
    active: fn(&T) -> Vec<&'static str>,
) {
    let take_log = || WORLD.with_borrow_mut(|world| std::mem::take(&mut world.log));
    for script in seed * SCRIPTS..(seed + 1) * SCRIPTS {
        begin(script, None);
        let mut m = twin();
        run_twin(&mut m, call, active);
        let expected = take_log().join(" ");
        drop(m);

        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_time().start_paused(true).build().unwrap();
        let mut got = runtime.block_on(async {
            begin(script, Some(Instant::now()));
            let mut m = driven();
            run_driven(script, &mut m, &drive).await;
            take_log()
        });
        // The twin cannot drop the event that was held, so it stops there.
        if let Some(index) = got.iter().position(|entry| entry.ends_with("QueueFull")) {
            got.truncate(index + 1);
            got.remove(index - 1);
        }
        assert_eq!(got.join(" "), expected, "seed {seed}, script {script}");
        *seen += &expected;
    }
}

pub fn assert_covered(seen: &str) {
    for entry in ["Interrupted", "Finished", "Running", "QueueFull"] {
        assert!(seen.contains(entry), "no run came to {entry}");
    }
}
