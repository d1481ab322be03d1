//! The protocol, which does no I/O and reads no clock.

use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use statechart_runtime::state_machine;

const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(32);

/// What the host is to do after a call.
#[derive(Debug, PartialEq)]
pub enum Output {
    Request,
    Renew(Ipv4Addr),
    Configure(Ipv4Addr),
    Unconfigure,
    Transmit { from: Ipv4Addr, text: String },
}

fn doubled(pause: Duration) -> Duration {
    (2 * pause).min(LONGEST_PAUSE)
}

state_machine! {
    /// Leases an address from a server, and uses it only while the lease lasts.
    pub machine Client(outputs: &mut Vec<Output>, now: Instant) {
        clock now;
        #[derive(Debug)]
        events {
            /// The server grants an address for a time.
            Granted(Ipv4Addr, Duration),
            Refused,
            /// The application has something to send. It gets this back if there is no address.
            Say(String),
        }

        state Requesting {
            let pause: Duration = FIRST_PAUSE;
            enter { outputs.push(Output::Request); }
            every (*pause) {
                outputs.push(Output::Request);
                *pause = doubled(*pause);
            }
            on Granted(address, length) => Leased(length) in Configured(address);
        }
        state Configured(address: Ipv4Addr) {
            enter { outputs.push(Output::Configure(*address)); }
            exit { outputs.push(Output::Unconfigure); }
            on Say(text) {
                outputs.push(Output::Transmit {
                    from: *address,
                    text,
                });
            }
            on Refused => Requesting;

            // A renewal enters this state again, and so restarts its timer but keeps the address.
            state Leased(length: Duration) {
                after (*length) => Requesting;

                state Bound { after (*length / 2) => Renewing; }
                state Renewing {
                    let pause: Duration = FIRST_PAUSE;
                    enter { outputs.push(Output::Renew(*address)); }
                    every (*pause) {
                        outputs.push(Output::Renew(*address));
                        *pause = doubled(*pause);
                    }
                    on Granted(granted, length) if granted == *address => Leased(length);
                }
            }
        }
    }
}
