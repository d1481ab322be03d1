//! When to connect and when to give up. The connection is the data of the state `Online`.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use statechart_runtime::state_machine;
use tokio::time::timeout;

use crate::link::Link;

/// How patient the client is.
#[derive(Clone, Copy)]
pub struct Policy {
    pub connect_timeout: Duration,
    /// A connection counts as lost if for this long no line comes, or one cannot be written.
    pub silence: Duration,
    pub first_delay: Duration,
    pub longest_delay: Duration,
    /// The client gives up after this many failures in a row.
    pub attempts: u32,
}

impl Policy {
    fn delay(&self, failures: u32) -> Duration {
        let factor = 2u32.saturating_pow(failures.saturating_sub(1));
        self.first_delay
            .saturating_mul(factor)
            .min(self.longest_delay)
    }
}

state_machine! {
    /// Exchanges lines with a server until it says `bye`, and reconnects when the connection is lost.
    pub async machine Client(deliver: &mut impl FnMut(String)) {
        new(server: SocketAddr, policy: Policy);
        update(dt: Duration);
        events { Say(String) }
        error: io::Error;

        let server: SocketAddr = server;
        let policy: Policy = policy;
        let failures: u32 = 0;

        on_error _ => Failed;
        // What is said while there is no connection waits for the next one.
        defer Say(_);

        state Connecting {
            async { goto!(Online(Link::connect(*server).await?)) }
            after (policy.connect_timeout) => Failed;
        }
        state Online(link: Link) {
            // No timer interrupts a plain block, so this one brings its own.
            on Say(text) { timeout(policy.silence, link.write_line(&text)).await??; }

            state Listening {
                await line = link.next_line() {
                    let line = line?;
                    if line == "bye" {
                        goto!(Done)
                    }
                    // Only a line ends the back-off, since a server that is going down may still
                    // accept connections.
                    *failures = 0;
                    deliver(line);
                    // Entering the state again restarts its timer.
                    goto!(Listening)
                }
                after (policy.silence) => Failed;
            }
        }
        state Failed {
            enter { *failures += 1; }
            always if *failures >= policy.attempts => GaveUp;
            after (policy.delay(*failures)) => Connecting;
        }
        final Done;
        final GaveUp;
    }
}
