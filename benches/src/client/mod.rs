//! A network client on tokio, as an async machine and as a loop written by hand, for their sizes.
//!
//! It connects within 5 s, delivers lines, writes what it is told to say and pings every 10 s. After
//! a failure it waits 1 s. While it is not connected it keeps up to 8 texts. Neither form allocates.

pub mod hand_written;
mod net;
pub mod statechart;

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;
use tokio::sync::mpsc::Receiver;

pub use net::{Link, Net};

/// What the client is told.
pub enum Command {
    /// Writes a text, now or once there is a connection.
    Say(String),
    /// Closes the connection, and ends the client.
    Quit,
}

/// Where commands come from.
pub struct Commands(pub Receiver<Command>);

impl Stream for Commands {
    type Item = Command;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Command>> {
        self.0.poll_recv(context)
    }
}

/// The bytes of the machine with its clock and the future of `drive`, and of the other's future.
pub fn sizes() -> [usize; 2] {
    let mut net = Net::default();
    let mut commands = Commands(tokio::sync::mpsc::channel(1).1);
    let ours = statechart::size(&mut net, &mut commands);
    [
        ours,
        size_of_val(&hand_written::run(&mut net, &mut commands)),
    ]
}
