//! The client as a machine.

use std::io;
use std::time::Duration;

use statechart_runtime::clock::TokioClock;
use statechart_runtime::state_machine;

use super::{Command, Commands, Link, Net};

state_machine! {
    async machine Client(net: &mut Net) {
        update(dt: Duration);
        events: Command;
        error: io::Error;
        on Command::Quit => Closed;
        on_error _ => Waiting;

        state Connecting {
            async { goto!(Online(net.connect().await?)) }
            defer Command::Say(_);
            after 5s => Waiting;
        }
        state Online(link: Link) {
            await line = link.next_line() { net.deliver(line?); }
            on Command::Say(text) { link.write(&text).await?; }
            every 10s { link.ping().await?; }
            exit { link.close().await; }
        }
        state Waiting { defer Command::Say(_); after 1s => Connecting; }
        final Closed;
    }
}

/// Runs the client until it is told to quit.
pub async fn run(net: &mut Net, commands: &mut Commands) {
    let mut client = Client::unstarted();
    let result = client.drive(net, &mut TokioClock::new(), commands).await;
    result.expect("`on_error` takes every error");
}

pub(super) fn size(net: &mut Net, commands: &mut Commands) -> usize {
    let future = size_of_val(&Client::unstarted().drive(net, &mut TokioClock::new(), commands));
    size_of::<Client>() + size_of::<TokioClock>() + future
}
