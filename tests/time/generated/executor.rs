//! The host of an async machine: an executor on the oracle's time, which drops futures at random.

use std::cell::Cell;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use fastrand::Rng;
use statechart_runtime::clock::Clock;

use super::hosts::{Event, each_run, event, gap};
use super::oracle::{Oracle, cover, oracle};

/// Where a block is slow.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Entry,
    /// An `exit` or an action.
    Transition,
    /// The only place where a dropped future leaves the machine running.
    PlainBlock,
}

thread_local! {
    static SLOW: Cell<Option<Place>> = const { Cell::new(None) };
    static ALARM: Cell<Option<Duration>> = const { Cell::new(None) };
    static EVENT: Cell<Option<Event>> = const { Cell::new(None) };
}

/// Takes as long as the executor likes.
pub async fn slow(place: Place) {
    let mut place = Some(place);
    std::future::poll_fn(|_| {
        SLOW.set(place);
        place.take().map_or(Poll::Ready(()), |_| Poll::Pending)
    })
    .await;
}

pub struct Stopwatch(Duration);

impl Clock for Stopwatch {
    type Sleep = Alarm;

    fn lap(&mut self) -> Duration {
        oracle(Oracle::read);
        let now = oracle(|it| it.now);
        now - std::mem::replace(&mut self.0, now)
    }

    fn sleep(&self, since_lap: Duration) -> Alarm {
        Alarm(self.0 + since_lap)
    }
}

pub struct Alarm(Duration);

impl Future for Alarm {
    type Output = ();

    fn poll(self: Pin<&mut Self>, _: &mut Context) -> Poll<()> {
        if oracle(|it| it.now) >= self.0 {
            return Poll::Ready(());
        }
        ALARM.set(Some(self.0));
        Poll::Pending
    }
}

pub struct Inbox;

impl futures_core::Stream for Inbox {
    type Item = Event;

    fn poll_next(self: Pin<&mut Self>, _: &mut Context) -> Poll<Option<Event>> {
        EVENT
            .take()
            .map_or(Poll::Pending, |it| Poll::Ready(Some(it)))
    }
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Polls until `future` waits for something, and says if that is a slow block.
fn poll(mut future: Pin<&mut impl Future>) -> Option<Place> {
    let woken = Arc::new(Woken(AtomicBool::new(false)));
    let waker = Waker::from(woken.clone());
    for _ in 0..1000 {
        ALARM.set(None);
        let context = &mut Context::from_waker(&waker);
        assert!(future.as_mut().poll(context).is_pending());
        if !woken.0.swap(false, Ordering::Relaxed) {
            return SLOW.take();
        }
    }
    panic!("the machine never rests");
}

/// Checks a machine that is at rest, and gives the time until its alarm.
fn check_rest() -> Duration {
    oracle(|it| {
        let sleep = ALARM.get().map_or(Duration::MAX, |alarm| alarm - it.now);
        it.check(sleep <= it.deadline().unwrap_or(Duration::MAX), || {
            format!("it sleeps for {sleep:?}, past {:?}", it.deadline())
        });
        if it.has_fired {
            it.end_update();
        }
        it.begin_update();
        sleep
    })
}

/// Runs one future of `drive` until it is dropped.
fn run_and_drop(future: impl Future, random: &mut Rng, calls: &mut u32) {
    let mut future = pin!(future);
    loop {
        *calls += 1;
        let is_to_drop = random.u8(..12) == 0;
        match poll(future.as_mut()) {
            Some(Place::PlainBlock) if is_to_drop => return cover("drop in a block"),
            Some(place) => {
                let time = gap(random) / random.u32(1..4);
                oracle(|it| it.pass(time, place == Place::Entry));
            }
            None => {
                let time = check_rest().min(gap(random));
                oracle(|it| it.pass(time, false));
                if is_to_drop {
                    return cover("drop in a wait");
                } else if random.u8(..4) == 0 {
                    EVENT.set(Some(event(random, *calls)));
                }
            }
        }
    }
}

pub fn with_slow_blocks<M: Default>(name: &str, drive: impl AsyncFn(&mut M, &mut Stopwatch)) {
    each_run(name, |random| {
        let (mut machine, mut clock, mut calls) = (M::default(), Stopwatch(Duration::ZERO), 0);
        EVENT.set(None);
        while calls < 600 {
            run_and_drop(drive(&mut machine, &mut clock), random, &mut calls);
            let pause = gap(random);
            oracle(|it| it.pass(pause, false));
        }
    });
}
