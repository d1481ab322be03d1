//! Part of the generated program: where an async machine's future is dropped, its plain twin panics.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

thread_local! {
    static CUTS: RefCell<Option<fastrand::Rng>> = const { RefCell::new(None) };
    pub static IS_CUT: Cell<bool> = const { Cell::new(false) };
    pub static IS_AT_POINT: Cell<bool> = const { Cell::new(false) };
    pub static YIELDS: Cell<usize> = const { Cell::new(0) };
    pub static DROPS: Cell<usize> = const { Cell::new(0) };
}

struct Cut;

/// From now on, calls are cut off at the points that `seed` picks, or never.
pub fn cut_by(seed: Option<u64>) {
    CUTS.set(seed.map(fastrand::Rng::with_seed));
}

fn is_cut_here() -> bool {
    CUTS.with_borrow_mut(|random| random.as_mut().is_some_and(|random| random.u8(..100) == 0))
}

pub fn plain_point<T>(value: T) -> T {
    if is_cut_here() {
        resume_unwind(Box::new(Cut));
    }
    value
}

pub async fn async_point<T>(value: T) -> T {
    IS_CUT.set(is_cut_here());
    IS_AT_POINT.set(true);
    let mut has_yielded = false;
    poll_fn(|context| {
        if std::mem::replace(&mut has_yielded, true) {
            Poll::Ready(())
        } else {
            context.waker().wake_by_ref();
            Poll::Pending
        }
    })
    .await;
    value
}

/// The description of a call. The harness takes `panic` to mean that it was cut off.
pub fn plain_call(call: impl FnOnce() -> String) -> String {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result,
        Err(panic) if panic.is::<Cut>() => "panic".into(),
        Err(panic) => resume_unwind(panic),
    }
}

pub fn async_call(call: impl Future<Output = String>) -> String {
    let mut call = pin!(call);
    loop {
        if let Poll::Ready(result) = call.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
        YIELDS.set(YIELDS.get() + 1);
        if IS_CUT.take() {
            DROPS.set(DROPS.get() + 1);
            return "panic".into();
        }
    }
}
