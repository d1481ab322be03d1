//! Tests compare a log, in which `40:x` is `x` at the 40th millisecond and `-a` the drop of `a`.

use std::cell::Cell;
use std::collections::VecDeque;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker, ready};

pub use std::future::{pending, poll_fn, ready};

pub use futures_core::Stream;
pub use statechart_runtime::clock::{Clock, TokioClock};
use tokio::time::{Instant, Sleep, sleep, sleep_until, timeout};

pub use test_support::*;

thread_local! {
    static START: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs a test on time that passes only while everything waits.
pub fn paused<T>(test: impl Future<Output = T>) -> T {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().start_paused(true).build().unwrap();
    runtime.block_on(async {
        logged();
        START.set(Some(Instant::now()));
        let limited = timeout(Duration::from_secs(1_000_000), test).await;
        limited.unwrap_or_else(|_| panic!("nothing wakes the machine, after `{}`", logged()))
    })
}

pub fn now() -> u128 {
    START.get().unwrap().elapsed().as_millis()
}

/// Logs an entry with its time.
pub fn at(entry: impl std::fmt::Display) {
    log(format!("{}:{entry}", now()));
}

pub async fn nap(milliseconds: u64) {
    sleep(ms(milliseconds)).await;
}

/// Takes some time, between the entries `name(` and `)`. If it is cancelled, `name!` is logged.
pub async fn work(name: &'static str, milliseconds: u64) {
    struct Unfinished(&'static str);

    impl Drop for Unfinished {
        fn drop(&mut self) {
            at(format!("{}!", self.0));
        }
    }

    at(format!("{name}("));
    let unfinished = Unfinished(name);
    nap(milliseconds).await;
    std::mem::forget(unfinished);
    at(")");
}

/// Drops `future` after some time, by which it must not have ended.
pub async fn cut_after(milliseconds: u64, future: impl Future) {
    assert!(
        timeout(ms(milliseconds), future).await.is_err(),
        "it has ended"
    );
}

/// Gives `value` on the second poll.
pub async fn later<T>(value: T) -> T {
    let mut has_yielded = false;
    poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_yielded, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
    value
}

/// Polls at most so often, with no executor, and then drops the future.
pub fn poll_times<T>(polls: usize, future: impl Future<Output = T>) -> Option<T> {
    let mut future = pin!(future);
    (0..polls).find_map(|_| {
        match future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(value) => Some(value),
            Poll::Pending => None,
        }
    })
}

#[track_caller]
pub fn finish<T>(future: impl Future<Output = T>) -> T {
    poll_times(10_000, future).expect("the future waits")
}

/// Events that are all there at once. Like many streams, it panics if it is polled past its end.
pub struct Ready<I>(pub Option<I>);

pub fn at_once<I: IntoIterator>(events: I) -> Ready<I::IntoIter> {
    Ready(Some(events.into_iter()))
}

impl<I: Iterator + Unpin> Stream for Ready<I> {
    type Item = I::Item;

    fn poll_next(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<I::Item>> {
        let event = self.0.as_mut().expect("the stream has ended").next();
        self.0.take_if(|_| event.is_none());
        Poll::Ready(event)
    }
}

/// Events, each from its millisecond on. It never ends.
pub struct Timed<E> {
    pub left: VecDeque<(u64, E)>,
    sleep: Pin<Box<Sleep>>,
}

pub fn timed<E>(events: impl IntoIterator<Item = (u64, E)>) -> Timed<E> {
    Timed {
        left: events.into_iter().collect(),
        sleep: Box::pin(sleep_until(Instant::now())),
    }
}

impl<E: Unpin> Stream for Timed<E> {
    type Item = E;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<E>> {
        let Some(&(time, _)) = self.left.front() else {
            return Poll::Pending;
        };
        if now() < time.into() {
            self.sleep.as_mut().reset(START.get().unwrap() + ms(time));
            ready!(self.sleep.as_mut().poll(context));
        }
        Poll::Ready(self.left.pop_front().map(|(_, event)| event))
    }
}

/// A clock for no executor: each sleep ends on its second poll, and takes the time asked for.
#[derive(Default)]
pub struct Leaping(std::rc::Rc<Cell<Duration>>);

pub struct Leap(std::rc::Rc<Cell<Duration>>, Duration, bool);

impl Clock for Leaping {
    type Sleep = Leap;

    fn lap(&mut self) -> Duration {
        self.0.take()
    }

    fn sleep(&self, since_lap: Duration) -> Leap {
        Leap(self.0.clone(), since_lap, false)
    }
}

impl Future for Leap {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if !std::mem::replace(&mut self.2, true) {
            return Poll::Pending;
        }
        self.0.set(self.1);
        Poll::Ready(())
    }
}

/// Runs the same tests on one async machine `M` in several of the settings that the macro compiles
/// differently.
///
/// `body` is the root's own in `flat`. Elsewhere it belongs to a state `Main`, which is at depth,
/// the second region of a `parallel`, or a pushed layer. `root` stays in the root.
macro_rules! in_settings {
    (mod $name:ident: $($setting:ident)*; machine M $context:tt; root $root:tt body $body:tt tests $tests:tt) => {
        mod $name {
            use super::*;
            $(in_settings!(@$setting $setting $context $root $tests $body);)*
        }
    };
    (@flat $setting:ident $context:tt $root:tt $tests:tt $body:tt) => {
        in_settings!(@in $setting $context $root $tests $body);
    };
    (@nested $setting:ident $context:tt $root:tt $tests:tt $body:tt) => {
        in_settings!(@in $setting $context $root $tests {
            state Outer { await pending::<()>() => Outer; state Middle { state Main $body } }
        });
    };
    (@regions $setting:ident $context:tt $root:tt $tests:tt $body:tt) => {
        in_settings!(@in $setting $context $root $tests {
            parallel Both { state Side { state Quiet { await pending::<()>() {} } } state Main $body }
        });
    };
    (@stacked $setting:ident $context:tt $root:tt $tests:tt $body:tt) => {
        in_settings!(@in $setting $context $root $tests {
            state Base { always => push Main; await async { panic!("it is covered") } {} }
            state Main $body
        });
    };
    (@in $setting:ident $context:tt { $($root:tt)* } { $($tests:tt)* } { $($states:tt)* }) => {
        mod $setting {
            #![allow(unused_imports)]
            use super::*;
            use MState::*;

            state_machine! {
                #[allow(unused)]
                async machine M $context { $($states)* $($root)* }
            }

            $($tests)*
        }
    };
}
