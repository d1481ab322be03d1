//! When to connect and when to give up. The machine does no I/O and never awaits.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::link::Link;

/// How patient the client is.
#[derive(Clone, Copy)]
pub struct Policy {
    pub connect_timeout: Duration,
    /// A connection that is silent for this long counts as lost.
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
    /// Reads lines from a server until it says `bye`, and reconnects when the connection is lost.
    pub machine Client(link: &mut Link) {
        new(policy: Policy, deliver: Box<dyn FnMut(String) + Send>);
        update(dt: Duration);
        events { Connected, Line(String), Lost }

        let policy: Policy = policy;
        let deliver: Box<dyn FnMut(String) + Send> = deliver;
        let failures: u32 = 0;

        state Online {
            enter { link.connect(); }
            exit { link.close(); }
            on Lost => Failed;

            state Connecting {
                on Connected => Listening;
                after (policy.connect_timeout) => Failed;
            }
            state Listening {
                on Line(line) if line == "bye" => Done;
                // Entering the state again restarts its timer. Only a line ends the back-off,
                // since a server that is going down may still accept connections.
                on Line(line) => Listening { *failures = 0; deliver(line); }
                after (policy.silence) => Failed;
            }
        }
        state Failed {
            enter { *failures += 1; }
            always if *failures >= policy.attempts => GaveUp;
            after (policy.delay(*failures)) => Online;
        }
        final Done;
        final GaveUp;
    }
}
