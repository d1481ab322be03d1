//! What the generated `drive` and `step` call. Generated code reaches it through `__private`.
//!
//! Nothing here is an `async fn`, and the caller pins every future: one that is passed to an
//! `async fn` is stored twice.

#![allow(missing_docs)]

mod dropping;
mod events;
mod order;
mod stopwatch;
mod turns;
mod wait;

pub use core::future::{Future, pending, poll_fn};
pub use core::pin::pin;
pub use core::task::Poll;

pub use dropping::watch;
pub use events::{Sorted, poll_event, sort};
pub use futures_core::Stream;
pub use order::Order;
pub use stopwatch::{Laps, NoClock, StillClock, Stopwatch};
pub use turns::Turns;
pub use wait::{Awaited, Fired, Woke, wait, yield_now};
