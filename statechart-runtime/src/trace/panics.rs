//! Writes each panic of the process to its trace file, with the block that was running.
//!
//! A panic hook does that, since it alone has the message, and since it also runs before an abort.

#![allow(missing_docs)]

use core::cell::Cell;
use core::future::poll_fn;
use core::pin::Pin;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::boxed::Box;
use std::panic::{self, Location};
use std::string::String;
use std::thread;

use super::hooks::text_of;
use super::recorder;
use super::tag::Tag;
use crate::shown::Shown;

/// A piece of the user's code in a machine.
#[derive(Clone, Copy)]
pub struct Block {
    pub(super) instance: u64,
    pub(super) state: usize,
    pub(super) rule: Option<usize>,
    /// As docs/trace-format.md lists them, such as `enter` or `guard`. Empty for the rest of a call.
    pub(super) kind: &'static str,
}

pub(super) struct Panic<'a> {
    /// Unique in the process.
    pub number: u64,
    pub message: String,
    pub location: Option<&'a Location<'a>>,
    pub thread: Option<&'a str>,
}

std::thread_local! {
    /// The innermost block that this thread is in.
    static RUNNING: Cell<Option<Block>> = const { Cell::new(None) };
    /// The number of this thread's last panic since it began a call, and the instance that it was in.
    pub(super) static LAST: Cell<Option<(u64, Option<u64>)>> = const { Cell::new(None) };
}

static COUNT: AtomicU64 = AtomicU64::new(0);

/// The block of `instance` that this thread is in.
pub(super) fn block_of(instance: u64) -> Option<Block> {
    RUNNING
        .get()
        .filter(|block| block.instance == instance && !block.kind.is_empty())
}

/// The hook that was there goes on working. None can be set while a panic is under way.
pub(super) fn install_hook() {
    if thread::panicking() {
        return;
    }
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let payload = info.payload();
        let message = (payload.downcast_ref::<&str>().copied())
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str));
        let message = text_of(Shown {
            debug: Some(&format_args!("{}", message.unwrap_or("Box<dyn Any>"))),
            name: "",
        });
        let thread = thread::current();
        let number = COUNT.fetch_add(1, Relaxed);
        let instance = RUNNING.get().map(|block| block.instance);
        LAST.set(Some((number, instance)));
        let panic = Panic {
            number,
            message,
            location: info.location(),
            thread: thread.name(),
        };
        recorder::write_panic(&panic, instance);
        earlier(info);
    }));
}

impl Tag {
    /// `None` outside a recorded call.
    #[inline]
    pub fn block(&self, state: usize, rule: Option<usize>, kind: &'static str) -> Option<Block> {
        self.is_in_call.then_some(Block {
            instance: self.instance,
            state,
            rule,
            kind,
        })
    }
}

/// Marks a block as running until it is dropped. It holds the mark that was there before.
pub struct Running(Option<Option<Block>>);

impl Running {
    #[inline]
    pub fn begin(block: Option<Block>) -> Self {
        Self(block.map(|block| RUNNING.replace(Some(block))))
    }

    /// `Running::begin(block).end(call())` marks the block for the time of that call.
    #[inline]
    pub fn end<T>(self, value: T) -> T {
        value
    }

    /// Marks the block only while `future` is polled, since other tasks share the thread.
    /// It takes the future pinned, since an `async fn` that pins its argument would store it twice.
    pub fn polling<F: Future>(
        block: Option<Block>,
        mut future: Pin<&mut F>,
    ) -> impl Future<Output = F::Output> {
        poll_fn(move |context| Self::begin(block).end(future.as_mut().poll(context)))
    }
}

impl Drop for Running {
    #[inline]
    fn drop(&mut self) {
        if let Some(outer) = self.0 {
            RUNNING.set(outer);
        }
    }
}
