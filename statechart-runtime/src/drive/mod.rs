//! What the generated `drive` and `step` call. Generated code reaches it through `__private`.
//!
//! Nothing here is an `async fn`, and the caller pins every future: one that is passed to an
//! `async fn` is stored twice.

#![allow(missing_docs)]

mod deadlines;
mod events;
mod order;
mod turns;
mod wait;

pub use core::future::{Future, pending, poll_fn};
pub use core::pin::pin;
pub use core::task::Poll;

pub use deadlines::{Deadlines, has_waited, until_room};
pub use events::{Sorted, no_event, poll_event};
pub use futures_core::Stream;
pub use order::Order;
pub use turns::{Ending, Turns};
pub use wait::{NO_ALARM, Woke, alarm, wait, yield_now};
